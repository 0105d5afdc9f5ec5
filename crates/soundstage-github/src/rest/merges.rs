//! Merging and renaming branches.

use soundstage_world::{CatchUp, World};

use crate::api::{Answer, Call, Reply, Route, route};
use crate::json::object;

pub(super) const ROUTES: &[Route] = &[
    route("repos/merge", merge),
    route("repos/merge-upstream", merge_upstream),
    route("repos/rename-branch", rename),
];

fn merge(world: &mut World, call: &Call) -> Answer {
    let (repo, base, head) =
        (call.repo(world)?, call.body.required("base")?, call.body.required("head")?);
    Ok(
        match world.merge_branch(
            call.actor,
            repo,
            base,
            head,
            call.body.optional("commit_message")?,
        )? {
            Some(commit) => Reply::created(call.view(world).commit(repo, commit)?),
            None => Reply::no_content(),
        },
    )
}

fn merge_upstream(world: &mut World, call: &Call) -> Answer {
    let (how, upstream) =
        world.merge_upstream(call.actor, call.repo(world)?, call.body.required("branch")?)?;
    let message = match how {
        CatchUp::None => "This branch is not behind the upstream",
        CatchUp::FastForward => "Successfully fetched and fast-forwarded from upstream",
        CatchUp::Merge => "Successfully fetched and merged from upstream",
    };
    Ok(Reply::ok(
        object! { "message": format_args!("{message} {upstream}."), "merge_type": how, "base_branch": upstream },
    ))
}

fn rename(world: &mut World, call: &Call) -> Answer {
    let (repo, name) = (call.repo(world)?, call.body.required("new_name")?);
    let tip = world.rename_branch(call.actor, repo, call.param("branch"), name)?;
    Ok(Reply::created(call.view(world).full_branch(repo, name, tip)?))
}
