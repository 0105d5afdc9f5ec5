//! What the API says about itself.

use soundstage_world::World;

use crate::api::{Answer, Call, Media, Reply, Route, VERSIONS, route};
use crate::json::{Json, object};
use crate::urls::WEB;

pub(super) const ROUTES: &[Route] = &[
    route("meta/root", root),
    route("meta/get", overview),
    route("meta/get-all-versions", versions),
    route("meta/get-zen", zen),
];

const ENTRY_POINTS: &[(&str, &str)] = &[
    ("current_user_url", "user"),
    ("authorizations_url", "authorizations"),
    ("code_search_url", "search/code?q={query}{&page,per_page,sort,order}"),
    ("commit_search_url", "search/commits?q={query}{&page,per_page,sort,order}"),
    ("emails_url", "user/emails"),
    ("emojis_url", "emojis"),
    ("events_url", "events"),
    ("feeds_url", "feeds"),
    ("followers_url", "user/followers"),
    ("following_url", "user/following{/target}"),
    ("gists_url", "gists{/gist_id}"),
    ("issue_search_url", "search/issues?q={query}{&page,per_page,sort,order}"),
    ("issues_url", "issues"),
    ("keys_url", "user/keys"),
    ("label_search_url", "search/labels?q={query}&repository_id={repository_id}{&page,per_page}"),
    ("notifications_url", "notifications"),
    ("organization_url", "orgs/{org}"),
    ("organization_repositories_url", "orgs/{org}/repos{?type,page,per_page,sort}"),
    ("organization_teams_url", "orgs/{org}/teams"),
    ("public_gists_url", "gists/public"),
    ("rate_limit_url", "rate_limit"),
    ("repository_url", "repos/{owner}/{repo}"),
    ("repository_search_url", "search/repositories?q={query}{&page,per_page,sort,order}"),
    ("current_user_repositories_url", "user/repos{?type,page,per_page,sort}"),
    ("starred_url", "user/starred{/owner}{/repo}"),
    ("starred_gists_url", "gists/starred"),
    ("topic_search_url", "search/topics?q={query}{&page,per_page}"),
    ("user_url", "users/{user}"),
    ("user_organizations_url", "user/orgs"),
    ("user_repositories_url", "users/{user}/repos{?type,page,per_page,sort}"),
    ("user_search_url", "search/users?q={query}{&page,per_page,sort,order}"),
];

fn root(_: &mut World, call: &Call) -> Answer {
    let mut root = object! {
        "current_user_authorizations_html_url": format_args!("{WEB}/settings/connections/applications{{/client_id}}"),
    };
    for (member, template) in ENTRY_POINTS {
        root.insert(member, &format_args!("{}/{template}", call.base));
    }
    Ok(Reply::ok(root))
}

/// Everything is served from, and sent from, the loopback interface, and there is no SSH server.
fn overview(_: &mut World, _: &Call) -> Answer {
    let mut body =
        object! { "verifiable_password_authentication": false, "ssh_keys": Json::array([]) };
    for service in ["hooks", "web", "api", "git"] {
        body.insert(service, &["127.0.0.1/32"]);
    }
    Ok(Reply::ok(body))
}

fn versions(_: &mut World, _: &Call) -> Answer {
    Ok(Reply::ok(Json::of(&VERSIONS)))
}

/// Programs call this to see that the API answers. GitHub picks any of its sayings, so one of them will do.
fn zen(_: &mut World, _: &Call) -> Answer {
    let reply = Reply::media(Media::Json, "Keep it logically awesome.");
    Ok(reply
        .with_header("content-type", "text/plain;charset=utf-8")
        .with_header("x-github-media-type", "github.v3; format=json"))
}
