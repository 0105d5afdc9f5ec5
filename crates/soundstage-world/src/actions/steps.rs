//! A job's steps, made ready for a runner that knows nothing of the rest of the run.

use serde_json::{Map, Value};

use super::definition::Definition;
use super::expression::{Contexts, condition_source, inline, text_of};

/// The members of `github` that a runner on this machine gets wrong, or knows nothing of.
const TOLD_TO_STEPS: &str = "actor actor_id base_ref head_ref ref ref_name ref_protected ref_type repository \
    repository_id repository_owner repository_owner_id run_attempt run_id run_number sha triggering_actor workflow \
    workflow_ref workflow_sha";

/// A job's steps, in which `needs`, `inputs`, `matrix`, `strategy` and most of `github` are already filled in.
#[derive(Debug, Clone)]
pub struct Steps {
    /// The job's key in its workflow.
    pub key: String,
    /// What GitHub calls each step.
    pub names: Vec<String>,
    /// The job's `steps`, `env`, `defaults`, `outputs`, `container` and `services`, as far as it has them.
    pub job: Value,
    /// The workflow's `env` and `defaults`, likewise.
    pub workflow: Value,
}

impl Steps {
    pub(super) fn of(key: &str, job: &Value, definition: &Definition, contexts: &Contexts) -> Self {
        let mut known = contexts.values.clone();
        known.remove("vars");
        // Workflows test this to leave steps out under act.
        known.insert("env.act".to_owned(), "".into());
        let github = known.remove("github").unwrap_or_default();
        known.extend(
            TOLD_TO_STEPS
                .split_whitespace()
                .map(|name| (format!("github.{name}"), github[name].clone())),
        );
        let pick = |holder: &Value, names: &[&str]| -> Value {
            names
                .iter()
                .filter_map(|name| Some((*name, inlined(holder.get(name)?, &known))))
                .collect()
        };
        let mut job = job.clone();
        for step in job["steps"].as_array_mut().into_iter().flatten() {
            if let Some(condition) = step.get_mut("if") {
                *condition = condition_source(condition).into();
            }
        }
        // An environment's variables are not known yet, so a name that uses one stays as it is written.
        let mut contexts = contexts.clone();
        contexts.values.retain(|name, _| name != "vars" || job["environment"].is_null());
        let name = |step: &Value| {
            let filled = |key: &str| {
                text_of(&contexts.fill(&step[key]).unwrap_or_else(|_| step[key].clone()))
            };
            let usual = || {
                format!(
                    "Run {}",
                    (filled("run") + &filled("uses")).trim().lines().next().unwrap_or_default()
                )
            };
            Some(filled("name")).filter(|name| !name.is_empty()).unwrap_or_else(usual)
        };
        Self {
            key: key.to_owned(),
            names: job["steps"].as_array().into_iter().flatten().map(name).collect(),
            job: pick(&job, &["steps", "env", "defaults", "outputs", "container", "services"]),
            workflow: pick(&definition.document, &["env", "defaults"]),
        }
    }
}

fn inlined(value: &Value, known: &Map<String, Value>) -> Value {
    match value {
        Value::String(text) => inline(text, known).into(),
        Value::Array(items) => items.iter().map(|item| inlined(item, known)).collect(),
        Value::Object(members) => {
            members.iter().map(|(key, it)| (key.clone(), inlined(it, known))).collect()
        }
        _ => value.clone(),
    }
}
