//! `Query.resource`: the object whose page has a URL.

use super::Query;
use crate::graphql::engine::{Field, Output, Registry, Resolved, ok};
use crate::urls::WEB;

pub(super) fn register(r: &mut Registry) {
    r.fields::<Query>(&["Query"], &[("resource", |_, f| resource(f))]);
}

fn resource(f: &Field) -> Resolved {
    let (world, url) = (f.world, f.arg("url").text());
    let page = url.split(['?', '#']).next().unwrap_or(url);
    let Some(path) = page.strip_prefix(WEB).unwrap_or(page).strip_prefix('/') else {
        return Ok(Output::NULL);
    };
    let repo = |owner, name| world.repo(f.actor, owner, name).ok().map(|repo| repo.id);
    match path.trim_end_matches('/').split('/').collect::<Vec<_>>()[..] {
        [login] => ok(world.account(login).ok().map(|account| account.id)),
        [owner, name] => ok(repo(owner, name)),
        [owner, name, "issues" | "pull", number] => {
            let place = repo(owner, name).zip(number.parse().ok());
            let issue = place.and_then(|(repo, number)| world.issue(f.actor, repo, number).ok());
            ok(issue.map(|issue| issue.id))
        }
        _ => Err(f.unsupported("url")),
    }
}
