//! The services' lane of the timeline: both ends of each log, however large it is.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;
use std::time::UNIX_EPOCH;

use soundstage_core::text::counted;
use soundstage_core::timeline::{Lane, Moment};
use soundstage_process::LineTimes;

/// No more than this is read of each end.
const WINDOW: u64 = 512 << 10;

/// A moment for each of the first and last `most` lines that is not blank, and one for what lies between.
pub(super) fn moments(
    name: &str,
    log: &Path,
    times: &LineTimes,
    most: usize,
) -> io::Result<Vec<Moment>> {
    let mut file = match File::open(log) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
        file => file?,
    };
    let length = file.metadata()?.len();
    let moment = |offset: u64, text: &str| {
        let since = times.at(offset).and_then(|time| time.duration_since(UNIX_EPOCH).ok());
        let mut moment = Moment::new(
            since.unwrap_or_default().as_millis() as u64,
            Lane::Service,
            name,
            text,
            text,
        );
        if moment.title == moment.detail {
            moment.detail.clear();
        }
        moment
    };
    let mut moments = Vec::new();
    let (mut done, mut is_within_a_line) = (0, false);
    for is_start in [true, false] {
        let from = if is_start { 0 } else { length.saturating_sub(WINDOW).max(done) };
        let mut bytes = Vec::new();
        file.seek(SeekFrom::Start(from))?;
        (&mut file).take(WINDOW.min(length - from)).read_to_end(&mut bytes)?;
        let lines: Vec<&[u8]> = bytes.split_inclusive(|byte| *byte == b'\n').collect();
        let skipped = if is_start { 0 } else { lines.len().saturating_sub(most) };
        let mut offset = from + lines[..skipped].iter().map(|it| it.len() as u64).sum::<u64>();
        if offset > done {
            let left_out = counted((offset - done) as usize, "byte");
            moments.push(moment(done, &format!("{left_out} of the log left out")));
        }
        for line in lines[skipped..].iter().take(most) {
            let end = offset + line.len() as u64;
            // The marks are how the masker knows half a secret.
            let mark = |is_cut| if is_cut { "…" } else { "" };
            let before = mark(offset == from && (from > done || is_within_a_line));
            let after = mark(end < length && !line.ends_with(b"\n"));
            let text = String::from_utf8_lossy(line);
            if !text.trim().is_empty() {
                let text = text.trim_end_matches(['\r', '\n']);
                moments.push(moment(offset, &format!("{before}{text}{after}")));
            }
            (offset, is_within_a_line) = (end, !line.ends_with(b"\n"));
        }
        done = offset;
    }
    Ok(moments)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn titles(log: &str) -> Vec<String> {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, log).unwrap();
        let moments = moments("bot", file.path(), &LineTimes::new(2), 2).unwrap();
        moments.into_iter().map(|moment| moment.title.replace('x', "")).collect()
    }

    #[test]
    fn a_log_keeps_both_ends_and_marks_its_cuts() {
        assert_eq!(titles("a\r\n\nb\nc"), ["a", "b", "c"]);
        assert_eq!(titles("a\nb\nc\nd\ne\n"), ["a", "b", "2 bytes of the log left out", "d", "e"]);
        let endless = "x".repeat(2 * WINDOW as usize + 1);
        assert_eq!(titles(&endless), ["…", "1 byte of the log left out", "……"]);
        assert_eq!(titles(&endless[1..]), ["…", "……"]);
    }
}
