//! Emoji reactions. To let another kind of thing take them, add it to [`Reactable`] and to `World::venue`.

use jiff::Timestamp;

use crate::{
    AccountId, Actor, CommentId, Error, Issue, IssueId, Need, Permission, ReactionId, RepoId,
    Result, Role, World,
};

/// What can be reacted to.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Reactable {
    /// A comment on an issue, or in a pull request's conversation.
    Comment(CommentId),
    /// A comment on a commit.
    CommitComment(crate::CommitCommentId),
    /// A discussion.
    Discussion(crate::DiscussionId),
    /// A comment on a discussion.
    DiscussionComment(crate::DiscussionCommentId),
    /// An issue or a pull request.
    Issue(IssueId),
    /// A release.
    Release(crate::ReleaseId),
    /// A review of a pull request.
    Review(crate::ReviewId),
    /// A comment on a pull request's diff.
    ReviewComment(crate::ReviewCommentId),
}

/// One account's emoji on one thing.
#[derive(Debug, Clone)]
pub struct Reaction {
    /// Its id.
    pub id: ReactionId,
    /// What it is on.
    pub subject: Reactable,
    /// Who reacted.
    pub user: AccountId,
    /// With what.
    pub emoji: Emoji,
    /// When.
    pub created_at: Timestamp,
}

/// What one can react with.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Emoji {
    /// 👍
    #[serde(rename = "+1")]
    ThumbsUp,
    /// 👎
    #[serde(rename = "-1")]
    ThumbsDown,
    /// 😄
    Laugh,
    /// 🎉
    Hooray,
    /// 😕
    Confused,
    /// ❤️
    Heart,
    /// 🚀
    Rocket,
    /// 👀
    Eyes,
}

impl Emoji {
    /// All of them, in GitHub's order.
    pub const ALL: [Self; 8] = [
        Self::ThumbsUp,
        Self::ThumbsDown,
        Self::Laugh,
        Self::Hooray,
        Self::Confused,
        Self::Heart,
        Self::Rocket,
        Self::Eyes,
    ];

    /// REST's name for it.
    pub fn name(self) -> &'static str {
        ["+1", "-1", "laugh", "hooray", "confused", "heart", "rocket", "eyes"][self as usize]
    }
}

/// Where a thing is, which decides who may react to it.
struct Venue {
    repo: RepoId,
    permission: Permission,
    locked: bool,
}

impl From<&Issue> for Venue {
    fn from(issue: &Issue) -> Self {
        Self {
            repo: issue.repo,
            permission: issue.kind().permission(),
            locked: issue.lock.is_some(),
        }
    }
}

impl World {
    /// Fails unless the actor can see the subject.
    fn venue(&self, actor: &Actor, subject: Reactable) -> Result<Venue> {
        let contents = |repo| Venue { repo, permission: Permission::Contents, locked: false };
        Ok(match subject {
            Reactable::CommitComment(id) => contents(self.commit_comment_by_id(actor, id)?.repo),
            Reactable::Release(id) => contents(self.release_by_id(actor, id)?.repo),
            Reactable::Comment(id) => (&self[self.comment_by_id(actor, id)?.issue]).into(),
            Reactable::Discussion(id) => {
                let &crate::Discussion { repo, lock, .. } = self.discussion_by_id(actor, id)?;
                Venue { repo, permission: Permission::Discussions, locked: lock.is_some() }
            }
            Reactable::DiscussionComment(id) => {
                self.venue(actor, Reactable::Discussion(self.find(id)?.discussion))?
            }
            Reactable::Issue(id) => self.issue_by_id(actor, id)?.into(),
            Reactable::Review(id) => (&self[self[self.review_by_id(actor, id)?.pull].issue]).into(),
            Reactable::ReviewComment(id) => {
                (&self[self[self.review_comment_by_id(actor, id)?.pull].issue]).into()
            }
        })
    }

    /// The repository that has the subject, if the actor can see it.
    pub fn reactable_repo(&self, actor: &Actor, subject: Reactable) -> Result<RepoId> {
        Ok(self.venue(actor, subject)?.repo)
    }

    /// The reactions to a thing, oldest first.
    pub fn reactions(&self, subject: Reactable) -> impl Iterator<Item = &Reaction> {
        self.reactions.get(&subject).into_iter().flatten().map(|id| &self[*id])
    }

    /// The reaction with this id.
    pub fn reaction_by_id(&self, actor: &Actor, id: ReactionId) -> Result<&Reaction> {
        let reaction = self.find(id)?;
        self.venue(actor, reaction.subject).map(|_| reaction)
    }

    /// The actor's own reaction with this emoji.
    pub fn own_reaction(
        &self,
        actor: &Actor,
        subject: Reactable,
        emoji: Emoji,
    ) -> Option<ReactionId> {
        let mut reactions = self.reactions(subject);
        reactions.find(|it| it.emoji == emoji && Some(it.user) == actor.account).map(|it| it.id)
    }

    /// Whether the actor may react to a thing.
    pub fn may_react(&self, actor: &Actor, subject: Reactable) -> bool {
        self.authorize_reaction(actor, subject).is_ok()
    }

    /// Reacts to a thing. Doing so again gives the same reaction.
    pub fn react(&mut self, actor: &Actor, subject: Reactable, emoji: Emoji) -> Result<ReactionId> {
        let user = self.authorize_reaction(actor, subject)?;
        let is_negative = matches!(emoji, Emoji::ThumbsDown | Emoji::Confused);
        if is_negative && matches!(subject, Reactable::Release(_)) {
            return Err(Error::field("Reaction", "content", crate::FieldCode::Invalid));
        }
        if let Some(id) = self.own_reaction(actor, subject, emoji) {
            return Ok(id);
        }
        let created_at = self.now();
        let id = self.db.reactions.insert(|id| Reaction { id, subject, user, emoji, created_at });
        self.reactions.entry(subject).or_default().push(id);
        Ok(id)
    }

    /// Takes back one of the actor's own reactions to `subject`.
    pub fn delete_reaction(
        &mut self,
        actor: &Actor,
        subject: Reactable,
        id: ReactionId,
    ) -> Result<()> {
        let user = self.authorize_reaction(actor, subject)?;
        let reaction = self.reactions(subject).find(|it| it.id == id).ok_or(Error::NotFound)?;
        if reaction.user != user {
            return Err(Error::Denied(Role::Admin));
        }
        self.reactions.entry(subject).or_default().retain(|other| *other != id);
        self.db.reactions.delete(id);
        Ok(())
    }

    fn authorize_reaction(&self, actor: &Actor, subject: Reactable) -> Result<AccountId> {
        let user = actor.signed_in()?;
        let Venue { repo, permission, locked } = self.venue(actor, subject)?;
        self.authorize(actor, repo, Need::write(Role::Read, permission))?;
        if locked && !self.can(actor, repo, Need::write(Role::Write, permission)) {
            return Err(Error::Forbidden(
                "Unable to react because the conversation is locked.".into(),
            ));
        }
        Ok(user)
    }
}
