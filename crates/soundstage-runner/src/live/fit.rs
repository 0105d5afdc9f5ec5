//! Whether a case can be played on a real GitHub, judged from its text before anything starts.

use std::sync::LazyLock;

use regex::Regex;
use serde::Serialize;
use serde_json::Value;
use soundstage_core::position::Position;
use soundstage_core::problem::Problem;
use soundstage_core::variables::{Variables, given_name};
use soundstage_scenario::{Action, Case, Mode, PromptText, Step};
use soundstage_world::{RepoSeed, Seed, SeedSource};

use crate::parent::passed_variables;

const WORKFLOWS: &str = ".github/workflows";

static FIXED_NUMBER: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r#"(\$\{?REPO\}?"?|\{repo\})/(issues|pulls?)/\d+\b|\bgh (issue|pr) [a-z-]+ #?\d+(\s|;|\)|$)"#;
    Regex::new(pattern).expect("the pattern is valid")
});

/// What the cases that apply ask of the machine and of the token.
#[derive(Debug, Default)]
pub(super) struct Needs {
    pub(super) gh: bool,
    /// Whether a workflow's file is pushed.
    pub(super) workflows: bool,
}

/// Marks the cases that do not apply, and refuses those that would reach a repository of the seeded name.
pub(super) fn fit(cases: &mut [Case]) -> Result<Needs, Vec<Problem>> {
    let (mut needs, mut problems) = (Needs::default(), Vec::new());
    for case in cases.iter_mut().filter(|case| case.na.is_none()) {
        match judge(case, &mut needs) {
            Ok(reason) => case.na = reason.map(|reason| format!("not for --github live: {reason}")),
            Err(problem) if problems.contains(&problem) => {}
            Err(problem) => problems.push(problem),
        }
    }
    if problems.is_empty() { Ok(needs) } else { Err(problems) }
}

fn judge(case: &Case, needs: &mut Needs) -> Result<Option<String>, Problem> {
    let Some(workspace) = &case.workspace else {
        return Ok(Some("it has no `workspace` to map to the scratch repository".into()));
    };
    let mut variables = early_variables(case);
    let name = workspace.render(&variables)?;
    variables.set("REPO", name.as_str());
    let seed = case.seed(&with_env(case, variables.clone()))?;
    let Some(repo) = mapped(&seed, &name) else {
        return Ok(Some(format!("its world does not have {name}")));
    };
    if let Some(reason) = unmappable(&seed, repo) {
        return Ok(Some(format!("its world has {reason}")));
    }

    let mut steps = Vec::new();
    gather(&case.steps, &variables, false, &mut steps);
    if steps.iter().all(|(step, _)| matches!(step.action, Action::Phase(_))) {
        return Ok(Some("all its steps are `only: local`".into()));
    }
    gather(&case.invariants, &variables, false, &mut steps);
    gather(&case.teardown, &variables, false, &mut steps);
    let mut texts: Vec<(&Position, String)> = Vec::new();
    for (step, is_for_live) in &steps {
        let (line, text) = (step.at.line, step_text(step, case, &variables));
        if let Some(key) = local_key(&step.action) {
            return Ok(Some(format!(
                "`{key}` on line {line} needs the local GitHub, and does not say `only: local`"
            )));
        }
        if !is_for_live && FIXED_NUMBER.is_match(&text) {
            return Ok(Some(format!("the step on line {line} counts on a fixed issue number")));
        }
        needs.workflows |= matches!(step.action, Action::Workflow(_));
        texts.push((&step.at, text));
    }
    texts.extend(case.services.iter().map(|it| (&it.at, words(&(&it.run, &it.env)))));
    texts.push((&workspace.at, words(&(&case.env, &case.vars))));
    if let Some((at, _)) = texts.iter().find(|(_, text)| spells(text, &name)) {
        let place = if **at == workspace.at { "a variable" } else { "this step" };
        return Err(Problem::new(format!(
            "{place} spells `{name}`, which is another repository in live mode"
        ))
        .at(at)
        .hint(
            "write ${REPO}, which is the scratch repository there, or mark the step `only: local`",
        ));
    }
    needs.gh |= texts.iter().any(|(_, text)| text.split([' ', '\n', '(']).any(|word| word == "gh"));
    needs.workflows |=
        has_workflows(repo) || texts.iter().any(|(_, text)| text.contains(WORKFLOWS));
    Ok(None)
}

pub(super) fn mapped<'a>(seed: &'a Seed, name: &str) -> Option<&'a RepoSeed> {
    seed.repos.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|(_, repo)| repo)
}

/// The case's variables, with stand-ins for those that only a stage can give.
fn early_variables(case: &Case) -> Variables {
    let mut variables = Variables::default();
    let given = ["PATH", "HOME", "TMPDIR", "WORKSPACE", "UNIQUE", "STARTED_AT"];
    given.into_iter().for_each(|name| variables.set(name, "x"));
    for name in ["GITHUB_API_URL", "GITHUB_GRAPHQL_URL"] {
        variables.set(name, "http://127.0.0.1");
    }
    for service in &case.services {
        variables.set(given_name(&service.name, "PORT"), 1024);
        variables.set(given_name(&service.name, "DIR"), "x");
    }
    for model in &case.models {
        variables.set(given_name(&model.name, "MODEL_URL"), "http://127.0.0.1");
    }
    case.mcp.iter().for_each(|server| variables.set(given_name(&server.name, "DIR"), "x"));
    variables.set("SCENARIO_DIR", case.folder.to_string_lossy());
    variables.set_all(&passed_variables(case));
    variables.set_all(&case.vars);
    with_env(case, variables)
}

fn with_env(case: &Case, mut variables: Variables) -> Variables {
    for (name, value) in &case.env {
        if let (None, Ok(value)) = (variables.get(name), value.render(&variables)) {
            variables.set(name, value);
        }
    }
    variables
}

/// What cannot be set up with one token in one repository, and undone again.
fn unmappable(seed: &Seed, repo: &RepoSeed) -> Option<&'static str> {
    let numbers =
        repo.issues.iter().map(|it| it.number).chain(repo.pulls.iter().map(|it| it.number));
    // Another repository stands for the real one of its name, which only a public one without props can do.
    let is_made_up = |other: &RepoSeed| {
        !std::ptr::eq(other, repo)
            && (other.private || !other.issues.is_empty() || !other.pulls.is_empty())
    };
    let obstacles = [
        (seed.users().len() > 1, "several users"),
        (!seed.apps.is_empty(), "Apps"),
        (numbers.flatten().next().is_some(), "fixed issue numbers"),
        (!seed.orgs.is_empty(), "`orgs`"),
        (!seed.attachments.is_empty(), "`attachments`"),
        (seed.repos.values().any(|repo| repo.fork_of.is_some()), "a fork"),
        (repo.pulls.iter().any(|pull| pull.head.contains(':')), "a fork"),
        (seed.repos.values().any(is_made_up), "another repository that is private or has issues"),
        (!repo.protection.is_empty(), "`protection`"),
        (!repo.environments.is_empty(), "`environments`"),
        (
            !repo.milestones.is_empty() || repo.issues.iter().any(|it| it.milestone.is_some()),
            "milestones",
        ),
    ];
    obstacles.into_iter().find_map(|(is_there, what)| is_there.then_some(what))
}

fn has_workflows(repo: &RepoSeed) -> bool {
    let mut files = repo.files.keys().chain(repo.branches.values().flat_map(|it| it.files.keys()));
    files.any(|path| path.starts_with(WORKFLOWS))
        || matches!(&repo.from, Some(SeedSource::Folder(path) | SeedSource::Git { path, .. }) if path.join(WORKFLOWS).is_dir())
}

/// The steps that live mode would run, each with whether it is for live mode alone.
fn gather<'a>(
    steps: &'a [Step],
    variables: &Variables,
    is_for_live: bool,
    all: &mut Vec<(&'a Step, bool)>,
) {
    for step in steps {
        let only = step.only.as_ref().and_then(|only| only.resolve(variables).ok());
        if only != Some(Mode::Local) {
            let is_for_live = is_for_live || only == Some(Mode::Live);
            all.push((step, is_for_live));
            if let Action::Phase(phase) = &step.action {
                gather(&phase.steps, variables, is_for_live, all);
            }
        }
    }
}

fn local_key(action: &Action) -> Option<&'static str> {
    match action {
        Action::Audit { .. } => Some("audit"),
        Action::Deliveries { .. } => Some("deliveries"),
        Action::Deliver(_) => Some("deliver"),
        Action::Redeliver { .. } => Some("redeliver"),
        Action::Clock(_) => Some("clock"),
        Action::Fault(_) => Some("fault"),
        Action::Run(_)
        | Action::Prompt(_)
        | Action::Transcript(_)
        | Action::Usage(_)
        | Action::Calls { .. }
        | Action::Tool(_)
        | Action::Api(_)
        | Action::File(_)
        | Action::Workflow(_)
        | Action::Settle
        | Action::Service { .. }
        | Action::Phase(_) => None,
    }
}

fn step_text(step: &Step, case: &Case, variables: &Variables) -> String {
    let mut text = words(&(&step.env, &step.condition, &step.expect, &step.capture));
    match &step.action {
        Action::Phase(phase) => text.push_str(&words(&phase.each)),
        action => text.push_str(&words(action)),
    }
    if let Action::Prompt(prompt) = &step.action
        && let PromptText::File(name) = &prompt.text
        && let Ok(name) = name.render(variables)
    {
        text.push_str(&std::fs::read_to_string(case.folder.join(name)).unwrap_or_default());
    }
    text
}

/// All the text in a part of a scenario, whatever its keys, with templates as they were written.
fn words(part: &impl Serialize) -> String {
    fn add(value: &Value, all: &mut String) {
        match value {
            Value::String(text) => all.extend([text, "\n"]),
            Value::Array(items) => {
                for item in items {
                    match (item["Text"].as_str(), item["Variable"].as_str()) {
                        (Some(text), _) => all.push_str(text),
                        (_, Some(name)) => all.extend(["${", name, "}"]),
                        _ => add(item, all),
                    }
                }
                all.push('\n');
            }
            Value::Object(fields) => {
                fields.iter().filter(|(key, _)| *key != "at").for_each(|(_, it)| add(it, all));
            }
            _ => {}
        }
    }
    let mut all = String::new();
    add(&serde_json::to_value(part).unwrap_or_default(), &mut all);
    all
}

/// Whether the name is there whole, and not as a part of a longer one.
fn spells(text: &str, name: &str) -> bool {
    let (text, name) = (text.to_ascii_lowercase(), name.to_ascii_lowercase());
    let goes_on = |c: char| c.is_ascii_alphanumeric() || c == '-' || c == '_';
    text.match_indices(&name).any(|(start, _)| {
        let after = &text[start + name.len()..];
        let after = after.strip_prefix(".git").or(after.strip_prefix('.')).unwrap_or(after);
        !text[..start].ends_with(goes_on) && !after.starts_with(goes_on)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_counts_only_when_it_is_whole() {
        for text in
            ["-R Acme/App", "/repos/acme/app/pulls", "github.com/acme/app.git", "in acme/app."]
        {
            assert!(spells(text, "acme/app"), "{text}");
        }
        for text in ["acme/app-tools", "my-acme/app", "acme/app.js", "acme/apps"] {
            assert!(!spells(text, "acme/app"), "{text}");
        }
    }
}
