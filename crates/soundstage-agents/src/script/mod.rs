//! Playing a script, whoever carries it out.

mod player;
mod shell;
mod source;
mod tool;
mod write;

pub(crate) use player::{Call, Move, Player};
pub(crate) use shell::{Workshop, quote};
pub(crate) use write::FileWrite;
