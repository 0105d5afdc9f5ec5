//! Creating, reading, editing and deleting a repository.

use http::StatusCode;
use serde::Deserialize;
use soundstage_world::{
    AccountId, AccountKind, Error, FieldCode, NewRepo, RepoSettings, RepoTransfer,
    SquashCommitTitle, TeamId, World, internal_visibility,
};

use crate::api::{Answer, ApiError, Call, Reply, Route, route};
use crate::json::object;

pub(super) const ROUTES: &[Route] = &[
    route("repos/get", get),
    route("repos/create-for-authenticated-user", create_for_user),
    route("repos/create-in-org", create_in_org),
    route("repos/update", update),
    route("repos/delete", delete),
    route("repos/create-using-template", generate),
    route("repos/transfer", transfer),
    route("repos/get-all-topics", topics),
    route("repos/replace-all-topics", replace_topics),
    route("repos/create-dispatch-event", dispatch),
];

#[derive(PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Visibility {
    Public,
    Private,
    Internal,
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
    let template = |member| {
        Ok::<_, ApiError>(call.body.optional::<String>(member)?.filter(|it| !it.is_empty()))
    };
    let new = NewRepo {
        name: call.body.required("name")?,
        settings: settings(call, RepoSettings::default())?,
        auto_init: call.body.optional("auto_init")?.unwrap_or(false),
        default_labels: true,
        gitignore: template("gitignore_template")?,
        license: template("license_template")?,
        team: call.body.optional("team_id")?.map(TeamId),
    };
    let repo = world.create_repo(call.actor, owner, new)?;
    Ok(Reply::created(call.view(world).full_repository(repo)))
}

fn update(world: &mut World, call: &Call) -> Answer {
    let repo = call.repo(world)?;
    let mut settings = settings(call, world[repo].settings.clone())?;
    call.body.set("default_branch", &mut settings.default_branch)?;
    call.body.set("archived", &mut settings.archived)?;
    super::repo_security::read_switches(call, &mut settings)?;
    world.edit_repo(call.actor, repo, call.body.optional("name")?, settings)?;
    Ok(Reply::ok(call.view(world).full_repository(repo)))
}

fn delete(world: &mut World, call: &Call) -> Answer {
    world.delete_repo(call.actor, call.repo(world)?)?;
    Ok(Reply::no_content())
}

fn generate(world: &mut World, call: &Call) -> Answer {
    let template = match call.optional_param("repository_id") {
        Some(_) => call.repo(world)?,
        None => {
            world.repo(call.actor, call.param("template_owner"), call.param("template_repo"))?.id
        }
    };
    let owner = match call.body.optional("owner")? {
        Some(login) => account(world, "owner", login)?,
        None => call.actor.signed_in()?,
    };
    let settings = RepoSettings {
        description: call.body.optional("description")?,
        private: call.body.optional("private")?.unwrap_or(false),
        ..RepoSettings::default()
    };
    let new = NewRepo {
        name: call.body.required("name")?,
        settings,
        default_labels: true,
        ..NewRepo::default()
    };
    let all_branches = call.body.optional("include_all_branches")?.unwrap_or(false);
    let repo = world.create_from_template(call.actor, template, owner, new, all_branches)?;
    Ok(Reply::created(call.view(world).full_repository(repo)))
}

fn transfer(world: &mut World, call: &Call) -> Answer {
    let repo = call.repo(world)?;
    let owner = account(world, "new_owner", call.body.required("new_owner")?)?;
    let between_users =
        [owner, world[repo].owner].iter().all(|it| world[*it].kind == AccountKind::User);
    if between_users && owner != world[repo].owner && call.actor.account == Some(world[repo].owner)
    {
        // It waits for the other user to follow a link in an email.
        return Err(ApiError::unimplemented("another user as `new_owner`"));
    }
    let teams: Vec<u64> = call.body.optional("team_ids")?.unwrap_or_default();
    let to = RepoTransfer {
        owner,
        name: call.body.optional("new_name")?,
        teams: teams.into_iter().map(TeamId).collect(),
    };
    // GitHub answers before it moves the repository.
    let before = call.view(world).listed_repository(repo);
    world.transfer_repo(call.actor, repo, to)?;
    Ok(Reply::json(StatusCode::ACCEPTED, before))
}

fn account(world: &World, member: &'static str, login: &str) -> Result<AccountId, Error> {
    let found = world.account(login).map(|account| account.id);
    found.map_err(|_| Error::field("Repository", member, FieldCode::Invalid))
}

fn topics(world: &mut World, call: &Call) -> Answer {
    let page = call.page(&world[call.repo(world)?].topics);
    Ok(page.reply(object! { "names": page.items }))
}

fn replace_topics(world: &mut World, call: &Call) -> Answer {
    let repo = call.repo(world)?;
    world.set_topics(call.actor, repo, &call.body.required::<Vec<_>>("names")?)?;
    Ok(Reply::ok(object! { "names": world[repo].topics }))
}

fn dispatch(world: &mut World, call: &Call) -> Answer {
    let (repo, event_type) = (call.repo(world)?, call.body.required("event_type")?);
    let payload = call.body.optional("client_payload")?.unwrap_or_default();
    world.dispatch_repo_event(call.actor, repo, event_type, payload)?;
    Ok(Reply::no_content())
}

/// `settings` with the changes that both creating and editing take.
fn settings(call: &Call, mut settings: RepoSettings) -> Result<RepoSettings, ApiError> {
    call.body.unsupported(&["custom_properties"])?;
    if call.body.optional("has_pull_requests")? == Some(false) {
        return Err(ApiError::unimplemented("`has_pull_requests`"));
    }
    if call.body.optional::<&str>("pull_request_creation_policy")?.is_some_and(|it| it != "all") {
        return Err(ApiError::unimplemented("`pull_request_creation_policy`"));
    }
    if let Some(always) = call.body.optional("use_squash_pr_title_as_default")? {
        settings.squash_merge_commit_title =
            if always { SquashCommitTitle::PrTitle } else { SquashCommitTitle::CommitOrPrTitle };
    }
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
    match call.body.optional("visibility")? {
        Some(Visibility::Internal) => return Err(internal_visibility().into()),
        Some(visibility) => settings.private = visibility == Visibility::Private,
        None => {}
    }
    Ok(settings)
}
