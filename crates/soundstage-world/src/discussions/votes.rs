//! Upvotes on discussions and their comments.

use std::collections::BTreeSet;

use crate::{AccountId, Actor, DiscussionCommentId, DiscussionId, Error, Result, Role, World};

/// What can be upvoted.
#[derive(Debug, Clone, Copy)]
pub enum Votable {
    /// A discussion.
    Discussion(DiscussionId),
    /// A comment that is no reply.
    Comment(DiscussionCommentId),
}

impl World {
    /// Adds the actor's upvote, or takes it back.
    pub fn upvote(&mut self, actor: &Actor, subject: Votable, up: bool) -> Result<()> {
        let user = actor.signed_in()?;
        let discussion = match subject {
            Votable::Discussion(id) => id,
            Votable::Comment(id) if self.find(id)?.reply_to.is_none() => self[id].discussion,
            Votable::Comment(_) => return Err(Error::unprocessable("Replies cannot be upvoted.")),
        };
        self.discussion_to_change(actor, discussion, user, Role::Read)?;
        let voters: &mut BTreeSet<AccountId> = match subject {
            Votable::Discussion(id) => &mut self.db.discussions[id].voters,
            Votable::Comment(id) => &mut self.db.discussion_comments[id].voters,
        };
        if up {
            voters.insert(user)
        } else {
            voters.remove(&user)
        };
        Ok(())
    }
}
