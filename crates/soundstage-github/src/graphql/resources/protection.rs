//! Branch protection rules.

use soundstage_world::{
    AccountId, AppId, ChecksRule, Grantee, Grantees, Need, Protection, ProtectionId,
    ProtectionSettings, RepoId, RequiredCheck, ReviewRule, TeamId, World,
};

use super::interfaces::{matches_query, row_node};
use super::refs::Ref;
use super::repos::REPOSITORY;
use crate::graphql::engine::{Arg, Error, Field, Output, Registry, Resolved, change, ok, payload};

const RULE: &str = "branchProtectionRule";

row_node!(ProtectionId, "BranchProtectionRule", World::protection_by_id);

pub(super) fn register(r: &mut Registry) {
    r.node::<ProtectionId>(&[("BranchProtectionRule", "BPR")]);
    r.rows::<RepoId>(
        REPOSITORY,
        &[("branchProtectionRules", |repo, f| {
            // People who may not see the rules get none, and an App gets an error.
            let rules = f.world.protections(f.actor, repo.id);
            let rules = rules.or_else(|refusal| match refusal.status() {
                404 => Ok(Vec::new()),
                _ => Err(refusal),
            })?;
            f.connection(rules.iter().map(|rule| rule.id))
        })],
    );
    r.fields::<Ref>(
        &["Ref"],
        &[
            (RULE, |it, f| {
                let rule = guard(it, f).map(|(_, rule)| rule.id);
                ok(rule
                    .filter(|id| f.world.probe(|| f.world.protection_by_id(f.actor, *id).is_ok())))
            }),
            ("refUpdateRule", |it, f| {
                ok(guard(it, f).map(|(name, rule)| update_rule(name, rule, f)))
            }),
        ],
    );
    r.rows::<ProtectionId>(
        &["BranchProtectionRule"],
        &[
            ("allowsDeletions", |it, _| ok(it.settings.allow_deletions)),
            ("allowsForcePushes", |it, _| ok(it.settings.allow_force_pushes)),
            ("blocksCreations", |it, _| ok(it.settings.block_creations)),
            ("bypassForcePushAllowances", |it, f| {
                allowances(it, Some(&it.settings.force_pushers), f)
            }),
            ("bypassPullRequestAllowances", |it, f| {
                allowances(it, Some(&it.settings.review_bypassers), f)
            }),
            ("creator", |it, _| ok(it.creator)),
            ("databaseId", |it, _| ok(it.id.0)),
            ("dismissesStaleReviews", |it, _| {
                ok(reviews(it, |it| it.dismiss_stale_reviews_on_push))
            }),
            ("isAdminEnforced", |it, _| ok(it.settings.enforce_admins)),
            ("lockAllowsFetchAndMerge", |it, _| ok(it.settings.allow_fork_syncing)),
            ("lockBranch", |it, _| ok(it.settings.lock_branch)),
            ("matchingRefs", matching_refs),
            ("pattern", |it, _| ok(&it.pattern)),
            ("pushAllowances", |it, f| allowances(it, it.settings.pushers.as_ref(), f)),
            ("repository", |it, _| ok(it.repo)),
            ("requireLastPushApproval", |it, _| {
                ok(reviews(it, |it| it.require_last_push_approval))
            }),
            ("requiredApprovingReviewCount", |it, _| Ok(approvals(it))),
            ("requiredDeploymentEnvironments", |_, _| Ok(Output::List(Vec::new()))),
            ("requiredStatusCheckContexts", |it, _| Ok(contexts(it))),
            ("requiredStatusChecks", |it, f| {
                Ok(Output::list(checks(it).map(|check| {
                    let app =
                        check.integration_id.map(AppId).filter(|app| f.world.find(*app).is_ok());
                    Output::record([("app", app.into()), ("context", (&check.context).into())])
                })))
            }),
            ("requiresApprovingReviews", |it, _| ok(it.settings.reviews.is_some())),
            ("requiresCodeOwnerReviews", |it, _| {
                ok(reviews(it, |it| it.require_code_owner_review))
            }),
            ("requiresCommitSignatures", |it, _| ok(it.settings.signatures)),
            ("requiresConversationResolution", |it, _| ok(it.settings.conversation_resolution)),
            ("requiresDeployments", |_, _| ok(false)),
            ("requiresLinearHistory", |it, _| ok(it.settings.linear_history)),
            ("requiresStatusChecks", |it, _| ok(it.settings.checks.is_some())),
            ("requiresStrictStatusChecks", |it, _| {
                ok(it.settings.checks.iter().any(|it| it.strict))
            }),
            ("restrictsPushes", |it, _| ok(it.settings.pushers.is_some())),
            ("restrictsReviewDismissals", |it, _| ok(it.settings.dismissers.is_some())),
            ("reviewDismissalAllowances", |it, f| {
                allowances(it, it.settings.dismissers.as_ref(), f)
            }),
        ],
    );

    r.mutation("createBranchProtectionRule", "repos/update-branch-protection", 200, |f| {
        let (repo, pattern) =
            (f.node(f.input("repositoryId"))?, f.input("pattern").text().to_owned());
        let settings = read(f, repo, ProtectionSettings::default())?;
        change(move |world, actor| {
            payload(RULE, world.create_protection(actor, repo, &pattern, settings)?)
        })
    });
    r.mutation("updateBranchProtectionRule", "repos/update-branch-protection", 200, |f| {
        let id: ProtectionId = f.node(f.input("branchProtectionRuleId"))?;
        let Protection { repo, pattern, settings, .. } = f.world[id].clone();
        let (pattern, settings) =
            (f.input("pattern").string().unwrap_or(pattern), read(f, repo, settings)?);
        change(move |world, actor| {
            payload(RULE, world.update_protection(actor, id, &pattern, settings).map(|()| id)?)
        })
    });
    r.mutation("deleteBranchProtectionRule", "repos/delete-branch-protection", 204, |f| {
        let id = f.node(f.input("branchProtectionRuleId"))?;
        change(move |world, actor| {
            Ok(world.delete_protection(actor, id).map(|()| Output::record([]))?)
        })
    });
}

/// A branch's name, and the rule that protects it.
fn guard<'a>(it: &'a Ref, f: &Field<'a>) -> Option<(&'a str, &'a Protection)> {
    let branch = it.name.strip_prefix("refs/heads/")?;
    Some((branch, f.world.protection_of(it.repo, branch)?))
}

fn reviews(rule: &Protection, switch: fn(&ReviewRule) -> bool) -> bool {
    rule.settings.reviews.as_ref().is_some_and(switch)
}

fn approvals(rule: &Protection) -> Output {
    rule.settings.reviews.as_ref().map(|it| it.required_approving_review_count).into()
}

fn checks(rule: &Protection) -> impl Iterator<Item = &RequiredCheck> {
    rule.settings.checks.iter().flat_map(|it| &it.checks)
}

fn contexts(rule: &Protection) -> Output {
    Output::list(checks(rule).map(|check| &check.context))
}

fn update_rule(branch: &str, rule: &Protection, f: &Field) -> Output {
    let (it, can_push) = (&rule.settings, f.world.can(f.actor, rule.repo, Need::PUSH));
    let may_dismiss = can_push && f.world.may_dismiss_on(f.actor, rule.repo, branch);
    Output::record([
        ("allowsDeletions", it.allow_deletions.into()),
        ("allowsForcePushes", it.allow_force_pushes.into()),
        ("blocksCreations", it.block_creations.into()),
        ("pattern", (&rule.pattern).into()),
        ("requiredApprovingReviewCount", approvals(rule)),
        ("requiredStatusCheckContexts", contexts(rule)),
        ("requiresCodeOwnerReviews", reviews(rule, |it| it.require_code_owner_review).into()),
        ("requiresConversationResolution", it.conversation_resolution.into()),
        ("requiresLinearHistory", it.linear_history.into()),
        ("requiresSignatures", it.signatures.into()),
        ("viewerAllowedToDismissReviews", may_dismiss.into()),
        ("viewerCanPush", (can_push && f.world.is_open_to(f.actor, rule.repo, branch)).into()),
    ])
}

fn matching_refs(rule: &Protection, f: &Field) -> Resolved {
    let (repo, query) = (&f.world[rule.repo], f.arg("query"));
    let refs = repo.git.refs("refs/heads/")?.into_iter().filter_map(|it| Ref::named(repo, it.name));
    f.connection(refs.filter(|it| {
        guard(it, f).is_some_and(|(name, guard)| guard.id == rule.id && matches_query(query, name))
    }))
}

/// A user, team or App as a value.
pub(super) fn grantee(grantee: Grantee) -> Output {
    match grantee {
        Grantee::User(user) => user.into(),
        Grantee::Team(team) => team.into(),
        Grantee::App(app) => app.into(),
    }
}

fn allowances(rule: &Protection, listed: Option<&Grantees>, f: &Field) -> Resolved {
    let present = listed.into_iter().flatten().filter(|it| f.world.is_present(**it));
    f.connection(
        present.map(|it| Output::record([("actor", grantee(*it)), (RULE, rule.id.into())])),
    )
}

/// `it` with what a mutation's input gives.
fn read(f: &Field, repo: RepoId, mut it: ProtectionSettings) -> Result<ProtectionSettings, Error> {
    if f.input("requiresDeployments").flag() {
        return Err(f.unsupported("input.requiresDeployments"));
    }
    let (mut reviews, mut checks) =
        (it.reviews.clone().unwrap_or_default(), it.checks.clone().unwrap_or_default());
    for (name, switch) in [
        ("allowsDeletions", &mut it.allow_deletions),
        ("allowsForcePushes", &mut it.allow_force_pushes),
        ("blocksCreations", &mut it.block_creations),
        ("dismissesStaleReviews", &mut reviews.dismiss_stale_reviews_on_push),
        ("isAdminEnforced", &mut it.enforce_admins),
        ("lockAllowsFetchAndMerge", &mut it.allow_fork_syncing),
        ("lockBranch", &mut it.lock_branch),
        ("requireLastPushApproval", &mut reviews.require_last_push_approval),
        ("requiresCodeOwnerReviews", &mut reviews.require_code_owner_review),
        ("requiresCommitSignatures", &mut it.signatures),
        ("requiresConversationResolution", &mut it.conversation_resolution),
        ("requiresLinearHistory", &mut it.linear_history),
        ("requiresStrictStatusChecks", &mut checks.strict),
    ] {
        *switch = f.input(name).bool().unwrap_or(*switch);
    }
    if let Some(count) = f.input("requiredApprovingReviewCount").int() {
        let negative =
            |_| Error::unprocessable("Required approving review count must not be negative");
        reviews.required_approving_review_count = count.try_into().map_err(negative)?;
    }
    read_checks(f, repo, &mut checks)?;
    let is_on = |name, was_on| f.input(name).bool().unwrap_or(was_on);
    it.reviews = is_on("requiresApprovingReviews", it.reviews.is_some()).then_some(reviews);
    it.checks = is_on("requiresStatusChecks", it.checks.is_some()).then_some(checks);
    for (switch, ids, listed) in [
        ("restrictsPushes", "pushActorIds", &mut it.pushers),
        ("restrictsReviewDismissals", "reviewDismissalActorIds", &mut it.dismissers),
    ] {
        let grantees = read_grantees(f, ids)?.or(listed.clone()).unwrap_or_default();
        *listed = is_on(switch, listed.is_some()).then_some(grantees);
    }
    it.force_pushers = read_grantees(f, "bypassForcePushActorIds")?.unwrap_or(it.force_pushers);
    it.review_bypassers =
        read_grantees(f, "bypassPullRequestActorIds")?.unwrap_or(it.review_bypassers);
    Ok(it)
}

fn read_checks(f: &Field, repo: RepoId, rule: &mut ChecksRule) -> Result<(), Error> {
    if let Some(contexts) = f.input("requiredStatusCheckContexts").strs() {
        rule.checks =
            contexts.iter().map(|context| f.world.required_check(repo, context)).collect();
    }
    let check = |given: Arg| {
        let (check, app) =
            (f.world.required_check(repo, given.get("context").text()), given.get("appId"));
        let integration_id = match app.str() {
            None => check.integration_id,
            Some("any") => None,
            Some(_) => Some(f.node::<AppId>(app)?.0),
        };
        Ok(RequiredCheck { integration_id, ..check })
    };
    if let Some(checks) = f.input("requiredStatusChecks").list() {
        rule.checks = checks.into_iter().map(check).collect::<Result<_, Error>>()?;
    }
    Ok(())
}

fn read_grantees(f: &Field, name: &str) -> Result<Option<Grantees>, Error> {
    let find = |id| {
        let user = f.node_of_type::<AccountId>("User", id).map(Grantee::User);
        let team = |_| f.node::<TeamId>(id).map(Grantee::Team);
        user.or_else(team).or_else(|_| f.node::<AppId>(id).map(Grantee::App))
    };
    f.input(name).list().map(|ids| ids.into_iter().map(find).collect()).transpose()
}
