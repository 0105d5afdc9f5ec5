//! What a control call sends, and how it is refused.

use bytes::Bytes;
use http::StatusCode;
use serde::de::DeserializeOwned;
use serde_json::Value;
use soundstage_core::duration::Period;

use crate::api::Reply;
use crate::harness::Error;
use crate::json::object;

pub(super) struct Sent {
    pub(super) query: Option<String>,
    pub(super) body: Bytes,
}

pub(super) struct Refusal(pub(super) StatusCode, pub(super) String);

impl Sent {
    /// The body, which is a JSON object. None stands for an empty one.
    pub(super) fn json<T: DeserializeOwned>(&self) -> Result<T, Refusal> {
        let bytes = if self.body.is_empty() { b"{}" } else { &*self.body };
        let unfit = |error| Refusal::bad(format!("The body does not fit: {error}"));
        match serde_json::from_slice(bytes).map_err(unfit)? {
            object @ Value::Object(_) => serde_json::from_value(object).map_err(unfit),
            _ => Err(Refusal::bad("The body must be a JSON object")),
        }
    }

    pub(super) fn since(&self) -> Result<u64, Refusal> {
        let since = |query: &str| query.strip_prefix("since=")?.parse().ok();
        let since = self.query.as_deref().map_or(Some(0), since);
        since.ok_or_else(|| Refusal::bad("The only parameter is `since`, an entry's `seq`"))
    }
}

/// The duration that the member `name` holds.
pub(super) fn period(name: &str, text: &str) -> Result<Period, Refusal> {
    text.parse().map_err(|hint| Refusal::bad(format!("`{name}` cannot be `{text}`; {hint}")))
}

impl Refusal {
    pub(super) fn bad(reason: impl ToString) -> Refusal {
        Refusal(StatusCode::BAD_REQUEST, reason.to_string())
    }

    pub(super) fn into_reply(self) -> Reply {
        Reply::json(self.0, object! { "message": self.1 })
    }
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Refusal {
        let status = match error {
            Error::Unsettled(_) => StatusCode::GATEWAY_TIMEOUT,
            Error::Io(_) | Error::World(soundstage_world::Error::Storage(_)) => {
                StatusCode::INTERNAL_SERVER_ERROR
            }
            _ => StatusCode::BAD_REQUEST,
        };
        Refusal(status, error.to_string())
    }
}
