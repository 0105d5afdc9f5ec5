//! Steps through a script: yields the next thing to do, and judges how it went.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::slice;

use soundstage_core::capture::capture_all;
use soundstage_core::failure::{Failure, Kind};
use soundstage_core::guide::{self, Block};
use soundstage_core::position::Spanned;
use soundstage_core::script::{ScriptAction, ScriptItem};
use soundstage_core::template::Template;
use soundstage_core::text::decode;
use soundstage_core::variables::Variables;

use super::shell::{ShellRun, Workshop};
use super::source::Source;
use super::tool::{ToolRun, Witness};
use super::write::FileWrite;
use crate::mcp::Tap;
use crate::{Turn, files};

/// What the model does next.
pub(crate) struct Move<'p> {
    /// What it says, which may be nothing.
    pub say: String,
    /// What it has the agent do. Without one, the turn is over.
    pub call: Option<&'p Call>,
}

/// Something for the agent to do with one of its tools.
pub(crate) enum Call {
    Shell(ShellRun),
    Write(FileWrite),
    Tool(ToolRun),
}

/// An item that has been started.
struct Current<'a> {
    item: &'a ScriptItem,
    call: Call,
    /// A guide's blocks after the one that is running.
    blocks: VecDeque<Block>,
    output: String,
}

pub(crate) struct Player<'a> {
    variables: &'a Variables,
    cwd: &'a Path,
    scenario_folder: &'a Path,
    workshop: Workshop<'a>,
    witness: Witness<'a>,
    items: slice::Iter<'a, ScriptItem>,
    current: Option<Current<'a>>,
    /// The script's own captures, which the agent's environment lacks.
    captured: Variables,
    runs: usize,
}

impl<'a> Player<'a> {
    pub(crate) fn new(turn: Turn<'a>, workshop: Workshop<'a>, tap: Option<&'a Tap>) -> Self {
        let Turn { script, variables, cwd, scenario_folder, .. } = turn;
        let player = Self::detached(script, variables, cwd, scenario_folder, workshop);
        Self { witness: Witness::Tap(tap), ..player }
    }

    /// For an agent that somebody else starts. A `tool` item's output is that agent's report.
    pub(crate) fn detached(
        script: &'a [ScriptItem],
        variables: &'a Variables,
        cwd: &'a Path,
        scenario_folder: &'a Path,
        workshop: Workshop<'a>,
    ) -> Self {
        Self {
            variables,
            cwd,
            scenario_folder,
            workshop,
            witness: Witness::Agent,
            items: script.iter(),
            current: None,
            captured: Variables::default(),
            runs: 0,
        }
    }

    /// Judges the last call, of which the agent's tool gave this `report`, and makes the next move.
    pub(crate) fn advance(&mut self, report: &str) -> Result<Move<'_>, Failure> {
        if let Some(current) = self.current.take() {
            self.current = self.carry_on(current, report)?;
        }
        let mut said = Vec::new();
        while self.current.is_none()
            && let Some(item) = self.items.next()
        {
            self.current = self.begin(item, &mut said).map_err(|failure| failure.at(&item.at))?;
        }
        Ok(Move { say: said.join("\n"), call: self.current.as_ref().map(|current| &current.call) })
    }

    /// The failure of running out of time in a call, if one is under way.
    pub(crate) fn timed_out(&self) -> Option<Failure> {
        Some(match &self.current.as_ref()?.call {
            Call::Shell(run) => run.timed_out(),
            Call::Write(write) => Failure::new(Kind::Timeout, format!("timed out writing {write}")),
            Call::Tool(run) => {
                Failure::new(Kind::Timeout, format!("timed out at the call of {run}"))
            }
        })
        .map(|failure| self.place(failure))
    }

    /// Whether the agent is running a command or writing a file.
    pub(crate) fn is_in_own_tool(&self) -> bool {
        self.current.as_ref().is_some_and(|current| !matches!(current.call, Call::Tool(_)))
    }

    /// Points a failure at the call that is under way.
    pub(crate) fn place(&self, failure: Failure) -> Failure {
        match &self.current {
            Some(Current { call: Call::Shell(run), .. }) => failure.at(run.at()),
            Some(current) => failure.at(&current.item.at),
            None => failure,
        }
    }

    fn begin(
        &mut self,
        item: &'a ScriptItem,
        said: &mut Vec<String>,
    ) -> Result<Option<Current<'a>>, Failure> {
        let variables = self.variables();
        let mut blocks = VecDeque::new();
        let call = match &item.action {
            ScriptAction::Say(text) => {
                let text = text.render(&variables)?;
                self.capture(item, &text)?;
                said.push(text);
                return Ok(None);
            }
            ScriptAction::Write { path, text } => {
                let (path, text) = (path.render(&variables)?, text.render(&variables)?);
                Call::Write(FileWrite::new(self.cwd, self.workshop.scratch, path, text))
            }
            ScriptAction::Tool(tool) => {
                Call::Tool(ToolRun::new(tool.render(&variables)?, self.witness)?)
            }
            ScriptAction::Shell(text) => self.prepare(Source::of_item(text), None)?,
            ScriptAction::Follow { file, until, skip } => {
                let file = self.scenario_folder.join(file.render(&variables)?);
                blocks = read_guide(&file, until.as_ref(), skip, &variables)?.into();
                let Some(first) = blocks.pop_front() else { return Ok(None) };
                self.prepare(Source::of_block(&first), None)?
            }
        };
        Ok(Some(Current { item, call, blocks, output: String::new() }))
    }

    /// The same item with its next block, or nothing once it is done.
    fn carry_on(
        &mut self,
        mut current: Current<'a>,
        report: &str,
    ) -> Result<Option<Current<'a>>, Failure> {
        let item = current.item;
        match &current.call {
            Call::Write(write) => {
                write.verify(report).map_err(|failure| failure.at(&item.at))?;
                current.output.push_str(&write.text);
            }
            Call::Tool(run) => {
                current.output = run.verify(report).map_err(|failure| failure.at(&item.at))?;
            }
            Call::Shell(run) => {
                run.verify(report)?;
                if !item.capture.is_empty() {
                    current.output.push_str(&run.stdout());
                }
                if let Some(block) = current.blocks.pop_front() {
                    current.call = self.prepare(Source::of_block(&block), Some(run.state()))?;
                    return Ok(Some(current));
                }
            }
        }
        self.capture(item, &current.output)?;
        Ok(None)
    }

    fn prepare(&mut self, source: Source, state: Option<PathBuf>) -> Result<Call, Failure> {
        self.runs += 1;
        ShellRun::prepare(self.workshop, self.runs, source, state, &self.captured).map(Call::Shell)
    }

    fn capture(&mut self, item: &ScriptItem, output: &str) -> Result<(), Failure> {
        let taken = capture_all(&item.capture, output, &self.variables())?;
        self.captured.set_all(&taken);
        Ok(())
    }

    fn variables(&self) -> Variables {
        let mut variables = self.variables.clone();
        variables.set_all(&self.captured);
        variables
    }
}

fn read_guide(
    file: &Path,
    until: Option<&Spanned<Template>>,
    skip: &[Spanned<Template>],
    variables: &Variables,
) -> Result<Vec<Block>, Failure> {
    let until = until.map(|until| until.render(variables)).transpose()?;
    let skip = skip.iter().map(|skip| skip.render(variables)).collect::<Result<Vec<_>, _>>()?;
    let shown = files::shown(file);
    let bytes = std::fs::read(file).map_err(|error| files::cannot("read", &shown, &error))?;
    Ok(guide::blocks(&shown, &decode(&shown, &bytes)?, until.as_deref(), &skip)?)
}
