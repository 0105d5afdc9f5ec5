//! Runs one job on nektos/act, in host mode.
//!
//! act gets a workflow that holds this job alone, since it would give all jobs one token and play a job's `needs` again.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs;

use serde_json::{Value, json};
use soundstage_core::variables::as_text;
use soundstage_process::{Command, excerpt, which};
use soundstage_world::{Conclusion, JobOrder, Steps};

use super::act_events::Events;
use super::job::{Place, Played, Taken, Trouble, github_variables};
use super::library;
use super::log::Log;

const NO_ACT: &str = "needs act, which is not on PATH. Install it with `brew install act` or \
    `conda install -c conda-forge act`, or from https://github.com/nektos/act/releases";

/// What to do about a job that cannot run here.
pub(super) const REPLACE_IT: &str =
    "replace the workflow by a command, under the repository's `workflows`";

/// bash reads this first. act gives steps a terminal, which GitHub does not, and it can lose a failing step's last lines.
const BASH_PRELUDE: &str = "if [ -t 1 ] && [ -n \"${SOUNDSTAGE_STEP_LOG-}\" ]; then exec </dev/null >>\"$SOUNDSTAGE_STEP_LOG\" 2>&1; fi\n";

/// The id of the step that we add, to learn the job's outputs.
pub(super) const OUTPUTS_STEP: &str = "soundstage-outputs";

pub(super) async fn play(
    job: &Taken,
    order: &JobOrder,
    steps: &Steps,
    mut place: Place,
    log: &mut Log,
) -> Result<Played, Trouble> {
    refuse_other_machines(steps, &order.labels)?;
    let act = which("act", place.get("PATH")).ok_or(Trouble(NO_ACT.to_owned()))?;
    let actions = library::fetch(job, &steps.job["steps"], &place)?;
    place.set("ACT_DISABLE_VERSION_CHECK", "1");
    place.set("BASH_ENV", place.write("prelude.bash", BASH_PRELUDE)?);
    place.set("PAGER", "cat");

    let mut events = Events::new(place.write("events.jsonl", "")?, steps, &place.folder, log)?;
    let command = command(act.into(), order, steps, actions, &place)?;
    job.report(log);
    let look = || {
        let now = job.state.world.lock().now();
        events.read(log, now).map(|has_news| has_news.then(|| job.report(log))).map(drop)
    };
    if let Some(played) = job.watch(order, &command, look).await?.cut_short(log) {
        return Ok(played);
    }
    let Some(has_passed) = events.has_passed else {
        let said = excerpt(&command.stderr);
        let said: Vec<&str> =
            said.lines().filter(|line| !line.contains("docker connection")).collect();
        return Err(Trouble(format!("was refused by act: {}", said.join("\n"))));
    };
    let values = fs::read_to_string(place.folder.join("outputs")).unwrap_or_default();
    let outputs = declared_outputs(steps)
        .map(|(name, _)| name.clone())
        .zip(values.split('\0').map(str::to_owned));
    Ok((if has_passed { Conclusion::Success } else { Conclusion::Failure }, outputs.collect()))
}

fn refuse_other_machines(steps: &Steps, labels: &[String]) -> Result<(), Trouble> {
    let is_foreign = |label: &&String| {
        let label = label.to_lowercase();
        label.contains("windows") || (label.contains("macos") && !cfg!(target_os = "macos"))
    };
    if let Some(label) = labels.iter().find(is_foreign) {
        return Err(Trouble(format!(
            "runs on {label}, and jobs run on this machine; {REPLACE_IT}"
        )));
    }
    match ["container", "services"].into_iter().find(|key| !steps.job[key].is_null()) {
        Some(key) => {
            Err(Trouble(format!("has `{key}`, and jobs run without Docker; {REPLACE_IT}")))
        }
        None => Ok(()),
    }
}

fn declared_outputs(steps: &Steps) -> impl Iterator<Item = (&String, &Value)> {
    steps.job["outputs"].as_object().into_iter().flatten()
}

fn command(
    act: OsString,
    order: &JobOrder,
    steps: &Steps,
    actions: Vec<String>,
    place: &Place,
) -> Result<Command, Trouble> {
    let github = &order.github;
    let mut variables = github_variables(github);
    variables.insert("SHA_REF".to_owned(), as_text(&github["sha"]).into_owned());
    for name in ["GITHUB_API_URL", "GITHUB_GRAPHQL_URL"] {
        variables.insert(name.to_owned(), place.get(name).to_string_lossy().into_owned());
    }
    let mut secrets = order.secrets.clone();
    secrets.insert("GITHUB_TOKEN".to_owned(), order.token.clone());
    // act reads a file as YAML, and so as JSON, when its name says so. Its other format expands `$`.
    let file = |name: &str, values: &BTreeMap<String, String>| {
        place.write(name, &json!(values).to_string())
    };
    let empty = place.folder.join("empty");
    fs::create_dir(&empty)?;

    let mut args: Vec<OsString> = vec![as_text(&github["event_name"]).as_ref().into()];
    args.extend(["--json", "--no-cache-server", "--no-skip-checkout"].map(Into::into));
    let settings: [(&str, OsString); 9] = [
        (
            "--workflows",
            place.write("workflow.yml", &workflow(order, steps, place).to_string())?.into(),
        ),
        ("--eventpath", place.folder.join("event.json").into()),
        ("--actor", as_text(&github["actor"]).as_ref().into()),
        ("--env-file", file("env.yml", &variables)?.into()),
        ("--secret-file", file("secrets.yml", &secrets)?.into()),
        ("--var-file", file("vars.yml", &order.variables)?.into()),
        ("--platform", "host=-self-hosted".into()),
        ("--container-daemon-socket", "-".into()),
        ("--action-cache-path", place.folder.join("act").into()),
    ];
    let actions = actions.into_iter().map(|action| ("--local-repository", action.into()));
    args.extend(settings.into_iter().chain(actions).flat_map(|(flag, value)| [flag.into(), value]));
    Ok(Command {
        program: act,
        args,
        env: place.env.clone(),
        cwd: empty,
        stdout: place.folder.join("events.jsonl"),
        stderr: place.folder.join("act.txt"),
    })
}

fn workflow(order: &JobOrder, steps: &Steps, place: &Place) -> Value {
    let mut list = steps.job["steps"].as_array().cloned().unwrap_or_default();
    for (index, step) in list.iter_mut().enumerate() {
        // These commands work only if act hears them.
        let speaks_to_act =
            ["::set-output", "::save-state"].iter().any(|it| as_text(&step["run"]).contains(it));
        if !speaks_to_act && (step["env"].is_null() || step["env"].is_object()) {
            step["env"]["SOUNDSTAGE_STEP_LOG"] =
                json!(Events::output_file(&place.folder, index).to_string_lossy());
        }
    }
    let outputs = declared_outputs(steps)
        .enumerate()
        .map(|(index, (_, it))| (format!("OUTPUT_{index}"), it.clone()));
    let mut env: serde_json::Map<_, _> = outputs.collect();
    if !env.is_empty() {
        let values: String = env.keys().map(|name| format!(" \"${name}\"")).collect();
        env.insert("OUTPUTS".to_owned(), json!(place.folder.join("outputs").to_string_lossy()));
        let run = format!("printf '%s\\0'{values} >\"$OUTPUTS\"");
        list.push(json!({"id": OUTPUTS_STEP, "if": "always()", "shell": "bash", "working-directory": ".", "env": env, "run": run}));
    }
    let mut job = json!({"runs-on": "host", "steps": list});
    for key in ["env", "defaults"].into_iter().filter(|key| !steps.job[key].is_null()) {
        job[key] = steps.job[key].clone();
    }
    let mut workflow = steps.workflow.clone();
    workflow["name"] = order.github["workflow"].clone();
    workflow["on"] = order.github["event_name"].clone();
    workflow["jobs"] = json!({&steps.key: job});
    workflow
}
