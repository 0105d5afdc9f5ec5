//! A value that is kept in a JSON file.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::PathBuf;

use parking_lot::{Mutex, MutexGuard};
use serde::Serialize;
use serde::de::DeserializeOwned;

#[derive(Debug)]
pub(crate) struct Document<T> {
    path: PathBuf,
    value: Mutex<T>,
}

impl<T: Clone + Default + Serialize + DeserializeOwned> Document<T> {
    /// A file that cannot be read is an error, lest the next change replace it.
    pub(crate) fn open(path: PathBuf) -> Result<Self, String> {
        let value = match fs::read(&path) {
            Ok(bytes) => serde_json::from_slice(&bytes).map_err(io::Error::from),
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(T::default()),
            Err(error) => Err(error),
        };
        let value = value.map_err(|error| format!("cannot read {}: {error}", path.display()))?;
        Ok(Self { path, value: Mutex::new(value) })
    }

    pub(crate) fn read(&self) -> MutexGuard<'_, T> {
        self.value.lock()
    }

    /// The change is on disk when this returns, or else it has not happened.
    pub(crate) fn change<R>(
        &self,
        change: impl FnOnce(&mut T) -> Result<R, String>,
    ) -> Result<R, String> {
        let mut value = self.value.lock();
        let mut changed = value.clone();
        let outcome = change(&mut changed)?;
        self.save(&changed)
            .map_err(|error| format!("cannot write {}: {error}", self.path.display()))?;
        *value = changed;
        Ok(outcome)
    }

    fn save(&self, value: &T) -> io::Result<()> {
        let draft = self.path.with_extension("draft");
        fs::write(&draft, serde_json::to_vec_pretty(value)?)?;
        fs::rename(draft, &self.path)
    }
}
