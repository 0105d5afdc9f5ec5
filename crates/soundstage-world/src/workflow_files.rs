//! An App needs the `workflows` permission to bring a workflow file that a repository does not have.

use std::collections::BTreeMap;

use crate::{Actor, EntryKind, Git, Level, Permission, RefUpdate, RepoId, Result, Sha, World};

/// Blobs by path.
type Files = BTreeMap<String, Sha>;

impl World {
    /// The first workflow file that an update changes, if the actor is an App that may not change it.
    pub(crate) fn forbidden_workflow(
        &self,
        actor: &Actor,
        repo: RepoId,
        update: &RefUpdate,
    ) -> Result<Option<String>> {
        let git = &self[repo].git;
        let new = update.new.filter(|_| self.acting_app(actor).is_some());
        let Some(tip) = new.and_then(|sha| git.resolve(&sha.to_string())) else { return Ok(None) };
        let changed = changed_workflow(git, tip)?;
        Ok(changed
            .filter(|_| self.authorize_token(actor, Permission::Workflows, Level::Write).is_err()))
    }
}

/// A file that a new commit deletes, or gives a content that neither a parent nor any branch or tag has at that path.
fn changed_workflow(git: &Git, tip: Sha) -> Result<Option<String>> {
    let refs = [git.refs("refs/heads/")?, git.refs("refs/tags/")?].concat();
    let known: Vec<Sha> = refs.iter().filter_map(|it| git.resolve(&it.name)).collect();
    let files_of = |commits: &[Sha]| -> Result<Vec<Files>> {
        commits.iter().map(|commit| workflow_files(git, *commit)).collect()
    };
    let published = files_of(&known)?;
    for commit in git.commits_between(known, tip)? {
        let (after, parents) =
            (workflow_files(git, commit)?, files_of(&git.commit(commit)?.parents)?);
        let is_changed = |path: &&String| {
            let agrees = |other: &Files| other.get(*path) == after.get(*path);
            let is_published = after.contains_key(*path) && published.iter().any(agrees);
            !is_published && !parents.iter().any(agrees)
        };
        if let Some(path) =
            after.keys().chain(parents.iter().flat_map(Files::keys)).find(is_changed)
        {
            return Ok(Some(path.clone()));
        }
    }
    Ok(None)
}

fn workflow_files(git: &Git, commit: Sha) -> Result<Files> {
    let folder =
        git.entry(commit, crate::WORKFLOWS_FOLDER)?.filter(|it| it.kind == EntryKind::Folder);
    let entries = folder.map(|folder| git.descendants(&folder, usize::MAX)).transpose()?;
    let files = entries.into_iter().flatten().filter(|entry| entry.kind.is_blob());
    Ok(files.map(|entry| (entry.path, entry.sha)).collect())
}
