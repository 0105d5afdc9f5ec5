//! Keeps the harness's writes inside the scratch repository.

use http::Method;
use percent_encoding::percent_decode_str;
use serde_json::Value;

use super::access::Access;

/// Below a repository's path, but they make or move another.
const OUTWARD: [&str; 3] = ["forks", "generate", "transfer"];

/// Whether a call changes nothing. The word `mutation` anywhere in a GraphQL document counts against it.
pub(super) fn only_reads(
    access: &Access,
    method: &Method,
    url: &str,
    body: Option<&Value>,
) -> bool {
    let is_query =
        |text: &str| !text.split(|c: char| !c.is_ascii_alphabetic()).any(|word| word == "mutation");
    matches!(*method, Method::GET | Method::HEAD)
        || (url == access.graphql()
            && body.and_then(|body| body["query"].as_str()).is_some_and(is_query))
}

/// Judges a write by its URL as written, before anything resolves a `..` in it.
pub(super) fn admit_write(access: &Access, method: &Method, url: &str) -> Result<(), String> {
    let repo = &access.repo;
    if url == access.graphql() {
        return Err(format!(
            "refused a GraphQL mutation, since nothing shows that it stays in {repo}; use REST"
        ));
    }
    let path = url.split(['?', '#']).next().unwrap_or_default();
    let own = format!("{}/repos/{repo}", access.api).to_ascii_lowercase();
    let is_inside = path.to_ascii_lowercase().strip_prefix(&own).is_some_and(|below| {
        let decoded = percent_decode_str(below).decode_utf8_lossy();
        let segments: Vec<&str> =
            decoded.split(['/', '\\']).map(str::trim).filter(|it| !it.is_empty()).collect();
        (below.is_empty() || below.starts_with('/'))
            && !decoded.contains(char::is_control)
            && !segments.iter().any(|segment| matches!(*segment, "." | ".."))
            && segments.first().map_or(method == Method::PATCH, |first| !OUTWARD.contains(first))
    });
    if is_inside {
        return Ok(());
    }
    let shown = path.strip_prefix(&access.api).unwrap_or(path);
    Err(format!("refused {method} {shown}: in live mode the harness writes only inside {repo}"))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::super::access::Token;
    use super::*;

    #[test]
    fn only_writes_inside_the_repository_pass() {
        let access = Access {
            api: "https://example.test/api/v3".into(),
            web: "https://example.test".into(),
            repo: "ann/scratch".into(),
            token: Token(String::new()),
        };
        let admits = |request: &str| {
            let (method, path) = request.split_once(' ').unwrap();
            admit_write(&access, &method.parse().unwrap(), &format!("{}{path}", access.api)).is_ok()
        };
        assert!(admits("POST /repos/Ann/Scratch/issues") && admits("PATCH /repos/ann/scratch"));
        for request in [
            "POST /repos/ann/scratch2/issues",
            "POST /repos/ann/scratch/../other/issues",
            "DELETE /repos/ann/scratch/labels/%2e%2E",
            "DELETE /repos/ann/scratch/?x=1",
            "POST /repos/ann/scratch/forks",
            "POST /user/repos",
        ] {
            assert!(!admits(request), "{request}");
        }
        let reads = |query| {
            let url = "https://example.test/api/graphql";
            only_reads(&access, &Method::POST, url, Some(&json!({"query": query})))
        };
        assert!(reads("{viewer {login}}") && !reads("query A {a} mutation{b}"));
    }
}
