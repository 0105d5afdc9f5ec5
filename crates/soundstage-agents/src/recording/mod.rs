//! A live model's answers, saved as a script and played again. `docs/models.md` defines the format.

mod file;
mod format;
mod likeness;
mod placeholders;
mod read;
mod recorder;
mod replayer;
mod report;
mod sightings;
mod wording;
mod yaml;

pub use file::recording_file;
pub(crate) use format::Recording;
pub use read::check_recording;
pub(crate) use recorder::Recorder;
pub(crate) use replayer::{Replay, Replayer};
