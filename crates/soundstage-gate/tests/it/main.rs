//! The gate, on small repositories and with the real test runners.

mod checkouts;
mod commands;
mod false_proofs;
mod go;
#[cfg(unix)]
mod javascript;
mod junit;
#[cfg(unix)]
mod maven;
mod plans;
mod python;
mod reasons;
mod rust;
mod support;
mod verdicts;
