//! Discussions and their categories.

use soundstage_world::{
    Category, Discussion, DiscussionId, DiscussionReason, DiscussionUpdate, ListChange, Repo,
    RepoId, Role, World,
};

use super::interfaces::{self, Authored, Page, Text, object, row_node};
use super::labels;
use super::repos::REPOSITORY;
use crate::graphql::engine::{
    Arg, Edge, Error, Field, Node, Planned, Rank, Registry, Resolved, change, ok, payload,
};

pub(super) const DISCUSSION: &[&str] = &["Discussion"];

const REASONS: [(&str, DiscussionReason); 4] = [
    ("DUPLICATE", DiscussionReason::Duplicate),
    ("OUTDATED", DiscussionReason::Outdated),
    ("REOPENED", DiscussionReason::Reopened),
    ("RESOLVED", DiscussionReason::Resolved),
];

row_node!(DiscussionId, "Discussion", World::discussion_by_id);

/// A category as one repository has it.
#[derive(Clone, Copy, PartialEq)]
struct RepoCategory(RepoId, &'static Category);
object!(RepoCategory, "DiscussionCategory");

impl Node for RepoCategory {
    fn key(&self, _: &World) -> String {
        format!("{}:{}", self.0, self.1.slug)
    }

    fn find(key: &str, f: &Field) -> Option<Self> {
        let (repo, slug) = key.split_once(':')?;
        let repo = RepoId(repo.parse().ok()?);
        let categories = f.world.discussion_categories(f.actor, repo).ok()?;
        Some(Self(repo, categories.iter().find(|category| category.slug == slug)?))
    }
}

impl Page for DiscussionId {
    fn path(&self, world: &World) -> String {
        format!("{}/discussions/{}", world[*self].repo.path(world), world[*self].number)
    }
}

impl Authored for Discussion {
    fn text<'a>(&'a self, _: &World) -> Text<'a> {
        let &Self { repo, author, created_at, updated_at, .. } = self;
        Text { repo, author, body: &self.body, edits: &self.edits, created_at, updated_at }
    }
}

pub(super) fn register(r: &mut Registry) {
    r.node::<DiscussionId>(&[("Discussion", "D")]);
    interfaces::page::<DiscussionId>(r, DISCUSSION);
    interfaces::comment::<DiscussionId>(r, DISCUSSION);
    r.rows::<DiscussionId>(
        DISCUSSION,
        &[
            ("activeLockReason", |it, _| ok(it.lock.and_then(super::moderation::lock_reason))),
            ("answer", |it, _| ok(it.answer.map(|answer| answer.comment))),
            ("answerChosenAt", |it, _| ok(it.answer.map(|answer| answer.at))),
            ("answerChosenBy", |it, _| ok(it.answer.map(|answer| answer.by))),
            ("category", |it, _| ok(RepoCategory(it.repo, it.category))),
            ("closed", |it, _| ok(it.closed_at.is_some())),
            ("closedAt", |it, _| ok(it.closed_at)),
            ("databaseId", |it, _| ok(it.id.0)),
            ("isAnswered", |it, _| ok(it.category.is_answerable.then_some(it.answer.is_some()))),
            ("labels", |it, f| labels::ordered(f, f.world.discussion_labels(it))),
            ("locked", |it, _| ok(it.lock.is_some())),
            ("number", |it, _| ok(it.number)),
            ("stateReason", |it, _| {
                ok(REASONS
                    .iter()
                    .find(|(_, reason)| Some(*reason) == it.state_reason)
                    .map(|it| it.0))
            }),
            ("title", |it, _| ok(&it.title)),
            ("upvoteCount", |it, _| ok(it.voters.len())),
            ("viewerHasUpvoted", |it, f| ok(it.voters.contains(&f.actor.signed_in()?))),
            ("viewerCanClose", |it, f| {
                ok(f.world.may_change_discussion(f.actor, it.id, Role::Triage))
            }),
            ("viewerCanReopen", |it, f| {
                ok(f.world.may_change_discussion(f.actor, it.id, Role::Triage))
            }),
            ("viewerCanUpdate", |it, f| {
                ok(f.world.may_change_discussion(f.actor, it.id, Role::Write))
            }),
        ],
    );
    r.node::<RepoCategory>(&[("DiscussionCategory", "DIC")]);
    r.fields::<RepoCategory>(
        &["DiscussionCategory"],
        &[
            ("createdAt", |it, f| ok(f.world[it.0].created_at)),
            ("description", |it, _| ok(it.1.description)),
            ("emoji", |it, _| ok(it.1.emoji)),
            ("isAnswerable", |it, _| ok(it.1.is_answerable)),
            ("name", |it, _| ok(it.1.name)),
            ("repository", |it, _| ok(it.0)),
            ("slug", |it, _| ok(it.1.slug)),
            ("updatedAt", |it, f| ok(f.world[it.0].created_at)),
        ],
    );
    r.rows::<RepoId>(
        REPOSITORY,
        &[
            ("discussion", numbered),
            ("discussionCategories", |repo, f| {
                let assignable = f.arg("filterByAssignable").flag();
                let all = f.world.discussion_categories(f.actor, repo.id)?.iter();
                let shown =
                    all.filter(|it| !assignable || f.world.may_post_in(f.actor, repo.id, it));
                f.connection(shown.map(|category| RepoCategory(repo.id, category)))
            }),
            ("discussionCategory", |repo, f| {
                ok(RepoCategory::find(&format!("{}:{}", repo.id, f.arg("slug").text()), f))
            }),
            ("discussions", list),
        ],
    );
    register_mutations(r);
}

fn register_mutations(r: &mut Registry) {
    // These mutations have a REST twin only when they are about an issue.
    r.operations.extend([
        "graphql/addLabelsToLabelable",
        "graphql/addReaction",
        "graphql/clearLabelsFromLabelable",
        "graphql/lockLockable",
        "graphql/removeLabelsFromLabelable",
        "graphql/removeReaction",
        "graphql/unlockLockable",
    ]);
    r.mutation("createDiscussion", "graphql/createDiscussion", 201, |f| {
        let repo = f.node(f.input("repositoryId"))?;
        let category = category(f, repo, f.input("categoryId"))?;
        let [title, body] = ["title", "body"].map(|name| f.input(name).text().to_owned());
        change(move |world, actor| {
            payload("discussion", world.create_discussion(actor, repo, category, &title, &body)?)
        })
    });
    r.mutation("updateDiscussion", "graphql/updateDiscussion", 200, |f| {
        let id: DiscussionId = f.node(f.input("discussionId"))?;
        let category = optional_category(f, f.world[id].repo, f.input("categoryId"))?;
        let [title, body] = ["title", "body"].map(|name| f.input(name).string());
        change(move |world, actor| {
            world.update_discussion(actor, id, DiscussionUpdate { title, body, category })?;
            payload("discussion", id)
        })
    });
    r.mutation("closeDiscussion", "graphql/closeDiscussion", 200, |f| {
        let given = REASONS.iter().find(|(name, _)| *name == f.input("reason").text());
        set_state(f, given.map_or(DiscussionReason::Resolved, |(_, reason)| *reason))
    });
    r.mutation("reopenDiscussion", "graphql/reopenDiscussion", 200, |f| {
        set_state(f, DiscussionReason::Reopened)
    });
    r.mutation("deleteDiscussion", "graphql/deleteDiscussion", 204, |f| {
        let id: DiscussionId = f.node(f.input("id"))?;
        change(move |world, actor| {
            payload("discussion", world.delete_discussion(actor, id).map(|()| id)?)
        })
    });
}

/// The label mutations, where their `labelableId` is a discussion's.
pub(super) fn relabel(f: &Field, id: DiscussionId, how: ListChange) -> Planned {
    let names = labels::names(f, f.world[id].repo)?.unwrap_or_default();
    f.audit_as(match how {
        ListChange::Add => "graphql/addLabelsToLabelable",
        ListChange::Remove => "graphql/removeLabelsFromLabelable",
        ListChange::Replace => "graphql/clearLabelsFromLabelable",
    });
    change(move |world, actor| {
        payload("labelable", world.label_discussion(actor, id, how, &names).map(|()| id)?)
    })
}

fn set_state(f: &Field, reason: DiscussionReason) -> Planned {
    let id: DiscussionId = f.node(f.input("discussionId"))?;
    change(move |world, actor| {
        payload("discussion", world.set_discussion_state(actor, id, reason).map(|()| id)?)
    })
}

fn category(f: &Field, repo: RepoId, id: Arg) -> Result<&'static Category, Error> {
    let RepoCategory(owner, category) = f.node(id)?;
    if owner == repo { Ok(category) } else { Err(Error::no_node(id)) }
}

fn optional_category(f: &Field, repo: RepoId, id: Arg) -> Result<Option<&'static Category>, Error> {
    id.str().map(|_| category(f, repo, id)).transpose()
}

fn numbered(repo: &Repo, f: &Field) -> Resolved {
    let number = f.arg("number").int().unwrap_or_default();
    let mut all = f.world.discussions(f.actor, repo.id)?.into_iter();
    let missing = || Error::unresolved(format_args!("a Discussion with the number of {number}"));
    ok(all.find(|it| number.try_into() == Ok(it.number)).ok_or_else(missing)?.id)
}

fn list(repo: &Repo, f: &Field) -> Resolved {
    let category = optional_category(f, repo.id, f.arg("categoryId"))?;
    let (answered, states) = (f.arg("answered").bool(), f.arg("states").strs().unwrap_or_default());
    let by_creation = f.order() == Some("CREATED_AT");
    let shown = f.world.discussions(f.actor, repo.id)?.into_iter().filter(|it| {
        let state = if it.closed_at.is_some() { "CLOSED" } else { "OPEN" };
        category.is_none_or(|category| category == it.category)
            && answered
                .is_none_or(|wanted| it.category.is_answerable && it.answer.is_some() == wanted)
            && (states.is_empty() || states.contains(&state))
    });
    f.ranked(
        shown.map(|it| {
            Edge::new(Rank::id(if by_creation { it.id.0 } else { it.last_event.0 }), it.id)
        }),
    )
}
