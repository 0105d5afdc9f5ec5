//! `workflow`: a dispatch, and the run that it starts.

use http::Method;
use serde_json::{Value, json};
use soundstage_core::failure::Failure;
use soundstage_core::matchers::Matcher;
use soundstage_core::variables::as_text;
use soundstage_scenario::Dispatch;

use super::action::{Context, LARGEST_OUTPUT};
use super::api::call_github;
use crate::worker::judge::Output;
use crate::worker::stage::Stage;

/// How much of the log a failure shows.
const LAST_LINES: usize = 30;

pub(super) async fn perform(
    dispatch: &Dispatch,
    stage: &Stage,
    context: &Context<'_>,
) -> Result<Output, Failure> {
    let variables = context.variables;
    let ask = async |method: Method, path: String, body: Option<Value>| {
        let response = call_github(stage, context, method.clone(), &path, body.as_ref()).await?;
        let (status, text) = (response.status(), String::from_utf8_lossy(response.body()));
        // An older Enterprise Server answers a dispatch with nothing.
        if status == 204 {
            return Ok(Value::Null);
        }
        serde_json::from_str::<Value>(&text).ok().filter(|_| status.is_success()).ok_or_else(|| {
            let status = status.as_u16();
            Failure::assertion(format!(
                "expected the workflow to run, but {method} {path} answered {status}"
            ))
            .seen(&text)
        })
    };
    let named = dispatch.repo.as_ref().map(|repo| repo.render(variables)).transpose()?;
    let repo = named.or_else(|| stage.repo.clone()).or_else(|| stage.only_repo.clone());
    let repo =
        repo.ok_or_else(|| Failure::setup("`workflow` needs `repo`, as there is no workspace"))?;
    let reference = match &dispatch.reference {
        Some(reference) => reference.render(variables)?.into(),
        None => ask(Method::GET, format!("/repos/{repo}"), None).await?["default_branch"].take(),
    };
    let inputs = dispatch
        .inputs
        .iter()
        .map(|(name, value)| Ok((name.clone(), as_text(&value.render(variables)?).into_owned())));
    let inputs = inputs.collect::<Result<Value, Failure>>()?;
    let file = dispatch.file.render(variables)?;
    let file = file.rsplit('/').next().unwrap_or_default();

    let path = format!("/repos/{repo}/actions/workflows/{file}/dispatches");
    let body = json!({"ref": reference, "inputs": inputs, "return_run_details": true});
    let id = ask(Method::POST, path, Some(body)).await?["workflow_run_id"].as_u64();
    let id =
        id.ok_or_else(|| Failure::setup("GitHub did not say which run the dispatch started"))?;
    let ending = stage.github.finished_log(id, LARGEST_OUTPUT);
    let log = context.deadline.bound(ending, "waiting for the run to end").await.map_err(
        |mut failure| {
            let job = stage.github.local().and_then(|github| github.running_job());
            failure.message.extend(job.map(|job| format!(": {job}")));
            failure
        },
    )??;

    let mut run = ask(Method::GET, format!("/repos/{repo}/actions/runs/{id}"), None).await?;
    context.save("log.txt", &log)?;
    let judges_conclusion = |check: &Matcher| matches!(check, Matcher::Jq(program) if program.value.0.contains(".conclusion"));
    if run["conclusion"] != "success" && !context.step.expect.output.iter().any(judges_conclusion) {
        let mut lines: Vec<&str> = log.lines().collect();
        // Steps that clean up go on printing after the one that failed.
        if let Some(last) = lines.iter().rposition(|line| line.starts_with("##[error]")) {
            lines.truncate(last + 1);
        }
        let failure = Failure::assertion(format!(
            "expected {file} to succeed, but its conclusion is {}",
            as_text(&run["conclusion"])
        ));
        return Err(failure.seen(&lines[lines.len().saturating_sub(LAST_LINES)..].join("\n")));
    }
    run["log"] = log.into();
    Ok(Output::new("the run", run.to_string()))
}
