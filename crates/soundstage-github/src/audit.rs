//! The audit trail: one entry for each call, with no token's value in it.

use parking_lot::{Mutex, RwLock, RwLockReadGuard, RwLockWriteGuard};
use serde_json::Value;
use soundstage_core::audit::{AuditEntry, Source};
use soundstage_core::event::now_ms;

/// GitHub's tokens are one of these and at least [`TOKEN_TAIL`] letters and digits.
const TOKEN_PREFIXES: &[&str] = &["ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"];
const TOKEN_TAIL: usize = 36;

/// Gives the start and end of the first credential of some shape.
type Finder = fn(&str) -> Option<(usize, usize)>;
const FINDERS: [Finder; 2] = [crate::jwt::find, find_token];

pub(crate) struct Trail {
    records: Mutex<Records>,
    /// Held by a write from before its change until after its record. It is taken before the world's lock.
    writing: RwLock<()>,
}

struct Records {
    entries: Vec<AuditEntry>,
    unimplemented: Vec<String>,
    ambient: Source,
    apps: Source,
}

impl Default for Trail {
    fn default() -> Trail {
        let records = Records {
            entries: Vec::new(),
            unimplemented: Vec::new(),
            ambient: Source::Step,
            apps: Source::Step,
        };
        Trail { records: Mutex::new(records), writing: RwLock::default() }
    }
}

impl Trail {
    /// Hold this from before a change until it is recorded, and never across an `await`.
    pub(crate) fn begin_write(&self) -> RwLockWriteGuard<'_, ()> {
        self.writing.write()
    }

    /// While this is held, every change that can be seen has its entry.
    pub(crate) fn between_writes(&self) -> RwLockReadGuard<'_, ()> {
        self.writing.read()
    }

    /// Keeps the entry, and gives its number.
    pub(crate) fn record(&self, mut entry: AuditEntry) -> u64 {
        self.note_unimplemented(&entry.unimplemented);
        mask(&mut entry.path);
        entry.query.iter_mut().for_each(mask);
        mask_within(&mut entry.body);
        if entry.operation.as_deref().is_some_and(sets_a_secret) {
            hide_secret(&mut entry.body);
        }
        let mut records = self.records.lock();
        let seq = records.entries.len() as u64 + 1;
        records.entries.push(AuditEntry { seq, time_ms: now_ms(), ..entry });
        seq
    }

    pub(crate) fn amend(&self, seq: u64, change: impl FnOnce(&mut AuditEntry)) {
        if let Some(entry) = self.records.lock().entries.iter_mut().rfind(|entry| entry.seq == seq)
        {
            change(entry);
        }
    }

    pub(crate) fn note_unimplemented(&self, names: &[String]) {
        for name in names {
            let known = &mut self.records.lock().unimplemented;
            if !known.contains(name) {
                known.push(name.clone());
            }
        }
    }

    pub(crate) fn after(&self, seq: u64) -> Vec<AuditEntry> {
        self.records
            .lock()
            .entries
            .iter()
            .skip(usize::try_from(seq).unwrap_or(usize::MAX))
            .cloned()
            .collect()
    }

    /// Lends all the entries, which may be too many to copy.
    pub(crate) fn read<T>(&self, read: impl FnOnce(&[AuditEntry]) -> T) -> T {
        read(&self.records.lock().entries)
    }

    pub(crate) fn last_seq(&self) -> u64 {
        self.records.lock().entries.len() as u64
    }

    /// What was needed and is lacking, each once, in order.
    pub(crate) fn unimplemented(&self) -> Vec<String> {
        self.records.lock().unimplemented.clone()
    }

    /// The source of calls that bring no valid token.
    pub(crate) fn ambient_source(&self) -> Source {
        self.records.lock().ambient
    }

    /// The source of calls that bring a JWT.
    pub(crate) fn app_source(&self) -> Source {
        let records = self.records.lock();
        if records.ambient == Source::Agent { Source::Agent } else { records.apps }
    }

    pub(crate) fn set_app_source(&self, source: Source) {
        self.records.lock().apps = source;
    }

    pub(crate) fn set_ambient_source(&self, source: Source) {
        self.records.lock().ambient = source;
    }
}

fn sets_a_secret(operation: &str) -> bool {
    operation.contains("/create-or-update-") && operation.contains("-secret")
}

/// A client that forgets to seal a secret sends it plain, under any name, so only known members are kept.
fn hide_secret(body: &mut Value) {
    const HARMLESS: &[&str] = &["key_id", "selected_repository_ids", "visibility"];
    match body {
        Value::Null => {}
        Value::Object(members) => members
            .iter_mut()
            .filter(|(key, _)| !HARMLESS.contains(&key.as_str()))
            .for_each(|(_, value)| *value = "***".into()),
        _ => *body = "***".into(),
    }
}

fn mask_within(value: &mut Value) {
    match value {
        Value::String(text) => mask(text),
        Value::Array(items) => items.iter_mut().for_each(mask_within),
        Value::Object(members) => {
            members.values_mut().for_each(mask_within);
            if members.keys().any(|key| FINDERS.iter().any(|find| find(key).is_some())) {
                for (mut key, value) in std::mem::take(members) {
                    mask(&mut key);
                    members.insert(key, value);
                }
            }
        }
        Value::Null | Value::Bool(_) | Value::Number(_) => {}
    }
}

/// A careless program puts its token in a comment or a query, so the header is not the only place to keep out.
fn mask(text: &mut String) {
    FINDERS.into_iter().for_each(|find| mask_each(text, find));
}

fn mask_each(text: &mut String, find: Finder) {
    if find(text).is_none() {
        return;
    }
    let mut masked = String::new();
    let mut rest = text.as_str();
    while let Some((start, end)) = find(rest) {
        masked.extend([&rest[..start], "***"]);
        rest = &rest[end..];
    }
    *text = masked + rest;
}

fn find_token(text: &str) -> Option<(usize, usize)> {
    text.match_indices('_').find_map(|(underscore, _)| {
        let (front, tail) = text.split_at(underscore + 1);
        let prefix = TOKEN_PREFIXES.iter().find(|prefix| front.ends_with(**prefix))?;
        let length = tail.bytes().take_while(u8::is_ascii_alphanumeric).count();
        (length >= TOKEN_TAIL).then_some((front.len() - prefix.len(), front.len() + length))
    })
}
