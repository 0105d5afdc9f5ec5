//! A repository's workflows.

use std::sync::Arc;

use jiff::Timestamp;
use serde::Serialize;

use super::definition::Definition;
use super::state::{Listing, Reading, workflow_name};
use crate::{
    Actor, EntryKind, Error, Need, Permission, RepoId, Result, Role, Sha, WorkflowId, World,
};

pub(crate) const WORKFLOWS_FOLDER: &str = ".github/workflows";

/// Changing a workflow, a run, or what a run left.
pub const MANAGE_ACTIONS: Need = Need::write(Role::Write, Permission::Actions);

/// A workflow file that is on the default branch, or once ran.
#[derive(Debug, Clone)]
pub struct Workflow {
    /// Its id.
    pub id: WorkflowId,
    /// Its repository.
    pub repo: RepoId,
    /// Its file, from the repository's root.
    pub path: String,
    /// Its `name`, or else its path.
    pub name: String,
    /// Whether it runs.
    pub state: WorkflowState,
    /// When it was first seen.
    pub created_at: Timestamp,
    /// When its name or state last changed.
    pub updated_at: Timestamp,
    /// The number of its latest run.
    pub(super) runs: u64,
}

/// Whether a workflow runs.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum WorkflowState {
    /// It does.
    Active,
    /// Somebody switched it off.
    DisabledManually,
}

impl Workflow {
    /// The last part of its path.
    pub fn file_name(&self) -> &str {
        self.path.rsplit('/').next().unwrap_or_default()
    }
}

impl World {
    /// The workflows on the default branch and those that have runs, oldest first.
    pub fn workflows(&mut self, actor: &Actor, repo: RepoId) -> Result<Vec<WorkflowId>> {
        self.authorize(actor, repo, Need::read(Permission::Actions))?;
        let files = self[repo].head().map(|head| self.workflow_files(repo, head)).transpose()?;
        let mut ids: Vec<_> = files
            .iter()
            .flatten()
            .map(|(path, it)| self.register_workflow(repo, path, it, true))
            .collect();
        ids.extend(self.db.runs.iter().filter(|run| run.repo == repo).map(|run| run.workflow));
        ids.sort_unstable();
        ids.dedup();
        Ok(ids)
    }

    /// One of them, by its id or the name of its file.
    pub fn workflow(&mut self, actor: &Actor, repo: RepoId, key: &str) -> Result<WorkflowId> {
        let is_named =
            |it: &Workflow| it.id.to_string() == key || it.file_name() == key || it.path == key;
        let all = self.workflows(actor, repo)?;
        all.into_iter().find(|id| is_named(&self[*id])).ok_or(Error::NotFound)
    }

    /// The workflow with this id.
    pub fn workflow_by_id(&self, actor: &Actor, id: WorkflowId) -> Result<&Workflow> {
        let workflow = self.find(id)?;
        self.authorize(actor, workflow.repo, Need::read(Permission::Actions)).map(|_| workflow)
    }

    /// Switches a workflow on or off.
    pub fn set_workflow_state(
        &mut self,
        actor: &Actor,
        id: WorkflowId,
        state: WorkflowState,
    ) -> Result<()> {
        self.authorize(actor, self.find(id)?.repo, MANAGE_ACTIONS)?;
        if state != WorkflowState::Active && self[id].state == state {
            return Err(Error::Forbidden(
                "Unable to disable a workflow that is not active.".into(),
            ));
        }
        let now = self.now();
        let workflow = &mut self.db.workflows[id];
        (workflow.state, workflow.updated_at) = (state, now);
        Ok(())
    }

    pub(super) fn workflow_at(&self, repo: RepoId, path: &str) -> Option<&Workflow> {
        self.db.workflows.iter().find(|it| it.repo == repo && it.path == path)
    }

    /// Only the default branch can rename a workflow that is already known.
    pub(super) fn register_workflow(
        &mut self,
        repo: RepoId,
        path: &str,
        reading: &Reading,
        renames: bool,
    ) -> WorkflowId {
        let name = workflow_name(reading, path);
        let now = self.now();
        let Some(id) = self.workflow_at(repo, path).map(|it| it.id) else {
            let (path, state) = (path.to_owned(), WorkflowState::Active);
            return self.db.workflows.insert(|id| Workflow {
                id,
                repo,
                path,
                name,
                state,
                created_at: now,
                updated_at: now,
                runs: 0,
            });
        };
        let workflow = &mut self.db.workflows[id];
        if renames && workflow.name != name {
            (workflow.name, workflow.updated_at) = (name, now);
        }
        id
    }

    /// A commit's workflow files, by path.
    pub(super) fn workflow_files(
        &self,
        repo: RepoId,
        commit: Sha,
    ) -> Result<Vec<(String, Reading)>> {
        let mut last = self.actions.last_listing.borrow_mut();
        if let Some(listing) = last.as_ref().filter(|it| it.of == (repo, commit)) {
            return Ok(listing.files.clone());
        }
        let git = &self[repo].git;
        let folder = git.entry(commit, WORKFLOWS_FOLDER)?.filter(|it| it.kind == EntryKind::Folder);
        let mut files = folder.map(|it| git.children(&it)).transpose()?.unwrap_or_default();
        files.retain(|it| {
            it.kind.is_blob() && [".yml", ".yaml"].iter().any(|end| it.path.ends_with(end))
        });
        let mut known = self.actions.definitions.borrow_mut();
        let mut found = Vec::new();
        for file in files {
            let key = (file.path.clone(), file.sha);
            if !known.contains_key(&key) {
                known.insert(
                    key.clone(),
                    Definition::read(&file.path, &git.blob(file.sha)?).map(Arc::new),
                );
            }
            found.push((file.path, known[&key].clone()));
        }
        *last = Some(Listing { of: (repo, commit), files: found.clone() });
        Ok(found)
    }

    pub(super) fn workflow_file(
        &self,
        repo: RepoId,
        commit: Sha,
        path: &str,
    ) -> Result<Option<Reading>> {
        let files = self.workflow_files(repo, commit)?;
        Ok(files.into_iter().find(|(found, _)| found == path).map(|(_, reading)| reading))
    }
}
