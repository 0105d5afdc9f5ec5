//! Licences and `.gitignore` templates.

use soundstage_world::{GitignoreTemplate, License, World};

use crate::api::{Answer, ApiError, Call, Media, Reply, Route, route};
use crate::json::{Json, object};

pub(super) const ROUTES: &[Route] = &[
    route("licenses/get-all-commonly-used", list),
    route("licenses/get", get),
    route("licenses/get-for-repo", of_repo),
    route("gitignore/get-all-templates", list_gitignores),
    route("gitignore/get-template", get_gitignore),
];

fn list(world: &mut World, call: &Call) -> Answer {
    let featured = call.query.get("featured").map(|it| it == "true");
    let licenses = License::all()
        .iter()
        .filter(|it| !it.hidden && featured.is_none_or(|wanted| wanted == it.featured));
    Ok(call.page(licenses).list(|license| call.view(world).license(license)))
}

fn get(world: &mut World, call: &Call) -> Answer {
    let license = License::with_key(call.param("license")).ok_or_else(ApiError::not_found)?;
    Ok(Reply::ok(call.view(world).full_license(license)))
}

fn of_repo(world: &mut World, call: &Call) -> Answer {
    let repo = call.repo(world)?;
    let revision = call.query.get("ref").unwrap_or(&world[repo].settings.default_branch);
    let git = world.git(call.actor, repo)?;
    let (file, license) = git.license(git.require(revision)?)?.ok_or_else(ApiError::not_found)?;
    let view = call.view(world);
    match call.media {
        Media::Html => Err(ApiError::unimplemented("the `html` media type")),
        Media::Raw => Ok(Reply::media(Media::Raw, git.blob(file.sha)?)),
        _ => Ok(Reply::ok(
            object! { ..view.file(repo, revision, &file)?, "license": view.license(license) },
        )),
    }
}

fn list_gitignores(_: &mut World, _: &Call) -> Answer {
    Ok(Reply::ok(Json::array(GitignoreTemplate::all().iter().map(|it| Json::of(&it.name)))))
}

fn get_gitignore(_: &mut World, call: &Call) -> Answer {
    let template = GitignoreTemplate::named(call.param("name")).ok_or_else(ApiError::not_found)?;
    Ok(match call.media {
        Media::Raw => Reply::media(Media::Raw, template.source),
        _ => Reply::ok(object! { "name": template.name, "source": template.source }),
    })
}
