//! Gives a program its standard input from a file or a named pipe.

use std::ffi::OsString;
use std::path::Path;
use std::{fs, io};

use nix::sys::stat::Mode;
use tokio::net::unix::pipe;

/// The arguments of a bash that becomes `program`, with the file `input` as its standard input.
///
/// An argument could not hold a long prompt, and might be read as an option.
pub(crate) fn with_input(
    input: &Path,
    program: &Path,
    args: impl IntoIterator<Item = OsString>,
) -> Vec<OsString> {
    let feed = ["-c".into(), r#"exec "$@" <"$0""#.into(), input.into(), program.into()];
    feed.into_iter().chain(args).collect()
}

/// A pipe can be opened for writing only while it has a reader, so one of ours is kept.
pub(crate) fn named_pipe(path: &Path) -> io::Result<(pipe::Receiver, pipe::Sender)> {
    drop(fs::remove_file(path));
    nix::unistd::mkfifo(path, Mode::S_IRUSR | Mode::S_IWUSR)?;
    let options = pipe::OpenOptions::new();
    Ok((options.open_receiver(path)?, options.open_sender(path)?))
}
