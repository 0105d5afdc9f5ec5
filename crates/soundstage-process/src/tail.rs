//! The end of a log, however large it is.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

const WINDOW: u64 = 64 * 1024;

/// The last `lines` lines within the last 64 KiB of `file`, with no final newline.
///
/// A file that cannot be read gives the empty string: this decorates other errors.
pub fn tail(file: &Path, lines: usize) -> String {
    let bytes = last_bytes(file).unwrap_or_default();
    let text = String::from_utf8_lossy(&bytes);
    let mut last: Vec<&str> = text.lines().rev().take(lines).collect();
    last.reverse();
    last.join("\n")
}

fn last_bytes(file: &Path) -> io::Result<Vec<u8>> {
    let mut file = File::open(file)?;
    file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(WINDOW)))?;
    let mut bytes = Vec::new();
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
    fn cuts_an_endless_line() {
        assert_eq!(tail_of(&vec![b'x'; 1 << 20], 1).len() as u64, WINDOW);
    }
}
