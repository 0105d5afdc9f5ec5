//! The vocabulary that Soundstage's crates share. Nothing here does I/O.

pub mod audit;
