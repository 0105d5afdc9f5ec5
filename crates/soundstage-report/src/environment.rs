//! `environment.json`: what a run ran on.

use std::collections::BTreeMap;

use serde::Serialize;
use soundstage_core::event::{Event, Role, Version};
use soundstage_core::model::ModelMode;

type Versions = BTreeMap<String, Option<String>>;

/// The machine, the programs and the modes of a run, gathered from its events.
#[derive(Debug, Serialize)]
pub struct Environment {
    format: u32,
    soundstage: &'static str,
    started_at: String,
    os: &'static str,
    arch: &'static str,
    commit: Option<String>,
    dirty: Option<bool>,
    isolation: Option<String>,
    isolation_fallback: Option<String>,
    model: ModelMode,
    github: &'static str,
    tools: Versions,
    agents: Versions,
    services: Versions,
    mcp_servers: Versions,
}

impl Environment {
    /// What is known as a run starts.
    pub fn new() -> Self {
        Self {
            format: 1,
            soundstage: env!("CARGO_PKG_VERSION"),
            started_at: format!("{:.0}", jiff::Timestamp::now()),
            os: std::env::consts::OS,
            arch: std::env::consts::ARCH,
            commit: None,
            dirty: None,
            isolation: None,
            isolation_fallback: None,
            model: ModelMode::Script,
            github: "local",
            tools: Versions::new(),
            agents: Versions::new(),
            services: Versions::new(),
            mcp_servers: Versions::new(),
        }
    }

    /// Takes in an event.
    pub fn record(&mut self, event: &Event) {
        match event {
            Event::Started { isolation, fallback, live, model, .. } => {
                self.model = *model;
                self.github = if live.is_some() { "live" } else { "local" };
                self.isolation = Some(isolation.clone());
                self.isolation_fallback.clone_from(fallback);
            }
            Event::Commit { sha, dirty } => {
                (self.commit, self.dirty) = (Some(sha.clone()), Some(*dirty))
            }
            Event::Version(Version { role, name, version }) => {
                let versions = match role {
                    Role::Tool => &mut self.tools,
                    Role::Agent => &mut self.agents,
                    Role::Service => &mut self.services,
                    Role::Mcp => &mut self.mcp_servers,
                };
                let known = versions.entry(name.clone()).or_default();
                *known = known.take().or_else(|| version.clone());
            }
            Event::Trial(..) | Event::Concluded(..) | Event::Interrupted { .. } => {}
        }
    }
}

impl Default for Environment {
    fn default() -> Self {
        Self::new()
    }
}
