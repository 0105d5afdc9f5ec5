//! Gists, their files and their comments.

use soundstage_world::{AccountId, Gist, GistCommentId, GistId, World};

use super::interfaces::object;
use crate::graphql::engine::{Edge, Field, Node, Output, Rank, Registry, Resolved, ok};
use crate::{mime, urls};

/// GitHub cuts a file's `text` off at this many bytes.
const TEXT_LIMIT: usize = 1 << 20;

object!(GistId, "Gist");
object!(GistCommentId, "GistComment");

// Ids hold the gist's name, since knowing that is the right to read a secret gist.
impl Node for GistId {
    fn key(&self, world: &World) -> String {
        world[*self].name.clone()
    }

    fn find(key: &str, f: &Field) -> Option<Self> {
        Some(f.world.gist(key).ok()?.id)
    }
}

impl Node for GistCommentId {
    fn key(&self, world: &World) -> String {
        format!("{}:{self}", world[*self].gist.key(world))
    }

    fn find(key: &str, f: &Field) -> Option<Self> {
        let (gist, id) = key.split_once(':')?;
        Some(f.world.gist_comment(GistId::find(gist, f)?, Self(id.parse().ok()?)).ok()?.id)
    }
}

struct GistFile {
    name: String,
    bytes: Vec<u8>,
}
object!(GistFile, "GistFile");

pub(super) fn register(r: &mut Registry) {
    r.node::<GistId>(&[("Gist", "G")]);
    r.rows::<AccountId>(
        &["User"],
        &[
            ("gist", |user, f| {
                let gist = f.world.gist(f.arg("name").text()).ok();
                ok(gist.filter(|gist| gist.owner == user.id).map(|gist| gist.id))
            }),
            ("gists", |user, f| {
                let privacy = f.arg("privacy").str().unwrap_or("PUBLIC");
                let is_wanted = |gist: &&Gist| {
                    gist.owner == user.id
                        && (privacy == "ALL" || gist.public == (privacy == "PUBLIC"))
                };
                ordered(f, f.world.gists(f.actor.account).filter(is_wanted))
            }),
        ],
    );
    r.rows::<GistId>(
        &["Gist"],
        &[
            ("comments", |it, f| {
                f.ranked(it.comments.iter().map(|id| Edge::new(Rank::id(id.0), *id)))
            }),
            ("createdAt", |it, _| ok(it.created_at)),
            ("description", |it, _| ok(&it.description)),
            ("files", files),
            ("forks", |it, f| ordered(f, f.world.gist_forks(it.id))),
            ("isFork", |it, _| ok(it.parent.is_some())),
            ("isPublic", |it, _| ok(it.public)),
            ("name", |it, _| ok(&it.name)),
            ("owner", |it, _| ok(it.owner)),
            ("pushedAt", |it, _| ok(it.pushed_at)),
            ("resourcePath", |it, f| ok(path(it, f))),
            ("stargazerCount", |it, _| ok(it.stars.len())),
            ("stargazers", |it, f| {
                // There is only one order: that of starring.
                f.order();
                f.ranked(it.stars.iter().map(|(user, at)| {
                    Edge::new(Rank::time(*at, user.0), *user).with("starredAt", *at)
                }))
            }),
            ("updatedAt", |it, _| ok(it.updated_at)),
            ("url", |it, f| ok(format!("https://gist.github.com{}", path(it, f)))),
            ("viewerHasStarred", |it, f| {
                ok(f.actor.account.is_some_and(|user| it.stars.contains_key(&user)))
            }),
        ],
    );
    r.fields::<GistFile>(
        &["GistFile"],
        &[
            ("encodedName", |it, _| ok(urls::segment(&it.name).to_string())),
            ("encoding", |it, _| ok(mime::is_text(&it.bytes).then_some("UTF-8"))),
            ("extension", |it, _| ok(it.name.rfind('.').map_or("", |dot| &it.name[dot..]))),
            ("isImage", |it, _| ok(mime::of(&it.name, &it.bytes).starts_with("image/"))),
            ("isTruncated", |it, _| ok(it.bytes.len() > TEXT_LIMIT)),
            ("name", |it, _| ok(&it.name)),
            ("size", |it, _| ok(it.bytes.len())),
            ("text", |it, f| {
                let text = String::from_utf8_lossy(&it.bytes[..it.bytes.len().min(TEXT_LIMIT)]);
                let text: String = text.chars().take(limit(f, "truncate")).collect();
                ok(mime::is_text(&it.bytes).then_some(text))
            }),
        ],
    );
    r.node::<GistCommentId>(&[("GistComment", "GC")]);
    r.rows::<GistCommentId>(
        &["GistComment"],
        &[
            ("author", |it, _| ok(it.author)),
            ("authorAssociation", |it, _| ok(it.association.name())),
            ("body", |it, _| ok(&it.body)),
            ("createdAt", |it, _| ok(it.created_at)),
            ("databaseId", |it, _| ok(it.id.0)),
            ("gist", |it, _| ok(it.gist)),
            ("publishedAt", |it, _| ok(it.created_at)),
            ("updatedAt", |it, _| ok(it.updated_at)),
            ("viewerDidAuthor", |it, f| ok(f.actor.account == Some(it.author))),
        ],
    );
}

fn path(gist: &Gist, f: &Field) -> String {
    format!("/{}/{}", f.world[gist.owner].login, gist.name)
}

fn limit(f: &Field, argument: &str) -> usize {
    f.arg(argument).int().map_or(usize::MAX, |limit| limit.try_into().unwrap_or(0))
}

fn files(gist: &Gist, f: &Field) -> Resolved {
    let entries = gist.files(gist.revision(f.arg("oid").str())?)?;
    let files = entries
        .into_iter()
        .take(limit(f, "limit"))
        .map(|entry| gist.git.blob(entry.sha).map(|bytes| GistFile { name: entry.path, bytes }));
    Ok(Output::list(files.collect::<Result<Vec<_>, _>>()?))
}

fn ordered<'a>(f: &Field, gists: impl Iterator<Item = &'a Gist>) -> Resolved {
    let order = f.order();
    let time = |gist: &Gist| match order {
        Some("PUSHED_AT") => gist.pushed_at,
        Some("UPDATED_AT") => gist.updated_at,
        _ => gist.created_at,
    };
    f.ranked(gists.map(|gist| Edge::new(Rank::time(time(gist), gist.id.0), gist.id)))
}
