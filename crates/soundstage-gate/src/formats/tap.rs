//! The Test Anything Protocol, versions 12 to 14.

use std::collections::BTreeSet;
use std::iter::Peekable;
use std::mem;
use std::str::Lines;
use std::sync::LazyLock;

use regex::Regex;

use super::origin::{Origin, is_absolute, pattern};
use super::places::is_script;
use super::tap_notes::Notes;
use super::thrown::{Thrown, plain};
use crate::results::{Red, RedKind, Report, Status, TestResult, Trouble};

/// A position is no id, so tests without a name share this one.
const UNNAMED: &str = "(unnamed)";
/// Subtests nest no deeper, which bounds the recursion.
const DEEPEST: usize = 32;

static POINT: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^(not )?ok(?: +(\d+))?(?:$| +(?:-(?: +|$))?(.*))"));
static PLAN: LazyLock<Regex> = LazyLock::new(|| pattern(r"^1\.\.(\d+)\s*(#.*)?$"));

/// None if `text` is not TAP. Lines that are not TAP may stand among those that are.
pub(crate) fn read(text: &str, origin: Option<&Origin<'_>>) -> Option<Report> {
    let text = plain(text);
    let is_tap = |line: &str| {
        line.starts_with("TAP version ")
            || PLAN.is_match(line)
            || POINT.captures(line).is_some_and(|point| point.get(2).is_some())
    };
    if !text.lines().any(is_tap) {
        return None;
    }
    let mut parser = Parser { lines: text.lines().peekable(), faults: Vec::new(), bailed: false };
    let points = parser.level(0);
    let mut report = Report::default();
    flatten(&points, "", false, origin, &mut report);
    report
        .troubles
        .extend(parser.faults.into_iter().map(|fault| Trouble::of_run(RedKind::Crash, fault)));
    Some(report)
}

#[derive(Default)]
struct Point {
    ok: bool,
    name: String,
    /// By SKIP or TODO.
    excused: bool,
    notes: Notes,
    /// The comments since the point before, where node:test puts a file's standard error.
    preamble: String,
    children: Vec<Point>,
}

/// What one stream or subtest promised, and what it gave.
#[derive(Default)]
struct Count {
    plans: Vec<usize>,
    numbers: Vec<usize>,
}

struct Parser<'a> {
    lines: Peekable<Lines<'a>>,
    faults: Vec<String>,
    bailed: bool,
}

impl Parser<'_> {
    fn level(&mut self, depth: usize) -> Vec<Point> {
        let (mut points, mut children) = (Vec::<Point>::new(), Vec::new());
        let (mut count, mut preamble) = (Count::default(), String::new());
        let mut buffered = false;
        while let Some(&line) = self.lines.peek().filter(|_| !self.bailed) {
            let text = line.trim();
            let indent = line.len() - line.trim_start_matches(' ').len();
            let structural =
                indent.is_multiple_of(4) && (POINT.is_match(text) || PLAN.is_match(text));
            if structural && indent < depth * 4 {
                break;
            }
            if structural && indent > depth * 4 && depth < DEEPEST {
                let found = self.level(depth + 1);
                match points.last_mut().filter(|_| mem::take(&mut buffered)) {
                    Some(parent) => parent.children = found,
                    None => children.extend(found),
                }
                continue;
            }
            self.lines.next();
            if text.get(..9).is_some_and(|start| start.eq_ignore_ascii_case("Bail out!")) {
                self.faults.push(text.to_owned());
                self.bailed = true;
            } else if depth == 0 && line.starts_with("TAP version ") {
                if !count.numbers.is_empty() || !count.plans.is_empty() {
                    self.check(&mem::take(&mut count));
                }
            } else if let Some(plan) = PLAN.captures(text).filter(|_| structural) {
                count.plans.push(plan[1].parse().unwrap_or(usize::MAX));
            } else if let Some(found) = POINT.captures(text).filter(|_| structural) {
                let number = found.get(2).and_then(|number| number.as_str().parse().ok());
                count.numbers.push(number.unwrap_or(count.numbers.len() + 1));
                let rest = found.get(3).map_or("", |rest| rest.as_str());
                buffered = rest.ends_with(" {") && children.is_empty();
                let (name, excused) = describe(rest.strip_suffix(" {").unwrap_or(rest));
                points.push(Point {
                    ok: found.get(1).is_none(),
                    name,
                    excused,
                    notes: Notes { yaml: self.yaml(indent), after: String::new() },
                    preamble: mem::take(&mut preamble),
                    children: mem::take(&mut children),
                });
            } else if !text.starts_with("# Subtest") {
                let note = format!("{}\n", text.strip_prefix("# ").unwrap_or(text));
                preamble.push_str(&note);
                if let Some(point) = points.last_mut() {
                    point.notes.after.push_str(&note);
                }
            }
        }
        if !children.is_empty() {
            if !self.bailed {
                self.faults.push("the TAP ends inside a subtest".to_owned());
            }
            points.push(Point {
                name: "(unfinished)".to_owned(),
                ok: true,
                children,
                ..Point::default()
            });
        }
        self.check(&count);
        points
    }

    /// The block of YAML under a point at `indent`, if it has one.
    fn yaml(&mut self, indent: usize) -> String {
        let depth = |line: &str| line.len() - line.trim_start_matches(' ').len();
        let mut block = String::new();
        let Some(start) = self.lines.next_if(|line| line.trim() == "---" && depth(line) > indent)
        else {
            return block;
        };
        let margin = depth(start);
        // tape indents the keys further than the markers.
        let keys = self.lines.peek().map_or(margin, |line| depth(line).max(margin));
        while let Some(line) =
            self.lines.next_if(|line| depth(line) >= margin || line.trim().is_empty())
        {
            if line.trim() == "..." && depth(line) == margin {
                break;
            }
            block.extend([&line[depth(line).min(keys)..], "\n"]);
        }
        block
    }

    fn check(&mut self, Count { plans, numbers }: &Count) {
        let planned = plans.iter().fold(0_usize, |sum, plan| sum.saturating_add(*plan));
        let distinct: BTreeSet<_> = numbers.iter().filter(|n| (1..=planned).contains(*n)).collect();
        let fault = match plans.len() {
            _ if self.bailed => return,
            0 => "the TAP has no plan (`1..N`), so it may have been cut short".to_owned(),
            _ if planned != numbers.len() => {
                format!("the TAP plans {planned} tests and reports {}", numbers.len())
            }
            1 if distinct.len() != planned => {
                format!("the TAP's tests are not numbered 1 to {planned}")
            }
            _ => return,
        };
        self.faults.push(fault);
    }
}

/// The name, and whether a SKIP or TODO directive follows it.
fn describe(text: &str) -> (String, bool) {
    static DIRECTIVE: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"(?i)(?:^|\s|\\\\)#\s*(skip|todo|time=)"));
    static TIMING: LazyLock<Regex> = LazyLock::new(|| pattern(r" in \d+(ms|sec)$"));
    let excused = DIRECTIVE.captures_iter(text).any(|found| !found[1].ends_with('='));
    let name = DIRECTIVE.find(text).map_or(text, |directive| &text[..directive.start()]);
    let name = TIMING.replace(name.trim(), "").replace(r"\#", "#").replace(r"\\", r"\");
    (if name.is_empty() { UNNAMED.to_owned() } else { name }, excused)
}

/// Adds `points` to the report, and returns the first red among them.
fn flatten(
    points: &[Point],
    prefix: &str,
    excused: bool,
    origin: Option<&Origin<'_>>,
    report: &mut Report,
) -> Option<Red> {
    let mut first = None;
    for point in points {
        let name = origin.map_or_else(|| point.name.clone(), |origin| origin.unrooted(&point.name));
        let id = format!("{prefix}{name}");
        let excused = excused || point.excused;
        let inherited = flatten(&point.children, &format!("{id} > "), excused, origin, report);
        let file = point.notes.file().and_then(|file| origin?.relative(&file));
        let is_file = point.children.is_empty() && names_a_script(&point.name);
        if point.notes.field("exitCode").is_some() && point.notes.field("failureType").is_some() {
            // node:test stands a file in for the tests that it could not report.
            let red = match Thrown::printed_in(&point.preamble) {
                Some(thrown) => thrown.in_loading(),
                None => Red::new(RedKind::Crash, format!("{name} ended with an error")),
            };
            report.troubles.push(Trouble { file, red });
            continue;
        }
        let status = match (excused, point.ok) {
            (true, _) => Status::Skip,
            (false, true) => Status::Pass,
            (false, false) => Status::Red(point.notes.red(inherited.clone(), origin)),
        };
        if let Status::Red(red) = &status {
            first.get_or_insert_with(|| red.clone());
        }
        match status {
            Status::Red(red) if point.notes.is_suite() => {
                if inherited.as_ref() != Some(&red) {
                    report
                        .troubles
                        .push(Trouble { file, red: Red { kind: RedKind::Setup, ..red } });
                }
            }
            Status::Pass if point.notes.is_suite() || is_file => {}
            status => report.tests.push(TestResult { id, file, status }),
        }
    }
    first
}

/// node:test counts a file without tests as a test that passed.
fn names_a_script(name: &str) -> bool {
    is_absolute(name) && is_script(name)
}
