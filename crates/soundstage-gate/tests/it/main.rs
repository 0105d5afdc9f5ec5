//! The gate, on small repositories and with the real test runners.

mod support;
mod verdicts;
