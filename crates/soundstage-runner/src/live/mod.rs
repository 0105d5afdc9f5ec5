//! `--github live`: a long-lived scratch repository on a real GitHub, in place of the local one.
//!
//! The parent holds the `session`: it checks the `access`, takes the `lock`, and has the repository `reset` to its
//! `baseline` around each case, so that this happens even if the case's worker dies. The worker holds the `remote`,
//! which it `seed`s and then plays on. Every call of either goes through the `client`, and every write past the `guard`.

mod access;
mod baseline;
pub(crate) mod clean;
mod client;
mod fit;
mod git;
mod guard;
mod lock;
mod notes;
pub(crate) mod preflight;
pub(crate) mod remote;
mod reset;
mod runs;
mod seed;
pub(crate) mod session;

pub(crate) use access::NETWORK;
pub(crate) use client::next_page;
