//! The state that the repository is returned to. It is recorded once, so debris never becomes part of it.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::client::{Client, Result, number, segments, text};
use super::preflight::Repository;
use super::{notes, runs};

const REF: &str = "baseline";

#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Baseline {
    /// A mirror copies the ref, but not the issues that it speaks of.
    repository_id: u64,
    pub(super) default_branch: String,
    pub(super) commit: String,
    /// Each one's commit, by its name.
    pub(super) branches: BTreeMap<String, String>,
    /// By id, so that one that is renamed stays.
    pub(super) labels: BTreeSet<u64>,
    /// Of an issue or a pull request.
    pub(super) last_number: u64,
    pub(super) last_run: u64,
}

impl Baseline {
    pub(super) fn read(client: &Client, repository: &Repository) -> Result<Option<Self>> {
        let Some(sha) = notes::target(client, REF)? else {
            return Ok(None);
        };
        let baseline: Self = notes::read(client, &sha)?;
        if baseline.repository_id != repository.id {
            return Err(format!(
                "the baseline was recorded in another repository. To record a new one, tidy this one and run `gh api -X DELETE {}`",
                client.own(&notes::path(REF))
            ));
        }
        if baseline.default_branch != repository.default_branch {
            let (repo, was, is) =
                (&client.access.repo, &baseline.default_branch, &repository.default_branch);
            return Err(format!(
                "the default branch is `{is}`, and the baseline has `{was}`. Run `gh repo edit {repo} --default-branch {was}` first"
            ));
        }
        Ok(Some(baseline))
    }

    /// The caller holds the lock.
    pub(super) fn read_or_record(client: &Client, repository: &Repository) -> Result<Self> {
        if let Some(baseline) = Self::read(client, repository)? {
            return Ok(baseline);
        }
        // The open ones count too: an issue that was moved here is old, but has a new number.
        let newest = client.own("issues?state=all&sort=created&direction=desc");
        let mut numbered = client.list_while(&newest, None, |_| false)?;
        numbered.extend(client.list("issues?state=open", None)?);
        numbered.extend(client.list("pulls?state=open", None)?);
        let numbers = |items: &[Value], pointer| -> Result<BTreeSet<u64>> {
            items.iter().map(|item| number(item, pointer)).collect()
        };
        let baseline = Self {
            repository_id: repository.id,
            default_branch: repository.default_branch.clone(),
            commit: tip(client, &repository.default_branch)?,
            branches: branches(client)?,
            labels: numbers(&client.list("labels", None)?, "/id")?,
            last_number: numbers(&numbered, "/number")?.pop_last().unwrap_or_default(),
            last_run: runs::newest(client)?,
        };
        // As its parent, the default branch's commit outlives any force push.
        let tree = notes::write(client, &baseline)?;
        let sha = notes::commit(client, "Soundstage's baseline", &tree, &[&baseline.commit])?;
        if notes::create(client, REF, &sha)? {
            return Ok(baseline);
        }
        Self::read(client, repository)?.ok_or_else(|| "the baseline has just been removed".into())
    }
}

pub(super) fn tip(client: &Client, branch: &str) -> Result<String> {
    let found = client.read(&client.own(&format!("git/ref/heads/{}", segments(branch))))?;
    Ok(text(&found, "/object/sha")?.to_owned())
}

pub(super) fn branches(client: &Client) -> Result<BTreeMap<String, String>> {
    let entry =
        |it: &Value| Ok((text(it, "/name")?.to_owned(), text(it, "/commit/sha")?.to_owned()));
    client.list("branches", None)?.iter().map(entry).collect()
}
