//! Which workflows an event, a dispatch or the passing of time starts.

use jiff::Timestamp;
use serde_json::{Map, Value};
use soundstage_core::audit::TokenKind;

use super::cron::Cron;
use super::definition::texts;
use super::expression::text_of;
use super::state::Reading;
use super::{filters, inputs};
use crate::{
    AccountId, ActionsEvent, Actor, CheckEvent, Error, Event, EventKind, MANAGE_ACTIONS,
    Mergeability, Pull, PullId, RefUpdate, RepoId, Result, RunId, Sha, WorkflowId, WorkflowState,
    World, branch_ref, short_name, tag_ref,
};

/// How many workflows may follow each other by `workflow_run`.
const LONGEST_CHAIN: usize = 3;

/// Why there is a run, and on what.
#[derive(Debug, Clone)]
pub struct Cause {
    /// The event's name.
    pub event: String,
    /// Who caused it.
    pub actor: AccountId,
    /// `GITHUB_REF`.
    pub reference: String,
    /// `GITHUB_SHA`.
    pub sha: Sha,
    /// The commit that its checks are on. For a pull request that is the head, not the trial merge.
    pub head_sha: Sha,
    /// The branch or tag of that commit.
    pub head_branch: String,
    /// Where that branch is.
    pub head_repo: RepoId,
    /// The pull request that it is about.
    pub pull: Option<PullId>,
    /// A dispatch's inputs, with their types and defaults.
    pub inputs: Map<String, Value>,
    /// The `cron` whose time came.
    pub schedule: Option<String>,
    /// How many runs led to it by `workflow_run`.
    pub(super) chain: usize,
}

/// A run that is due. [`World::start_run`] takes it, with its event's payload.
#[derive(Debug)]
pub struct DueRun {
    /// Its repository.
    pub repo: RepoId,
    /// Its workflow's file.
    pub path: String,
    /// Why.
    pub cause: Cause,
    pub(super) reading: Reading,
    /// Whether a person must approve it first.
    pub(super) is_held: bool,
}

impl Cause {
    fn on(event: &str, actor: AccountId, repo: RepoId, reference: String, sha: Sha) -> Self {
        Self {
            event: event.to_owned(),
            actor,
            head_branch: short_name(&reference).to_owned(),
            reference,
            sha,
            head_sha: sha,
            head_repo: repo,
            pull: None,
            inputs: Map::new(),
            schedule: None,
            chain: 0,
        }
    }
}

impl World {
    /// The runs that an event starts in `repo`, where its webhook has this name and action.
    pub fn due_runs(
        &self,
        event: &Event,
        repo: RepoId,
        name: &str,
        action: Option<&str>,
    ) -> Result<Vec<DueRun>> {
        let by_job = event.token.is_some_and(|token| self[token].kind == TokenKind::Workflow);
        let is_held = by_job
            && name == "pull_request"
            && action.is_some_and(|it| filters::USUAL_PULL_ACTIONS.contains(&it));
        // What a job does starts nothing, so that workflows cannot set each other off for ever.
        let is_barred =
            (by_job && !is_held && name != "repository_dispatch") || self.is_own_check(event);
        if event.seeded || is_barred || !self.runs_workflows(repo) {
            return Ok(Vec::new());
        }
        let twin = (name == "pull_request" && !by_job).then_some("pull_request_target");
        let mut due = Vec::new();
        for name in [name].into_iter().chain(twin) {
            let Some(cause) = self.cause(event, repo, name)? else { continue };
            for (path, reading) in self.enabled_files(repo, cause.sha)? {
                let is_due = match &reading {
                    // Nothing else tells the pusher of a broken file.
                    Err(_) => name == "push",
                    Ok(definition) => match definition.on.get(name) {
                        Some(under) if filters::takes_action(name, under, action) => {
                            self.passes(under, event, &cause)?
                        }
                        _ => false,
                    },
                };
                due.extend(is_due.then(|| DueRun {
                    repo,
                    path,
                    cause: cause.clone(),
                    reading,
                    is_held,
                }));
            }
        }
        Ok(due)
    }

    /// Checks a `workflow_dispatch` on a branch or a tag, and gives the run that it asks for.
    pub fn dispatch_workflow(
        &self,
        actor: &Actor,
        id: WorkflowId,
        name: &str,
        given: &Map<String, Value>,
    ) -> Result<DueRun> {
        let workflow = self.find(id)?;
        let (repo, git) =
            (workflow.repo, &self.authorize(actor, workflow.repo, MANAGE_ACTIONS)?.git);
        if workflow.state != WorkflowState::Active || !self.runs_workflows(repo) {
            return Err(Error::unprocessable(
                "Cannot trigger a 'workflow_dispatch' on a disabled workflow",
            ));
        }
        let is_named = |it: &String| {
            (it.starts_with("refs/heads/") || it.starts_with("refs/tags/"))
                && git.target(it).is_some()
        };
        let found = [name.to_owned(), branch_ref(name), tag_ref(name)].into_iter().find(is_named);
        let reference =
            found.ok_or_else(|| Error::Unprocessable(format!("No ref found for: {name}")))?;
        let sha = git.require(&reference)?;
        let lacks = || Error::unprocessable("Workflow does not have 'workflow_dispatch' trigger");
        let definition = self
            .workflow_file(repo, sha, &workflow.path)?
            .ok_or_else(lacks)?
            .map_err(Error::Unprocessable)?;
        let under = definition.on.get("workflow_dispatch").ok_or_else(lacks)?;
        let inputs = inputs::resolve(&under["inputs"], given).map_err(Error::Unprocessable)?;
        let cause = Cause {
            inputs,
            ..Cause::on("workflow_dispatch", actor.signed_in()?, repo, reference, sha)
        };
        Ok(DueRun {
            repo,
            path: workflow.path.clone(),
            cause,
            reading: Ok(definition),
            is_held: false,
        })
    }

    /// One run for each `cron` that names a time since then, however many it names.
    pub fn scheduled_runs(&self, since: Timestamp) -> Result<Vec<DueRun>> {
        let (actor, mut due) = (self.account(self.seed.default_user())?.id, Vec::new());
        for repo in self.all_repos().map(|repo| repo.id).filter(|repo| self.runs_workflows(*repo)) {
            let Some(cause) = self.on_default_branch("schedule", actor, repo) else { continue };
            for (path, reading) in self.enabled_files(repo, cause.sha)? {
                let schedule = reading.iter().filter_map(|it| it.on.get("schedule")?.as_array());
                for cron in schedule.flatten().map(|entry| text_of(&entry["cron"])) {
                    if Cron::parse(&cron).is_some_and(|it| it.falls_in(since, self.now())) {
                        let cause = Cause { schedule: Some(cron), ..cause.clone() };
                        due.push(DueRun {
                            repo,
                            path: path.clone(),
                            cause,
                            reading: reading.clone(),
                            is_held: false,
                        });
                    }
                }
            }
        }
        Ok(due)
    }

    fn runs_workflows(&self, repo: RepoId) -> bool {
        !self.actions.is_closed
            && self.find(repo).is_ok_and(|it| !it.settings.archived)
            && self.actions_settings(repo).enabled
    }

    fn is_own_check(&self, event: &Event) -> bool {
        let suite = match event.kind {
            EventKind::Check(CheckEvent::RunCreated(run) | CheckEvent::RunCompleted(run)) => {
                self[run].suite
            }
            EventKind::Check(CheckEvent::SuiteCompleted(suite)) => suite,
            _ => return false,
        };
        self.run_of_suite(suite).is_some()
    }

    fn enabled_files(&self, repo: RepoId, commit: Sha) -> Result<Vec<(String, Reading)>> {
        let mut files = self.workflow_files(repo, commit)?;
        files.retain(|(path, _)| {
            self.workflow_at(repo, path).is_none_or(|it| it.state == WorkflowState::Active)
        });
        Ok(files)
    }

    fn on_default_branch(&self, event: &str, actor: AccountId, repo: RepoId) -> Option<Cause> {
        let reference = branch_ref(&self[repo].settings.default_branch);
        Some(Cause::on(event, actor, repo, reference, self[repo].head()?))
    }

    /// The commit whose workflow files an event is judged by. None if it can start nothing.
    fn cause(&self, event: &Event, repo: RepoId, name: &str) -> Result<Option<Cause>> {
        let on = |reference: String, target: &str| {
            Some(Cause::on(name, event.actor, repo, reference, self[repo].git.resolve(target)?))
        };
        let usual = || self.on_default_branch(name, event.actor, repo);
        Ok(match (&event.kind, name) {
            (EventKind::RefUpdated { update, .. }, "push" | "create") => {
                let cause = update.new.and_then(|new| on(update.name.clone(), &new.to_string()));
                cause.filter(|cause| !self.asks_to_skip(repo, cause))
            }
            (EventKind::Issue(issue, _), _) if name.starts_with("pull_request") => {
                match self[*issue].pull {
                    Some(pull) => self.on_pull(&self[pull], name, event.actor)?,
                    None => None,
                }
            }
            (EventKind::Release(release, _), _) => {
                let tag = tag_ref(&self[*release].tag);
                on(tag.clone(), &tag).filter(|_| !self[*release].is_draft())
            }
            (EventKind::Actions(what), "workflow_run") => {
                let chain = earlier_run(*what).map_or(0, |run| self[run].cause.chain + 1);
                usual().filter(|_| chain <= LONGEST_CHAIN).map(|cause| Cause { chain, ..cause })
            }
            _ => usual(),
        })
    }

    fn on_pull(&self, pull: &Pull, name: &str, actor: AccountId) -> Result<Option<Cause>> {
        let (repo, trial) = (pull.base.repo, format!("refs/pull/{}/merge", pull.number));
        let on = |reference, sha| Some(Cause::on(name, actor, repo, reference, sha));
        let cause = match pull.merge {
            _ if name == "pull_request_target" => self.on_default_branch(name, actor, repo),
            Some(merge) => on(branch_ref(&pull.base.branch), merge.commit),
            None => match self.mergeability(pull)? {
                Mergeability::Clean(sha) => on(trial, sha),
                Mergeability::Conflicting => None,
                Mergeability::Unknown => on(trial, pull.head.sha),
            },
        };
        let (head_sha, head_branch, head_repo) =
            (pull.head.sha, pull.head.branch.clone(), pull.head.repo);
        let cause =
            cause.map(|it| Cause { head_sha, head_branch, head_repo, pull: Some(pull.id), ..it });
        Ok(cause.filter(|cause| !self.asks_to_skip(repo, cause)))
    }

    fn asks_to_skip(&self, repo: RepoId, cause: &Cause) -> bool {
        const MARKS: [&str; 5] =
            ["[skip ci]", "[ci skip]", "[no ci]", "[skip actions]", "[actions skip]"];
        let is_marked = |commit: crate::Commit| MARKS.iter().any(|it| commit.message.contains(it));
        matches!(cause.event.as_str(), "push" | "pull_request")
            && self[repo].git.commit(cause.head_sha).is_ok_and(is_marked)
    }

    /// Whether an event gets through the filters `under` its name.
    fn passes(&self, under: &Value, event: &Event, cause: &Cause) -> Result<bool> {
        let takes_paths = |files: &dyn Fn() -> Result<Vec<crate::FileDiff>>| -> Result<bool> {
            if !filters::has(under, "paths") {
                return Ok(true);
            }
            let paths = files()?.into_iter().flat_map(|it| [Some(it.path), it.previous_path]);
            Ok(filters::takes(under, "paths", &Vec::from_iter(paths.flatten())))
        };
        match (&event.kind, cause.event.as_str(), cause.pull) {
            (EventKind::RefUpdated { update, .. }, "push", _) => {
                let is_branch = update.branch().is_some();
                let (kind, other) =
                    if is_branch { ("branches", "tags") } else { ("tags", "branches") };
                Ok((filters::has(under, kind) || !filters::has(under, other))
                    && filters::takes(under, kind, &[&cause.head_branch])
                    && (!is_branch
                        || takes_paths(&|| self.pushed_files(event.repo, update, cause.sha))?))
            }
            (_, "pull_request" | "pull_request_target", Some(pull)) => {
                Ok(filters::takes(under, "branches", &[&self[pull].base.branch])
                    && takes_paths(&|| self.pull_files(&self[pull]))?)
            }
            (EventKind::Actions(what), "workflow_run", _) => {
                Ok(earlier_run(*what).is_some_and(|run| {
                    texts(&under["workflows"]).contains(&self[run].name)
                        && filters::takes(under, "branches", &[&self[run].cause.head_branch])
                }))
            }
            _ => Ok(true),
        }
    }

    /// A new branch is compared with where it left the default branch.
    fn pushed_files(
        &self,
        repo: RepoId,
        update: &RefUpdate,
        new: Sha,
    ) -> Result<Vec<crate::FileDiff>> {
        let repo = &self[repo];
        let is_default = update.branch() == Some(&repo.settings.default_branch);
        let fork_point = || repo.git.merge_base(repo.head().filter(|_| !is_default)?, new);
        repo.git.diff(update.old.or_else(fork_point), new)
    }
}

fn earlier_run(what: ActionsEvent) -> Option<RunId> {
    match what {
        ActionsEvent::RunRequested(run)
        | ActionsEvent::RunStarted(run)
        | ActionsEvent::RunCompleted(run) => Some(run),
        _ => None,
    }
}
