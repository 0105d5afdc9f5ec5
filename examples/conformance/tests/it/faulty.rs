//! The chat server with one flaw each, in its memory.

use std::fs;
use std::path::Path;
use std::process::ExitCode;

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
}

struct Faulty {
    flaw: Flaw,
    memory: DiskMemory,
}

pub(crate) fn run(flaw: &str) -> ExitCode {
    chat_rooms::run(|folder: &Path| {
        let flaw = serde_json::from_value(flaw.into()).map_err(|error| error.to_string())?;
        if flaw == Flaw::ForgetsOnRestart {
            drop(fs::remove_file(folder.join("memory.json")));
        }
        Ok(Faulty { flaw, memory: DiskMemory::open(folder)? })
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
        self.memory.facts(self.shelf(room))
    }
}
