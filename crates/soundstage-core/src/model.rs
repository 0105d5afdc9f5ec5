//! Where an agent's answers come from, and what they cost.

use std::ops::Add;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// What answers an agent's requests to its model.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ModelMode {
    /// Each prompt's `script`.
    #[default]
    Script,
    /// The agent's real provider.
    Live,
    /// The real provider, whose answers are saved.
    Record,
    /// The saved answers.
    Replay,
}

impl ModelMode {
    /// Whether a real provider is called.
    pub fn is_live(self) -> bool {
        matches!(self, Self::Live | Self::Record)
    }
}

/// What one or more turns used.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Usage {
    /// Tokens sent to the model, cached ones included.
    pub input_tokens: u64,
    /// Tokens that it produced, reasoning included.
    pub output_tokens: u64,
    /// The price, where the agent gives one for a real model.
    pub cost_usd: Option<f64>,
}

/// A sum has a cost only if both parts have one.
impl Add for Usage {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            input_tokens: self.input_tokens.saturating_add(other.input_tokens),
            output_tokens: self.output_tokens.saturating_add(other.output_tokens),
            cost_usd: self.cost_usd.zip(other.cost_usd).map(|(one, other)| one + other),
        }
    }
}

/// A turn's usage. One that is unknown is never given as zero.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum TurnUsage {
    /// As the agent reported it.
    Known(Usage),
    /// The agent did not say.
    Unknown {
        /// Why not.
        not_available: String,
    },
}
