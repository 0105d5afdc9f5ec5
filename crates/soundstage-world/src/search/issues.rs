//! Searching issues and pull requests.

use std::borrow::Cow;

use jiff::Timestamp;

use super::engine::{Asked, Key, Qualifier, Search, Searchable, Searcher, test};
use super::lag::FirstLate;
use super::repos::is_written_in;
use super::reviews::{self, of_pull};
use crate::{
    AccountId, Actor, Issue, Permission, Pull, Reactable, Relation, RepoId, Result, StateReason,
    StatusState, World, references,
};

impl World {
    /// The issues and pull requests that match. The best match has the words in its title, and is the newest.
    pub fn search_issues(&self, actor: &Actor, search: Search) -> Result<Vec<&Issue>> {
        let shown = |it: &&Issue| it.pull.is_some() || self[it.repo].settings.has_issues;
        Searcher::new(self, actor, search)?.run::<Issue, _>(self.db.issues.iter().filter(shown))
    }
}

impl Searchable for Issue {
    const PLACES: &'static [&'static str] = &["title", "body", "comments"];

    fn home(&self, _: &World) -> Option<(RepoId, Permission)> {
        Some((self.repo, self.kind().permission()))
    }

    fn texts<'a>(&'a self, world: &'a World, place: &str) -> Vec<Cow<'a, str>> {
        match place {
            "title" => vec![Cow::from(&self.title)],
            "body" => self.body.iter().map(Cow::from).collect(),
            "comments" | "comment" => world.comments(self).map(|it| Cow::from(&it.body)).collect(),
            _ => Vec::new(),
        }
    }

    fn is_called(&self, world: &World, word: &str) -> bool {
        let has_commit = |pull: &Pull| {
            let commits = world.pull_commits(pull).unwrap_or_default().into_iter();
            commits.chain(pull.merge.map(|it| it.commit)).any(|it| it.to_string().starts_with(word))
        };
        let is_sha = word.len() >= 7 && word.bytes().all(|byte| byte.is_ascii_hexdigit());
        word.trim_start_matches('#').parse() == Ok(self.number)
            || (is_sha && pull(world, self).is_some_and(has_commit))
    }

    fn qualifier<'a>(asked: Asked<'a>) -> Qualifier<'a, Self> {
        let world = asked.world;
        match asked.name {
            "is" | "state" | "type" => state(asked),
            "no" => presence(asked, false),
            "has" => presence(asked, true),
            "reason" => reason(asked),
            "label" => test(move |it: &Self| it.labels.iter().any(|id| asked.is(&world[*id].name))),

            "author" => asked.person(|it: &Self, who| it.author == who),
            "assignee" if asked.value == "*" => test(|it: &Self| !it.assignees.is_empty()),
            "assignee" => asked.person(|it: &Self, who| it.assignees.contains(&who)),
            "commenter" => asked.person(move |it, who| commented(world, it, who)),
            "mentions" => asked.person(move |it, who| mentions(world, it, who)),
            "involves" => asked.person(move |it: &Self, who| {
                it.author == who
                    || it.assignees.contains(&who)
                    || commented(world, it, who)
                    || mentions(world, it, who)
            }),

            "created" => asked.date(|it: &Self| Some(it.created_at)),
            "updated" => asked.date(|it: &Self| Some(it.updated_at)),
            "closed" => asked.date(|it: &Self| it.closed_at),
            "merged" => asked.date(move |it| Some(pull(world, it)?.merge?.at)),
            "comments" => asked.count(|it: &Self| it.comments.len()),

            "draft" => asked.flag(move |it| pull(world, it).is_some_and(|pull| pull.draft)),
            "base" => of_pull(world, move |pull| pull.base.branch == asked.value),
            "head" => of_pull(world, move |pull| pull.head.branch.starts_with(asked.value)),
            "linked" => linked(asked),

            "milestone" if asked.value == "*" => test(|it: &Self| it.milestone.is_some()),
            "milestone" => {
                test(move |it: &Self| it.milestone.is_some_and(|id| asked.is(&world[id].title)))
            }
            "project" => test(move |it: &Self| {
                world.items_of_issue(asked.actor, it.id).iter().any(|item| {
                    let project = &world[item.project];
                    asked.is(&format!("{}/{}", world[project.owner].login, project.number))
                })
            }),
            "parent-issue" => related(asked, Relation::Parent),
            "blocked-by" => related(asked, Relation::BlockedBy),
            "blocking" => related(asked, Relation::Blocking),
            "reactions" => asked.count(move |it| reactions(world, it, "")),
            "interactions" => asked.count(move |it| interactions(world, it)),
            "team" => {
                let team = reviews::team(asked);
                test(move |it| {
                    team.is_some_and(|team| {
                        writings(world, it).any(|text| world.mentions_team(&text, team))
                    })
                })
            }

            "language" => test(move |it: &Self| is_written_in(&world[it.repo], asked)),
            "status" => status(asked),
            _ => reviews::qualifier(asked),
        }
    }

    fn made_late(&self, first: &FirstLate) -> Option<Timestamp> {
        (self.id >= first.issue).then_some(self.created_at)
    }

    fn key(&self, world: &World, sort: &str) -> Key {
        match sort {
            "comments" => (self.comments.len() as i64, self.id.0),
            "interactions" => (interactions(world, self) as i64, self.id.0),
            _ if sort.starts_with("reactions") => {
                let emoji = sort.strip_prefix("reactions-").unwrap_or_default();
                (reactions(world, self, emoji) as i64, self.id.0)
            }
            // The clock counts whole seconds; the last event tells apart changes within one.
            "updated" => (self.updated_at.as_second(), self.events.last().map_or(0, |it| it.0)),
            _ => (self.created_at.as_second(), self.id.0),
        }
    }
}

fn pull<'a>(world: &'a World, issue: &Issue) -> Option<&'a Pull> {
    issue.pull.map(|id| &world[id])
}

fn commented(world: &World, issue: &Issue, who: AccountId) -> bool {
    world.comments(issue).any(|comment| comment.author == who)
}

fn mentions(world: &World, issue: &Issue, who: AccountId) -> bool {
    writings(world, issue).any(|text| references::mentions(&text, &world[who].login))
}

fn writings<'a>(world: &'a World, issue: &'a Issue) -> impl Iterator<Item = Cow<'a, str>> {
    ["body", "comments"].into_iter().flat_map(|place| issue.texts(world, place))
}

/// How many reactions there are with an emoji, by the name that orders give it, or with any.
fn reactions(world: &World, issue: &Issue, emoji: &str) -> usize {
    let emoji = match emoji {
        "smile" => "laugh",
        "tada" => "hooray",
        "thinking_face" => "confused",
        other => other,
    };
    let all = world.reactions(Reactable::Issue(issue.id));
    all.filter(|reaction| emoji.is_empty() || reaction.emoji.name() == emoji).count()
}

fn interactions(world: &World, issue: &Issue) -> usize {
    issue.comments.len() + reactions(world, issue, "")
}

/// Those that stand so to the issue `OWNER/NAME#NUMBER`.
fn related(asked: Asked<'_>, relation: Relation) -> Qualifier<'_, Issue> {
    let Asked { world, actor, .. } = asked;
    test(move |issue| {
        let mut others = world.related(actor, issue, relation).into_iter();
        others.any(|it| asked.is(&format!("{}#{}", world.full_name(it.repo), it.number)))
    })
}

fn state(asked: Asked<'_>) -> Qualifier<'_, Issue> {
    let holds: fn(&Issue, Option<&Pull>) -> bool = match asked.value.to_lowercase().as_str() {
        "open" => |it, _| it.is_open(),
        "closed" => |it, _| !it.is_open(),
        "issue" => |_, pull| pull.is_none(),
        "pr" | "pull-request" => |_, pull| pull.is_some(),
        "draft" => |_, pull| pull.is_some_and(|pull| pull.draft),
        "merged" => |_, pull| pull.is_some_and(|pull| pull.merge.is_some()),
        "unmerged" => |_, pull| pull.is_some_and(|pull| pull.merge.is_none()),
        "all" if asked.name == "state" => |_, _| true,
        _ if asked.name == "type" => {
            let is_named = move |id: crate::IssueTypeId| asked.is(&asked.world[id].fields.name);
            return test(move |it: &Issue| it.issue_type.is_some_and(is_named));
        }
        "locked" => |it, _| it.lock.is_some(),
        "unlocked" => |it, _| it.lock.is_none(),
        word @ ("blocked" | "blocking") => {
            let relation = if word == "blocked" { Relation::BlockedBy } else { Relation::Blocking };
            return test(move |it| {
                asked.world.related(asked.actor, it, relation).iter().any(|it| it.is_open())
            });
        }
        "queued" => return Err(asked.lacking()),
        _ => return Err(asked.invalid()),
    };
    test(move |it| holds(it, pull(asked.world, it)))
}

fn presence(asked: Asked<'_>, wanted: bool) -> Qualifier<'_, Issue> {
    let has: fn(&Issue, Asked) -> bool = match asked.value.to_lowercase().as_str() {
        "assignee" => |it, _| !it.assignees.is_empty(),
        "label" => |it, _| !it.labels.is_empty(),
        "milestone" => |it, _| it.milestone.is_some(),
        "type" => |it, _| it.issue_type.is_some(),
        "project" => |it, by| !by.world.items_of_issue(by.actor, it.id).is_empty(),
        "parent-issue" => |it, by| by.world.parent_issue(by.actor, it).is_some(),
        "sub-issue" => |it, by| !by.world.related(by.actor, it, Relation::SubIssue).is_empty(),
        _ => return Err(asked.invalid()),
    };
    test(move |it| has(it, asked) == wanted)
}

fn status(asked: Asked<'_>) -> Qualifier<'_, Issue> {
    let wanted = match asked.value {
        "success" => StatusState::Success,
        "pending" => StatusState::Pending,
        "failure" => StatusState::Failure,
        _ => return Err(asked.invalid()),
    };
    of_pull(asked.world, move |pull| {
        let checks = asked.world.checks(pull.base.repo, pull.head.sha);
        StatusState::combined(checks.into_iter().map(|check| check.state())) == wanted
    })
}

fn reason(asked: Asked<'_>) -> Qualifier<'_, Issue> {
    let reason = match asked.value.to_lowercase().replace(['-', '_'], " ").as_str() {
        "completed" => StateReason::Completed,
        "not planned" => StateReason::NotPlanned,
        "duplicate" => StateReason::Duplicate,
        "reopened" => StateReason::Reopened,
        _ => return Err(asked.invalid()),
    };
    test(move |it: &Issue| it.state_reason == Some(reason))
}

/// Issues that a pull request would close, or those pull requests.
fn linked(asked: Asked<'_>) -> Qualifier<'_, Issue> {
    let Asked { world, actor, .. } = asked;
    let pulls = world.db.pulls.iter().filter(|pull| world.pull_by_id(actor, pull.id).is_ok());
    let links = pulls.flat_map(|pull| {
        world.closing_issues(actor, pull).into_iter().map(|issue| (pull.issue, issue.id))
    });
    let ends: std::collections::HashSet<_> = match asked.value {
        "pr" => links.map(|(_, issue)| issue).collect(),
        "issue" => links.map(|(pull, _)| pull).collect(),
        _ => return Err(asked.invalid()),
    };
    test(move |it: &Issue| ends.contains(&it.id))
}
