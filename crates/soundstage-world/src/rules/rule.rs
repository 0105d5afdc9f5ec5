//! The rules, in the shape that GitHub's REST API gives those of a ruleset.

use regex::Regex;
use serde::{Deserialize, Serialize};

use crate::{MergeMethod, ProtectionId, RulesetId};

/// One demand on the changes to a ref.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "type", content = "parameters", rename_all = "snake_case")]
pub enum Rule {
    /// It may not be created.
    Creation,
    /// It may not move.
    Update {
        /// Unless a fork is being synced.
        #[serde(default)]
        update_allows_fetch_and_merge: bool,
    },
    /// It may not be deleted.
    Deletion,
    /// It may only move forward.
    NonFastForward,
    /// It may get no merge commit.
    RequiredLinearHistory,
    /// It may only get verified commits, and no commit here is.
    RequiredSignatures,
    /// It moves only by pull requests.
    PullRequest(ReviewRule),
    /// It moves only to commits that passed these checks.
    RequiredStatusChecks(ChecksRule),
    /// On each new commit's message.
    CommitMessagePattern(TextPattern),
    /// On the address of each new commit's author.
    CommitAuthorEmailPattern(TextPattern),
    /// On the address of each new commit's committer.
    CommitterEmailPattern(TextPattern),
    /// On a new branch's name.
    BranchNamePattern(TextPattern),
    /// On a new tag's name.
    TagNamePattern(TextPattern),
    /// No commit may touch these paths.
    FilePathRestriction {
        /// Globs.
        restricted_file_paths: Vec<String>,
    },
    /// No commit may write files of these kinds.
    FileExtensionRestriction {
        /// Each like `*.exe`.
        restricted_file_extensions: Vec<String>,
    },
    /// No commit may write a longer path.
    MaxFilePathLength {
        /// In characters.
        max_file_path_length: usize,
    },
    /// No commit may write a larger file.
    MaxFileSize {
        /// In megabytes.
        max_file_size: usize,
    },
    /// Only those whom branch protection lists may change it.
    #[serde(skip)]
    RestrictedPushes {
        /// Whether that goes for creating it too.
        creations: bool,
    },
    /// A pull request's threads must be resolved. Branch protection asks this apart from reviews.
    #[serde(skip)]
    ConversationResolution,
}

/// What a pull request needs of its reviewers.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct ReviewRule {
    /// How many who can push must approve.
    pub required_approving_review_count: usize,
    /// Whether a push dismisses the approvals before it.
    pub dismiss_stale_reviews_on_push: bool,
    /// Whether an owner of each changed file must approve.
    pub require_code_owner_review: bool,
    /// Whether somebody other than the last pusher must approve the head.
    pub require_last_push_approval: bool,
    /// Whether every thread must be resolved.
    pub required_review_thread_resolution: bool,
    /// How it may be merged.
    #[serde(default = "every_method")]
    pub allowed_merge_methods: Vec<MergeMethod>,
}

impl Default for ReviewRule {
    fn default() -> Self {
        Self {
            required_approving_review_count: 1,
            dismiss_stale_reviews_on_push: false,
            require_code_owner_review: false,
            require_last_push_approval: false,
            required_review_thread_resolution: false,
            allowed_merge_methods: every_method(),
        }
    }
}

fn every_method() -> Vec<MergeMethod> {
    vec![MergeMethod::Merge, MergeMethod::Squash, MergeMethod::Rebase]
}

/// The checks that a commit must pass.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ChecksRule {
    /// The checks.
    #[serde(rename = "required_status_checks")]
    pub checks: Vec<RequiredCheck>,
    /// Whether a pull request's head must hold the tip of its base.
    #[serde(rename = "strict_required_status_checks_policy")]
    pub strict: bool,
    /// Whether the ref may be created without them.
    #[serde(default)]
    pub do_not_enforce_on_create: bool,
}

/// A status or check run that must pass.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct RequiredCheck {
    /// Its context or name.
    pub context: String,
    /// The id of the App that must report it; anybody may if none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub integration_id: Option<u64>,
}

/// What a name, an address or a message must look like.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct TextPattern {
    /// A label for people.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// Whether the text must not match instead.
    #[serde(default)]
    pub negate: bool,
    /// How it is compared.
    pub operator: PatternOperator,
    /// What it is compared with.
    pub pattern: String,
}

/// How a [`TextPattern`] is compared.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PatternOperator {
    /// With the text's start.
    StartsWith,
    /// With its end.
    EndsWith,
    /// With any part.
    Contains,
    /// As a regular expression.
    Regex,
}

impl TextPattern {
    pub(super) fn is_valid(&self) -> bool {
        !self.pattern.is_empty()
            && (self.operator != PatternOperator::Regex || Regex::new(&self.pattern).is_ok())
    }

    /// GitHub's complaint about `subject`, if one of `texts` breaks the pattern.
    pub(super) fn complaint<'a>(
        &self,
        subject: &str,
        mut texts: impl Iterator<Item = &'a str>,
    ) -> Option<String> {
        let pattern = self.pattern.as_str();
        let literal = regex::escape(pattern);
        let (expression, demand) = match self.operator {
            PatternOperator::StartsWith => (format!("^{literal}"), "start with a matching pattern"),
            PatternOperator::EndsWith => (format!("{literal}$"), "end with a matching pattern"),
            PatternOperator::Contains => (literal, "contain a matching pattern"),
            PatternOperator::Regex => (pattern.into(), "match a given regex pattern"),
        };
        let (expression, not) =
            (Regex::new(&expression).ok(), if self.negate { "not " } else { "" });
        let matches = |text| expression.as_ref().is_some_and(|it| it.is_match(text));
        let is_broken = texts.any(|text| matches(text) == self.negate);
        is_broken.then(|| format!("{subject} must {not}{demand}: {pattern}"))
    }
}

/// What happened to the rules.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum RulesEvent {
    /// A branch protection rule was made.
    ProtectionCreated(ProtectionId),
    /// It changed.
    ProtectionEdited(ProtectionId),
    /// It was deleted.
    ProtectionDeleted(ProtectionId),
    /// A ruleset was made.
    RulesetCreated(RulesetId),
    /// It changed.
    RulesetEdited(RulesetId),
    /// It was deleted.
    RulesetDeleted(RulesetId),
}
