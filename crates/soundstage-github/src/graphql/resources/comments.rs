//! Comments on issues and pull requests.

use std::rc::Rc;

use soundstage_world::{Comment, CommentId, Issue, IssueId, World};

use super::interfaces::{self, Authored, Page, Text, row_node};
use super::issues::ISSUE_OR_PULL;
use crate::graphql::engine::{
    Edge, Field, Output, Planned, Rank, Registry, Resolved, change, ok, payload,
};

const COMMENT: &[&str] = &["IssueComment"];

row_node!(CommentId, "IssueComment", World::comment_by_id);

impl Page for CommentId {
    fn path(&self, world: &World) -> String {
        format!("{}#issuecomment-{self}", world[*self].issue.path(world))
    }
}

impl Authored for Comment {
    fn text<'a>(&'a self, world: &World) -> Text<'a> {
        let &Self { issue, author, created_at, updated_at, .. } = self;
        Text {
            repo: world[issue].repo,
            author,
            body: &self.body,
            edits: &self.edits,
            created_at,
            updated_at,
        }
    }
}

pub(super) fn register(r: &mut Registry) {
    r.node::<CommentId>(&[("IssueComment", "IC")]);
    interfaces::page::<CommentId>(r, COMMENT);
    interfaces::comment::<CommentId>(r, COMMENT);
    r.rows::<IssueId>(ISSUE_OR_PULL, &[("comments", list)]);
    r.rows::<CommentId>(
        COMMENT,
        &[
            ("databaseId", |it, _| ok(it.id.0)),
            ("fullDatabaseId", |it, _| ok(it.id.to_string())),
            ("issue", |it, _| Ok(Output::Viewed("Issue", Rc::new(it.issue)))),
            ("pullRequest", |it, f| ok(f.world[it.issue].pull.map(|_| it.issue))),
            ("viewerCanDelete", |it, f| ok(f.world.may_change_comment(f.actor, it))),
            ("viewerCanUpdate", |it, f| ok(f.world.may_change_comment(f.actor, it))),
        ],
    );
    r.mutation("addComment", "issues/create-comment", 201, add);
    r.mutation("updateIssueComment", "issues/update-comment", 200, |f| {
        let (id, body): (CommentId, _) =
            (f.node(f.input("id"))?, f.input("body").text().to_owned());
        change(move |world, actor| {
            world.update_comment(actor, world[world[id].issue].repo, id, &body)?;
            payload("issueComment", id)
        })
    });
    r.mutation("deleteIssueComment", "issues/delete-comment", 204, |f| {
        let id: CommentId = f.node(f.input("id"))?;
        change(move |world, actor| {
            world.delete_comment(actor, world[world[id].issue].repo, id)?;
            Ok(Output::record([]))
        })
    });
}

fn list(issue: &Issue, f: &Field) -> Resolved {
    let by_update = f.order().is_some();
    let rank = |it: &Comment| {
        if by_update { Rank::time(it.updated_at, it.id.0) } else { Rank::id(it.id.0) }
    };
    f.ranked(f.world.comments(issue).map(|comment| Edge::new(rank(comment), comment.id)))
}

fn add(f: &Field) -> Planned {
    let &Issue { id: subject, repo, number, .. } =
        &f.world[f.node::<IssueId>(f.input("subjectId"))?];
    let body = f.input("body").text().to_owned();
    change(move |world, actor| {
        let id = world.create_comment(actor, repo, number, &body)?;
        let edge = Output::from(Edge::new(Rank::id(id.0), id));
        Ok(Output::record([
            ("commentEdge", edge.clone()),
            ("timelineEdge", edge),
            ("subject", subject.into()),
        ]))
    })
}
