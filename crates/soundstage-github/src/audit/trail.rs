//! Records calls in the order of their effects, and says whose they are.

use std::path::Path;

use parking_lot::{Mutex, RwLock, RwLockReadGuard, RwLockWriteGuard};
use soundstage_core::audit::{AuditEntry, Source};
use soundstage_core::event::now_ms;

use super::ledger::{Calls, Ledger};
use super::redact::redact;

pub(crate) struct Trail {
    records: Mutex<Records>,
    /// Held by a write from before its change until after its record. It is taken before the world's lock.
    writing: RwLock<()>,
}

struct Records {
    ledger: Ledger,
    unimplemented: Vec<String>,
    ambient: Source,
    apps: Source,
}

impl Trail {
    /// A long trail is kept in a nameless file in `folder`.
    pub(crate) fn new(folder: &Path) -> Trail {
        let records = Records {
            ledger: Ledger::new(folder),
            unimplemented: Vec::new(),
            ambient: Source::Step,
            apps: Source::Step,
        };
        Trail { records: Mutex::new(records), writing: RwLock::default() }
    }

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
        redact(&mut entry);
        let ledger = &mut self.records.lock().ledger;
        let seq = ledger.len() + 1;
        ledger.push(&AuditEntry { seq, time_ms: now_ms(), ..entry });
        seq
    }

    pub(crate) fn amend(&self, seq: u64, change: impl FnOnce(&mut AuditEntry)) {
        self.records.lock().ledger.amend(seq, change);
    }

    pub(crate) fn note_unimplemented(&self, names: &[String]) {
        for name in names {
            let known = &mut self.records.lock().unimplemented;
            if !known.contains(name) {
                known.push(name.clone());
            }
        }
    }

    pub(crate) fn after(&self, seq: u64) -> Calls {
        self.records.lock().ledger.after(seq)
    }

    pub(crate) fn last_seq(&self) -> u64 {
        self.records.lock().ledger.len()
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
