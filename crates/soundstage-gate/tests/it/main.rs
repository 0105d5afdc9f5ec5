//! The gate, on small repositories and with the real test runners.

mod checkouts;
mod commands;
mod go;
#[cfg(unix)]
mod javascript;
mod plans;
mod support;
mod verdicts;
