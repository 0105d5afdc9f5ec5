//! When the lines of a log were printed, in bounded memory.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::SystemTime;

use parking_lot::Mutex;

/// The times of a log's first and last lines. Clones share them, so one serves all the commands that append to it.
#[derive(Debug, Clone)]
pub struct LineTimes(Arc<Mutex<Record>>);

#[derive(Debug, Default)]
struct Record {
    lines: usize,
    length: u64,
    is_within_a_line: bool,
    /// The offset and the time of each read in which a line began.
    reads: VecDeque<(u64, SystemTime)>,
}

impl LineTimes {
    /// For a log that is still empty. It knows of at least so many `lines` at each end.
    pub fn new(lines: usize) -> Self {
        Self(Arc::new(Mutex::new(Record { lines, ..Record::default() })))
    }

    /// When the line that starts at this offset began to be printed.
    pub fn at(&self, offset: u64) -> Option<SystemTime> {
        let reads = &self.0.lock().reads;
        let later = reads.partition_point(|(start, _)| *start <= offset);
        Some(reads[later.checked_sub(1)?].1)
    }

    pub(crate) fn note(&self, bytes: &[u8]) {
        let Some((last, others)) = bytes.split_last() else { return };
        let record = &mut *self.0.lock();
        if !record.is_within_a_line || others.contains(&b'\n') {
            record.reads.push_back((record.length, SystemTime::now()));
            if record.reads.len() > 2 * record.lines {
                record.reads.remove(record.lines);
            }
        }
        record.length += bytes.len() as u64;
        record.is_within_a_line = *last != b'\n';
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_reads_that_begin_the_first_and_last_lines_are_kept() {
        let times = LineTimes::new(2);
        assert_eq!(times.at(0), None);
        for read in ["a", "a\n", "b\n", "c\n", "d\n", "e", "\nf", "f", "\n"] {
            times.note(read.as_bytes());
        }
        let reads = times.0.lock().reads.clone();
        assert_eq!(reads.iter().map(|(offset, _)| *offset).collect::<Vec<_>>(), [0, 3, 9, 10]);
        assert_eq!(times.at(11), Some(reads[3].1));
    }
}
