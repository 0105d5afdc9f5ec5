//! Writing reviews, and commenting on the diff.

use soundstage_world::{
    Anchor, Delivery, Line, NewReview, NewThread, PullId, Resolution, ReviewCommentId, ReviewId,
    ReviewThreadId, Side, Span, Verdict,
};

use super::pulls;
use crate::graphql::engine::{
    Arg, Edge, Error, Field, Output, Planned, Rank, Registry, change, payload,
};

const REVIEW: &str = "pullRequestReview";

pub(super) fn register(r: &mut Registry) {
    r.mutation("addPullRequestReview", "pulls/create-review", 200, add_review);
    r.mutation("submitPullRequestReview", "pulls/submit-review", 200, submit);
    r.mutation("updatePullRequestReview", "pulls/update-review", 200, |f| {
        let (id, body) = (given_review(f)?, f.input("body").text().to_owned());
        change(move |world, actor| {
            world.update_review(actor, id, &body)?;
            payload(REVIEW, id)
        })
    });
    r.mutation("dismissPullRequestReview", "pulls/dismiss-review", 200, |f| {
        let (id, message) = (given_review(f)?, f.input("message").text().to_owned());
        change(move |world, actor| {
            world.dismiss_review(actor, id, &message)?;
            payload(REVIEW, id)
        })
    });
    r.mutation("deletePullRequestReview", "pulls/delete-pending-review", 200, |f| {
        let id = given_review(f)?;
        change(move |world, actor| {
            world.delete_review(actor, id)?;
            payload(REVIEW, id)
        })
    });
    r.mutation("addPullRequestReviewThread", "pulls/create-review-comment", 201, add_thread);
    r.mutation("addPullRequestReviewComment", "pulls/create-review-comment", 201, add_comment);
    r.mutation(
        "addPullRequestReviewThreadReply",
        "pulls/create-reply-for-review-comment",
        201,
        reply,
    );
    r.mutation("updatePullRequestReviewComment", "pulls/update-review-comment", 200, |f| {
        let id: ReviewCommentId = f.node(f.input("pullRequestReviewCommentId"))?;
        let body = f.input("body").text().to_owned();
        change(move |world, actor| {
            world.update_review_comment(actor, id, &body)?;
            payload("pullRequestReviewComment", id)
        })
    });
    r.mutation("deletePullRequestReviewComment", "pulls/delete-review-comment", 204, |f| {
        let id: ReviewCommentId = f.node(f.input("id"))?;
        change(move |world, actor| {
            world.delete_review_comment(actor, id)?;
            Ok(Output::record([
                (REVIEW, world[id].review.into()),
                ("pullRequestReviewComment", id.into()),
            ]))
        })
    });
    // REST cannot resolve a thread; a change to one of its comments is the nearest operation.
    r.mutation("resolveReviewThread", "pulls/update-review-comment", 200, |f| resolve(f, true));
    r.mutation("unresolveReviewThread", "pulls/update-review-comment", 200, |f| resolve(f, false));
}

fn given_review(f: &Field) -> Result<ReviewId, Error> {
    f.node(f.input("pullRequestReviewId"))
}

/// The pull request and the pending review that the input names, by either or both.
fn destination(f: &Field) -> Result<(PullId, Delivery), Error> {
    let pull = f.input("pullRequestId").str().map(|_| pulls::given(f)).transpose()?.map(|it| it.id);
    match (pull, f.optional_node::<ReviewId>(f.input("pullRequestReviewId"))?) {
        (pull, Some(review)) => Ok((pull.unwrap_or(f.world[review].pull), Delivery::In(review))),
        (Some(pull), None) => Ok((pull, Delivery::Pending)),
        (None, None) => {
            Err(Error::unprocessable("Either pullRequestId or pullRequestReviewId is required."))
        }
    }
}

fn verdict(event: &str) -> Result<Verdict, Error> {
    match event {
        "APPROVE" => Ok(Verdict::Approve),
        "REQUEST_CHANGES" => Ok(Verdict::RequestChanges),
        "COMMENT" => Ok(Verdict::Comment),
        _ => Err(Error::unprocessable("A review cannot be submitted as dismissed.")),
    }
}

/// Reads a comment that is placed by its lines. A negative number is read as 0, which no diff has.
fn on_lines(input: Arg) -> Result<NewThread, Error> {
    let line = |number, side| {
        let side = if input.get(side).str() == Some("LEFT") { Side::Left } else { Side::Right };
        input.get(number).int().map(|number| Line { side, number: number.try_into().unwrap_or(0) })
    };
    let (start, end) = (line("startLine", "startSide"), line("line", "side"));
    let anchor = match (input.get("subjectType").str(), end) {
        (Some("FILE"), _) => Anchor::File,
        (_, Some(end)) => Anchor::Lines(Span { start, end }),
        (_, None) => return Err(Error::unprocessable("Line can't be blank")),
    };
    Ok(new_thread(input, anchor))
}

fn at_position(input: Arg) -> NewThread {
    let position = input.get("position").int().and_then(|position| position.try_into().ok());
    new_thread(input, Anchor::Position(position.unwrap_or(0)))
}

fn new_thread(input: Arg, anchor: Anchor) -> NewThread {
    NewThread {
        path: input.get("path").text().into(),
        anchor,
        body: input.get("body").text().into(),
    }
}

fn add_review(f: &Field) -> Planned {
    let pull = pulls::given(f)?.id;
    let items = |name| f.input(name).list().unwrap_or_default().into_iter();
    let comments = items("comments").map(|comment| Ok(at_position(comment)));
    let new = NewReview {
        commit: f.input("commitOID").string(),
        body: f.input("body").text().into(),
        verdict: f.input("event").str().map(verdict).transpose()?,
        threads: comments.chain(items("threads").map(on_lines)).collect::<Result<_, _>>()?,
    };
    change(move |world, actor| {
        let id = world.create_review(actor, pull, new)?;
        Ok(Output::record([
            (REVIEW, id.into()),
            ("reviewEdge", Edge::new(Rank::id(id.0), id).into()),
        ]))
    })
}

fn submit(f: &Field) -> Planned {
    let id = match destination(f)? {
        (_, Delivery::In(review)) => review,
        (pull, _) => {
            let pending = f.world.pending_review(f.actor, &f.world[pull]);
            pending.ok_or_else(|| Error::unresolved("a pending review of the pull request"))?.id
        }
    };
    let (verdict, body) = (verdict(f.input("event").text())?, f.input("body").string());
    change(move |world, actor| {
        world.submit_review(actor, id, verdict, body)?;
        payload(REVIEW, id)
    })
}

fn add_thread(f: &Field) -> Planned {
    let ((pull, delivery), new) = (destination(f)?, on_lines(f.arg("input"))?);
    change(move |world, actor| {
        let comment = world.create_review_comment(actor, pull, None, new, delivery)?;
        payload("thread", world[comment].thread)
    })
}

fn add_comment(f: &Field) -> Planned {
    let parent = f.optional_node::<ReviewCommentId>(f.input("inReplyTo"))?.map(|id| &f.world[id]);
    let ((pull, delivery), new) = (destination(f)?, at_position(f.arg("input")));
    if parent.is_some_and(|parent| parent.pull != pull) {
        return Err(Error::no_node(f.input("inReplyTo")));
    }
    let (thread, commit) = (parent.map(|parent| parent.thread), f.input("commitOID").string());
    change(move |world, actor| {
        let id = match thread {
            Some(thread) => world.reply_in_thread(actor, thread, &new.body, delivery)?,
            None => world.create_review_comment(actor, pull, commit.as_deref(), new, delivery)?,
        };
        Ok(Output::record([
            ("comment", id.into()),
            ("commentEdge", Edge::new(Rank::id(id.0), id).into()),
        ]))
    })
}

fn reply(f: &Field) -> Planned {
    let thread: ReviewThreadId = f.node(f.input("pullRequestReviewThreadId"))?;
    let pending = f.world.pending_review(f.actor, &f.world[f.world[thread].pull]).map(|it| it.id);
    let review = f.optional_node(f.input("pullRequestReviewId"))?.or(pending);
    let (delivery, body) =
        (review.map_or(Delivery::AtOnce, Delivery::In), f.input("body").text().to_owned());
    change(move |world, actor| {
        payload("comment", world.reply_in_thread(actor, thread, &body, delivery)?)
    })
}

fn resolve(f: &Field, resolved: bool) -> Planned {
    let id: ReviewThreadId = f.node(f.input("threadId"))?;
    let given = f.input("resolutionReason").str();
    let reason = Resolution::ALL.into_iter().find(|reason| Some(reason.name()) == given);
    change(move |world, actor| {
        world.set_resolved(actor, id, resolved, reason)?;
        payload("thread", id)
    })
}
