//! What the command line asks of a run.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::str::FromStr;
use std::sync::Arc;

use soundstage_core::event::Shard;
use soundstage_core::model::ModelMode;
use soundstage_core::sweep::Disturbance;
use soundstage_report::OutDir;
use soundstage_scenario::Case;

use super::isolation::ChosenIsolation;
use crate::live::session::Live;

/// How to run.
#[derive(Debug)]
pub struct RunOptions {
    /// How many trials run at once.
    pub jobs: NonZeroUsize,
    /// How they are isolated.
    pub isolation: ChosenIsolation,
    /// The scratch repository, with `--github live`. Its cases run one at a time.
    pub live: Option<Arc<Live>>,
    /// Whether a case that does not pass keeps its state.
    pub keep: bool,
    /// What answers the agents.
    pub model: ModelMode,
    /// Whether `judge` checks are left out.
    pub no_judge: bool,
    /// Whether a case that passes gets a control run.
    pub control: bool,
    /// Whether it is then played under disturbances.
    pub sweep: Option<Sweep>,
    /// The part of the cases to run.
    pub shard: Option<ShardChoice>,
    /// The flags that shape the cases, each as one word, for the scorecard.
    pub flags: Vec<String>,
    /// Where agents unpack themselves, if that is to outlast the run.
    pub cache: Option<PathBuf>,
    /// Where the evidence goes.
    pub out: Arc<OutDir>,
}

/// `--sweep`, or `--disturb`.
#[derive(Debug)]
pub struct Sweep {
    /// The one disturbance to play, in place of all.
    pub only: Option<Disturbance>,
    /// The flags that a command needs to play one of its cases again, each as one word.
    pub flags: Vec<String>,
}

/// `--shard I/N`.
#[derive(Debug, Clone, Copy)]
pub struct ShardChoice {
    pub(super) index: usize,
    pub(super) of: usize,
}

impl ShardChoice {
    /// The cases are dealt out in the order of their ids, so the shards are even whatever order the paths come in.
    pub(super) fn keep_own(self, cases: &mut Vec<Case>) {
        let mut ids: Vec<String> = cases.iter().map(|case| case.id.clone()).collect();
        ids.sort();
        let is_own = |place: usize| place % self.of == self.index - 1;
        cases.retain(|case| ids.binary_search(&case.id).is_ok_and(is_own));
    }
}

impl FromStr for ShardChoice {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (index, of) = text.split_once('/').unwrap_or_default();
        match (index.parse(), of.parse()) {
            (Ok(index @ 1..), Ok(of @ ..=Shard::MOST)) if index <= of => Ok(Self { index, of }),
            _ => Err("write I/N, such as 2/3, where I is from 1 to N and N is at most 10000"),
        }
    }
}
