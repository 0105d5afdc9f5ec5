//! Returns the repository to its baseline.
//!
//! Each list is read whole before anything in it is removed, since removing shifts the pages. Rounds go on until one
//! finds nothing: closing and pushing can start workflows, and those can make more.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use http::Method;
use serde_json::{Value, json};

use super::baseline::{Baseline, branches, tip};
use super::client::{Client, Repeat, Result, message, number, refusal, segment, segments, text};
use super::lock::Lock;
use super::{notes, runs};

const ROUNDS: u32 = 5;
/// After so many, the rest of a list is likely to go the same way.
const MOST_FAILURES: usize = 3;
const TIME_TO_CANCEL: Duration = Duration::from_secs(60);

/// The refs that say which secrets and variables a seed has added, as `added/secrets/NAME`.
pub(super) const ADDED: &str = "added/";

/// One thing to undo. Its calls are safe to repeat.
pub(super) struct Chore {
    /// Such as "delete the branch x".
    pub(super) what: String,
    calls: Vec<(Method, String, Option<Value>)>,
}

impl Chore {
    fn new(what: String, method: Method, below: String, body: Option<Value>) -> Self {
        Self { what, calls: vec![(method, below, body)] }
    }

    /// What is already gone or over is no error. If it is not, the next round finds it.
    fn perform(&self, client: &Client) -> Result<()> {
        for (method, below, body) in &self.calls {
            let path = client.own(below);
            let answer = client.send(method, &path, body.as_ref(), Repeat::Safe)?;
            match (answer.status().as_u16(), method) {
                (200..300, _) | (404, &Method::DELETE) | (409, &Method::POST) => {}
                (422, &Method::DELETE) if message(&answer).contains("does not exist") => {}
                (422, &Method::POST) if message(&answer).contains("already exists") => {}
                _ => return Err(refusal(method, &path, &answer)),
            }
        }
        Ok(())
    }
}

type Survey = fn(&Client, &Baseline) -> Result<Vec<Chore>>;

/// Runs come first, so that none undoes the rest, and pull requests before their branches.
const SURVEYS: [Survey; 9] = [
    cancel_runs,
    close_pulls,
    close_issues,
    restore_default,
    rescue_pulls,
    delete_branches,
    restore_branches,
    delete_labels,
    delete_added,
];

/// What a reset would do now.
pub(super) fn plan(client: &Client, baseline: &Baseline) -> Result<Vec<Chore>> {
    let lists: Result<Vec<_>> = SURVEYS.iter().map(|survey| survey(client, baseline)).collect();
    Ok(lists?.into_iter().flatten().collect())
}

/// Goes on past an error, and returns them all.
pub(super) fn reset(
    client: &Client,
    baseline: &Baseline,
    lock: &Lock,
    done: &mut dyn FnMut(&str),
) -> Result<()> {
    let (mut errors, mut given_up) = (Vec::new(), HashSet::new());
    'rounds: for round in 1..=ROUNDS {
        let mut is_clean = true;
        for (index, survey) in SURVEYS.iter().enumerate() {
            if given_up.contains(&index) {
                continue;
            }
            let failures = match survey(client, baseline) {
                Ok(chores) if chores.is_empty() => continue,
                Ok(chores) if round == ROUNDS => {
                    vec![format!("after {ROUNDS} rounds it has yet to {}", chores[0].what)]
                }
                Ok(chores) => {
                    is_clean = false;
                    if let Err(error) = lock.confirm(client) {
                        errors.push(error);
                        break 'rounds;
                    }
                    let mut failures = perform_all(client, &chores, lock, done);
                    if index == 0 && failures.is_empty() {
                        failures.extend(await_cancelled(client, baseline).err());
                    }
                    failures
                }
                Err(error) => vec![error],
            };
            if !failures.is_empty() {
                given_up.insert(index);
                errors.extend(failures);
            }
        }
        // GitHub's lists can lag behind its writes.
        if is_clean || client.pause(Duration::from_secs((round - 1).into())).is_err() {
            errors.extend((!is_clean).then(|| "interrupted".to_owned()));
            break;
        }
    }
    errors.dedup();
    if errors.is_empty() { Ok(()) } else { Err(errors.join("\n")) }
}

fn perform_all(
    client: &Client,
    chores: &[Chore],
    lock: &Lock,
    done: &mut dyn FnMut(&str),
) -> Vec<String> {
    let mut failures = Vec::new();
    for (index, chore) in chores.iter().enumerate() {
        if failures.len() == MOST_FAILURES || lock.lost.is_cancelled() {
            failures.push(format!("{} more like it were not tried", chores.len() - index));
            break;
        }
        match chore.perform(client) {
            Ok(()) => done(&chore.what),
            Err(error) => failures.push(format!("cannot {}: {error}", chore.what)),
        }
    }
    failures
}

/// A job with `if: always()` outlives a plain cancel.
fn await_cancelled(client: &Client, baseline: &Baseline) -> Result<()> {
    let wait = || {
        let (started, mut left) = (Instant::now(), Default::default());
        runs::poll(client, || {
            left = runs::unfinished(client, baseline.last_run)?;
            Ok(left.is_empty() || started.elapsed() > TIME_TO_CANCEL)
        })
        .map(|()| left)
    };
    let stubborn = wait()?;
    for id in &stubborn {
        let below = format!("actions/runs/{id}/force-cancel");
        Chore::new(String::new(), Method::POST, below, None).perform(client)?;
    }
    if stubborn.is_empty() {
        return Ok(());
    }
    wait()?.first().map_or(Ok(()), |id| Err(format!("the run {id} was cancelled, but goes on")))
}

fn cancel_runs(client: &Client, baseline: &Baseline) -> Result<Vec<Chore>> {
    let cancel = |id| {
        Chore::new(
            format!("cancel the run {id}"),
            Method::POST,
            format!("actions/runs/{id}/cancel"),
            None,
        )
    };
    Ok(runs::unfinished(client, baseline.last_run)?.into_iter().map(cancel).collect())
}

fn close_pulls(client: &Client, baseline: &Baseline) -> Result<Vec<Chore>> {
    close(client, baseline, "pulls", "pull request")
}

fn close_issues(client: &Client, baseline: &Baseline) -> Result<Vec<Chore>> {
    close(client, baseline, "issues", "issue")
}

fn close(client: &Client, baseline: &Baseline, list: &str, noun: &str) -> Result<Vec<Chore>> {
    let mut chores = Vec::new();
    for item in client.list(&format!("{list}?state=open"), None)? {
        let number = number(&item, "/number")?;
        // The list of issues has the pull requests too.
        if number > baseline.last_number && item.get("pull_request").is_none() {
            let (what, body) = (format!("close the {noun} #{number}"), json!({"state": "closed"}));
            chores.push(Chore::new(what, Method::PATCH, format!("{list}/{number}"), Some(body)));
        }
    }
    Ok(chores)
}

fn restore_default(client: &Client, baseline: &Baseline) -> Result<Vec<Chore>> {
    let Baseline { default_branch, commit, .. } = baseline;
    let tip = tip(client, default_branch)?;
    if tip == *commit {
        return Ok(Vec::new());
    }
    Ok(vec![Chore::new(
        format!("reset {default_branch} to {commit:.7}, from {tip}"),
        Method::PATCH,
        format!("git/refs/heads/{}", segments(default_branch)),
        Some(json!({"sha": commit, "force": true})),
    )])
}

/// Deleting a new branch would close an old pull request that was pointed at it.
fn rescue_pulls(client: &Client, baseline: &Baseline) -> Result<Vec<Chore>> {
    let mut chores = Vec::new();
    for pull in client.list("pulls?state=open", None)? {
        let (number, base) = (number(&pull, "/number")?, &baseline.default_branch);
        if number <= baseline.last_number
            && !baseline.branches.contains_key(text(&pull, "/base/ref")?)
        {
            let what = format!("point the pull request #{number} at {base}");
            chores.push(Chore::new(
                what,
                Method::PATCH,
                format!("pulls/{number}"),
                Some(json!({"base": base})),
            ));
        }
    }
    Ok(chores)
}

fn delete_branches(client: &Client, baseline: &Baseline) -> Result<Vec<Chore>> {
    let delete = |(name, commit): (String, String)| {
        let below = format!("git/refs/heads/{}", segments(&name));
        Chore::new(format!("delete the branch {name}, at {commit}"), Method::DELETE, below, None)
    };
    let mut new = branches(client)?;
    new.retain(|name, _| !baseline.branches.contains_key(name) && *name != baseline.default_branch);
    Ok(new.into_iter().map(delete).collect())
}

/// An old branch that was renamed has just been deleted as a new one.
fn restore_branches(client: &Client, baseline: &Baseline) -> Result<Vec<Chore>> {
    let restore = |(name, commit): (&String, &String)| {
        let body = json!({"ref": format!("refs/heads/{name}"), "sha": commit});
        Chore::new(
            format!("restore the branch {name}"),
            Method::POST,
            "git/refs".to_owned(),
            Some(body),
        )
    };
    let present = branches(client)?;
    Ok(baseline
        .branches
        .iter()
        .filter(|(name, _)| !present.contains_key(*name))
        .map(restore)
        .collect())
}

fn delete_labels(client: &Client, baseline: &Baseline) -> Result<Vec<Chore>> {
    let mut chores = Vec::new();
    for label in client.list("labels", None)? {
        if !baseline.labels.contains(&number(&label, "/id")?) {
            let name = text(&label, "/name")?;
            let below = format!("labels/{}", segment(name));
            chores.push(Chore::new(
                format!("delete the label {name}"),
                Method::DELETE,
                below,
                None,
            ));
        }
    }
    Ok(chores)
}

/// Only what a seed added: a secret that a person set cannot be had back.
fn delete_added(client: &Client, _: &Baseline) -> Result<Vec<Chore>> {
    let delete = |(added, _): (String, String)| {
        let (list, name) = added.split_once('/')?;
        let noun = list.strip_suffix('s').filter(|noun| ["secret", "variable"].contains(noun))?;
        let paths =
            [format!("actions/{list}/{}", segment(name)), notes::path(&format!("{ADDED}{added}"))];
        Some(Chore {
            what: format!("delete the {noun} {name}"),
            calls: paths.map(|below| (Method::DELETE, below, None)).into(),
        })
    };
    Ok(notes::find(client, ADDED)?.into_iter().filter_map(delete).collect())
}
