//! A request's query string.

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::Offset;
use serde::de::DeserializeOwned;
use serde::de::value::{Error, StrDeserializer};
use soundstage_world::Direction;

use super::ApiError;

/// Decoded names and values, in order.
#[derive(Debug, Default)]
pub(crate) struct Query(pub(super) Vec<(String, String)>);

impl Query {
    pub(crate) fn parse(text: &str) -> Query {
        Query(form_urlencoded::parse(text.as_bytes()).into_owned().collect())
    }

    /// What follows the path in a URL with this query.
    pub(crate) fn suffix(&self) -> String {
        let query = form_urlencoded::Serializer::new(String::new()).extend_pairs(&self.0).finish();
        if query.is_empty() { query } else { format!("?{query}") }
    }

    /// The last value given; an empty one counts as none.
    pub(crate) fn get(&self, name: &str) -> Option<&str> {
        let (_, value) = self.0.iter().rfind(|(key, _)| key == name)?;
        Some(value.as_str()).filter(|value| !value.is_empty())
    }

    /// Like [`Query::get`], owned.
    pub(crate) fn text(&self, name: &str) -> Option<String> {
        self.get(name).map(str::to_owned)
    }

    /// The items of a comma-separated value.
    pub(crate) fn list(&self, name: &str) -> Vec<&str> {
        self.get(name)
            .unwrap_or_default()
            .split(',')
            .map(str::trim)
            .filter(|item| !item.is_empty())
            .collect()
    }

    /// None for what is no number, as GitHub ignores it.
    pub(crate) fn number(&self, name: &str) -> Option<u64> {
        self.get(name)?.parse().ok()
    }

    /// One of an enum's variants; anything else is refused.
    pub(crate) fn choice<T: DeserializeOwned>(&self, name: &str) -> Result<Option<T>, ApiError> {
        let read = |value| {
            T::deserialize(StrDeserializer::<Error>::new(value))
                .map_err(|_| ApiError::invalid(name, value))
        };
        self.get(name).map(read).transpose()
    }

    /// Like [`Query::choice`], for a filter where `all` is the same as none.
    pub(crate) fn choice_or_all<T: DeserializeOwned>(
        &self,
        name: &str,
    ) -> Result<Option<T>, ApiError> {
        if self.get(name) == Some("all") { Ok(None) } else { self.choice(name) }
    }

    /// One of an enum's variants, or else `default`: GitHub ignores an order that it does not know.
    pub(crate) fn choice_or<T: DeserializeOwned>(&self, name: &str, default: T) -> T {
        self.choice(name).ok().flatten().unwrap_or(default)
    }

    /// Orders `items` by `key` in the `direction` asked for. A key should end with an id, so that pages never overlap.
    pub(crate) fn sort<T, K: Ord>(
        &self,
        items: &mut [T],
        default: Direction,
        key: impl FnMut(&T) -> K,
    ) {
        items.sort_by_cached_key(key);
        if self.choice_or("direction", default) == Direction::Desc {
            items.reverse();
        }
    }

    /// An ISO 8601 date or time, in UTC unless it says otherwise.
    pub(crate) fn time(&self, name: &str) -> Result<Option<Timestamp>, ApiError> {
        let read = |value: &str| {
            // An offset's plus sign arrives as a space when the client forgets to encode it.
            let exact = value.parse().or_else(|_| value.replace(' ', "+").parse()).ok();
            let civil = || Offset::UTC.to_timestamp(value.parse::<DateTime>().ok()?).ok();
            exact.or_else(civil).ok_or_else(|| ApiError::invalid(name, value))
        };
        self.get(name).map(read).transpose()
    }
}
