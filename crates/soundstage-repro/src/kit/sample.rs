//! Writes a scenario that passes as it is, with the small program that it tests.

use std::path::Path;

use soundstage_core::problem::Problem;

use super::install::{Installed, add_missing};

const SCHEMA: &str = "soundstage.schema.json";

/// What a sample scenario tests.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Sample {
    /// A scripted agent that pushes a branch.
    First,
    /// A GitHub App.
    Bot,
    /// An MCP server.
    Mcp,
}

struct Contents {
    subject: &'static str,
    /// A path and a text.
    scenario: (&'static str, &'static str),
    program: Option<(&'static str, &'static str)>,
    next: &'static [&'static str],
}

const FIRST: Contents = Contents {
    subject: "a first scenario",
    scenario: ("first.scenario.yaml", include_str!("samples/first.yml")),
    program: None,
    next: &[
        "Run `soundstage run`, and open soundstage-out/report.html.",
        "Run `soundstage run --control`, to see that the checks notice an agent that does nothing.",
        "Start on your own test with `soundstage init install`, `bot`, `mcp` or `repro`.",
    ],
};

const BOT: Contents = Contents {
    subject: "a GitHub App",
    scenario: ("tests/bot/bot.scenario.yaml", include_str!("samples/bot.yml")),
    program: Some(("tests/bot/bot.mjs", include_str!("samples/bot.mjs"))),
    next: &[
        "Run `soundstage run tests/bot`. The sample bot needs node.",
        "Run `soundstage run tests/bot --control --sweep`, to see it come through GitHub's faults.",
        "Point `run` under `services` at your own bot, and give the App its permissions and events.",
    ],
};

const MCP: Contents = Contents {
    subject: "an MCP server",
    scenario: ("tests/mcp/mcp.scenario.yaml", include_str!("samples/mcp.yml")),
    program: Some(("tests/mcp/server.mjs", include_str!("samples/server.mjs"))),
    next: &[
        "Run `soundstage run tests/mcp`. The sample server needs node.",
        "Agents that are not installed are skipped. `soundstage doctor` says how to get them.",
        "Point `command` under `agent.mcp` at your own server, and call its tools.",
    ],
};

/// Writes each of the sample's files that `folder` lacks. `schema` is the JSON Schema of scenarios, for editors.
pub fn install_sample(
    folder: &Path,
    sample: Sample,
    schema: Option<&str>,
) -> Result<Installed, Problem> {
    let Contents { subject, scenario, program, next } = match sample {
        Sample::First => FIRST,
        Sample::Bot => BOT,
        Sample::Mcp => MCP,
    };
    let mut files = scenario_files(scenario.0, scenario.1, schema);
    files.extend(program.map(|(name, text)| (name.to_owned(), text.to_owned())));
    let (written, kept) = add_missing(folder, files)?;
    let next = next.iter().map(ToString::to_string).collect();
    Ok(Installed { root: folder.to_owned(), fitted_to: subject.into(), written, kept, next })
}

/// A scenario whose first line leads an editor to the schema, and that schema beside it.
pub(super) fn scenario_files(
    name: &str,
    text: &str,
    schema: Option<&str>,
) -> Vec<(String, String)> {
    let Some(schema) = schema else { return vec![(name.to_owned(), text.to_owned())] };
    let folder = name.trim_end_matches(|c| c != '/');
    vec![
        (name.to_owned(), format!("# yaml-language-server: $schema=./{SCHEMA}\n{text}")),
        (format!("{folder}{SCHEMA}"), schema.to_owned()),
    ]
}
