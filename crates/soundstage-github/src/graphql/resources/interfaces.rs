//! What several resources share: the fields of GitHub's interfaces, and the ids of the world as nodes.

use std::ops::Index;

use soundstage_world::{AccountId, Edit, Id, Prose, RepoId, Timestamp, World, markdown_text};

use crate::graphql::engine::{Arg, Edge, Field, Object, Output, Rank, Registry, Resolved, ok};
use crate::node_id::node_id;
use crate::urls::WEB;

/// Makes an id of the world an [`Object`] and a node: `row_node!(LabelId, "Label", World::label_by_id)`.
/// The function is the world's lookup that checks whether an actor may see the row.
macro_rules! row_node {
    ($id:ty, $type_name:literal, $visible:expr) => {
        impl $crate::graphql::engine::Object for $id {
            fn type_name(&self, _: &soundstage_world::World) -> &'static str {
                $type_name
            }
        }

        impl $crate::graphql::engine::Node for $id {
            fn key(&self, _: &soundstage_world::World) -> String {
                self.to_string()
            }

            fn find(key: &str, field: &$crate::graphql::engine::Field) -> Option<Self> {
                let id = Self(key.parse().ok()?);
                $visible(field.world, field.actor, id).ok().map(|_| id)
            }
        }
    };
}
pub(super) use row_node;

/// Makes a struct an [`Object`] of one type: `object!(ChangedFile, "PullRequestChangedFile")`.
macro_rules! object {
    ($rust:ty, $type_name:literal) => {
        impl $crate::graphql::engine::Object for $rust {
            fn type_name(&self, _: &soundstage_world::World) -> &'static str {
                $type_name
            }
        }
    };
}
pub(super) use object;

/// `UniformResourceLocatable`: a thing with a page on github.com.
pub(super) trait Page: Object {
    /// The page's path, with its leading slash.
    fn path(&self, world: &World) -> String;
}

/// Gives `types` their `url` and `resourcePath`.
pub(super) fn page<T: Page>(registry: &mut Registry, types: &[&'static str]) {
    registry.fields::<T>(
        types,
        &[
            ("resourcePath", |it, f| ok(it.path(f.world))),
            ("url", |it, f| ok(url(&it.path(f.world)))),
        ],
    );
}

/// The address of a path on github.com.
pub(super) fn url(path: &str) -> String {
    format!("{WEB}{path}")
}

/// `Comment`: a text that somebody wrote in a repository.
pub(super) trait Authored {
    fn text<'a>(&'a self, world: &World) -> Text<'a>;
}

/// What the fields of `Comment` are answered from.
pub(super) struct Text<'a> {
    pub(super) repo: RepoId,
    pub(super) author: AccountId,
    pub(super) body: &'a str,
    pub(super) edits: &'a [Edit],
    pub(super) created_at: Timestamp,
    pub(super) updated_at: Timestamp,
}

impl Text<'_> {
    fn association(&self, world: &World) -> &'static str {
        world.association(&world[self.repo], self.author).name()
    }
}

/// Gives `types` the fields of `Comment` and `RepositoryNode`.
pub(super) fn comment<I: Id<Row: Authored> + Object>(
    registry: &mut Registry,
    types: &[&'static str],
) where
    World: Index<I, Output = I::Row>,
{
    registry.rows::<I>(
        types,
        &[
            ("author", |it, f| ok(it.text(f.world).author)),
            ("authorAssociation", |it, f| ok(it.text(f.world).association(f.world))),
            ("body", |it, f| ok(it.text(f.world).body)),
            ("bodyHTML", |it, f| {
                let Text { repo, body, .. } = it.text(f.world);
                ok(f.world.markdown_html(f.actor, body, Prose::Comment(Some(repo))))
            }),
            ("bodyText", |it, f| ok(markdown_text(it.text(f.world).body))),
            ("createdAt", |it, f| ok(it.text(f.world).created_at)),
            ("editor", |it, f| ok(it.text(f.world).edits.last().map(|edit| edit.editor))),
            ("includesCreatedEdit", |it, f| ok(!it.text(f.world).edits.is_empty())),
            ("lastEditedAt", |it, f| ok(it.text(f.world).edits.last().map(|edit| edit.at))),
            ("publishedAt", |it, f| ok(it.text(f.world).created_at)),
            ("updatedAt", |it, f| ok(it.text(f.world).updated_at)),
            ("viewerDidAuthor", |it, f| ok(f.actor.account == Some(it.text(f.world).author))),
        ],
    );
    for name in types.iter().filter(|name| **name != "DiscussionComment") {
        registry.rows::<I>(&[name], &[("repository", |it, f| ok(it.text(f.world).repo))]);
    }
    registry.fields::<I>(
        types,
        &[("userContentEdits", |id, f| versions(id.get(), &f.world[*id].text(f.world), f))],
    );
}

/// Each version of an edited text, newest first. What GitHub calls the `diff` is the whole version.
fn versions(id: u64, text: &Text, f: &Field) -> Resolved {
    let first = text.edits.first().map(|_| (text.author, text.created_at));
    let made = first.into_iter().chain(text.edits.iter().map(|edit| (edit.editor, edit.at)));
    let bodies = text.edits.iter().map(|edit| edit.previous.as_str()).chain([text.body]);
    let edges = (0..).zip(made.zip(bodies)).map(|(place, ((editor, at), body))| {
        let mut version = Output::record([
            ("id", node_id("UCE", format_args!("{id}:{place}")).into()),
            ("diff", body.into()),
            ("editor", editor.into()),
            ("deletedAt", Output::NULL),
            ("deletedBy", Output::NULL),
        ]);
        for time in ["createdAt", "editedAt", "updatedAt"] {
            version = version.with(time, at);
        }
        Edge::new(Rank::id(place), version)
    });
    f.page(edges.collect(), true)
}

/// Whether `text` matches a `query` argument, which is a part of it in any case.
pub(super) fn matches_query(query: Arg, text: &str) -> bool {
    text.to_lowercase().contains(&query.text().to_lowercase())
}
