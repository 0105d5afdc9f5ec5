//! The events of `go test -json`.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::Regex;
use serde::Deserialize;

use super::go_output::{build_troubles, crash, failure};
use super::origin::{Origin, pattern};
use crate::results::{Red, RedKind, Report, Status, TestResult, Trouble};

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Event {
    action: String,
    package: Option<String>,
    test: Option<String>,
    #[serde(default)]
    output: String,
}

#[derive(Default)]
struct Package {
    /// In the order in which they started; with `-count`, a name comes again.
    tests: Vec<Test>,
    latest: BTreeMap<String, usize>,
    /// All that it printed, in tests or not.
    output: String,
    end: Option<String>,
}

#[derive(Default)]
struct Test {
    name: String,
    output: String,
    end: Option<String>,
}

/// A report whose files are still as Go spelled them, and the tests that ended their package.
pub(crate) struct Events {
    pub(crate) report: Report,
    pub(crate) panicked: Vec<String>,
}

/// A test's id is its package's import path, a space, and its name. None if `text` holds no event.
pub(crate) fn read(text: &str, origin: Option<&Origin<'_>>) -> Option<Events> {
    let mut packages = BTreeMap::<String, Package>::new();
    // Before Go 1.24, the compiler's errors are loose text among the events.
    let (mut build, mut any) = (String::new(), false);
    for line in text.lines() {
        let Ok(event) = serde_json::from_str::<Event>(line) else {
            build.extend([line, "\n"]);
            continue;
        };
        any = true;
        if event.action.starts_with("build-") {
            build.push_str(&event.output);
        } else {
            packages.entry(event.package.clone().unwrap_or_default()).or_default().take(event);
        }
    }
    let unbuilt =
        is_unbuilt(&build) || packages.values().any(|package| is_unbuilt(&package.output));
    if !any && !unbuilt {
        return None;
    }
    let mut events = Events { report: Report::default(), panicked: Vec::new() };
    if unbuilt || packages.is_empty() {
        events.report.troubles = build_troubles(&build);
    }
    for (name, package) in &packages {
        package.report(name, origin, &mut events);
    }
    Some(events)
}

fn is_unbuilt(output: &str) -> bool {
    static UNBUILT: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"(?m)^FAIL\s+\S+ \[(build|setup) failed\]"));
    UNBUILT.is_match(output)
}

impl Package {
    fn take(&mut self, event: Event) {
        self.output.push_str(&event.output);
        let ends = matches!(event.action.as_str(), "pass" | "fail" | "skip");
        let Some(name) = event.test else {
            if ends {
                self.end = Some(event.action);
            }
            return;
        };
        let again =
            |index: &usize| (ends || event.action == "run") && self.tests[*index].end.is_some();
        if self.latest.get(&name).is_none_or(again) {
            self.latest.insert(name.clone(), self.tests.len());
            self.tests.push(Test { name: name.clone(), ..Test::default() });
        }
        let test = &mut self.tests[self.latest[&name]];
        test.output.push_str(&event.output);
        // If the process exits with 0 during a test, Go gives that test the package's pass.
        let is_packages =
            || test.output.lines().last().is_some_and(|line| line.starts_with("ok  \t"));
        if ends && is_packages() {
            self.end = Some(event.action);
        } else if ends {
            test.end = Some(event.action);
        }
    }

    fn report(&self, package: &str, origin: Option<&Origin<'_>>, events: &mut Events) {
        // Go numbers subtests that share a name or have none, and a position is no id.
        static POSITION: LazyLock<Regex> = LazyLock::new(|| pattern(r"#\d{2,}(/|$)"));
        let crash = crash(&self.output, origin).filter(|_| self.end.as_deref() != Some("pass"));
        let is_bad = |test: &Test| !matches!(test.end.as_deref(), Some("pass" | "skip"));
        let is_placed = crash.as_ref().is_some_and(|crash| {
            self.tests.iter().any(|test| is_bad(test) && crash.is_in(&test.name))
        });
        let mut reds = BTreeMap::<&str, Red>::new();
        let mut tests = Vec::new();
        let mut explained = false;
        // Subtests come first, since a parent fails for their reason.
        for test in self.tests.iter().rev() {
            let name = POSITION.replace_all(&test.name, "$1");
            let name = origin.map_or_else(|| name.to_string(), |origin| origin.unrooted(&name));
            let id = format!("{package} {name}");
            let function = test.name.split('/').next().unwrap_or_default();
            let struck = crash.as_ref().filter(|crash| {
                is_bad(test) && (crash.is_in(function) || test.output.contains(&crash.heading))
            });
            let status = match (test.end.as_deref(), struck) {
                (Some("pass"), _) => Status::Pass,
                (Some("skip"), _) => Status::Skip,
                // A goroutine that is not the test's may be left over from any test.
                (end, Some(crash)) if end.is_some() || crash.is_in(function) => {
                    explained = true;
                    events.panicked.push(id.clone());
                    Status::Red(crash.red.clone())
                }
                (Some(_), _) => Status::Red(
                    reds.get(test.name.as_str()).cloned().unwrap_or_else(|| failure(&test.output)),
                ),
                // It was waiting its turn, like those that never started.
                (None, _) if is_placed => continue,
                (None, _) => Status::Red(match &crash {
                    Some(crash) if crash.red.kind == RedKind::Timeout => crash.red.clone(),
                    Some(crash) => Red { kind: RedKind::Crash, ..crash.red.clone() },
                    None => Red::new(RedKind::Crash, "the process ended during this test"),
                }),
            };
            if let Status::Red(red) = &status {
                for (slash, _) in test.name.match_indices('/') {
                    reds.insert(&test.name[..slash], red.clone());
                }
            }
            tests.push(TestResult { id, file: None, status });
        }
        events.report.tests.extend(tests.into_iter().rev());

        let unfinished = self.tests.iter().any(|test| test.end.is_none());
        let (kind, what) = match self.end.as_deref() {
            _ if is_unbuilt(&self.output) => return,
            None => (RedKind::Crash, "has no result, so the report was cut short"),
            _ if explained => return,
            _ if crash.as_ref().is_some_and(|crash| crash.red.kind == RedKind::Timeout) => {
                (RedKind::Timeout, "ran out of time")
            }
            _ if unfinished => (RedKind::Crash, "ended before its tests did"),
            Some("fail") if !self.tests.iter().any(is_bad) => {
                (RedKind::Setup, "failed outside its tests")
            }
            _ => return,
        };
        let red = Red { kind, message: format!("{package} {what}"), detail: self.output.clone() };
        events.report.troubles.push(Trouble { file: None, red });
    }
}
