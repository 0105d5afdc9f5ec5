//! Forks.

use http::StatusCode;
use serde::Deserialize;
use soundstage_world::{Error, FieldCode, NewFork, World};

use crate::api::{Answer, Call, Reply, Route, route};

pub(super) const ROUTES: &[Route] =
    &[route("repos/create-fork", create), route("repos/list-forks", list)];

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Sort {
    Newest,
    Oldest,
    Stargazers,
    Watchers,
}

fn create(world: &mut World, call: &Call) -> Answer {
    let source = call.repo(world)?;
    let login = call.body.optional("organization")?.or(call.query.get("organization"));
    let organization = login.map(|login| world.organization(login).map(|org| org.id)).transpose();
    let new = NewFork {
        organization: organization
            .map_err(|_| Error::field("Fork", "organization", FieldCode::Invalid))?,
        name: call.body.optional::<String>("name")?.filter(|name| !name.is_empty()),
        default_branch_only: call.body.optional("default_branch_only")?.unwrap_or(false),
    };
    let fork = world.create_fork(call.actor, source, new)?;
    Ok(Reply::json(StatusCode::ACCEPTED, call.view(world).full_repository(fork)))
}

fn list(world: &mut World, call: &Call) -> Answer {
    let forks = world.forks(call.repo(world)?).rev();
    let mut forks: Vec<_> = forks.filter(|fork| world.role(call.actor, fork).is_some()).collect();
    match call.query.choice_or("sort", Sort::Newest) {
        Sort::Newest => {}
        Sort::Oldest => forks.reverse(),
        // REST's `watchers` is its old word for stars.
        Sort::Stargazers | Sort::Watchers => {
            forks.sort_by_key(|fork| std::cmp::Reverse(fork.stars.len()))
        }
    }
    Ok(call.page(forks).list(|fork| call.view(world).listed_repository(fork.id)))
}
