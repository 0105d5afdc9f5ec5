//! Check runs and check suites.

use std::cmp::Reverse;

use http::StatusCode;
use serde::Deserialize;
use soundstage_world::{
    AppId, CheckRun, CheckRunFields, CheckStatus, CheckSuite, Permission, Timestamp, World,
};

use crate::api::{Answer, ApiError, Call, Reply, Route, route};
use crate::json::{Json, object};

pub(super) const ROUTES: &[Route] = &[
    route("checks/create", create),
    route("checks/get", get),
    route("checks/update", update),
    route("checks/list-annotations", list_annotations),
    route("checks/rerequest-run", rerequest_run),
    route("checks/list-for-ref", |world, call| {
        list_runs(world, call, &suites_of_ref(world, call)?)
    }),
    route("checks/list-for-suite", |world, call| list_runs(world, call, &[suite(world, call)?])),
    route("checks/create-suite", create_suite),
    route("checks/get-suite", get_suite),
    route("checks/list-suites-for-ref", list_suites),
    route("checks/rerequest-suite", rerequest_suite),
    route("checks/set-suites-preferences", set_preferences),
];

#[derive(PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Filter {
    Latest,
    All,
}

fn create(world: &mut World, call: &Call) -> Answer {
    let repo = call.repo(world)?;
    let fields = CheckRunFields { name: Some(call.body.required("name")?), ..fields(call)? };
    let id = world.create_check_run(call.actor, repo, call.body.required("head_sha")?, fields)?;
    Ok(Reply::created(call.view(world).check_run(&world[id])))
}

fn get(world: &mut World, call: &Call) -> Answer {
    Ok(Reply::ok(call.view(world).check_run(run(world, call)?)))
}

fn update(world: &mut World, call: &Call) -> Answer {
    let id = run(world, call)?.id;
    world.update_check_run(call.actor, id, fields(call)?)?;
    get(world, call)
}

fn list_annotations(world: &mut World, call: &Call) -> Answer {
    let run = run(world, call)?;
    let page = call.page(run.output.iter().flat_map(|output| &output.annotations));
    Ok(page.list(|annotation| call.view(world).annotation(&world[run.suite], annotation)))
}

fn rerequest_run(world: &mut World, call: &Call) -> Answer {
    world.rerequest_check_run(call.actor, run(world, call)?.id)?;
    Ok(Reply::created(Json::object()))
}

fn list_runs(world: &World, call: &Call, suites: &[&CheckSuite]) -> Answer {
    let (name, status) =
        (call.query.get("check_name"), call.query.choice::<CheckStatus>("status")?);
    let all = call.query.choice("filter")? == Some(Filter::All);
    let mut runs: Vec<_> =
        suites.iter().flat_map(|suite| world.check_runs(suite.id, all)).collect();
    runs.retain(|run| {
        name.is_none_or(|name| run.name == name) && status.is_none_or(|it| run.status == it)
    });
    runs.sort_by_key(|run| Reverse(run.id));
    let page = call.page(&runs);
    let items = Json::array(page.items.iter().map(|run| call.view(world).check_run(run)));
    Ok(page.reply(object! { "total_count": runs.len(), "check_runs": items }))
}

fn create_suite(world: &mut World, call: &Call) -> Answer {
    let (repo, sha) = (call.repo(world)?, call.body.required("head_sha")?);
    let (id, is_new) = world.create_check_suite(call.actor, repo, sha)?;
    let reply = Reply::created(call.view(world).check_suite(&world[id])?);
    Ok(if is_new { reply } else { reply.with_status(StatusCode::OK) })
}

fn get_suite(world: &mut World, call: &Call) -> Answer {
    Ok(Reply::ok(call.view(world).check_suite(suite(world, call)?)?))
}

fn list_suites(world: &mut World, call: &Call) -> Answer {
    let mut suites = suites_of_ref(world, call)?;
    if let Some(name) = call.query.get("check_name") {
        suites.retain(|suite| world.check_runs(suite.id, false).any(|run| run.name == name));
    }
    let page = call.page(&suites);
    let items = page.items.iter().map(|suite| call.view(world).check_suite(suite));
    let items = Json::array(items.collect::<Result<Vec<_>, _>>()?);
    Ok(page.reply(object! { "total_count": suites.len(), "check_suites": items }))
}

fn rerequest_suite(world: &mut World, call: &Call) -> Answer {
    world.rerequest_check_suite(call.actor, suite(world, call)?.id)?;
    Ok(Reply::created(Json::object()))
}

fn set_preferences(world: &mut World, call: &Call) -> Answer {
    #[derive(Deserialize)]
    struct Preference {
        app_id: u64,
        setting: bool,
    }
    let repo = call.repo(world)?;
    let given: Vec<Preference> = call.body.optional("auto_trigger_checks")?.unwrap_or_default();
    let given: Vec<_> = given.iter().map(|it| (AppId(it.app_id), it.setting)).collect();
    world.set_suite_preferences(call.actor, repo, &given)?;
    let all = world.suite_preferences(repo).into_iter();
    let all = Json::array(all.map(|(app, setting)| object! { "app_id": app, "setting": setting }));
    Ok(Reply::ok(object! {
        "preferences": object! { "auto_trigger_checks": all },
        "repository": call.view(world).repository(repo),
    }))
}

fn fields(call: &Call) -> Result<CheckRunFields, ApiError> {
    let time = |name| {
        let read =
            |text: &str| text.parse::<Timestamp>().map_err(|_| ApiError::invalid(name, text));
        call.body.optional(name)?.map(read).transpose()
    };
    Ok(CheckRunFields {
        name: call.body.optional("name")?,
        status: call.body.optional("status")?,
        conclusion: call.body.optional("conclusion")?,
        details_url: call.body.optional("details_url")?,
        external_id: call.body.optional("external_id")?,
        started_at: time("started_at")?,
        completed_at: time("completed_at")?,
        output: call.body.optional("output")?,
        actions: call.body.optional("actions")?,
    })
}

fn run<'a>(world: &'a World, call: &Call) -> Result<&'a CheckRun, ApiError> {
    let (repo, run) = (call.repo(world)?, world.check_run(call.actor, call.id("check_run_id")?)?);
    (world[run.suite].repo == repo).then_some(run).ok_or_else(ApiError::not_found)
}

fn suite<'a>(world: &'a World, call: &Call) -> Result<&'a CheckSuite, ApiError> {
    let repo = call.repo(world)?;
    let suite = world.check_suite(call.actor, call.id("check_suite_id")?)?;
    (suite.repo == repo).then_some(suite).ok_or_else(ApiError::not_found)
}

fn suites_of_ref<'a>(world: &'a World, call: &Call) -> Result<Vec<&'a CheckSuite>, ApiError> {
    let (repo, app) = (call.repo(world)?, call.query.number("app_id"));
    let sha = world.reported_commit(call.actor, repo, Permission::Checks, call.param("ref"))?;
    Ok(world.check_suites(repo, sha).filter(|it| app.is_none_or(|app| it.app.0 == app)).collect())
}
