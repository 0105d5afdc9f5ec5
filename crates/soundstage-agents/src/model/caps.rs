//! Limits on what one prompt may use.

use serde::{Deserialize, Serialize};
use soundstage_core::failure::Failure;
use soundstage_core::model::Usage;

/// The most that the agent may use for one prompt.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Caps {
    /// Requests to the model.
    pub max_turns: Option<u64>,
    /// Tokens, in and out together.
    pub max_tokens: Option<u64>,
}

impl Caps {
    pub(super) fn check_turns(self, turns: u64) -> Result<(), Failure> {
        match self.max_turns {
            Some(most) if turns > most => Err(Failure::assertion(format!(
                "the agent asked the model {turns} times for one prompt, and `max_turns` is {most}"
            ))),
            _ => Ok(()),
        }
    }

    pub(super) fn check_tokens(self, used: Usage) -> Result<(), Failure> {
        let Usage { input_tokens, output_tokens, .. } = used;
        let total = input_tokens.saturating_add(output_tokens);
        match self.max_tokens {
            Some(most) if total > most => Err(Failure::assertion(format!(
                "the agent used {total} tokens for one prompt ({input_tokens} in, {output_tokens} \
                 out), and `max_tokens` is {most}"
            ))),
            _ => Ok(()),
        }
    }
}
