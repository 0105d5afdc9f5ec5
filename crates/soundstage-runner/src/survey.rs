//! Finds out what this machine has for a run, for `doctor`.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, fs, io};

use soundstage_agents::agent_programs;
use soundstage_process::{Command, Limit, Scratch, base_env, tail, which};
use tokio::task::JoinHandle;
use tokio_util::sync::CancellationToken;

use crate::parent::isolation::choose_isolation;
use crate::signals::Endings;

/// What became of asking a program for its version.
#[derive(Debug, Clone)]
pub enum Presence {
    /// It is not on PATH.
    Missing,
    /// It is there, and gave no version.
    Broken {
        /// Where it is.
        file: PathBuf,
        /// How it ended, and its last words.
        reason: String,
    },
    /// It answered.
    Found {
        /// The first line that it printed.
        line: String,
    },
}

/// What a machine has.
#[derive(Debug, Clone)]
pub struct Survey {
    /// The programs that were asked for, in that order.
    pub programs: Vec<Presence>,
    /// Each agent's name, the command that installs it, and its answer.
    pub agents: Vec<(&'static str, &'static str, Presence)>,
    /// Why cases cannot have namespaces, if they cannot.
    pub no_namespaces: Option<String>,
}

/// Why there is no survey.
#[derive(Debug)]
pub enum SurveyError {
    /// This signal came. The programs have been ended.
    Interrupted(u8),
    /// No scratch folder, or the like. A run would meet the same.
    Failed(io::Error),
}

/// Asks `programs` and the agents for their versions, side by side, each in a home of its own.
///
/// One that is paired with `true` is also sought in the standard folders, which a case adds to PATH. The others
/// must be on the caller's PATH, as for a scenario's `requires`.
pub fn survey(programs: &[(&str, bool)], patience: Duration) -> Result<Survey, SurveyError> {
    let no_namespaces = match choose_isolation(None) {
        Ok(_) if !cfg!(target_os = "linux") => Some("only Linux has them".to_owned()),
        Ok(chosen) => chosen.fallback,
        Err(problem) => Some(problem.to_string()),
    };
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    runtime.map_err(SurveyError::Failed)?.block_on(async {
        let mut endings = Endings::listen().map_err(SurveyError::Failed)?;
        let scratch = Scratch::claim().map_err(SurveyError::Failed)?;
        let cancel = CancellationToken::new();
        let asker = Asker { scratch: scratch.path(), limit: Limit::new(patience, cancel.clone()) };
        let answers = asker.ask_all(programs, no_namespaces);
        tokio::pin!(answers);
        tokio::select! {
            survey = &mut answers => survey.map_err(SurveyError::Failed),
            ending = endings.next() => {
                cancel.cancel();
                drop(answers.await);
                Err(SurveyError::Interrupted(ending.number))
            }
        }
    })
}

struct Asker<'a> {
    scratch: &'a Path,
    limit: Limit,
}

impl Asker<'_> {
    async fn ask_all(
        &self,
        programs: &[(&str, bool)],
        no_namespaces: Option<String>,
    ) -> io::Result<Survey> {
        let (mut asked, mut asked_agents) = (Vec::new(), Vec::new());
        for (name, anywhere) in programs {
            asked.push(self.ask(name, *anywhere, Vec::new())?);
        }
        for agent in agent_programs(&self.scratch.join("cache")) {
            asked_agents.push((agent.name, agent.install, self.ask(agent.name, false, agent.env)?));
        }
        let mut survey = Survey { programs: Vec::new(), agents: Vec::new(), no_namespaces };
        for answer in asked {
            survey.programs.push(answer.await?);
        }
        for (name, install, answer) in asked_agents {
            survey.agents.push((name, install, answer.await?));
        }
        Ok(survey)
    }

    fn ask(
        &self,
        name: &str,
        anywhere: bool,
        own: Vec<(&str, OsString)>,
    ) -> io::Result<JoinHandle<Presence>> {
        let home = self.scratch.join(format!("home-{name}"));
        fs::create_dir(&home)?;
        let mut env = base_env(&home, &home);
        env.extend(own.into_iter().map(|(name, value)| (name.into(), value)));
        let path = match env.iter().find(|(name, _)| name == OsStr::new("PATH")) {
            Some((_, path)) if anywhere => path.clone(),
            _ => env::var_os("PATH").unwrap_or_default(),
        };
        let command = which(name, &path).map(|file| Command {
            program: file.into(),
            args: vec!["--version".into()],
            env,
            stdout: home.join("stdout"),
            stderr: home.join("stderr"),
            cwd: home,
        });
        Ok(tokio::spawn(answer(command, self.limit.clone())))
    }
}

async fn answer(command: Option<Command>, limit: Limit) -> Presence {
    let Some(command) = command else { return Presence::Missing };
    let reason = match command.run(&limit).await {
        Ok(exit) => match tail(&command.stdout, 20).trim().lines().next() {
            Some(line) if exit.success() => return Presence::Found { line: line.to_owned() },
            _ => format!("{exit} and gave no version. {}", tail(&command.stderr, 1).trim()),
        },
        Err(error) => format!("did not start: {error}"),
    };
    Presence::Broken { file: command.program.into(), reason: reason.trim_end().to_owned() }
}
