//! Pull requests.

use http::StatusCode;
use jiff::SignedDuration;
use soundstage_world::{
    Direction, IssueFilter, IssueSort, MergeRequest, NewPull, Pull, PullFilter, PullUpdate,
    UpdateMethod, World,
};

use super::issues::state_filter;
use crate::api::{Answer, ApiError, Call, Media, Reply, Route, route};
use crate::json::object;

pub(super) const ROUTES: &[Route] = &[
    route("pulls/list", list),
    route("pulls/get", get),
    route("pulls/create", create),
    route("pulls/update", update),
    route("pulls/update-branch", update_branch),
    route("repos/list-pull-requests-associated-with-commit", list_for_commit),
    route("pulls/list-files", list_files),
    route("pulls/list-commits", list_commits),
    route("pulls/check-if-merged", check_if_merged),
    route("pulls/merge", merge),
];

/// GitHub lists no more of a pull request's files and commits than these.
const MAX_FILES: usize = 3000;
const MAX_COMMITS: usize = 250;

/// A long-running pull request is older than this, and has changed within it.
const MONTH: SignedDuration = SignedDuration::from_hours(30 * 24);

fn list(world: &mut World, call: &Call) -> Answer {
    let repo = call.repo(world)?;
    let (sort, direction) = match call.query.get("sort") {
        Some("updated") => (IssueSort::Updated, Direction::Asc),
        Some("popularity") => (IssueSort::Comments, Direction::Asc),
        Some("long-running") => (IssueSort::Created, Direction::Asc),
        _ => (IssueSort::Created, Direction::Desc),
    };
    let direction = call.query.choice_or("direction", direction);
    // GitHub ignores a head that does not name its owner.
    let (head_owner, head_branch) =
        call.query.get("head").and_then(|head| head.split_once(':')).unzip();
    let filter = PullFilter {
        issue: IssueFilter {
            state: state_filter(call)?,
            sort,
            direction,
            ..IssueFilter::default()
        },
        head_owner: head_owner.map(str::to_owned),
        head_branch: head_branch.map(str::to_owned),
        base: call.query.text("base"),
    };
    let mut pulls = world.pulls(call.actor, repo, &filter)?;
    if call.query.get("sort") == Some("long-running") {
        let is_old = |time| world.now().duration_since(time) > MONTH;
        let running: Vec<_> = pulls
            .filter(|pull| {
                is_old(world[pull.issue].created_at) && !is_old(world[pull.issue].updated_at)
            })
            .collect();
        pulls = Box::new(running.into_iter());
    }
    call.page(pulls).try_list(|pull| call.view(world).pull(pull))
}

fn list_for_commit(world: &mut World, call: &Call) -> Answer {
    let repo = call.repo(world)?;
    let commit = world.commit(call.actor, repo, call.param("commit_sha"))?;
    let pulls = world.pulls_with_commit(call.actor, repo, commit.sha)?;
    call.page(pulls).try_list(|pull| call.view(world).pull(pull))
}

fn update_branch(world: &mut World, call: &Call) -> Answer {
    let (pull, expected) = (numbered(world, call)?.id, call.body.optional("expected_head_sha")?);
    world.update_pull_branch(call.actor, pull, UpdateMethod::Merge, expected)?;
    let (_, page) = call.view(world).issue_urls(&world[world[pull].issue]);
    let body = object! { "message": "Updating pull request branch.", "url": page };
    Ok(Reply::json(StatusCode::ACCEPTED, body))
}

fn get(world: &mut World, call: &Call) -> Answer {
    let pull = numbered(world, call)?;
    Ok(match call.media {
        Media::Diff => Reply::media(Media::Diff, world.pull_diff(pull)?),
        Media::Patch => Reply::media(
            Media::Patch,
            world[pull.base.repo].git.format_patch(&world.pull_commits(pull)?)?,
        ),
        _ => Reply::ok(call.view(world).full_pull(pull)?),
    })
}

fn create(world: &mut World, call: &Call) -> Answer {
    let repo = call.repo(world)?;
    let new = NewPull {
        head: call.body.required("head")?,
        head_repo: call.body.optional("head_repo")?,
        base: call.body.required("base")?,
        issue: call.body.optional("issue")?,
        title: call.body.optional("title")?.unwrap_or_default(),
        body: call.body.optional("body")?,
        draft: call.body.optional("draft")?.unwrap_or(false),
        maintainer_can_modify: call.body.optional("maintainer_can_modify")?.unwrap_or(true),
    };
    let pull = world.create_pull(call.actor, repo, new)?;
    Ok(Reply::created(call.view(world).full_pull(&world[pull])?))
}

fn update(world: &mut World, call: &Call) -> Answer {
    let repo = call.repo(world)?;
    let update = PullUpdate {
        title: call.body.optional("title")?,
        body: call.body.clearable("body")?,
        state: call.body.optional("state")?,
        base: call.body.optional("base")?,
        maintainer_can_modify: call.body.optional("maintainer_can_modify")?,
    };
    let pull = world.update_pull(call.actor, repo, call.number("pull_number")?, update)?;
    Ok(Reply::ok(call.view(world).full_pull(&world[pull])?))
}

fn list_files(world: &mut World, call: &Call) -> Answer {
    let pull = numbered(world, call)?;
    let page = call.page(world.pull_files(pull)?.into_iter().take(MAX_FILES));
    Ok(page.list(|file| call.view(world).file_diff(pull.base.repo, pull.head.sha, &file)))
}

fn list_commits(world: &mut World, call: &Call) -> Answer {
    let pull = numbered(world, call)?;
    let page = call.page(world.pull_commits(pull)?.into_iter().take(MAX_COMMITS));
    page.try_list(|sha| call.view(world).commit(pull.base.repo, sha))
}

fn check_if_merged(world: &mut World, call: &Call) -> Answer {
    Reply::whether(numbered(world, call)?.merge.is_some())
}

fn merge(world: &mut World, call: &Call) -> Answer {
    let repo = call.repo(world)?;
    let request = MergeRequest {
        method: call.body.optional("merge_method")?.unwrap_or_default(),
        title: call.body.optional("commit_title")?,
        message: call.body.optional("commit_message")?,
        sha: call.body.optional("sha")?,
        author_email: None,
    };
    let sha = world.merge_pull(call.actor, repo, call.number("pull_number")?, request)?;
    Ok(Reply::ok(
        object! { "sha": sha.to_string(), "merged": true, "message": "Pull Request successfully merged" },
    ))
}

/// The pull request that the path names.
pub(super) fn numbered<'a>(world: &'a World, call: &Call) -> Result<&'a Pull, ApiError> {
    Ok(world.pull(call.actor, call.repo(world)?, call.number("pull_number")?)?)
}
