//! Reading, listing and opening pull requests.

use std::cell::Cell;

use jiff::Timestamp;

use crate::{
    AccountId, Actor, Error, FieldCode, IssueFilter, IssueId, IssueKind, Listing, Need, Permission,
    PullId, PullStats, RepoId, Result, ReviewId, ReviewRequestId, ReviewThreadId, Role, Sha, State,
    World, names,
};

/// A pull request. Its title, text, state, labels and comments are in its [`Issue`](crate::Issue).
#[derive(Debug, Clone)]
pub struct Pull {
    /// Its id.
    pub id: PullId,
    /// The part of it that is an issue.
    pub issue: IssueId,
    /// Its number in the base repository.
    pub number: u64,
    /// Where the changes are. The commit follows the branch while the pull request is open.
    pub head: PullEnd,
    /// Where they are to go. As on GitHub, the commit is the branch's tip when the head last moved.
    pub base: PullEnd,
    /// Whether it is not ready to be merged.
    pub draft: bool,
    /// Whether the base's maintainers may push to the head.
    pub maintainer_can_modify: bool,
    /// How it was merged.
    pub merge: Option<Merge>,
    pub(crate) reviews: Vec<ReviewId>,
    pub(crate) review_requests: Vec<ReviewRequestId>,
    pub(crate) threads: Vec<ReviewThreadId>,
    /// The last trial merge, by the base and head that it was made from.
    pub(super) trial: Memo<Option<Sha>>,
    pub(super) stats: Memo<PullStats>,
}

/// A result that holds while a base and a head stay the same.
pub(super) type Memo<T> = Cell<Option<((Sha, Sha), T)>>;

/// One end of a pull request.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct PullEnd {
    /// The repository.
    pub repo: RepoId,
    /// The branch, which may have been deleted since.
    pub branch: String,
    /// The commit. The base repository holds the commits of both ends.
    pub sha: Sha,
}

impl PullEnd {
    pub(super) fn is(&self, repo: RepoId, branch: &str) -> bool {
        self.repo == repo && self.branch == branch
    }
}

/// The fact that a pull request was merged.
#[derive(Debug, Clone, Copy)]
pub struct Merge {
    /// The base's tip afterwards.
    pub commit: Sha,
    /// Who merged it.
    pub by: AccountId,
    /// When.
    pub at: Timestamp,
}

/// A pull request to open.
#[derive(Debug, Clone, Default)]
pub struct NewPull {
    /// Its title.
    pub title: String,
    /// Its text.
    pub body: Option<String>,
    /// The number of an open issue that is to become the pull request, in place of a title and a text.
    pub issue: Option<u64>,
    /// `BRANCH`, `OWNER:BRANCH` or `OWNER:REPO:BRANCH`.
    pub head: String,
    /// The repository of the network that has the head, as `OWNER/NAME`, or as `NAME` of the head's owner.
    pub head_repo: Option<String>,
    /// The branch to merge into.
    pub base: String,
    /// Whether it starts as a draft.
    pub draft: bool,
    /// Whether the base's maintainers may push to the head.
    pub maintainer_can_modify: bool,
}

/// Which pull requests to list.
#[derive(Debug, Clone, Default)]
pub struct PullFilter {
    /// The state, labels and order. Its `kind` is not read.
    pub issue: IssueFilter,
    /// Only those from a repository of this login.
    pub head_owner: Option<String>,
    /// Only those from a branch of this name.
    pub head_branch: Option<String>,
    /// Only those into this branch.
    pub base: Option<String>,
}

impl World {
    /// The pull request with this number.
    pub fn pull(&self, actor: &Actor, repo: RepoId, number: u64) -> Result<&Pull> {
        let issue =
            self.authorize(actor, repo, Need::read(Permission::PullRequests))?.issues.get(number);
        self.find(issue.and_then(|issue| self[issue].pull).ok_or(Error::NotFound)?)
    }

    /// The pull request with this id.
    pub fn pull_by_id(&self, actor: &Actor, id: PullId) -> Result<&Pull> {
        let pull = self.find(id)?;
        self.pull(actor, pull.base.repo, pull.number)
    }

    /// Lists a repository's pull requests.
    pub fn pulls<'a>(
        &'a self,
        actor: &Actor,
        repo: RepoId,
        filter: &PullFilter,
    ) -> Result<Listing<'a, Pull>> {
        let PullFilter { issue, head_owner, head_branch, base } = filter.clone();
        let issues =
            self.issues(actor, repo, &IssueFilter { kind: Some(IssueKind::Pull), ..issue })?;
        Ok(Box::new(issues.filter_map(|issue| issue.pull).map(|id| &self[id]).filter(
            move |pull| {
                let owner = &self[self[pull.head.repo].owner].login;
                head_owner.as_ref().is_none_or(|login| login.eq_ignore_ascii_case(owner))
                    && head_branch.as_ref().is_none_or(|branch| *branch == pull.head.branch)
                    && base.as_ref().is_none_or(|branch| *branch == pull.base.branch)
            },
        )))
    }

    /// `OWNER:BRANCH`, as GitHub labels one end of a pull request.
    pub fn pull_label(&self, end: &PullEnd) -> String {
        format!("{}:{}", self[self[end.repo].owner].login, end.branch)
    }

    /// Opens a pull request.
    pub fn create_pull(&mut self, actor: &Actor, repo: RepoId, new: NewPull) -> Result<PullId> {
        self.authorize(actor, repo, Need::write(Role::Read, Permission::PullRequests))?;
        if self.authorize(actor, repo, Need::read(Permission::Contents)).is_err() {
            return Err(Error::custom("PullRequest", None, "not all refs are readable"));
        }
        if self.is_kept_from_pulls(actor, repo) {
            return Err(Error::Forbidden(
                "GitHub Actions is not permitted to create or approve pull requests.".into(),
            ));
        }
        let converted =
            new.issue.map(|number| self.issue_to_convert(actor, repo, number)).transpose()?;
        if converted.is_none() {
            names::check_title("PullRequest", &new.title)?;
        }
        names::check_body("Issue", new.body.as_deref())?;
        let base = self.pull_end(repo, &new.base).ok_or_else(|| invalid("base"))?;
        let head = self.locate_head(actor, repo, &new).ok_or_else(|| invalid("head"))?;
        let maintainer_can_modify =
            self.maintainer_edits(actor, &head, repo, new.maintainer_can_modify)?;
        self.check_ends(&head, &base)?;

        let pull = Some(self.db.pulls.next_id());
        let issue = match converted {
            Some(id) => {
                let issue = &mut self.db.issues[id];
                (issue.pull, issue.state_reason) = (pull, None);
                self.db.repos[repo].issues.file(issue);
                id
            }
            None => self.insert_issue(actor, repo, &new.title, new.body, pull)?,
        };
        let number = self[issue].number;
        let id = self.db.pulls.insert(|id| Pull {
            id,
            issue,
            number,
            maintainer_can_modify,
            head,
            base,
            draft: new.draft,
            merge: None,
            reviews: Vec::new(),
            review_requests: Vec::new(),
            threads: Vec::new(),
            trial: Cell::default(),
            stats: Cell::default(),
        });
        self.publish_head(id)?;
        self.announce_issue(actor, issue)?;
        self.ask_code_owners(actor, id)?;
        Ok(id)
    }

    /// An open issue that is no pull request, for its author or someone who can push.
    fn issue_to_convert(&self, actor: &Actor, repo: RepoId, number: u64) -> Result<IssueId> {
        let issue = self.issue(actor, repo, number).ok().filter(|issue| {
            issue.pull.is_none()
                && issue.is_open()
                && (actor.account == Some(issue.author)
                    || self.role(actor, &self[repo]) >= Some(Role::Write))
        });
        issue.map(|issue| issue.id).ok_or_else(|| invalid("issue"))
    }

    /// The head that a new pull request names, if the actor can see it.
    fn locate_head(&self, actor: &Actor, repo: RepoId, new: &NewPull) -> Option<PullEnd> {
        let label = match &new.head_repo {
            None => new.head.clone(),
            Some(name) => {
                let own = &self[self[repo].owner].login;
                let (owner, branch) = new.head.split_once(':').unwrap_or((own, &new.head));
                let (owner, name) = name.split_once('/').unwrap_or((owner, name));
                format!("{owner}:{name}:{branch}")
            }
        };
        let (holder, branch) = self.locate_branch(repo, &label)?;
        self.git(actor, holder).ok()?;
        self.pull_end(holder, branch)
    }

    /// A branch as it is at this moment.
    pub(super) fn pull_end(&self, repo: RepoId, branch: &str) -> Option<PullEnd> {
        let branch = branch.strip_prefix("refs/heads/").unwrap_or(branch);
        Some(PullEnd {
            repo,
            branch: branch.into(),
            sha: self.find(repo).ok()?.git.branch(branch)?,
        })
    }

    /// Checks that a pull request may be opened between two ends, and brings the head's commits into the base.
    pub(super) fn check_ends(&self, head: &PullEnd, base: &PullEnd) -> Result<()> {
        let refuse = |message| Err(Error::custom("PullRequest", None, message));
        let is_twin =
            |pull: &Pull| pull.head.is(head.repo, &head.branch) && pull.base.branch == base.branch;
        if self.open_pulls(base.repo).any(is_twin) {
            return refuse(format!("A pull request already exists for {}.", self.pull_label(head)));
        }
        let git = &self[base.repo].git;
        git.fetch(&self[head.repo].git, head.sha)?;
        match git.merge_base(base.sha, head.sha) {
            None => refuse(format!(
                "The {} branch has no history in common with {}",
                head.branch, base.branch
            )),
            Some(sha) if sha == head.sha => {
                refuse(format!("No commits between {} and {}", base.branch, head.branch))
            }
            Some(_) => Ok(()),
        }
    }

    pub(crate) fn open_pulls(&self, repo: RepoId) -> impl Iterator<Item = &Pull> {
        let issues = self[repo].issues.select(Some(IssueKind::Pull), Some(State::Open)).values();
        issues.filter_map(|issue| self[*issue].pull).map(|pull| &self[pull])
    }

    /// Points `refs/pull/N/head` at the head.
    pub(super) fn publish_head(&self, id: PullId) -> Result<()> {
        let Pull { head, base, number, .. } = &self[id];
        let git = &self[base.repo].git;
        git.fetch(&self[head.repo].git, head.sha)?;
        git.write_refs([(format!("refs/pull/{number}/head").as_str(), Some(head.sha))])
    }
}

pub(super) fn invalid(field: &'static str) -> Error {
    Error::field("PullRequest", field, FieldCode::Invalid)
}
