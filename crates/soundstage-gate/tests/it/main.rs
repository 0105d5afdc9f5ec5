//! The gate, on small repositories and with the real test runners.

mod checkouts;
mod commands;
mod support;
mod verdicts;
