//! An agent that a scenario starts by shell text of its own, for the `acp` and `command` drivers.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use soundstage_core::failure::Failure;
use soundstage_process::{Command, Exit, Limit, tail};

use super::driver::{Play, known_program};
use super::launch::{Vars, environment, with_model};
use super::preflight;
use super::program::{Program, Site};
use crate::Setup;
use crate::input::with_input;
use crate::model::{KEY, ModelSource, Progress};

/// The shell's `$0`, with which it begins its own complaints.
const SHELL_NAME: &str = "agent.command";

pub(super) struct Custom {
    pub setup: Setup,
    /// The shell text, with a place for `agent.args`.
    text: String,
    known: Option<Known>,
}

/// An agent with a driver of its own, which knows how to configure it.
struct Known {
    program: &'static dyn Program,
    cache: PathBuf,
    version: Option<String>,
}

impl Custom {
    /// Only a known agent is looked for this early: a step may yet build any other.
    pub(super) async fn new(setup: Setup, limit: &Limit) -> Result<Self, Failure> {
        let text = with_args(setup.command.as_deref().unwrap_or_default(), &setup.args)?;
        let known = match programs(&text).find_map(|word| Some((word, known_program(word)?))) {
            Some((word, program)) if word == program.name() => {
                let cache = setup.cache.join(program.name());
                let (_, version) = preflight::installed(program, &setup, &cache, limit).await?;
                Some(Known { program, cache, version: Some(version) })
            }
            // A copy that is not the one on PATH may be another version, so it shares no cache.
            Some((_, program)) => {
                Some(Known { program, cache: setup.folder.join("cache"), version: None })
            }
            None => None,
        };
        Ok(Self { setup, text, known })
    }

    /// The name and the version of the agent, as far as they can be told without starting it.
    pub(super) fn identity(&self) -> (String, Option<String>) {
        match &self.known {
            Some(known) => (known.program.name().to_owned(), known.version.clone()),
            None => (self.setup.driver.clone(), None),
        }
    }

    /// Holds an agent to the script, or to the lack of one: with nothing to play, it has finished.
    pub(super) fn judge(&self, play: &Play<'_>, progress: Progress) -> Result<Progress, Failure> {
        let unscripted = play.turn.script.is_empty();
        match (progress, &self.setup.source) {
            (Progress::Failed(failure), _) => Err(failure),
            (Progress::Unasked, ModelSource::Live { .. }) => Ok(Progress::Finished),
            (Progress::Unasked, _) if unscripted => Ok(Progress::Finished),
            (_, ModelSource::Script) if unscripted => Err(Failure::setup(
                "the agent asked the model, but the prompt has no `script` to answer from",
            )),
            (progress, _) => Ok(progress),
        }
    }

    /// What starts it for a turn. It reads `input`, and its output goes to `agent.*` in `logs`.
    pub(super) fn command(
        &self,
        play: &Play<'_>,
        input: &Path,
        logs: &Path,
        mut own: Vars,
    ) -> Result<Command, Failure> {
        let model = play.model()?;
        let (root, v1) = (model.url(), format!("{}/v1", model.url()));
        let name = model.name(self.setup.model.as_deref(), "scripted");
        own.extend(name.map(|name| ("MODEL_NAME", name.into())));
        own.extend(
            [
                ("MODEL_URL", root),
                ("MODEL_API_KEY", KEY),
                ("OPENAI_BASE_URL", &v1),
                ("OPENAI_API_KEY", KEY),
                ("ANTHROPIC_BASE_URL", root),
                ("ANTHROPIC_API_KEY", KEY),
                ("GOOGLE_GEMINI_BASE_URL", root),
                ("GEMINI_API_KEY", KEY),
            ]
            .map(|(name, value)| (name, value.into())),
        );
        if let Some(Known { program, cache, .. }) = &self.known {
            let site = Site { setup: &self.setup, model: &model, env: play.turn.env };
            own.extend(program.configure(&site)?);
            own.extend(program.env(cache));
        }
        let shell = ["-eu", "-o", "pipefail", "-c", &self.text, SHELL_NAME];
        let args = shell.into_iter().chain(self.setup.args.iter().map(String::as_str));
        Ok(Command {
            program: play.workshop.bash.into(),
            args: with_input(input, play.workshop.bash, args.map(OsString::from)),
            env: with_model(environment(play.turn.env, own), &model),
            cwd: play.turn.cwd.to_owned(),
            stdout: logs.join("agent.stdout"),
            stderr: logs.join("agent.stderr"),
        })
    }
}

/// The failure of the shell to find or to start the program, as opposed to a failure of that program.
pub(super) fn not_started(exit: Exit, stderr: &Path) -> Option<Failure> {
    let last = tail(stderr, 3);
    let by_shell = last.lines().any(|line| line.starts_with(&format!("{SHELL_NAME}: ")));
    let message = "`agent.command` could not start its program: install it, and put it on PATH or \
                   name it by a path such as \"$SCENARIO_DIR/agent\"";
    (by_shell && matches!(exit, Exit::Code(126 | 127))).then(|| Failure::setup(message).seen(&last))
}

/// `args` are the shell's positional parameters, so they are never read as shell text.
fn with_args(text: &str, args: &[String]) -> Result<String, Failure> {
    let text = text.trim();
    if text.is_empty() {
        return Err(Failure::setup("`agent.command` is empty"));
    }
    if args.is_empty() || ["$@", "${@", "$1", "${1"].iter().any(|place| text.contains(place)) {
        return Ok(text.to_owned());
    }
    if text.contains(['\n', '#', '|', ';']) || text.ends_with(['&', ')']) {
        return Err(Failure::setup(
            "`agent.command` is more than a simple command, so write \"$@\" where `agent.args` go",
        ));
    }
    Ok(format!("{text} \"$@\""))
}

/// The words that stand where the shell looks for a program. Quoting can mislead this.
fn programs(text: &str) -> impl Iterator<Item = &str> {
    text.split(['\n', ';', '&', '|', '(']).filter_map(|command| {
        let mut words = command.split_whitespace().map(|word| word.trim_matches(['"', '\'']));
        words.find(|word| !word.contains('=') && !["exec", "env"].contains(word))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn arguments_go_last_unless_that_could_be_the_wrong_place() {
        let placed = |text| with_args(text, &["a".to_owned()]).ok();
        assert_eq!(placed("cd x && agent\n").as_deref(), Some(r#"cd x && agent "$@""#));
        assert_eq!(placed(r#"agent "$@" | cat"#).as_deref(), Some(r#"agent "$@" | cat"#));
        for text in ["agent # note", "agent | cat", "agent <<E\nE", "agent &", " "] {
            assert_eq!(placed(text), None, "{text}");
        }
    }

    #[test]
    fn an_argument_is_not_taken_for_a_program() {
        let found: Vec<_> = programs("cd x && A=1 exec \"$B/gemini\" --like claude").collect();
        assert_eq!(found, ["cd", "$B/gemini"]);
    }
}
