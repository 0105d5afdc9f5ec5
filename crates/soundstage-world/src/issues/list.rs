//! Listing issues.

use jiff::Timestamp;

use crate::{
    AccountId, Actor, Issue, IssueKind, IssueTypeId, MilestoneId, Need, Repo, RepoId, Result,
    State, World, references,
};

/// Which issues to list, and in what order. The default is all of them, pull requests too, newest first.
#[derive(Debug, Clone, Default)]
pub struct IssueFilter {
    /// Only issues proper, or only pull requests.
    pub kind: Option<IssueKind>,
    /// Only open ones, or only closed ones.
    pub state: Option<State>,
    /// Only those that carry all of these labels.
    pub labels: Vec<String>,
    /// Only those with such an assignee.
    pub assignee: Option<AssigneeFilter>,
    /// Only those with such a milestone.
    pub milestone: Option<Demand<MilestoneId>>,
    /// Only those with such a type, by name.
    pub issue_type: Option<Demand<String>>,
    /// Only those opened by this login.
    pub creator: Option<String>,
    /// Only those whose text or comments mention this login.
    pub mentioned: Option<String>,
    /// Only those updated at or after this time.
    pub since: Option<Timestamp>,
    /// What to order by. Ties go by number.
    pub sort: IssueSort,
    /// Which end comes first.
    pub direction: Direction,
}

impl IssueFilter {
    /// Whether the index alone answers it.
    fn is_indexed(&self) -> bool {
        self.labels.is_empty()
            && self.assignee.is_none()
            && self.milestone.is_none()
            && self.issue_type.is_none()
            && self.creator.is_none()
            && self.mentioned.is_none()
            && self.since.is_none()
    }
}

/// A demand on an issue's assignees.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum AssigneeFilter {
    /// It has none.
    None,
    /// It has some.
    Any,
    /// This login is among them.
    Login(String),
}

/// A demand on something that an issue has one of, or none.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Demand<T> {
    /// It has none.
    None,
    /// It has one.
    Any,
    /// It has this one.
    Is(T),
}

impl<T> Demand<T> {
    /// Whether `value` meets it, where `is` tells whether a value is the one that is wanted.
    pub fn accepts<V>(&self, value: Option<V>, is: impl Fn(V, &T) -> bool) -> bool {
        match self {
            Self::None => value.is_none(),
            Self::Any => value.is_some(),
            Self::Is(wanted) => value.is_some_and(|value| is(value, wanted)),
        }
    }
}

/// What issues are ordered by.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum IssueSort {
    /// When they were opened.
    #[default]
    Created,
    /// When they last changed.
    Updated,
    /// How many comments they have.
    Comments,
}

impl IssueSort {
    fn key(self, issue: &Issue) -> (usize, Option<&crate::EventId>) {
        // The clock counts whole seconds; events tell apart changes within one.
        match self {
            Self::Created => (0, issue.events.first()),
            Self::Updated => {
                (issue.updated_at.as_second().try_into().unwrap_or(0), issue.events.last())
            }
            Self::Comments => (issue.comments.len(), None),
        }
    }
}

/// Which end of an order comes first.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Direction {
    /// The least or oldest.
    Asc,
    /// The greatest or newest.
    #[default]
    Desc,
}

/// A lazy list. Its `size_hint` is exact when no row has to be read to know its length.
pub type Listing<'a, T> = Box<dyn Iterator<Item = &'a T> + 'a>;

impl Repo {
    /// How many issues there are of a kind and in a state, where none means any. It takes constant time.
    pub fn count_issues(&self, kind: Option<IssueKind>, state: Option<State>) -> usize {
        self.issues.select(kind, state).len()
    }
}

impl World {
    /// Lists a repository's issues. In order of creation, only as many are read as the caller takes.
    pub fn issues<'a>(
        &'a self,
        actor: &Actor,
        repo: RepoId,
        filter: &IssueFilter,
    ) -> Result<Listing<'a, Issue>> {
        let repo = self.authorize(
            actor,
            repo,
            Need::read(filter.kind.unwrap_or(IssueKind::Issue).permission()),
        )?;
        let ids = repo.issues.select(filter.kind, filter.state).values();
        let mut issues: Box<dyn DoubleEndedIterator<Item = &Issue>> =
            Box::new(ids.map(|id| &self[*id]));
        if !filter.is_indexed() {
            let filter = filter.clone();
            issues = Box::new(issues.filter(move |issue| self.matches(issue, &filter)));
        }
        if filter.sort != IssueSort::Created {
            let mut sorted: Vec<_> = issues.collect();
            sorted.sort_by_key(|issue| filter.sort.key(issue));
            issues = Box::new(sorted.into_iter());
        }
        Ok(match filter.direction {
            Direction::Asc => issues,
            Direction::Desc => Box::new(issues.rev()),
        })
    }

    /// A repository's issues and pull requests, by number. No permission is checked.
    pub fn all_issues<'a>(&'a self, repo: &'a Repo) -> impl Iterator<Item = &'a Issue> {
        repo.issues.select(None, None).values().map(|id| &self[*id])
    }

    /// Lists the issues of those among `repos` in which the actor may read issues, in one order.
    pub fn issues_across(
        &self,
        actor: &Actor,
        repos: impl IntoIterator<Item = RepoId>,
        filter: &IssueFilter,
    ) -> Vec<&Issue> {
        let lists = repos.into_iter().filter_map(|repo| self.issues(actor, repo, filter).ok());
        let mut issues: Vec<_> = lists.flatten().collect();
        issues.sort_by_key(|issue| (filter.sort.key(issue), issue.id));
        if filter.direction == Direction::Desc {
            issues.reverse();
        }
        issues
    }

    fn matches(&self, issue: &Issue, filter: &IssueFilter) -> bool {
        let is =
            |account: &AccountId, login: &str| self[*account].login.eq_ignore_ascii_case(login);
        let carries = |name: &String| {
            self[issue.repo].label_id(name).is_some_and(|id| issue.labels.contains(&id))
        };
        let mentions = |login: &String| {
            let mut texts =
                issue.body.iter().chain(self.comments(issue).map(|comment| &comment.body));
            texts.any(|text| references::mentions(text, login))
        };
        let assigned = match &filter.assignee {
            None => true,
            Some(AssigneeFilter::None) => issue.assignees.is_empty(),
            Some(AssigneeFilter::Any) => !issue.assignees.is_empty(),
            Some(AssigneeFilter::Login(login)) => {
                issue.assignees.iter().any(|account| is(account, login))
            }
        };
        let is_named = |id: IssueTypeId, name: &String| {
            self.issue_type_named(self[id].org, name).is_some_and(|it| it.id == id)
        };
        assigned
            && filter
                .milestone
                .as_ref()
                .is_none_or(|it| it.accepts(issue.milestone, |id, wanted| id == *wanted))
            && filter.issue_type.as_ref().is_none_or(|it| it.accepts(issue.issue_type, is_named))
            && filter.since.is_none_or(|since| issue.updated_at >= since)
            && filter.creator.as_ref().is_none_or(|login| is(&issue.author, login))
            && filter.labels.iter().all(carries)
            && filter.mentioned.as_ref().is_none_or(mentions)
    }
}
