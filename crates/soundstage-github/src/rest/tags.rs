//! The list of tags, and source archives.

use std::cmp::Reverse;

use soundstage_world::{World, version_key};

use crate::api::{Answer, Call, Reply, Route, route};

pub(super) const ROUTES: &[Route] = &[
    route("repos/list-tags", list),
    route("repos/download-tarball-archive", |world, call| archive(world, call, "tarball")),
    route("repos/download-zipball-archive", |world, call| archive(world, call, "zipball")),
];

const TAGS: &str = "refs/tags/";

/// The highest version comes first. A tag that leads to no commit is left out.
fn list(world: &mut World, call: &Call) -> Answer {
    let repo = call.repo(world)?;
    let git = world.git(call.actor, repo)?;
    let mut tags = git.refs(TAGS)?;
    tags.sort_by_cached_key(|tag| Reverse((version_key(&tag.name), tag.name.clone())));
    let tags = tags.iter().filter_map(|tag| Some((&tag.name, git.resolve(&tag.name)?)));
    Ok(call.page(tags).list(|(name, sha)| call.view(world).tag(repo, &name[TAGS.len()..], sha)))
}

fn archive(world: &World, call: &Call, form: &str) -> Answer {
    let repo = call.repo(world)?;
    world.git(call.actor, repo)?;
    Ok(Reply::redirect(&call.view(world).links().legacy_archive(repo, form, call.param("ref"))?))
}
