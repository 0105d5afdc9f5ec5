//! Telling the commands of a terminal session from their output.

/// The command on a line that starts with a prompt.
pub(super) fn after_prompt(line: &str) -> Option<&str> {
    line.trim_start().strip_prefix("$ ")
}

fn after_second_prompt(line: &str) -> &str {
    if line == ">" { "" } else { line.strip_prefix("> ").unwrap_or(line) }
}

/// The lines that were typed, without their prompts.
///
/// A line continues a command only if the shell would have asked for more, because output starts
/// with `> ` too, as npm's does.
pub(super) fn commands<'a>(lines: &[(usize, &'a str)]) -> Vec<(usize, &'a str)> {
    let mut typed = Vec::new();
    let mut command = Command::default();
    let mut rest = lines;
    while let [(number, line), after @ ..] = rest {
        rest = after;
        let line = match after_prompt(line) {
            Some(line) if command.quote.is_none() => line,
            _ if command.is_open() => after_second_prompt(line),
            _ => continue,
        };
        typed.push((*number, line));
        command.read(line);
        if line.ends_with('\\') {
            continue;
        }
        for end in std::mem::take(&mut command.documents) {
            let is_end = |line| after_second_prompt(line).trim_start_matches('\t') == end;
            let Some(last) = rest.iter().position(|(_, line)| is_end(line)) else { continue };
            let prompted = rest[last].1.starts_with('>');
            let (document, after) = rest.split_at(last + 1);
            typed.extend(document.iter().map(|&(number, line)| {
                (number, if prompted { after_second_prompt(line) } else { line })
            }));
            rest = after;
        }
    }
    typed
}

/// As much of the shell's grammar as tells whether a command is complete.
#[derive(Default)]
struct Command {
    quote: Option<char>,
    /// Brackets and compound commands that are not closed.
    depth: usize,
    /// `case` commands that are not closed, whose patterns end with a lone `)`.
    cases: usize,
    /// Whether the last line ended with a backslash or an operator.
    dangling: bool,
    /// The end marks of here-documents that are still to come.
    documents: Vec<String>,
}

impl Command {
    fn is_open(&self) -> bool {
        self.quote.is_some() || self.depth > 0 || self.cases > 0 || self.dangling
    }

    fn read(&mut self, line: &str) {
        let code = self.unquoted(line);
        let code = code.trim_end();
        self.dangling = code.ends_with(['\\', '|']) || code.ends_with("&&");
        if self.cases == 0 {
            self.depth += code.matches('(').count();
            self.depth = self.depth.saturating_sub(code.matches(')').count());
        }
        for simple in code.split([';', '&', '|', '(', ')']) {
            let mut words = simple.split_whitespace();
            while let Some(word) = words.next() {
                match word {
                    "if" | "while" | "until" | "for" | "select" | "{" => self.depth += 1,
                    "fi" | "done" | "}" => self.depth = self.depth.saturating_sub(1),
                    "case" => self.cases += 1,
                    "esac" => self.cases = self.cases.saturating_sub(1),
                    "function" => drop(words.next()),
                    "then" | "else" | "elif" | "do" | "!" | "time" => {}
                    _ => break,
                }
            }
        }
    }

    /// The line with `_` for each quoted character, and without its comment.
    fn unquoted(&mut self, line: &str) -> String {
        let mut code = String::new();
        let mut characters = line.chars();
        while let Some(character) = characters.next() {
            let shown = match (self.quote, character) {
                (None | Some('"' | '`'), '\\') => characters.next().map_or('\\', |_| '_'),
                (Some(quote), _) => {
                    self.quote = (quote != character).then_some(quote);
                    '_'
                }
                (None, '\'' | '"' | '`') => {
                    self.quote = Some(character);
                    '_'
                }
                (None, '#') if code.is_empty() || code.ends_with([' ', '\t']) => break,
                (None, '<') if code.ends_with('<') && !code.ends_with("<<") => {
                    self.documents.extend(end_mark(characters.as_str()));
                    character
                }
                (None, _) => character,
            };
            code.push(shown);
        }
        code
    }
}

/// The word that ends a here-document, given what follows its `<<`.
fn end_mark(after: &str) -> Option<String> {
    let word =
        after.trim_start_matches('-').trim_start().split([' ', ';', '|', '&', '<', '>', ')']);
    let mark = word.take(1).collect::<String>().replace(['\'', '"', '\\'], "");
    (!mark.is_empty()).then_some(mark)
}
