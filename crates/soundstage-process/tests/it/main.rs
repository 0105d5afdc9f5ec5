//! Tests with real processes. The binary also plays the programs under test: see `roles`.

#![expect(clippy::unwrap_used, reason = "clippy does not see tests without the standard harness")]

mod commands;
#[cfg(target_os = "linux")]
mod namespaces;
mod roles;
mod sandboxes;
mod scratch;
mod suite;
mod support;

fn main() -> std::process::ExitCode {
    roles::play().unwrap_or_else(suite::run)
}
