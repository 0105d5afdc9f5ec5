//! Branch protection, as a whole and part by part.

use serde::Deserialize;
use serde_json::Value;
use soundstage_world::{
    ChecksRule, Grantee, Grantees, ListChange, ProtectionSettings, RepoId, RequiredCheck, World,
};

use crate::api::{Answer, ApiError, Call, Input, Reply, Route, route};
use crate::json::Json;
use crate::render::protection::GranteeList::{self, Apps, Teams, Users};
use crate::render::protection::{ProtectionView, contexts};

use ListChange::{Add, Remove, Replace};

pub(super) const ROUTES: &[Route] = &[
    route("repos/get-branch-protection", |w, c| show(w, c, |it| Ok(it.whole()))),
    route("repos/update-branch-protection", replace),
    route("repos/delete-branch-protection", delete),
    route("repos/get-admin-branch-protection", |w, c| show(w, c, |it| Ok(it.enforce_admins()))),
    route("repos/set-admin-branch-protection", |w, c| {
        set(w, c, |it| it.enforce_admins = true)?;
        show(w, c, |it| Ok(it.enforce_admins()))
    }),
    route("repos/delete-admin-branch-protection", |w, c| set(w, c, |it| it.enforce_admins = false)),
    route("repos/get-commit-signature-protection", |w, c| show(w, c, |it| Ok(it.signatures()))),
    route("repos/create-commit-signature-protection", |w, c| {
        set(w, c, |it| it.signatures = true)?;
        show(w, c, |it| Ok(it.signatures()))
    }),
    route("repos/delete-commit-signature-protection", |w, c| set(w, c, |it| it.signatures = false)),
    route("repos/get-pull-request-review-protection", get_reviews),
    route("repos/update-pull-request-review-protection", |w, c| {
        edit(w, c, |world, repo, it| read_reviews(world, repo, c.body, it))?;
        get_reviews(w, c)
    }),
    route("repos/delete-pull-request-review-protection", |w, c| {
        set(w, c, |it| (it.reviews, it.dismissers, it.review_bypassers) = Default::default())
    }),
    route("repos/get-status-checks-protection", get_checks),
    route("repos/update-status-check-protection", |w, c| {
        edit(w, c, |world, repo, it| {
            read_checks(world, repo, c.body, checks_on(it.checks.as_mut())?)
        })?;
        get_checks(w, c)
    }),
    route("repos/remove-status-check-protection", |w, c| set(w, c, |it| it.checks = None)),
    route("repos/get-all-status-check-contexts", get_contexts),
    route("repos/add-status-check-contexts", |w, c| change_contexts(w, c, Add)),
    route("repos/set-status-check-contexts", |w, c| change_contexts(w, c, Replace)),
    route("repos/remove-status-check-contexts", |w, c| change_contexts(w, c, Remove)),
    route("repos/get-access-restrictions", |w, c| {
        show(w, c, |it| Ok(it.restrictions(pushers_on(it.settings.pushers.as_ref())?)))
    }),
    route("repos/delete-access-restrictions", |w, c| set(w, c, |it| it.pushers = None)),
    route("repos/get-apps-with-access-to-protected-branch", |w, c| get_pushers(w, c, Apps)),
    route("repos/add-app-access-restrictions", |w, c| change_pushers(w, c, Apps, Add)),
    route("repos/set-app-access-restrictions", |w, c| change_pushers(w, c, Apps, Replace)),
    route("repos/remove-app-access-restrictions", |w, c| change_pushers(w, c, Apps, Remove)),
    route("repos/get-teams-with-access-to-protected-branch", |w, c| get_pushers(w, c, Teams)),
    route("repos/add-team-access-restrictions", |w, c| change_pushers(w, c, Teams, Add)),
    route("repos/set-team-access-restrictions", |w, c| change_pushers(w, c, Teams, Replace)),
    route("repos/remove-team-access-restrictions", |w, c| change_pushers(w, c, Teams, Remove)),
    route("repos/get-users-with-access-to-protected-branch", |w, c| get_pushers(w, c, Users)),
    route("repos/add-user-access-restrictions", |w, c| change_pushers(w, c, Users, Add)),
    route("repos/set-user-access-restrictions", |w, c| change_pushers(w, c, Users, Replace)),
    route("repos/remove-user-access-restrictions", |w, c| change_pushers(w, c, Users, Remove)),
];

type Outcome<T = ()> = Result<T, ApiError>;

fn replace(world: &mut World, call: &Call) -> Answer {
    let (repo, branch, body) = (call.repo(world)?, call.param("branch"), call.body);
    world.protections(call.actor, repo)?;
    let signatures = world.protection_of(repo, branch).is_some_and(|it| it.settings.signatures);
    let mut it = ProtectionSettings { signatures, ..ProtectionSettings::default() };
    for name in [
        "required_status_checks",
        "enforce_admins",
        "required_pull_request_reviews",
        "restrictions",
    ] {
        body.required::<Value>(name)?;
    }
    if let Some(given) = part(body, "required_status_checks")? {
        given.required::<bool>("strict")?;
        if given.optional::<Value>("checks")?.is_none() {
            given.required::<Value>("contexts")?;
        }
        read_checks(world, repo, &given, it.checks.insert(ChecksRule::default()))?;
    }
    if let Some(given) = part(body, "required_pull_request_reviews")? {
        read_reviews(world, repo, &given, &mut it)?;
    }
    if let Some(given) = part(body, "restrictions")? {
        given.required::<Value>("users").and(given.required::<Value>("teams"))?;
        it.pushers = Some(read_grantees(world, repo, &given)?);
    }
    for (name, switch) in [
        ("enforce_admins", &mut it.enforce_admins),
        ("required_linear_history", &mut it.linear_history),
        ("allow_force_pushes", &mut it.allow_force_pushes),
        ("allow_deletions", &mut it.allow_deletions),
        ("block_creations", &mut it.block_creations),
        ("required_conversation_resolution", &mut it.conversation_resolution),
        ("lock_branch", &mut it.lock_branch),
        ("allow_fork_syncing", &mut it.allow_fork_syncing),
    ] {
        *switch = body.optional(name)?.unwrap_or(false);
    }
    world.protect_branch(call.actor, repo, branch, it)?;
    show(world, call, |it| Ok(it.whole()))
}

fn delete(world: &mut World, call: &Call) -> Answer {
    world.unprotect_branch(call.actor, call.repo(world)?, call.param("branch"))?;
    Ok(Reply::no_content())
}

fn get_reviews(world: &mut World, call: &Call) -> Answer {
    show(world, call, |it| {
        Ok(it.reviews(enabled(it.settings.reviews.as_ref(), "Required reviews")?))
    })
}

fn get_checks(world: &mut World, call: &Call) -> Answer {
    show(world, call, |it| Ok(it.checks(checks_on(it.settings.checks.as_ref())?)))
}

fn get_contexts(world: &mut World, call: &Call) -> Answer {
    show(world, call, |it| Ok(contexts(checks_on(it.settings.checks.as_ref())?)))
}

fn change_contexts(world: &mut World, call: &Call, how: ListChange) -> Answer {
    edit(world, call, |world, repo, it| {
        let names = call.body.listed_names("contexts", "context")?;
        write_contexts(world, repo, checks_on(it.checks.as_mut())?, how, &names);
        Ok(())
    })?;
    get_contexts(world, call)
}

fn get_pushers(world: &mut World, call: &Call, list: GranteeList) -> Answer {
    show(world, call, |it| Ok(it.list(pushers_on(it.settings.pushers.as_ref())?, list)))
}

fn change_pushers(world: &mut World, call: &Call, list: GranteeList, how: ListChange) -> Answer {
    edit(world, call, |world, repo, it| {
        let pushers = pushers_on(it.pushers.as_mut())?;
        let named = named(world, repo, list, &call.body.listed_names(list.name(), "name")?)?;
        pushers
            .retain(|it| !named.contains(it) && (how != Replace || GranteeList::of(*it) != list));
        pushers.extend(named.into_iter().filter(|_| how != Remove));
        Ok(())
    })?;
    get_pushers(world, call, list)
}

fn show(
    world: &World,
    call: &Call,
    render: impl FnOnce(&ProtectionView) -> Outcome<Json>,
) -> Answer {
    let (repo, branch) = (call.repo(world)?, call.param("branch"));
    let settings = &world.branch_protection(call.actor, repo, branch)?.settings;
    render(&call.view(world).protection(repo, branch, settings)).map(Reply::ok)
}

/// Changes a part of the protection of a branch that has some.
fn edit(
    world: &mut World,
    call: &Call,
    change: impl FnOnce(&World, RepoId, &mut ProtectionSettings) -> Outcome,
) -> Outcome {
    let (repo, branch) = (call.repo(world)?, call.param("branch"));
    let mut settings = world.branch_protection(call.actor, repo, branch)?.settings.clone();
    change(world, repo, &mut settings)?;
    Ok(world.protect_branch(call.actor, repo, branch, settings).map(drop)?)
}

fn set(world: &mut World, call: &Call, change: fn(&mut ProtectionSettings)) -> Answer {
    edit(world, call, |_, _, settings| {
        change(settings);
        Ok(())
    })?;
    Ok(Reply::no_content())
}

fn enabled<T>(part: Option<T>, name: &str) -> Outcome<T> {
    part.ok_or_else(|| ApiError::new(404, format!("{name} not enabled")))
}

fn checks_on<T>(part: Option<T>) -> Outcome<T> {
    enabled(part, "Required status checks")
}

fn pushers_on<T>(part: Option<T>) -> Outcome<T> {
    enabled(part, "Push restrictions")
}

/// An object inside a body, to be read as a body is.
fn part(body: &Input, name: &str) -> Outcome<Option<Input>> {
    Ok(body
        .optional(name)?
        .map(|members| Input { json: Value::Object(members), ..Input::default() }))
}

fn read_checks(world: &World, repo: RepoId, given: &Input, rule: &mut ChecksRule) -> Outcome {
    #[derive(Deserialize)]
    struct Given {
        context: String,
        /// Negative for any App.
        app_id: Option<i64>,
    }
    given.set("strict", &mut rule.strict)?;
    let contexts = given.optional::<Vec<String>>("contexts")?;
    match (given.optional::<Vec<Given>>("checks")?, contexts) {
        (Some(checks), contexts) if !checks.is_empty() || contexts.is_none() => {
            let check = |Given { context, app_id }| match app_id {
                Some(app) => RequiredCheck { context, integration_id: app.try_into().ok() },
                None => world.required_check(repo, &context),
            };
            rule.checks = checks.into_iter().map(check).collect();
        }
        (_, Some(contexts)) => write_contexts(world, repo, rule, Replace, &contexts),
        (_, None) => {}
    }
    Ok(())
}

fn write_contexts(
    world: &World,
    repo: RepoId,
    rule: &mut ChecksRule,
    how: ListChange,
    names: &[String],
) {
    if how != Add {
        rule.checks.retain(|check| names.contains(&check.context) == (how == Replace));
    }
    for name in names.iter().filter(|_| how != Remove) {
        if rule.checks.iter().all(|check| check.context != *name) {
            rule.checks.push(world.required_check(repo, name));
        }
    }
}

fn read_reviews(
    world: &World,
    repo: RepoId,
    given: &Input,
    it: &mut ProtectionSettings,
) -> Outcome {
    let rule = it.reviews.get_or_insert_default();
    given.set("dismiss_stale_reviews", &mut rule.dismiss_stale_reviews_on_push)?;
    given.set("require_code_owner_reviews", &mut rule.require_code_owner_review)?;
    given.set("require_last_push_approval", &mut rule.require_last_push_approval)?;
    given.set("required_approving_review_count", &mut rule.required_approving_review_count)?;
    if let Some(listed) = part(given, "dismissal_restrictions")? {
        // An empty object switches the restriction off, where empty lists leave dismissal to admins.
        let is_on = listed.json.as_object().is_some_and(|members| !members.is_empty());
        it.dismissers = Some(read_grantees(world, repo, &listed)?).filter(|_| is_on);
    }
    if let Some(listed) = part(given, "bypass_pull_request_allowances")? {
        it.review_bypassers = read_grantees(world, repo, &listed)?;
    }
    Ok(())
}

fn read_grantees(world: &World, repo: RepoId, given: &Input) -> Outcome<Grantees> {
    let mut grantees = Grantees::new();
    for list in GranteeList::ALL {
        let names: Vec<String> = given.optional(list.name())?.unwrap_or_default();
        grantees.extend(named(world, repo, list, &names)?);
    }
    Ok(grantees)
}

fn named(world: &World, repo: RepoId, list: GranteeList, names: &[String]) -> Outcome<Grantees> {
    let find = |name: &str| match list {
        Users => world.account(name).ok().map(|user| Grantee::User(user.id)),
        Teams => world.team_by_slug(world[repo].owner, name).map(|team| Grantee::Team(team.id)),
        Apps => world.app(name).ok().map(|app| Grantee::App(app.id)),
    };
    names
        .iter()
        .map(|name| find(name).ok_or_else(|| ApiError::invalid(list.name(), name)))
        .collect()
}
