//! What `.gitmodules` says.

use crate::{Git, Sha};

/// A section of `.gitmodules`.
#[derive(Debug, Clone)]
pub struct Submodule {
    /// The section's name.
    pub name: String,
    /// Where it is cloned from.
    pub url: String,
    /// The branch that it follows.
    pub branch: Option<String>,
}

impl Git {
    /// What a commit's `.gitmodules` says of the submodule at `path`.
    pub fn submodule(&self, commit: Sha, path: &str) -> Option<Submodule> {
        let file = self.blob(self.entry(commit, ".gitmodules").ok()??.sha).ok()?;
        let text = String::from_utf8_lossy(&file);
        let section =
            text.split("[submodule").find(|it| setting(it, "path").as_deref() == Some(path))?;
        Some(Submodule {
            name: unquoted(section.split_once(']')?.0),
            url: setting(section, "url")?,
            branch: setting(section, "branch"),
        })
    }
}

fn setting(section: &str, name: &str) -> Option<String> {
    let mut settings = section.lines().filter_map(|line| line.split_once('='));
    settings
        .find(|(key, _)| key.trim().eq_ignore_ascii_case(name))
        .map(|(_, value)| unquoted(value))
}

fn unquoted(text: &str) -> String {
    text.trim().trim_matches('"').into()
}
