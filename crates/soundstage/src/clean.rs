//! `soundstage clean`.

use std::sync::Arc;

use clap::Args;
use soundstage_core::escape::log_text;
use soundstage_core::problem::Problem;
use soundstage_core::text::printable;
use soundstage_process::Scratch;
use soundstage_runner::{Clean, LiveError};

use crate::exit::{Exit, complain, say};
use crate::interruption::Interruption;

#[derive(Debug, Args)]
pub(crate) struct CleanArguments {
    /// Also return this scratch repository to its baseline
    #[arg(long, value_name = "OWNER/NAME")]
    repo: Option<String>,
    /// The API of a GitHub Enterprise [default: from GH_HOST or GITHUB_API_URL, else github.com's]
    #[arg(long, value_name = "URL", requires = "repo")]
    api_url: Option<String>,
    /// List what would be done, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Take the repository's lock even from a run that may still be alive
    #[arg(long, requires = "repo")]
    force: bool,
}

pub(crate) fn clean(arguments: &CleanArguments) -> Result<Exit, Vec<Problem>> {
    let CleanArguments { dry_run, force, .. } = *arguments;
    let interruption = Interruption::listen().map_err(|problem| vec![problem])?;
    let (mut errors, mut did_any) = (Vec::new(), false);
    let mut done = |what: &str| {
        did_any = true;
        say(&format!("{} {}", if dry_run { "would" } else { "did  " }, printable(what)));
    };
    if let Some(repo) = &arguments.repo {
        let (api_url, stop) = (arguments.api_url.as_deref(), Arc::clone(&interruption.stop));
        match (Clean { repo, api_url, dry_run, force, stop, say: complain }).run(&mut done) {
            Ok(()) => {}
            Err(LiveError::Refused(problems)) => return Err(problems),
            Err(LiveError::Failed(reason)) => errors.push(reason),
        }
    }
    match Scratch::clear_abandoned(dry_run) {
        Ok(folders) => {
            for (folder, removed) in folders {
                let what = format!("remove the folder {}", folder.display());
                match removed {
                    Ok(()) => done(&what),
                    Err(error) => errors.push(format!("cannot {what}: {error}")),
                }
            }
        }
        Err(error) => errors.push(format!("cannot look for scratch folders: {error}")),
    }
    let mut exit = Exit::Success;
    if !errors.is_empty() {
        exit = Exit::give_up(&log_text(&errors.join("\n")));
    } else if !did_any {
        say("Nothing to clean.");
    }
    Ok(interruption.exit().unwrap_or(exit))
}
