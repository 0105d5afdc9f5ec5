//! `soundstage exec` and `soundstage serve`.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::Args;
use soundstage_core::problem::Problem;
use soundstage_process::Isolation;
use soundstage_runner::Standalone;

use crate::exit::Exit;
use crate::scenario_arguments::IsolationChoice;

#[derive(Debug, Args)]
struct GitHubArguments {
    /// The users and repositories to start with, shaped like a scenario's `github` block [default: one user, octocat]
    #[arg(long, value_name = "FILE")]
    world: Option<PathBuf>,
    /// The user whose token is GH_TOKEN [default: the first]
    #[arg(long = "as", value_name = "LOGIN")]
    actor: Option<String>,
    /// Write the audit trail here at the end, an entry a line
    #[arg(long, value_name = "FILE")]
    audit: Option<PathBuf>,
    /// Let the proxy forward to this outside host. Repeat it to allow several
    #[arg(long, value_name = "HOST")]
    allow: Vec<String>,
}

#[derive(Debug, Args)]
pub(crate) struct ExecArguments {
    #[command(flatten)]
    github: GitHubArguments,
    /// How the command reaches the local GitHub. `auto` is `proxy`
    #[arg(long, value_name = "MODE", default_value = "auto")]
    isolation: IsolationChoice,
    /// Give the command the control API's token. Leave this out when the command is an agent
    #[arg(long)]
    control_token: bool,
    /// The program and its arguments
    #[arg(value_name = "COMMAND", required = true, trailing_var_arg = true)]
    command: Vec<OsString>,
}

#[derive(Debug, Args)]
pub(crate) struct ServeArguments {
    #[command(flatten)]
    github: GitHubArguments,
    /// The port of the plain-HTTP API and the proxy [default: a free one]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    /// Write the `export` lines here once it listens, instead of printing them. The file is removed at the end
    #[arg(long, value_name = "FILE")]
    env_file: Option<PathBuf>,
}

impl From<GitHubArguments> for Standalone {
    fn from(GitHubArguments { world, actor, audit, allow }: GitHubArguments) -> Self {
        Self { world, actor, audit, allow }
    }
}

pub(crate) fn exec(mut arguments: ExecArguments) -> Result<Exit, Vec<Problem>> {
    let isolation = arguments.isolation.mode().unwrap_or(Isolation::Proxy);
    let program = arguments.command.remove(0);
    soundstage_runner::exec(
        arguments.github.into(),
        isolation,
        arguments.control_token,
        &program,
        &arguments.command,
    )
    .map(Exit::PassedOn)
}

pub(crate) fn serve(arguments: ServeArguments) -> Result<Exit, Vec<Problem>> {
    soundstage_runner::serve(
        arguments.github.into(),
        arguments.port.unwrap_or(0),
        arguments.env_file.as_deref(),
    )
    .map(Exit::Interrupted)
}
