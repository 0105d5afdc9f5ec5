//! What can be changed about a repository.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::{
    AccountKind, Actor, Error, EventKind, FieldCode, Level, Need, Permission, Repo, RepoId, Result,
    Role, World, names,
};

/// Where a merge commit's subject comes from.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum MergeCommitTitle {
    /// The pull request's title.
    PrTitle,
    /// `Merge pull request #N from OWNER/BRANCH`.
    MergeMessage,
}

/// Where a merge commit's body comes from.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum MergeCommitMessage {
    /// The pull request's text.
    PrBody,
    /// The pull request's title.
    PrTitle,
    /// Nothing.
    Blank,
}

/// Where a squashed commit's subject comes from.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum SquashCommitTitle {
    /// The pull request's title.
    PrTitle,
    /// The only commit's subject, or with several the pull request's title.
    CommitOrPrTitle,
}

/// Where a squashed commit's body comes from.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum SquashCommitMessage {
    /// The pull request's text.
    PrBody,
    /// The commits' messages.
    CommitMessages,
    /// Nothing.
    Blank,
}

/// A switch among a repository's security settings. Nothing is scanned, whatever its position.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum SecurityFeature {
    /// GitHub Advanced Security.
    AdvancedSecurity,
    /// GitHub Code Security.
    CodeSecurity,
    /// Dependabot's pull requests for vulnerable dependencies.
    DependabotSecurityUpdates,
    /// Private reports of vulnerabilities.
    PrivateVulnerabilityReporting,
    /// Secret scanning.
    SecretScanning,
    /// Secret scanning by a model.
    SecretScanningAiDetection,
    /// Secret scanning for keys of no known provider.
    SecretScanningNonProviderPatterns,
    /// Secret scanning of pushes.
    SecretScanningPushProtection,
    /// Dependabot's alerts.
    VulnerabilityAlerts,
}

impl SecurityFeature {
    fn requires(self) -> Option<Self> {
        match self {
            Self::DependabotSecurityUpdates => Some(Self::VulnerabilityAlerts),
            Self::SecretScanningPushProtection => Some(Self::SecretScanning),
            _ => None,
        }
    }
}

/// What an administrator can change. The default is GitHub's.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct RepoSettings {
    /// The line under its name.
    pub description: Option<String>,
    /// Its website.
    pub homepage: Option<String>,
    /// Whether it is hidden from those without a role.
    pub private: bool,
    /// Whether it is read-only.
    pub archived: bool,
    /// The branch that clones check out. It does not exist while the repository is empty.
    pub default_branch: String,
    /// Whether issues can be opened.
    pub has_issues: bool,
    /// Whether it shows projects.
    pub has_projects: bool,
    /// Whether it shows a wiki.
    pub has_wiki: bool,
    /// Whether it shows discussions.
    pub has_discussions: bool,
    /// Whether it is offered as a template.
    pub is_template: bool,
    /// Whether pull requests may be merged with a merge commit.
    pub allow_merge_commit: bool,
    /// Whether pull requests may be squashed.
    pub allow_squash_merge: bool,
    /// Whether pull requests may be rebased.
    pub allow_rebase_merge: bool,
    /// Whether merging a pull request deletes its head branch.
    pub delete_branch_on_merge: bool,
    /// Whether pull requests may be set to merge once their requirements are met.
    pub allow_auto_merge: bool,
    /// Whether updating a pull request's branch is offered even where no rule demands it.
    pub allow_update_branch: bool,
    /// Whether it can be forked. Only an organisation's private repository can forbid it.
    pub allow_forking: bool,
    /// Whether it shows downloads.
    pub has_downloads: bool,
    /// Whether commits made on the website must be signed off. The API is not bound by it.
    pub web_commit_signoff_required: bool,
    /// A merge commit's default subject.
    pub merge_commit_title: MergeCommitTitle,
    /// A merge commit's default body.
    pub merge_commit_message: MergeCommitMessage,
    /// A squashed commit's default subject.
    pub squash_merge_commit_title: SquashCommitTitle,
    /// A squashed commit's default body.
    pub squash_merge_commit_message: SquashCommitMessage,
    /// The security features that are switched on.
    pub security: BTreeSet<SecurityFeature>,
}

impl Default for RepoSettings {
    fn default() -> Self {
        Self {
            description: None,
            homepage: None,
            private: false,
            archived: false,
            default_branch: "main".into(),
            has_issues: true,
            has_projects: true,
            has_wiki: true,
            has_discussions: false,
            is_template: false,
            allow_merge_commit: true,
            allow_squash_merge: true,
            allow_rebase_merge: true,
            delete_branch_on_merge: false,
            allow_auto_merge: false,
            allow_update_branch: false,
            allow_forking: true,
            has_downloads: true,
            web_commit_signoff_required: false,
            merge_commit_title: MergeCommitTitle::MergeMessage,
            merge_commit_message: MergeCommitMessage::PrTitle,
            squash_merge_commit_title: SquashCommitTitle::CommitOrPrTitle,
            squash_merge_commit_message: SquashCommitMessage::CommitMessages,
            security: BTreeSet::new(),
        }
    }
}

impl RepoSettings {
    /// Switches a security feature on or off. Switching one off takes with it those that depend on it.
    pub fn switch(&mut self, feature: SecurityFeature, on: bool) {
        if on {
            self.security.insert(feature);
        } else {
            self.security.retain(|other| *other != feature && other.requires() != Some(feature));
        }
    }

    pub(crate) fn check(&self) -> Result<()> {
        if !(self.allow_merge_commit || self.allow_squash_merge || self.allow_rebase_merge) {
            return Err(Error::custom(
                "Repository",
                None,
                "Sorry, you need to allow at least one merge strategy.",
            ));
        }
        self.check_merge_messages()?;
        if !names::is_branch(&self.default_branch) {
            return Err(Error::field("Repository", "default_branch", FieldCode::Invalid));
        }
        names::check_length(
            "Repository",
            "description",
            self.description.as_deref().unwrap_or_default(),
            350,
        )
    }

    fn check_merge_messages(&self) -> Result<()> {
        let refuse = |kind: &str, valid: &str| {
            let message = format!(
                "Sorry, invalid setting combination. The following are valid combinations for the {kind} commit title and message: {valid}. (invalid_{kind}_commit_setting_combo)"
            );
            Err(Error::custom("Repository", None, message))
        };
        if self.squash_merge_commit_title == SquashCommitTitle::CommitOrPrTitle
            && self.squash_merge_commit_message != SquashCommitMessage::CommitMessages
        {
            return refuse(
                "squash",
                "PR_TITLE and PR_BODY, PR_TITLE and BLANK, PR_TITLE and COMMIT_MESSAGES, COMMIT_OR_PR_TITLE and COMMIT_MESSAGES",
            );
        }
        if (self.merge_commit_title == MergeCommitTitle::MergeMessage)
            != (self.merge_commit_message == MergeCommitMessage::PrTitle)
        {
            return refuse(
                "merge",
                "PR_TITLE and PR_BODY, PR_TITLE and BLANK, MERGE_MESSAGE and PR_TITLE",
            );
        }
        Ok(())
    }

    /// The settings that are beyond a maintainer.
    fn reserved(&self) -> impl PartialEq {
        (
            [self.private, self.archived, self.is_template, self.allow_forking],
            &self.default_branch,
            &self.security,
        )
    }
}

/// The refusal of the visibility `internal`, which needs an enterprise. The world has none.
pub fn internal_visibility() -> Error {
    let message = "Only organizations associated with an enterprise can set visibility to internal";
    Error::custom("Repository", Some("visibility"), message)
}

impl Repo {
    /// For changes that need the administration permission, which [`World::authorize`] lets into an archive.
    pub(crate) fn require_unarchived(&self) -> Result<&Self> {
        if self.settings.archived {
            return Err(Error::Forbidden("Repository was archived so is read-only.".into()));
        }
        Ok(self)
    }
}

impl World {
    /// The repository, for an administrator who asks about its keys, links or security. Others find nothing.
    pub fn administered_repo(&self, actor: &Actor, id: RepoId, level: Level) -> Result<&Repo> {
        actor.signed_in()?;
        let repo =
            self.authorize(actor, id, Need { level, ..Need::ADMIN }).map_err(
                |error| match error {
                    Error::Denied(_) => Error::NotFound,
                    other => other,
                },
            )?;
        self.authorize_token(actor, Permission::Administration, level)?;
        if level == Level::Write { repo.require_unarchived() } else { Ok(repo) }
    }

    /// Replaces a repository's settings. Start from a clone of its present ones.
    pub fn update_repo(&mut self, actor: &Actor, id: RepoId, settings: RepoSettings) -> Result<()> {
        let is_reserved = settings.reserved() != self.find(id)?.settings.reserved();
        let role = if is_reserved { Role::Admin } else { Role::Maintain };
        let repo = self.authorize(actor, id, Need::write(role, Permission::Administration))?;
        if settings == repo.settings {
            return Ok(());
        }
        if settings.archived {
            repo.require_unarchived()?;
        }
        self.check_new_settings(repo, &settings)?;
        repo.git.set_default_branch(&settings.default_branch)?;
        if settings.private != repo.settings.private {
            self.leave_network(id)?;
            if settings.private {
                self.forget_outsiders(id);
            }
        }
        let now = self.now();
        let repo = &mut self.db.repos[id];
        repo.updated_at = now;
        repo.archived_at = settings.archived.then_some(now);
        let before = std::mem::replace(&mut repo.settings, settings);
        self.emit(actor, id, EventKind::RepoEdited(Box::new(before))).map(drop)
    }

    fn check_new_settings(&self, repo: &Repo, new: &RepoSettings) -> Result<()> {
        let (old, branch) = (&repo.settings, &new.default_branch);
        new.check()?;
        if *branch != old.default_branch && repo.git.branch(branch).is_none() {
            let message = format!(
                "The branch {branch} was not found. Please push that ref first or create it via the Git Data API."
            );
            return Err(Error::custom("Repository", Some("default_branch"), message));
        }
        if new.private != old.private && repo.parent.is_some() {
            let message = if new.private {
                "Public forks can't be made private"
            } else {
                "Private forks can't be made public"
            };
            return Err(Error::custom("Repository", Some("visibility"), message));
        }
        let may_forbid_forks = new.private && self[repo.owner].kind == AccountKind::Organization;
        if old.allow_forking && !new.allow_forking && !may_forbid_forks {
            return Err(Error::unprocessable(
                "Allow forks can only be changed on org-owned private repositories",
            ));
        }
        let has = |feature| new.security.contains(&feature);
        if has(SecurityFeature::AdvancedSecurity)
            && !new.private
            && !old.security.contains(&SecurityFeature::AdvancedSecurity)
        {
            return Err(Error::unprocessable(
                "Advanced security is always available for public repos.",
            ));
        }
        match new.security.iter().filter_map(|it| it.requires()).find(|needed| !has(*needed)) {
            Some(SecurityFeature::SecretScanning) => Err(Error::unprocessable(
                "Secret scanning must be enabled to enable push protection.",
            )),
            Some(_) => Err(Error::unprocessable(
                "Vulnerability alerts must be enabled to configure automated security fixes.",
            )),
            None => Ok(()),
        }
    }
}
