//! Comments on gists.

use jiff::Timestamp;

use crate::names::check_text;
use crate::{AccountId, Actor, Association, Error, GistCommentId, GistId, Result, World};

const RESOURCE: &str = "GistComment";

/// A comment on a gist.
#[derive(Debug, Clone)]
pub struct GistComment {
    /// Its id.
    pub id: GistCommentId,
    /// What it is on.
    pub gist: GistId,
    /// Who wrote it.
    pub author: AccountId,
    /// How they relate to the gist.
    pub association: Association,
    /// Its text.
    pub body: String,
    /// When it was written.
    pub created_at: Timestamp,
    /// When it last changed.
    pub updated_at: Timestamp,
}

impl World {
    /// The comment with this id, if it is on this gist.
    pub fn gist_comment(&self, gist: GistId, id: GistCommentId) -> Result<&GistComment> {
        self.find(id).ok().filter(|comment| comment.gist == gist).ok_or(Error::NotFound)
    }

    /// Comments on a gist.
    pub fn create_gist_comment(
        &mut self,
        actor: &Actor,
        gist: GistId,
        body: &str,
    ) -> Result<GistCommentId> {
        let (author, owner, now) = (self.gist_writer(actor)?, self.find(gist)?.owner, self.now());
        check_text(RESOURCE, body)?;
        let id = self.db.gist_comments.insert(|id| GistComment {
            id,
            gist,
            author,
            association: if author == owner { Association::Owner } else { Association::None },
            body: body.into(),
            created_at: now,
            updated_at: now,
        });
        self.db.gists[gist].comments.push(id);
        self.db.gists[gist].updated_at = now;
        Ok(id)
    }

    /// Replaces a comment's text, as its author or the gist's owner.
    pub fn update_gist_comment(
        &mut self,
        actor: &Actor,
        id: GistCommentId,
        body: &str,
    ) -> Result<()> {
        self.authorize_gist_comment(actor, id)?;
        check_text(RESOURCE, body)?;
        self.db.gist_comments[id].body = body.into();
        self.db.gist_comments[id].updated_at = self.now();
        Ok(())
    }

    /// Deletes a comment, as its author or the gist's owner.
    pub fn delete_gist_comment(&mut self, actor: &Actor, id: GistCommentId) -> Result<()> {
        let gist = self.authorize_gist_comment(actor, id)?;
        self.db.gists[gist].comments.retain(|comment| *comment != id);
        self.db.gist_comments.delete(id);
        Ok(())
    }

    fn authorize_gist_comment(&self, actor: &Actor, id: GistCommentId) -> Result<GistId> {
        let (user, comment) = (self.gist_writer(actor)?, self.find(id)?);
        let may = user == comment.author || user == self.find(comment.gist)?.owner;
        if may { Ok(comment.gist) } else { Err(Error::NotFound) }
    }
}
