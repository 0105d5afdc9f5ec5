//! An agent as the runner sees it.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use soundstage_core::failure::Failure;
use soundstage_core::script::ScriptItem;
use soundstage_core::variables::Variables;
use soundstage_process::{Limit, Stop, which};

use crate::drivers::{self, Driver, Play};
use crate::files;
use crate::script::{Player, Workshop};
use crate::transcript::{Entry, Transcript};

/// What an agent is started with.
#[derive(Debug, Clone)]
pub struct Setup {
    /// The name of one of [`drivers`](crate::drivers()).
    pub driver: String,
    /// The model's name, which some agents choose their tools by.
    pub model: Option<String>,
    /// More arguments for the agent's program.
    pub args: Vec<String>,
    /// The case's base environment, with `PATH` and `HOME`.
    pub env: Vec<(OsString, OsString)>,
    /// A scratch folder for this agent alone.
    pub folder: PathBuf,
    /// A folder that all cases of the run share, even at the same time.
    pub cache: PathBuf,
}

/// One prompt, and what the model does about it.
#[derive(Debug, Clone, Copy)]
pub struct Turn<'a> {
    /// What the agent is asked.
    pub prompt: &'a str,
    /// The conversation that this starts or continues.
    pub session: &'a str,
    /// What the model does.
    pub script: &'a [ScriptItem],
    /// For the script's templates and captures.
    pub variables: &'a Variables,
    /// The agent's whole environment. Of two entries with one name, the later holds.
    pub env: &'a [(OsString, OsString)],
    /// The working folder.
    pub cwd: &'a Path,
    /// What `follow` is relative to.
    pub scenario_folder: &'a Path,
    /// An existing folder for this turn's logs and `transcript.json`. They are not masked.
    pub evidence: &'a Path,
}

/// How a turn ended whose script was played out.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Reply {
    /// The final message, as the agent reported it.
    pub message: String,
    /// The agent's exit code.
    pub exit: i32,
    /// The agent's own standard error.
    pub stderr: String,
}

/// An agent that has passed its preflight, with its conversations.
pub struct Agent {
    driver: Box<dyn Driver>,
    bash: PathBuf,
    folder: PathBuf,
    turns: usize,
}

impl Agent {
    /// Checks that the agent can run. Every failure is of the `setup` kind.
    pub async fn start(setup: Setup, limit: &Limit) -> Result<Self, Failure> {
        let folder = files::make_folder(&setup.folder)?;
        let setup =
            Setup { folder: folder.clone(), cache: files::absolute(&setup.cache)?, ..setup };
        let bash = which("bash", variable(&setup.env, "PATH"));
        let bash =
            bash.ok_or_else(|| Failure::setup("a script needs bash, which is not on PATH"))?;
        Ok(Self { driver: drivers::start(setup, limit).await?, bash, folder, turns: 0 })
    }

    /// The agent's version. The preflight has found it, so this never waits.
    pub async fn version(&self, _limit: &Limit) -> Option<String> {
        self.driver.version()
    }

    /// Gives the agent a prompt and has it play the script to its end.
    pub async fn turn(&mut self, turn: Turn<'_>, limit: &Limit) -> Result<Reply, Failure> {
        self.turns += 1;
        let (cwd, evidence) = (files::absolute(turn.cwd)?, files::absolute(turn.evidence)?);
        let turn = Turn { cwd: &cwd, evidence: &evidence, ..turn };
        let scratch = files::make_folder(&self.folder.join(format!("turn-{}", self.turns)))?;
        let workshop = Workshop { bash: &self.bash, scratch: &scratch, evidence: &evidence };
        let mut play = Play {
            turn,
            number: self.turns,
            workshop,
            player: Player::new(turn, workshop),
            transcript: Transcript::default(),
        };
        play.transcript.push(Entry::Prompt { text: turn.prompt.to_owned() });
        let reply = self.driver.turn(&mut play, limit).await;
        let saved = play.transcript.save(&evidence);
        if reply.is_err() && limit.stop() == Some(Stop::Cancelled) {
            return Err(interrupted());
        }
        reply.and_then(|reply| saved.map(|()| reply))
    }
}

pub(crate) fn interrupted() -> Failure {
    Failure::setup("interrupted")
}

/// A variable of an environment, or the empty string.
pub(crate) fn variable<'a>(env: &'a [(OsString, OsString)], name: &str) -> &'a OsStr {
    env.iter().rfind(|(other, _)| other == name).map_or(OsStr::new(""), |(_, value)| value)
}
