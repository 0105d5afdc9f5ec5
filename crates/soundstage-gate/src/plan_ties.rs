//! Which tests have to do with a repro plan. A command may run others, and they must not prove it.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;

use crate::formats::origin::pattern;
use crate::formats::places::is_script;
use crate::overlay::{declared, mentions};
use crate::results::{Report, Status};
use crate::sorting::file_name;

/// How much of a script is read, and how many scripts.
const LONGEST_TEXT: u64 = 1 << 20;
const MOST_SCRIPTS: usize = 64;

/// Programs that take their commands from a file which they are not told.
const RECIPES: &[(&str, &str)] = &[
    ("make", "Makefile"),
    ("just", "justfile"),
    ("npm", "package.json"),
    ("pnpm", "package.json"),
    ("yarn", "package.json"),
];

#[derive(Debug)]
pub(crate) struct PlanTies {
    path: String,
    /// Whether the plan has tests of its own.
    is_test_file: bool,
    /// Whether the command, or a script that it leads to, refers to the plan.
    is_in_command: bool,
    /// The files of red tests whose name or text refers to the plan.
    drivers: BTreeSet<String>,
}

/// A test command, in the head's checkout.
#[derive(Debug, Clone, Copy)]
pub(crate) struct PlanCommand<'a> {
    pub(crate) words: &'a [String],
    /// Whether the gate wrote the plan's path, name or issue into it.
    pub(crate) is_filled: bool,
    pub(crate) root: &'a Path,
    pub(crate) folder: &'a Path,
}

impl PlanTies {
    pub(crate) fn find(
        path: &str,
        command: PlanCommand<'_>,
        base: &[Report],
        head: &[Report],
    ) -> Self {
        let tests = || base.iter().chain(head).flat_map(|run| &run.tests);
        let is_test_file = !declared(&text(&command.root.join(path))).is_empty()
            || tests().any(|test| test.file.as_deref() == Some(path));
        // A test that a trouble kept from running is red on the base too.
        let is_troubled = base.iter().any(|run| !run.troubles.is_empty());
        let red = tests().filter(|test| is_troubled || matches!(test.status, Status::Red(_)));
        let mut drivers: BTreeSet<String> = red.filter_map(|test| test.file.clone()).collect();
        drivers.retain(|file| refers(file, path) || refers(&text(&command.root.join(file)), path));
        let is_in_command = command.is_filled || command.leads_to(path);
        Self { path: path.to_owned(), is_test_file, is_in_command, drivers }
    }

    /// Whether this test can be the plan's proof.
    pub(crate) fn claims(&self, id: &str, file: Option<&str>) -> bool {
        // A report may name a file from the folder that its runner ran in.
        if file.is_some_and(|file| Path::new(&self.path).ends_with(file)) {
            return true;
        }
        let is_alike = file.is_some_and(|file| language(file) == language(&self.path));
        let is_anothers = id.contains("repro-issue-") && !refers(id, &self.path);
        if is_anothers || (is_alike && self.is_test_file) {
            return false;
        }
        refers(id, &self.path)
            || file.is_some_and(|file| self.drivers.contains(file))
            // A runner that is given a file of its own language runs it, and hands it to no other.
            || (self.is_in_command && !is_alike)
    }
}

impl PlanCommand<'_> {
    /// Follows the words that are files, from the command through the scripts that it runs.
    fn leads_to(&self, plan: &str) -> bool {
        let is_break = |letter: char| letter.is_whitespace() || "'\"`;&|=()<>,".contains(letter);
        let mut texts = vec![self.words.join(" ")];
        let mut seen = BTreeSet::from([self.root.join(plan)]);
        let program = self.words.first().and_then(|program| which::which(program).ok());
        texts.extend(program.map(|path| text(&path)));
        while let Some(script) = texts.pop() {
            if refers(&script, plan) {
                return true;
            }
            for word in script.split(is_break).filter(|word| !word.is_empty()) {
                let recipe = RECIPES.iter().find(|(program, _)| *program == word);
                let path: PathBuf = self.folder.join(recipe.map_or(word, |(_, file)| file));
                if seen.len() < MOST_SCRIPTS && path.is_file() && seen.insert(path.clone()) {
                    texts.push(text(&path));
                }
            }
        }
        false
    }
}

/// Whether `text` names the variable, the plan's file or its issue.
fn refers(text: &str, plan: &str) -> bool {
    static ISSUE: LazyLock<Regex> = LazyLock::new(|| pattern("(?i-u)issue[-_]?([0-9]+)"));
    let name = file_name(plan);
    let issue = ISSUE.captures(name);
    mentions(text, "PLAN")
        || mentions(text, name)
        || issue.is_some_and(|own| ISSUE.captures_iter(text).any(|other| other[1] == own[1]))
}

fn language(path: &str) -> &str {
    match file_name(path).rsplit_once('.') {
        _ if is_script(path) => "js",
        Some((_, "yml")) => "yaml",
        Some((_, extension)) => extension,
        None => "",
    }
}

/// Empty for what is no text file.
fn text(path: &Path) -> String {
    let mut bytes = Vec::new();
    let mut read = || File::open(path)?.take(LONGEST_TEXT).read_to_end(&mut bytes);
    if !path.is_file() || read().is_err() || bytes.contains(&0) {
        return String::new();
    }
    String::from_utf8_lossy(&bytes).into_owned()
}
