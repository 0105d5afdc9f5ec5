//! The git database: blobs, trees, commits and annotated tags.

use serde::Deserialize;
use soundstage_world::{
    EntryKind, Git, Identity, NewCommit, NewTag, ObjectKind, RepoId, Sha, Timestamp, TreeItem,
    World, parse_sha,
};

use super::contents::{decode, identity};
use crate::api::{Answer, ApiError, Call, Input, Media, Reply, Route, route};
use crate::json::Json;

pub(super) const ROUTES: &[Route] = &[
    route("git/get-blob", get_blob),
    route("git/create-blob", create_blob),
    route("git/get-tree", get_tree),
    route("git/create-tree", create_tree),
    route("git/get-commit", get_commit),
    route("git/create-commit", create_commit),
    route("git/get-tag", get_tag),
    route("git/create-tag", create_tag),
];

/// GitHub lists no more of a tree.
const MAX_ENTRIES: usize = 100_000;

fn get_blob(world: &mut World, call: &Call) -> Answer {
    let (repo, git) = database(world, call)?;
    let sha = parse_sha(call.param("file_sha")).ok_or_else(|| ApiError::not_a_sha("sha"))?;
    if call.media == Media::Raw {
        return Ok(Reply::media(Media::Raw, git.blob(sha)?));
    }
    Ok(Reply::ok(call.view(world).blob(repo, sha)?))
}

fn create_blob(world: &mut World, call: &Call) -> Answer {
    let (repo, content) = (call.repo(world)?, call.body.required::<&str>("content")?);
    let bytes = match call.body.optional("encoding")?.unwrap_or("utf-8") {
        "base64" => decode(content)?,
        text if text.eq_ignore_ascii_case("utf-8") || text == "utf8" => content.into(),
        _ => return Err(ApiError::new(422, "encoding must be 'utf-8' or 'base64'")),
    };
    let sha = world.create_blob(call.actor, repo, &bytes)?;
    Ok(Reply::created(call.view(world).git_object(repo, ObjectKind::Blob, sha)))
}

fn get_tree(world: &mut World, call: &Call) -> Answer {
    // Any value asks for recursion, even `0` and `false`.
    let recursive = call.query.get("recursive").is_some();
    tree(world, call, call.param("tree_sha"), recursive).map(Reply::ok)
}

fn create_tree(world: &mut World, call: &Call) -> Answer {
    let repo = call.repo(world)?;
    let items = call.body.items("tree")?.iter().map(tree_item).collect::<Result<Vec<_>, _>>()?;
    let base = call.body.optional::<&str>("base_tree")?.filter(|base| !base.is_empty());
    let sha = world.create_tree(call.actor, repo, base, &items)?;
    tree(world, call, &sha.to_string(), false).map(Reply::created)
}

fn tree(world: &World, call: &Call, name: &str, recursive: bool) -> Result<Json, ApiError> {
    let (repo, git) = database(world, call)?;
    let root = git.folder(name).ok_or_else(ApiError::not_found)?;
    let entries =
        if recursive { git.descendants(&root, MAX_ENTRIES + 1)? } else { git.children(&root)? };
    let shown = &entries[..entries.len().min(MAX_ENTRIES)];
    Ok(call.view(world).tree(repo, root.sha, shown, shown.len() < entries.len()))
}

fn tree_item(item: &Input) -> Result<(String, TreeItem), ApiError> {
    let refuse = |message| Err(ApiError::new(422, message));
    let Some(path) = item.optional("path")? else { return refuse("Must supply a valid tree.path") };
    let kind = match item.optional("mode")? {
        Some("100644") => EntryKind::File,
        Some("100755") => EntryKind::Executable,
        Some("120000") => EntryKind::Symlink,
        Some("040000") => EntryKind::Folder,
        Some("160000") => EntryKind::Submodule,
        _ => return refuse("Must supply a valid tree.mode"),
    };
    let stated = item.optional::<ObjectKind>("type")?;
    let item = match (item.nullable("sha")?, item.optional("content")?) {
        (Some(None), None) => TreeItem::Removed,
        _ if stated.is_some_and(|stated| stated != kind.object()) => {
            return refuse("tree.type does not match tree.mode");
        }
        (Some(Some(sha)), None) => TreeItem::Object(kind, sha),
        (None | Some(None), Some(text)) => TreeItem::Text(kind, text),
        _ => {
            return refuse(
                "Must supply either tree.sha or tree.content. Request will be rejected if both are present.",
            );
        }
    };
    Ok((path, item))
}

fn get_commit(world: &mut World, call: &Call) -> Answer {
    let (repo, _) = database(world, call)?;
    Ok(Reply::ok(call.view(world).git_commit(repo, full_sha(call, "commit_sha")?)?))
}

fn create_commit(world: &mut World, call: &Call) -> Answer {
    #[derive(Default, Deserialize)]
    struct Committer {
        name: Option<String>,
        email: Option<String>,
        date: Option<Timestamp>,
    }
    let repo = call.repo(world)?;
    let author = identity_or_caller(world, call, "author")?;
    let Committer { name, email, date } = call.body.optional("committer")?.unwrap_or_default();
    let new = NewCommit {
        message: call.body.required("message")?,
        tree: call.body.sha("tree")?,
        parents: call.body.optional("parents")?.unwrap_or_default(),
        committer: Identity {
            name: name.unwrap_or_else(|| author.name.clone()),
            email: email.unwrap_or_else(|| author.email.clone()),
            date: date.unwrap_or(author.date),
        },
        author,
        signature: call.body.optional("signature")?,
    };
    let sha = world.create_commit(call.actor, repo, &new)?;
    Ok(Reply::created(call.view(world).git_commit(repo, sha)?))
}

fn get_tag(world: &mut World, call: &Call) -> Answer {
    let (repo, git) = database(world, call)?;
    Ok(Reply::ok(call.view(world).git_tag(repo, &git.tag(full_sha(call, "tag_sha")?)?)))
}

fn create_tag(world: &mut World, call: &Call) -> Answer {
    let repo = call.repo(world)?;
    let new = NewTag {
        name: call.body.required("tag")?,
        message: call.body.required("message")?,
        target: call.body.sha("object")?,
        kind: call.body.required("type")?,
        tagger: identity_or_caller(world, call, "tagger")?,
    };
    let tag = world[repo].git.tag(world.create_tag(call.actor, repo, &new)?)?;
    Ok(Reply::created(call.view(world).git_tag(repo, &tag)))
}

fn database<'a>(world: &'a World, call: &Call) -> Result<(RepoId, &'a Git), ApiError> {
    let repo = call.repo(world)?;
    let git = world.git(call.actor, repo)?;
    git.require_commits()?;
    Ok((repo, git))
}

fn full_sha(call: &Call, param: &str) -> Result<Sha, ApiError> {
    parse_sha(call.param(param)).ok_or_else(ApiError::not_found)
}

fn identity_or_caller(world: &World, call: &Call, member: &str) -> Result<Identity, ApiError> {
    let caller = call.actor.signed_in()?;
    Ok(identity(world, call, member)?.unwrap_or_else(|| world.identity(caller)))
}
