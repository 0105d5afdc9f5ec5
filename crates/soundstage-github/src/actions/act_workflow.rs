//! The workflow that act is given. It holds one job, since act would give all jobs one token and play a job's `needs`
//! again, and it makes up for the ways in which act's steps differ from GitHub's.

use serde_json::{Map, Value, json};
use soundstage_core::variables::as_text;
use soundstage_world::{JobOrder, Steps};

use super::act_events::Events;
use super::job::Place;

/// bash reads this first. act gives each step a terminal, which GitHub does not. Its hang-up would end the step's
/// background processes, and act can lose the last lines that a failing step wrote to it.
pub(super) const BASH_PRELUDE: &str = r#"unset ACT
if [ -t 1 ]; then
  trap '' HUP
  [ -z "${SOUNDSTAGE_STEP_LOG-}" ] || exec </dev/null >>"$SOUNDSTAGE_STEP_LOG" 2>&1
fi
"#;

/// The id of the step that we add, to learn the job's outputs.
pub(super) const OUTPUTS_STEP: &str = "soundstage-outputs";

pub(super) fn declared_outputs(steps: &Steps) -> impl Iterator<Item = (&String, &Value)> {
    steps.job["outputs"].as_object().into_iter().flatten()
}

pub(super) fn workflow(order: &JobOrder, steps: &Steps, place: &Place) -> Value {
    let mut list = steps.job["steps"].as_array().cloned().unwrap_or_default();
    let quoting = env_that_may_quote_an_expression(order, steps);
    for (index, step) in list.iter_mut().enumerate() {
        start_through_bash(step.get_mut("shell"));
        let mut env = quoting.clone();
        // These commands work only if act hears them.
        if !["::set-output", "::save-state"].iter().any(|it| as_text(&step["run"]).contains(it)) {
            let file = Events::output_file(&place.folder, index);
            env.insert("SOUNDSTAGE_STEP_LOG".to_owned(), json!(file.to_string_lossy()));
        }
        if step["env"].is_null() || step["env"].is_object() {
            env.extend(step["env"].as_object().cloned().unwrap_or_default());
            step["env"] = env.into();
        }
    }
    list.extend(outputs_step(steps, place));
    let mut job = json!({"runs-on": "host", "steps": list});
    for key in ["env", "defaults"].into_iter().filter(|key| !steps.job[key].is_null()) {
        job[key] = steps.job[key].clone();
    }
    let mut workflow = steps.workflow.clone();
    for holder in [&mut job, &mut workflow] {
        start_through_bash(holder.pointer_mut("/defaults/run/shell"));
    }
    workflow["name"] = order.github["workflow"].clone();
    workflow["on"] = order.github["event_name"].clone();
    workflow["jobs"] = json!({&steps.key: job});
    workflow
}

/// act evaluates the `env` of a workflow or a job twice, and a step's once. So when a user's text holds a `${{`, each
/// step is given those variables too. That is kept for such texts, because a step's own `env` overrides `GITHUB_ENV`.
fn env_that_may_quote_an_expression(order: &JobOrder, steps: &Steps) -> Map<String, Value> {
    let is_quoted =
        json!([order.github["event"], order.variables, order.secrets]).to_string().contains("${{");
    let all = [&steps.workflow, &steps.job].into_iter().filter_map(|it| it["env"].as_object());
    let mut env: Map<_, _> = all.flatten().map(|(name, it)| (name.clone(), it.clone())).collect();
    env.retain(|_, value| {
        let text = as_text(value);
        // The second is how a value that the world filled in spells it.
        (is_quoted && text.contains("${{")) || text.contains(r"\u0024{{")
    });
    env
}

/// Any other shell gets the prelude by being started from bash.
fn start_through_bash(shell: Option<&mut Value>) {
    let Some(Value::String(shell)) = shell else { return };
    let command = match shell.as_str() {
        "sh" => "sh -e {0}",
        "python" => "python {0}",
        custom if custom.contains("{0}") => custom,
        _ => return,
    };
    *shell = format!("bash -c 'exec \"$@\"' bash {command}");
}

fn outputs_step(steps: &Steps, place: &Place) -> Option<Value> {
    let outputs = declared_outputs(steps).enumerate();
    let mut env: Map<_, _> =
        outputs.map(|(index, (_, it))| (format!("OUTPUT_{index}"), it.clone())).collect();
    let values: String = env.keys().map(|name| format!(" \"${name}\"")).collect();
    env.insert("OUTPUTS".to_owned(), json!(place.folder.join("outputs").to_string_lossy()));
    let run = format!("printf '%s\\0'{values} >\"$OUTPUTS\"");
    (!values.is_empty()).then(|| {
        json!({"id": OUTPUTS_STEP, "if": "always()", "shell": "bash", "working-directory": ".", "env": env, "run": run})
    })
}
