//! `soundstage report`, and the last act of `run`: writing the results and telling of them.

use std::path::{Path, PathBuf};
use std::{env, fs};

use clap::Args;
use soundstage_core::escape::log_text;
use soundstage_core::problem::Problem;
use soundstage_report::{OutDir, Results, Scorecard, Terminal, merge};

use crate::actions;
use crate::exit::{Exit, complain};

#[derive(Debug, Args)]
pub(crate) struct ReportArguments {
    /// Folders that `run` wrote its results to, such as one for each shard
    #[arg(value_name = "DIR", required = true)]
    folders: Vec<PathBuf>,
    /// Where the merged results go. Only files that an earlier run wrote there are replaced
    #[arg(long, value_name = "DIR", default_value = "soundstage-out")]
    out: PathBuf,
    /// Earlier results, to show what newly fails, newly passes or has vanished
    #[arg(long, value_name = "DIR")]
    baseline: Option<PathBuf>,
    /// Exit 1 if a case was skipped
    #[arg(long)]
    fail_on_skip: bool,
}

pub(crate) fn report(arguments: &ReportArguments) -> Result<Exit, Vec<Problem>> {
    let ReportArguments { folders, out, baseline, .. } = arguments;
    let merger = merge(folders)?;
    let baseline = baseline.as_deref().map(|folder| Ok((Scorecard::read(folder)?, folder)));
    let baseline = baseline.transpose().map_err(|problem: Problem| vec![problem])?;
    let in_place = folders.iter().any(|folder| is_same(folder, out));
    let is_input = in_place && (folders.len() > 1 || merger.has_shards());
    if is_input || (!in_place && baseline.as_ref().is_some_and(|(_, it)| is_same(it, out))) {
        let title = format!("the report would replace the results in {}", out.display());
        return Err(vec![Problem::new(title).hint("name another folder with --out")]);
    }
    let folder = open(out, in_place).map_err(|problem| vec![problem])?;
    let mut results = match merger.gather(&folder, in_place) {
        Ok(results) => results,
        Err(error) => return Ok(Exit::give_up(&format!("cannot copy the evidence: {error}"))),
    };
    if let Some((baseline, folder)) = &baseline {
        results.scorecard.compare(baseline, folder);
    }
    let mut terminal = Terminal::new(out, false);
    terminal.review(&results.scorecard);
    Ok(publish(&results, &folder, terminal, arguments.fail_on_skip))
}

fn is_same(one: &Path, other: &Path) -> bool {
    matches!([one, other].map(fs::canonicalize), [Ok(one), Ok(other)] if one == other)
}

pub(crate) fn open(out: &Path, in_place: bool) -> Result<OutDir, Problem> {
    let waiting = || complain(&format!("Waiting for another run to finish with {}", out.display()));
    OutDir::open(out, in_place, waiting)
}

pub(crate) fn publish(
    results: &Results,
    out: &OutDir,
    terminal: Terminal,
    fail_on_skip: bool,
) -> Exit {
    let written = results.write(out);
    let checkout = env::var_os("GITHUB_WORKSPACE").map(PathBuf::from);
    actions::publish(|| results.annotations(checkout.as_deref()), || results.summary());
    terminal.finish(&results.scorecard, written.is_ok());
    let exit = Exit::of_run(&results.scorecard, fail_on_skip);
    match written {
        Ok(left_out) => {
            for path in left_out.iter().map(|name| out.root().join(name)) {
                complain(&format!("{} was left as it is: no run wrote it.", path.display()));
            }
            exit
        }
        Err(error) => exit.unless_known(&log_text(&format!(
            "cannot write the results to {}: {error}",
            out.root().display()
        ))),
    }
}
