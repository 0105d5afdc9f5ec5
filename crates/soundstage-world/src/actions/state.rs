//! What Actions keeps besides its tables: its App, its settings and its events.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use soundstage_core::audit::TokenKind;

use super::definition::Definition;
use crate::{
    Actor, AppId, AppSeed, Job, JobId, Level, Need, Permission, RepoId, Result, Role, RunId, Sha,
    World,
};

/// The App that owns the runs' checks, and whose bot a `GITHUB_TOKEN` acts as.
const APP: &str = "github-actions";

#[derive(Default)]
pub(crate) struct Actions {
    /// It is made for the first run, and is not among the seed's Apps.
    pub(crate) app: Option<AppId>,
    pub(super) jobs: HashMap<JobId, Job>,
    pub(super) unfinished_runs: BTreeSet<RunId>,
    /// Whether the case is over.
    pub(super) is_closed: bool,
    settings: HashMap<RepoId, ActionsSettings>,
    /// By path and blob, so that no file is read twice.
    pub(super) definitions: RefCell<HashMap<(String, Sha), Reading>>,
    /// Every event asks for a commit's workflow files, and mostly for the same commit's as the last.
    pub(super) last_listing: RefCell<Option<Listing>>,
}

/// A commit's workflow files.
pub(super) struct Listing {
    pub(super) of: (RepoId, Sha),
    pub(super) files: Vec<(String, Reading)>,
}

/// A workflow file, or why GitHub refuses it.
pub(super) type Reading = Result<Arc<Definition>, String>;

/// What a workflow is called: its `name`, or else its file's path.
pub(super) fn workflow_name(reading: &Reading, path: &str) -> String {
    reading.as_ref().ok().and_then(|it| it.name()).unwrap_or_else(|| path.to_owned())
}

/// What a repository lets workflows do.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct ActionsSettings {
    /// Whether they run at all. In a fork they do not, until somebody says so.
    pub enabled: bool,
    /// Whether a job that names no `permissions` may write.
    pub writes_by_default: bool,
    /// Whether a job may open and approve pull requests.
    pub opens_pulls: bool,
}

/// What happened to a run or a job.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ActionsEvent {
    /// A run was made.
    RunRequested(RunId),
    /// The first job of an attempt began.
    RunStarted(RunId),
    /// An attempt got its conclusion.
    RunCompleted(RunId),
    /// A job was made.
    JobQueued(JobId),
    /// A job began.
    JobStarted(JobId),
    /// A job got its conclusion.
    JobCompleted(JobId),
}

impl World {
    /// A repository's settings. No permission is checked.
    pub fn actions_settings(&self, repo: RepoId) -> ActionsSettings {
        self.actions.settings.get(&repo).copied().unwrap_or(ActionsSettings {
            enabled: self[repo].parent.is_none(),
            writes_by_default: false,
            opens_pulls: true,
        })
    }

    /// The same, for those who may see them.
    pub fn read_actions_settings(&self, actor: &Actor, repo: RepoId) -> Result<ActionsSettings> {
        let need =
            Need { role: Role::Admin, permission: Permission::Administration, level: Level::Read };
        self.authorize(actor, repo, need).map(|_| self.actions_settings(repo))
    }

    /// Replaces a repository's settings.
    pub fn set_actions_settings(
        &mut self,
        actor: &Actor,
        repo: RepoId,
        settings: ActionsSettings,
    ) -> Result<()> {
        self.authorize(actor, repo, Need::ADMIN)?;
        self.actions.settings.insert(repo, settings);
        Ok(())
    }

    /// Whether the actor is a job that the repository does not let open or approve pull requests.
    pub(crate) fn is_kept_from_pulls(&self, actor: &Actor, repo: RepoId) -> bool {
        actor.token.is_some_and(|token| self[token].kind == TokenKind::Workflow)
            && !self.actions_settings(repo).opens_pulls
    }

    /// The App that Actions acts as.
    pub(super) fn actions_app(&mut self) -> Result<AppId> {
        if let Some(app) = self.actions.app.or_else(|| Some(self.app(APP).ok()?.id)) {
            return Ok(app);
        }
        let permissions = super::grants::all(Level::Write);
        let app = self.plant_app(APP, &AppSeed { permissions, ..AppSeed::default() })?;
        self.install_app(app);
        self.actions.app = Some(app);
        Ok(app)
    }
}
