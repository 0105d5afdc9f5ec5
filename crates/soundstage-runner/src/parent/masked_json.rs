//! Masks a file of JSON a token at a time, so that it stays JSON whatever the secret is, and keeps its layout.

use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Write};
use std::path::Path;

use serde::de::IgnoredAny;
use soundstage_core::mask::Masker;

/// In a file of fixed shape, the keys whose values are words of ours.
const OWN_WORDS: [&str; 3] = [r#""lane""#, r#""kind""#, r#""state""#];

/// Whether it holds nothing but JSON values.
pub(super) fn is_json(file: &Path) -> io::Result<bool> {
    let values = serde_json::Deserializer::from_reader(BufReader::new(File::open(file)?));
    Ok(values.into_iter::<IgnoredAny>().all(|value| value.is_ok()))
}

/// A number with a secret in it becomes a string. In a file of fixed shape, keys and numbers are ours, and stay.
pub(super) fn copy(
    from: &Path,
    to: &mut File,
    masker: &Masker,
    has_fixed_shape: bool,
) -> io::Result<()> {
    let (mut source, mut to) = (BufReader::new(File::open(from)?), BufWriter::new(to));
    let mut is_own_word = false;
    while let Some(first) = peek(&mut source)? {
        let token = match first {
            b'"' => string(&mut source)?,
            b'-' | b'0'..=b'9' => run(&mut source, |byte| b"+-.0123456789Ee".contains(&byte))?,
            _ => {
                to.write_all(&run(&mut source, |byte| !b"\"-0123456789".contains(&byte))?)?;
                continue;
            }
        };
        let token = String::from_utf8_lossy(&token);
        let is_key = peek(&mut source)? == Some(b':');
        let stays = has_fixed_shape && (is_key || is_own_word || first != b'"');
        is_own_word = is_key && OWN_WORDS.contains(&&*token);
        match (!stays).then(|| masked(&token, masker)).flatten() {
            Some(masked) => serde_json::to_writer(&mut to, &masked)?,
            None => to.write_all(token.as_bytes())?,
        }
    }
    to.flush()
}

/// None if the token holds no secret.
fn masked(token: &str, masker: &Masker) -> Option<String> {
    // Neither a number nor a string with half a surrogate pair can be read as a string.
    let text = serde_json::from_str(token).unwrap_or_else(|_| token.to_owned());
    Some(masker.json_string(&text)).filter(|masked| *masked != text)
}

fn peek(source: &mut impl BufRead) -> io::Result<Option<u8>> {
    Ok(source.fill_buf()?.first().copied())
}

fn run(source: &mut impl BufRead, belongs: impl Fn(u8) -> bool) -> io::Result<Vec<u8>> {
    let mut token = Vec::new();
    while let Some(byte) = peek(source)?.filter(|byte| belongs(*byte)) {
        token.push(byte);
        source.consume(1);
    }
    Ok(token)
}

/// With its quotes.
fn string(source: &mut impl BufRead) -> io::Result<Vec<u8>> {
    let mut token = Vec::new();
    source.read_until(b'"', &mut token)?;
    while source.read_until(b'"', &mut token)? > 0 {
        let backslashes = token.iter().rev().skip(1).take_while(|byte| **byte == b'\\').count();
        if backslashes % 2 == 0 {
            break;
        }
    }
    Ok(token)
}
