//! Comments on discussions, their replies, and answers.

use soundstage_world::{
    Discussion, DiscussionComment, DiscussionCommentId, DiscussionId, Role, Votable, World,
};

use super::discussions::DISCUSSION;
use super::interfaces::{self, Authored, Page, Text, object};
use crate::graphql::engine::{
    Edge, Field, Node, Planned, Rank, Registry, Resolved, change, ok, payload,
};

const COMMENT: &[&str] = &["DiscussionComment"];

object!(DiscussionCommentId, "DiscussionComment");

/// gh makes the id of a comment from its repository's id and its own, so the key holds both.
impl Node for DiscussionCommentId {
    fn key(&self, world: &World) -> String {
        format!("{}:{self}", world[world[*self].discussion].repo)
    }

    fn find(key: &str, f: &Field) -> Option<Self> {
        let id = Self(key.split_once(':')?.1.parse().ok()?);
        f.world
            .discussion_comment_by_id(f.actor, id)
            .ok()
            .map(|_| id)
            .filter(|id| id.key(f.world) == key)
    }
}

impl Page for DiscussionCommentId {
    fn path(&self, world: &World) -> String {
        format!("{}#discussioncomment-{self}", world[*self].discussion.path(world))
    }
}

impl Authored for DiscussionComment {
    fn text<'a>(&'a self, world: &World) -> Text<'a> {
        let &Self { author, created_at, updated_at, .. } = self;
        let repo = world[self.discussion].repo;
        Text { repo, author, body: &self.body, edits: &self.edits, created_at, updated_at }
    }
}

pub(super) fn register(r: &mut Registry) {
    r.node::<DiscussionCommentId>(&[("DiscussionComment", "DC")]);
    interfaces::page::<DiscussionCommentId>(r, COMMENT);
    interfaces::comment::<DiscussionCommentId>(r, COMMENT);
    r.rows::<DiscussionId>(DISCUSSION, &[("comments", |it, f| list(f, it, None))]);
    r.rows::<DiscussionCommentId>(
        COMMENT,
        &[
            ("databaseId", |it, _| ok(it.id.0)),
            ("deletedAt", |it, _| ok(it.deleted_at)),
            ("discussion", |it, _| ok(it.discussion)),
            ("isAnswer", |it, f| ok(is_answer(it, f))),
            ("replies", |it, f| list(f, &f.world[it.discussion], Some(it.id))),
            ("replyTo", |it, _| ok(it.reply_to)),
            ("upvoteCount", |it, _| ok(it.voters.len())),
            ("viewerHasUpvoted", |it, f| ok(it.voters.contains(&f.actor.signed_in()?))),
            ("viewerCanDelete", |it, f| {
                ok(f.world.may_change_discussion_comment(f.actor, it.id, Role::Triage))
            }),
            ("viewerCanMarkAsAnswer", |it, f| ok(may_choose(it, f) && !is_answer(it, f))),
            ("viewerCanUnmarkAsAnswer", |it, f| ok(may_choose(it, f) && is_answer(it, f))),
            ("viewerCanUpdate", |it, f| {
                ok(f.world.may_change_discussion_comment(f.actor, it.id, Role::Write))
            }),
        ],
    );
    r.mutation("addDiscussionComment", "graphql/addDiscussionComment", 201, |f| {
        let (discussion, parent) = (f.node(f.input("discussionId"))?, f.input("replyToId"));
        let parent = parent.str().map(|_| f.node(parent)).transpose()?;
        let body = f.input("body").text().to_owned();
        change(move |world, actor| {
            payload("comment", world.comment_on_discussion(actor, discussion, parent, &body)?)
        })
    });
    r.mutation("updateDiscussionComment", "graphql/updateDiscussionComment", 200, |f| {
        let (id, body) = (f.node(f.input("commentId"))?, f.input("body").text().to_owned());
        change(move |world, actor| {
            payload("comment", world.update_discussion_comment(actor, id, &body).map(|()| id)?)
        })
    });
    r.mutation("deleteDiscussionComment", "graphql/deleteDiscussionComment", 204, |f| {
        let id = f.node(f.input("id"))?;
        change(move |world, actor| {
            payload("comment", world.delete_discussion_comment(actor, id).map(|()| id)?)
        })
    });
    r.mutation("addUpvote", "graphql/addUpvote", 200, |f| upvote(f, true));
    r.mutation("removeUpvote", "graphql/removeUpvote", 200, |f| upvote(f, false));
    r.mutation(
        "markDiscussionCommentAsAnswer",
        "graphql/markDiscussionCommentAsAnswer",
        200,
        |f| choose(f, true),
    );
    r.mutation(
        "unmarkDiscussionCommentAsAnswer",
        "graphql/unmarkDiscussionCommentAsAnswer",
        200,
        |f| choose(f, false),
    );
}

fn list(f: &Field, discussion: &Discussion, parent: Option<DiscussionCommentId>) -> Resolved {
    let comments = f.world.discussion_comments(discussion).filter(|it| it.reply_to == parent);
    f.ranked(comments.map(|comment| Edge::new(Rank::id(comment.id.0), comment.id)))
}

fn is_answer(comment: &DiscussionComment, f: &Field) -> bool {
    f.world[comment.discussion].answer.is_some_and(|answer| answer.comment == comment.id)
}

fn may_choose(comment: &DiscussionComment, f: &Field) -> bool {
    f.world[comment.discussion].category.is_answerable
        && f.world.may_change_discussion(f.actor, comment.discussion, Role::Triage)
}

fn choose(f: &Field, chosen: bool) -> Planned {
    let id = f.node(f.input("id"))?;
    change(move |world, actor| {
        world.set_answer(actor, id, chosen)?;
        payload("discussion", world[id].discussion)
    })
}

fn upvote(f: &Field, up: bool) -> Planned {
    let id = f.input("subjectId");
    let subject =
        f.node(id).map(Votable::Discussion).or_else(|_| f.node(id).map(Votable::Comment))?;
    change(move |world, actor| {
        world.upvote(actor, subject, up)?;
        match subject {
            Votable::Discussion(id) => payload("subject", id),
            Votable::Comment(id) => payload("subject", id),
        }
    })
}
