//! From paths to cases.

use std::path::{Path, PathBuf};

use indexmap::IndexSet;
use soundstage_core::model::ModelMode;
use soundstage_core::problem::{Problem, suggest};
use soundstage_core::variables::Variables;
use soundstage_core::yaml;

use crate::budget::Budget;
use crate::case::Case;
use crate::discover::{folder_of, read_text, scenario_files, unreadable};
use crate::{check, read};

/// What the command line and the other crates contribute to reading a scenario.
#[derive(Debug, Clone, Copy)]
pub struct Options<'a> {
    /// `--var`.
    pub vars: &'a Variables,
    /// `--agent`.
    pub agent: Option<&'a str>,
    /// `--agent-command`.
    pub command: Option<&'a str>,
    /// `--model`.
    pub model: ModelMode,
    /// `--repeat`.
    pub repeat: Option<u32>,
    /// The drivers that exist.
    pub drivers: &'a [DriverFacts],
    /// The operation ids that GitHub has.
    pub operations: &'a [&'a str],
}

/// What a scenario may ask of a driver.
#[derive(Debug, Default, Clone, Copy)]
pub struct DriverFacts {
    /// Its name.
    pub name: &'static str,
    /// Without it `args` and `model` are refused, unless `--agent` or a variable chose the driver.
    pub takes_args: bool,
    /// Whether it is told by `command` what to start.
    pub needs_command: bool,
    /// Whether it is told by `until` when a turn is over.
    pub needs_until: bool,
    /// Whether a prompt can continue an earlier one's conversation.
    pub has_sessions: bool,
    /// Whether it has nothing to do without a script, or another model that we serve.
    pub needs_script: bool,
    /// Whether it works in the user's own window. The variable that lets it.
    pub opt_in: Option<&'static str>,
}

impl Options<'_> {
    /// The driver of this name. The problem has no position yet.
    pub(crate) fn driver(&self, name: &str) -> Result<DriverFacts, Problem> {
        self.drivers.iter().copied().find(|driver| driver.name == name).ok_or_else(|| {
            Problem::new(format!("unknown driver `{name}`"))
                .hint(suggest(name, self.drivers.iter().map(|driver| driver.name)))
        })
    }
}

/// Reads, checks and expands scenarios, or lists all that is wrong with them.
///
/// A folder stands for every `*.scenario.yaml` or `*.scenario.yml` below it, and no path for the current folder.
pub fn load(paths: &[PathBuf], options: &Options<'_>) -> Result<Vec<Case>, Vec<Problem>> {
    let mut problems: Vec<Problem> = options.vars.names().filter_map(read::bad_name).collect();
    problems.extend(options.agent.and_then(|name| options.driver(name).err()));
    let here = [PathBuf::from(".")];
    let (mut cases, mut budget) = (Vec::new(), Budget::default());
    for file in scenario_files(if paths.is_empty() { &here } else { paths }, &mut problems) {
        match load_file(&file, options, &mut budget) {
            Ok(more) => cases.extend(more),
            Err(more) => problems.extend(more),
        }
        if budget.is_spent() {
            break;
        }
    }
    if problems.is_empty() {
        return Ok(cases);
    }
    Err(problems.into_iter().collect::<IndexSet<_>>().into_iter().collect())
}

fn load_file(
    file: &Path,
    options: &Options<'_>,
    budget: &mut Budget,
) -> Result<Vec<Case>, Vec<Problem>> {
    let text = read_text("scenario", file).map_err(|problem| vec![problem])?;
    let folder = folder_of(file);
    let folder =
        folder.canonicalize().map_err(|error| vec![unreadable("folder", folder, &error)])?;
    if folder.join(file).to_str().is_none() {
        let title = format!("the path of `{}` is not UTF-8", file.display());
        return Err(vec![Problem::new(title).hint("rename the file or its folder")]);
    }
    let mut problems = Vec::new();
    let cases = yaml::parse(file, &text, &mut problems)
        .filter(|root| budget.spend(root).map_err(|problem| problems.push(problem)).is_ok())
        .and_then(|root| read::scenario(&root, &mut problems))
        .map(|scenario| {
            let source = check::Source { file, folder: &folder, text: &text };
            check::cases(&scenario, source, options, &mut problems)
        });
    if problems.is_empty() {
        return Ok(cases.unwrap_or_default());
    }
    let is_here = |problem: &Problem| problem.at.as_ref().is_some_and(|at| *at.file == *file);
    problems.sort_by_key(|problem| {
        problem.at.as_ref().map(|at| (!is_here(problem), at.file.clone(), at.line, at.column))
    });
    // Rows of a matrix can meet one fault with different near spellings to offer.
    problems.dedup_by(|one, other| one.at == other.at && one.title == other.title);
    let quote = |problem: Problem| if is_here(&problem) { problem.quoting(&text) } else { problem };
    Err(problems.into_iter().map(quote).collect())
}
