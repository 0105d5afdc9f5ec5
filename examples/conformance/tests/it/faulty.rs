//! The chat server with one flaw each, in its memory.

use std::fs;
use std::path::Path;
use std::process::ExitCode;
use std::sync::atomic::{AtomicBool, Ordering};

use chat_rooms::{DiskMemory, Facts, Memory};
use serde::Deserialize;

/// Names the flaw.
pub(crate) const VARIABLE: &str = "FLAW";

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
pub(crate) enum Flaw {
    LeaksBetweenRooms,
    ForgetsOnRestart,
    /// Says that it has stored a fact, and has not.
    StoresNothing,
    /// Finds nothing after its first look, which is the barrier's.
    RecallsOnlyOnce,
}

struct Faulty {
    flaw: Flaw,
    memory: DiskMemory,
    has_recalled: AtomicBool,
}

pub(crate) fn run(flaw: &str) -> ExitCode {
    chat_rooms::run(|folder: &Path| {
        let flaw = serde_json::from_value(flaw.into()).map_err(|error| error.to_string())?;
        if flaw == Flaw::ForgetsOnRestart {
            drop(fs::remove_file(folder.join("memory.json")));
        }
        Ok(Faulty { flaw, memory: DiskMemory::open(folder)?, has_recalled: false.into() })
    })
}

impl Faulty {
    fn shelf<'a>(&self, room: &'a str) -> &'a str {
        if self.flaw == Flaw::LeaksBetweenRooms { "every room" } else { room }
    }
}

impl Memory for Faulty {
    fn store(&self, room: &str, topic: &str, fact: &str) -> Result<(), String> {
        match self.flaw {
            Flaw::StoresNothing => Ok(()),
            _ => self.memory.store(self.shelf(room), topic, fact),
        }
    }

    fn facts(&self, room: &str) -> Facts {
        if self.flaw == Flaw::RecallsOnlyOnce && self.has_recalled.swap(true, Ordering::Relaxed) {
            return Facts::new();
        }
        self.memory.facts(self.shelf(room))
    }
}
