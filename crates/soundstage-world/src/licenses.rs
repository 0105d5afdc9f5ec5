//! The licences of choosealicense.com, which GitHub offers as templates and recognises in repositories.

use std::collections::HashSet;
use std::sync::LazyLock;

use serde::Deserialize;

use crate::{Entry, Git, Result, Sha};

/// The share of words that a file must have in common with a licence to be taken for it.
const LEAST_LIKENESS: f64 = 0.95;

/// No licence is near as long.
const LARGEST_FILE: usize = 256 << 10;

/// A licence.
#[derive(Debug, Default, Deserialize)]
pub struct License {
    /// GitHub's name for it in URLs, such as `apache-2.0`.
    pub key: String,
    /// Its full name.
    pub name: String,
    /// Its SPDX identifier.
    pub spdx_id: String,
    /// Its customary short name.
    pub nickname: Option<String>,
    /// Whether choosealicense.com recommends it.
    pub featured: bool,
    /// Whether it is left out of the list of commonly used licences.
    pub hidden: bool,
    /// A summary.
    pub description: String,
    /// How to apply it.
    pub implementation: String,
    /// What it allows.
    pub permissions: Vec<LicenseRule>,
    /// What it demands.
    pub conditions: Vec<LicenseRule>,
    /// What it rules out.
    pub limitations: Vec<LicenseRule>,
    /// Its text, with fields such as `[year]` to fill.
    pub body: String,
}

/// One thing that a licence allows, demands or rules out.
#[derive(Debug, Deserialize)]
pub struct LicenseRule {
    /// Its name for programs.
    pub tag: String,
    /// Its name for people.
    pub label: String,
    /// What it means.
    pub description: String,
}

static ALL: LazyLock<Vec<License>> = LazyLock::new(|| {
    let read = |line| serde_json::from_str(line).expect("the shipped licences are well formed");
    include_str!("../data/licenses.jsonl").lines().map(read).collect()
});

/// The words of each of [`ALL`].
static WORDS: LazyLock<Vec<HashSet<String>>> =
    LazyLock::new(|| ALL.iter().map(|license| words(&license.body)).collect());

static OTHER: LazyLock<License> = LazyLock::new(|| License {
    key: "other".into(),
    name: "Other".into(),
    spdx_id: "NOASSERTION".into(),
    hidden: true,
    ..License::default()
});

impl License {
    /// Every licence, by key.
    pub fn all() -> &'static [Self] {
        &ALL
    }

    /// The licence with this key, in any case.
    pub fn with_key(key: &str) -> Option<&'static Self> {
        ALL.iter().find(|license| license.key.eq_ignore_ascii_case(key))
    }

    /// GitHub's stand-in for a licence file that it does not recognise.
    pub fn other() -> &'static Self {
        &OTHER
    }

    /// Whether it is [`License::other`].
    pub fn is_other(&self) -> bool {
        self.body.is_empty()
    }

    /// The licence most like `text`, by the Sørensen-Dice coefficient of their words.
    fn recognize(text: &str) -> &'static Self {
        let found = words(text);
        let likeness = |known: &HashSet<_>| {
            2.0 * known.intersection(&found).count() as f64 / (known.len() + found.len()) as f64
        };
        let best = WORDS.iter().map(likeness).zip(ALL.iter()).max_by(|a, b| a.0.total_cmp(&b.0));
        best.filter(|(likeness, _)| *likeness >= LEAST_LIKENESS)
            .map_or(Self::other(), |(_, license)| license)
    }
}

/// The words that tell one licence from another, which those of a copyright notice do not.
fn words(text: &str) -> HashSet<String> {
    let text = text.to_lowercase();
    let is_notice = |line: &str| {
        line.trim_start().starts_with("copyright")
            && line.contains(|c: char| c.is_ascii_digit() || "[<©".contains(c))
    };
    let words = text
        .lines()
        .filter(|line| !is_notice(line))
        .flat_map(|line| line.split(|c: char| !c.is_alphanumeric()));
    words.filter(|word| !word.is_empty()).map(String::from).collect()
}

impl Git {
    /// The licence file at the top of a commit, and the licence in it.
    pub fn license(&self, commit: Sha) -> Result<Option<(Entry, &'static License)>> {
        let Some(root) = self.entry(commit, "")? else { return Ok(None) };
        let is_license = |entry: &Entry| {
            let name = entry.name().to_ascii_lowercase();
            let mut parts = name.split(['.', '-', '_']);
            entry.kind.is_blob()
                && parts
                    .next()
                    .is_some_and(|it| matches!(it, "license" | "licence" | "copying" | "unlicense"))
                && entry.name().rsplit_once('.').is_none_or(|(_, extension)| {
                    ["md", "markdown", "txt", "rst", "html", "lesser"]
                        .contains(&&*extension.to_ascii_lowercase())
                        || extension.bytes().all(|byte| byte.is_ascii_digit())
                })
        };
        let files = self.children(&root)?.into_iter().filter(is_license);
        let Some(file) = files.min_by_key(|file| file.path.len()) else { return Ok(None) };
        let license = match file.size {
            ..=LARGEST_FILE => License::recognize(&String::from_utf8_lossy(&self.blob(file.sha)?)),
            _ => License::other(),
        };
        Ok(Some((file, license)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_common_licence_is_recognised_once_filled_in() {
        for license in License::all().iter().filter(|license| !license.hidden) {
            let text = license
                .body
                .replace("[year]", "1999")
                .replace("[fullname]", "Ada King of Lovelace");
            assert_eq!(License::recognize(&text).key, license.key);
        }
    }

    #[test]
    fn other_terms_are_no_known_licence() {
        let mit = &License::with_key("MIT").unwrap().body;
        for text in ["", "All rights reserved.", &mit[..mit.len() / 2]] {
            assert!(License::recognize(text).is_other(), "{text}");
        }
    }
}
