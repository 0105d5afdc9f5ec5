//! Hiding comments and reviews.

use soundstage_world::{CommentId, HideReason, Reactable, ReviewCommentId, ReviewId};

use super::reactions;
use crate::graphql::engine::{Error, Field, Object, Planned, Registry, change, ok, payload};

/// The id of a type that can be hidden.
trait Minimizable: Object {
    fn subject(&self) -> Reactable;
}

impl Minimizable for CommentId {
    fn subject(&self) -> Reactable {
        Reactable::Comment(*self)
    }
}

impl Minimizable for ReviewId {
    fn subject(&self) -> Reactable {
        Reactable::Review(*self)
    }
}

impl Minimizable for ReviewCommentId {
    fn subject(&self) -> Reactable {
        Reactable::ReviewComment(*self)
    }
}

pub(super) fn register(r: &mut Registry) {
    minimizable::<CommentId>(r, "IssueComment");
    minimizable::<ReviewId>(r, "PullRequestReview");
    minimizable::<ReviewCommentId>(r, "PullRequestReviewComment");
    r.mutation("minimizeComment", "issues/update-comment", 200, |f| {
        let given = f.input("classifier").text().to_lowercase().replace('_', "-");
        hide(f, "minimizedComment", HideReason::ALL.into_iter().find(|it| it.name() == given))
    });
    r.mutation("unminimizeComment", "issues/update-comment", 200, |f| {
        hide(f, "unminimizedComment", None)
    });
}

fn minimizable<T: Minimizable>(r: &mut Registry, type_name: &'static str) {
    r.fields::<T>(
        &[type_name],
        &[
            ("isMinimized", |it, f| ok(f.world.hidden(it.subject()).is_some())),
            ("minimizedReason", |it, f| ok(f.world.hidden(it.subject()).map(HideReason::name))),
        ],
    );
    for name in ["viewerCanMinimize", "viewerCanUnminimize"] {
        r.fields::<T>(
            &[type_name],
            &[(name, |it, f| {
                ok(f.world.probe(|| f.world.authorize_hiding(f.actor, it.subject()).is_ok()))
            })],
        );
    }
}

fn hide(f: &Field, record: &'static str, reason: Option<HideReason>) -> Planned {
    let subject = reactions::find(f, f.input("subjectId"))?;
    match subject {
        Reactable::Comment(_) => {}
        Reactable::Review(_) => f.audit_as("pulls/update-review"),
        Reactable::ReviewComment(_) => f.audit_as("pulls/update-review-comment"),
        Reactable::Issue(_) => return Err(Error::no_node(f.input("subjectId"))),
        _ => {
            return Err(
                f.unsupported("input.subjectId: a comment outside issues and pull requests")
            );
        }
    }
    change(move |world, actor| {
        world.set_hidden(actor, subject, reason)?;
        payload(record, reactions::node(subject))
    })
}
