//! Runs one job on nektos/act, in host mode.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs;

use serde_json::json;
use soundstage_core::variables::as_text;
use soundstage_process::{Command, excerpt, which};
use soundstage_world::{Conclusion, JobOrder, Steps};

use super::act_events::Events;
use super::act_workflow::{BASH_PRELUDE, declared_outputs, workflow};
use super::job::{Place, Played, Taken, Trouble, github_variables};
use super::library;
use super::log::Log;

const NO_ACT: &str = "needs act, which is not on PATH. Install it with `brew install act` or \
    `conda install -c conda-forge act`, or from https://github.com/nektos/act/releases";

/// What to do about a job that cannot run here.
pub(super) const REPLACE_IT: &str =
    "replace the workflow by a command, under the repository's `workflows`";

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
    place.set("RUNNER_ENVIRONMENT", "self-hosted");
    place.set("RUNNER_NAME", "soundstage");

    let mut events = Events::new(place.write("events.jsonl", "")?, steps, &place.folder, log)?;
    let command = command(act.into(), order, steps, actions, &place)?;
    job.report(log);
    let look = || {
        let now = job.state.world.lock().now();
        if events.read(log, now)? {
            job.report(log);
        }
        Ok(!events.is_doomed)
    };
    if let Some(played) = job.watch(order, &command, look).await?.cut_short(log) {
        return Ok(played);
    }
    let Some(has_passed) = events.is_doomed.then_some(false).or(events.has_passed) else {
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
