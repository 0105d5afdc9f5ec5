//! Branches made for working on an issue. A pull request from one closes the issue when it is merged.

use crate::{
    Actor, Issue, IssueEvent, IssueId, LinkedBranchId, RepoId, Result, Role, Sha, World, branch_ref,
};

/// The tie between an issue and a branch.
#[derive(Debug, Clone)]
pub struct LinkedBranch {
    /// Its id.
    pub id: LinkedBranchId,
    /// The issue.
    pub issue: IssueId,
    /// The repository that has the branch.
    pub repo: RepoId,
    /// The branch's name.
    pub branch: String,
}

impl World {
    /// An issue's linked branches that still exist and that the actor can see, oldest first.
    pub fn linked_branches(
        &self,
        actor: &Actor,
        issue: IssueId,
    ) -> impl Iterator<Item = &LinkedBranch> {
        let links = self.db.linked_branches.iter().filter(move |link| link.issue == issue);
        links.filter(|link| {
            self.git(actor, link.repo).is_ok_and(|git| git.branch(&link.branch).is_some())
        })
    }

    /// The link with this id.
    pub fn linked_branch_by_id(&self, actor: &Actor, id: LinkedBranchId) -> Result<&LinkedBranch> {
        let link = self.find(id)?;
        self.git(actor, link.repo)?;
        self.issue_by_id(actor, link.issue).map(|_| link)
    }

    /// Creates a branch at `sha` and links it to an issue. By default it is named after the issue.
    pub fn create_linked_branch(
        &mut self,
        actor: &Actor,
        issue: IssueId,
        repo: RepoId,
        name: Option<String>,
        sha: Sha,
    ) -> Result<LinkedBranchId> {
        let subject = self.authorize_issue(actor, issue, Role::Write)?.proper()?;
        let git = self.git(actor, repo)?;
        let branch = name
            .filter(|name| !name.is_empty())
            .unwrap_or_else(|| git.free_branch_name(&branch_name(subject)));
        self.create_ref(actor, repo, &branch_ref(&branch), sha)?;
        // A link to an earlier branch of this name must not come back to life.
        self.take_links(repo, &branch);
        Ok(self.db.linked_branches.insert(|id| LinkedBranch { id, issue, repo, branch }))
    }

    /// Unlinks a branch, and leaves the branch itself.
    pub fn delete_linked_branch(&mut self, actor: &Actor, id: LinkedBranchId) -> Result<()> {
        self.authorize_issue(actor, self.find(id)?.issue, Role::Write)?;
        self.db.linked_branches.delete(id);
        Ok(())
    }

    /// Lets a new pull request take the place of its head as what is linked to an issue.
    pub(super) fn connect_pull(&mut self, actor: &Actor, id: IssueId) -> Result<()> {
        let Some(head) = self[id].pull.map(|pull| self[pull].head.clone()) else { return Ok(()) };
        for issue in self.take_links(head.repo, &head.branch) {
            self.emit_on(actor, issue, IssueEvent::Connected(id))?;
            self.emit_on(actor, id, IssueEvent::Connected(issue))?;
        }
        Ok(())
    }

    /// Removes a branch's links, and gives the issues that they led to.
    fn take_links(&mut self, repo: RepoId, branch: &str) -> Vec<IssueId> {
        let links =
            self.db.linked_branches.iter().filter(|it| it.repo == repo && it.branch == branch);
        let (ids, mut issues): (Vec<_>, Vec<_>) = links.map(|link| (link.id, link.issue)).unzip();
        ids.into_iter().for_each(|id| self.db.linked_branches.delete(id));
        issues.retain(|issue| self.find(*issue).is_ok());
        issues
    }
}

/// `12-crash-on-start`, short enough to be a file's name.
fn branch_name(issue: &Issue) -> String {
    let title = issue
        .title
        .to_lowercase()
        .replace(|c: char| !c.is_alphanumeric() && !" -_".contains(c), "");
    let words = title.split([' ', '-']).filter(|word| !word.is_empty());
    words.fold(issue.number.to_string(), |name, word| {
        if name.len() + word.len() < 200 { format!("{name}-{word}") } else { name }
    })
}
