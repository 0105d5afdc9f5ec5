//! How often a case passes, and how sure one can be of that.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use soundstage_core::text::counted;

/// The normal quantile of a 95% interval.
const Z: f64 = 1.959_963_984_540_054;
const LARGEST_K: u32 = 100;

/// The figures of a case with several attempts.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Rate {
    /// The attempts that passed or failed.
    pub(crate) runs: u32,
    /// Those that passed.
    pub(crate) passes: u32,
    /// The attempts that errored, which say nothing about the subject and are left out of the figures.
    pub(crate) errors: u32,
    /// How many had to pass.
    pub(crate) min_pass: u32,
    /// `passes / runs`; null with no runs.
    pass_rate: Option<f64>,
    /// Wilson's 95% score interval of that rate.
    interval: Option<[f64; 2]>,
    /// From k = 1 to `runs`, or to 100: the chance that k attempts all pass, as C(passes, k) / C(runs, k).
    pass_k: Vec<f64>,
}

impl Rate {
    pub(crate) fn new(passes: u32, runs: u32, errors: u32, min_pass: u32) -> Self {
        let pass_rate = (runs > 0).then(|| f64::from(passes) / f64::from(runs));
        let pass_k = (0..runs.min(LARGEST_K)).scan(1.0, |chance, drawn| {
            *chance *= f64::from(passes.saturating_sub(drawn)) / f64::from(runs - drawn);
            Some(*chance)
        });
        let interval = pass_rate.map(|rate| wilson(rate, runs.into()));
        Self { runs, passes, errors, min_pass, pass_rate, interval, pass_k: pass_k.collect() }
    }
}

fn wilson(rate: f64, runs: f64) -> [f64; 2] {
    let weight = Z * Z / runs;
    let centre = rate + weight / 2.0;
    let reach = Z * ((rate * (1.0 - rate) + weight / 4.0) / runs).sqrt();
    // At the ends the two terms cancel, but for rounding.
    let low = if rate == 0.0 { 0.0 } else { (centre - reach) / (1.0 + weight) };
    let high = if rate == 1.0 { 1.0 } else { (centre + reach) / (1.0 + weight) };
    [low, high]
}

/// Rounding must not make a sure thing of what is not.
fn percent(share: f64) -> String {
    match (share * 100.0).round() {
        100.0 if share < 1.0 => ">99%".to_owned(),
        0.0 if share > 0.0 => "<1%".to_owned(),
        whole => format!("{whole}%"),
    }
}

impl fmt::Display for Rate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} of {} passed", self.passes, self.runs)?;
        if let Some((rate, [low, high])) = self.pass_rate.zip(self.interval) {
            write!(f, ": {} (95% interval {} to {})", percent(rate), percent(low), percent(high))?;
        }
        for (chance, k) in self.pass_k.iter().zip(1..).filter(|(_, k)| [2, 3, 5, 10].contains(k)) {
            write!(f, ", pass^{k} {}", percent(*chance))?;
        }
        if self.errors > 0 {
            write!(f, "; {} left out", counted(self.errors as usize, "error"))?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_interval_holds_the_rates_that_a_score_test_would_accept() {
        for (passes, runs) in [(0, 5), (5, 5), (7, 10), (1, 2), (81, 263)] {
            let Rate { pass_rate, interval, .. } = Rate::new(passes, runs, 0, 1);
            let (rate, [low, high]) = (pass_rate.unwrap(), interval.unwrap());
            assert!(0.0 <= low && low <= rate && rate <= high && high <= 1.0 && low < high);
            for end in [low, high] {
                let spread = Z * (end * (1.0 - end) / f64::from(runs)).sqrt();
                assert!(((rate - end).abs() - spread).abs() < 1e-9, "{passes}/{runs}");
            }
        }
    }

    #[test]
    fn pass_k_is_a_ratio_of_binomials() {
        let expected = [3.0 / 5.0, 3.0 / 10.0, 1.0 / 10.0, 0.0, 0.0];
        let found = Rate::new(3, 5, 0, 1).pass_k;
        assert_eq!(found.len(), 5);
        assert!(found.iter().zip(expected).all(|(found, it)| (found - it).abs() < 1e-12));
    }

    #[test]
    fn it_reads_as_one_line() {
        assert_eq!(
            Rate::new(3, 4, 1, 3).to_string(),
            "3 of 4 passed: 75% (95% interval 30% to 95%), pass^2 50%, pass^3 25%; 1 error left out"
        );
        assert_eq!(Rate::new(0, 0, 2, 2).to_string(), "0 of 0 passed; 2 errors left out");
        assert!(Rate::new(999, 1000, 0, 1).to_string().contains(": >99% "));
    }
}
