//! Telling the commands of a terminal session from their output.

use super::syntax::Command;

/// The command on a line that starts with a prompt: `$ `, `user@host:~/app$ ` or `[user@host app]$ `.
pub(super) fn after_prompt(line: &str) -> Option<&str> {
    let (before, command) = line.trim_start().split_once("$ ")?;
    let is_one_piece = !before.contains([' ', '=', '"', '\''])
        || (before.starts_with('[') && before.ends_with(']'));
    (before.is_empty() || (before.contains('@') && is_one_piece)).then_some(command)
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
            Some(line) if !command.is_in_quotes() => line,
            _ if command.is_open() => after_second_prompt(line),
            _ => continue,
        };
        typed.push((*number, line));
        command.read(line);
        for end in command.take_documents() {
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
