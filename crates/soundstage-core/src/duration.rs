//! Durations as scenarios spell them.

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use serde::{Deserialize, Serialize};

const UNITS: [(&str, u64); 5] =
    [("d", 86_400_000), ("h", 3_600_000), ("m", 60_000), ("s", 1000), ("ms", 1)];
const LONGEST: Duration = Duration::from_secs(365 * 24 * 3600);

/// A length of time above zero: `500ms`, `30s`, `1.5s`, `5m`, `1h`, `7d` or `1m30s`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Period(pub Duration);

impl FromStr for Period {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        milliseconds(text)
            .and_then(|total| Duration::try_from_secs_f64(total / 1000.0).ok())
            .filter(|total| (Duration::from_millis(1)..=LONGEST).contains(total))
            .map(Self)
            .ok_or_else(|| {
                "a duration is above zero and has a unit: 500ms, 30s, 5m or 1h".to_owned()
            })
    }
}

fn milliseconds(text: &str) -> Option<f64> {
    let mut rest = text.trim();
    let mut total = 0.0;
    while !rest.is_empty() {
        let (number, after) = rest.split_at(rest.find(char::is_alphabetic)?);
        let (unit, after) =
            after.split_at(after.find(|next: char| !next.is_alphabetic()).unwrap_or(after.len()));
        let (_, scale) = UNITS.iter().find(|(name, _)| *name == unit)?;
        total += number.trim().parse::<f64>().ok().filter(|number| *number >= 0.0)? * *scale as f64;
        rest = after;
    }
    Some(total)
}

impl fmt::Display for Period {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let total = (self.0.as_secs_f64() * 1000.0).round() as u64;
        let (unit, scale) =
            UNITS.into_iter().find(|(_, scale)| total.is_multiple_of(*scale)).unwrap_or(("ms", 1));
        write!(f, "{}{unit}", total / scale)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_and_writes_units() {
        for (text, shown) in
            [("500ms", "500ms"), ("1.5s", "1500ms"), ("1m30s", "90s"), ("60m", "1h"), ("5 m", "5m")]
        {
            assert_eq!(text.parse::<Period>().unwrap().to_string(), shown);
        }
    }

    #[test]
    fn refuses_what_is_no_duration() {
        for text in ["", "30", "s", "0s", "-1s", "5 minutes", "1e400h", "99999999999h", "1s2"] {
            assert!(text.parse::<Period>().is_err(), "{text}");
        }
    }
}
