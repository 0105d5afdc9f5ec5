//! Puts the page together. What a run said is only ever in it as JSON, which the script shows as text.

use std::io::{self, Write};
use std::path::Path;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use ring::digest::{SHA256, digest};
use serde_json::{Value, json};

use super::evidence::Evidence;
use super::runs;

/// How many bytes of details a page holds. A browser needs most of a second to read much more.
const DETAILS_LIMIT: usize = 30_000_000;

const STYLE: &str = concat!(
    include_str!("styles/base.css"),
    include_str!("styles/overview.css"),
    include_str!("styles/case.css"),
    include_str!("styles/timeline.css"),
    include_str!("styles/ending.css"),
);

const SCRIPT: &str = concat!(
    include_str!("scripts/dom.js"),
    include_str!("scripts/words.js"),
    include_str!("scripts/route.js"),
    include_str!("scripts/summary.js"),
    include_str!("scripts/grid.js"),
    include_str!("scripts/overview.js"),
    include_str!("scripts/checks.js"),
    include_str!("scripts/case.js"),
    include_str!("scripts/attempt.js"),
    include_str!("scripts/events.js"),
    include_str!("scripts/chart.js"),
    include_str!("scripts/timeline.js"),
    include_str!("scripts/diff.js"),
    include_str!("scripts/ending.js"),
    include_str!("scripts/main.js"),
);

/// Writes the page. `root` is the output folder, from which the attempts' `evidence` paths start.
pub(crate) fn write(
    to: &mut impl Write,
    scorecard: &Value,
    environment: &Value,
    root: &Path,
) -> io::Result<()> {
    // A browser hashes the text after it has made every line end in a line feed.
    let (style, script) = (STYLE.replace("\r\n", "\n"), SCRIPT.replace("\r\n", "\n"));
    let index = json!({"scorecard": runs::index(scorecard), "environment": environment});
    write!(
        to,
        include_str!("page.html"),
        style_hash = hash(&style),
        script_hash = hash(&script),
        style = style,
        index = embedded(&index),
        script = script,
    )?;
    write_details(to, scorecard, root, DETAILS_LIMIT)?;
    writeln!(to, "</body>\n</html>")
}

/// These come after the script, so the first view does not wait for them. One is in memory at a time.
fn write_details(
    to: &mut impl Write,
    scorecard: &Value,
    root: &Path,
    mut room: usize,
) -> io::Result<()> {
    for run in runs::most_wanted_first(scorecard) {
        let evidence = Evidence::find(root, run.attempt["evidence"].as_str());
        if evidence.size() > room as u64 {
            continue;
        }
        let details = embedded(&evidence.details(run.attempt));
        if let Some(left) = room.checked_sub(details.len()) {
            room = left;
            writeln!(to, r#"<script type="application/json" id="{}">{details}</script>"#, run.id)?;
        }
    }
    Ok(())
}

/// JSON with no `<`, which could neither end its element nor open a comment in it.
fn embedded(value: &Value) -> String {
    value.to_string().replace('<', "\\u003c")
}

fn hash(text: &str) -> String {
    STANDARD.encode(digest(&SHA256, text.as_bytes()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_did_not_pass_gets_the_room_first() {
        let case = |status: &str, bytes: usize| json!({"attempts": [{"status": status, "steps": [{"name": "x".repeat(bytes)}]}]});
        let cases = [case("pass", 1000), case("fail", 9000), case("fail", 1000), case("pass", 10)];
        let mut page = Vec::new();
        write_details(&mut page, &json!({"cases": cases}), Path::new("."), 1500).unwrap();
        let page = String::from_utf8(page).unwrap();
        let ids: Vec<&str> = page.lines().filter_map(|line| line.split('"').nth(3)).collect();
        assert_eq!(ids, ["case-2-attempt-1", "case-3-attempt-1"]);
    }
}
