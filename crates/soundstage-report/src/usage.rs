//! Sums of what agents used. What is not known is counted, and never taken for zero.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use soundstage_core::model::TurnUsage;
use soundstage_core::text::counted;

use crate::scorecard::Attempt;

/// What some turns used, as far as the agents said.
#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Spent {
    /// Tokens sent to the model.
    input_tokens: u64,
    /// Tokens that it produced.
    output_tokens: u64,
    /// The price of the turns that had one; null if none had.
    cost_usd: Option<f64>,
    /// How many turns there were.
    turns: usize,
    /// How many of them gave no usage.
    turns_unknown: usize,
    /// How many of them gave a price.
    turns_priced: usize,
}

impl Spent {
    /// None unless a turn's usage is known.
    pub(crate) fn of<'a>(attempts: impl Iterator<Item = &'a Attempt>) -> Option<Self> {
        let mut sum = Self::default();
        for turn in attempts.flat_map(|attempt| &attempt.usage) {
            sum.turns += 1;
            let TurnUsage::Known(usage) = turn else {
                sum.turns_unknown += 1;
                continue;
            };
            sum.input_tokens = sum.input_tokens.saturating_add(usage.input_tokens);
            sum.output_tokens = sum.output_tokens.saturating_add(usage.output_tokens);
            if let Some(cost) = usage.cost_usd {
                *sum.cost_usd.get_or_insert(0.0) += cost;
                sum.turns_priced += 1;
            }
        }
        (sum.turns > sum.turns_unknown).then_some(sum)
    }
}

impl fmt::Display for Spent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { input_tokens, output_tokens, turns, turns_priced, .. } = *self;
        let known = counted(turns.saturating_sub(self.turns_unknown), "turn");
        write!(f, "{input_tokens} input and {output_tokens} output tokens in {known}")?;
        match self.cost_usd {
            Some(cost) if turns_priced == turns => write!(f, ", ${cost:.4}")?,
            Some(cost) => write!(f, ", ${cost:.4} for the {turns_priced} with a price")?,
            None => {}
        }
        if self.turns_unknown > 0 {
            write!(f, "; {} gave no usage", counted(self.turns_unknown, "more turn"))?;
        }
        Ok(())
    }
}
