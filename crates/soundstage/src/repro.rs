//! `soundstage attachment`.

use std::num::{NonZeroU32, NonZeroUsize};
use std::path::PathBuf;

use clap::Args;
use soundstage_core::problem::Problem;
use soundstage_core::text::counted;
use soundstage_repro::{Attachment, Limits};

use crate::exit::{Exit, say};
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
