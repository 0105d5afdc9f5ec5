//! Sets a stage, performs steps, checks expectations and tears down.
//!
//! A run has two sides. The `parent` schedules cases, answers signals and files the evidence. Each case is played by a
//! `worker`: this same program, started again inside its isolation. `standalone` runs a local GitHub with no scenario.
//! `live` puts a real GitHub in the local one's place.

mod gateway;
mod live;
mod load;
mod parent;
mod part;
mod protocol;
mod signals;
mod standalone;
mod survey;
mod way_out;
mod worker;

pub use live::clean::Clean;
pub use live::preflight::LiveError;
pub use live::session::Live;
pub use load::{Choices, check_recordings, load};
pub use parent::isolation::{ChosenIsolation, choose_isolation};
pub use parent::options::{RunOptions, ShardChoice, Sweep};
pub use parent::requires::runs_on_desktop;
pub use parent::schedule::run;
pub use standalone::exec::exec;
pub use standalone::serve::serve;
pub use standalone::setup::Standalone;
pub use survey::{Presence, Survey, SurveyError, survey};
pub use worker::entry::work_if_asked;
