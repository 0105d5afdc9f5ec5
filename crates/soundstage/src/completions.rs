//! `soundstage completions`.

use clap::CommandFactory;
use clap_complete::Shell;

use crate::arguments::Arguments;
use crate::exit::{Exit, say};

pub(crate) fn completions(shell: Shell) -> Exit {
    // Written straight to stdout, it would panic at a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), "soundstage", &mut script);
    say(String::from_utf8_lossy(&script).trim_end());
    Exit::Success
}
