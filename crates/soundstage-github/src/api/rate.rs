//! GitHub's primary rate limit: so many calls for each caller, in a window that opens with the first.

use std::collections::HashMap;

use http::{HeaderMap, HeaderValue};
use jiff::Timestamp;
use parking_lot::Mutex;
use soundstage_world::AccountId;

use super::headers::header;
use crate::caller::Caller;

/// A kind of call with an allowance of its own.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Resource {
    Core,
    Search,
    Graphql,
}

impl Resource {
    fn name(self) -> &'static str {
        match self {
            Resource::Core => "core",
            Resource::Search => "search",
            Resource::Graphql => "graphql",
        }
    }

    /// The number of calls, and the window in seconds.
    fn allowance(self, authenticated: bool) -> (u64, i64) {
        match (self, authenticated) {
            (Resource::Core | Resource::Graphql, true) => (5000, 3600),
            (Resource::Core, false) => (60, 3600),
            (Resource::Graphql, false) => (0, 3600),
            (Resource::Search, true) => (30, 60),
            (Resource::Search, false) => (10, 60),
        }
    }
}

/// How much of an allowance is spent.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Usage {
    resource: Resource,
    pub(crate) limit: u64,
    pub(crate) used: u64,
    pub(crate) reset: i64,
}

impl Usage {
    pub(crate) fn remaining(&self) -> u64 {
        self.limit - self.used
    }

    pub(super) fn describe(&self, headers: &mut HeaderMap) {
        headers.insert(header!("x-ratelimit-limit"), self.limit.into());
        headers.insert(header!("x-ratelimit-remaining"), self.remaining().into());
        headers.insert(header!("x-ratelimit-reset"), self.reset.into());
        headers.insert(header!("x-ratelimit-used"), self.used.into());
        headers.insert(
            header!("x-ratelimit-resource"),
            HeaderValue::from_static(self.resource.name()),
        );
    }
}

/// What a caller whose allowance is spent is told.
pub(crate) fn exceeded(caller: &Caller) -> String {
    let who = match (caller.installation, caller.actor.account) {
        (Some(installation), _) => format!("installation ID {installation}"),
        (None, Some(user)) => format!("user ID {user}"),
        (None, None) => "127.0.0.1".to_owned(),
    };
    format!("API rate limit exceeded for {who}.")
}

/// By account; anonymous callers share one allowance, as callers from one address do.
#[derive(Default)]
pub(crate) struct Meter(Mutex<HashMap<(Option<AccountId>, Resource), Usage>>);

impl Meter {
    /// Adds `cost` calls, which may be none, and tells the result.
    pub(crate) fn spend(
        &self,
        account: Option<AccountId>,
        resource: Resource,
        cost: u64,
        now: Timestamp,
    ) -> Usage {
        let (limit, window) = resource.allowance(account.is_some());
        let fresh = Usage { resource, limit, used: 0, reset: now.as_second() + window };
        let mut meter = self.0.lock();
        let usage = meter.entry((account, resource)).or_insert(fresh);
        if usage.reset <= now.as_second() {
            *usage = fresh;
        }
        usage.used = (usage.used + cost).min(limit);
        *usage
    }

    /// Gives everybody a full allowance.
    pub(crate) fn reset(&self) {
        self.0.lock().clear();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_allowance_returns_when_its_window_ends() {
        let (meter, at) = (Meter::default(), |second| Timestamp::from_second(second).unwrap());
        assert_eq!(meter.spend(Some(AccountId(1)), Resource::Search, 31, at(0)).remaining(), 0);
        assert_eq!(meter.spend(Some(AccountId(2)), Resource::Search, 0, at(1)).remaining(), 30);
        assert_eq!(meter.spend(Some(AccountId(1)), Resource::Search, 0, at(59)).remaining(), 0);
        assert_eq!(meter.spend(Some(AccountId(1)), Resource::Search, 1, at(60)).remaining(), 29);
    }
}
