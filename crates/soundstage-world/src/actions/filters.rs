//! The `branches`, `tags`, `paths` and `types` under an event.

use regex::Regex;
use serde_json::Value;

use super::definition::texts;

/// What a `pull_request` without `types` listens for. Every other event takes all its actions.
pub(super) const USUAL_PULL_ACTIONS: [&str; 3] = ["opened", "synchronize", "reopened"];

pub(super) fn takes_action(event: &str, filters: &Value, action: Option<&str>) -> bool {
    let (types, Some(action)) = (texts(&filters["types"]), action) else { return true };
    match event {
        _ if !types.is_empty() => types.iter().any(|it| it == action),
        "pull_request" | "pull_request_target" => USUAL_PULL_ACTIONS.contains(&action),
        _ => true,
    }
}

/// Whether there is a filter of this kind, such as `tags` or `tags-ignore`.
pub(super) fn has(filters: &Value, kind: &str) -> bool {
    !filters[kind].is_null() || !filters[format!("{kind}-ignore")].is_null()
}

/// Whether one of the names gets through the filter of this kind, if there is one.
pub(super) fn takes(filters: &Value, kind: &str, names: &[impl AsRef<str>]) -> bool {
    let is_wanted = !filters[kind].is_null();
    let patterns = if is_wanted { &filters[kind] } else { &filters[format!("{kind}-ignore")] };
    let compile = |pattern: &String| match pattern.strip_prefix('!') {
        Some(pattern) => Some((regex(pattern)?, false)),
        None => Some((regex(pattern)?, true)),
    };
    let patterns: Vec<_> = texts(patterns).iter().filter_map(compile).collect();
    let is_listed = |name: &str| {
        patterns.iter().rfind(|(pattern, _)| pattern.is_match(name)).is_some_and(|(_, it)| *it)
    };
    !has(filters, kind) || names.iter().any(|name| is_listed(name.as_ref()) == is_wanted)
}

/// GitHub's patterns are not globs: `?` and `+` repeat the character before them.
pub(super) fn regex(pattern: &str) -> Option<Regex> {
    let (mut source, mut rest) = (String::new(), pattern);
    while let Some(next) = rest.chars().next() {
        let (piece, length) = match next {
            '*' if rest.starts_with("**/") => ("(?:.*/)?".to_owned(), 3),
            '*' if rest.starts_with("**") => (".*".to_owned(), 2),
            '*' => ("[^/]*".to_owned(), 1),
            '?' | '+' => (next.to_string(), 1),
            '[' => rest.find(']').map(|end| (rest[..=end].to_owned(), end + 1))?,
            '\\' => {
                let plain = rest[1..].chars().next()?;
                (regex::escape(&plain.to_string()), 1 + plain.len_utf8())
            }
            _ => (regex::escape(&next.to_string()), next.len_utf8()),
        };
        source.push_str(&piece);
        rest = &rest[length..];
    }
    Regex::new(&format!("^(?:{source})$")).ok()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn patterns_match_as_github_documents() {
        for (patterns, name, is_taken) in [
            (json!("feature/*"), "feature/a/b", false),
            (json!("feature/**"), "feature/a/b", true),
            (json!("v[12].[0-9]+.[0-9]+"), "v1.10.1", true),
            (json!("*.jsx?"), "page.js", true),
            (json!("**/docs/**"), "docs/a.md", true),
            (json!("**.js"), "src/app.js", true),
            (json!(["*.md", "!README.md"]), "README.md", false),
            (json!(["*.md", "!README.md", "README*"]), "README.md", true),
        ] {
            assert_eq!(
                takes(&json!({"paths": patterns}), "paths", &[name]),
                is_taken,
                "{patterns}"
            );
        }
        let ignoring = json!({"paths-ignore": ["docs/**"]});
        assert!(
            takes(&ignoring, "paths", &["docs/a", "b"]) && !takes(&ignoring, "paths", &["docs/a"])
        );
    }
}
