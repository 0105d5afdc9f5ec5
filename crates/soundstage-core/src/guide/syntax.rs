//! Where shell commands start and end.

use std::ops::Range;

/// The lines of the command or pipeline that holds line `index` of shell text, counting from 0.
///
/// For a command of several lines, the line that bash reports depends on its version.
pub fn command_lines(text: &str, index: usize) -> Range<usize> {
    let lines: Vec<&str> = text.lines().collect();
    let mut command = Command::default();
    let (mut start, mut next) = (0, 0);
    while let Some(line) = lines.get(next) {
        command.read(line);
        next += 1;
        for end in command.take_documents() {
            let last = lines[next..].iter().position(|line| line.trim_start_matches('\t') == end);
            next += last.map_or(0, |last| last + 1);
        }
        if !lines.get(next).is_some_and(|line| command.runs_on_into(line)) {
            if next > index {
                break;
            }
            start = next;
        }
    }
    start..next
}

/// As much of the shell's grammar as tells whether a command is complete.
#[derive(Default)]
pub(super) struct Command {
    quote: Option<char>,
    /// For each bracket that is not closed, whether it is part of a word, as in `$(`.
    brackets: Vec<bool>,
    /// Compound commands that are not closed.
    depth: usize,
    /// `case` commands that are not closed, whose patterns end with a lone `)`.
    cases: usize,
    /// The last line, without quoted text and comment.
    code: String,
    /// The end marks of here-documents that are still to come.
    documents: Vec<String>,
}

impl Command {
    pub(super) fn is_in_quotes(&self) -> bool {
        self.quote.is_some()
    }

    /// Whether the shell would ask for another line.
    pub(super) fn is_open(&self) -> bool {
        let dangles = self.code.ends_with(['\\', '|']) || self.code.ends_with("&&");
        self.is_in_quotes() || self.depth + self.cases + self.brackets.len() > 0 || dangles
    }

    /// The end marks of the here-documents that start on the next line.
    pub(super) fn take_documents(&mut self) -> Vec<String> {
        if self.code.ends_with('\\') { Vec::new() } else { std::mem::take(&mut self.documents) }
    }

    /// Whether `next` belongs to the same pipeline as the last line.
    fn runs_on_into(&self, next: &str) -> bool {
        let (last, next) = (self.code.trim_end_matches(['\\', ' ', '\t']), next.trim_start());
        let parted = ["&&", "||", ";"].iter().any(|op| last.ends_with(op) || next.starts_with(op));
        self.is_in_quotes()
            || self.brackets.contains(&true)
            || (self.code.ends_with(['\\', '|']) && !parted)
    }

    pub(super) fn read(&mut self, line: &str) {
        let code = self.unquoted(line).trim_end().to_owned();
        for (offset, bracket) in code.match_indices(['(', ')']).filter(|_| self.cases == 0) {
            match bracket {
                "(" => self.brackets.push(code[..offset].ends_with(['$', '=', '<', '>'])),
                _ => drop(self.brackets.pop()),
            }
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
        self.code = code;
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_command_spans_its_continuations_but_not_its_list() {
        let text = "a \\\n b |\n c && \\\n d 'x\ny' <<E\nit's\nE\ne # it's\nf\n";
        let ranges: Vec<_> = (0..9).map(|index| command_lines(text, index)).collect();
        assert_eq!(ranges, [0..3, 0..3, 0..3, 3..7, 3..7, 3..7, 3..7, 7..8, 8..9]);
    }
}
