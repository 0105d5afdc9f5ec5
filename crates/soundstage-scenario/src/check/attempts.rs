//! `repeat` and `min_pass`, and how `--repeat` changes them.

use soundstage_core::position::Spanned;
use soundstage_core::template::Template;
use soundstage_core::text::{counted, shorten};

use super::checker::Checker;
use super::scope::{Scope, Time};
use crate::read::Scenario;

/// The most attempts that a case can be given.
pub const MOST_ATTEMPTS: u32 = 10_000;

impl Checker<'_> {
    /// How many attempts a case gets, and how many of them must pass.
    pub(super) fn attempts(&mut self, scenario: &Scenario, scope: &Scope) -> (u32, u32) {
        let written = scenario.repeat.as_ref().map_or(Some(1), |text| self.count(text, scope));
        let repeat = self.options.repeat.or(written).unwrap_or(1);
        let Some(text) = &scenario.min_pass else { return (repeat, repeat) };
        let min_pass = self.count(text, scope).unwrap_or(1);
        if let Some(most) = written.map(|it| it.max(repeat)).filter(|most| min_pass > *most) {
            let title = format!("{min_pass} cannot pass of {}", counted(most as usize, "attempt"));
            self.refuse(&text.at, title, "lower `min_pass`, or raise `repeat`");
        }
        // A quick `--repeat 1` of a scenario that is written for more should still be able to pass.
        (repeat, min_pass.min(repeat))
    }

    fn count(&mut self, text: &Spanned<Template>, scope: &Scope) -> Option<u32> {
        let filled = self.text_at(text, scope, Time::Load)?;
        let count = filled.trim().parse().ok().filter(|count| (1..=MOST_ATTEMPTS).contains(count));
        if count.is_none() {
            let hint = format!("a count of attempts is a whole number from 1 to {MOST_ATTEMPTS}");
            self.refuse(&text.at, format!("`{}` does not fit here", shorten(&filled, 80)), hint);
        }
        count
    }
}
