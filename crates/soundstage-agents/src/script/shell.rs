//! Shell text, wrapped so that its result does not depend on how an agent reports it.
//!
//! A run is a folder. `run` (from `record.bash`) records the status and the output of `start` (from
//! `trace.bash`), which records the line that `text` is at and the state that it leaves.

use std::path::{Path, PathBuf};

use soundstage_core::failure::{Failure, Kind};
use soundstage_core::position::Position;
use soundstage_core::variables::Variables;
use soundstage_process::{excerpt, tail};

use super::source::{Origin, Source};
use crate::files;

/// What a turn's runs are made with.
#[derive(Clone, Copy)]
pub(crate) struct Workshop<'a> {
    pub bash: &'a Path,
    pub scratch: &'a Path,
    pub evidence: &'a Path,
}

/// Shell text that is ready to be run.
pub(crate) struct ShellRun {
    source: Source,
    bash: PathBuf,
    folder: PathBuf,
    stdout: PathBuf,
    stderr: PathBuf,
}

impl ShellRun {
    /// `state` is what the block before left, and `captured` is added to the environment.
    pub(super) fn prepare(
        workshop: Workshop<'_>,
        number: usize,
        source: Source,
        state: Option<PathBuf>,
        captured: &Variables,
    ) -> Result<Self, Failure> {
        let run = Self {
            source,
            bash: workshop.bash.to_owned(),
            folder: files::make_folder(&workshop.scratch.join(number.to_string()))?,
            stdout: workshop.evidence.join(format!("shell-{number}.stdout")),
            stderr: workshop.evidence.join(format!("shell-{number}.stderr")),
        };
        let set = |name: &str, path: &Path| format!("__soundstage_{name}={}\n", quote(path));
        let folder = set("folder", &run.folder);
        let outputs = set("stdout", &run.stdout) + &set("stderr", &run.stderr);
        files::write(&run.wrapper(), [&folder, &outputs, include_str!("record.bash")].concat())?;

        let exports: String = captured
            .texts()
            .map(|(name, value)| format!("export {name}={}\n", quote(&*value)))
            .collect();
        let options = match run.source.origin {
            Origin::Item => "__soundstage_options=-eu\n",
            Origin::Guide => "__soundstage_options=-e\n",
        };
        // Bash 3.2 takes an empty array for an unset variable, so there is always a range that holds no line.
        let chains: String = run
            .source
            .chains()
            .iter()
            .map(|lines| format!(" {}-{}", lines.start(), lines.end()))
            .collect();
        let chains = format!("__soundstage_chains=(1-0{chains})\n");
        let start = [&folder, options, &chains, &exports, include_str!("trace.bash")].concat();
        files::write(&run.folder.join("start"), start)?;
        files::write(&run.folder.join("text"), &run.source.aligned)?;
        // A block that is replaced by a program before it saves its state hands on what it got.
        files::write(
            &run.state(),
            state.and_then(|file| std::fs::read(file).ok()).unwrap_or_default(),
        )?;
        Ok(run)
    }

    /// The script that bash runs it by.
    pub(crate) fn wrapper(&self) -> PathBuf {
        self.folder.join("run")
    }

    /// The text as the user wrote it.
    pub(crate) fn text(&self) -> &str {
        &self.source.text
    }

    /// The command for an agent's shell tool.
    ///
    /// The wrapper takes over that shell and runs a copy of the text. The text follows it unquoted
    /// so that the agent shows it, and applies its permission rules to it, as to any other command.
    pub(crate) fn command(&self) -> String {
        format!("exec {} {}\n{}", quote(&self.bash), quote(self.wrapper()), self.text())
    }

    pub(crate) fn at(&self) -> &Position {
        &self.source.at
    }

    pub(super) fn state(&self) -> PathBuf {
        self.folder.join("state")
    }

    pub(super) fn stdout(&self) -> String {
        files::output(&self.stdout)
    }

    /// Whether it ran and succeeded. The agent's `report` only explains why it did not run.
    pub(super) fn verify(&self, report: &str) -> Result<(), Failure> {
        let code = match self.numbers("status")[..] {
            [0] => return self.verify_complete(),
            [code] => code,
            _ if self.folder.join("status").exists() => {
                return Err(self.failure(
                    Kind::Assertion,
                    self.line(),
                    "was ended before it finished",
                ));
            }
            _ => {
                let message = format!("the agent did not run {}", self.source.whole());
                return Err(Failure::assertion(message).at(self.at()).seen(report));
            }
        };
        let line = match self.numbers("failed")[..] {
            [line, status] if status == code => Some(line),
            _ => self.line_of_syntax_error(code).or_else(|| self.line()),
        };
        let kind = if code == 127 { Kind::NotFound } else { Kind::Assertion };
        Err(self.failure(kind, line, &format!("exited with code {code}")))
    }

    /// Bash can succeed without having run all of the text.
    fn verify_complete(&self) -> Result<(), Failure> {
        let warning = format!("{}: line ", self.text_file());
        let open_document = tail(&self.stderr, usize::MAX).lines().find_map(|line| {
            let (_, place) = line.strip_prefix(&warning)?.split_once("here-document at line ")?;
            place.split(' ').next()?.parse().ok()
        });
        let (line, what) = match (open_document, self.line()) {
            (Some(line), _) => (line, "has a here-document that never ends"),
            (None, Some(line)) if self.source.abandons_the_rest(line) => {
                (line, "replaces the shell, so what follows it never runs")
            }
            _ => return Ok(()),
        };
        Err(self.failure(Kind::Assertion, Some(line), what))
    }

    pub(super) fn timed_out(&self) -> Failure {
        let state = match self.numbers("status")[..] {
            _ if self.line().is_none() => "before the agent ran",
            // Ending the tree can leave the status of its signal.
            [code] if code < 128 => "while the agent was silent after",
            _ => return self.failure(Kind::Timeout, self.line(), "timed out"),
        };
        Failure::new(Kind::Timeout, format!("timed out {state} {}", self.source.whole()))
    }

    fn failure(&self, kind: Kind, line: Option<usize>, what: &str) -> Failure {
        let (at, command) = self.source.command(line.unwrap_or_default());
        let message = format!("`{command}` {what}, in {}", self.source.whole());
        let mut output = excerpt(&self.stderr);
        if output.trim().is_empty() {
            output = excerpt(&self.stdout);
        }
        let output = output.replace(&self.text_file(), &at.file.to_string_lossy());
        Failure::new(kind, message).at(&at).seen(&output)
    }

    /// The line of the last command that was started.
    fn line(&self) -> Option<usize> {
        self.numbers("line").first().copied()
    }

    /// No trap sees a command that bash cannot parse, but its message names the line.
    fn line_of_syntax_error(&self, code: usize) -> Option<usize> {
        let last = tail(&self.stderr, 1);
        let place = last.strip_prefix(&self.text_file()).filter(|_| code == 2)?;
        place.split([' ', ':']).find_map(|word| word.parse().ok())
    }

    fn text_file(&self) -> String {
        self.folder.join("text").to_string_lossy().into_owned()
    }

    fn numbers(&self, file: &str) -> Vec<usize> {
        let text = files::output(&self.folder.join(file));
        text.split_whitespace().map_while(|word| word.parse().ok()).collect()
    }
}

/// One word of shell text that stands for exactly this.
pub(crate) fn quote(text: impl AsRef<std::ffi::OsStr>) -> String {
    soundstage_core::escape::shell_word(&text.as_ref().to_string_lossy())
}
