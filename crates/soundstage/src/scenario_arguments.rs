//! The flags of the commands that read scenarios.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::{Args, ValueEnum};
use soundstage_core::model::ModelMode;
use soundstage_core::problem::Problem;
use soundstage_core::variables::is_name;
use soundstage_process::Isolation;
use soundstage_runner::Choices;
use soundstage_scenario::Case;

/// Which scenarios to read, and how.
#[derive(Debug, Args)]
pub(crate) struct Scenarios {
    /// Scenario files, or folders to search for *.scenario.yaml and *.scenario.yml
    #[arg(value_name = "PATH", default_value = ".")]
    paths: Vec<PathBuf>,
    /// Set a variable, overriding `env` and `matrix`
    #[arg(long = "var", value_name = "NAME=VALUE", value_parser = assignment)]
    vars: Vec<(String, String)>,
    /// Use this driver in place of the scenario's
    #[arg(long, value_name = "DRIVER")]
    agent: Option<String>,
    /// For the drivers acp and command: shell text that starts the agent, in place of `agent.command`
    #[arg(long, value_name = "CMD")]
    agent_command: Option<String>,
    /// Where the agent's answers come from
    #[arg(long, value_name = "MODE", default_value = "script")]
    model: ModelChoice,
}

impl Scenarios {
    pub(crate) fn load(&self) -> Result<Vec<Case>, Vec<Problem>> {
        let choices = Choices {
            vars: &self.vars.iter().cloned().collect(),
            agent: self.agent.as_deref(),
            command: self.agent_command.as_deref(),
            model: self.model(),
        };
        soundstage_runner::load(&self.paths, choices)
    }

    pub(crate) fn model(&self) -> ModelMode {
        match self.model {
            ModelChoice::Script => ModelMode::Script,
            ModelChoice::Live => ModelMode::Live,
            ModelChoice::Record => ModelMode::Record,
            ModelChoice::Replay => ModelMode::Replay,
        }
    }
}

#[derive(Debug, Clone, Copy, ValueEnum)]
enum ModelChoice {
    Script,
    Live,
    Record,
    Replay,
}

#[derive(Debug, Args)]
pub(crate) struct RunArguments {
    #[command(flatten)]
    pub(crate) scenarios: Scenarios,
    /// Where results go. Only files that an earlier run wrote there are replaced
    #[arg(long, value_name = "DIR", default_value = "soundstage-out")]
    pub(crate) out: PathBuf,
    /// Run only cases whose name or id holds TEXT, in any case. Repeat it to allow several
    #[arg(short = 'k', value_name = "TEXT")]
    pub(crate) texts: Vec<String>,
    /// Run only cases with this tag. Repeat it to allow several
    #[arg(long = "tag", value_name = "TAG")]
    pub(crate) tags: Vec<String>,
    /// How many cases run at once [default: one for each core]
    #[arg(short, long, value_name = "N")]
    pub(crate) jobs: Option<NonZeroUsize>,
    /// Keep a failed case's state and hold back its teardown. KEEP_STATE_ON_FAILURE=1 does the same
    #[arg(long)]
    pub(crate) keep: bool,
    /// How a case is kept apart from the machine
    #[arg(long, value_name = "MODE", default_value = "auto")]
    pub(crate) isolation: IsolationChoice,
    /// Exit 1 if a case is skipped
    #[arg(long)]
    pub(crate) fail_on_skip: bool,
    /// Leave `judge` checks out, so that the other checks alone decide
    #[arg(long)]
    pub(crate) no_judge: bool,
    /// Which GitHub the cases talk to
    #[arg(long, value_name = "MODE", default_value = "local", value_parser = ["local", "live"])]
    pub(crate) github: String,
    /// With --github live, the scratch repository. It must carry the topic soundstage-scratch
    #[arg(long, value_name = "OWNER/NAME", required_if_eq("github", "live"))]
    pub(crate) repo: Option<String>,
    /// The API of a GitHub Enterprise [default: from GH_HOST or GITHUB_API_URL, else github.com's]
    #[arg(long, value_name = "URL", requires = "repo")]
    pub(crate) api_url: Option<String>,
    /// List every step, not only those that went wrong
    #[arg(short, long)]
    pub(crate) verbose: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
pub(crate) enum IsolationChoice {
    Auto,
    Namespace,
    Proxy,
}

impl IsolationChoice {
    /// None for `auto`.
    pub(crate) fn mode(self) -> Option<Isolation> {
        match self {
            Self::Auto => None,
            Self::Namespace => Some(Isolation::Namespace),
            Self::Proxy => Some(Isolation::Proxy),
        }
    }
}

fn assignment(text: &str) -> Result<(String, String), &'static str> {
    match text.split_once('=') {
        Some((name, value)) if is_name(name) => Ok((name.to_owned(), value.to_owned())),
        _ => Err("write NAME=VALUE, where the name has letters, digits and `_`"),
    }
}
