//! Keeps text from acting as Markdown, as shell code, as terminal escapes or as commands to GitHub Actions.

use std::fmt::Write;

use crate::text::printable;

/// Text for a paragraph, a heading or a table cell, on one line.
pub fn markdown(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for character in one_line(text).chars() {
        if character.is_ascii_punctuation() {
            escaped.push('\\');
        }
        escaped.push(character);
    }
    escaped
}

/// A fenced block that the text cannot close. It ends with a newline.
pub fn code_block(text: &str) -> String {
    let longest = text.split(|character| character != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}text\n{}\n{fence}\n", printable(text.trim_end()))
}

/// One word of shell text that stands for exactly this.
pub fn shell_word(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}

/// The same, without the quotes where no shell needs them.
pub fn tidy_shell_word(text: &str) -> String {
    let is_plain = |letter: char| letter.is_ascii_alphanumeric() || "-_=./:,@+".contains(letter);
    if text.is_empty() || !text.chars().all(is_plain) { shell_word(text) } else { text.to_owned() }
}

/// Printable text with each run of white space as one space.
pub fn one_line(text: &str) -> String {
    printable(text).split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Whole lines for a terminal or a job's log.
///
/// The Actions runner obeys a line that starts with `::`, after any white space, and `##[` anywhere in a line.
pub fn log_text(text: &str) -> String {
    let text = printable(text).replace("##[", "## [");
    let defused = text.split('\n').map(|line| {
        if line.trim_start().starts_with("::") {
            line.replacen("::", ": :", 1)
        } else {
            line.into()
        }
    });
    defused.collect::<Vec<_>>().join("\n")
}

/// How loud an annotation is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Level {
    /// For information.
    Notice,
    /// Worth a look.
    Warning,
    /// Why the job failed.
    Error,
}

/// A file from the repository's root, and a line of it.
pub type Place<'a> = (&'a str, Option<usize>);

/// The workflow command that makes an annotation, on one line.
pub fn annotation(level: Level, place: Option<Place<'_>>, title: &str, message: &str) -> String {
    let data = |text: &str| log_text(text).replace('%', "%25").replace('\n', "%0A");
    let property = |text: &str| data(text).replace(':', "%3A").replace(',', "%2C");
    let mut line = String::from(match level {
        Level::Notice => "::notice ",
        Level::Warning => "::warning ",
        Level::Error => "::error ",
    });
    if let Some((file, number)) = place {
        let _ = write!(line, "file={},", property(file));
        line.extend(number.map(|number| format!("line={number},")));
    }
    let _ = write!(line, "title={}::{}", property(title), data(message));
    line
}

#[cfg(test)]
mod tests {
    use pulldown_cmark::{Event, Options, Parser};

    use super::*;

    const AWKWARD: &str =
        "a | b \\| **c** [d](e) <img src=x> &amp; $f$ ~~g~~\n\n# h\n````\n</details> `i` \\";

    /// The text that a page shows, and how many other things it holds.
    fn read(page: &str) -> (String, usize) {
        let (mut text, mut others) = (String::new(), 0);
        for event in Parser::new_ext(page, Options::all() - Options::ENABLE_SMART_PUNCTUATION) {
            match event {
                Event::Text(piece) => text.push_str(&piece),
                _ => others += 1,
            }
        }
        (text, others)
    }

    #[test]
    fn a_cell_shows_its_text_and_nothing_else() {
        let table = |cell: &str| read(&format!("| {cell} |\n| --- |\n"));
        assert_eq!(table(&markdown(AWKWARD)), (one_line(AWKWARD), table("plain").1));
    }

    #[test]
    fn a_block_cannot_be_closed_from_inside() {
        assert_eq!(read(&code_block(AWKWARD)), (format!("{AWKWARD}\n"), 2));
    }

    #[test]
    fn a_log_line_is_never_a_command() {
        assert_eq!(
            log_text("::error::a\n \t:::b\nc\r::d ###[group]\x1b[2J\nmod::test"),
            ": :error::a\n \t: ::b\nc\\r::d ### [group]\\u{1b}[2J\nmod::test"
        );
    }

    #[test]
    fn an_annotation_is_one_command() {
        assert_eq!(
            annotation(Level::Error, Some(("a,line=9.py", Some(3))), "m::t", "100%0A\r\nnext"),
            "::error file=a%2Cline=9.py,line=3,title=m%3A%3At::100%250A%0Anext"
        );
    }
}
