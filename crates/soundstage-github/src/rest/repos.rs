//! Creating, reading, editing and deleting a repository.

use serde::Deserialize;
use soundstage_world::{AccountId, NewRepo, RepoSettings, World};

use crate::api::{Answer, ApiError, Call, Reply, Route, route};

pub(super) const ROUTES: &[Route] = &[
    route("repos/get", get),
    route("repos/create-for-authenticated-user", create_for_user),
    route("repos/create-in-org", create_in_org),
    route("repos/update", update),
    route("repos/delete", delete),
];

/// Settings that GitHub has and the world does not keep.
const UNSUPPORTED: &[&str] = &[
    "custom_properties",
    "gitignore_template",
    "license_template",
    "security_and_analysis",
    "team_id",
    "pull_request_creation_policy",
];

#[derive(PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Visibility {
    Public,
    Private,
}

fn get(world: &mut World, call: &Call) -> Answer {
    Ok(Reply::ok(call.view(world).full_repository(call.repo(world)?)))
}

fn create_for_user(world: &mut World, call: &Call) -> Answer {
    create(world, call, call.actor.signed_in()?)
}

fn create_in_org(world: &mut World, call: &Call) -> Answer {
    let org = world.organization(call.param("org"))?.id;
    create(world, call, org)
}

fn create(world: &mut World, call: &Call, owner: AccountId) -> Answer {
    let new = NewRepo {
        name: call.body.required("name")?,
        settings: settings(call, RepoSettings::default())?,
        auto_init: call.body.optional("auto_init")?.unwrap_or(false),
        default_labels: true,
    };
    let repo = world.create_repo(call.actor, owner, new)?;
    Ok(Reply::created(call.view(world).full_repository(repo)))
}

fn update(world: &mut World, call: &Call) -> Answer {
    let repo = call.repo(world)?;
    if call.body.optional::<&str>("name")?.is_some_and(|name| name != world[repo].name) {
        return Err(ApiError::unimplemented("`name`"));
    }
    let mut settings = settings(call, world[repo].settings.clone())?;
    call.body.set("default_branch", &mut settings.default_branch)?;
    call.body.set("archived", &mut settings.archived)?;
    world.update_repo(call.actor, repo, settings)?;
    Ok(Reply::ok(call.view(world).full_repository(repo)))
}

fn delete(world: &mut World, call: &Call) -> Answer {
    world.delete_repo(call.actor, call.repo(world)?)?;
    Ok(Reply::no_content())
}

/// `settings` with the changes that both creating and editing take.
fn settings(call: &Call, mut settings: RepoSettings) -> Result<RepoSettings, ApiError> {
    call.body.unsupported(UNSUPPORTED)?;
    call.body.set("description", &mut settings.description)?;
    call.body.set("homepage", &mut settings.homepage)?;
    for (member, flag) in [
        ("private", &mut settings.private),
        ("has_issues", &mut settings.has_issues),
        ("has_projects", &mut settings.has_projects),
        ("has_wiki", &mut settings.has_wiki),
        ("has_discussions", &mut settings.has_discussions),
        ("is_template", &mut settings.is_template),
        ("allow_merge_commit", &mut settings.allow_merge_commit),
        ("allow_squash_merge", &mut settings.allow_squash_merge),
        ("allow_rebase_merge", &mut settings.allow_rebase_merge),
        ("delete_branch_on_merge", &mut settings.delete_branch_on_merge),
        ("allow_auto_merge", &mut settings.allow_auto_merge),
        ("allow_update_branch", &mut settings.allow_update_branch),
        ("allow_forking", &mut settings.allow_forking),
        ("has_downloads", &mut settings.has_downloads),
        ("web_commit_signoff_required", &mut settings.web_commit_signoff_required),
    ] {
        call.body.set(member, flag)?;
    }
    call.body.set("merge_commit_title", &mut settings.merge_commit_title)?;
    call.body.set("merge_commit_message", &mut settings.merge_commit_message)?;
    call.body.set("squash_merge_commit_title", &mut settings.squash_merge_commit_title)?;
    call.body.set("squash_merge_commit_message", &mut settings.squash_merge_commit_message)?;
    if let Some(visibility) = call.body.optional::<Visibility>("visibility")? {
        settings.private = visibility == Visibility::Private;
    }
    Ok(settings)
}
