//! `soundstage attachment` and `soundstage init`.

use std::num::{NonZeroU32, NonZeroUsize};
use std::path::PathBuf;

use clap::{Args, ValueEnum};
use soundstage_core::problem::Problem;
use soundstage_core::text::counted;
use soundstage_repro::{Attachment, Limits, install_kit, install_starter};

use crate::exit::{Exit, say};
use crate::gate::current_folder;
use crate::interruption::Interruption;

#[derive(Debug, Args)]
pub(crate) struct AttachmentArguments {
    /// A link or a path to a zip, tar or tar.gz
    source: String,
    /// Where to unpack it. Nothing that is there is replaced
    #[arg(long, value_name = "DIR")]
    into: PathBuf,
    /// The most MiB that the archive, and all that it unpacks to, may take
    #[arg(long, value_name = "MIB", default_value = "200")]
    max_size: NonZeroU32,
    /// The most files and folders that it may hold
    #[arg(long, value_name = "N", default_value = "10000")]
    max_files: NonZeroUsize,
    /// Leave symbolic and hard links out, instead of refusing the archive
    #[arg(long)]
    skip_links: bool,
}

#[derive(Debug, Args)]
pub(crate) struct InitArguments {
    /// What to add
    template: Template,
}

#[derive(Debug, Clone, Copy, ValueEnum)]
enum Template {
    /// An issue form, a skill and workflows, with which a coding agent reproduces a bug and proves its fix
    Repro,
    /// A scenario that tests an install guide, and workflows that run it offline and on a scratch repository
    Install,
}

pub(crate) fn attachment(arguments: &AttachmentArguments) -> Result<Exit, Problem> {
    let limits = Limits {
        bytes: u64::from(arguments.max_size.get()) << 20,
        files: arguments.max_files.get(),
        skip_links: arguments.skip_links,
    };
    // Until here there is nothing to clean up, so a signal may end a stalled download in the usual way.
    let attachment = Attachment::fetch(&arguments.source, limits)?;
    let interruption = Interruption::listen()?;
    let unpacked = attachment.unpack(&arguments.into, &interruption.stop);
    if let Some(exit) = interruption.exit() {
        return Ok(exit);
    }
    let unpacked = unpacked?;
    say(&format!(
        "Unpacked {} ({} bytes) into {}. Read them before you run any.",
        counted(unpacked.files, "file"),
        unpacked.bytes,
        arguments.into.display()
    ));
    if unpacked.links > 0 {
        say(&format!("Left out {}.", counted(unpacked.links, "link")));
    }
    if unpacked.git {
        say("Left out .git, because git would run what its hooks and settings name.");
    }
    Ok(Exit::Success)
}

pub(crate) fn init(arguments: &InitArguments) -> Result<Exit, Problem> {
    let installed = match arguments.template {
        Template::Repro => install_kit(&current_folder()?)?,
        Template::Install => install_starter(&current_folder()?)?,
    };
    say(&format!("In {}, for {}:", installed.root.display(), installed.fitted_to));
    installed.written.iter().for_each(|file| say(&format!("  wrote  {file}")));
    installed.kept.iter().for_each(|file| say(&format!("  kept   {file}, which already exists")));
    say("\nNext:");
    for (number, step) in (1..).zip(&installed.next) {
        say(&format!("{number}. {step}"));
    }
    Ok(Exit::Success)
}
