//! The verdict on all findings together.

use std::collections::{BTreeSet, HashMap};

use super::evidence::{Evidence, Scope};
use super::reason::{NONE_RED, WHOLE_RUN, Why};
use super::tally::{Row, Tally, rows};
use crate::outcome::{Finding, Outcome, Role, Seen, Verdict};
use crate::results::{RedKind, Report, Status};

pub(crate) fn decide(evidence: &Evidence<'_>) -> Outcome {
    let troubles = troubles(evidence);
    let mut findings = Vec::new();
    let rows = rows(evidence.base, evidence.head, evidence.original);
    let whole = whole_tables(&rows);
    for mut row in rows {
        if row.base.seen == Seen::Missing && row.head.seen != Seen::Missing {
            // The test did not get to run on the base, and is red for what kept it from running.
            if let Some(Tally { seen, red, .. }) = obstacle(&row, &troubles, evidence) {
                row.base = Tally { seen: *seen, red: *red, results: Vec::new() };
            }
        }
        // A row's id is made of its values or its place, so it changes when the table is edited.
        let is_rewritten = row.head.seen == Seen::Missing
            && row.base.red.is_none()
            && table(&row).is_some_and(|table| whole.contains(&table));
        let why = if is_rewritten { Why::Quiet } else { evidence.weigh_test(&row) };
        findings.push(finding(&row, why));
    }
    findings.extend(troubles.iter().map(|row| finding(row, evidence.weigh_trouble(row))));
    findings.extend(undeclared(evidence, &findings));
    let (verdict, reason) = conclude(evidence, &findings);
    Outcome { verdict, reason, tests: findings.into_iter().map(|(_, test)| test).collect() }
}

/// The id and the file of a parametrised test.
type Table<'a> = (&'a str, Option<&'a str>);

/// The test that this is a row of, as in `test_add[1-2]`. Brackets after a space are a part of a title.
fn table<'a>(row: &Row<'a>) -> Option<Table<'a>> {
    let (name, _) = row.id.strip_suffix(']')?.split_once('[')?;
    (!name.is_empty() && !name.ends_with(' ')).then_some((name, row.file))
}

/// The parametrised tests that run no fewer rows on the head than they did.
fn whole_tables<'a>(rows: &[Row<'a>]) -> BTreeSet<Table<'a>> {
    let mut counts: HashMap<Table<'a>, [usize; 3]> = HashMap::new();
    for row in rows {
        if let Some(table) = table(row) {
            let [original, base, head] = counts.entry(table).or_default();
            *original += row.original.ran();
            *base += row.base.ran();
            *head += row.head.ran();
        }
    }
    counts.retain(|_, [original, base, head]| *head >= (*original).max(*base).max(1));
    counts.into_keys().collect()
}

fn conclude(evidence: &Evidence<'_>, findings: &[(Why, Finding)]) -> (Verdict, String) {
    let best = findings.iter().min_by_key(|(why, _)| why);
    let (why, told) = best.map_or((&Why::Quiet, NONE_RED.to_owned()), |(why, test)| {
        (
            why,
            why.tell(evidence, test, findings.iter().filter(|(other, _)| other == why).count() - 1),
        )
    });
    if matches!(why.role(), Role::StillRed | Role::Broken) {
        return (Verdict::NotFixed, told);
    } else if matches!(why, Why::BaseTrouble | Why::HeadTrouble) {
        return (Verdict::Inconclusive, told);
    } else if let Some(doubt) = doubt(evidence, findings) {
        return (Verdict::Inconclusive, doubt);
    }
    match why {
        Why::Proves => (Verdict::Proven, told),
        Why::NotThePlans | Why::RedByChance | Why::RedRemoved | Why::Accepted => {
            (Verdict::Inconclusive, told)
        }
        _ if why.role() == Role::Doubtful => (Verdict::Inconclusive, told),
        _ if evidence.overlay().is_some_and(|overlay| overlay.files.is_empty()) => {
            let hint = "No file of the change was taken as a test; `--tests` names those that are.";
            (Verdict::NotReproduced, format!("{told} {hint}"))
        }
        _ => (Verdict::NotReproduced, told),
    }
}

/// What is amiss with the runs as a whole.
fn doubt(evidence: &Evidence<'_>, findings: &[(Why, Finding)]) -> Option<String> {
    if matches!(evidence.scope, Scope::ExitCode(_)) && !evidence.accept.exit_code {
        return findings.first().map(|(_, test)| Why::OnlyExitCode.tell(evidence, test, 0));
    }
    let is_idle = |run: &Report| run.tests.iter().all(|test| test.status == Status::Skip);
    if evidence.base.iter().any(|run| is_idle(run) && run.troubles.is_empty()) {
        return Some(nothing_ran("base"));
    } else if evidence.head.iter().any(is_idle) {
        return Some(nothing_ran("head"));
    }
    let mut troubles = evidence.original.iter().flat_map(|run| &run.troubles);
    if troubles.any(|it| it.red.kind == RedKind::Timeout) && !evidence.accept.removed_tests {
        let reason = "The base as it was ran out of time, so it is not known which tests the change \
            removes. Raise `--timeout`, or pass `--accept removed-tests`.";
        return Some(reason.to_owned());
    }
    let is_found = |text: &&String| findings.iter().any(|(_, test)| test.id.contains(*text));
    let unknown = evidence.reproductions.iter().find(|text| !is_found(text))?;
    Some(format!(
        "No test that ran has `{unknown}` in its id. Check `--repro` and the test command."
    ))
}

fn nothing_ran(side: &str) -> String {
    format!(
        "No test ran on the {side}: its report is empty, or every test in it is skipped. \
         Check what the test command selects."
    )
}

/// A row for each file that failed to load on either side, and one for the whole run.
fn troubles<'a>(evidence: &Evidence<'a>) -> Vec<Row<'a>> {
    let all = evidence.base.iter().chain(evidence.head).flat_map(|run| &run.troubles);
    let files: BTreeSet<Option<&str>> = all.map(|trouble| trouble.file.as_deref()).collect();
    let row = |file: Option<&'a str>| {
        let tally = |runs: &'a [Report]| {
            let reds = |run: &'a Report| {
                run.troubles.iter().filter(move |it| it.file.as_deref() == file).map(|it| &it.red)
            };
            let seen = match runs.iter().filter(|run| reds(run).next().is_some()).count() {
                0 => Seen::Pass,
                count if count == runs.len() => Seen::Fail,
                _ => Seen::Flaky,
            };
            let red = runs.iter().flat_map(reds).min_by_key(|red| evidence.counts(red.kind));
            Tally { seen, red, results: Vec::new() }
        };
        Row {
            id: file.unwrap_or(WHOLE_RUN),
            file,
            base: tally(evidence.base),
            head: tally(evidence.head),
            original: tally(evidence.original.map_or(&[], std::slice::from_ref)),
        }
    };
    files.into_iter().map(row).collect()
}

/// What kept a test from running on the base: its own file, or else a build or an import elsewhere.
fn obstacle<'r, 'a>(
    test: &Row<'_>,
    troubles: &'r [Row<'a>],
    evidence: &Evidence<'_>,
) -> Option<&'r Tally<'a>> {
    let mut on_base = troubles.iter().filter(|it| it.base.red.is_some());
    let own = on_base.clone().find(|it| it.file.is_some() && it.file == test.file);
    let reaches = |it: &&Row<'_>| {
        it.head.red.is_none()
            && it.base.red.is_some_and(|red| match red.kind {
                RedKind::Build => true,
                RedKind::Import | RedKind::Symbol => it.file.is_none() || test.file.is_none(),
                _ => test.file.is_none() && it.file.is_some_and(|file| evidence.owns_file(file)),
            })
    };
    own.or_else(|| on_base.find(reaches)).map(|it| &it.base)
}

/// Where the original base listed no tests, those that the change removes are read from its text.
fn undeclared(evidence: &Evidence<'_>, known: &[(Why, Finding)]) -> Vec<(Why, Finding)> {
    let (Scope::Change(overlay) | Scope::ExitCode(overlay)) = evidence.scope else {
        return Vec::new();
    };
    if evidence.knows_original() {
        return Vec::new();
    }
    let why = if evidence.accept.removed_tests { Why::Removed } else { Why::Gone };
    let is_told =
        |name: &str| known.iter().any(|(other, it)| *other == why && it.id.ends_with(name));
    let gone = |(file, name): (&str, &str)| Finding {
        id: format!("{file}::{name}"),
        file: Some(file.to_owned()),
        base: Seen::Missing,
        head: Seen::Missing,
        base_red: None,
        head_red: None,
        role: why.role(),
    };
    let lost = overlay.undeclared().into_iter().filter(|(_, name)| !is_told(name));
    lost.map(|test| (why.clone(), gone(test))).collect()
}

fn finding(row: &Row<'_>, why: Why) -> (Why, Finding) {
    // A test that the overlay removed or skipped is shown as the base had it.
    let is_lost = matches!(why, Why::Gone | Why::NewlySkipped | Why::Removed);
    let base =
        if is_lost && row.original.ran() > row.base.ran() { &row.original } else { &row.base };
    let finding = Finding {
        id: row.id.to_owned(),
        file: row.file.map(str::to_owned),
        base: base.seen,
        head: row.head.seen,
        base_red: base.red.cloned(),
        head_red: row.head.red.cloned(),
        role: why.role(),
    };
    (why, finding)
}
