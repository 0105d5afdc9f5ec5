//! Commit statuses, and the rollup that joins them with check runs.

use std::collections::BTreeMap;

use soundstage_world::{
    Check, CommitStatusId, IssueId, Need, Permission, RepoId, Sha, StatusState, World, parse_sha,
};

use super::enums::spell;
use super::git_objects::GitObject;
use super::interfaces::row_node;
use super::pulls;
use crate::graphql::engine::{Error, Field, Node, Object, Output, Registry, Resolved, ok};

row_node!(CommitStatusId, "StatusContext", World::status_by_id);

/// All that was reported on a commit: a `StatusCheckRollup`, or without its check runs a `Status`.
#[derive(Clone, Copy)]
struct Summary<const WITH_RUNS: bool> {
    repo: RepoId,
    sha: Sha,
}

type Rollup = Summary<true>;
type Status = Summary<false>;

impl<const WITH_RUNS: bool> Summary<WITH_RUNS> {
    /// None if nothing was reported.
    fn of(repo: RepoId, sha: Sha, f: &Field) -> Result<Option<Self>, Error> {
        let checks = Self { repo, sha }.checks(f);
        for check in &checks {
            let is_run = matches!(check, Check::Run(_));
            let permission = if is_run { Permission::Checks } else { Permission::Statuses };
            f.world.authorize(f.actor, repo, Need::read(permission))?;
        }
        Ok((!checks.is_empty()).then_some(Self { repo, sha }))
    }

    fn checks<'a>(self, f: &Field<'a>) -> Vec<Check<'a>> {
        let mut checks = f.world.checks(self.repo, self.sha);
        checks.retain(|check| WITH_RUNS || matches!(check, Check::Status(_)));
        checks
    }

    fn register(r: &mut Registry, type_name: &'static str, prefix: &'static str) {
        r.node::<Self>(&[(type_name, prefix)]);
        r.fields::<Self>(
            &[type_name],
            &[
                ("commit", |it, _| ok(GitObject::commit(it.repo, it.sha))),
                ("state", |it, f| {
                    ok(spell(StatusState::combined(it.checks(f).into_iter().map(Check::state))))
                }),
            ],
        );
    }
}

impl<const WITH_RUNS: bool> Object for Summary<WITH_RUNS> {
    fn type_name(&self, _: &World) -> &'static str {
        if WITH_RUNS { "StatusCheckRollup" } else { "Status" }
    }
}

impl<const WITH_RUNS: bool> Node for Summary<WITH_RUNS> {
    fn key(&self, _: &World) -> String {
        format!("{}:{}", self.repo, self.sha)
    }

    fn find(key: &str, f: &Field) -> Option<Self> {
        let (repo, sha) = key.split_once(':')?;
        Self::of(RepoId::find(repo, f)?, parse_sha(sha)?, f).ok()?
    }
}

pub(super) fn register(r: &mut Registry) {
    r.fields::<GitObject>(
        &["Commit"],
        &[
            ("status", |it, f| ok(Status::of(it.repo, it.sha, f)?)),
            ("statusCheckRollup", |it, f| ok(Rollup::of(it.repo, it.sha, f)?)),
        ],
    );
    pulls::fields(
        r,
        &[("statusCheckRollup", |it, f| ok(Rollup::of(it.base.repo, it.head.sha, f)?))],
    );
    Rollup::register(r, "StatusCheckRollup", "SCR");
    r.fields::<Rollup>(&["StatusCheckRollup"], &[("contexts", |it, f| contexts(&it.checks(f), f))]);
    Status::register(r, "Status", "STA");
    r.fields::<Status>(
        &["Status"],
        &[
            ("combinedContexts", |it, f| {
                let rollup = Rollup::of(it.repo, it.sha, f)?;
                contexts(&rollup.map(|rollup| rollup.checks(f)).unwrap_or_default(), f)
            }),
            ("context", |it, f| {
                let name = f.arg("name").text();
                ok(it.checks(f).iter().find(|it| it.name().eq_ignore_ascii_case(name)).map(node))
            }),
            ("contexts", |it, f| Ok(Output::list(it.checks(f).iter().map(node)))),
        ],
    );
    r.node::<CommitStatusId>(&[("StatusContext", "SC")]);
    r.rows::<CommitStatusId>(
        &["StatusContext"],
        &[
            ("avatarUrl", |it, f| ok(super::accounts::avatar_url(it.creator, f))),
            ("commit", |it, _| ok(GitObject::commit(it.repo, it.sha))),
            ("context", |it, _| ok(&it.report.context)),
            ("createdAt", |it, _| ok(it.created_at)),
            ("creator", |it, _| ok(it.creator)),
            ("description", |it, _| ok(it.report.description.as_ref())),
            ("isRequired", |it, f| is_required(Check::Status(it), it.repo, f)),
            ("state", |it, _| ok(spell(it.report.state))),
            ("targetUrl", |it, _| ok(it.report.target_url.as_ref())),
            ("updatedAt", |it, _| ok(it.created_at)),
        ],
    );
}

/// Whether the pull request in the arguments cannot be merged without this check.
pub(super) fn is_required(check: Check, repo: RepoId, f: &Field) -> Resolved {
    let (id, number) = (f.arg("pullRequestId"), f.arg("pullRequestNumber").int());
    let (repo, number) = match (id.str(), number) {
        (Some(_), _) => {
            let issue = &f.world[f.node_of_type::<IssueId>("PullRequest", id)?];
            (issue.repo, issue.number)
        }
        (None, Some(number)) => (repo, number.try_into().unwrap_or_default()),
        (None, None) => {
            return Err(Error::unprocessable(
                "A pull request ID or pull request number is required.",
            ));
        }
    };
    ok(f.world.is_required(f.world.pull(f.actor, repo, number)?, check))
}

fn node(check: &Check) -> Output {
    match check {
        Check::Run(run) => run.id.into(),
        Check::Status(status) => status.id.into(),
    }
}

fn contexts(checks: &[Check], f: &Field) -> Resolved {
    let (mut runs, mut statuses) = (Vec::new(), Vec::new());
    for check in checks {
        match check {
            Check::Run(run) => runs.push(run.conclusion.map_or_else(|| spell(run.status), spell)),
            Check::Status(status) => statuses.push(spell(status.report.state)),
        }
    }
    let mut connection = f.connection(checks.iter().map(node))?;
    if let Output::Record(fields) = &mut connection {
        fields.extend([
            ("checkRunCount", runs.len().into()),
            ("checkRunCountsByState", tally(runs)),
            ("statusContextCount", statuses.len().into()),
            ("statusContextCountsByState", tally(statuses)),
        ]);
    }
    Ok(connection)
}

fn tally(states: Vec<String>) -> Output {
    let mut counts = BTreeMap::<String, usize>::new();
    states.into_iter().for_each(|state| *counts.entry(state).or_default() += 1);
    let row = |(state, count): (String, usize)| {
        Output::record([("state", state.into()), ("count", count.into())])
    };
    Output::list(counts.into_iter().map(row))
}
