//! Holds any number of entries in little memory: as a time and a line of JSON each, of which all but the latest are on disk.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Chain, Cursor, Read};
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Deserialize;
use soundstage_core::audit::AuditEntry;

/// Lines go to disk in batches of this many bytes, which most cases never fill.
const BATCH: usize = 128 << 10;
/// One line in this many has its place noted.
const STRIDE: u64 = 64;

pub(super) struct Ledger {
    folder: PathBuf,
    file: Option<Arc<File>>,
    /// How many bytes are in the file.
    filed: u64,
    latest: Vec<u8>,
    places: Vec<u64>,
    count: u64,
    /// These stand in for their lines.
    amended: BTreeMap<u64, AuditEntry>,
}

impl Ledger {
    pub(super) fn new(folder: &Path) -> Self {
        let (file, filed, latest, places, count, amended) = Default::default();
        Self { folder: folder.to_owned(), file, filed, latest, places, count, amended }
    }

    pub(super) fn len(&self) -> u64 {
        self.count
    }

    pub(super) fn push(&mut self, entry: &AuditEntry) {
        let before = self.latest.len();
        if self.count.is_multiple_of(STRIDE) {
            self.places.push(self.filed + before as u64);
        }
        self.count += 1;
        self.latest.extend(entry.time_ms.to_ne_bytes());
        write(entry, &mut self.latest);
        // On a full disk the lines stay in memory, and the next batch tries again.
        if self.latest.len() / BATCH > before / BATCH && self.spill().is_ok() {
            self.filed += self.latest.len() as u64;
            self.latest.clear();
            self.latest.shrink_to(2 * BATCH);
        }
    }

    fn spill(&mut self) -> io::Result<()> {
        let file = match &self.file {
            Some(file) => file,
            None => self.file.insert(Arc::new(tempfile::tempfile_in(&self.folder)?)),
        };
        file.write_all_at(&self.latest, self.filed)
    }

    pub(super) fn amend(&mut self, seq: u64, change: impl FnOnce(&mut AuditEntry)) {
        if let Some(mut entry) = self.after(seq.saturating_sub(1)).next() {
            change(&mut entry);
            self.amended.insert(seq, entry);
        }
    }

    pub(super) fn after(&self, seq: u64) -> Calls {
        let seq = seq.min(self.count);
        let end = self.filed + self.latest.len() as u64;
        let start = self.places.get((seq / STRIDE) as usize).copied().unwrap_or(end);
        let filed = Stretch { file: self.file.clone(), bytes: start..self.filed };
        let latest = self.latest[start.saturating_sub(self.filed) as usize..].to_vec();
        let mut calls = Calls {
            lines: BufReader::new(filed.chain(Cursor::new(latest))),
            numbers: seq - seq % STRIDE + 1..self.count + 1,
            amended: self.amended.range(seq + 1..).map(|(seq, it)| (*seq, it.clone())).collect(),
        };
        calls.pass_over((seq % STRIDE) as usize);
        calls
    }
}

fn write(entry: &AuditEntry, out: &mut Vec<u8>) {
    serde_json::to_writer(&mut *out, entry).expect("an entry has only text as keys");
    out.push(b'\n');
}

/// Some of the audit trail as it was when it was asked for, read an entry at a time.
///
/// It panics if the disk does not give back what was written, since a shorter trail could pass a check.
pub struct Calls {
    lines: BufReader<Chain<Stretch, Cursor<Vec<u8>>>>,
    numbers: Range<u64>,
    amended: BTreeMap<u64, AuditEntry>,
}

impl Calls {
    /// The next entry as JSON, with its line end.
    pub fn next_line(&mut self) -> Option<Vec<u8>> {
        self.next_record().map(|(_, line)| line)
    }

    fn next_record(&mut self) -> Option<(u64, Vec<u8>)> {
        let (seq, mut time, mut line) = (self.numbers.next()?, [0; 8], Vec::new());
        let read =
            self.lines.read_exact(&mut time).and_then(|()| self.lines.read_until(b'\n', &mut line));
        read.expect("the audit trail can be read back");
        if let Some(entry) = self.amended.get(&seq) {
            line.clear();
            write(entry, &mut line);
        }
        Some((u64::from_ne_bytes(time), line))
    }

    fn pass_over(&mut self, count: usize) {
        for _ in 0..count.min(self.len()) {
            self.next_line();
        }
    }
}

impl Iterator for Calls {
    type Item = AuditEntry;

    fn next(&mut self) -> Option<AuditEntry> {
        let (time_ms, line) = self.next_record()?;
        let mut json = serde_json::Deserializer::from_slice(&line);
        // A body was read within the limit, and is now a level deeper.
        json.disable_recursion_limit();
        let entry =
            AuditEntry::deserialize(&mut json).expect("the audit trail reads as it was written");
        Some(AuditEntry { time_ms, ..entry })
    }

    fn nth(&mut self, count: usize) -> Option<AuditEntry> {
        self.pass_over(count);
        self.next()
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.numbers.size_hint()
    }
}

impl ExactSizeIterator for Calls {}

/// Some bytes of a file that others read and write too.
struct Stretch {
    file: Option<Arc<File>>,
    bytes: Range<u64>,
}

impl Read for Stretch {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let Some(file) = &self.file else { return Ok(0) };
        let length = self.bytes.end.saturating_sub(self.bytes.start).min(buffer.len() as u64);
        file.read_exact_at(&mut buffer[..length as usize], self.bytes.start)?;
        self.bytes.start += length;
        Ok(length as usize)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn entry(seq: u64) -> AuditEntry {
        let deep = (0..127).fold(json!(0.1 + seq as f64 / 7.0), |inner, _| json!([inner]));
        let body = if seq % 100 == 1 { deep } else { Value::from("a\n".repeat(seq as usize)) };
        let plain = json!({
            "seq": seq, "source": "step", "via": "rest", "method": "GET", "path": "/",
            "write": false, "status": 200, "body": null,
        });
        AuditEntry { body, time_ms: seq, ..serde_json::from_value(plain).unwrap() }
    }

    #[test]
    fn every_stretch_reads_back_whether_or_not_the_disk_takes_it() {
        let folder = tempfile::tempdir().unwrap();
        for (place, is_filed) in [(folder.path(), true), (&folder.path().join("gone"), false)] {
            let (mut ledger, mut all) = (Ledger::new(place), Vec::from_iter((1..=640).map(entry)));
            all.iter().for_each(|entry| ledger.push(entry));
            assert_eq!(ledger.latest.len() < BATCH, is_filed);
            for seq in [3, 640] {
                ledger.amend(seq, |entry| entry.status = 0);
                all[seq as usize - 1].status = 0;
            }
            for seq in [0, 1, 63, 64, 65, 400, 639, 640, u64::MAX] {
                assert_eq!(Vec::from_iter(ledger.after(seq)), all[seq.min(640) as usize..]);
            }
            let earlier = ledger.after(638);
            (641..800).for_each(|seq| ledger.push(&entry(seq)));
            assert_eq!(Vec::from_iter(earlier), all[638..]);
        }
    }
}
