//! Reactions, on every type in `subjects!`.

use soundstage_world::{AccountKind, Emoji, Reactable, Reaction, ReactionId, World};

use super::interfaces::{object, row_node};
use crate::graphql::engine::{
    Arg, Edge, Error, Field, Output, Rank, Registry, Resolved, change, ok,
};

/// Ties each variant of [`Reactable`] to its id and its types in the schema.
macro_rules! subjects {
    ($($variant:ident($id:ident): $types:expr,)*) => {
        fn register_subjects(r: &mut Registry) {
            $(r.fields::<soundstage_world::$id>(&$types, &[
                ("reactionGroups", |id, _| Ok(groups(Reactable::$variant(*id)))),
                ("reactions", |id, f| list(Reactable::$variant(*id), f)),
                ("viewerCanReact", |id, f| ok(f.world.may_react(f.actor, Reactable::$variant(*id)))),
            ]);)*
        }

        pub(super) fn node(subject: Reactable) -> Output {
            match subject {
                $(Reactable::$variant(id) => id.into(),)*
            }
        }

        pub(super) fn find(f: &Field, id: Arg) -> Result<Reactable, Error> {
            let found = [$(f.node(id).ok().map(Reactable::$variant)),*];
            found.into_iter().flatten().next().ok_or_else(|| Error::no_node(id))
        }
    };
}

subjects! {
    Comment(CommentId): ["IssueComment"],
    CommitComment(CommitCommentId): ["CommitComment"],
    Discussion(DiscussionId): ["Discussion"],
    DiscussionComment(DiscussionCommentId): ["DiscussionComment"],
    Issue(IssueId): ["Issue", "PullRequest"],
    Release(ReleaseId): ["Release"],
    Review(ReviewId): ["PullRequestReview"],
    ReviewComment(ReviewCommentId): ["PullRequestReviewComment"],
}

row_node!(ReactionId, "Reaction", World::reaction_by_id);

/// The reactions with one emoji to one thing.
struct Group(Reactable, Emoji);
object!(Group, "ReactionGroup");

impl Group {
    fn reactions<'a>(&self, world: &'a World) -> impl Iterator<Item = &'a Reaction> + use<'a> {
        let &Self(subject, emoji) = self;
        world.reactions(subject).filter(move |it| it.emoji == emoji)
    }
}

pub(super) fn register(r: &mut Registry) {
    register_subjects(r);
    r.node::<ReactionId>(&[("Reaction", "REA")]);
    r.rows::<ReactionId>(
        &["Reaction"],
        &[
            ("content", |it, _| ok(content(it.emoji))),
            ("createdAt", |it, _| ok(it.created_at)),
            ("databaseId", |it, _| ok(it.id.0)),
            ("reactable", |it, _| Ok(node(it.subject))),
            ("user", |it, f| ok(is_by_user(it, f).then_some(it.user))),
        ],
    );
    r.fields::<Group>(
        &["ReactionGroup"],
        &[
            ("content", |it, _| ok(content(it.1))),
            ("createdAt", |it, f| ok(it.reactions(f.world).next().map(|first| first.created_at))),
            ("reactors", |it, f| f.ranked(it.reactions(f.world).map(reactor))),
            ("subject", |it, _| Ok(node(it.0))),
            ("users", |it, f| {
                f.ranked(it.reactions(f.world).filter(|it| is_by_user(it, f)).map(reactor))
            }),
            ("viewerHasReacted", |it, f| ok(f.world.own_reaction(f.actor, it.0, it.1).is_some())),
        ],
    );
    r.mutation("addReaction", "reactions/create-for-issue", 201, |f| {
        let Group(subject, emoji) = given(f)?;
        f.audit_as(operations(subject).0);
        change(move |world, actor| changed(subject, world.react(actor, subject, emoji)?))
    });
    r.mutation("removeReaction", "reactions/delete-for-issue", 204, |f| {
        let Group(subject, emoji) = given(f)?;
        f.audit_as(operations(subject).1);
        change(move |world, actor| {
            let id = world.own_reaction(actor, subject, emoji);
            let id = id.ok_or(soundstage_world::Error::Denied(soundstage_world::Role::Read))?;
            world.delete_reaction(actor, subject, id)?;
            changed(subject, id)
        })
    });
}

/// The REST twins of adding and removing a reaction.
fn operations(subject: Reactable) -> (&'static str, &'static str) {
    match subject {
        Reactable::Comment(_) => {
            ("reactions/create-for-issue-comment", "reactions/delete-for-issue-comment")
        }
        Reactable::CommitComment(_) => {
            ("reactions/create-for-commit-comment", "reactions/delete-for-commit-comment")
        }
        Reactable::Release(_) => ("reactions/create-for-release", "reactions/delete-for-release"),
        Reactable::Review(_) | Reactable::ReviewComment(_) => (
            "reactions/create-for-pull-request-review-comment",
            "reactions/delete-for-pull-request-comment",
        ),
        Reactable::Discussion(_) | Reactable::DiscussionComment(_) => {
            ("graphql/addReaction", "graphql/removeReaction")
        }
        _ => ("reactions/create-for-issue", "reactions/delete-for-issue"),
    }
}

fn content(emoji: Emoji) -> &'static str {
    ["THUMBS_UP", "THUMBS_DOWN", "LAUGH", "HOORAY", "CONFUSED", "HEART", "ROCKET", "EYES"]
        [emoji as usize]
}

fn emoji(given: Arg) -> Option<Emoji> {
    Emoji::ALL.into_iter().find(|emoji| Some(content(*emoji)) == given.str())
}

fn given(f: &Field) -> Result<Group, Error> {
    let emoji = emoji(f.input("content")).ok_or_else(|| f.unsupported("input.content"))?;
    f.audit("content", emoji.name());
    Ok(Group(find(f, f.input("subjectId"))?, emoji))
}

fn changed(subject: Reactable, id: ReactionId) -> Resolved {
    Ok(Output::record([
        ("reaction", id.into()),
        ("reactionGroups", groups(subject)),
        ("subject", node(subject)),
    ]))
}

/// GitHub lists every kind of reaction, used or not.
fn groups(subject: Reactable) -> Output {
    Output::list(Emoji::ALL.map(|emoji| Group(subject, emoji)))
}

fn list(subject: Reactable, f: &Field) -> Resolved {
    // The only order is by time of creation, which is that of the ids.
    f.order();
    let only = emoji(f.arg("content"));
    let reactions =
        || f.world.reactions(subject).filter(|it| only.is_none_or(|only| it.emoji == only));
    let connection = f.ranked(reactions().map(|it| Edge::new(Rank::id(it.id.0), it.id)))?;
    Ok(connection.with("viewerHasReacted", reactions().any(|it| Some(it.user) == f.actor.account)))
}

fn is_by_user(reaction: &Reaction, f: &Field) -> bool {
    f.world[reaction.user].kind == AccountKind::User
}

fn reactor(reaction: &Reaction) -> Edge {
    Edge::new(Rank::id(reaction.id.0), reaction.user).with("reactedAt", reaction.created_at)
}
