//! What differs from run to run without meaning anything: times, ids, hashes and the like.
//!
//! Stored recordings are compared by these rules, so a change may only make them more lenient.

use std::ops::Range;
use std::sync::LazyLock;

use regex::{Regex, escape};

/// What a line that was cut short ends with.
pub(super) const CUT: char = '…';

const MONTH: &str = "(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*";
const DAY: &str = "(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]*,? +)?";
const CLOCK: &str = r"[0-9]{1,2}:[0-9]{2}(?::[0-9]{2})?(?:[.,][0-9]+)?(?: ?[AP]M)?(?:Z| ?[+-][0-9]{2}:?[0-9]{2}| [A-Z]{3,4}\b)?";
const AMOUNT: &str =
    r"[0-9]+(?:\.[0-9]+)? ?(?:[mnu]?s|secs?|seconds?|(?:[kKMG]i?B|bytes)/s|bytes|characters)";
const HASH: &str = "[0-9a-f]{4,}";
const WORD: &str = "[0-9A-Za-z_-]+";

/// A sort of value that changes between runs.
pub(super) struct Sort {
    finds: Regex,
    /// What may stand in its place in another run.
    pub becomes: String,
    /// Whether a model may pass such a value on, which then needs a capture.
    pub is_handle: bool,
}

/// In order of precedence.
static SORTS: LazyLock<Vec<Sort>> = LazyLock::new(|| {
    let sort = |finds: &str, becomes: &str, is_handle| Sort {
        finds: fixed(&ascii(finds)),
        becomes: ascii(becomes),
        is_handle,
    };
    let same = |pattern: &str, is_handle| sort(&format!(r"\b(?:{pattern})"), pattern, is_handle);
    let day = format!("(?:{MONTH} +[0-9]{{1,2}},?|[0-9]{{1,2}} {MONTH} [0-9]{{4}})");
    vec![
        sort(r"\*{3,}", ".+?", false),
        same(&format!("[0-9]{{4}}-[0-9]{{2}}-[0-9]{{2}}(?:[T ]{CLOCK})?"), true),
        same(
            &format!(
                "{DAY}{day}(?: +[0-9]{{4}})?(?: +{CLOCK})?(?: +[0-9]{{4}})?(?: [+-][0-9]{{4}})?"
            ),
            false,
        ),
        sort(r"(?:127\.0\.0\.1|localhost):([0-9]{4,5})\b", "[0-9]+", true),
        same(CLOCK, false),
        same("(?:less than |about )?(?:an?|[0-9]+) [a-z]+ ago", false),
        sort(&format!(r"\b{AMOUNT}\b"), AMOUNT, false),
        same("[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", true),
        sort(r"\btmp\.([0-9A-Za-z]{6,})", "[0-9A-Za-z]+", true),
        sort(r#"(?:\b(?:[pP]?[iI][dD]|PID)|_id|Id)[ "':=]+([0-9]+)\b"#, "[0-9]+", true),
        // Seconds or milliseconds since 1970.
        sort(r"(?:^|[^.\w])(1[6-9][0-9]{8}(?:[0-9]{3})?)\b", "[0-9]{10,13}", true),
        sort(r"(?:\b|_)([0-9a-f]{7,})\b", HASH, true),
        // A long word in which letters and digits take turns.
        sort(
            r"(?:\b|_)((?:[A-Za-z]*[0-9]+[A-Za-z]+){2}[0-9A-Za-z]*|[0-9A-Za-z]{4,}[0-9][A-Za-z][0-9A-Za-z]{4,})\b",
            WORD,
            true,
        ),
    ]
});

/// A pattern of our own.
pub(super) fn fixed(pattern: &str) -> Regex {
    Regex::new(pattern).expect("a fixed pattern is valid")
}

fn ascii(pattern: &str) -> String {
    pattern.replace(r"\b", r"(?-u:\b)")
}

/// The parts of `text` that may change, in order. Those that touch a `firm` range are left out.
pub(super) fn changing(text: &str, firm: &[Range<usize>]) -> Vec<(Range<usize>, &'static Sort)> {
    let mut found: Vec<(Range<usize>, &Sort)> = Vec::new();
    for sort in SORTS.iter() {
        for groups in sort.finds.captures_iter(text) {
            let Some(range) = groups.get(1).or(groups.get(0)).map(|it| it.range()) else {
                continue;
            };
            let touches = |other: &Range<usize>| other.start < range.end && range.start < other.end;
            let is_short_word = sort.becomes == WORD && range.len() < 8;
            if !is_short_word && !firm.iter().chain(found.iter().map(|(it, _)| it)).any(touches) {
                found.push((range, sort));
            }
        }
    }
    found.sort_by_key(|(range, _)| range.start);
    found
}

/// Whether all of `text` is a point in time.
pub(super) fn is_time(text: &str) -> bool {
    SORTS[1].finds.find(text).is_some_and(|found| found.len() == text.len())
}

/// A pattern for `text` as another run may give it.
pub(super) fn pattern(text: &str, firm: &[Range<usize>]) -> String {
    static SPACE: LazyLock<Regex> = LazyLock::new(|| fixed(r"[ \t]+"));
    let literal = |text: &str| SPACE.replace_all(&escape(text), r"\s+").into_owned();
    let (mut pattern, mut done) = (String::new(), 0);
    for (range, sort) in changing(text, firm) {
        pattern += &literal(&text[done..range.start]);
        if sort.becomes == HASH && is_plain_number(text, &range) {
            // One short hash in 27 has no letter, so a letter in its place shows that it was one.
            pattern += &format!("(?:{}|[0-9]*[a-f][0-9a-f]*)", &text[range.clone()]);
        } else {
            pattern += &sort.becomes;
        }
        done = range.end;
    }
    pattern + &literal(&text[done..])
}

/// Whether a part of `text` is all digits, and is not set as a URL sets an id or git a hash.
fn is_plain_number(text: &str, range: &Range<usize>) -> bool {
    static JOINED: LazyLock<Regex> = LazyLock::new(|| fixed(r"(?:[^0-9]/|[A-Za-z]-|[#_]|\.\.)$"));
    let (before, after) = (&text[..range.start], &text[range.end..]);
    let is_commit = range.len() == 7 && before.starts_with('[') && after.starts_with("] ");
    let is_name = is_commit || JOINED.is_match(before) || after.starts_with("..");
    !is_name && text[range.clone()].bytes().all(|byte| byte.is_ascii_digit())
}

/// Whether one of `lines` is the `recorded` line, in which the `firm` values must be just as they are.
pub(super) fn is_among(recorded: &str, firm: &[String], lines: &[String]) -> bool {
    let recorded = recorded.trim();
    if recorded.is_empty() || lines.iter().any(|line| line.trim() == recorded) {
        return true;
    }
    let (recorded, end) = recorded.strip_suffix(CUT).map_or((recorded, "$"), |start| (start, ""));
    let places = firm.iter().flat_map(|value| recorded.match_indices(value.as_str()));
    let firm: Vec<_> = places.map(|(start, value)| start..start + value.len()).collect();
    let regex = Regex::new(&format!("^{}{end}", pattern(recorded, &firm)));
    regex.is_ok_and(|regex| lines.iter().any(|line| regex.is_match(line.trim())))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn alike(recorded: &str, now: &str) -> bool {
        is_among(recorded, &["k3x9a7q2m5z8".to_owned()], &[now.to_owned()])
    }

    #[test]
    fn times_ids_and_hashes_may_change() {
        for (recorded, now) in [
            ("[main 1a2b3c4] Add a", "[main fedcbaa] Add a"),
            ("   1234567..89abcde  main -> main", "aaaaaaa..0000000 main -> main"),
            ("Date:   Fri Dec 25 19:20:28 2026 +0000", "Date:   Sat Jan 2 01:02:03 2027 -0500"),
            ("Fri Dec 25 19:20:28 UTC 2026", "Sat Jan  2 01:02:03 CEST 2027"),
            ("-rw-r--r-- 1 me me 3 Dec 25 19:20 a", "-rw-r--r-- 1 me me 3 Jan  2 01:02 a"),
            (
                r#"{"at":"2026-12-25T19:20:28Z","id":7}"#,
                r#"{"at":"2027-01-02T01:02:03.5Z","id":12}"#,
            ),
            ("3 passed in 0.12s", "3 passed in 11.50s"),
            ("Writing: 265 bytes | 265.00 KiB/s, done.", "Writing: 265 bytes | 1.20 MiB/s, done."),
            ("opened less than a minute ago", "opened about 2 minutes ago"),
            (
                "run 0b0e7a52-1c1d-4f7e-9a55-3c2f1d0e9b8a",
                "run ffffffff-1c1d-4f7e-9a55-000000000000",
            ),
            ("/tmp/tmp.AbCdEfGhIj/x msg_a8Kd93kZp1", "/tmp/tmp.0000000000/x msg_bbbbbbbbbb"),
            ("on http://127.0.0.1:4711/ as ***", "on http://127.0.0.1:39001/ as ghs_x"),
            ("[main 1234567] Add a", "[main 7654321] Add a"),
            ("1234567 Add a", "12c4567 Add a"),
            ("/runs/12345678 #issuecomment-1234567", "/runs/87654321 #issuecomment-7654321"),
            ("at 1798226428, 1234567 bytes", "at 1798226999, 7654321 bytes"),
            ("a long li…", "a long line"),
        ] {
            assert!(alike(recorded, now), "{recorded}");
        }
    }

    #[test]
    fn words_counts_and_variables_may_not() {
        for (recorded, now) in [
            ("3 passed in 0.12s", "2 passed in 0.12s"),
            ("2 passed", "12 passed"),
            ("ok", "not ok"),
            ("total 123456", "total 123457"),
            ("total: 1500000 rows", "total: 9999999 rows"),
            ("balance -1000000", "balance -98765432100"),
            ("at 1798226428", "at 0"),
            ("ratio 0.1234567", "ratio 0.9999999"),
            ("[main 1a2b3c4] Add a", "[next 1a2b3c4] Add a"),
            ("sha256 utf8 x86_64", "sha512 utf8 x86_64"),
            ("marker k3x9a7q2m5z8", "marker b1c2d3e4f5g6"),
        ] {
            assert!(!alike(recorded, now), "{recorded}");
        }
    }
}
