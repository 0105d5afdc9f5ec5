//! The `permissions` of a job's `GITHUB_TOKEN`.

use serde_json::Value;

use super::expression::text_of;
use crate::{Level, Permission, Permissions};

/// By the names that workflows use. `workflows` is not among them, so no job can push a workflow file.
const AREAS: &[(&str, Permission)] = &[
    ("actions", Permission::Actions),
    ("artifact-metadata", Permission::ArtifactMetadata),
    ("attestations", Permission::Attestations),
    ("checks", Permission::Checks),
    ("code-quality", Permission::CodeQuality),
    ("contents", Permission::Contents),
    ("deployments", Permission::Deployments),
    ("discussions", Permission::Discussions),
    ("issues", Permission::Issues),
    ("packages", Permission::Packages),
    ("pages", Permission::Pages),
    ("pull-requests", Permission::PullRequests),
    ("repository-projects", Permission::RepositoryProjects),
    ("security-events", Permission::SecurityEvents),
    ("statuses", Permission::Statuses),
    ("vulnerability-alerts", Permission::VulnerabilityAlerts),
];

/// These open services other than GitHub's API.
const ELSEWHERE: [&str; 3] = ["copilot-requests", "id-token", "models"];

pub(super) fn all(level: Level) -> Permissions {
    AREAS.iter().map(|(_, area)| (*area, level)).collect()
}

/// What a job gets when neither it nor its workflow says.
pub(super) fn usual(may_write: bool) -> Permissions {
    let least = [Permission::Contents, Permission::Packages].map(|area| (area, Level::Read));
    if may_write { all(Level::Write) } else { least.into() }
}

/// None if the key is absent.
pub(super) fn read(written: &Value) -> Result<Option<Permissions>, String> {
    let unexpected = |word: &str| format!("Unexpected value '{word}'");
    let Value::Object(levels) = written else {
        return match text_of(written).as_str() {
            "" => Ok(None),
            "read-all" => Ok(Some(all(Level::Read))),
            "write-all" => Ok(Some(all(Level::Write))),
            other => Err(unexpected(other)),
        };
    };
    let mut granted = Permissions::new();
    for (name, level) in levels.iter().filter(|(name, _)| !ELSEWHERE.contains(&name.as_str())) {
        let (_, area) = AREAS.iter().find(|(known, _)| known == name).ok_or(unexpected(name))?;
        match text_of(level).as_str() {
            "read" => granted.insert(*area, Level::Read),
            "write" => granted.insert(*area, Level::Write),
            "none" => None,
            other => return Err(unexpected(other)),
        };
    }
    Ok(Some(granted))
}

/// The same as a workflow spells it.
pub(super) fn written(granted: &Permissions) -> Value {
    let level =
        |(name, area): &(&str, Permission)| Some(((*name).to_owned(), granted.get(area)?.name()));
    AREAS.iter().filter_map(level).collect()
}
