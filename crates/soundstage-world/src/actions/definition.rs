//! A workflow file, read and checked as GitHub does before it starts a run.

use std::collections::HashSet;
use std::path::Path;

use serde_json::{Map, Value};
use soundstage_core::text::decode;
use soundstage_core::yaml::{self, Content, Node};

use super::cron::Cron;
use super::expression::{check_condition, check_text, text_of};
use super::{filters, grants};

const WORKFLOW_KEYS: &str =
    "name run-name description on permissions env defaults concurrency jobs";
const JOB_KEYS: &str = "name needs if permissions runs-on environment concurrency outputs env defaults steps \
    timeout-minutes strategy continue-on-error container services snapshot";
const CALL_KEYS: &str = "name needs if permissions concurrency strategy uses with secrets";
const STEP_KEYS: &str =
    "id if name uses run working-directory shell with env continue-on-error timeout-minutes";
const EVENTS: &str = "branch_protection_rule check_run check_suite create delete deployment deployment_status \
    discussion discussion_comment fork gollum image_version issue_comment issues label merge_group milestone \
    page_build project project_card project_column public pull_request pull_request_review \
    pull_request_review_comment pull_request_target push registry_package release repository_dispatch schedule \
    status watch workflow_call workflow_dispatch workflow_run";

/// A workflow file that GitHub would accept.
#[derive(Debug)]
pub(super) struct Definition {
    pub(super) document: Value,
    /// What stands under each event, by its name.
    pub(super) on: Map<String, Value>,
}

/// A line of the file, and what is wrong there.
type Mistake = (usize, String);

impl Definition {
    /// The error is GitHub's note on a run that could not start.
    pub(super) fn read(path: &str, bytes: &[u8]) -> Result<Self, String> {
        let mut problems = Vec::new();
        let text = decode(Path::new(path), bytes).map_err(|problem| problems.push(problem));
        let root = text.ok().and_then(|text| yaml::parse(Path::new(path), &text, &mut problems));
        let read = match (root, problems.into_iter().next()) {
            (Some(root), None) => Self::checked(&root),
            (_, Some(problem)) => Err((problem.at.map_or(1, |at| at.line), problem.title)),
            (None, None) => Err((1, "The file is empty".to_owned())),
        };
        read.map_err(|(line, why)| format!("Invalid workflow file: {path}#L{line}: {why}"))
    }

    fn checked(root: &Node) -> Result<Self, Mistake> {
        only_keys(root, WORKFLOW_KEYS)?;
        let on = triggers(required(root, "on")?)?;
        check_permissions(root)?;
        let jobs = required(root, "jobs")?;
        demand(!jobs.entries().is_empty(), jobs, "The workflow must contain at least one job")?;
        jobs.entries().iter().try_for_each(|job| check_job(&job.value, jobs))?;
        let mut others = root.entries().iter().filter(|entry| entry.key.value != "on");
        others.try_for_each(|entry| check_expressions(&entry.value))?;
        let definition = Self { document: json(root), on };
        for (key, _) in definition.jobs() {
            let is_circular = definition.ancestors(key).contains(key);
            demand(!is_circular, jobs, format!("Job '{key}' depends on itself"))?;
        }
        Ok(definition)
    }

    pub(super) fn name(&self) -> Option<String> {
        Some(text_of(&self.document["name"])).filter(|name| !name.is_empty())
    }

    pub(super) fn jobs(&self) -> impl Iterator<Item = (&String, &Value)> {
        self.document["jobs"].as_object().into_iter().flatten()
    }

    /// The jobs that this one needs, directly or not.
    pub(super) fn ancestors(&self, key: &str) -> Vec<String> {
        let (mut found, mut next) = (Vec::new(), vec![key.to_owned()]);
        while let Some(key) = next.pop() {
            for needed in texts(&self.document["jobs"][key]["needs"]) {
                if !found.contains(&needed) {
                    found.push(needed.clone());
                    next.push(needed);
                }
            }
        }
        found
    }
}

/// A list of texts, where one may stand alone.
pub(super) fn texts(value: &Value) -> Vec<String> {
    match value {
        Value::Null => Vec::new(),
        Value::Array(items) => items.iter().map(text_of).collect(),
        one => vec![text_of(one)],
    }
}

fn triggers(node: &Node) -> Result<Map<String, Value>, Mistake> {
    let on = match json(node) {
        Value::Object(on) => on,
        names => texts(&names).into_iter().map(|name| (name, Value::Null)).collect(),
    };
    demand(!on.is_empty(), node, "No event triggers defined in `on`")?;
    for (event, under) in &on {
        let node = node.get(event).unwrap_or(node);
        demand(is_among(event, EVENTS), node, format!("`{event}` is not a valid event name"))?;
        for kind in ["branches", "tags", "paths"] {
            let both = [&under[kind], &under[format!("{kind}-ignore")]];
            let rule = format!(
                "you may only define one of `{kind}` and `{kind}-ignore` for a single event"
            );
            demand(both.iter().any(|it| it.is_null()), node, rule)?;
            for pattern in both.into_iter().flat_map(texts) {
                let is_valid = filters::regex(pattern.trim_start_matches('!')).is_some();
                demand(is_valid, node, format!("`{pattern}` is not a valid pattern"))?;
            }
        }
    }
    if let Some(schedule) = node.get("schedule") {
        demand(json(schedule).is_array(), schedule, "A sequence was expected")?;
    }
    for entry in node.get("schedule").map(Node::items).unwrap_or_default() {
        let cron = text_of(&json(required(entry, "cron")?));
        demand(
            Cron::parse(&cron).is_some(),
            entry,
            format!("invalid `cron` attribute \"{cron}\""),
        )?;
    }
    Ok(on)
}

fn check_job(job: &Node, jobs: &Node) -> Result<(), Mistake> {
    check_permissions(job)?;
    for needed in job.get("needs").map(|needs| texts(&json(needs))).unwrap_or_default() {
        demand(
            jobs.get(&needed).is_some(),
            job,
            format!("The job depends on unknown job '{needed}'"),
        )?;
    }
    check_if(job)?;
    if job.get("uses").is_some() {
        return only_keys(job, CALL_KEYS);
    }
    only_keys(job, JOB_KEYS)?;
    required(job, "runs-on")?;
    let steps = required(job, "steps")?;
    demand(!steps.items().is_empty(), steps, "No steps defined in `steps`")?;
    let mut ids = HashSet::new();
    steps.items().iter().try_for_each(|step| {
        let text = |key| step.get(key).map(|node| text_of(&json(node)));
        if let Some(id) = text("id") {
            let again = format!(
                "The identifier '{id}' may not be used more than once within the same scope"
            );
            demand(ids.insert(id), step, again)?;
        }
        let is_named =
            |it: String| it.contains('@') || it.starts_with("./") || it.starts_with("docker://");
        demand(text("uses").is_none_or(is_named), step, "Expected format {org}/{repo}[/path]@ref")?;
        only_keys(step, STEP_KEYS)?;
        check_if(step)?;
        let is_one = step.get("run").is_some() != step.get("uses").is_some();
        demand(is_one, step, "Every step must define a `uses` or `run` key, and not both")
    })
}

fn check_if(holder: &Node) -> Result<(), Mistake> {
    let check = |node| check_condition(&json(node)).map_err(|why| mistake(node, why));
    holder.get("if").map_or(Ok(()), check)
}

fn check_permissions(holder: &Node) -> Result<(), Mistake> {
    let check = |node| grants::read(&json(node)).map(drop).map_err(|why| mistake(node, why));
    holder.get("permissions").map_or(Ok(()), check)
}

fn check_expressions(node: &Node) -> Result<(), Mistake> {
    match &node.content {
        Content::Scalar(scalar) => check_text(&scalar.text).map_err(|why| mistake(node, why)),
        Content::List(items) => items.iter().try_for_each(check_expressions),
        Content::Map(entries) => entries.iter().try_for_each(|it| check_expressions(&it.value)),
    }
}

fn only_keys(node: &Node, known: &str) -> Result<(), Mistake> {
    demand(matches!(node.content, Content::Map(_)), node, "A mapping was expected")?;
    match node.entries().iter().find(|entry| !is_among(&entry.key.value, known)) {
        Some(entry) => Err((entry.key.at.line, format!("Unexpected value '{}'", entry.key.value))),
        None => Ok(()),
    }
}

fn is_among(word: &str, words: &str) -> bool {
    words.split_whitespace().any(|known| known == word)
}

fn required<'a>(node: &'a Node, key: &str) -> Result<&'a Node, Mistake> {
    node.get(key).ok_or_else(|| mistake(node, format!("Required property is missing: {key}")))
}

fn demand(holds: bool, node: &Node, why: impl Into<String>) -> Result<(), Mistake> {
    if holds { Ok(()) } else { Err(mistake(node, why)) }
}

fn mistake(node: &Node, why: impl Into<String>) -> Mistake {
    (node.at.line, why.into())
}

fn json(node: &Node) -> Value {
    match &node.content {
        Content::Scalar(scalar) => scalar.value(),
        Content::List(items) => items.iter().map(json).collect(),
        Content::Map(entries) => {
            entries.iter().map(|entry| (entry.key.value.clone(), json(&entry.value))).collect()
        }
    }
}
