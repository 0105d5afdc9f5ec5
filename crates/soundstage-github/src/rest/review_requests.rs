//! Who is asked to review a pull request, by name or by CODEOWNERS.

use soundstage_world::{CodeOwnersError, ListChange, PullId, Reviewer, World};

use super::pulls::numbered;
use crate::api::{Answer, ApiError, Call, Reply, Route, route};
use crate::json::{Json, object};

pub(super) const ROUTES: &[Route] = &[
    route("pulls/list-requested-reviewers", list),
    route("pulls/request-reviewers", request),
    route("pulls/rerequest-reviewers", request_again),
    route("pulls/remove-requested-reviewers", remove),
    route("repos/codeowners-errors", code_owners_errors),
];

fn list(world: &mut World, call: &Call) -> Answer {
    let (users, teams) = call.view(world).requested_reviewers(numbered(world, call)?);
    Ok(Reply::ok(object! { "users": users, "teams": teams }))
}

fn request(world: &mut World, call: &Call) -> Answer {
    let (pull, reviewers) = given(world, call)?;
    world.request_reviews(call.actor, pull, ListChange::Add, &reviewers)?;
    Ok(Reply::created(call.view(world).pull(&world[pull])?))
}

fn request_again(world: &mut World, call: &Call) -> Answer {
    let (pull, reviewers) = given(world, call)?;
    world.request_reviews_again(call.actor, pull, &reviewers)?;
    Ok(Reply::created(call.view(world).pull(&world[pull])?))
}

fn remove(world: &mut World, call: &Call) -> Answer {
    let (pull, reviewers) = given(world, call)?;
    call.body.required::<Vec<&str>>("reviewers")?;
    world.request_reviews(call.actor, pull, ListChange::Remove, &reviewers)?;
    Ok(Reply::ok(call.view(world).pull(&world[pull])?))
}

fn given(world: &World, call: &Call) -> Result<(PullId, Vec<Reviewer>), ApiError> {
    let pull = numbered(world, call)?;
    let logins: Option<Vec<String>> = call.body.optional("reviewers")?;
    let slugs: Option<Vec<String>> = call.body.optional("team_reviewers")?;
    if logins.is_none() && slugs.is_none() {
        return Err(ApiError::missing("reviewers"));
    }
    let (logins, slugs) = (logins.unwrap_or_default(), slugs.unwrap_or_default());
    Ok((pull.id, world.reviewers_named(pull.base.repo, &logins, &slugs)?))
}

fn code_owners_errors(world: &mut World, call: &Call) -> Answer {
    let errors = world.code_owners_errors(call.actor, call.repo(world)?, call.query.get("ref"))?;
    let errors = errors.into_iter().map(|CodeOwnersError { path, line, column, source, kind }| {
        let indent = " ".repeat(column - 1);
        object! {
            "line": line,
            "column": column,
            "source": source,
            "kind": kind,
            "message": format_args!("{kind} on line {line}:\n\n  {source}\n  {indent}^"),
            "path": path,
        }
    });
    Ok(Reply::ok(object! { "errors": Json::array(errors) }))
}
