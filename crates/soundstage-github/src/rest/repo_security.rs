//! A repository's security switches.

use std::collections::BTreeMap;

use serde::Deserialize;
use soundstage_world::SecurityFeature::{
    self, DependabotSecurityUpdates, PrivateVulnerabilityReporting, VulnerabilityAlerts,
};
use soundstage_world::{Level, RepoSettings, World};

use crate::api::{Answer, ApiError, Call, Reply, Route, route};
use crate::json::object;
use crate::render::SECURITY_AND_ANALYSIS;

pub(super) const ROUTES: &[Route] = &[
    route("repos/check-vulnerability-alerts", |world, call| {
        Reply::whether(is_on(world, call, VulnerabilityAlerts)?)
    }),
    route("repos/check-automated-security-fixes", check_fixes),
    route("repos/check-private-vulnerability-reporting", check_reporting),
    route("repos/enable-vulnerability-alerts", |world, call| {
        switch(world, call, VulnerabilityAlerts, true)
    }),
    route("repos/disable-vulnerability-alerts", |world, call| {
        switch(world, call, VulnerabilityAlerts, false)
    }),
    route("repos/enable-automated-security-fixes", |world, call| {
        switch(world, call, DependabotSecurityUpdates, true)
    }),
    route("repos/disable-automated-security-fixes", |world, call| {
        switch(world, call, DependabotSecurityUpdates, false)
    }),
    route("repos/enable-private-vulnerability-reporting", |world, call| {
        switch(world, call, PrivateVulnerabilityReporting, true)
    }),
    route("repos/disable-private-vulnerability-reporting", |world, call| {
        switch(world, call, PrivateVulnerabilityReporting, false)
    }),
];

#[derive(Deserialize)]
struct Switch {
    status: Option<Status>,
}

#[derive(PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Status {
    Enabled,
    Disabled,
}

/// Applies the body's `security_and_analysis`.
pub(super) fn read_switches(call: &Call, settings: &mut RepoSettings) -> Result<(), ApiError> {
    let switches = call.body.optional::<BTreeMap<&str, Option<Switch>>>("security_and_analysis")?;
    for (name, switch) in switches.unwrap_or_default() {
        let Some(Switch { status }) = switch else { continue };
        let known = SECURITY_AND_ANALYSIS.iter().find(|(known, _)| *known == name);
        let (_, feature) = known
            .ok_or_else(|| ApiError::unimplemented(format!("`security_and_analysis.{name}`")))?;
        if let Some(status) = status {
            settings.switch(*feature, status == Status::Enabled);
        }
    }
    Ok(())
}

fn is_on(world: &World, call: &Call, feature: SecurityFeature) -> Result<bool, ApiError> {
    let repo = world.administered_repo(call.actor, call.repo(world)?, Level::Read)?;
    Ok(repo.settings.security.contains(&feature))
}

fn check_fixes(world: &mut World, call: &Call) -> Answer {
    // Dependabot pauses when its pull requests are ignored, and here it opens none.
    Ok(Reply::ok(
        object! { "enabled": is_on(world, call, DependabotSecurityUpdates)?, "paused": false },
    ))
}

fn check_reporting(world: &mut World, call: &Call) -> Answer {
    let security = &world[call.repo(world)?].settings.security;
    Ok(Reply::ok(object! { "enabled": security.contains(&PrivateVulnerabilityReporting) }))
}

fn switch(world: &mut World, call: &Call, feature: SecurityFeature, on: bool) -> Answer {
    let repo = call.repo(world)?;
    let mut settings = world.administered_repo(call.actor, repo, Level::Write)?.settings.clone();
    settings.switch(feature, on);
    world.update_repo(call.actor, repo, settings)?;
    Ok(Reply::no_content())
}
