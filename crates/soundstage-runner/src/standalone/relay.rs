//! `exec` has no parent outside its network namespace, so it leaves a process there to reach allowed hosts.

use std::env;
use std::io::{self, Read, Write};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, Stdio};

use soundstage_github::harness::Dial;
use tokio::io::AsyncReadExt;

use crate::protocol::{Folders, random_word};
use crate::way_out;

/// The hidden first argument that makes this program the relay. The socket's path follows it.
pub(crate) const RELAY: &str = "__relay";

/// Starts the relay, and returns once it listens.
pub(super) fn start(scratch: &Path) -> io::Result<Dial> {
    let (socket, password) = (Folders::new(scratch).outside, random_word());
    let mut command = Command::new(env::current_exe()?);
    // In a group of its own, so that a Ctrl-C which the command survives does not end it.
    command.arg(RELAY).arg(&socket).env_clear().process_group(0);
    let relay = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    let (Some(mut lifeline), Some(mut ready)) = (relay.stdin, relay.stdout) else {
        return Err(io::Error::other("the relay has no pipes"));
    };
    writeln!(lifeline, "{password}")?;
    ready.read_exact(&mut [0])?;
    // The relay ends when this closes, which is when the last of our processes has.
    std::mem::forget(lifeline);
    Ok(way_out::dial(&socket, &password))
}

/// Relays until standard input is closed.
pub(crate) fn work(socket: &Path) -> io::Result<()> {
    let mut password = String::new();
    io::stdin().read_line(&mut password)?;
    tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(async {
        let _server = way_out::serve(socket, password.trim())?;
        writeln!(io::stdout())?;
        tokio::io::stdin().read_to_end(&mut Vec::new()).await.map(drop)
    })
}
