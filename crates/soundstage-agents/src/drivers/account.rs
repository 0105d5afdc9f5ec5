//! What an agent says of its own turn.

use serde_json::Value;
use soundstage_core::model::{TurnUsage, Usage};

use crate::agent::not_available;

pub(super) const NOTHING_USED: Usage = Usage { input_tokens: 0, output_tokens: 0, cost_usd: None };

#[derive(Default)]
pub(super) struct Account {
    pub message: Option<String>,
    /// Its own id for the conversation.
    pub session: Option<String>,
    pub errors: Vec<String>,
    pub usage: Option<Usage>,
    /// Whether `usage` also counts the session's earlier turns.
    pub adds_up: bool,
}

impl Account {
    /// Counts tokens that the agent lists in parts, each at a JSON pointer into `report`.
    pub(super) fn count(
        &mut self,
        report: &Value,
        input: &[&str],
        output: &[&str],
        cost_usd: Option<f64>,
    ) {
        let sum = |parts: &[&str]| {
            parts.iter().filter_map(|it| report.pointer(it)?.as_u64()).fold(0, u64::saturating_add)
        };
        let more = Usage { input_tokens: sum(input), output_tokens: sum(output), cost_usd };
        self.usage = Some(self.usage.map_or(more, |usage| usage + more));
    }

    /// What this turn used. `before` is the report after the session's last turn, if it gave one.
    pub(super) fn used(&self, name: &str, before: Option<Usage>, is_live: bool) -> TurnUsage {
        let Some(mut usage) = self.usage else {
            return not_available(format!("{name} did not report its tokens for this turn"));
        };
        if self.adds_up {
            let Some(rest) = before.and_then(|before| since(before, usage)) else {
                return not_available(format!(
                    "{name} reports only a session's total, and the total before this turn is not known"
                ));
            };
            usage = rest;
        }
        if usage.input_tokens == 0 {
            return not_available(format!("{name} counted no tokens for this turn"));
        }
        // Agents put a price on a script's tokens too, and zero on a model that they do not know.
        usage.cost_usd = usage.cost_usd.filter(|cost| is_live && *cost > 0.0);
        TurnUsage::Known(usage)
    }
}

fn since(before: Usage, now: Usage) -> Option<Usage> {
    Some(Usage {
        input_tokens: now.input_tokens.checked_sub(before.input_tokens)?,
        output_tokens: now.output_tokens.checked_sub(before.output_tokens)?,
        cost_usd: None,
    })
}

/// The lines of an agent's output that are JSON.
pub(super) fn events(stdout: &str) -> impl Iterator<Item = Value> {
    stdout.lines().filter_map(|line| serde_json::from_str(line).ok())
}

/// The string at a JSON pointer.
pub(super) fn text(event: &Value, pointer: &str) -> Option<String> {
    event.pointer(pointer)?.as_str().map(str::to_owned)
}

/// The values of a JSON object.
pub(super) fn values(object: &Value) -> impl Iterator<Item = &Value> {
    object.as_object().into_iter().flat_map(|object| object.values())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn usage(input_tokens: u64, cost_usd: Option<f64>) -> Usage {
        Usage { input_tokens, output_tokens: input_tokens / 10, cost_usd }
    }

    #[test]
    fn a_total_is_subtracted_and_nothing_unknown_becomes_a_number() {
        let used = |now, adds_up, before, is_live| match (Account {
            usage: now,
            adds_up,
            ..Account::default()
        })
        .used("it", before, is_live)
        {
            TurnUsage::Known(usage) => Some(usage),
            TurnUsage::Unknown { .. } => None,
        };
        let (priced, earlier) = (Some(usage(300, Some(0.5))), Some(usage(100, None)));
        assert_eq!(used(priced, false, earlier, true), priced);
        assert_eq!(used(priced, false, None, false), Some(usage(300, None)));
        assert_eq!(used(priced, true, earlier, true), Some(usage(200, None)));
        assert_eq!(used(Some(usage(100, Some(0.0))), false, None, true), earlier);
        for (now, before) in
            [(None, earlier), (priced, None), (earlier, priced), (earlier, earlier)]
        {
            assert_eq!(used(now, true, before, true), None);
        }
    }
}
