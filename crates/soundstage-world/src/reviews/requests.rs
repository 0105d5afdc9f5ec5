//! Asking users and teams for a review.

use crate::{
    AccountId, AccountKind, Actor, Error, IssueEvent, ListChange, Pull, PullId, RepoId, Result,
    ReviewId, ReviewRequestId, Role, TeamId, World,
};

/// Who can be asked for a review.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Reviewer {
    /// One person.
    User(AccountId),
    /// Anyone of a team.
    Team(TeamId),
}

/// A request for a review that has not been given yet.
#[derive(Debug, Clone)]
pub struct ReviewRequest {
    /// Its id.
    pub id: ReviewRequestId,
    /// What is to be reviewed.
    pub pull: PullId,
    /// Who is asked.
    pub reviewer: Reviewer,
    /// Whether CODEOWNERS asked.
    pub as_code_owner: bool,
}

impl World {
    /// The requests that wait for a review, oldest first.
    pub fn review_requests(&self, pull: &Pull) -> Vec<&ReviewRequest> {
        let requests = pull.review_requests.iter().map(|id| &self[*id]);
        let exists =
            |reviewer| !matches!(reviewer, Reviewer::Team(team) if self.find(team).is_err());
        requests.filter(|request| exists(request.reviewer)).collect()
    }

    /// The request with this id.
    pub fn review_request_by_id(
        &self,
        actor: &Actor,
        id: ReviewRequestId,
    ) -> Result<&ReviewRequest> {
        let request = self.find(id)?;
        self.pull_by_id(actor, request.pull).map(|_| request)
    }

    /// The waiting request that names this reviewer.
    pub fn review_request_for(&self, pull: &Pull, reviewer: Reviewer) -> Option<&ReviewRequest> {
        self.review_requests(pull).into_iter().find(|request| request.reviewer == reviewer)
    }

    /// Whether a review by `account` is one by `reviewer`.
    pub fn speaks_for(&self, account: AccountId, reviewer: Reviewer) -> bool {
        match reviewer {
            Reviewer::User(user) => user == account,
            Reviewer::Team(team) => self.team_members(team).contains_key(&account),
        }
    }

    /// The users with these logins, and the teams of the repository's owner with these slugs.
    pub fn reviewers_named(
        &self,
        repo: RepoId,
        logins: &[String],
        slugs: &[String],
    ) -> Result<Vec<Reviewer>> {
        let owner = &self[self[repo].owner].login;
        let users =
            logins.iter().map(|login| self.account(login).ok().map(|it| Reviewer::User(it.id)));
        let teams = slugs.iter().map(|slug| {
            let (org, slug) = slug.split_once('/').unwrap_or((owner, slug));
            self.team_reviewer(org, slug)
        });
        users.chain(teams).collect::<Option<_>>().ok_or_else(|| self.not_collaborators(repo))
    }

    /// Changes who is asked for a review, as someone who may triage.
    /// The pull request's author may also ask again those who have reviewed it.
    pub fn request_reviews(
        &mut self,
        actor: &Actor,
        id: PullId,
        change: ListChange,
        reviewers: &[Reviewer],
    ) -> Result<()> {
        let pull = self.pull_by_id(actor, id)?;
        let (repo, author) = (pull.base.repo, self[pull.issue].author);
        let asks_again = change == ListChange::Add
            && actor.account == Some(author)
            && reviewers.iter().all(|reviewer| self.has_reviewed(pull, *reviewer));
        self.pull_to_change(actor, id, if asks_again { Role::Read } else { Role::Triage })?;
        let adds = change != ListChange::Remove;
        if adds && reviewers.contains(&Reviewer::User(author)) {
            return Err(Error::unprocessable(
                "Review cannot be requested from pull request author.",
            ));
        }
        if adds && reviewers.iter().any(|reviewer| self.reviewer_role(repo, *reviewer).is_none()) {
            return Err(self.not_collaborators(repo));
        }

        let goes = |request: &&ReviewRequest| {
            change != ListChange::Add && reviewers.contains(&request.reviewer) != adds
        };
        let gone: Vec<_> = self.review_requests(pull).into_iter().filter(goes).cloned().collect();
        for request in gone {
            self.drop_review_request(request.id);
            self.emit_on(
                actor,
                self[id].issue,
                IssueEvent::ReviewRequestRemoved(request.reviewer),
            )?;
        }
        let added = if adds { reviewers } else { &[] };
        added.iter().try_for_each(|reviewer| self.ask_for_review(actor, id, *reviewer, false))
    }

    /// Asks again those who have reviewed a pull request.
    pub fn request_reviews_again(
        &mut self,
        actor: &Actor,
        id: PullId,
        reviewers: &[Reviewer],
    ) -> Result<()> {
        let pull = self.pull_to_review(actor, id)?;
        if !reviewers.iter().all(|reviewer| self.has_reviewed(pull, *reviewer)) {
            return Err(Error::unprocessable(
                "Reviews may only be re-requested from those who have reviewed the pull request.",
            ));
        }
        self.request_reviews(actor, id, ListChange::Add, reviewers)
    }

    /// Asks the code owners of an open pull request that is no draft, unless they were asked or reviewed before.
    pub(crate) fn ask_code_owners(&mut self, actor: &Actor, id: PullId) -> Result<()> {
        let (pull, issue) = (&self[id], &self[self[id].issue]);
        if pull.draft || !issue.is_open() {
            return Ok(());
        }
        let is_due = |owner: &Reviewer| {
            *owner != Reviewer::User(issue.author)
                && !self.has_reviewed(pull, *owner)
                && !self
                    .issue_events(issue)
                    .any(|(_, it)| *it == IssueEvent::ReviewRequested(*owner))
        };
        let owners = self.code_owners(pull)?.into_iter().flat_map(|file| file.owners);
        let owners: indexmap::IndexSet<_> = owners.collect();
        let owners: Vec<_> = owners.into_iter().filter(is_due).collect();
        owners.into_iter().try_for_each(|owner| self.ask_for_review(actor, id, owner, true))
    }

    /// Ends the requests that a review answers. GitHub records no event for that.
    pub(super) fn fulfil_review_requests(&mut self, review: ReviewId) {
        let (pull, account) = (self[review].pull, self[review].author);
        if account == self[self[pull].issue].author {
            return;
        }
        for id in self[pull].review_requests.clone() {
            if self.speaks_for(account, self[id].reviewer) {
                if let Reviewer::Team(team) = self[id].reviewer {
                    self.db.reviews[review].on_behalf_of.push(team);
                }
                self.drop_review_request(id);
            }
        }
    }

    pub(super) fn team_reviewer(&self, org: &str, slug: &str) -> Option<Reviewer> {
        Some(Reviewer::Team(self.team_by_slug(self.account(org).ok()?.id, slug)?.id))
    }

    /// The role that was granted to a user or a team.
    pub(super) fn reviewer_role(&self, repo: RepoId, reviewer: Reviewer) -> Option<Role> {
        match reviewer {
            Reviewer::User(user) => self
                .granted_role(user, &self[repo])
                .filter(|_| self[user].kind == AccountKind::User),
            Reviewer::Team(team) => self.team_role(team, &self[repo]),
        }
    }

    fn has_reviewed(&self, pull: &Pull, reviewer: Reviewer) -> bool {
        self.reviews(&Actor::ANONYMOUS, pull).iter().any(|review| {
            review.author != self[pull.issue].author && self.speaks_for(review.author, reviewer)
        })
    }

    fn ask_for_review(
        &mut self,
        actor: &Actor,
        pull: PullId,
        reviewer: Reviewer,
        as_code_owner: bool,
    ) -> Result<()> {
        if self.review_request_for(&self[pull], reviewer).is_some() {
            return Ok(());
        }
        let id = self.db.review_requests.insert(|id| ReviewRequest {
            id,
            pull,
            reviewer,
            as_code_owner,
        });
        self.db.pulls[pull].review_requests.push(id);
        self.emit_on(actor, self[pull].issue, IssueEvent::ReviewRequested(reviewer))
    }

    fn drop_review_request(&mut self, id: ReviewRequestId) {
        let pull = self[id].pull;
        self.db.pulls[pull].review_requests.retain(|request| *request != id);
        self.db.review_requests.delete(id);
    }

    fn not_collaborators(&self, repo: RepoId) -> Error {
        Error::Unprocessable(format!(
            "Reviews may only be requested from collaborators. One or more of the users or teams you specified \
             is not a collaborator of the {} repository.",
            self.full_name(repo)
        ))
    }
}
