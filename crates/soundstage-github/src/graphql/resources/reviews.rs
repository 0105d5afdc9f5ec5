//! Reviews of pull requests.

use soundstage_world::{Pull, Review, ReviewId, World};

use super::git_objects::GitObject;
use super::interfaces::{self, Authored, Page, Text, row_node};
use super::pulls;
use crate::graphql::engine::{Edge, Field, Rank, Registry, Resolved, ok};

const REVIEW: &[&str] = &["PullRequestReview"];

row_node!(ReviewId, "PullRequestReview", World::review_by_id);

impl Page for ReviewId {
    fn path(&self, world: &World) -> String {
        format!("{}#pullrequestreview-{self}", world[world[*self].pull].issue.path(world))
    }
}

impl Authored for Review {
    fn text<'a>(&'a self, world: &World) -> Text<'a> {
        let &Self { pull, author, created_at, updated_at, .. } = self;
        let repo = world[pull].base.repo;
        Text { repo, author, body: &self.body, edits: &self.edits, created_at, updated_at }
    }
}

pub(super) fn register(r: &mut Registry) {
    r.node::<ReviewId>(&[("PullRequestReview", "PRR")]);
    interfaces::page::<ReviewId>(r, REVIEW);
    interfaces::comment::<ReviewId>(r, REVIEW);
    r.rows::<ReviewId>(
        REVIEW,
        &[
            ("authorCanPushToRepository", |it, f| ok(f.world.is_by_writer(it))),
            ("comments", |it, f| {
                f.ranked(it.comments.iter().map(|id| Edge::new(Rank::id(id.0), *id)))
            }),
            ("commit", |it, f| ok(GitObject::commit(f.world[it.pull].base.repo, it.commit))),
            ("databaseId", |it, _| ok(it.id.0)),
            ("fullDatabaseId", |it, _| ok(it.id.to_string())),
            ("onBehalfOf", |it, f| f.connection(it.on_behalf_of.iter().copied())),
            ("pullRequest", |it, f| ok(f.world[it.pull].issue)),
            ("state", |it, _| ok(it.state.name())),
            ("submittedAt", |it, _| ok(it.submitted_at)),
            ("viewerCanDelete", |it, f| {
                ok(it.is_pending() && f.world.may_moderate(f.actor, it.pull, it.author))
            }),
            ("viewerCanUpdate", |it, f| ok(f.world.may_moderate(f.actor, it.pull, it.author))),
        ],
    );
    pulls::fields(
        r,
        &[
            ("latestOpinionatedReviews", |it, f| {
                let writers_only = f.arg("writersOnly").flag();
                let mut reviews = f.world.standing_reviews(it);
                reviews.retain(|review| !writers_only || f.world.is_by_writer(review));
                listed(f, reviews)
            }),
            ("latestReviews", |it, f| listed(f, f.world.latest_reviews(it))),
            ("reviews", reviews),
            ("viewerLatestReview", |it, f| {
                let mut reviews = f.world.reviews(f.actor, it).into_iter();
                ok(reviews.rfind(|review| f.actor.account == Some(review.author)).map(|it| it.id))
            }),
        ],
    );
}

fn reviews(pull: &Pull, f: &Field) -> Resolved {
    let (author, states) = (f.arg("author").str(), f.arg("states").strs().unwrap_or_default());
    let mut reviews = f.world.reviews(f.actor, pull);
    reviews.retain(|review| {
        author.is_none_or(|login| login.eq_ignore_ascii_case(&f.world[review.author].login))
            && (states.is_empty() || states.contains(&review.state.name()))
    });
    listed(f, reviews)
}

fn listed(f: &Field, reviews: Vec<&Review>) -> Resolved {
    f.ranked(reviews.into_iter().map(|review| Edge::new(Rank::id(review.id.0), review.id)))
}
