//! Taking an issue out of its repository: deleting it, or transferring it to another.

use crate::{
    Actor, Error, Issue, IssueEvent, IssueId, LabelFields, LabelId, Need, Permission, RepoId,
    Result, Role, World,
};

impl World {
    /// Deletes an issue and its comments. Its number is not used again.
    pub fn delete_issue(&mut self, actor: &Actor, id: IssueId) -> Result<()> {
        self.authorize_issue(actor, id, Role::Admin)?.proper()?;
        self.sever(actor, id)?;
        self.emit_on(actor, id, IssueEvent::Deleted)?;
        self.withdraw(id);
        for comment in self[id].comments.clone() {
            self.db.comments.delete(comment);
        }
        self.db.issues.delete(id);
        Ok(())
    }

    /// Moves an issue to another repository of the same owner, where it gets the next number.
    ///
    /// It keeps the labels that the target has by name, or all with `create_labels`; a milestone that the target has by
    /// title and due date; and the assignees who can be assigned there.
    pub fn transfer_issue(
        &mut self,
        actor: &Actor,
        id: IssueId,
        to: RepoId,
        create_labels: bool,
    ) -> Result<()> {
        let issue = self.authorize_issue(actor, id, Role::Write)?.proper()?;
        let (from, number) = (issue.repo, issue.number);
        self.check_transfer(actor, from, to)?;
        let assignees = issue
            .assignees
            .iter()
            .copied()
            .filter(|it| self.is_assignable(&self[to], *it))
            .collect();
        let milestone = issue.milestone.map(|id| &self[id]).and_then(|old| {
            self.milestones_of(&self[to])
                .find(|it| it.title == old.title && it.due_on == old.due_on)
                .map(|it| it.id)
        });
        let mut labels = Vec::new();
        for label in issue.labels.clone() {
            labels.extend(self.counterpart(actor, label, to, create_labels)?);
        }

        self.withdraw(id);
        let new_number = self.db.repos[to].issues.take_number();
        let issue = &mut self.db.issues[id];
        (issue.repo, issue.number) = (to, new_number);
        (issue.labels, issue.milestone, issue.assignees) = (labels, milestone, assignees);
        self.db.repos[to].issues.file(issue);
        self.emit_on(actor, id, IssueEvent::Transferred { from, number })
    }

    /// The issue that had this number before it was transferred, if the actor can see it where it is.
    pub fn transferred_issue(&self, actor: &Actor, repo: RepoId, number: u64) -> Option<&Issue> {
        self.issue_by_id(actor, *self.find(repo).ok()?.issues.departed.get(&number)?).ok()
    }

    /// Why a repository has no issue with this number.
    pub(super) fn absent_issue(&self, actor: &Actor, repo: RepoId, number: u64) -> Error {
        let repo = self.authorize(actor, repo, Need::read(Permission::Issues)).ok();
        match repo.and_then(|repo| repo.issues.departed.get(&number)) {
            Some(id) if self.find(*id).is_err() => Error::Gone("This issue was deleted".into()),
            _ => Error::NotFound,
        }
    }

    fn check_transfer(&self, actor: &Actor, from: RepoId, to: RepoId) -> Result<()> {
        let (source, target) =
            (&self[from], self.authorize(actor, to, Need::write(Role::Write, Permission::Issues))?);
        let fault = if from == to {
            "New repository must be different from the current repository"
        } else if source.owner != target.owner {
            "New repository must have the same owner as the current repository"
        } else if !target.settings.has_issues {
            "New repository must have issues enabled"
        } else if source.settings.private && !target.settings.private {
            "Old issue cannot be transferred from private repository to public repository"
        } else {
            return Ok(());
        };
        Err(Error::unprocessable(fault))
    }

    /// The label of `repo` that has the name of `label`.
    fn counterpart(
        &mut self,
        actor: &Actor,
        label: LabelId,
        repo: RepoId,
        create: bool,
    ) -> Result<Option<LabelId>> {
        let crate::Label { name, color, description, .. } = self[label].clone();
        match self[repo].label_id(&name) {
            None if create => self
                .create_label(
                    actor,
                    repo,
                    LabelFields { name: Some(name), color: Some(color), description },
                )
                .map(Some),
            existing => Ok(existing),
        }
    }

    fn withdraw(&mut self, id: IssueId) {
        let issue = &mut self.db.issues[id];
        issue.pin = None;
        self.db.repos[issue.repo].issues.withdraw(issue);
    }
}
