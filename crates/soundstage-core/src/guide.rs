//! The commands of a Markdown guide, as a reader would find them.

mod console;
mod syntax;

use std::path::Path;
use std::sync::LazyLock;

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};
use regex::Regex;

pub use self::syntax::command_lines;
use crate::position::Position;
use crate::problem::{Problem, suggest};

const LANGUAGES: [&str; 5] = ["bash", "sh", "shell", "zsh", "console"];

/// The commands of one fenced block.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Block {
    /// The first of its lines.
    pub at: Position,
    /// The shell text, without prompts and output.
    pub text: String,
    /// The guide's line number for each line of `text`.
    pub lines: Vec<usize>,
}

/// The shell blocks of a guide, in order, up to the heading `until` and without those that hold a `skip`.
pub fn blocks(
    file: &Path,
    text: &str,
    until: Option<&str>,
    skip: &[String],
) -> Result<Vec<Block>, Problem> {
    let guide = file.display();
    let mut parts = outline(text);
    if let Some(until) = until {
        parts.truncate(heading_index(&parts, until).ok_or_else(|| {
            let headings: Vec<&str> = parts.iter().filter_map(Part::heading).collect();
            Problem::new(format!("{guide} has no heading `{until}`")).hint(suggest(until, headings))
        })?);
    }
    if let Some(Part::Lost(line)) = parts.iter().find(|part| matches!(part, Part::Lost(_))) {
        return Err(Problem::new(
            "a <details> that is never closed hides this block and all after it",
        )
        .at(&Position::new(file, *line))
        .hint("add the missing </details>"));
    }
    let scope = until.map(|until| format!(" before `{until}`")).unwrap_or_default();
    let found: Vec<(&Fence, Block)> = parts
        .iter()
        .filter_map(Part::fence)
        .filter_map(|fence| Some((fence, fence.commands(file)?)))
        .collect();
    if found.is_empty() {
        return Err(Problem::new(format!("{guide} has no block to run{scope}")).hint(
            "label a fenced block bash, sh, shell, zsh or console, outside any collapsed <details>",
        ));
    }
    if let Some(unused) = skip.iter().find(|skip| !found.iter().any(|(fence, _)| fence.holds(skip)))
    {
        return Err(Problem::new(format!("no block of {guide}{scope} holds `{unused}`"))
            .hint("`skip` is exact text from a block that would otherwise run"));
    }
    let kept: Vec<Block> = found
        .into_iter()
        .filter(|(fence, _)| !skip.iter().any(|skip| fence.holds(skip)))
        .map(|(_, block)| block)
        .collect();
    if kept.is_empty() {
        return Err(Problem::new(format!("{guide} has no block to run{scope}"))
            .hint("`skip` leaves out every block: make its text more specific"));
    }
    Ok(kept)
}

enum Part {
    Heading(String),
    /// The first shell block that is hidden by a `<details>` which is never closed, by its line.
    Lost(usize),
    Fence(Fence),
}

impl Part {
    fn heading(&self) -> Option<&str> {
        if let Self::Heading(text) = self { Some(text) } else { None }
    }

    fn fence(&self) -> Option<&Fence> {
        if let Self::Fence(fence) = self { Some(fence) } else { None }
    }
}

/// A shell block as it is written.
struct Fence {
    first_line: usize,
    console: bool,
    text: String,
}

impl Fence {
    fn holds(&self, text: &str) -> bool {
        self.text.contains(text)
    }

    /// Its commands, unless it has only comments.
    fn commands(&self, file: &Path) -> Option<Block> {
        let is_code = |line: &str| !line.trim().is_empty() && !line.trim_start().starts_with('#');
        let mut lines: Vec<(usize, &str)> = (self.first_line..).zip(self.text.lines()).collect();
        let prompted = |line: &str| console::after_prompt(line).is_some();
        let is_session = if self.console {
            self.text.lines().any(prompted)
        } else {
            self.text.lines().find(|line| is_code(line)).is_some_and(prompted)
        };
        if is_session {
            lines = console::commands(&lines);
        }
        lines.iter().find(|(_, line)| is_code(line))?;
        Some(Block {
            at: Position::new(file, lines.first()?.0),
            text: lines.iter().flat_map(|(_, line)| [line, "\n"]).collect(),
            lines: lines.iter().map(|(number, _)| *number).collect(),
        })
    }
}

fn parser(text: &str) -> Parser<'_> {
    Parser::new_ext(text, Options::ENABLE_FOOTNOTES | Options::ENABLE_STRIKETHROUGH)
}

/// The headings and the visible shell blocks.
fn outline(text: &str) -> Vec<Part> {
    let text = loosen_html(text);
    let line_ends: Vec<usize> = text.match_indices('\n').map(|(offset, _)| offset).collect();
    let mut parts = Vec::new();
    let mut details = Details::default();
    let mut events = parser(&text).into_offset_iter();
    while let Some((event, range)) = events.next() {
        let mut text_until = |end| inner_text(events.by_ref().map(|(event, _)| event), end);
        match event {
            Event::Start(Tag::Heading { level, .. }) => {
                let (text, html) = text_until(TagEnd::Heading(level));
                details.read(&html);
                parts.push(Part::Heading(text.trim().to_owned()));
            }
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info))) => {
                let language = language(&info);
                let fence_line = line_ends.partition_point(|end| *end < range.start) + 1;
                let is_shell = LANGUAGES.contains(&language.as_str());
                if is_shell && details.hide() {
                    details.first_hidden.get_or_insert((parts.len(), fence_line));
                } else if is_shell {
                    parts.push(Part::Fence(Fence {
                        first_line: fence_line + 1,
                        console: language == "console",
                        text: text_until(TagEnd::CodeBlock).0,
                    }));
                }
            }
            Event::Start(Tag::HtmlBlock) => details.read(&text_until(TagEnd::HtmlBlock).1),
            Event::InlineHtml(html) => details.read(&html),
            _ => {}
        }
    }
    if let Some((place, line)) = details.first_hidden {
        parts.insert(place, Part::Lost(line));
    }
    parts
}

/// The plain text and the HTML of the events before `end`.
fn inner_text<'a>(events: impl Iterator<Item = Event<'a>>, end: TagEnd) -> (String, String) {
    let (mut text, mut html) = (String::new(), String::new());
    for event in events.take_while(|event| *event != Event::End(end)) {
        match event {
            Event::Text(part) | Event::Code(part) => text.push_str(&part),
            Event::SoftBreak | Event::HardBreak => text.push(' '),
            Event::Html(part) | Event::InlineHtml(part) => html.push_str(&part),
            _ => {}
        }
    }
    (text, html)
}

/// Markdown takes everything up to a blank line as part of an HTML tag before it, but a reader of
/// the source still sees the fences and headings there. A letter in front of the tag makes it
/// inline HTML, which ends with its line, and moves no line.
fn loosen_html(text: &str) -> String {
    let mut text = text.to_owned();
    loop {
        let swallowing = parser(&text).into_offset_iter().find_map(|(event, range)| {
            if event != Event::Start(Tag::HtmlBlock) {
                return None;
            }
            let html = &text[range.clone()];
            let tag = html.find('<')?;
            let opening = html[tag..].chars().take(9).collect::<String>().to_lowercase();
            let verbatim = ["<!--", "<pre", "<script", "<style", "<textarea"];
            let swallows = html.lines().skip(1).any(|line| {
                let line = line.trim_start_matches([' ', '\t', '>']);
                ["```", "~~~", "#"].iter().any(|mark| line.starts_with(mark))
            });
            (swallows && !verbatim.iter().any(|tag| opening.starts_with(tag)))
                .then_some(range.start + tag)
        });
        match swallowing {
            Some(offset) => text.insert(offset, 'x'),
            None => return text,
        }
    }
}

/// The language of an info string such as `Bash title="x"`, `sh{1,3}` or `{.bash}`.
fn language(info: &str) -> String {
    let word = info.trim_start_matches(['{', '.', ' ']);
    let end = |character: char| character.is_whitespace() || "{},:;=".contains(character);
    word.split(end).next().unwrap_or_default().to_lowercase()
}

#[derive(Default)]
struct Details {
    /// Whether each `<details>` that we are inside is open.
    open: Vec<bool>,
    /// The place among the parts, and the line, of the first shell block that they hide.
    first_hidden: Option<(usize, usize)>,
}

impl Details {
    fn read(&mut self, html: &str) {
        static PATTERNS: LazyLock<[Regex; 2]> = LazyLock::new(|| {
            [
                r#"(?is)<!--.*?(?:-->|$)|<(/?)details(\s(?:"[^"]*"|'[^']*'|[^>"'])*)?>"#,
                r#"([^\s=]+)(?:\s*=\s*(?:"[^"]*"|'[^']*'|\S+))?"#,
            ]
            .map(|pattern| Regex::new(pattern).expect("the pattern is valid"))
        });
        let [tags, attributes] = &*PATTERNS;
        for tag in tags.captures_iter(html) {
            match tag.get(1).map(|slash| slash.is_empty()) {
                Some(true) => self.open.push(
                    attributes
                        .captures_iter(tag.get(2).map_or("", |found| found.as_str()))
                        .any(|attribute| attribute[1].eq_ignore_ascii_case("open")),
                ),
                Some(false) => drop(self.open.pop()),
                None => {}
            }
            self.first_hidden = self.first_hidden.filter(|_| self.hide());
        }
    }

    fn hide(&self) -> bool {
        self.open.contains(&false)
    }
}

/// Where the heading is. One that reads the same wins over one that has only the same words.
fn heading_index(parts: &[Part], wanted: &str) -> Option<usize> {
    let as_heading = format!("# {}", wanted.trim().trim_start_matches('#'));
    let plain = outline(&as_heading).first()?.heading()?.to_lowercase();
    let words = |text: &str| -> Vec<String> {
        let words = text.split(|character: char| !character.is_alphanumeric());
        words.filter(|word| !word.is_empty()).map(str::to_lowercase).collect()
    };
    let find = |same: &dyn Fn(&str) -> bool| {
        parts.iter().position(|part| part.heading().is_some_and(same))
    };
    let wanted = words(&plain);
    find(&|heading| heading.to_lowercase() == plain)
        .or_else(|| find(&|heading| !wanted.is_empty() && words(heading) == wanted))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str, until: Option<&str>, skip: &[&str]) -> Result<Vec<Block>, Problem> {
        let skip: Vec<String> = skip.iter().map(|&text| text.to_owned()).collect();
        blocks(Path::new("g.md"), text, until, &skip)
    }

    /// Each line that would run, after its number.
    fn numbered(blocks: Result<Vec<Block>, Problem>) -> Vec<String> {
        let blocks = blocks.unwrap();
        let lines = blocks.iter().flat_map(|block| block.lines.iter().zip(block.text.lines()));
        lines.map(|(number, line)| format!("{number} {line}")).collect()
    }

    fn lines(text: &str) -> Vec<String> {
        numbered(read(text, None, &[]))
    }

    #[test]
    fn takes_shell_blocks_wherever_they_are() {
        let text = "```Bash title=\"x\"\na\n```\n1. Then\n   ~~~sh\n   b\n     c\n   ~~~\n\n> ```{.zsh}\n> d\n> ```\n\n\
                    ```python\nno\n```\n```\nno\n```\n<!--\n```sh\nno\n```\n-->\n```sh\n# no\n```\n";
        assert_eq!(lines(text), ["2 a", "6 b", "7   c", "11 d"]);
    }

    #[test]
    fn leaves_out_collapsed_details() {
        let text = "<details title='is open'>\n<summary>A</summary>\n```sh\nno\n\nno\n```\n<details open>\n\n```sh\nno\n```\n\
                    </details>\n</details>\n```sh\na\n```\n<DETAILS open>\n```sh\nb\n```\n</details>\n\n\
                    `<details>` <!-- <details> -->\n```sh\necho '<details>'\n```\n```sh\nc\n```\n";
        assert_eq!(lines(text), ["16 a", "20 b", "26 echo '<details>'", "29 c"]);
    }

    #[test]
    fn details_that_never_close_are_a_problem() {
        let problem = read("```sh\na\n```\n<details>\n\n```sh\nb\n```\n", None, &[]).unwrap_err();
        assert_eq!(problem.at.unwrap().line, 6);
    }

    #[test]
    fn a_prompt_may_name_the_user_and_host() {
        assert_eq!(
            lines("```console\nme@box:~/x$ a\n[me@box x]$ b\nmail me@box for $ 5\n```"),
            ["2 a", "3 b"]
        );
    }

    #[test]
    fn a_console_block_has_commands_and_output() {
        let text = "```console\n$ a \\\n  b\nout\n$ npm test\n> app@1 test\n$ for x in 1; do\n> c\n> done\n> out\n\
                    $ cat <<'END'\n> it's\n$ d\nEND\nout\n$ cat <<-E |\n> e\n> E\n> wc\n1\n```\n```console\nf\n```\n";
        let expected = "2 a \\|3   b|5 npm test|7 for x in 1; do|8 c|9 done|11 cat <<'END'|12 > it's|13 $ d|14 END|\
                        16 cat <<-E ||17 e|18 E|19 wc|23 f";
        assert_eq!(lines(text).join("|"), expected);
    }

    const GUIDE: &str =
        "# One\n```sh\na\n```\n```sh\nsudo b\n```\n## 🧹 Clean **up** `x`\n```sh\nc\n```\n";

    #[test]
    fn until_and_skip_narrow_it() {
        for until in ["clean up x", "## Clean *up* `x`", "🧹 Clean up x"] {
            assert_eq!(numbered(read(GUIDE, Some(until), &["sudo"])), ["3 a"], "{until}");
        }
    }

    #[test]
    fn a_filter_that_does_nothing_or_leaves_nothing_is_a_problem() {
        let problem = |until, skip| read(GUIDE, until, skip).unwrap_err().to_string();
        assert_eq!(
            problem(Some("Ome"), &[]),
            "g.md has no heading `Ome`\n  hint: did you mean `One`?"
        );
        assert!(problem(None, &["rm"]).starts_with("no block of g.md holds `rm`"));
        assert!(problem(Some("One"), &[]).starts_with("g.md has no block to run before `One`"));
        assert!(problem(None, &["a", "b", "c"]).contains("leaves out every block"));
    }
}
