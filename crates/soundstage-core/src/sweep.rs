//! The disturbances of a sweep, and the calls and deliveries that they are aimed at.

use std::fmt;
use std::num::NonZeroU32;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// One call or delivery. Workers reorder calls, so it is counted among its own kind and not among all.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Target {
    /// The caller's login, or the App that a delivery is for.
    pub party: String,
    /// The operation, or the webhook's event and action.
    pub subject: String,
    /// Counts from 1.
    pub occurrence: u32,
}

/// Something that a sweep could disturb, as an undisturbed run saw it.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Sighting {
    /// Which one it is.
    pub target: Target,
    /// What can be done to it.
    pub harms: Vec<Harm>,
}

/// What is done to a target.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Harm {
    /// The call is answered with a 500.
    ServerError,
    /// The call meets the secondary rate limit.
    RateLimit,
    /// The write is answered with a 422.
    Refusal,
    /// The write lands, and the connection closes.
    LostAnswer,
    /// The write lands, and its service is killed before it hears so.
    Kill,
    /// The delivery comes again at once.
    Twice,
}

/// Each harm's name in a disturbance, and what it does.
const HARMS: [(Harm, &str, &str); 6] = [
    (Harm::ServerError, "500", "is answered with a 500"),
    (Harm::RateLimit, "rate-limit", "meets a rate limit"),
    (Harm::Refusal, "422", "is refused with a 422"),
    (Harm::LostAnswer, "lost-answer", "lands, and its answer is lost"),
    (Harm::Kill, "kill", "lands, and the service is killed and restarted"),
    (Harm::Twice, "twice", "comes twice"),
];

/// One harm to one target, written `HARM:PARTY:SUBJECT:OCCURRENCE`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Disturbance {
    /// What is done.
    pub harm: Harm,
    /// What it is done to.
    pub target: Target,
}

impl Disturbance {
    /// In words.
    pub fn describe(&self) -> String {
        let Target { party, subject, occurrence } = &self.target;
        let (_, deed) = self.harm.words();
        match self.harm {
            Harm::Twice => format!("delivery {occurrence} of {subject} to {party} {deed}"),
            _ => format!("call {occurrence} of {subject} by {party} {deed}"),
        }
    }
}

impl Harm {
    fn words(self) -> (&'static str, &'static str) {
        let row = HARMS.iter().find(|(harm, ..)| *harm == self);
        row.map_or(("", ""), |(_, name, deed)| (name, deed))
    }
}

impl fmt::Display for Disturbance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Target { party, subject, occurrence } = &self.target;
        write!(f, "{}:{party}:{subject}:{occurrence}", self.harm.words().0)
    }
}

impl FromStr for Disturbance {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let parsed = || {
            let (name, rest) = text.split_once(':')?;
            let (party, rest) = rest.split_once(':')?;
            let (subject, occurrence) = rest.rsplit_once(':')?;
            let (harm, ..) = HARMS.into_iter().find(|(_, known, _)| *known == name)?;
            let occurrence = occurrence.parse::<NonZeroU32>().ok()?.get();
            let target = Target { party: party.into(), subject: subject.into(), occurrence };
            Some(Self { harm, target })
        };
        parsed().ok_or_else(|| {
            format!(
                "write it as a sweep names it, such as 500:my-bot[bot]:pulls/create:1; it starts with one of {}",
                HARMS.map(|(_, name, _)| name).join(", ")
            )
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_disturbance_is_read_as_it_is_written() {
        for text in ["500:cody[bot]:pulls/create:1", "twice:cody:odd:event.opened:12"] {
            assert_eq!(text.parse::<Disturbance>().unwrap().to_string(), text);
        }
        for text in ["", "500", "503:a:b:1", "500:a:b:0", "500:a:1", "kill:a:b:first"] {
            assert!(text.parse::<Disturbance>().is_err(), "{text}");
        }
    }
}
