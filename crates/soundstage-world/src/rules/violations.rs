//! Judging a change to a ref by the rules in force.

use std::fmt;

use crate::{
    Actor, BypassMode, EffectiveRule, RefCause, RefUpdate, RepoId, Result, Rule, RuleSource, World,
};

pub(super) const NOT_AUTHORIZED: &str = "You're not authorized to push to this branch. Visit https://docs.github.com/repositories/configuring-branches-and-merges-in-your-repository/managing-protected-branches/about-protected-branches for more information.";

/// GitHub's sentences about the rules that a change breaks. It displays as REST's message.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Violations {
    /// The sentences, each once.
    pub complaints: Vec<String>,
    /// Whether a ruleset is behind any of them, and not branch protection alone.
    pub of_ruleset: bool,
}

impl Violations {
    pub(super) fn add(&mut self, source: RuleSource, complaints: impl IntoIterator<Item = String>) {
        for complaint in complaints {
            self.of_ruleset |= matches!(source, RuleSource::Ruleset(_));
            if !self.complaints.contains(&complaint) {
                self.complaints.push(complaint);
            }
        }
    }

    pub(super) fn if_any(self) -> Option<Self> {
        (!self.complaints.is_empty()).then_some(self)
    }
}

impl fmt::Display for Violations {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.of_ruleset {
            write!(f, "Repository rule violations found\n\n{}\n\n", self.complaints.join("\n\n"))
        } else {
            f.write_str(&self.complaints.join(" "))
        }
    }
}

impl World {
    /// The rules that bind the actor, and that a change which is sound in itself breaks.
    pub(crate) fn broken_rules(
        &self,
        actor: &Actor,
        repo: RepoId,
        update: &RefUpdate,
        cause: RefCause,
    ) -> Result<Option<Violations>> {
        let is_merge = matches!(cause, RefCause::Merge(_));
        let enough = if is_merge { BypassMode::PullRequest } else { BypassMode::Always };
        self.judge(actor, repo, update, cause, |bypass| bypass < Some(enough))
    }

    /// The rules that a push which is about to be applied would break, were the actor not let off them.
    pub fn bypassed_rules(
        &self,
        actor: &Actor,
        repo: RepoId,
        update: &RefUpdate,
    ) -> Option<Violations> {
        let is_bypassed = |bypass| bypass == Some(BypassMode::Always);
        self.judge(actor, repo, update, RefCause::Direct, is_bypassed).ok()?
    }

    fn judge(
        &self,
        actor: &Actor,
        repo: RepoId,
        update: &RefUpdate,
        cause: RefCause,
        counts: impl Fn(Option<BypassMode>) -> bool,
    ) -> Result<Option<Violations>> {
        let mut rules = self.effective_rules(repo, &update.name);
        rules.retain(|rule| counts(self.bypass(actor, repo, rule)));
        rules.retain(|rule| {
            cause != RefCause::Rename || matches!(rule.source, RuleSource::Ruleset(_))
        });
        if rules.is_empty() || update.old == update.new || cause == RefCause::Founding {
            return Ok(None);
        }
        let (mut violations, commits) = (Violations::default(), self.new_commits(repo, update)?);
        for rule in &rules {
            // A merge has met the rules about its pull request, so only the commits that it wrote are left to judge.
            if !matches!(cause, RefCause::Merge(_)) {
                violations.add(rule.source, self.ref_complaint(repo, update, cause, rule)?);
            }
            violations.add(rule.source, self.history_complaint(repo, &commits, &rule.rule)?);
        }
        Ok(violations.if_any())
    }

    fn ref_complaint(
        &self,
        repo: RepoId,
        update: &RefUpdate,
        cause: RefCause,
        EffectiveRule { rule, source }: &EffectiveRule,
    ) -> Result<Option<String>> {
        let git = &self[repo].git;
        let noun = if update.branch().is_some() { "branch" } else { "tag" };
        let short_name = || std::iter::once(crate::short_name(&update.name));
        Ok(match (rule, update.old, update.new) {
            (Rule::Creation, None, _) => {
                Some("Cannot create ref due to creations being restricted.".into())
            }
            (Rule::Deletion, _, None) => Some(format!("Cannot delete this {noun}")),
            (Rule::Update { update_allows_fetch_and_merge: syncs }, Some(_), Some(_)) => {
                (!(*syncs && cause == RefCause::ForkSync)).then(|| locked(*source))
            }
            (Rule::RestrictedPushes { creations }, old, _) => {
                (old.is_some() || *creations).then(|| NOT_AUTHORIZED.into())
            }
            (Rule::NonFastForward, Some(old), Some(new)) => {
                (!git.contains(new, old)).then(|| format!("Cannot force-push to this {noun}"))
            }
            (Rule::PullRequest(reviews), Some(_), Some(new)) => {
                // The head of a pull request that has its reviews may be pushed by hand.
                for pull in self.open_pulls(repo) {
                    if pull.head.sha == new
                        && update.branch() == Some(&pull.base.branch)
                        && self.review_complaints(pull, reviews)?.is_empty()
                    {
                        return Ok(None);
                    }
                }
                Some("Changes must be made through a pull request.".into())
            }
            (Rule::RequiredStatusChecks(checks), old, Some(new))
                if old.is_some() || !checks.do_not_enforce_on_create =>
            {
                let commit = git.resolve(&new.to_string()).unwrap_or(new);
                checks.complaint(self, &self.checks(repo, commit))
            }
            (Rule::BranchNamePattern(it), None, _) => it.complaint("Branch name", short_name()),
            (Rule::TagNamePattern(it), None, _) => it.complaint("Tag name", short_name()),
            _ => None,
        })
    }
}

pub(super) fn locked(source: RuleSource) -> String {
    match source {
        RuleSource::Protection(_) => "Cannot change this locked branch".into(),
        RuleSource::Ruleset(_) => "Cannot update this protected ref.".into(),
    }
}
