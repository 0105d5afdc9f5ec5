//! The end of a log, however large it is.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

const WINDOW: u64 = 64 * 1024;

/// The last `lines` lines within the last 64 KiB of `file`, with no final newline.
/// A line whose start is cut off begins with `…`, by which the masker knows half a secret.
///
/// A file that cannot be read gives the empty string: this decorates other errors.
pub fn tail(file: &Path, lines: usize) -> String {
    let bytes = last_bytes(file).unwrap_or_default();
    let text = String::from_utf8_lossy(&bytes);
    let mut last: Vec<&str> = text.lines().rev().take(lines).collect();
    last.reverse();
    last.join("\n")
}

/// Both ends of the last 64 KiB of `file`, in under 2,000 characters. Some programs give the cause first, some last.
pub fn excerpt(file: &Path) -> String {
    const FIRST: usize = 5;
    const LAST: usize = 15;
    const SHARE: usize = 1900 / (FIRST + LAST);
    let text = tail(file, usize::MAX);
    let mut lines: Vec<&str> = text.lines().collect();
    if lines.len() > FIRST + LAST + 1 {
        lines.splice(FIRST..lines.len() - LAST, ["[...]"]);
    }
    let text = lines.join("\n");
    if text.len() <= (FIRST + LAST) * SHARE {
        return text;
    }
    // The cuts fall between words, as half a secret could not be masked.
    let start = text[..text.floor_char_boundary(FIRST * SHARE)]
        .trim_end_matches(|next: char| !next.is_whitespace());
    let end = text[text.ceil_char_boundary(text.len() - LAST * SHARE)..]
        .trim_start_matches(|next: char| !next.is_whitespace());
    format!("{start}[...]{end}")
}

fn last_bytes(file: &Path) -> io::Result<Vec<u8>> {
    let mut file = File::open(file)?;
    let start = file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(WINDOW)))?;
    let mut bytes = Vec::from(if start > 0 { "…" } else { "" });
    file.take(WINDOW).read_to_end(&mut bytes)?;
    Ok(bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tail_of(bytes: &[u8], lines: usize) -> String {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, bytes).unwrap();
        tail(file.path(), lines)
    }

    #[test]
    fn gives_the_last_lines() {
        assert_eq!(tail_of(b"a\r\nb\r\nc\n", 2), "b\nc");
        assert_eq!(tail_of(b"a\n\xff", 9), "a\n\u{fffd}");
        assert_eq!(tail_of(b"a\n", 0), "");
        assert_eq!(tail(Path::new("/no/such/log"), 3), "");
    }

    #[test]
    fn an_excerpt_has_both_ends() {
        let file = tempfile::NamedTempFile::new().unwrap();
        for filler in ["usage\n", "long "] {
            std::fs::write(&file, format!("first\n{}last", filler.repeat(900))).unwrap();
            let text = excerpt(file.path());
            assert!(
                text.starts_with("first") && text.ends_with("last") && text.len() < 2000,
                "{text}"
            );
        }
    }

    #[test]
    fn cuts_an_endless_line() {
        assert_eq!(tail_of(&vec![b'x'; 1 << 20], 1), "…".to_owned() + &"x".repeat(WINDOW as usize));
    }
}
