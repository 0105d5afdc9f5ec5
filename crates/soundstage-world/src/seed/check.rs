//! Finds what would make seeding fail, without writing anything.

use std::path::Path;

use super::Seed;
use crate::names;

/// One mistake in a seed.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct SeedProblem {
    /// The keys and list indexes that lead to it from the seed's root.
    pub path: Vec<String>,
    /// What is wrong.
    pub title: String,
    /// How to put it right.
    pub hint: Option<String>,
}

impl Seed {
    /// Lists what would make seeding fail. Relative paths start from `base_folder`.
    pub fn check(&self, _base_folder: &Path) -> Vec<SeedProblem> {
        let bad = self.users.iter().enumerate().filter(|(_, login)| !names::is_login(login));
        bad.map(|(index, login)| SeedProblem {
            path: vec!["users".into(), index.to_string()],
            title: format!("`{login}` is not a valid login"),
            hint: None,
        })
        .collect()
    }
}
