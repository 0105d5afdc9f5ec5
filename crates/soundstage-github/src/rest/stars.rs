//! Starring and watching.

use serde::Deserialize;
use soundstage_world::{AccountId, Direction, RepoId, Watching, World};

use crate::api::{Answer, ApiError, Call, Media, Reply, Route, route};
use crate::json::{NULL, object};

pub(super) const ROUTES: &[Route] = &[
    route("activity/list-stargazers-for-repo", stargazers),
    route("activity/get-stargazer-count-for-repo", count),
    route("activity/list-repos-starred-by-authenticated-user", starred),
    route("activity/list-repos-starred-by-user", starred),
    route("activity/check-repo-is-starred-by-authenticated-user", check),
    route("activity/star-repo-for-authenticated-user", |world, call| star(world, call, true)),
    route("activity/unstar-repo-for-authenticated-user", |world, call| star(world, call, false)),
    route("activity/list-watchers-for-repo", watchers),
    route("activity/list-watched-repos-for-authenticated-user", watched),
    route("activity/list-repos-watched-by-user", watched),
    route("activity/get-repo-subscription", get_subscription),
    route("activity/set-repo-subscription", subscribe),
    route("activity/delete-repo-subscription", unsubscribe),
];

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Sort {
    Created,
    Updated,
}

/// The user in the path, or else the caller.
fn user(world: &World, call: &Call) -> soundstage_world::Result<AccountId> {
    call.optional_param("username")
        .map_or_else(|| call.actor.signed_in(), |login| Ok(world.account(login)?.id))
}

fn stargazers(world: &mut World, call: &Call) -> Answer {
    Ok(call.page(&world[call.repo(world)?].stars).list(|(by, at)| {
        let user = call.view(world).user(*by);
        if call.media == Media::Star {
            object! { "starred_at": at, "user": user }
        } else {
            user
        }
    }))
}

fn count(world: &mut World, call: &Call) -> Answer {
    Ok(Reply::ok(object! { "count": world[call.repo(world)?].stars.len() }))
}

fn starred(world: &mut World, call: &Call) -> Answer {
    let user = user(world, call)?;
    let mut stars: Vec<_> =
        world.repos(call.actor).filter_map(|repo| Some((repo, repo.starred_at(user)?))).collect();
    let sort = call.query.choice_or("sort", Sort::Created);
    call.query.sort(&mut stars, Direction::Desc, |(repo, at)| match sort {
        Sort::Created => (*at, repo.id),
        Sort::Updated => (repo.pushed_at, repo.id),
    });
    Ok(call.page(stars).list(|(repo, at)| {
        let repo = call.view(world).listed_repository(repo.id);
        if call.media == Media::Star {
            object! { "starred_at": at, "repo": repo }
        } else {
            repo
        }
    }))
}

fn check(world: &mut World, call: &Call) -> Answer {
    let user = call.actor.signed_in()?;
    Reply::whether(world[call.repo(world)?].starred_at(user).is_some())
}

fn star(world: &mut World, call: &Call, starred: bool) -> Answer {
    world.set_star(call.actor, call.repo(world)?, starred)?;
    Ok(Reply::no_content())
}

fn watchers(world: &mut World, call: &Call) -> Answer {
    Ok(call.page(world[call.repo(world)?].watchers()).list(|user| call.view(world).user(user)))
}

fn watched(world: &mut World, call: &Call) -> Answer {
    let user = user(world, call)?;
    let repos = world.repos(call.actor).filter(|repo| repo.watching(user) == Watching::All);
    Ok(call.page(repos).list(|repo| call.view(world).listed_repository(repo.id)))
}

fn get_subscription(world: &mut World, call: &Call) -> Answer {
    let (user, repo) = (call.actor.signed_in()?, call.repo(world)?);
    if world[repo].watching(user) == Watching::Participating {
        return Err(ApiError::not_found());
    }
    subscription(world, call, repo)
}

fn subscribe(world: &mut World, call: &Call) -> Answer {
    let repo = call.repo(world)?;
    let watching = match (call.body.optional("ignored")?, call.body.optional("subscribed")?) {
        (Some(true), _) => Watching::Ignoring,
        (_, Some(false)) => Watching::Participating,
        _ => Watching::All,
    };
    world.set_watching(call.actor, repo, watching)?;
    subscription(world, call, repo)
}

fn unsubscribe(world: &mut World, call: &Call) -> Answer {
    world.set_watching(call.actor, call.repo(world)?, Watching::Participating)?;
    Ok(Reply::no_content())
}

fn subscription(world: &World, call: &Call, repo: RepoId) -> Answer {
    let (user, (url, _)) = (call.actor.signed_in()?, call.view(world).repo_urls(repo));
    let watching = world[repo].watching(user);
    Ok(Reply::ok(object! {
        "subscribed": watching == Watching::All,
        "ignored": watching == Watching::Ignoring,
        "reason": NULL,
        "created_at": world[repo].subscriptions.get(&user).map_or(world.now(), |it| it.created_at),
        "url": format_args!("{url}/subscription"),
        "repository_url": url,
    }))
}
