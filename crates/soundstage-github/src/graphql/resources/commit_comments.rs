//! Comments on commits.

use soundstage_world::{CommitComment, CommitCommentId, RepoId, World};

use super::git_objects::GitObject;
use super::interfaces::{self, Authored, Page, Text, row_node};
use super::repos::REPOSITORY;
use crate::graphql::engine::{Edge, Field, Rank, Registry, Resolved, ok};

const COMMENT: &[&str] = &["CommitComment"];

row_node!(CommitCommentId, "CommitComment", World::commit_comment_by_id);

impl Page for CommitCommentId {
    fn path(&self, world: &World) -> String {
        let commit = GitObject::commit(world[*self].repo, world[*self].commit);
        format!("{}#commitcomment-{self}", commit.path(world))
    }
}

impl Authored for CommitComment {
    fn text<'a>(&'a self, _: &World) -> Text<'a> {
        let &Self { repo, author, created_at, updated_at, .. } = self;
        Text { repo, author, body: &self.body, edits: &self.edits, created_at, updated_at }
    }
}

pub(super) fn register(r: &mut Registry) {
    r.node::<CommitCommentId>(&[("CommitComment", "CC")]);
    interfaces::page::<CommitCommentId>(r, COMMENT);
    interfaces::comment::<CommitCommentId>(r, COMMENT);
    r.rows::<RepoId>(
        REPOSITORY,
        &[("commitComments", |repo, f| list(f, f.world.commit_comments(f.actor, repo.id)?))],
    );
    r.fields::<GitObject>(
        &["Commit"],
        &[("comments", |it, f| list(f, f.world.comments_on(it.repo, it.sha)))],
    );
    r.rows::<CommitCommentId>(
        COMMENT,
        &[
            ("commit", |it, f| {
                f.world.git(f.actor, it.repo)?;
                ok(GitObject::commit(it.repo, it.commit))
            }),
            ("databaseId", |it, _| ok(it.id.0)),
            ("path", |it, _| ok(it.place.path.as_ref())),
            ("position", |it, _| ok(it.place.position)),
            ("viewerCanDelete", may_change),
            ("viewerCanUpdate", may_change),
        ],
    );
}

fn may_change(comment: &CommitComment, f: &Field) -> Resolved {
    ok(f.world.probe(|| f.world.authorize_commit_comment(f.actor, comment.id).is_ok()))
}

fn list<'a>(f: &Field, comments: impl Iterator<Item = &'a CommitComment>) -> Resolved {
    f.ranked(comments.map(|comment| Edge::new(Rank::id(comment.id.0), comment.id)))
}
