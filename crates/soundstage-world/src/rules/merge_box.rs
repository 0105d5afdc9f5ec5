//! What keeps a pull request from being merged.

use serde::Serialize;

use super::history::UNSIGNED;
use super::violations::{NOT_AUTHORIZED, locked};
use crate::{
    AccountId, Actor, BypassMode, ChecksRule, EffectiveRule, Error, EventKind, MergeMethod,
    Mergeability, Need, Pull, PullId, Result, Review, ReviewRule, ReviewState, Reviewer, Rule,
    RuleSource, StatusState, Violations, World,
};

/// REST's `mergeable_state`, and GraphQL's `mergeStateStatus`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum MergeState {
    /// It is closed.
    Unknown,
    /// It conflicts.
    Dirty,
    /// It is a draft.
    Draft,
    /// Strict checks want its head to hold the tip of its base.
    Behind,
    /// A rule is not met. Somebody who may bypass it is told the same.
    Blocked,
    /// It can be merged, though a check that is not required has not passed.
    Unstable,
    /// It can be merged.
    Clean,
}

/// Where a pull request's reviews leave it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum ReviewDecision {
    /// It has the approvals that it needs.
    Approved,
    /// Somebody who can push has asked for changes.
    ChangesRequested,
    /// It lacks an approval.
    ReviewRequired,
}

impl World {
    /// Whether a pull request can be merged, as the actor is told.
    pub fn merge_state(&self, actor: &Actor, pull: &Pull) -> Result<MergeState> {
        match self.mergeability(pull)? {
            Mergeability::Unknown => return Ok(MergeState::Unknown),
            Mergeability::Conflicting => return Ok(MergeState::Dirty),
            Mergeability::Clean(_) if pull.draft => return Ok(MergeState::Draft),
            Mergeability::Clean(_) => {}
        }
        let rules = self.binding_rules(actor, pull, BypassMode::Exempt);
        let is_behind = |it: &EffectiveRule| matches!(&it.rule, Rule::RequiredStatusChecks(checks) if self.is_behind(pull, checks));
        let checks = self.checks(pull.base.repo, pull.head.sha);
        Ok(if rules.iter().any(is_behind) {
            MergeState::Behind
        } else if self.blockers(pull, &rules)?.is_some() {
            MergeState::Blocked
        } else if checks.iter().any(|check| check.state() != StatusState::Success) {
            MergeState::Unstable
        } else {
            MergeState::Clean
        })
    }

    /// Whether rules block a pull request, and the actor may merge it all the same.
    pub fn can_merge_as_admin(&self, actor: &Actor, pull: &Pull) -> Result<bool> {
        let rules = self.binding_rules(actor, pull, BypassMode::PullRequest);
        Ok(self.can(actor, pull.base.repo, Need::PUSH)
            && matches!(self.merge_state(actor, pull)?, MergeState::Blocked | MergeState::Behind)
            && self.blockers(pull, &rules)?.is_none())
    }

    /// None if nobody has asked for changes and no rule asks for an approval.
    pub fn review_decision(&self, pull: &Pull) -> Result<Option<ReviewDecision>> {
        if !self.verdicts(pull, ReviewState::ChangesRequested).is_empty() {
            return Ok(Some(ReviewDecision::ChangesRequested));
        }
        let mut decision = None;
        for it in self.base_rules(pull) {
            let Rule::PullRequest(rule) = it.rule else { continue };
            if !self.review_complaints(pull, &rule)?.is_empty() {
                return Ok(Some(ReviewDecision::ReviewRequired));
            }
            if rule.required_approving_review_count > 0
                || !self.verdicts(pull, ReviewState::Approved).is_empty()
            {
                decision = Some(ReviewDecision::Approved);
            }
        }
        Ok(decision)
    }

    /// Refuses a merge that breaks a rule which binds the actor.
    pub(crate) fn enforce_merge_rules(
        &self,
        actor: &Actor,
        pull: &Pull,
        method: MergeMethod,
    ) -> Result<()> {
        let rules = self.binding_rules(actor, pull, BypassMode::PullRequest);
        let mut violations = self.blockers(pull, &rules)?.unwrap_or_default();
        for it in rules.iter().filter(|it| forbids(&it.rule, method)) {
            violations.add(it.source, [method.refusal()]);
        }
        violations.if_any().map_or(Ok(()), |it| Err(Error::NotMergeable(it.to_string())))
    }

    /// Whether the rules on a pull request's base let it be merged in this way.
    pub(crate) fn rules_allow(&self, pull: &Pull, method: MergeMethod) -> bool {
        !self.base_rules(pull).iter().any(|it| forbids(&it.rule, method))
    }

    /// Dismisses the approvals of a pull request whose head has moved, if a rule says so.
    pub(crate) fn expire_approvals(&mut self, actor: &Actor, pull: PullId) -> Result<()> {
        let expire = self.base_rules(&self[pull]).iter().any(
            |it| matches!(&it.rule, Rule::PullRequest(rule) if rule.dismiss_stale_reviews_on_push),
        );
        if expire { self.dismiss_stale_approvals(actor, pull) } else { Ok(()) }
    }

    /// What a rule still wants of a pull request's reviewers.
    pub(super) fn review_complaints(&self, pull: &Pull, rule: &ReviewRule) -> Result<Vec<String>> {
        let approvals = self.verdicts(pull, ReviewState::Approved);
        let objections = self.verdicts(pull, ReviewState::ChangesRequested).len();
        let (needed, by) =
            (rule.required_approving_review_count, "by reviewers with write access.");
        let mut complaints = Vec::new();
        if objections > 0 {
            let reviews = if objections == 1 { "review" } else { "reviews" };
            complaints.push(format!("{objections} {reviews} requesting changes {by}"));
        } else if approvals.len() < needed {
            let reviews = if needed == 1 { "review is" } else { "reviews are" };
            complaints.push(format!("At least {needed} approving {reviews} required {by}"));
        }
        if rule.require_code_owner_review {
            complaints.extend(self.code_owner_complaint(pull, &approvals)?);
        }
        if rule.require_last_push_approval {
            let pusher = self.last_pusher(pull);
            if !approvals.iter().any(|it| it.commit == pull.head.sha && it.author != pusher) {
                complaints.push(format!(
                    "New changes require approval from someone other than {} because they were the last pusher.",
                    self[pusher].login
                ));
            }
        }
        Ok(complaints)
    }

    /// The rules on a pull request's base, less those that the actor is let off as far as `enough`.
    fn binding_rules(
        &self,
        actor: &Actor,
        pull: &Pull,
        enough: BypassMode,
    ) -> Vec<EffectiveRule<'_>> {
        let mut rules = self.base_rules(pull);
        rules.retain(|rule| self.bypass(actor, pull.base.repo, rule) < Some(enough));
        rules
    }

    fn blockers(&self, pull: &Pull, rules: &[EffectiveRule]) -> Result<Option<Violations>> {
        let mut violations = Violations::default();
        for &EffectiveRule { ref rule, source } in rules {
            let threads = || {
                (!self.unresolved_threads(pull).is_empty()).then(|| match source {
                    RuleSource::Protection(_) => "All comments must be resolved.".to_owned(),
                    RuleSource::Ruleset(_) => {
                        "A conversation must be resolved before this pull request can be merged."
                            .to_owned()
                    }
                })
            };
            let complaint = match rule {
                Rule::PullRequest(rule) => {
                    violations.add(source, self.review_complaints(pull, rule)?);
                    rule.required_review_thread_resolution.then(threads).flatten()
                }
                Rule::ConversationResolution => threads(),
                // What passed on a head that is behind does not count, so GitHub calls it expected.
                Rule::RequiredStatusChecks(rule) if self.is_behind(pull, rule) => {
                    rule.complaint(self, &[])
                }
                Rule::RequiredStatusChecks(rule) => {
                    rule.complaint(self, &self.checks(pull.base.repo, pull.head.sha))
                }
                Rule::RequiredSignatures => Some(UNSIGNED.into()),
                Rule::RestrictedPushes { .. } => Some(NOT_AUTHORIZED.into()),
                Rule::Update { .. } => Some(locked(source)),
                _ => None,
            };
            violations.add(source, complaint);
        }
        Ok(violations.if_any())
    }

    /// Strictness has no effect until a check is required.
    fn is_behind(&self, pull: &Pull, rule: &ChecksRule) -> bool {
        let git = &self[pull.base.repo].git;
        rule.strict
            && !rule.checks.is_empty()
            && git.branch(&pull.base.branch).is_some_and(|tip| !git.contains(pull.head.sha, tip))
    }

    /// The standing reviews in this state that count: those by somebody who can push.
    fn verdicts(&self, pull: &Pull, state: ReviewState) -> Vec<&Review> {
        let mut reviews = self.standing_reviews(pull);
        reviews.retain(|review| review.state == state && self.is_by_writer(review));
        reviews
    }

    fn code_owner_complaint(&self, pull: &Pull, approvals: &[&Review]) -> Result<Option<String>> {
        let author = Reviewer::User(self[pull.issue].author);
        let approved =
            |owner: &Reviewer| approvals.iter().any(|it| self.speaks_for(it.author, *owner));
        let files = self.code_owners(pull)?.into_iter();
        let awaited =
            files.filter(|file| !file.owners.iter().any(approved)).flat_map(|it| it.owners);
        // Nobody can approve their own pull request, so a file that only its author owns waits for no one.
        let names: std::collections::BTreeSet<_> =
            awaited.filter(|owner| *owner != author).map(|owner| self.owner_name(owner)).collect();
        let names = Vec::from_iter(names).join(" and/or ");
        Ok((!names.is_empty()).then(|| format!("Waiting on code owner review from {names}.")))
    }

    fn owner_name(&self, owner: Reviewer) -> String {
        match owner {
            Reviewer::User(user) => self[user].login.clone(),
            Reviewer::Team(team) => format!("{}/{}", self[self[team].org].login, self[team].slug),
        }
    }

    fn last_pusher(&self, pull: &Pull) -> AccountId {
        let push = self.events_after(None).rfind(|event| {
            event.repo == pull.head.repo
                && matches!(&event.kind, EventKind::RefUpdated { update, .. } if update.branch() == Some(&pull.head.branch))
        });
        push.map_or(self[pull.issue].author, |event| event.actor)
    }
}

fn forbids(rule: &Rule, method: MergeMethod) -> bool {
    match rule {
        Rule::PullRequest(rule) => !rule.allowed_merge_methods.contains(&method),
        Rule::RequiredLinearHistory => method == MergeMethod::Merge,
        _ => false,
    }
}
