//! Comments on commits.

use jiff::Timestamp;

use crate::{
    AccountId, Actor, CommitCommentId, Edit, Error, EventKind, FieldCode, Need, Permission, RepoId,
    Result, Role, Sha, World, names,
};

const RESOURCE: &str = "CommitComment";

/// A comment on a commit, or on a line of its diff.
#[derive(Debug, Clone)]
pub struct CommitComment {
    /// Its id.
    pub id: CommitCommentId,
    /// The repository in which it was made.
    pub repo: RepoId,
    /// What it is on.
    pub commit: Sha,
    /// Where in the commit it is.
    pub place: CommitPlace,
    /// Who wrote it.
    pub author: AccountId,
    /// Its text.
    pub body: String,
    /// Its edits, oldest first.
    pub edits: Vec<Edit>,
    /// When it was written.
    pub created_at: Timestamp,
    /// When it last changed.
    pub updated_at: Timestamp,
}

/// A place in a commit. The default is the whole of it.
#[derive(Debug, Clone, Default)]
pub struct CommitPlace {
    /// The file.
    pub path: Option<String>,
    /// How many lines of the file's diff lie above it, the first `@@` included.
    pub position: Option<u32>,
    /// The line of the file.
    pub line: Option<u32>,
}

impl World {
    /// The comments on all of a repository's commits, oldest first.
    pub fn commit_comments<'a>(
        &'a self,
        actor: &Actor,
        repo: RepoId,
    ) -> Result<impl Iterator<Item = &'a CommitComment> + use<'a>> {
        self.repo_by_id(actor, repo)?;
        Ok(self.db.commit_comments.iter().filter(move |comment| comment.repo == repo))
    }

    /// The comments on one commit, oldest first. No permission is checked.
    pub fn comments_on(&self, repo: RepoId, commit: Sha) -> impl Iterator<Item = &CommitComment> {
        self.db.commit_comments.iter().filter(move |it| it.repo == repo && it.commit == commit)
    }

    /// The comment with this id, if it is in this repository.
    pub fn commit_comment(
        &self,
        actor: &Actor,
        repo: RepoId,
        id: CommitCommentId,
    ) -> Result<&CommitComment> {
        let comment = self.commit_comment_by_id(actor, id)?;
        if comment.repo == repo { Ok(comment) } else { Err(Error::NotFound) }
    }

    /// The comment with this id.
    pub fn commit_comment_by_id(
        &self,
        actor: &Actor,
        id: CommitCommentId,
    ) -> Result<&CommitComment> {
        let comment = self.find(id)?;
        self.repo_by_id(actor, comment.repo).map(|_| comment)
    }

    /// Comments on the commit that a revision names.
    pub fn create_commit_comment(
        &mut self,
        actor: &Actor,
        repo: RepoId,
        revision: &str,
        place: CommitPlace,
        body: &str,
    ) -> Result<CommitCommentId> {
        self.authorize(actor, repo, Need::write(Role::Read, Permission::Contents))?;
        let commit = self.commit(actor, repo, revision)?.sha;
        names::check_text(RESOURCE, body)?;
        if !place.path.as_deref().is_none_or(names::is_path) {
            return Err(Error::field(RESOURCE, "path", FieldCode::Invalid));
        }
        let (author, now) = (actor.signed_in()?, self.now());
        let id = self.db.commit_comments.insert(|id| CommitComment {
            id,
            repo,
            commit,
            place,
            author,
            body: body.into(),
            edits: Vec::new(),
            created_at: now,
            updated_at: now,
        });
        self.emit(actor, repo, EventKind::CommitCommented(id)).map(|_| id)
    }

    /// Replaces a comment's text, as its author or someone who can push.
    pub fn update_commit_comment(
        &mut self,
        actor: &Actor,
        id: CommitCommentId,
        body: &str,
    ) -> Result<()> {
        let editor = self.authorize_commit_comment(actor, id)?;
        names::check_text(RESOURCE, body)?;
        let at = self.now();
        let comment = &mut self.db.commit_comments[id];
        if comment.body != body {
            let previous = std::mem::replace(&mut comment.body, body.into());
            comment.edits.push(Edit { editor, at, previous });
            comment.updated_at = at;
        }
        Ok(())
    }

    /// Deletes a comment, as its author or someone who can push.
    pub fn delete_commit_comment(&mut self, actor: &Actor, id: CommitCommentId) -> Result<()> {
        self.authorize_commit_comment(actor, id).map(|_| self.db.commit_comments.delete(id))
    }

    /// Gives the actor's account if they may edit or delete a comment.
    pub fn authorize_commit_comment(
        &self,
        actor: &Actor,
        id: CommitCommentId,
    ) -> Result<AccountId> {
        let (account, comment) = (actor.signed_in()?, self.find(id)?);
        let role = if comment.author == account { Role::Read } else { Role::Write };
        self.authorize(actor, comment.repo, Need::write(role, Permission::Contents))?;
        Ok(account)
    }
}
