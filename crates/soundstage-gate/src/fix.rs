//! What the fix brings, and the reds that come only from the base's lack of it.

use std::sync::LazyLock;

use regex::Regex;

use crate::formats::origin::pattern;
use crate::formats::places::is_script;
use crate::overlay::{Overlay, complains_of_absence, mentions};
use crate::results::{Red, RedKind, Report, Status};
use crate::sorting::{file_name, is_source};

/// How shell declares a function. One group holds its name.
static FUNCTION: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?m)^[ \t]*(?:function[ \t]+([[:word:]:.-]+)|([[:word:]:.-]+)[ \t]*\([ \t]*\))")
});
/// How JavaScript declares what a module or a class may offer.
static MEMBER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?mx) (?:exports|prototype)\.([[:word:]$]+)[\ \t]*=
        | ^(?:export\ )?(?:async\ )?(?:function\*?|const|let|var|class)\ ([[:word:]$]+)
        | ^[\ \t]+(?:static\ )?(?:async\ )?([[:word:]$]+)\([^()\n]*\)[^{;\n]*\{",
    )
});

/// The files that were taken as the fix.
#[derive(Debug, Default)]
pub(crate) struct Fix(pub(crate) Vec<FixFile>);

#[derive(Debug)]
pub(crate) struct FixFile {
    pub(crate) path: String,
    pub(crate) is_added: bool,
    /// Empty if there is no such file, or [`Fix::reads`] says no.
    pub(crate) before: String,
    pub(crate) after: String,
}

impl Fix {
    /// Whether the file's text can tell anything here.
    pub(crate) fn reads(path: &str) -> bool {
        is_script(path) || is_shell(path)
    }

    pub(crate) fn has_source(&self) -> bool {
        self.0.iter().any(FixFile::is_source)
    }

    /// Demotes each true red that the lack of a script, a module or a function of the fix explains.
    /// A runner cannot see these: they happen in a child process, or deep in the product.
    pub(crate) fn weaken(&self, base: &mut [Report], overlay: &Overlay) {
        for test in base.iter_mut().flat_map(|run| &mut run.tests) {
            if let Status::Red(red) = &mut test.status
                && red.kind.is_true_red()
                && let Some((kind, line)) = self.lack(red, overlay)
            {
                red.kind = kind;
                if !red.message.contains(&line) {
                    red.message = format!("{line}\n{}", red.message);
                }
            }
        }
    }

    /// The kind of red that it really is, and the line that shows it.
    fn lack(&self, red: &Red, overlay: &Overlay) -> Option<(RedKind, String)> {
        let mut lines = red.message.lines().chain(red.detail.lines());
        lines
            .find_map(|line| Some((self.lack_in(line)?, line.trim().to_owned())))
            .or_else(|| Some((RedKind::Symbol, self.member_handed_over(red, overlay)?)))
    }

    fn lack_in(&self, line: &str) -> Option<RedKind> {
        static MODULE: LazyLock<Regex> =
            LazyLock::new(|| pattern(r"No module named \\?'?([[:word:].]*[[:word:]])"));
        static COMMAND: LazyLock<Regex> = LazyLock::new(|| {
            pattern(r"command not found: ([[:word:]:.-]+)|([[:word:]:.-]+): (?:command )?not found")
        });
        let mut added = self.0.iter().filter(|file| file.is_added && file.is_source());
        if let Some(module) = names(&MODULE, line).next() {
            let stem = module.replace('.', "/");
            let holds = |path: String| {
                path.contains(&format!("/{stem}.")) || path.contains(&format!("/{stem}/"))
            };
            return added.any(|file| holds(format!("/{}", file.path))).then_some(RedKind::Import);
        } else if names(&COMMAND, line).any(|name| self.adds(&FUNCTION, is_shell, name)) {
            return Some(RedKind::Symbol);
        }
        let is_lacking = |file: &FixFile| mentions(line, file_name(&file.path));
        (complains_of_absence(line) && added.any(is_lacking)).then_some(RedKind::Import)
    }

    /// JavaScript reads a member that is not there as `undefined`, and throws where that is used.
    fn member_handed_over(&self, red: &Red, overlay: &Overlay) -> Option<String> {
        static UNDEFINED: LazyLock<Regex> = LazyLock::new(|| {
            pattern("TypeError.*(is not (a function|a constructor|iterable)|undefined)")
        });
        static FRAME: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?m)^(.+):([0-9]+):[0-9]+\)?$"));
        static READ: LazyLock<Regex> = LazyLock::new(|| pattern(r"\.([[:word:]$]+)"));
        if red.kind != RedKind::Exception || !UNDEFINED.is_match(&red.message) {
            return None;
        }
        let line = FRAME.captures_iter(&red.detail).find_map(|frame| {
            let place = frame[1].replace('\\', "/");
            let files = overlay.files.iter().filter(|(path, _)| place.ends_with(*path));
            let (_, file) = files.max_by_key(|(path, _)| path.len())?;
            file.after.lines().nth(frame[2].parse::<usize>().ok()?.checked_sub(1)?)
        })?;
        // What the line calls may only come after the call that threw.
        let is_handed = |name: &&str| !line.contains(&format!(".{name}("));
        let mut members = names(&READ, line).filter(is_handed);
        let name = members.find(|name| self.adds(&MEMBER, is_script, name))?;
        Some(format!("the test's line reads `{name}`, which only the head declares"))
    }

    /// Whether the head's files of some language declare `name`, and the base's do not.
    fn adds(&self, declaration: &Regex, is_language: fn(&str) -> bool, name: &str) -> bool {
        let files = || self.0.iter().filter(|file| is_language(&file.path));
        let declares = |text: &str| names(declaration, text).any(|it| it == name);
        files().any(|file| declares(&file.after)) && !files().any(|file| declares(&file.before))
    }
}

impl FixFile {
    fn is_source(&self) -> bool {
        is_source(&self.path) || [&self.before, &self.after].iter().any(|it| it.starts_with("#!"))
    }
}

/// A program often has no extension.
fn is_shell(path: &str) -> bool {
    let extension = file_name(path).rsplit_once('.').map(|(_, extension)| extension);
    matches!(extension, None | Some("sh" | "bash" | "zsh" | "ksh"))
}

/// The first group that took part in each match.
fn names<'t>(pattern: &Regex, text: &'t str) -> impl Iterator<Item = &'t str> {
    let found = pattern.captures_iter(text);
    found.filter_map(|found| Some(found.iter().skip(1).flatten().next()?.as_str()))
}
