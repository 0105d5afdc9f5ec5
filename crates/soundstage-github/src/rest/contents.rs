//! Files and folders, and commits that change one file.

use base64::prelude::*;
use http::StatusCode;
use serde::Deserialize;
use soundstage_world::{Entry, EntryKind, FileEdit, Identity, RepoId, Timestamp, World};

use crate::api::{Answer, ApiError, Call, Media, Reply, Route, route};
use crate::json::{Json, object};

pub(super) const ROUTES: &[Route] = &[
    route("repos/get-content", get),
    route("repos/get-readme", readme),
    route("repos/get-readme-in-directory", readme),
    route("repos/create-or-update-file-contents", put),
    route("repos/delete-file", delete),
];

/// GitHub lists no more of a folder.
const MAX_ENTRIES: usize = 1000;

/// Where GitHub looks for a repository's README, in order.
const README_FOLDERS: &[&str] = &[".github", "", "docs"];

fn get(world: &mut World, call: &Call) -> Answer {
    let repo = call.repo(world)?;
    let entry = world.contents(call.actor, repo, call.query.get("ref"), call.param("path"))?;
    if entry.kind != EntryKind::Folder {
        return file(world, call, repo, &entry);
    }
    let render = |entry: &Entry| call.view(world).entry(repo, revision(world, call, repo), entry);
    let children =
        Json::array(world[repo].git.children(&entry)?.iter().take(MAX_ENTRIES).map(render));
    Ok(Reply::ok(if call.media == Media::Object {
        object! { ..render(&entry), "entries": children }
    } else {
        children
    }))
}

fn readme(world: &mut World, call: &Call) -> Answer {
    let (repo, reference) = (call.repo(world)?, call.query.get("ref"));
    // A missing ref or permission is an error of its own, where a missing folder is only passed over.
    world.contents(call.actor, repo, reference, "")?;
    let named = call.optional_param("dir").filter(|folder| !folder.is_empty());
    let folders = named.as_ref().map_or(README_FOLDERS, std::slice::from_ref);
    let folders = folders
        .iter()
        .filter_map(|folder| world.contents(call.actor, repo, reference, folder).ok());
    for folder in folders.filter(|folder| folder.kind == EntryKind::Folder) {
        let readmes = world[repo].git.children(&folder)?.into_iter().filter(is_readme);
        if let Some(entry) =
            readmes.min_by_key(|entry| (!entry.name().ends_with(".md"), entry.name().len()))
        {
            return file(world, call, repo, &entry);
        }
    }
    Err(ApiError::not_found())
}

fn is_readme(entry: &Entry) -> bool {
    entry.kind.is_blob()
        && entry.name().split('.').next().is_some_and(|stem| stem.eq_ignore_ascii_case("readme"))
}

fn file(world: &World, call: &Call, repo: RepoId, entry: &Entry) -> Answer {
    match call.media {
        _ if entry.kind == EntryKind::Submodule => Err(ApiError::unimplemented("submodules")),
        Media::Html => Err(ApiError::unimplemented("the `html` media type")),
        Media::Raw => Ok(Reply::media(Media::Raw, world[repo].git.blob(entry.sha)?)),
        _ => Ok(Reply::ok(call.view(world).file(repo, revision(world, call, repo), entry)?)),
    }
}

fn revision<'a>(world: &'a World, call: &'a Call, repo: RepoId) -> &'a str {
    call.query.get("ref").unwrap_or(&world[repo].settings.default_branch)
}

fn put(world: &mut World, call: &Call) -> Answer {
    let repo = call.repo(world)?;
    let encoded: String = call.body.required::<&str>("content")?.split_ascii_whitespace().collect();
    let content = BASE64_STANDARD
        .decode(encoded)
        .map_err(|_| ApiError::new(422, "content is not valid Base64"))?;
    edit(world, call, repo, Some(content))
}

fn delete(world: &mut World, call: &Call) -> Answer {
    edit(world, call, call.repo(world)?, None)
}

fn edit(world: &mut World, call: &Call, repo: RepoId, content: Option<Vec<u8>>) -> Answer {
    let branch: Option<String> = call.body.optional("branch")?;
    let edit = FileEdit {
        path: call.param("path").to_owned(),
        content,
        sha: call.body.optional("sha")?,
        message: call.body.required("message")?,
        branch: branch
            .as_ref()
            .map(|branch| branch.strip_prefix("refs/heads/").unwrap_or(branch).to_owned()),
        author: identity(world, call, "author")?,
        committer: identity(world, call, "committer")?,
    };
    let edited = world.edit_file(call.actor, repo, edit)?;
    let (view, branch) =
        (call.view(world), branch.as_ref().unwrap_or(&world[repo].settings.default_branch));
    let body = object! {
        "content": Json::nullable(edited.entry.map(|entry| view.entry(repo, branch, &entry))),
        "commit": view.git_commit(repo, edited.commit)?,
    };
    Ok(Reply::json(if edited.created { StatusCode::CREATED } else { StatusCode::OK }, body))
}

/// The author or committer that a body names.
fn identity(world: &World, call: &Call, member: &str) -> Result<Option<Identity>, ApiError> {
    #[derive(Deserialize)]
    struct Given {
        name: String,
        email: String,
        date: Option<Timestamp>,
    }
    let given = call.body.optional(member)?;
    Ok(given.map(|Given { name, email, date }| Identity {
        name,
        email,
        date: date.unwrap_or(world.now()),
    }))
}
