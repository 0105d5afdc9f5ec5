//! Releases and their assets.

use soundstage_world::{AssetId, NotesRequest, ReleaseFields, ReleaseId, Upload, World};

use crate::api::{Answer, ApiError, Call, Reply, Route, route};
use crate::json::object;

pub(super) const ROUTES: &[Route] = &[
    route("repos/list-releases", list),
    route("repos/get-release", get),
    route("repos/get-release-by-tag", get_by_tag),
    route("repos/get-latest-release", get_latest),
    route("repos/create-release", create),
    route("repos/update-release", update),
    route("repos/delete-release", delete),
    route("repos/generate-release-notes", generate_notes),
    route("repos/list-release-assets", list_assets),
    route("repos/get-release-asset", get_asset),
    route("repos/upload-release-asset", upload_asset),
    route("repos/update-release-asset", update_asset),
    route("repos/delete-release-asset", delete_asset),
    // Nothing can make an attestation, and for a subject without one GitHub gives no empty list.
    route("repos/list-attestations", |_, _| Err(ApiError::not_found())),
];

fn list(world: &mut World, call: &Call) -> Answer {
    let releases = world.releases(call.actor, call.repo(world)?)?;
    Ok(call.page(releases).list(|release| call.view(world).release(release)))
}

fn get(world: &mut World, call: &Call) -> Answer {
    Ok(Reply::ok(call.view(world).release(&world[named(world, call)?])))
}

fn get_by_tag(world: &mut World, call: &Call) -> Answer {
    let release = world.release_by_tag(call.actor, call.repo(world)?, call.param("tag"))?;
    Ok(Reply::ok(call.view(world).release(release)))
}

fn get_latest(world: &mut World, call: &Call) -> Answer {
    let latest = world.latest_release(call.repo(world)?).ok_or_else(ApiError::not_found)?;
    Ok(Reply::ok(call.view(world).release(world.release_by_id(call.actor, latest.id)?)))
}

fn create(world: &mut World, call: &Call) -> Answer {
    let repo = call.repo(world)?;
    let fields = ReleaseFields { tag: Some(call.body.required("tag_name")?), ..fields(call)? };
    let generate_notes = call.body.optional("generate_release_notes")?.unwrap_or(false);
    let release = world.create_release(call.actor, repo, fields, generate_notes)?;
    Ok(Reply::created(call.view(world).release(&world[release])))
}

fn update(world: &mut World, call: &Call) -> Answer {
    world.update_release(call.actor, named(world, call)?, &fields(call)?)?;
    get(world, call)
}

fn delete(world: &mut World, call: &Call) -> Answer {
    world.delete_release(call.actor, named(world, call)?)?;
    Ok(Reply::no_content())
}

fn generate_notes(world: &mut World, call: &Call) -> Answer {
    let repo = call.repo(world)?;
    let text =
        |name| Ok::<_, ApiError>(call.body.optional(name)?.filter(|it: &String| !it.is_empty()));
    let request = NotesRequest {
        tag: call.body.required("tag_name")?,
        target: text("target_commitish")?,
        previous_tag: text("previous_tag_name")?,
        configuration: text("configuration_file_path")?,
    };
    let notes = world.release_notes(call.actor, repo, &request)?;
    Ok(Reply::ok(object! { "name": request.tag, "body": notes }))
}

fn list_assets(world: &mut World, call: &Call) -> Answer {
    let assets = &world[named(world, call)?].assets;
    Ok(call.page(assets).list(|asset| call.view(world).asset(&world[*asset])))
}

fn get_asset(world: &mut World, call: &Call) -> Answer {
    let (asset, view) = (&world[named_asset(world, call)?], call.view(world));
    if call.header("accept").is_some_and(|accept| accept.contains("application/octet-stream")) {
        return Ok(Reply::redirect(&view.links().asset(asset)));
    }
    Ok(Reply::ok(view.asset(asset)))
}

fn upload_asset(world: &mut World, call: &Call) -> Answer {
    let release = named(world, call)?;
    let upload = Upload {
        name: call
            .query
            .get("name")
            .ok_or_else(|| ApiError::new(400, "Invalid name for request"))?,
        label: call.query.get("label").unwrap_or_default(),
        content_type: call.header("content-type").unwrap_or_default(),
        bytes: &call.body.bytes,
    };
    let asset = world.upload_asset(call.actor, release, upload)?;
    Ok(Reply::created(call.view(world).asset(&world[asset])))
}

fn update_asset(world: &mut World, call: &Call) -> Answer {
    let asset = named_asset(world, call)?;
    if call.body.optional::<&str>("state")?.is_some_and(|state| state != "uploaded") {
        return Err(ApiError::unimplemented("`state`"));
    }
    let (name, label) = (call.body.optional("name")?, call.body.optional("label")?);
    world.update_asset(call.actor, asset, name, label)?;
    Ok(Reply::ok(call.view(world).asset(&world[asset])))
}

fn delete_asset(world: &mut World, call: &Call) -> Answer {
    world.delete_asset(call.actor, named_asset(world, call)?)?;
    Ok(Reply::no_content())
}

fn fields(call: &Call) -> Result<ReleaseFields, ApiError> {
    Ok(ReleaseFields {
        tag: call.body.optional("tag_name")?,
        target: call.body.optional("target_commitish")?,
        name: call.body.optional("name")?,
        body: call.body.optional("body")?,
        draft: call.body.optional("draft")?,
        prerelease: call.body.optional("prerelease")?,
        make_latest: call.body.optional("make_latest")?,
        discussion_category: call.body.optional("discussion_category_name")?,
    })
}

fn named(world: &World, call: &Call) -> Result<ReleaseId, ApiError> {
    Ok(world.release(call.actor, call.repo(world)?, call.id("release_id")?)?.id)
}

fn named_asset(world: &World, call: &Call) -> Result<AssetId, ApiError> {
    Ok(world.asset(call.actor, call.repo(world)?, call.id("asset_id")?)?.id)
}
