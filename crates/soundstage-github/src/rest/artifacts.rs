//! The artifacts of workflow runs.

use soundstage_world::{Artifact, Direction, RunId, World};

use super::runs::run;
use crate::api::{Answer, ApiError, Call, Reply, Route, route};
use crate::json::{Json, object};

pub(super) const ROUTES: &[Route] = &[
    route("actions/list-artifacts-for-repo", |world, call| list(world, call, None)),
    route("actions/list-workflow-run-artifacts", |world, call| {
        list(world, call, Some(run(world, call)?.id))
    }),
    route("actions/get-artifact", |world, call| {
        Ok(Reply::ok(call.view(world).artifact(artifact(world, call)?)))
    }),
    route("actions/download-artifact", download),
    route("actions/delete-artifact", delete),
];

fn list(world: &World, call: &Call, run: Option<RunId>) -> Answer {
    let (mut all, name) = (world.artifacts(call.actor, call.repo(world)?)?, call.query.get("name"));
    all.retain(|it| run.is_none_or(|run| it.run == run) && name.is_none_or(|name| it.name == name));
    call.query.sort(&mut all, Direction::Desc, |it| it.id);
    let page = call.page(&all);
    let items = Json::array(page.items.iter().map(|it| call.view(world).artifact(it)));
    Ok(page.reply(object! { "total_count": all.len(), "artifacts": items }))
}

fn download(world: &mut World, call: &Call) -> Answer {
    let id = artifact(world, call)?.id;
    if call.param("archive_format") != "zip" {
        return Err(ApiError::not_found());
    }
    world.download_artifact(call.actor, id)?;
    Ok(Reply::redirect(&call.view(world).links().object(&format!("artifacts/{id}"))))
}

fn delete(world: &mut World, call: &Call) -> Answer {
    world.delete_artifact(call.actor, artifact(world, call)?.id)?;
    Ok(Reply::no_content())
}

fn artifact<'a>(world: &'a World, call: &Call) -> Result<&'a Artifact, ApiError> {
    let (repo, artifact) =
        (call.repo(world)?, world.artifact(call.actor, call.id("artifact_id")?)?);
    (world[artifact.run].repo == repo).then_some(artifact).ok_or_else(ApiError::not_found)
}
