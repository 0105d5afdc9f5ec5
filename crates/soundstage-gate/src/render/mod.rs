//! A decision, for a terminal, for a program, and for GitHub Actions.

mod actions;
mod json;
mod terminal;
#[cfg(test)]
mod tests;
mod words;

pub use self::json::JsonFile;
