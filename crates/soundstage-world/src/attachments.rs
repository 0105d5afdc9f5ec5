//! Files that were dropped into issues. No API uploads one, so they come only from the seed.

use std::fs;
use std::path::PathBuf;

use crate::{Error, Result, World};

impl World {
    /// Where the attachment with this number, counted from 1 in the seed's order, and this name is stored.
    pub fn attachment(&self, number: usize, name: &str) -> Result<PathBuf> {
        let seeded = number.checked_sub(1).and_then(|index| self.seed.attachments.get_index(index));
        match seeded {
            Some((seeded, _)) if seeded == name => Ok(self.attachment_file(number)),
            _ => Err(Error::NotFound),
        }
    }

    /// Copies the seed's attachments, so that a step which changes the originals does not change what is served.
    pub(crate) fn plant_attachments(&self) -> Result<()> {
        for (number, source) in (1..).zip(self.seed.attachments.values()) {
            fs::copy(source, self.attachment_file(number))?;
        }
        Ok(())
    }

    fn attachment_file(&self, number: usize) -> PathBuf {
        self.folder.join(format!("{number}.attachment"))
    }
}
