//! What was laid over the base, and what its text tells about single tests.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use regex::Regex;

use crate::sorting::{file_name, is_source};

/// How Python, Go, Rust, Java and JavaScript declare a test. One group holds its name.
static DECLARATION: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(
        r#"(?mx)
          ^[\ \t]*(?:async\ )?def\ (test[[:word:]]*) | ^func\ (Test[[:word:]]*)
        | (?:\#\[(?:[a-z_]+::)?test[^\n]*?\]|@Test)[^{]*?(?:fn|void|fun)\ ([[:word:]]+)
        | ^[\ \t]*x?(?:it|test)(?:\.[a-z]+)?\([[:space:]]*(?:'([^'\n]+)'|"([^"\n]+)"|`([^`\n]+)`)"#,
    )
    .expect("a valid pattern")
});

#[derive(Debug, Default)]
pub(crate) struct Overlay {
    pub(crate) files: BTreeMap<String, LaidFile>,
    /// Files that the base lacks only because of how the gate guessed: new ones that it took for part
    /// of the fix, and deleted ones that it took for fixtures.
    pub(crate) absent: Vec<String>,
    /// Whether the head still differs from the base with the overlay.
    pub(crate) leaves_a_fix: bool,
}

#[derive(Debug)]
pub(crate) struct LaidFile {
    pub(crate) edit: Edit,
    /// Empty if there is no such file, or it is not text.
    pub(crate) before: String,
    pub(crate) after: String,
    pub(crate) is_in_command: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Edit {
    Added,
    Edited,
    Deleted,
}

impl Overlay {
    /// Whether it edits or deletes anything that the base had.
    pub(crate) fn alters_old_files(&self) -> bool {
        self.files.values().any(|file| file.edit != Edit::Added)
    }

    /// Whether it holds the test file at `path`, or that file's snapshots.
    pub(crate) fn covers(&self, path: &str) -> bool {
        let name = file_name(path);
        let snapshots = format!("{}__snapshots__/", &path[..path.len() - name.len()]);
        let stem = name.strip_suffix(".py").unwrap_or(name);
        [path.to_owned(), format!("{snapshots}{name}.snap"), format!("{snapshots}{stem}.ambr")]
            .iter()
            .any(|path| self.files.contains_key(path))
    }

    /// Whether it brings anything but tests of their own, and so could change how an old test ends.
    pub(crate) fn reaches_old_tests(&self) -> bool {
        self.files.iter().any(|(path, file)| {
            let has_tests = !declared(&file.after).is_empty() || !declared(&file.before).is_empty();
            let is_test_file = is_source(path) && has_tests;
            !is_test_file
                || (file.edit == Edit::Edited && shared(&file.before) != shared(&file.after))
        })
    }

    /// The files that name the test.
    pub(crate) fn naming<'a>(&'a self, id: &'a str) -> impl Iterator<Item = &'a LaidFile> {
        self.files.values().filter(move |file| mentions(&file.after, short_name(id)))
    }

    /// The tests, with their files, that the base's text declares and the head's does not.
    pub(crate) fn undeclared(&self) -> Vec<(&str, &str)> {
        let mut lost = Vec::new();
        for (path, file) in self.files.iter().filter(|(_, file)| file.edit != Edit::Added) {
            let kept = declared(&file.after);
            lost.extend(
                declared(&file.before).difference(&kept).map(|name| (path.as_str(), *name)),
            );
        }
        lost
    }
}

impl LaidFile {
    pub(crate) fn named_before(&self, id: &str) -> bool {
        mentions(&self.before, short_name(id))
    }

    /// Whether the test can be found in the text, and reads the same as it did.
    pub(crate) fn leaves_alone(&self, id: &str) -> bool {
        let before = blocks(&self.before, short_name(id));
        !before.is_empty() && before == blocks(&self.after, short_name(id))
    }
}

/// The names of the tests that `text` declares.
pub(crate) fn declared(text: &str) -> BTreeSet<&str> {
    let names = DECLARATION.captures_iter(text);
    names.filter_map(|found| Some(found.iter().skip(1).flatten().next()?.as_str())).collect()
}

/// The lines that all tests of a file may depend on: those in no test, imports and comments aside.
fn shared(text: &str) -> Vec<&str> {
    const ASIDE: &[&str] = &["import ", "from ", "use ", "# ", "//"];
    let in_tests = declared(text).into_iter().flat_map(|name| blocks(text, name));
    let in_tests: BTreeSet<*const u8> = in_tests.map(str::as_ptr).collect();
    let lines = text.lines().filter(|line| !in_tests.contains(&line.as_ptr())).map(str::trim);
    // What closes a test's body is no part of its block.
    let says_something = |line: &&str| line.contains(char::is_alphanumeric);
    lines
        .filter(says_something)
        .filter(|line| !ASIDE.iter().any(|it| line.starts_with(it)))
        .collect()
}

/// Whether `text` says that a file or a command is not there.
pub(crate) fn complains_of_absence(text: &str) -> bool {
    const COMPLAINTS: &[&str] = &[
        "no such file",
        "enoent",
        "notfound",
        "not found",
        "cannot find",
        "not exist",
        "cannot open",
        "can't open",
        "no module named",
    ];
    let lower = text.to_lowercase();
    COMPLAINTS.iter().any(|words| lower.contains(words))
}

/// The part of an id that the source is likely to spell out: no suite, and no parameters.
fn short_name(id: &str) -> &str {
    let id = if id.ends_with(']') { id.split('[').next().unwrap_or(id) } else { id };
    let name =
        ["::", " > ", " › "].iter().fold(id, |id, mark| id.rsplit(mark).next().unwrap_or(id));
    if name.contains(' ') {
        return name.trim();
    }
    name.trim_end_matches("()").rsplit(['.', '#', '/']).next().unwrap_or(name)
}

/// Whether `text` holds `name`, and not as a part of a longer word.
pub(crate) fn mentions(text: &str, name: &str) -> bool {
    let is_word = |letter: char| letter.is_alphanumeric() || letter == '_';
    !name.is_empty()
        && text.match_indices(name).any(|(at, _)| {
            !text[..at].ends_with(is_word) && !text[at + name.len()..].starts_with(is_word)
        })
}

/// Each line that names the test, with its decorators above and its indented body below.
fn blocks<'a>(text: &'a str, name: &str) -> Vec<&'a str> {
    let lines: Vec<&str> = text.lines().collect();
    let depth = |line: &str| line.len() - line.trim_start().len();
    let starts =
        |line: &str, marks: &[&str]| marks.iter().any(|mark| line.trim_start().starts_with(mark));
    let mut found = Vec::new();
    for (at, line) in lines.iter().enumerate().filter(|(_, line)| mentions(line, name)) {
        let is_inside = |other: &str| depth(other) > depth(line);
        let above = lines[..at].iter().rev().take_while(|other| {
            !other.trim().is_empty() && (is_inside(other) || starts(other, &["@", "#[", ")", "]"]))
        });
        let below = lines[at + 1..].iter().take_while(|other| {
            other.trim().is_empty()
                || is_inside(other)
                || (depth(other) == depth(line) && starts(other, &[")", "{"]))
        });
        found.extend(above.chain([line]).chain(below).filter(|line| !line.trim().is_empty()));
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    fn edited(before: &str, after: &str) -> LaidFile {
        let (before, after) = (before.to_owned(), after.to_owned());
        LaidFile { edit: Edit::Edited, before, after, is_in_command: false }
    }

    #[test]
    fn tells_an_edited_test_from_its_neighbour() {
        let before =
            "@rows([\n    1,\n])\ndef test_a(n):\n    assert n\n\ndef test_b():\n    b()\n";
        let new_row = edited(before, &before.replace("1,", "1, 2,"));
        assert!(!new_row.leaves_alone("t.py::test_a[1]") && new_row.leaves_alone("t.py::test_b"));
        let new_body = edited(before, &before.replace("    b()", "    b(1)"));
        assert!(new_body.leaves_alone("t.py::test_a[1]") && !new_body.leaves_alone("t.py::test_b"));
        assert!(!new_body.leaves_alone("t.py::test_generated"));
    }

    #[test]
    fn finds_the_declarations_that_are_gone() {
        let before = "def test_a():\nfunc TestB(t *T) {\n#[test]\nfn c() {}\n@Test void d() {}\n\
            it('does e', f)\ntest(\"stays\", f)\n";
        let files = [("t".to_owned(), edited(before, "test('stays', g)\n"))].into();
        let overlay = Overlay { files, ..Overlay::default() };
        let names: Vec<&str> = overlay.undeclared().into_iter().map(|(_, name)| name).collect();
        assert_eq!(names, ["TestB", "c", "d", "does e", "test_a"]);
    }
}
