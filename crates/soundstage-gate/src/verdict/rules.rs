//! What one test, or one file that did not load, means for the verdict.

use super::evidence::{Evidence, Owner, Scope};
use super::reason::Why;
use super::tally::{Row, Tally};
use crate::outcome::Seen;
use crate::overlay::Overlay;
use crate::results::{Red, RedKind};

/// Whether the red says that the test could not be carried out, and so nothing of the code.
fn is_mishap(red: &Red) -> bool {
    matches!(red.kind, RedKind::Setup | RedKind::Timeout | RedKind::Crash)
}

impl Evidence<'_> {
    pub(super) fn weigh_test(&self, row: &Row<'_>) -> Why {
        // Finding the owner searches the overlay's text, which is too slow for each test of a large suite.
        let is_green = |side: &Tally<'_>| side.results == [Seen::Pass] && side.seen == Seen::Pass;
        if is_green(&row.base) && is_green(&row.head) && row.original.results.len() <= 1 {
            return Why::Quiet;
        }
        let owner = self.owner(row);
        if row.head.seen == Seen::Fail {
            let why = self.red_on_head(row, owner);
            if why != Why::OldFailure {
                return why;
            }
        }
        let loses = |before: &Tally<'_>| {
            if before.results.len() > row.head.results.len() {
                Some(Why::Gone)
            } else {
                (before.ran() > row.head.ran()).then_some(Why::NewlySkipped)
            }
        };
        let lost = loses(&row.base).or(loses(&row.original)).or_else(|| {
            let may_be_new = !self.knows_original() && self.original.is_some();
            let was_there = || {
                self.overlay()
                    .is_some_and(|it| it.naming(row.id).any(|file| file.named_before(row.id)))
            };
            (row.head.seen == Seen::Skip && may_be_new && owner == Owner::Change && was_there())
                .then_some(Why::NewlySkipped)
        });
        match (lost, row.head.seen) {
            (Some(why), _) if !self.accept.removed_tests => why,
            (_, Seen::Fail) => Why::OldFailure,
            (_, Seen::Flaky) => {
                let was_unsteady = [&row.base, &row.original]
                    .iter()
                    .any(|it| it.red.is_some() && it.is_reported());
                let may_be_proof = owner == Owner::Neighbour && row.base.seen == Seen::Fail;
                if was_unsteady && owner != Owner::Change && !may_be_proof {
                    Why::OldFlaky
                } else {
                    Why::Flaky
                }
            }
            (Some(_), _) if row.base.red.is_some() && owner == Owner::Change => Why::RedRemoved,
            (Some(_), _) => Why::Removed,
            (None, Seen::Pass) => self.green_on_head(row, owner),
            (None, _) if owner == Owner::Change && row.original.seen != Seen::Skip => Why::Skipped,
            (None, _) => Why::Quiet,
        }
    }

    fn red_on_head(&self, row: &Row<'_>, owner: Owner) -> Why {
        let Row { base, head, original, .. } = row;
        if base.seen == Seen::Pass {
            return Why::Broken;
        } else if matches!(self.scope, Scope::Reports) {
            return Why::StillRed;
        } else if matches!(self.scope, Scope::ExitCode(_)) && !self.accept.exit_code {
            return Why::OnlyExitCode;
        }
        let is_import =
            |tally: &Tally<'_>| tally.red.is_some_and(|red| red.kind == RedKind::Import);
        let could_not_run = head.red.is_some_and(is_mishap) || (is_import(base) && is_import(head));
        let still_red = if could_not_run { Why::HeadTrouble } else { Why::StillRed };
        let was_red = original.seen == Seen::Fail;
        match base.seen {
            _ if owner == Owner::Change => still_red,
            Seen::Flaky if was_red => Why::OldFailure,
            Seen::Flaky => Why::Flaky,
            Seen::Fail if original.seen == Seen::Pass => {
                if owner == Owner::Base {
                    Why::Broken
                } else {
                    still_red
                }
            }
            Seen::Fail if head.count(Seen::Fail) > base.count(Seen::Fail).max(1) => Why::Broken,
            Seen::Fail if head.results.len() > 1 && head.results != base.results => Why::Ambiguous,
            _ if was_red && head.count(Seen::Fail) > original.count(Seen::Fail) => still_red,
            _ if was_red => Why::OldFailure,
            Seen::Fail if self.knows_original() || !base.is_reported() => still_red,
            // The overlay may be what turned it red on both sides, and no run says otherwise.
            Seen::Fail
                if owner == Owner::Unknown
                    || self.overlay().is_some_and(Overlay::alters_old_files) =>
            {
                Why::UnknownPast
            }
            Seen::Fail => Why::OldFailure,
            _ => still_red,
        }
    }

    fn green_on_head(&self, row: &Row<'_>, owner: Owner) -> Why {
        let red = match (row.base.seen, row.base.red) {
            (Seen::Flaky, _) if owner == Owner::Change => return Why::Flaky,
            (Seen::Flaky, _) => return Why::OldFlaky,
            (Seen::Fail, Some(red)) => red,
            _ => return Why::Quiet,
        };
        let is_even = !row.base.is_reported() || row.base.results.len() == row.head.results.len();
        match owner {
            // What kept it from running is a finding of its own.
            Owner::Base if !row.base.is_reported() => Why::Quiet,
            Owner::Unknown => Why::UnknownOwner,
            Owner::Base => {
                let alters = self.overlay().is_some_and(Overlay::alters_old_files);
                let is_harmed = row.original.seen == Seen::Pass && red.kind != RedKind::Assertion;
                if alters && is_harmed { Why::OverlayBreaksBase } else { Why::NotOwn }
            }
            _ if !self.counts(red.kind) => Why::WeakRed,
            _ if !is_even || row.head.count(Seen::Skip) > 0 => Why::Ambiguous,
            _ => match self.absent_file(red) {
                Some(path) => Why::AbsentFile(path.to_owned()),
                None if self.overlay().is_some_and(|it| !it.leaves_a_fix) => Why::NoFix,
                None if self.plan.is_some_and(|plan| !plan.claims(row.id, row.file)) => {
                    Why::NotThePlans
                }
                None if owner == Owner::Neighbour
                    && row.original.seen == Seen::Pass
                    && !self.overlay().is_some_and(Overlay::reaches_old_tests) =>
                {
                    Why::RedByChance
                }
                None => Why::Proves,
            },
        }
    }

    /// For what went wrong outside any test, in `row.file` or in the whole run.
    pub(super) fn weigh_trouble(&self, row: &Row<'_>) -> Why {
        let is_own = row.file.is_none_or(|file| self.owns_file(file));
        let is_old = !is_own && (row.original.red.is_some() || !self.knows_original());
        match (row.base.red, row.head.red) {
            (Some(_), Some(_)) if is_old => Why::OldFailure,
            (_, Some(red)) if is_mishap(red) || row.head.seen == Seen::Flaky => Why::HeadTrouble,
            (Some(_), Some(_)) if matches!(self.scope, Scope::Reports) => Why::StillRed,
            (Some(_), Some(_)) if !is_own => Why::Broken,
            (Some(base), Some(head)) if base.kind.is_true_red() && head.kind.is_true_red() => {
                Why::StillRed
            }
            (None, Some(_)) if self.base.iter().all(|run| !run.tests.is_empty()) => Why::Broken,
            (_, Some(_)) => Why::HeadTrouble,
            (Some(red), None) => {
                let is_placed = (is_own && row.file.is_some()) || !red.kind.is_true_red();
                if row.base.seen == Seen::Fail && self.counts(red.kind) && is_placed {
                    Why::Accepted
                } else if !is_own && row.original.red.is_some() {
                    Why::OldFailure
                } else {
                    Why::BaseTrouble
                }
            }
            (None, None) => Why::Quiet,
        }
    }
}
