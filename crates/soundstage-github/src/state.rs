//! What all requests to one server share.

use std::path::Path;
use std::sync::Arc;

use soundstage_world::World;

use crate::actions::Runners;
use crate::api::rate::Meter;
use crate::app_keys::AppKeys;
use crate::audit::Trail;
use crate::control::Control;
use crate::faults::{Faults, Sweeper};
use crate::net::activity::Activity;
use crate::net::outside::{Options, Outside};
use crate::net::tls::Tls;
use crate::webhooks::{Outbox, SharedWorld};

pub(crate) struct State {
    /// Held for one whole operation, and never across an `await`.
    pub(crate) world: SharedWorld,
    pub(crate) outbox: Arc<Outbox>,
    pub(crate) runners: Arc<Runners>,
    pub(crate) app_keys: AppKeys,
    pub(crate) trail: Trail,
    pub(crate) faults: Faults,
    pub(crate) meter: Meter,
    pub(crate) activity: Activity,
    pub(crate) outside: Arc<Outside>,
    pub(crate) tls: Tls,
    pub(crate) control: Control,
}

impl State {
    pub(crate) fn new(world: World, folder: &Path, options: Options) -> State {
        let app_keys = AppKeys(options.key_folder.clone().unwrap_or_else(|| folder.join("keys")));
        let (activity, timeout) = (Activity::default(), options.webhook_timeout);
        let outside = Arc::new(Outside::new(options));
        let sweeper = Arc::new(Sweeper::new(activity.clone()));
        let outbox =
            Outbox::new(Arc::clone(&outside), activity.clone(), Arc::clone(&sweeper), timeout);
        let outbox = Arc::new(outbox);
        let runners = Arc::new(Runners::new(activity.clone()));
        State {
            world: SharedWorld::new(world, Arc::clone(&outbox), Arc::clone(&runners)),
            outbox,
            runners,
            app_keys,
            trail: Trail::new(folder),
            faults: Faults::new(sweeper),
            meter: Meter::default(),
            activity,
            outside,
            tls: Tls::default(),
            control: Control::default(),
        }
    }
}
