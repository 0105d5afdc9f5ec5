//! What has been remembered in each room.

use std::collections::BTreeMap;
use std::path::Path;

use crate::document::Document;

/// Facts by their topics.
pub type Facts = BTreeMap<String, String>;

/// A store that keeps each room's facts apart, and keeps them through a restart.
pub trait Memory: Send + Sync + 'static {
    /// Stores a fact, in place of any other on that topic.
    fn store(&self, room: &str, topic: &str, fact: &str) -> Result<(), String>;

    /// All that is stored for a room.
    fn facts(&self, room: &str) -> Facts;
}

/// A memory in one JSON file.
#[derive(Debug)]
pub struct DiskMemory(Document<BTreeMap<String, Facts>>);

impl DiskMemory {
    /// Reads `memory.json` in a folder, if it is there.
    pub fn open(folder: &Path) -> Result<Self, String> {
        Document::open(folder.join("memory.json")).map(Self)
    }
}

impl Memory for DiskMemory {
    fn store(&self, room: &str, topic: &str, fact: &str) -> Result<(), String> {
        self.0.change(|rooms| {
            rooms.entry(room.to_owned()).or_default().insert(topic.to_owned(), fact.to_owned());
            Ok(())
        })
    }

    fn facts(&self, room: &str) -> Facts {
        self.0.read().get(room).cloned().unwrap_or_default()
    }
}
