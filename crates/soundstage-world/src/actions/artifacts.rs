//! The files that a run keeps.

use std::fs;
use std::path::PathBuf;

use jiff::{SignedDuration, Timestamp};

use crate::{Actor, ArtifactId, Error, Job, RepoId, Result, RunId, World};

/// How long an artifact is kept unless it asks for less.
const LONGEST_DAYS: u16 = 90;

const MOST_PER_JOB: usize = 500;

/// What a name may not hold, since some file systems cannot.
const NOT_IN_NAMES: [char; 11] = ['"', ':', '<', '>', '|', '*', '?', '\r', '\n', '\\', '/'];

/// A zip that a job uploaded.
#[derive(Debug, Clone)]
pub struct Artifact {
    /// Its id.
    pub id: ArtifactId,
    /// Its run.
    pub run: RunId,
    /// No other artifact of the run has it.
    pub name: String,
    /// The zip's size in bytes.
    pub size: usize,
    /// The zip's SHA-256, in hexadecimal.
    pub digest: String,
    /// When it was uploaded.
    pub created_at: Timestamp,
    /// From then on it is listed, and cannot be downloaded.
    pub expires_at: Timestamp,
    job: crate::JobId,
}

/// What a job uploads.
#[derive(Debug)]
pub struct NewArtifact<'a> {
    /// Its name.
    pub name: &'a str,
    /// Its files.
    pub zip: &'a [u8],
    /// How long to keep it; 0 for as long as may be.
    pub days: u16,
    /// Whether it replaces one of the same name.
    pub overwrites: bool,
}

impl World {
    /// The running job whose token the actor holds. It has its run's artifacts and caches whatever its `permissions`.
    pub fn calling_job(&self, actor: &Actor) -> Result<&Job> {
        let holds = |job: &&Job| job.token.is_some() && job.token == actor.token;
        self.unfinished_jobs().find(holds).ok_or(Error::BadCredentials)
    }

    /// A repository's artifacts, newest first.
    pub fn artifacts(&self, actor: &Actor, repo: RepoId) -> Result<Vec<&Artifact>> {
        self.workflow_runs(actor, repo).map(drop)?;
        Ok(self.db.artifacts.iter().rev().filter(|it| self[it.run].repo == repo).collect())
    }

    /// Those of the calling job's run that have not expired, newest first.
    pub fn own_artifacts(&self, actor: &Actor) -> Result<Vec<&Artifact>> {
        let all = self.artifacts_of(self.calling_job(actor)?.run).rev();
        Ok(all.filter(|it| !self.has_expired(it)).collect())
    }

    /// The artifact with this id.
    pub fn artifact(&self, actor: &Actor, id: ArtifactId) -> Result<&Artifact> {
        let artifact = self.find(id)?;
        self.workflow_run(actor, artifact.run).map(|_| artifact)
    }

    /// Whether its time is up, by GitHub's clock.
    pub fn has_expired(&self, artifact: &Artifact) -> bool {
        artifact.expires_at <= self.now()
    }

    /// The zip of an artifact that has not expired. No permission is checked.
    pub fn artifact_zip(&self, id: ArtifactId) -> Result<PathBuf> {
        if self.has_expired(self.find(id)?) {
            return Err(Error::Gone("Artifact has expired".into()));
        }
        Ok(self.artifact_file(id))
    }

    /// The same for somebody who has signed in and may read it, or for a job of its run.
    pub fn download_artifact(&self, actor: &Actor, id: ArtifactId) -> Result<PathBuf> {
        let run = self.find(id)?.run;
        if !self.calling_job(actor).is_ok_and(|job| job.run == run) {
            self.artifact(actor, id)?;
            actor.signed_in()?;
        }
        self.artifact_zip(id)
    }

    /// Adds an artifact to the calling job's run. It replaces one that an earlier attempt left under its name.
    pub fn upload_artifact(&mut self, actor: &Actor, new: NewArtifact) -> Result<ArtifactId> {
        let NewArtifact { name, zip, days, overwrites } = new;
        let &Job { id: job, run, attempt, .. } = self.calling_job(actor)?;
        if matches!(name, "" | "." | "..") || name.contains(NOT_IN_NAMES) {
            return Err(Error::BadRequest(format!(
                "The artifact name is not valid: {name}. It may not be empty, nor hold a line break or any of \" : < > | * ? \\ /"
            )));
        }
        let earlier = self.artifacts_of(run).find(|it| it.name == name);
        let is_current =
            |it: &Artifact| self.any_job(it.job).is_some_and(|it| it.attempt == attempt);
        if !overwrites && earlier.is_some_and(is_current) {
            return Err(Error::Conflict(
                "an artifact with this name already exists on the workflow run".into(),
            ));
        }
        if self.artifacts_of(run).filter(|it| it.job == job && it.name != name).count()
            >= MOST_PER_JOB
        {
            return Err(Error::BadRequest(format!("A job may upload {MOST_PER_JOB} artifacts")));
        }
        let earlier = earlier.map(|it| it.id);
        fs::write(self.artifact_file(self.db.artifacts.next_id()), zip)?;
        earlier.into_iter().try_for_each(|id| self.drop_artifact(id))?;
        let days = if days == 0 { LONGEST_DAYS } else { days.min(LONGEST_DAYS) };
        let created_at = self.now();
        let expires_at = created_at.checked_add(SignedDuration::from_hours(24 * i64::from(days)));
        let digest = ring::digest::digest(&ring::digest::SHA256, zip);
        Ok(self.db.artifacts.insert(|id| Artifact {
            id,
            run,
            name: name.to_owned(),
            size: zip.len(),
            digest: hex::encode(digest),
            created_at,
            expires_at: expires_at.unwrap_or(Timestamp::MAX),
            job,
        }))
    }

    /// Deletes an artifact.
    pub fn delete_artifact(&mut self, actor: &Actor, id: ArtifactId) -> Result<()> {
        self.run_to_change(actor, self.find(id)?.run)?;
        self.drop_artifact(id)
    }

    pub(super) fn drop_artifacts(&mut self, run: RunId) -> Result<()> {
        let ids: Vec<_> = self.artifacts_of(run).map(|it| it.id).collect();
        ids.into_iter().try_for_each(|id| self.drop_artifact(id))
    }

    fn drop_artifact(&mut self, id: ArtifactId) -> Result<()> {
        self.db.artifacts.delete(id);
        Ok(fs::remove_file(self.artifact_file(id))?)
    }

    fn artifacts_of(&self, run: RunId) -> impl DoubleEndedIterator<Item = &Artifact> {
        self.db.artifacts.iter().filter(move |it| it.run == run)
    }

    fn artifact_file(&self, id: ArtifactId) -> PathBuf {
        self.folder.join(format!("{id}.artifact"))
    }
}
