//! Finds the program behind `npx`, `npm test`, `sh -c` and their like, and gets arguments through to it.

use std::fs;
use std::path::Path;

use serde_json::Value;

/// A package's scripts may call each other in a circle.
const MOST_SCRIPTS: usize = 8;

/// A command, seen through whatever launches it.
#[derive(Debug)]
pub(super) struct Launch {
    command: Vec<String>,
    /// The program's name, without folder, version or extension.
    pub(super) program: String,
    /// Its arguments, with those that a script gives it.
    pub(super) args: Vec<String>,
    /// How many `--` the launchers swallow.
    separators: usize,
    /// Which word of the command is shell text.
    shell_text: Option<usize>,
}

impl Launch {
    pub(super) fn of(command: &[String], folder: &Path) -> Self {
        let is_shell =
            command.first().is_some_and(|first| matches!(name(first).as_str(), "sh" | "bash"));
        let flag = command.iter().position(|word| {
            word.starts_with('-') && !word.starts_with("--") && word.ends_with('c')
        });
        let shell_text = flag.map(|flag| flag + 1).filter(|text| is_shell && *text < command.len());
        let mut words =
            shell_text.map_or_else(|| command.to_vec(), |text| last_command(&command[text]));
        let (mut separators, mut scripts) = (0, 0);
        while let Some((first, rest)) = words.split_first() {
            let program = name(first);
            words = match program.as_str() {
                _ if is_assignment(first) => rest.to_vec(),
                "env" | "cross-env" | "exec" | "npx" | "pnpx" | "xvfb-run" | "corepack" | "c8"
                | "nyc" => past_flags(rest).to_vec(),
                "node"
                    if past_flags(rest)
                        .first()
                        .is_some_and(|script| script.contains("node_modules")) =>
                {
                    past_flags(rest).to_vec()
                }
                "npm" | "pnpm" | "yarn" if scripts < MOST_SCRIPTS => {
                    scripts += 1;
                    if program == "npm" && !rest.iter().any(|word| word == "--") {
                        separators += 1;
                    }
                    behind_package_manager(rest, folder)
                }
                _ => break,
            };
        }
        let program = words.first().map(|first| name(first)).unwrap_or_default();
        let args = words.into_iter().skip(1).collect();
        Self { command: command.to_vec(), program, args, separators, shell_text }
    }

    /// Whether the program is given `flag`, alone or with `=`.
    pub(super) fn has(&self, flag: &str) -> bool {
        self.count(flag) > 0
    }

    pub(super) fn count(&self, flag: &str) -> usize {
        self.args.iter().filter(|arg| arg.split('=').next() == Some(flag)).count()
    }

    /// The last value of `flag`.
    pub(super) fn value(&self, flag: &str) -> Option<&str> {
        let at = self.args.iter().rposition(|arg| arg.split('=').next() == Some(flag))?;
        self.args[at]
            .split_once('=')
            .map(|(_, value)| value)
            .or(self.args.get(at + 1).map(String::as_str))
    }

    /// The command, with `more` after the program's own arguments.
    pub(super) fn with(&self, more: impl IntoIterator<Item = impl Into<String>>) -> Vec<String> {
        let separators = std::iter::repeat_n("--".to_owned(), self.separators);
        let more = separators.chain(more.into_iter().map(Into::into));
        let mut command = self.command.clone();
        match self.shell_text {
            Some(text) => {
                let quoted: String = more
                    .map(|word| format!(" {}", soundstage_core::escape::shell_word(&word)))
                    .collect();
                command[text] =
                    format!("{}{quoted}", command[text].trim_end_matches([' ', '\t', '\n', ';']));
            }
            None => command.extend(more),
        }
        command
    }
}

/// The `package.json` in `folder`, or null.
pub(super) fn package(folder: &Path) -> Value {
    let text = fs::read_to_string(folder.join("package.json")).unwrap_or_default();
    serde_json::from_str(text.trim_start_matches('\u{FEFF}')).unwrap_or_default()
}

fn behind_package_manager(words: &[String], folder: &Path) -> Vec<String> {
    let elsewhere = words
        .windows(2)
        .find(|pair| matches!(pair[0].as_str(), "--prefix" | "--dir" | "-C" | "--cwd"));
    let folder = elsewhere.map_or_else(|| folder.to_owned(), |pair| folder.join(&pair[1]));
    let words = match past_flags(words) {
        [verb, rest @ ..] if matches!(verb.as_str(), "exec" | "x" | "dlx") => {
            return past_flags(rest).to_vec();
        }
        [verb, rest @ ..] if matches!(verb.as_str(), "run" | "run-script") => past_flags(rest),
        words => words,
    };
    let Some((script, args)) = words.split_first() else { return Vec::new() };
    let script = if script == "t" { "test" } else { script };
    let args = args.iter().filter(|arg| *arg != "--").cloned();
    let nearest = folder.ancestors().map(package).find(Value::is_object).unwrap_or_default();
    match nearest["scripts"][script].as_str() {
        Some(text) => last_command(text).into_iter().chain(args).collect(),
        // pnpm and yarn run a dependency's program by its name.
        None => words.to_vec(),
    }
}

/// The words after a launcher's own flags.
fn past_flags(mut words: &[String]) -> &[String] {
    const WITH_VALUE: &[&str] = &[
        "-p",
        "--package",
        "--prefix",
        "--dir",
        "-C",
        "--cwd",
        "-u",
        "-r",
        "--require",
        "--import",
    ];
    while let Some(flag) = words.first().filter(|word| word.starts_with('-')) {
        words = words
            .get(if WITH_VALUE.contains(&flag.as_str()) { 2 } else { 1 }..)
            .unwrap_or_default();
    }
    words
}

fn is_assignment(word: &str) -> bool {
    word.split_once('=')
        .is_some_and(|(name, _)| name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_'))
}

fn name(word: &str) -> String {
    let file = word.rsplit(['/', '\\']).next().unwrap_or(word);
    let file = file.split('@').next().unwrap_or(file);
    match file.rsplit_once('.') {
        Some((stem, "exe" | "cmd" | "bat" | "js" | "mjs" | "cjs")) => stem.to_owned(),
        _ => file.to_owned(),
    }
}

/// The words of the command that would get arguments added to `text`. None, if it ends in a comment.
fn last_command(text: &str) -> Vec<String> {
    let (mut words, mut word, mut quote) = (Vec::new(), String::new(), None);
    let mut characters = text.trim_end_matches([' ', '\t', '\n', ';']).chars();
    while let Some(character) = characters.next() {
        match (quote, character) {
            (None, '\'' | '"') => quote = Some(character),
            (Some(open), _) if open == character => quote = None,
            (None, '\\') if characters.as_str().starts_with('\n') => drop(characters.next()),
            (None, '&') if word.ends_with('>') => word.push(character),
            (None, '#') if word.is_empty() => {
                words.clear();
                characters.find(|character| *character == '\n');
            }
            (None, ';' | '&' | '|' | '\n' | ')') => {
                words.clear();
                word.clear();
            }
            (None, ' ' | '\t') if word.is_empty() => {}
            (None, ' ' | '\t') => words.push(std::mem::take(&mut word)),
            _ => word.push(character),
        }
    }
    words.extend((!word.is_empty()).then_some(word));
    words
}

#[cfg(test)]
mod tests {
    use super::*;

    fn words(text: &str) -> Vec<String> {
        text.split(' ').map(str::to_owned).collect()
    }

    #[test]
    fn sees_through_launchers_and_gets_arguments_to_the_program() {
        let folder = tempfile::tempdir().expect("a folder");
        let scripts = r#"{"scripts": {"test": "tsc && npm run unit", "unit": "cross-env A='b c' jest -i",
            "both": "jest && eslint .", "loop": "yarn loop"}}"#;
        fs::write(folder.path().join("package.json"), scripts).expect("a manifest");
        for (command, program, added) in [
            ("npx --no-install jest@30 a", "jest", "X"),
            ("npm test", "jest", "-- -- X"),
            ("npm run -s unit -- a", "jest", "X"),
            ("npm exec vitest", "vitest", "-- X"),
            ("pnpm unit", "jest", "X"),
            ("pnpm exec vitest run", "vitest", "X"),
            ("yarn vitest", "vitest", "X"),
            ("node --experimental-vm-modules node_modules/jest/bin/jest.js", "jest", "X"),
            (r".\mvnw.cmd test", "mvnw", "X"),
            ("npm run both", "eslint", "-- X"),
            ("yarn loop", "yarn", "X"),
        ] {
            let launch = Launch::of(&words(command), folder.path());
            assert_eq!(launch.program, program, "{command}");
            assert_eq!(launch.with(["X"]).join(" "), format!("{command} {added}"));
        }
    }

    #[test]
    fn adds_to_shell_text_as_text() {
        let shell =
            |text: &str| Launch::of(&["bash".into(), "-ec".into(), text.into()], Path::new(""));
        let launch = shell("make && soundstage run \"$PLAN\" 2>&1\n");
        assert_eq!(launch.program, "soundstage");
        assert_eq!(
            launch.with(["it's $x"])[2],
            r#"make && soundstage run "$PLAN" 2>&1 'it'\''s $x'"#
        );
        assert_eq!(shell("go test | tee log").program, "tee");
        assert_eq!(shell("go test # all").program, "");
    }
}
