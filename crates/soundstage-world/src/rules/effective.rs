//! The rules in force on a ref, and who is let off each.

use serde::{Deserialize, Serialize};

use crate::{
    Actor, Enforcement, Protection, Pull, RepoId, Role, Rule, Ruleset, RulesetTarget, World,
    branch_ref,
};

/// A rule in force, with where it comes from.
#[derive(Debug, Clone)]
pub struct EffectiveRule<'a> {
    /// The rule.
    pub rule: Rule,
    /// Where it comes from.
    pub source: RuleSource<'a>,
}

/// Where a rule comes from.
#[derive(Debug, Clone, Copy)]
pub enum RuleSource<'a> {
    /// Branch protection.
    Protection(&'a Protection),
    /// An active ruleset.
    Ruleset(&'a Ruleset),
}

/// How far somebody is let off a rule, from least to most.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum BypassMode {
    /// They may merge a pull request that it blocks.
    PullRequest,
    /// They may also push.
    #[default]
    Always,
    /// For them it does not exist, so it does not even show as blocking.
    Exempt,
}

impl World {
    /// The rules in force on a ref, given by its full name. It need not exist.
    pub fn effective_rules(&self, repo: RepoId, name: &str) -> Vec<EffectiveRule<'_>> {
        let mut rules = Vec::new();
        let branch = name.strip_prefix("refs/heads/");
        if let Some(protection) = branch.and_then(|branch| self.protection_of(repo, branch)) {
            let source = RuleSource::Protection(protection);
            rules.extend(protection.settings.rules().map(|rule| EffectiveRule { rule, source }));
        }
        for ruleset in self.rulesets_over(repo) {
            let (settings, source) = (&ruleset.settings, RuleSource::Ruleset(ruleset));
            let applies = match settings.target {
                RulesetTarget::Push => self[repo].settings.private,
                target => {
                    name.starts_with(target.prefix())
                        && settings.conditions.pick_ref(&self[repo], name)
                }
            };
            if applies && settings.enforcement == Enforcement::Active {
                rules.extend(
                    settings.rules.iter().cloned().map(|rule| EffectiveRule { rule, source }),
                );
            }
        }
        rules
    }

    /// Whether branch protection or a branch ruleset guards a branch.
    pub fn is_protected(&self, repo: RepoId, branch: &str) -> bool {
        let is_for_branches = |it: &EffectiveRule| matches!(it.source, RuleSource::Ruleset(set) if set.settings.target == RulesetTarget::Branch);
        self.protection_of(repo, branch).is_some()
            || self.effective_rules(repo, &branch_ref(branch)).iter().any(is_for_branches)
    }

    /// Whether neither a lock nor a list of pushers keeps the actor from changing a branch.
    pub fn is_open_to(&self, actor: &Actor, repo: RepoId, branch: &str) -> bool {
        self.effective_rules(repo, &branch_ref(branch)).iter().all(|it| {
            !matches!(it.rule, Rule::Update { .. } | Rule::RestrictedPushes { .. })
                || self.bypass(actor, repo, it) >= Some(BypassMode::Always)
        })
    }

    pub(super) fn base_rules(&self, pull: &Pull) -> Vec<EffectiveRule<'_>> {
        self.effective_rules(pull.base.repo, &branch_ref(&pull.base.branch))
    }

    /// How far the actor is let off a rule; none if it binds them.
    pub(super) fn bypass(
        &self,
        actor: &Actor,
        repo: RepoId,
        it: &EffectiveRule,
    ) -> Option<BypassMode> {
        let settings = match it.source {
            RuleSource::Ruleset(ruleset) => return self.ruleset_bypass(actor, ruleset, repo),
            RuleSource::Protection(protection) => &protection.settings,
        };
        let is_admin = self.is_admin(actor, repo);
        let is_let_off = match it.rule {
            Rule::RestrictedPushes { .. } => {
                let may_push = is_admin
                    || self.role(actor, &self[repo]) == Some(Role::Maintain)
                    || settings.pushers.iter().any(|pushers| self.is_among(actor, pushers));
                return may_push.then_some(BypassMode::Exempt);
            }
            // These two bind admins whatever `enforce_admins` says.
            Rule::Deletion => false,
            Rule::NonFastForward => self.is_among(actor, &settings.force_pushers),
            Rule::PullRequest(_) if self.is_among(actor, &settings.review_bypassers) => true,
            _ => is_admin && !settings.enforce_admins,
        };
        is_let_off.then_some(BypassMode::Always)
    }
}
