//! Search.

use soundstage_world::{
    Direction, Error, FieldCode, FoundFile, RepoId, Result, SEARCH_LIMIT, Search, Syntax, World,
};

use crate::api::{Answer, ApiError, Call, Media, Route, route};
use crate::json::{Json, NULL, object};
use crate::render::View;
use crate::urls;

pub(super) const ROUTES: &[Route] = &[
    route("search/code", code),
    route("search/commits", commits),
    route("search/issues-and-pull-requests", issues),
    route("search/labels", labels),
    route("search/repos", repos),
    route("search/topics", topics),
    route("search/users", users),
];

/// GitHub shows at most two fragments of a file.
const FRAGMENTS: usize = 2;

fn issues(world: &mut World, call: &Call) -> Answer {
    if let Some(kind) = call.query.get("search_type").filter(|kind| *kind != "lexical") {
        return Err(ApiError::unimplemented(format!("`search_type={kind}`")));
    }
    let advanced = call.query.get("advanced_search") == Some("true");
    let syntax = if advanced { Syntax::Advanced } else { Syntax::Classic };
    let found = world.search_issues(call.actor, Search { syntax, ..search(call) })?;
    results_with(Some("lexical"), call, &found, |issue| Ok(call.view(world).issue(issue)))
}

fn repos(world: &mut World, call: &Call) -> Answer {
    let found = world.search_repos(call.actor, search(call))?;
    results(call, &found, |repo| Ok(call.view(world).listed_repository(repo.id)))
}

fn users(world: &mut World, call: &Call) -> Answer {
    let found = world.search_accounts(call.actor, search(call))?;
    results(call, &found, |account| Ok(call.view(world).user(account.id)))
}

fn topics(world: &mut World, call: &Call) -> Answer {
    results(call, &world.search_topics(call.actor, search(call))?, |topic| {
        let mut json = object! {
            "name": topic.name,
            "repository_count": topic.repos,
            "created_at": topic.created_at,
            "updated_at": topic.created_at,
            "featured": false,
            "curated": false,
        };
        for curated in
            ["display_name", "short_description", "description", "created_by", "released"]
        {
            json.insert(curated, &NULL);
        }
        Ok(json)
    })
}

fn labels(world: &mut World, call: &Call) -> Answer {
    let repo = call.query.number("repository_id");
    let repo = repo.ok_or_else(|| Error::field("Search", "repository_id", FieldCode::Missing))?;
    let found = world.search_labels(call.actor, RepoId(repo), search(call))?;
    results(call, &found, |label| Ok(call.view(world).label(label)))
}

fn commits(world: &mut World, call: &Call) -> Answer {
    let view = call.view(world);
    results(call, &world.search_commits(call.actor, search(call))?, |found| {
        let commit = view.commit(found.repo, found.commit.sha)?;
        Ok(object! { ..commit, "repository": view.minimal_repository(found.repo) })
    })
}

fn code(world: &mut World, call: &Call) -> Answer {
    let found = world.search_code(call.actor, search(call))?;
    results(call, &found, |found| Ok(file(call.view(world), found, call.media)))
}

fn file(view: View, found: &FoundFile, media: Media) -> Json {
    let FoundFile { repo, commit, entry, .. } = found;
    let ((api, page), path) = (view.repo_urls(*repo), urls::path(&entry.path));
    let url = format!("{api}/contents/{path}?ref={commit}");
    let fragments = found.fragments().take(FRAGMENTS).map(|(line, ranges)| {
        let matches = ranges.into_iter().map(|range| {
            object! { "indices": [range.start, range.end], "text": line[range] }
        });
        object! {
            "object_url": url,
            "object_type": "FileContent",
            "property": "content",
            "fragment": line,
            "matches": Json::array(matches),
        }
    });
    let mut json = object! {
        "name": entry.name(),
        "path": entry.path,
        "sha": entry.sha.to_string(),
        "url": url,
        "git_url": format_args!("{api}/git/blobs/{}", entry.sha),
        "html_url": format_args!("{page}/blob/{commit}/{path}"),
        "repository": view.minimal_repository(*repo),
    };
    json.insert_some("text_matches", (media == Media::TextMatch).then(|| Json::array(fragments)));
    json
}

fn search<'a>(call: &'a Call) -> Search<'a> {
    Search {
        query: call.query.get("q").unwrap_or_default(),
        sort: call.query.get("sort"),
        direction: call.query.choice_or("order", Direction::Desc),
        syntax: Syntax::Classic,
    }
}

fn results<T>(call: &Call, found: &[T], render: impl Fn(&T) -> Result<Json>) -> Answer {
    results_with(None, call, found, render)
}

/// The search's type comes last, because Octokit's paginator takes the first member that it does not know for the list.
fn results_with<T>(
    search_type: Option<&str>,
    call: &Call,
    found: &[T],
    render: impl Fn(&T) -> Result<Json>,
) -> Answer {
    let skipped = call.query.number("page").unwrap_or(1).saturating_sub(1);
    if skipped.saturating_mul(call.per_page() as u64) >= SEARCH_LIMIT as u64 {
        return Err(ApiError::new(422, "Only the first 1000 search results are available"));
    }
    let page = call.page(found.iter().take(SEARCH_LIMIT));
    // GitHub gives every result the same score.
    let items = page.items.iter().map(|item| Ok(object! { ..render(item)?, "score": 1.0 }));
    let mut json = object! {
        "total_count": found.len(),
        "incomplete_results": false,
        "items": Json::array(items.collect::<Result<Vec<_>>>()?),
    };
    json.insert_some("search_type", search_type);
    Ok(page.reply(json))
}
