//! Finds the operation that a method and path name.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::LazyLock;

use percent_encoding::percent_decode_str;

use super::operations::{self, OPERATIONS, Operation};
use super::route::Handler;
use crate::rest::RESOURCES;

/// Paths that GitHub serves and clients use, but that its description leaves out, with the operation that answers.
const UNDOCUMENTED: &[(&str, &str)] =
    &[("git/get-ref", "/repos/{owner}/{repo}/git/refs/{prefix*}")];

/// Deeper than any real path; it bounds the search among templates that take several segments.
const MAX_SEGMENTS: usize = 256;

/// An operation that GitHub has, as one request names it.
pub(crate) struct Match {
    pub(crate) operation: &'static Operation,
    /// None where the local GitHub lacks the operation.
    pub(crate) handler: Option<Handler>,
    /// Percent-decoded, by their names in the template. `/repositories/{id}` gives `repository_id`.
    pub(crate) params: Vec<(&'static str, String)>,
}

/// One segment of the tree of templates.
#[derive(Default)]
struct Node {
    literals: Vec<(&'static str, Node)>,
    one: Option<Box<Node>>,
    several: Option<Box<Node>>,
    endpoints: Vec<Endpoint>,
}

struct Endpoint {
    operation: &'static Operation,
    template: &'static str,
    handler: Option<Handler>,
}

static ROOT: LazyLock<Node> = LazyLock::new(|| {
    let handlers: HashMap<_, _> =
        RESOURCES.iter().copied().flatten().map(|route| (route.id, route.handler)).collect();
    let documented = OPERATIONS.iter().map(|operation| (operation, operation.path));
    let undocumented =
        UNDOCUMENTED.iter().filter_map(|(id, path)| Some((operations::find(id)?, *path)));
    let mut root = Node::default();
    // `{base}...{head}` is a second spelling of `{basehead*}`, which answers for both.
    for (operation, template) in
        documented.chain(undocumented).filter(|(_, template)| !template.contains("..."))
    {
        let node = template.split('/').skip(1).fold(&mut root, Node::child);
        node.endpoints.push(Endpoint {
            operation,
            template,
            handler: handlers.get(operation.id).copied(),
        });
    }
    root
});

/// None where GitHub has no such route.
pub(crate) fn find(method: &str, path: &str) -> Option<Match> {
    let method = match method {
        "HEAD" => "GET",
        // GitHub takes POST for PATCH here, and gh relies on it.
        "POST" if path.strip_prefix("/gists/").is_some_and(|id| !id.contains('/')) => "PATCH",
        method => method,
    };
    let mut segments: Vec<&str> = path.strip_prefix('/')?.split('/').collect();
    if segments.len() > MAX_SEGMENTS {
        return None;
    }
    let mut params = Vec::new();
    // Everything under /repos/{owner}/{repo} is also under /repositories/{id}.
    if let ["repositories", id, ..] = segments[..] {
        params.push(("repository_id", id.to_owned()));
        segments.splice(..2, ["repos", "-", "-"]);
    }
    // A team's own `url` has this form, and so has everything under it.
    if let ["organizations", org, "team", team, ..] = segments[..] {
        params.extend([("org_id", org.to_owned()), ("team_id", team.to_owned())]);
        segments.splice(..4, ["orgs", "-", "teams", "-"]);
    }
    let mut values = Vec::new();
    let endpoint = ROOT.find(method, &segments, &mut values)?;
    let names = endpoint.template.split('/').filter_map(|segment| segment.strip_prefix('{'));
    for (name, value) in names.zip(values) {
        let value = percent_decode_str(&value.join("/")).decode_utf8().map(Cow::into_owned).ok()?;
        params.push((name.trim_end_matches(['*', '}']), value));
    }
    Some(Match { operation: endpoint.operation, handler: endpoint.handler, params })
}

impl Node {
    fn child(&mut self, segment: &'static str) -> &mut Node {
        if segment.ends_with("*}") {
            return self.several.get_or_insert_default();
        }
        if segment.ends_with('}') {
            return self.one.get_or_insert_default();
        }
        let index =
            self.literals.iter().position(|(literal, _)| *literal == segment).unwrap_or_else(
                || {
                    self.literals.push((segment, Node::default()));
                    self.literals.len() - 1
                },
            );
        &mut self.literals[index].1
    }

    /// Prefers a literal, then one segment, then the fewest segments, so that `branches/a/b/protection` is the
    /// protection of `a/b`. Several segments may be none at the end of a path: `contents` is the top folder.
    fn find<'p>(
        &self,
        method: &str,
        rest: &'p [&'p str],
        values: &mut Vec<&'p [&'p str]>,
    ) -> Option<&Endpoint> {
        let Some((first, after)) = rest.split_first() else {
            let here = self.endpoints.iter().find(|endpoint| endpoint.operation.method == method);
            return here.or_else(|| self.several.as_ref()?.take(0, method, rest, values));
        };
        let literal = self.literals.iter().find(|(literal, _)| literal == first);
        literal
            .and_then(|(_, node)| node.find(method, after, values))
            .or_else(|| {
                self.one.as_ref().filter(|_| !first.is_empty())?.take(1, method, rest, values)
            })
            .or_else(|| {
                (1..=rest.len())
                    .find_map(|count| self.several.as_ref()?.take(count, method, rest, values))
            })
    }

    /// Tries this node with the next `count` segments as its parameter.
    fn take<'p>(
        &self,
        count: usize,
        method: &str,
        rest: &'p [&'p str],
        values: &mut Vec<&'p [&'p str]>,
    ) -> Option<&Endpoint> {
        let (value, after) = rest.split_at(count);
        values.push(value);
        let found = self.find(method, after, values);
        if found.is_none() {
            values.pop();
        }
        found
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn last_param(path: &str) -> Option<(&'static str, String)> {
        find("GET", path).map(|mut found| (found.operation.id, found.params.pop().unwrap().1))
    }

    #[test]
    fn every_operation_is_found_by_its_own_path() {
        for operation in OPERATIONS.iter().filter(|operation| !operation.path.contains("...")) {
            let segments = operation
                .path
                .split('/')
                .map(|segment| if segment.ends_with('}') { "7" } else { segment });
            let found = find(operation.method, &segments.collect::<Vec<_>>().join("/"));
            assert_eq!(found.map(|found| found.operation.id), Some(operation.id));
        }
    }

    #[test]
    fn every_route_names_one_of_githubs_operations_once() {
        let mut seen = std::collections::HashSet::new();
        for route in RESOURCES.iter().copied().flatten() {
            assert!(operations::find(route.id).is_some(), "GitHub has no operation {}", route.id);
            assert!(seen.insert(route.id), "{} is declared twice", route.id);
        }
    }

    #[test]
    fn refs_and_paths_hold_slashes_plain_or_encoded() {
        for (path, id, value) in [
            ("/repos/o/r/git/ref/heads/a/b", "git/get-ref", "heads/a/b"),
            ("/repos/o/r/git/ref/heads%2Fa%2Fb", "git/get-ref", "heads/a/b"),
            ("/repos/o/r/branches/a/b/protection", "repos/get-branch-protection", "a/b"),
            ("/repos/o/r/contents", "repos/get-content", ""),
            ("/repositories/7/contents/", "repos/get-content", ""),
        ] {
            assert_eq!(last_param(path), Some((id, value.to_owned())), "{path}");
        }
    }

    #[test]
    fn what_github_lacks_is_not_found() {
        for path in ["/nope", "/repos/o/r/issues/", "/repos//r", "/repos/o/r/contents/%FF"] {
            assert_eq!(last_param(path), None, "{path}");
        }
    }
}
