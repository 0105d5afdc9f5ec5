//! Text as people's editors save it, and as a terminal can safely show it.

use std::borrow::Cow;
use std::path::Path;

use crate::position::Position;
use crate::problem::Problem;

/// Reads UTF-8 or UTF-16, with or without a byte-order mark, and ends every line with `\n`.
pub fn decode(file: &Path, bytes: &[u8]) -> Result<String, Problem> {
    let text = match bytes {
        [0xFF, 0xFE, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xFE, 0xFF, rest @ ..] => utf16(rest, u16::from_be_bytes),
        [1..=255, 0, ..] => utf16(bytes, u16::from_le_bytes),
        [0, 1..=255, ..] => utf16(bytes, u16::from_be_bytes),
        _ => str::from_utf8(bytes)
            .map(str::to_owned)
            .map_err(|error| String::from_utf8_lossy(&bytes[..error.valid_up_to()]).into_owned()),
    };
    let text = text.and_then(|text| match text.split_once('\0') {
        Some((before, _)) => Err(before.to_owned()),
        None => Ok(text),
    });
    match text {
        Ok(text) => {
            Ok(text.trim_start_matches('\u{FEFF}').replace("\r\n", "\n").replace('\r', "\n"))
        }
        Err(readable) => Err(Problem::new("this file is not UTF-8 or UTF-16 text")
            .at(&Position::new(file, readable.matches('\n').count() + 1))
            .hint("save it as UTF-8")),
    }
}

/// The text, or as much of it as could be read.
fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Result<String, String> {
    let (pairs, odd) = bytes.as_chunks::<2>();
    let mut text = String::new();
    for character in char::decode_utf16(pairs.iter().copied().map(unit)) {
        match character {
            Ok(character) => text.push(character),
            Err(_) => return Err(text),
        }
    }
    if odd.is_empty() { Ok(text) } else { Err(text) }
}

/// The first `most` characters, and how many were left out.
pub fn shorten(text: &str, most: usize) -> Cow<'_, str> {
    match text.char_indices().nth(most) {
        Some((cut, _)) => {
            format!("{}… ({} more characters)", &text[..cut], text[cut..].chars().count()).into()
        }
        None => text.into(),
    }
}

/// Spells out control characters, so that a program's output cannot steer the terminal.
pub fn printable(text: &str) -> Cow<'_, str> {
    let steers = |character: char| character.is_control() && !matches!(character, '\n' | '\t');
    if !text.contains(steers) {
        return text.into();
    }
    let mut shown = String::with_capacity(text.len());
    for character in text.replace("\r\n", "\n").chars() {
        if steers(character) {
            shown.extend(character.escape_default());
        } else {
            shown.push(character);
        }
    }
    shown.into()
}

/// A count and its noun: "1 case", "2 cases".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_encoding_reads_alike() {
        let saved = "name: café\r\nsteps: []\r\n";
        let little: Vec<u8> = saved.encode_utf16().flat_map(u16::to_le_bytes).collect();
        let big: Vec<u8> = saved.encode_utf16().flat_map(u16::to_be_bytes).collect();
        let forms = [
            saved.as_bytes().to_vec(),
            [b"\xEF\xBB\xBF", saved.as_bytes()].concat(),
            [b"\xFF\xFE", &little[..]].concat(),
            [b"\xFE\xFF", &big[..]].concat(),
            little,
            big,
        ];
        for form in forms {
            assert_eq!(decode(Path::new("a"), &form).unwrap(), "name: café\nsteps: []\n");
        }
    }

    #[test]
    fn another_encoding_is_refused_at_its_line() {
        let problem = decode(Path::new("a"), b"one\ncaf\xE9\n").unwrap_err();
        assert_eq!(problem.at.unwrap().line, 2);
    }

    #[test]
    fn escapes_are_spelt_out() {
        assert_eq!(printable("\x1b[2Jgone\r\n\tnext"), "\\u{1b}[2Jgone\n\tnext");
        assert_eq!(shorten("ééé", 2), "éé… (1 more characters)");
    }
}
