//! `soundstage init`.

use clap::{Args, ValueEnum};
use soundstage_core::problem::Problem;
use soundstage_repro::{Sample, install_kit, install_sample, install_starter};

use crate::exit::{Exit, say};
use crate::gate::current_folder;

#[derive(Debug, Args)]
pub(crate) struct InitArguments {
    /// What to add [default: one scenario, which needs only bash and git]
    template: Option<Template>,
}

#[derive(Debug, Clone, Copy, ValueEnum)]
enum Template {
    /// A scenario that tests an install guide, and workflows that run it offline and on a scratch repository
    Install,
    /// A small GitHub App, and a scenario whose invariants come through --sweep
    Bot,
    /// A small MCP server, and a scenario that tries it with each agent that is installed
    Mcp,
    /// An issue form, a skill and workflows, with which a coding agent reproduces a bug and proves its fix
    Repro,
}

pub(crate) fn init(arguments: &InitArguments) -> Result<Exit, Problem> {
    let (folder, schema) = (current_folder()?, schema());
    let sample = |sample| install_sample(&folder, sample, schema.as_deref());
    let installed = match arguments.template {
        None => sample(Sample::First),
        Some(Template::Bot) => sample(Sample::Bot),
        Some(Template::Mcp) => sample(Sample::Mcp),
        Some(Template::Install) => install_starter(&folder, schema.as_deref()),
        Some(Template::Repro) => install_kit(&folder),
    }?;
    say(&format!("In {}, for {}:", installed.root.display(), installed.fitted_to));
    installed.written.iter().for_each(|file| say(&format!("  wrote  {file}")));
    installed.kept.iter().for_each(|file| say(&format!("  kept   {file}, which already exists")));
    say("\nNext:");
    for (number, step) in (1..).zip(&installed.next) {
        say(&format!("{number}. {step}"));
    }
    Ok(Exit::Success)
}

#[cfg(unix)]
fn schema() -> Option<String> {
    Some(format!("{:#}\n", soundstage_scenario::schema()))
}

/// The scenario format is not built for Windows.
#[cfg(not(unix))]
fn schema() -> Option<String> {
    None
}
