//! Ways to make the local GitHub misbehave, as a `fault` step and the control API spell them.

use std::fmt::Display;
use std::num::NonZeroU32;
use std::str::FromStr;
use std::time::Duration;

use serde_json::{Map, Value};

use crate::duration::Period;
use crate::problem::{Problem, suggest};
use crate::variables::as_text;

const KEYS: [&str; 11] = [
    "operation",
    "actor",
    "times",
    "status",
    "drop",
    "rate_limit",
    "retry_after",
    "delay",
    "lands",
    "lazy_mergeability",
    "search_lag",
];

/// A misbehaviour that waits for matching calls.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Fault {
    /// The audit trail's id of the calls that it is for; with none, all.
    pub operation: Option<String>,
    /// The login of the only caller that it is for. An App's name stands for its bot.
    pub actor: Option<String>,
    /// How many calls it disturbs.
    pub times: u32,
    /// What it does.
    pub effect: Effect,
}

/// What a fault does.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    /// A call is slow, or gets no true answer, or both.
    Call {
        /// How long the caller waits.
        delay: Option<Period>,
        /// What takes the answer's place.
        answer: Option<WrongAnswer>,
        /// Whether the call is carried out first, so that only its answer is late or lost.
        lands: bool,
    },
    /// From now on, the first `times` looks at a pull request after its head or base moved find no mergeability.
    LazyMergeability,
    /// From now on, search sees a new row only after this long on GitHub's clock.
    SearchLag(Period),
}

/// What a disturbed call gets.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum WrongAnswer {
    /// An error with this status.
    Status(u16),
    /// A connection that closes.
    Drop,
    /// A refusal that says to come back after this long.
    RateLimit(RateLimit, Period),
}

/// GitHub's two rate limits.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum RateLimit {
    /// The hourly allowance is spent.
    Primary,
    /// Too much at once.
    Secondary,
}

impl FromStr for RateLimit {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text {
            "primary" => Ok(Self::Primary),
            "secondary" | "true" => Ok(Self::Secondary),
            _ => Err("it is `primary` or `secondary`"),
        }
    }
}

impl Fault {
    /// Reads a fault's map. The problem has no position yet, and the operation is not looked up.
    pub fn from_json(value: &Value) -> Result<Self, Problem> {
        let fields = Fields(
            value.as_object().ok_or_else(|| Problem::new("a fault is a map").hint(EXAMPLE))?,
        );
        if let Some(key) = fields.0.keys().find(|key| !KEYS.contains(&key.as_str())) {
            return Err(Problem::new(format!("unknown key `{key}`")).hint(suggest(key, KEYS)));
        }
        let effect = if fields.flag("lazy_mergeability")? {
            fields.only(&["lazy_mergeability", "times"])?;
            Effect::LazyMergeability
        } else if let Some(lag) = fields.get("search_lag")? {
            fields.only(&["search_lag"])?;
            Effect::SearchLag(lag)
        } else {
            fields.call_effect()?
        };
        let times = fields
            .get::<NonZeroU32>("times")
            .map_err(|problem| problem.hint("it is a whole number, at least 1"))?
            .map_or(1, NonZeroU32::get);
        Ok(Self { operation: fields.get("operation")?, actor: fields.get("actor")?, times, effect })
    }
}

const EXAMPLE: &str = "write it as in {operation: issues/create-comment, status: 502}";

struct Fields<'a>(&'a Map<String, Value>);

impl Fields<'_> {
    fn get<T: FromStr<Err: Display>>(&self, key: &str) -> Result<Option<T>, Problem> {
        let parse = |value| {
            let text = as_text(value);
            text.parse().map_err(|error: T::Err| {
                Problem::new(format!("`{key}` cannot be `{text}`")).hint(error.to_string())
            })
        };
        self.0.get(key).map(parse).transpose()
    }

    fn flag(&self, key: &str) -> Result<bool, Problem> {
        Ok(self.get(key)?.unwrap_or_default())
    }

    fn only(&self, keys: &[&str]) -> Result<(), Problem> {
        match self.0.keys().find(|key| !keys.contains(&key.as_str())) {
            Some(other) => Err(Problem::new(format!("`{other}` does not go with `{}`", keys[0]))
                .hint("make it a fault of its own")),
            None => Ok(()),
        }
    }

    fn call_effect(&self) -> Result<Effect, Problem> {
        let status: Option<u16> = self.get("status")?;
        if status.is_some_and(|status| !(400..600).contains(&status)) {
            return Err(
                Problem::new("a fault's `status` is an error").hint("choose one from 400 to 599")
            );
        }
        let (limit, retry_after) = (self.get("rate_limit")?, self.get("retry_after")?);
        if limit.is_none() && retry_after.is_some() {
            return Err(Problem::new("`retry_after` goes with `rate_limit`")
                .hint("add `rate_limit: secondary`"));
        }
        let limited = limit.map(|limit| {
            WrongAnswer::RateLimit(limit, retry_after.unwrap_or(Period(Duration::from_secs(1))))
        });
        let mut answers = [
            status.map(WrongAnswer::Status),
            self.flag("drop")?.then_some(WrongAnswer::Drop),
            limited,
        ]
        .into_iter()
        .flatten();
        let (answer, delay) = (answers.next(), self.get("delay")?);
        if answers.next().is_some() {
            return Err(Problem::new("a call has one answer")
                .hint("keep one of `status`, `drop` and `rate_limit`"));
        }
        if answer.is_none() && delay.is_none() {
            return Err(Problem::new("this fault does nothing")
                .hint("add `status`, `delay`, `drop: true` or `rate_limit`"));
        }
        Ok(Effect::Call { delay, answer, lands: self.flag("lands")? })
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn reads_a_lost_answer() {
        let fault = Fault::from_json(
            &json!({"operation": "pulls/create", "drop": true, "lands": true, "times": "2"}),
        )
        .unwrap();
        assert_eq!(
            (fault.times, fault.effect),
            (2, Effect::Call { delay: None, answer: Some(WrongAnswer::Drop), lands: true })
        );
    }

    #[test]
    fn refuses_what_would_do_nothing_or_two_things() {
        for (fault, title) in [
            (json!({"operation": "pulls/create"}), "this fault does nothing"),
            (json!({"status": 200}), "a fault's `status` is an error"),
            (json!({"status": 500, "drop": true}), "a call has one answer"),
            (json!({"status": 500, "times": 0}), "`times` cannot be `0`"),
            (json!({"staus": 500}), "unknown key `staus`"),
            (json!({"search_lag": "1m", "status": 500}), "`status` does not go with `search_lag`"),
        ] {
            assert_eq!(Fault::from_json(&fault).unwrap_err().title, title);
        }
    }
}
