//! Files and folders, and commits that change one file.

use base64::prelude::*;
use http::StatusCode;
use serde::Deserialize;
use soundstage_world::{Entry, EntryKind, FileEdit, Identity, Prose, RepoId, Timestamp, World};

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

/// GitHub serves no larger file here, in any form.
const MAX_FILE: usize = 100 << 20;

fn get(world: &mut World, call: &Call) -> Answer {
    let repo = call.repo(world)?;
    let entry = world.contents(call.actor, repo, call.query.get("ref"), call.param("path"))?;
    if entry.kind != EntryKind::Folder {
        return file(world, call, repo, entry);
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
    let repo = call.repo(world)?;
    world.contents(call.actor, repo, call.query.get("ref"), "")?;
    let (git, folder) = (&world[repo].git, call.optional_param("dir").unwrap_or_default());
    let readme = git.readme(git.require(revision(world, call, repo))?, folder.trim_matches('/'))?;
    file(world, call, repo, readme.ok_or_else(ApiError::not_found)?)
}

fn file(world: &World, call: &Call, repo: RepoId, entry: Entry) -> Answer {
    let (git, revision) = (&world[repo].git, revision(world, call, repo));
    let entry = git.follow_link(git.require(revision)?, entry)?;
    match call.media {
        _ if entry.size > MAX_FILE => {
            Err(ApiError::new(403, "This API returns blobs up to 100 MB in size."))
        }
        _ if entry.kind == EntryKind::Submodule => {
            Ok(Reply::ok(call.view(world).submodule(repo, revision, &entry)))
        }
        Media::Html if entry.path.ends_with(".md") || entry.path.ends_with(".markdown") => {
            let markdown = String::from_utf8_lossy(&git.blob(entry.sha)?).into_owned();
            let html = world.markdown_html(call.actor, &markdown, Prose::Document);
            Ok(Reply::media(
                Media::Html,
                format!("<article class=\"markdown-body\">{html}</article>"),
            ))
        }
        Media::Html => Err(ApiError::unimplemented("the `html` media type, beyond Markdown,")),
        Media::Raw => Ok(Reply::media(Media::Raw, git.blob(entry.sha)?)),
        _ => Ok(Reply::ok(call.view(world).file(repo, revision, &entry)?)),
    }
}

fn revision<'a>(world: &'a World, call: &'a Call, repo: RepoId) -> &'a str {
    call.query.get("ref").unwrap_or(&world[repo].settings.default_branch)
}

fn put(world: &mut World, call: &Call) -> Answer {
    let repo = call.repo(world)?;
    edit(world, call, repo, Some(decode(call.body.required("content")?)?))
}

/// Reads Base64, which may be broken into lines.
pub(super) fn decode(content: &str) -> Result<Vec<u8>, ApiError> {
    BASE64_STANDARD
        .decode(content.split_ascii_whitespace().collect::<String>())
        .map_err(|_| ApiError::new(422, "content is not valid Base64"))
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
pub(super) fn identity(
    world: &World,
    call: &Call,
    member: &str,
) -> Result<Option<Identity>, ApiError> {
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
