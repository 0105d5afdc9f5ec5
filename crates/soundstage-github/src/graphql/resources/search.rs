//! `Query.search`.

use soundstage_world::{Error as Refusal, SEARCH_LIMIT, Search, Syntax};

use super::Query;
use crate::graphql::engine::{Error, ErrorKind, Field, Output, Registry, Resolved};

const COUNTS: [&str; 6] =
    ["codeCount", "discussionCount", "issueCount", "repositoryCount", "userCount", "wikiCount"];

pub(super) fn register(r: &mut Registry) {
    r.fields::<Query>(&["Query"], &[("search", |_, f| search(f))]);
}

fn search(f: &Field) -> Resolved {
    let (world, actor, kind) = (f.world, f.actor, f.arg("type").text());
    let syntax = if kind == "ISSUE_ADVANCED" { Syntax::Advanced } else { Syntax::Classic };
    let search = Search { query: f.arg("query").text(), syntax, ..Search::default() };
    let (count, operation, found) = match kind {
        "ISSUE" | "ISSUE_ADVANCED" => (
            "issueCount",
            "search/issues-and-pull-requests",
            ids(world.search_issues(actor, search), |it| it.id),
        ),
        "DISCUSSION" => (
            "discussionCount",
            "Query.search",
            ids(world.search_discussions(actor, search), |it| it.id),
        ),
        "REPOSITORY" => {
            ("repositoryCount", "search/repos", ids(world.search_repos(actor, search), |it| it.id))
        }
        "USER" => {
            ("userCount", "search/users", ids(world.search_accounts(actor, search), |it| it.id))
        }
        _ => return Err(f.unsupported(&format!("type: {kind}"))),
    };
    let found = match found {
        Ok(found) => found,
        Err(refusal @ Refusal::Unimplemented(_)) => {
            return Err(Error::new(
                ErrorKind::Unimplemented(operation.into()),
                refusal.to_string(),
            ));
        }
        Err(refusal) => return Err(refusal.into()),
    };
    let total = found.len();
    let mut page = f.connection(found.into_iter().take(SEARCH_LIMIT))?;
    if let Output::Record(fields) = &mut page {
        fields.extend(COUNTS.map(|name| (name, if name == count { total } else { 0 }.into())));
        fields.push(("issueSearchType", (count == "issueCount").then_some("LEXICAL").into()));
        fields.push(("lexicalFallbackReason", Output::NULL));
    }
    Ok(page)
}

fn ids<T, I: Into<Output>>(
    found: Result<Vec<&T>, Refusal>,
    id: fn(&T) -> I,
) -> Result<Vec<Output>, Refusal> {
    Ok(matching(found)?.into_iter().map(|row| id(row).into()).collect())
}

/// Where REST refuses a query, GraphQL finds nothing.
pub(super) fn matching<T>(found: Result<Vec<T>, Refusal>) -> Result<Vec<T>, Refusal> {
    if matches!(found, Err(Refusal::Validation(_))) { Ok(Vec::new()) } else { found }
}
