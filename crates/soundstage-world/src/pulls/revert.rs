//! Opening the pull request that undoes a merged one.

use crate::{
    Actor, Error, Need, NewPull, Permission, PullId, Result, Role, World, branch_ref, names,
};

/// The pull request to open, where it is to differ from GitHub's.
#[derive(Debug, Clone, Default)]
pub struct NewRevert {
    /// Its title.
    pub title: Option<String>,
    /// Its text.
    pub body: Option<String>,
    /// Whether it starts as a draft.
    pub draft: bool,
}

impl World {
    /// Undoes a merged pull request on a new branch, `revert-NUMBER-BRANCH`, and opens a pull request from that.
    pub fn revert_pull(&mut self, actor: &Actor, id: PullId, new: NewRevert) -> Result<PullId> {
        let pull = self.pull_by_id(actor, id)?;
        let (repo, number) = (pull.base.repo, pull.number);
        self.authorize(actor, repo, Need::write(Role::Write, Permission::PullRequests))?;
        let git = &self.authorize(actor, repo, Need::PUSH)?.git;
        if pull.merge.is_none() {
            return Err(Error::unprocessable("Only a merged pull request can be reverted."));
        }
        let subject = format!("Revert \"{}\"", self[pull.issue].title);
        let title = new.title.filter(|title| !title.is_empty()).unwrap_or_else(|| subject.clone());
        let body = new.body.unwrap_or_else(|| format!("Reverts {}#{number}", self.full_name(repo)));
        names::check_title("PullRequest", &title)?;
        names::check_body("Issue", Some(&body))?;

        let impossible = || {
            Error::unprocessable(
                "Sorry, this pull request couldn't be reverted automatically. It may have already been \
                 reverted, or the content may have changed since it was merged.",
            )
        };
        let base = self.pull_end(repo, &pull.base.branch).ok_or_else(impossible)?;
        let parting = git.merge_base(pull.base.sha, pull.head.sha).ok_or_else(impossible)?;
        let tree = git.undo(parting, pull.head.sha, base.sha)?.ok_or_else(impossible)?;
        if tree == git.commit(base.sha)?.tree {
            return Err(impossible());
        }
        let author = self.identity(actor.signed_in()?);
        let commit =
            git.write_commit(tree, &[base.sha], &subject, &author, &self.github_identity())?;
        let head = git.free_branch_name(&format!("revert-{number}-{}", pull.head.branch));

        self.create_ref(actor, repo, &branch_ref(&head), commit)?;
        let new = NewPull {
            title,
            body: Some(body),
            head,
            base: base.branch,
            draft: new.draft,
            ..NewPull::default()
        };
        self.create_pull(actor, repo, new)
    }
}
