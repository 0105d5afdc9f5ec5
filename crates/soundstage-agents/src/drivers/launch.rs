//! The environment and the input that an agent's program is started with.

use std::ffi::OsString;

use crate::agent::variable;
use crate::model::Model;

/// An agent adds those that are missing to its commands' PATH, and may put them before ours.
const STANDARD_PATH: &str = "/usr/local/bin:/usr/bin:/bin:/usr/local/sbin:/usr/sbin:/sbin";

/// Variables of an agent's own.
pub(super) type Vars = Vec<(&'static str, OsString)>;

/// `base` and the agent's `own` variables, with a way past any proxy to the model server.
pub(super) fn environment(base: &[(OsString, OsString)], own: Vars) -> Vec<(OsString, OsString)> {
    let extended = |name: &'static str, separator: &str, wanted: &str| {
        let mut list = variable(base, name).to_owned();
        for item in wanted.split(separator) {
            if !list.to_string_lossy().split(separator).any(|listed| listed == item) {
                list.push(if list.is_empty() { "" } else { separator });
                list.push(item);
            }
        }
        (name, list)
    };
    let lists = [
        extended("PATH", ":", STANDARD_PATH),
        extended("NO_PROXY", ",", "127.0.0.1"),
        extended("no_proxy", ",", "127.0.0.1"),
    ];
    let added = lists.into_iter().chain(own).map(|(name, value)| (name.into(), value));
    base.iter().cloned().chain(added).collect()
}

/// `env` with what the model's provider needs set or removed.
pub(super) fn with_model(
    mut env: Vec<(OsString, OsString)>,
    model: &Model,
) -> Vec<(OsString, OsString)> {
    for (name, value) in model.env() {
        env.retain(|(other, _)| *other != *name);
        env.extend(value.map(|value| (name.into(), value.into())));
    }
    env
}
