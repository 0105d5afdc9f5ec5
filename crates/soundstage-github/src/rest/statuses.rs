//! Commit statuses.

use soundstage_world::{Permission, RepoId, Sha, StatusReport, StatusState, World};

use crate::api::{Answer, ApiError, Call, Reply, Route, route};
use crate::json::{Json, object};

pub(super) const ROUTES: &[Route] = &[
    route("repos/create-commit-status", create),
    route("repos/list-commit-statuses-for-ref", list),
    route("repos/get-combined-status-for-ref", combined),
];

fn create(world: &mut World, call: &Call) -> Answer {
    let repo = call.repo(world)?;
    let report = StatusReport {
        state: call.body.required("state")?,
        context: call.body.optional("context")?.unwrap_or_default(),
        description: call.body.optional("description")?,
        target_url: call.body.optional("target_url")?,
    };
    let id = world.create_status(call.actor, repo, call.param("sha"), report)?;
    Ok(Reply::created(call.view(world).status(&world[id])))
}

fn list(world: &mut World, call: &Call) -> Answer {
    let (repo, sha) = commit(world, call)?;
    Ok(call.page(world.statuses(repo, sha)).list(|status| call.view(world).status(status)))
}

fn combined(world: &mut World, call: &Call) -> Answer {
    let ((repo, sha), view) = (commit(world, call)?, call.view(world));
    let latest = world.latest_statuses(repo, sha);
    let (page, url) = (call.page(&latest), format!("{}/commits/{sha}", view.repo_urls(repo).0));
    Ok(page.reply(object! {
        "state": StatusState::combined(latest.iter().map(|status| status.report.state)),
        "statuses": Json::array(page.items.iter().map(|status| view.brief_status(status))),
        "sha": sha.to_string(),
        "total_count": latest.len(),
        "repository": view.repository(repo),
        "commit_url": url,
        "url": format_args!("{url}/status"),
    }))
}

fn commit(world: &World, call: &Call) -> Result<(RepoId, Sha), ApiError> {
    let repo = call.repo(world)?;
    Ok((repo, world.reported_commit(call.actor, repo, Permission::Statuses, call.param("ref"))?))
}
