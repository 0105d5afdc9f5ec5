//! `api`: a call by the harness, to GitHub or to a service.

use bytes::Bytes;
use http::{Method, Response};
use serde_json::Value;
use soundstage_core::failure::Failure;
use soundstage_core::matchers::Matcher;
use soundstage_core::variables::as_text;
use soundstage_scenario::Api;

use super::action::Context;
use crate::live::next_page;
use crate::worker::judge::Output;
use crate::worker::local_http::Url;
use crate::worker::stage::{Stage, cannot};

pub(super) async fn perform(
    api: &Api,
    stage: &mut Stage,
    context: &Context<'_>,
) -> Result<Output, Failure> {
    let Context { step, variables, deadline, .. } = *context;
    let request = api.request.render(variables)?;
    let (method, path) = parse(&request)
        .ok_or_else(|| Failure::setup(format!("`{request}` is not METHOD /path")))?;
    let body = api.body.as_ref().map(|body| body.render(variables)).transpose()?;
    let own_url = variables.get("GITHUB_API_URL").map(as_text).unwrap_or_default();
    let is_service = path.starts_with("http://") && !path.starts_with(&format!("{own_url}/"));
    let body = body.as_ref();
    if is_service {
        stage.review.disturb();
    }
    let call = async |path: &str| {
        if is_service {
            deadline
                .bound(call_service(method.clone(), path, body), "waiting for the answer")
                .await?
        } else {
            call_github(stage, context, method.clone(), path, body).await
        }
    };

    let mut response = call(path).await?;
    let follows = method == Method::GET
        && !path.split(['?', '&']).skip(1).any(|pair| pair.starts_with("page="));
    let mut joined: Option<Value> = None;
    while let Some(next) = next_page(&response).filter(|_| follows) {
        joined = Some(join(joined, &response)?);
        response = call(&next).await?;
    }
    let text = match joined {
        Some(_) if response.status().is_success() => join(joined, &response)?.to_string(),
        _ => String::from_utf8_lossy(response.body()).into_owned(),
    };
    context.save("response.txt", &text)?;

    context.check_status(
        response.status().as_u16(),
        if is_service { path } else { "GitHub" },
        &text,
    )?;
    // GraphQL refuses inside a 200, which a step that does not look for errors would take for success.
    let is_graphql = path.ends_with("/graphql") && method == Method::POST;
    if is_graphql
        && !step.expect.output.iter().any(could_expect_errors)
        && serde_json::from_str::<Value>(&text).is_ok_and(|answer| answer.get("errors").is_some())
    {
        return Err(Failure::assertion("expected a GraphQL answer with no errors").seen(&text));
    }
    Ok(Output::new("the response", text))
}

/// A call as the step's actor.
pub(super) async fn call_github(
    stage: &Stage,
    context: &Context<'_>,
    method: Method,
    path: &str,
    body: Option<&Value>,
) -> Result<Response<Bytes>, Failure> {
    let answer = stage.github.call(&context.scope.actor, method, path, body);
    context.deadline.bound(answer, "waiting for GitHub").await?
}

/// No token is sent.
async fn call_service(
    method: Method,
    url: &str,
    body: Option<&Value>,
) -> Result<Response<Bytes>, Failure> {
    let target = Url::parse(url)?;
    if !target.is_local() {
        return Err(Failure::setup(format!(
            "`api` reaches GitHub and the case's own services, not {url}"
        )));
    }
    target
        .send(method, body)
        .await
        .map_err(|reason| Failure::assertion(format!("expected an answer, but {reason}")))
}

fn could_expect_errors(check: &Matcher) -> bool {
    match check {
        Matcher::Jq(program) => program.value.0.contains("errors"),
        Matcher::Lacks(_) => false,
        Matcher::Equals(_) | Matcher::Contains(_) | Matcher::Matches(_) => true,
    }
}

fn parse(request: &str) -> Option<(Method, &str)> {
    let (method, path) = request.trim().split_once(char::is_whitespace)?;
    let path = Some(path.trim_start())
        .filter(|path| ["/", "http://", "https://"].iter().any(|start| path.starts_with(start)))?;
    Some((method.to_ascii_uppercase().parse().ok()?, path))
}

/// Adds a page to those before it: a list, or the lists inside an object.
fn join(earlier: Option<Value>, response: &Response<Bytes>) -> Result<Value, Failure> {
    let page: Value = serde_json::from_slice(response.body())
        .map_err(cannot("join the pages of the response"))?;
    Ok(match (earlier, page) {
        (Some(Value::Array(mut all)), Value::Array(more)) => {
            all.extend(more);
            Value::Array(all)
        }
        (Some(Value::Object(mut all)), Value::Object(more)) => {
            for (key, more) in more {
                // A list that every page repeats, such as a commit's parents, is not the one that is paged.
                if let (Some(Value::Array(list)), Value::Array(more)) = (all.get_mut(&key), more)
                    && *list != more
                {
                    list.extend(more);
                }
            }
            Value::Object(all)
        }
        (_, page) => page,
    })
}
