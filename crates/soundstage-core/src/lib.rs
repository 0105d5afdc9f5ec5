//! The vocabulary that Soundstage's crates share.
