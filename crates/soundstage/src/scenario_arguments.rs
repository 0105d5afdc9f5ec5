//! The flags of the commands that read scenarios.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::{Args, ValueEnum};
use soundstage_core::model::ModelMode;
use soundstage_core::problem::Problem;
use soundstage_core::sweep::Disturbance;
use soundstage_core::variables::is_name;
use soundstage_process::Isolation;
use soundstage_runner::{Choices, ShardChoice};
use soundstage_scenario::{Case, MOST_ATTEMPTS};

/// Which scenarios to read, and how.
#[derive(Debug, Args)]
pub(crate) struct Scenarios {
    /// Scenario files, or folders to search for *.scenario.yaml and *.scenario.yml [default: .]
    #[arg(value_name = "PATH")]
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
    /// Where the agent's answers come from [default: script]
    #[arg(long, value_name = "MODE")]
    model: Option<ModelChoice>,
    /// Give each case N attempts, in place of its `repeat`
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=i64::from(MOST_ATTEMPTS)))]
    repeat: Option<u32>,
}

impl Scenarios {
    pub(crate) fn load(&self) -> Result<Vec<Case>, Vec<Problem>> {
        let choices = Choices {
            vars: &self.vars.iter().cloned().collect(),
            agent: self.agent.as_deref(),
            command: self.agent_command.as_deref(),
            model: self.model(),
            repeat: self.repeat,
        };
        soundstage_runner::load(&self.paths, choices)
    }

    pub(crate) fn model(&self) -> ModelMode {
        match self.model.unwrap_or(ModelChoice::Script) {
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
    /// Run only the I-th of N even parts of the cases; `report` merges their results
    #[arg(long, value_name = "I/N")]
    pub(crate) shard: Option<ShardChoice>,
    /// Run only the cases that failed or errored in the last run with this --out, with that run's flags
    #[arg(long, conflicts_with = "shard")]
    pub(crate) failed: bool,
    /// Play each case that passes again with an idle agent and idle services, and fail it if no check notices
    #[arg(long)]
    pub(crate) control: bool,
    /// Play each case that passes again under every fault that its calls could meet; its invariants decide
    #[arg(long)]
    pub(crate) sweep: bool,
    /// Like --sweep, with only this disturbance
    #[arg(long, value_name = "NAME", conflicts_with = "sweep")]
    pub(crate) disturb: Option<Disturbance>,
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

impl RunArguments {
    /// The flags that make a case what it is, each as one word.
    pub(crate) fn case_flags(&self) -> Vec<String> {
        let Scenarios { vars, agent, agent_command, model, .. } = &self.scenarios;
        let mut flags: Vec<_> =
            vars.iter().map(|(name, it)| format!("--var={name}={it}")).collect();
        flags.extend(agent.iter().map(|agent| format!("--agent={agent}")));
        flags.extend(agent_command.iter().map(|command| format!("--agent-command={command}")));
        flags.extend(model.and_then(|model| named("model", &model)));
        flags.extend(self.no_judge.then(|| "--no-judge".to_owned()));
        flags.extend(self.isolation.mode().and_then(|_| named("isolation", &self.isolation)));
        flags
    }

    /// Those, and the ones that say how it is tried.
    pub(crate) fn flags(&self) -> Vec<String> {
        let mut flags = self.case_flags();
        flags.extend(self.scenarios.repeat.map(|count| format!("--repeat={count}")));
        flags.extend(self.control.then(|| "--control".to_owned()));
        flags.extend(self.sweep.then(|| "--sweep".to_owned()));
        flags.extend(self.disturb.iter().map(|disturbance| format!("--disturb={disturbance}")));
        flags.extend(
            self.repo
                .iter()
                .flat_map(|repo| ["--github=live".to_owned(), format!("--repo={repo}")]),
        );
        flags
    }

    /// Takes each of [`Self::flags`] that was not given from `earlier`, and `files` if no path was.
    pub(crate) fn inherit(&mut self, earlier: Self, files: impl Iterator<Item = PathBuf>) {
        let (own, theirs) = (&mut self.scenarios, earlier.scenarios);
        if own.paths.is_empty() {
            own.paths = files.collect();
        }
        let is_open = |(name, _): &(String, String)| own.vars.iter().all(|(set, _)| set != name);
        let vars: Vec<_> = theirs.vars.into_iter().filter(is_open).collect();
        own.vars.extend(vars);
        if own.agent.is_none() && own.agent_command.is_none() {
            (own.agent, own.agent_command) = (theirs.agent, theirs.agent_command);
        }
        own.model = own.model.or(theirs.model);
        own.repeat = own.repeat.or(theirs.repeat);
        self.no_judge |= earlier.no_judge;
        self.control |= earlier.control;
        if self.isolation == IsolationChoice::Auto {
            self.isolation = earlier.isolation;
        }
        if !self.sweep && self.disturb.is_none() {
            (self.sweep, self.disturb) = (earlier.sweep, earlier.disturb);
        }
    }
}

fn named(flag: &str, choice: &impl ValueEnum) -> Option<String> {
    Some(format!("--{flag}={}", choice.to_possible_value()?.get_name()))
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
