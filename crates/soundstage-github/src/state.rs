//! What all requests to one server share.

use std::path::Path;

use parking_lot::Mutex;
use soundstage_world::World;

use crate::api::rate::Meter;
use crate::app_keys::AppKeys;
use crate::audit::Trail;
use crate::control::Control;
use crate::faults::Faults;
use crate::net::activity::Activity;
use crate::net::outside::{Options, Outside};
use crate::net::tls::Tls;

pub(crate) struct State {
    /// Held for one whole operation, and never across an `await`.
    pub(crate) world: Mutex<World>,
    pub(crate) app_keys: AppKeys,
    pub(crate) trail: Trail,
    pub(crate) faults: Faults,
    pub(crate) meter: Meter,
    pub(crate) activity: Activity,
    pub(crate) outside: Outside,
    pub(crate) tls: Tls,
    pub(crate) control: Control,
}

impl State {
    pub(crate) fn new(world: World, folder: &Path, options: Options) -> State {
        State {
            world: Mutex::new(world),
            app_keys: AppKeys(options.key_folder.clone().unwrap_or_else(|| folder.join("keys"))),
            trail: Trail::default(),
            faults: Faults::default(),
            meter: Meter::default(),
            activity: Activity::default(),
            outside: Outside::new(options),
            tls: Tls::default(),
            control: Control::default(),
        }
    }
}
