//! Looks for a pattern in a log as it grows, reading each byte once.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

use regex::Regex;

/// How much of what came before is searched again with each piece, and so the longest match that is sure to be found.
const OVERLAP: usize = 64 << 10;
const PIECE: usize = 1 << 20;

pub(super) struct LogWatch<'a> {
    pattern: &'a Regex,
    log: &'a Path,
    offset: u64,
    /// The end of what has been read.
    tail: Vec<u8>,
    /// Whether the tail has lost its start, so that its first character only says whether a line or a word begins.
    is_cut: bool,
}

impl<'a> LogWatch<'a> {
    pub(super) fn new(pattern: &'a Regex, log: &'a Path, offset: u64) -> Self {
        Self { pattern, log, offset, tail: Vec::new(), is_cut: false }
    }

    /// Reads what is new, and says whether the pattern is there.
    pub(super) async fn catch_up(&mut self) -> bool {
        loop {
            let has_more = self.read().unwrap_or(false);
            let text = String::from_utf8_lossy(&self.tail).into_owned();
            let start = text.ceil_char_boundary(usize::from(self.is_cut));
            let pattern = self.pattern.clone();
            // On a thread of its own, so that a slow search cannot hold up the deadline. Where a
            // piece ends the log does not, so `$` there means nothing until the next is read.
            let search = move || {
                pattern.shortest_match_at(&text, start).is_some_and(|end| {
                    !has_more || end < text.trim_end_matches(char::REPLACEMENT_CHARACTER).len()
                })
            };
            let found = tokio::task::spawn_blocking(search).await.unwrap_or(false);
            if found || !has_more {
                return found;
            }
        }
    }

    /// Adds a piece to the tail, and says whether there may be another.
    fn read(&mut self) -> io::Result<bool> {
        let old = self.tail.len().saturating_sub(OVERLAP);
        self.tail.drain(..old);
        self.is_cut |= old > 0;
        let mut file = File::open(self.log)?;
        file.seek(SeekFrom::Start(self.offset))?;
        let length = file.take(PIECE as u64).read_to_end(&mut self.tail)?;
        self.offset += length as u64;
        Ok(length == PIECE)
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use soundstage_core::matchers::regex;

    use super::*;

    /// Whether the pattern is found after each write.
    async fn watch(pattern: &str, writes: &[&str]) -> Vec<bool> {
        let (mut file, pattern) =
            (tempfile::NamedTempFile::new().unwrap(), regex(pattern).unwrap());
        let path = file.path().to_owned();
        let (mut watch, mut found) = (LogWatch::new(&pattern, &path, 0), Vec::new());
        for text in writes {
            file.write_all(text.as_bytes()).unwrap();
            found.push(watch.catch_up().await);
            assert!(watch.tail.len() <= OVERLAP + PIECE);
        }
        found
    }

    #[tokio::test]
    async fn a_match_may_span_writes_lines_and_pieces() {
        assert_eq!(watch(r"^up\non 1$", &["u", "p\n", "on 1\n"]).await, [false, false, true]);
        let long = format!("{}ready{}", "x".repeat(3 * PIECE - 2), "x".repeat(PIECE));
        assert_eq!(watch("ready", &[&long]).await, [true]);
    }

    #[tokio::test]
    async fn a_cut_is_neither_the_start_nor_the_end_of_a_line() {
        let before = format!("not ready{}", "x".repeat(OVERLAP - "ready".len()));
        assert_eq!(watch("^ready", &[&before, "\n", "ready"]).await, [false, false, true]);
        let across = format!("{}ready or not\n", "x".repeat(PIECE - "ready".len()));
        assert_eq!(watch("ready$", &[&across, "ready\n"]).await, [false, true]);
    }
}
