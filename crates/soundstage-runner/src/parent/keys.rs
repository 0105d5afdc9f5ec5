//! What a case takes from the caller: `pass_env`, and the keys for its live model and its judge.

use std::env;

use soundstage_agents::Provider;
use soundstage_core::failure::Failure;
use soundstage_core::model::ModelMode;
use soundstage_core::variables::Variables;
use soundstage_scenario::Case;

use crate::gateway::Key;
use crate::load::driver_of;

/// The caller's values for a case's `pass_env`.
pub(crate) fn passed_variables(case: &Case) -> Variables {
    case.pass_env
        .iter()
        .filter_map(|name| Some((name, env::var_os(name)?.to_string_lossy().into_owned())))
        .collect()
}

/// The agent's provider, if the case prompts one and the model is live. Only a script can do without a model.
pub(super) fn provider(case: &Case, mode: ModelMode) -> Result<Option<Provider>, Failure> {
    let driver = driver_of(case).filter(|driver| driver.has_script && mode != ModelMode::Script);
    let Some(driver) = driver else {
        return Ok(None);
    };
    let service = driver.service.ok_or_else(|| {
        Failure::setup(format!(
            "the `{}` driver has no model to go live or to replay: choose an agent with --agent",
            driver.name
        ))
    })?;
    Ok(mode.is_live().then(|| Provider::resolve(service, variable)).transpose()?)
}

pub(super) fn provider_key(provider: &Provider) -> Option<Key> {
    let name = provider.key_variable()?;
    Some(Key { origin: provider.origin(), variable: name.to_owned(), value: variable(name)? })
}

pub(super) fn judge_key(case: &Case) -> Option<String> {
    variable(case.judge.as_ref()?.key_env.as_ref()?)
}

/// Those that must not be shown.
pub(super) fn secrets(case: &Case, mode: ModelMode) -> impl Iterator<Item = String> {
    let key = provider(case, mode).ok().flatten().as_ref().and_then(provider_key);
    key.map(|key| key.value).into_iter().chain(judge_key(case))
}

fn variable(name: &str) -> Option<String> {
    Some(env::var(name).ok()?.trim().to_owned()).filter(|value| !value.is_empty())
}
