//! An agent as the runner sees it.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use soundstage_core::event::Role;
use soundstage_core::failure::{Failure, Kind};
use soundstage_core::jq::Jq;
use soundstage_core::model::TurnUsage;
use soundstage_core::position::Spanned;
use soundstage_core::script::ScriptItem;
use soundstage_core::timeline::Moment;
use soundstage_core::variables::Variables;
use soundstage_process::{Limit, Stop, which};

use crate::diary::Diary;
use crate::drivers::{self, Driver, DriverInfo, Play};
use crate::files;
use crate::mcp::Tap;
use crate::model::{Caps, Model, ModelSource};
use crate::script::{Player, Workshop};
use crate::transcript::{Entry, Transcript};

/// What an agent is started with.
#[derive(Debug, Clone, Default)]
pub struct Setup {
    /// The name of one of [`drivers`](crate::drivers()).
    pub driver: String,
    /// The model's name, which some agents choose their tools by.
    pub model: Option<String>,
    /// More arguments for the agent's program.
    pub args: Vec<String>,
    /// Shell text that starts the agent, for a driver that needs it.
    pub command: Option<String>,
    /// The case's base environment, with `PATH` and `HOME`.
    pub env: Vec<(OsString, OsString)>,
    /// The caller's real environment, for a driver that works on their desktop. Empty for any other.
    pub caller_env: Vec<(OsString, OsString)>,
    /// A scratch folder for this agent alone.
    pub folder: PathBuf,
    /// A folder that all cases of the run share, even at the same time.
    pub cache: PathBuf,
    /// The way to its MCP servers, if it has any.
    pub tap: Option<Tap>,
    /// What answers its requests to its model.
    pub source: ModelSource,
    /// What it may spend.
    pub caps: Caps,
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
    /// What ends the turn, over its calls at the tap, for a driver that cannot tell.
    pub until: Option<&'a Spanned<Jq>>,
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

/// What is kept of a turn, whether or not it passed.
#[derive(Debug, Clone)]
pub struct TurnRecord {
    /// What was said and done.
    pub transcript: Vec<Entry>,
    /// What it used, by the agent's own account.
    pub usage: TurnUsage,
}

/// An agent that has passed its preflight, with its conversations.
pub struct Agent {
    driver: Box<dyn Driver>,
    info: DriverInfo,
    model: Option<Model>,
    tap: Option<Tap>,
    bash: PathBuf,
    folder: PathBuf,
    turns: Vec<TurnRecord>,
    diary: Diary,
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
        let (tap, source, caps) = (setup.tap.clone(), setup.source.clone(), setup.caps);
        let (info, driver) = drivers::start(setup, limit).await?;
        let model = match info.service {
            Some(_) => Some(Model::start(source, caps, info.name).await?),
            None => None,
        };
        Ok(Self {
            driver,
            info,
            model,
            tap,
            bash,
            folder,
            turns: Vec::new(),
            diary: Diary::default(),
        })
    }

    /// What its driver can do.
    pub fn info(&self) -> DriverInfo {
        self.info
    }

    /// The name and the version of the agent, and of whatever else its driver relies on.
    pub fn versions(&self) -> Vec<(Role, String, Option<String>)> {
        self.driver.versions()
    }

    /// Its turns so far, oldest first.
    pub fn turns(&self) -> &[TurnRecord] {
        &self.turns
    }

    /// What was said and done in all of them, and when.
    pub fn timeline(&self) -> Vec<Moment> {
        self.diary.moments()
    }

    /// Ends whatever has outlived the turns. `passed` is the case's verdict.
    pub async fn end(&mut self, passed: bool) -> Result<(), Failure> {
        let ended = self.driver.end().await;
        let closed = self.model.as_ref().map_or(Ok(()), |model| model.end(passed));
        ended.and(closed)
    }

    /// Gives the agent a prompt and has it play the script to its end.
    pub async fn turn(&mut self, turn: Turn<'_>, limit: &Limit) -> Result<Reply, Failure> {
        let number = self.turns.len() + 1;
        let (cwd, evidence) = (files::absolute(turn.cwd)?, files::absolute(turn.evidence)?);
        let turn = Turn { cwd: &cwd, evidence: &evidence, ..turn };
        let scratch = files::make_folder(&self.folder.join(format!("turn-{number}")))?;
        let workshop = Workshop { bash: &self.bash, scratch: &scratch, evidence: &evidence };
        let tap = self.tap.as_ref();
        let mut play = Play {
            turn,
            number,
            workshop,
            player: Player::new(turn, workshop, tap),
            model: self.model.as_ref(),
            tap,
            mark: tap.map_or(0, Tap::mark),
            transcript: Transcript::new(&self.diary),
            usage: not_available(self.info.no_usage.unwrap_or("the agent did not report it")),
        };
        play.transcript.push(Entry::Prompt { text: turn.prompt.to_owned() });
        let reply = play_watched(&mut *self.driver, &mut play, limit).await;
        let reply =
            reply.map_err(|failure| play.model.iter().fold(failure, |it, model| model.place(it)));
        if let Some(tap) = tap.filter(|_| !play.transcript.has_calls()) {
            let (calls, started_ms) = (tap.calls_begun(play.mark), tap.started_ms());
            calls.into_iter().for_each(|call| self.diary.note_from_tap(started_ms, call));
        }
        let saved = play.transcript.save(&evidence);
        self.turns.push(TurnRecord { transcript: play.transcript.into(), usage: play.usage });
        if reply.is_err() && limit.stop() == Some(Stop::Cancelled) {
            return Err(interrupted());
        }
        reply.and_then(|reply| saved.map(|()| reply))
    }
}

/// Has a timeout say what the tap saw, unless it came in a command, which says more.
async fn play_watched(
    driver: &mut dyn Driver,
    play: &mut Play<'_>,
    limit: &Limit,
) -> Result<Reply, Failure> {
    let (Some(tap), mark) = (play.tap, play.mark) else { return driver.turn(play, limit).await };
    let mut turn = driver.turn(play, limit);
    // The tap is asked before the agent is ended, because that calls off its open calls.
    let (activity, reply) = tokio::select! {
        biased;
        _ = limit.reached() => (tap.activity(mark), (&mut turn).await),
        reply = &mut turn => (tap.activity(mark), reply),
    };
    drop(turn);
    reply.map_err(|failure| match failure.kind {
        Kind::Timeout if !play.player.is_in_own_tool() => {
            Failure { message: format!("{}; {activity}", failure.message), ..failure }
        }
        _ => failure,
    })
}

pub(crate) fn not_available(reason: impl Into<String>) -> TurnUsage {
    TurnUsage::Unknown { not_available: reason.into() }
}

pub(crate) fn interrupted() -> Failure {
    Failure::setup("interrupted")
}

/// A variable of an environment, or the empty string.
pub(crate) fn variable<'a>(env: &'a [(OsString, OsString)], name: &str) -> &'a OsStr {
    env.iter().rfind(|(other, _)| other == name).map_or(OsStr::new(""), |(_, value)| value)
}
