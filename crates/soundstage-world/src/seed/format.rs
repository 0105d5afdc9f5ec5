//! The seed's keys. Their doc comments are the descriptions in the JSON Schema.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{SeedSource, Tolerate};
use crate::{Level, Permission, Role};

/// What the local GitHub holds when it starts.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Seed {
    /// The users' logins; `[octocat]` by default. The first is the default actor.
    pub users: Vec<String>,
    /// Organisations by login, with their members and teams. One that only owns repositories need not be listed.
    pub orgs: IndexMap<String, super::OrgSeed>,
    /// Repositories by `OWNER/NAME`. An owner that is no user is an organisation, owned by the first user.
    pub repos: IndexMap<String, RepoSeed>,
    /// Files by name. The Nth is served at `https://github.com/user-attachments/files/N/NAME`.
    pub attachments: IndexMap<String, PathBuf>,
    /// GitHub Apps by name. Each is installed on every repository, and acts as `NAME[bot]`.
    pub apps: IndexMap<String, AppSeed>,
    /// Operations that may answer 501 without making the case an error, or `all`.
    pub tolerate: Tolerate,
    /// `false` lifts GitHub's primary rate limit.
    pub rate_limit: Option<bool>,
}

impl Seed {
    /// The users' logins, never empty. The first is the default actor.
    pub fn users(&self) -> Vec<&str> {
        if self.users.is_empty() {
            vec!["octocat"]
        } else {
            self.users.iter().map(String::as_str).collect()
        }
    }

    /// The login of the user who acts when no other is named.
    pub fn default_user(&self) -> &str {
        self.users()[0]
    }

    /// Makes every relative path start from `base_folder`, the folder of the file that held the seed.
    pub fn resolve_paths(&mut self, base_folder: &Path) {
        self.attachments.values_mut().for_each(|path| *path = base_folder.join(&*path));
        for stand_in in self.repos.values_mut().flat_map(|repo| repo.workflows.values_mut()) {
            stand_in.folder = base_folder.join(&stand_in.folder);
        }
        for source in self.repos.values_mut().filter_map(|repo| repo.from.as_mut()) {
            let (SeedSource::Folder(path) | SeedSource::Git { path, .. }) = source;
            *path = base_folder.join(&*path);
        }
    }
}

/// A GitHub App.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct AppSeed {
    /// What it may read or write. Every App reads `metadata`.
    pub permissions: BTreeMap<Permission, Level>,
    /// The webhook events that it asks for, such as `issues`.
    pub events: Vec<String>,
    /// The `http://` URL that they are sent to.
    pub webhook: Option<String>,
    /// How long a token that it mints lasts on GitHub's clock, such as `10m`; `1h` by default.
    pub token_lifetime: Option<String>,
    /// Lets it be an assignee, as GitHub does for a few agents.
    pub assignable: bool,
}

/// A repository.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct RepoSeed {
    /// Hides the repository from all but its owner and collaborators.
    pub private: bool,
    /// The line under the repository's name.
    pub description: Option<String>,
    /// The default branch's name; `main` by default.
    pub default_branch: Option<String>,
    /// Topics, such as `cli`.
    pub topics: Vec<String>,
    /// The `OWNER/NAME` of an earlier repository to fork. `files` and `branches` go on top of its default branch.
    pub fork_of: Option<String>,
    /// A folder as it is now, or `{git: PATH, ref: REV}` with its history.
    pub from: Option<SeedSource>,
    /// Text by path, on the default branch. With neither `from` nor `files`, it holds a README.
    pub files: IndexMap<String, String>,
    /// Branches by name, each one commit on top of the default branch.
    pub branches: IndexMap<String, BranchSeed>,
    /// Roles by login.
    pub collaborators: IndexMap<String, Role>,
    /// Branch protection, by a branch's name or a glob.
    pub protection: IndexMap<String, ProtectionSeed>,
    /// Label names. A label that a seeded issue or pull request carries need not be listed.
    pub labels: Vec<String>,
    /// The titles of open milestones. One that a seeded issue is in need not be listed.
    pub milestones: Vec<String>,
    /// Issues, oldest first.
    pub issues: Vec<IssueSeed>,
    /// Pull requests, oldest first. Those without a `number` are numbered after the issues.
    pub pulls: Vec<PullSeed>,
    /// Actions secrets by name.
    pub secrets: IndexMap<String, String>,
    /// Actions variables by name.
    pub variables: IndexMap<String, String>,
    /// Environments by name.
    pub environments: IndexMap<String, super::EnvironmentSeed>,
    /// Commands that run in place of a workflow's jobs, by the name of its file.
    pub workflows: IndexMap<String, StandInSeed>,
}

/// What runs in place of a workflow's jobs. The workflow's file still gives the triggers and the permissions.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct StandInSeed {
    /// Shell text. A program that starts with `./` or `../` is found from the folder of this file.
    pub run: String,
    /// That folder.
    #[serde(skip)]
    pub folder: PathBuf,
}

impl RepoSeed {
    /// The default branch's name.
    pub fn default_branch(&self) -> &str {
        self.default_branch.as_deref().unwrap_or("main")
    }
}

/// A branch. Without `files` it points at the default branch's commit.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct BranchSeed {
    /// Text by path: the files that the branch's commit adds or replaces.
    pub files: IndexMap<String, String>,
    /// The commit's message; `Update BRANCH` by default.
    pub message: Option<String>,
}

/// The protection of a branch. It always forbids force pushes and deletion.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ProtectionSeed {
    /// The statuses and check runs that must pass.
    pub checks: Vec<String>,
    /// Whether a pull request must also be up to date with the branch.
    pub strict: bool,
    /// Demands a pull request, with this many approvals.
    pub approvals: Option<usize>,
    /// Whether admins are bound too.
    pub enforce_admins: bool,
}

/// An issue.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct IssueSeed {
    /// Its number; by default the next free one.
    pub number: Option<u64>,
    /// Its title.
    pub title: String,
    /// Its text.
    pub body: Option<String>,
    /// Who opened it; by default the first user.
    pub author: Option<String>,
    /// Whether it is open or closed.
    #[serde(default)]
    pub state: SeedState,
    /// The names of its labels.
    #[serde(default)]
    pub labels: Vec<String>,
    /// The logins of its assignees.
    #[serde(default)]
    pub assignees: Vec<String>,
    /// The title of its milestone.
    pub milestone: Option<String>,
    /// Its comments, oldest first.
    #[serde(default)]
    pub comments: Vec<CommentSeed>,
    /// Seeds this many copies, with consecutive numbers.
    pub times: Option<u64>,
}

/// Whether a seeded issue is open.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum SeedState {
    /// Open.
    #[default]
    Open,
    /// Closed as completed.
    Closed,
}

/// A comment on an issue or a pull request.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CommentSeed {
    /// Who wrote it; by default the first user.
    pub author: Option<String>,
    /// Its text.
    pub body: String,
    /// Seeds this many copies.
    pub times: Option<u64>,
}

/// An open pull request.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct PullSeed {
    /// Its number; by default the next free one.
    pub number: Option<u64>,
    /// Its title.
    pub title: String,
    /// Its text.
    pub body: Option<String>,
    /// Who opened it; by default the first user.
    pub author: Option<String>,
    /// The branch that holds the changes.
    pub head: String,
    /// The branch to merge into; by default the default branch.
    pub base: Option<String>,
    /// Opens it as a draft.
    #[serde(default)]
    pub draft: bool,
    /// The names of its labels.
    #[serde(default)]
    pub labels: Vec<String>,
    /// Its comments, oldest first.
    #[serde(default)]
    pub comments: Vec<CommentSeed>,
}
