//! What the parent and a worker share: a scratch folder, and lines of JSON on the worker's stdin and stdout.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use soundstage_agents::Provider;
use soundstage_core::event::{TrialEvent, Version};
use soundstage_core::model::ModelMode;
use soundstage_core::variables::Variables;
use soundstage_scenario::Case;

use crate::live::remote::Ticket;
use crate::part::{Finding, Part};

/// The hidden first argument that makes this program a worker. The isolation mode and the scratch folder follow it.
pub(crate) const WORKER: &str = "__case";

/// The hidden first argument that makes this program an MCP server on stdio, in front of the URL that follows it.
pub(crate) const MCP_BRIDGE: &str = "__mcp";

/// The hidden first argument that makes this program a service that only acknowledges.
pub(crate) const UNDERSTUDY: &str = "__acknowledge";

/// The hidden first argument that makes this program run one jq program.
pub(crate) const JQ: &str = "__jq";

/// The first line to a worker. Any later line interrupts it.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum Order {
    /// Exit, having shown that the isolation works.
    Probe,
    /// Play a case.
    Play(Box<Job>),
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Job {
    pub(crate) case: Case,
    pub(crate) part: Part,
    /// The allow-listed part of the caller's environment.
    pub(crate) base_env: Vec<(OsString, OsString)>,
    /// The values of `pass_env`.
    pub(crate) passed: Variables,
    /// Where agents unpack themselves, shared between cases.
    pub(crate) cache: PathBuf,
    /// Where Apps' keys are made, shared between the cases of this run.
    pub(crate) keys: PathBuf,
    /// Whether a failure holds teardown back.
    pub(crate) keep: bool,
    /// What the parent wants to hear before it connects a worker to an outside host.
    pub(crate) password: String,
    /// With `--github live`, the scratch repository.
    pub(crate) live: Option<Ticket>,
    /// `--model`.
    pub(crate) model: ModelMode,
    /// Where a live model is. Its key stays with the parent.
    pub(crate) provider: Option<Provider>,
    /// `--no-judge`.
    pub(crate) no_judge: bool,
    /// The caller's value for `judge.key_env`.
    pub(crate) judge_key: Option<String>,
    /// For a driver that works in the user's own window, the caller's whole environment.
    pub(crate) caller_env: Option<Vec<(OsString, OsString)>>,
}

/// A line from a worker.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum Report {
    Trial(TrialEvent),
    Version(Version),
    Finding(Finding),
}

/// The layout of a case's scratch folder.
#[derive(Debug, Clone)]
pub(crate) struct Folders {
    pub(crate) root: PathBuf,
    pub(crate) home: PathBuf,
    pub(crate) tmp: PathBuf,
    pub(crate) workspace: PathBuf,
    /// Copied to the output folder, with secrets masked, when the case ends.
    pub(crate) evidence: PathBuf,
    /// The socket on which the parent takes connections to outside hosts.
    pub(crate) outside: PathBuf,
    /// The socket on which it takes requests for them.
    pub(crate) gateway: PathBuf,
}

impl Folders {
    pub(crate) fn new(root: &Path) -> Self {
        Self {
            root: root.to_owned(),
            home: root.join("home"),
            tmp: root.join("tmp"),
            workspace: root.join("workspace"),
            evidence: root.join("evidence"),
            outside: root.join("outside"),
            gateway: root.join("gateway"),
        }
    }
}

/// Sixteen random letters and digits, safe in a branch, a file name or a URL, and never read as a number.
pub(crate) fn random_word() -> String {
    let rest = std::iter::repeat_with(|| fastrand::digit(36)).take(15);
    std::iter::once(fastrand::lowercase()).chain(rest).collect()
}
