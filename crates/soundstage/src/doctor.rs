//! `soundstage doctor`.

use std::env;

use clap::Args;
use soundstage_core::duration::Period;
use soundstage_core::text::{printable, shorten};
use soundstage_process::which;
use soundstage_runner::{Presence, SurveyError, survey};

use crate::exit::{Exit, say};

#[derive(Debug, Args)]
pub(crate) struct DoctorArguments {
    /// How long the programs have to give their versions
    #[arg(long, value_name = "DURATION", default_value = "30s")]
    timeout: Period,
}

struct Need<'a> {
    name: &'a str,
    /// Whether no run can do without it.
    essential: bool,
    purpose: &'a str,
    /// The oldest version that is known to work.
    oldest: Option<&'a str>,
    remedy: &'a str,
}

const PROGRAMS: [Need<'static>; 5] = [
    Need {
        name: "bash",
        essential: true,
        purpose: "every run",
        oldest: None,
        remedy: "Install it with your system's package manager.",
    },
    Need {
        name: "git",
        essential: true,
        purpose: "every run",
        oldest: None,
        remedy: "Install it with your system's package manager.",
    },
    Need {
        name: "gh",
        essential: false,
        purpose: "guides, agents and steps that call it",
        oldest: Some("2.102.0"),
        remedy: "Get a current one from https://cli.github.com. A distribution's may lack flags that guides use.",
    },
    Need {
        name: "act",
        essential: false,
        purpose: "running a repository's workflows",
        oldest: Some("0.2.87"),
        remedy: "Get a current one from https://github.com/nektos/act. It needs no Docker here.",
    },
    Need {
        name: "node",
        essential: false,
        purpose: "JavaScript actions, most agents, and the templates bot and mcp",
        oldest: Some("20.19.0"),
        remedy: "Get a current one from https://nodejs.org.",
    },
];

const PERMIT_NAMESPACES: &str = "\
On Ubuntu 24.04, permit them with `sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0`.
A container must be allowed to call unshare and to mount /proc.";

pub(crate) fn doctor(arguments: &DoctorArguments) -> Exit {
    let asked = PROGRAMS.map(|need| (need.name, need.essential));
    let survey = match survey(&asked, arguments.timeout.0) {
        Ok(survey) => survey,
        Err(SurveyError::Interrupted(signal)) => return Exit::Interrupted(signal),
        Err(SurveyError::Failed(error)) => {
            return Exit::give_up(&format!("no case could start here; check TMPDIR: {error}"));
        }
    };
    let (version, system) = (env!("CARGO_PKG_VERSION"), env::consts::OS);
    say(&format!("soundstage {version} on {system} {}\n\nPrograms", env::consts::ARCH));
    let mut lacking = Vec::new();
    for (need, presence) in PROGRAMS.iter().zip(&survey.programs) {
        show(need, presence);
        if need.essential && !matches!(presence, Presence::Found { .. }) {
            lacking.push(need.name);
        }
    }
    say("\nAgents");
    row("ok", "builtin", version, "for scripted turns, with nothing to install");
    for (name, install, presence) in &survey.agents {
        let (purpose, remedy) =
            (format!("--agent {name}"), format!("Install it with `{install}`."));
        let need =
            Need { name, essential: false, purpose: &purpose, oldest: None, remedy: &remedy };
        show(&need, presence);
    }
    show_vscode();
    show_isolation(survey.no_namespaces.as_deref());
    if !lacking.is_empty() {
        return Exit::give_up(&format!("no scenario can run without {}", lacking.join(" and ")));
    }
    say("\nScenarios can run here. `soundstage init` writes a first one.");
    Exit::Success
}

fn show(need: &Need<'_>, presence: &Presence) {
    let purpose = format!("for {}", need.purpose);
    match presence {
        Presence::Missing => row("missing", need.name, "", &purpose),
        Presence::Broken { file, reason } => {
            row("broken", need.name, "", &purpose);
            note(&format!("`{} --version` {}", file.display(), shorten(reason, 300)));
        }
        Presence::Found { line } => {
            let version = version_in(line);
            let is_newer = |oldest: &&str| version.is_some_and(|it| parts(it) < parts(oldest));
            let shown = shorten(version.unwrap_or(line), 40);
            let Some(oldest) = need.oldest.filter(is_newer) else {
                return row("ok", need.name, &shown, &purpose);
            };
            row("old", need.name, &shown, &purpose);
            note(&format!("It may work, but the oldest that is known to is {oldest}."));
        }
    }
    note(need.remedy);
}

/// `code` is not started: under WSL it downloads a server first.
fn show_vscode() {
    let found = which("code", &env::var_os("PATH").unwrap_or_default()).is_some();
    row(if found { "found" } else { "missing" }, "vscode", "", "for --agent vscode");
    if !found {
        note("Install VS Code, and put its `code` on PATH.");
    }
}

fn show_isolation(no_namespaces: Option<&str>) {
    const NAMESPACE: &str =
        "cuts a case off from the network, and leads any client to the local GitHub";
    const PROXY: &str = "leads clients that honour the proxy variables to the local GitHub";
    say("\nIsolation");
    let Some(reason) = no_namespaces else {
        row("ok", "namespace", "default", NAMESPACE);
        return row("ok", "proxy", "", PROXY);
    };
    row("missing", "namespace", "", NAMESPACE);
    note(&format!("Namespaces are not available: {reason}"));
    if cfg!(target_os = "linux") {
        PERMIT_NAMESPACES.lines().for_each(note);
    }
    row("ok", "proxy", "default", PROXY);
}

fn row(state: &str, name: &str, version: &str, purpose: &str) {
    say(&format!("  {state:<8} {name:<10} {:<9} {purpose}", printable(version)));
}

fn note(text: &str) {
    say(&format!("{:11}{}", "", printable(text)));
}

/// The first dotted number in a line such as `GNU bash, version 5.2.15(1)-release`.
fn version_in(line: &str) -> Option<&str> {
    let numbers = line.split(|c: char| !c.is_ascii_digit() && c != '.');
    numbers.map(|number| number.trim_matches('.')).find(|number| number.contains('.'))
}

fn parts(version: &str) -> Vec<u64> {
    version.split('.').map_while(|part| part.parse().ok()).collect()
}
