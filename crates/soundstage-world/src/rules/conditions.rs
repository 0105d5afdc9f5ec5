//! Which refs and repositories a ruleset is about.

use globset::GlobBuilder;
use serde::{Deserialize, Serialize};

use crate::{Repo, branch_ref};

const ALL: &str = "~ALL";
const DEFAULT_BRANCH: &str = "~DEFAULT_BRANCH";

/// What a ruleset applies to. An organisation's also picks repositories, by name or by id.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Conditions {
    /// Refs by full name, `~DEFAULT_BRANCH` or `~ALL`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ref_name: Option<NameCondition>,
    /// Repositories by name or `~ALL`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub repository_name: Option<NameCondition>,
    /// Repositories by id.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub repository_id: Option<IdCondition>,
}

/// Names that match one glob of the first list and none of the second.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct NameCondition {
    /// The first list.
    pub include: Vec<String>,
    /// The second.
    pub exclude: Vec<String>,
}

/// Repositories by id.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct IdCondition {
    /// The ids.
    pub repository_ids: Vec<u64>,
}

impl NameCondition {
    fn holds(&self, matches: impl Fn(&str) -> bool) -> bool {
        let any = |globs: &[String]| globs.iter().any(|glob| glob == ALL || matches(glob));
        any(&self.include) && !any(&self.exclude)
    }
}

impl Conditions {
    pub(super) fn pick_repo(&self, repo: &Repo) -> bool {
        let is_named = |glob: &str| fnmatch(&glob.to_lowercase(), &repo.name.to_lowercase());
        self.repository_name.as_ref().is_some_and(|names| names.holds(is_named))
            || self.repository_id.as_ref().is_some_and(|it| it.repository_ids.contains(&repo.id.0))
    }

    pub(super) fn pick_ref(&self, repo: &Repo, name: &str) -> bool {
        let matches = |glob: &str| match glob {
            DEFAULT_BRANCH => name == branch_ref(&repo.settings.default_branch),
            _ => fnmatch(glob, name),
        };
        self.ref_name.as_ref().is_some_and(|refs| refs.holds(matches))
    }

    /// The ref patterns that could match nothing under `prefix`.
    pub(super) fn stray_patterns(&self, prefix: &str) -> Vec<&str> {
        let globs = self.ref_name.iter().flat_map(|it| it.include.iter().chain(&it.exclude));
        let fits = |glob: &str| {
            glob == ALL
                || glob.starts_with(prefix)
                || (glob == DEFAULT_BRANCH && prefix == "refs/heads/")
        };
        globs.map(String::as_str).filter(|glob| !fits(glob)).collect()
    }
}

/// Ruby's `File.fnmatch` with `FNM_PATHNAME`, as GitHub uses it: only `**/` crosses slashes, and braces are literal.
pub(super) fn fnmatch(pattern: &str, name: &str) -> bool {
    if !pattern.contains(['*', '?', '[']) {
        return pattern == name;
    }
    let part = |part: &str| match part {
        "**/" => part.to_owned(),
        _ => part.replace("**", "*").replace('{', "[{]").replace('}', "[}]"),
    };
    let glob: String = pattern.split_inclusive('/').map(part).collect();
    let glob = GlobBuilder::new(&glob).literal_separator(true).build();
    // A set reports a pattern that is too large to compile, where a lone matcher panics.
    let set = glob.and_then(|glob| globset::GlobSetBuilder::new().add(glob).build());
    set.is_ok_and(|set| set.is_match(name))
}

#[cfg(test)]
mod tests {
    use super::fnmatch;

    #[test]
    fn only_a_double_star_folder_crosses_slashes() {
        for (pattern, matched, missed) in [
            ("qa/*", "qa/a", "qa/a/b"),
            ("qa/**", "qa/a", "qa/a/b"),
            ("qa/**/*", "qa/a/b", "qb/a"),
            ("v[0-9]", "v1", "vx"),
            ("{a,b}*", "{a,b}c", "ac"),
        ] {
            assert!(fnmatch(pattern, matched) && !fnmatch(pattern, missed), "{pattern}");
        }
    }
}
