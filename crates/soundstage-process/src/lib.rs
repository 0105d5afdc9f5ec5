//! Starts, watches and ends process trees, and isolates them.
