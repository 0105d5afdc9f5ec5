//! Whether a commit has passed the checks that a rule requires.

use std::collections::BTreeMap;

use crate::{
    AppId, Check, CheckStatus, ChecksRule, Conclusion, Pull, RepoId, RequiredCheck, Rule,
    StatusState, World,
};

impl RequiredCheck {
    fn is(&self, world: &World, check: Check) -> bool {
        self.context.eq_ignore_ascii_case(check.name())
            && self.integration_id.is_none_or(|app| check.app(world) == Some(AppId(app)))
    }

    /// GitHub's word for why it is not met. Where a status and a run share its name, both must pass.
    fn shortfall(&self, world: &World, reported: &[Check]) -> Option<&'static str> {
        let own = reported.iter().filter(|check| self.is(world, **check));
        let Some(worst) = own.max_by_key(|check| check.state()) else { return Some("expected") };
        Some(match (worst.state(), worst) {
            (StatusState::Success, _) => return None,
            (_, Check::Run(run)) if run.status == CheckStatus::Queued => "queued",
            (_, Check::Run(run)) if run.status == CheckStatus::InProgress => "in progress",
            (_, Check::Run(run)) if run.conclusion == Some(Conclusion::Cancelled) => "cancelled",
            (StatusState::Pending, _) => "pending",
            (StatusState::Error, _) => "errored",
            (StatusState::Failure, _) => "failing",
        })
    }
}

impl ChecksRule {
    /// GitHub's sentence about the checks that `reported` does not satisfy.
    pub(super) fn complaint(&self, world: &World, reported: &[Check]) -> Option<String> {
        let shortfall =
            |it: &RequiredCheck| Some((it.context.clone(), it.shortfall(world, reported)?));
        let unmet: Vec<_> = self.checks.iter().filter_map(shortfall).collect();
        let (name, word) = unmet.first()?;
        if unmet.len() == 1 {
            return Some(format!("Required status check \"{name}\" is {word}."));
        }
        let mut counts = BTreeMap::<_, usize>::new();
        unmet.iter().for_each(|(_, word)| *counts.entry(word).or_default() += 1);
        let opening = format!("{} of {} required status checks", unmet.len(), self.checks.len());
        if counts.len() == 1 {
            return Some(format!("{opening} are {word}."));
        }
        let counts: Vec<_> = counts.iter().map(|(word, count)| format!("{count} {word}")).collect();
        Some(format!("{opening} have not succeeded: {}.", counts.join(" and ")))
    }
}

impl World {
    /// Whether a pull request cannot be merged without this check.
    pub fn is_required(&self, pull: &Pull, check: Check) -> bool {
        self.base_rules(pull).iter().any(|it| {
            matches!(&it.rule, Rule::RequiredStatusChecks(rule) if rule.checks.iter().any(|it| it.is(self, check)))
        })
    }

    /// A check that branch protection requires without naming an App. GitHub ties it to the App that last ran it.
    pub fn required_check(&self, repo: RepoId, context: &str) -> RequiredCheck {
        let mut runs = self.db.check_runs.iter();
        let last = runs.rfind(|run| run.name == context && self[run.suite].repo == repo);
        RequiredCheck {
            context: context.into(),
            integration_id: last.map(|it| self[it.suite].app.0),
        }
    }
}
