//! Rulesets.

use soundstage_world::{
    AccountId, BypassActor, BypassKind, NameCondition, RepoId, Rule, RuleSource, Ruleset,
    RulesetId, RulesetOwner, World,
};

use super::enums::spell;
use super::interfaces::row_node;
use super::protection::grantee;
use super::refs::Ref;
use super::repos::REPOSITORY;
use crate::graphql::engine::{Edge, Field, Output, Rank, Registry, Resolved, ok};

row_node!(RulesetId, "RepositoryRuleset", World::ruleset_by_id);

pub(super) fn register(r: &mut Registry) {
    r.node::<RulesetId>(&[("RepositoryRuleset", "RRS")]);
    r.rows::<RepoId>(
        REPOSITORY,
        &[
            ("ruleset", |it, f| one(RulesetOwner::Repo(it.id), f)),
            ("rulesets", |it, f| list(RulesetOwner::Repo(it.id), f)),
        ],
    );
    r.rows::<AccountId>(
        &["Organization"],
        &[
            ("ruleset", |it, f| one(RulesetOwner::Org(it.id), f)),
            ("rulesets", |it, f| list(RulesetOwner::Org(it.id), f)),
        ],
    );
    r.fields::<Ref>(&["Ref"], &[("rules", rules_on)]);
    r.rows::<RulesetId>(
        &["RepositoryRuleset"],
        &[
            ("bypassActors", |it, f| match f.world.authorize_rulesets(f.actor, it.owner) {
                Ok(()) => f.connection(
                    it.settings.bypass_actors.iter().map(|by| bypass_actor(it, *by, f)),
                ),
                Err(_) => f.empty_connection(),
            }),
            ("conditions", |it, _| Ok(conditions(it))),
            ("createdAt", |it, _| ok(it.created_at)),
            ("databaseId", |it, _| ok(it.id.0)),
            ("enforcement", |it, _| ok(spell(it.settings.enforcement))),
            ("name", |it, _| ok(&it.settings.name)),
            ("rules", |it, f| {
                let wanted = f.arg("type").str();
                let rules =
                    it.settings.rules.iter().filter(|it| wanted.is_none_or(|t| kind(it) == t));
                f.connection(rules.map(|each| rule(it, each)))
            }),
            ("source", |it, _| match it.owner {
                RulesetOwner::Repo(repo) => ok(repo),
                RulesetOwner::Org(org) => ok(org),
            }),
            ("target", |it, _| ok(spell(it.settings.target))),
            ("updatedAt", |it, _| ok(it.updated_at)),
        ],
    );
}

fn one(owner: RulesetOwner, f: &Field) -> Resolved {
    let id = f.arg("databaseId").int().and_then(|id| id.try_into().ok()).map(RulesetId);
    let rulesets = f.world.rulesets(f.actor, owner, f.arg("includeParents").flag())?;
    ok(id.filter(|id| rulesets.iter().any(|ruleset| ruleset.id == *id)))
}

fn list(owner: RulesetOwner, f: &Field) -> Resolved {
    let mut rulesets = f.world.rulesets(f.actor, owner, f.arg("includeParents").flag())?;
    if let Some(targets) = f.arg("targets").strs() {
        rulesets.retain(|ruleset| targets.contains(&spell(ruleset.settings.target).as_str()));
    }
    f.ranked(rulesets.iter().map(|ruleset| Edge::new(Rank::id(ruleset.id.0), ruleset.id)))
}

fn rules_on(it: &Ref, f: &Field) -> Resolved {
    let order = f.order();
    let rules = (0..).zip(f.world.effective_rules(it.repo, &it.name));
    f.ranked(rules.filter_map(|(place, it)| {
        let RuleSource::Ruleset(ruleset) = it.source else { return None };
        let rank = match order {
            Some("TYPE") => Rank::text(kind(&it.rule), place),
            Some("CREATED_AT") => Rank::time(ruleset.created_at, place),
            _ => Rank::time(ruleset.updated_at, place),
        };
        Some(Edge::new(rank, rule(ruleset, &it.rule)))
    }))
}

fn kind(rule: &Rule) -> String {
    spell(&serde_json::json!(rule)["type"])
}

fn rule(ruleset: &Ruleset, rule: &Rule) -> Output {
    Output::record([("repositoryRuleset", ruleset.id.into()), ("type", kind(rule).into())])
}

fn conditions(ruleset: &Ruleset) -> Output {
    let names = |it: &NameCondition| {
        Output::record([
            ("include", Output::list(&it.include)),
            ("exclude", Output::list(&it.exclude)),
            ("protected", false.into()),
        ])
    };
    let it = &ruleset.settings.conditions;
    let ids = it.repository_id.as_ref().map(|it| {
        let ids = it.repository_ids.iter().map(|id| crate::node_id::node_id("R", id));
        Output::record([("repositoryIds", Output::list(ids))])
    });
    Output::record([
        ("organizationProperty", Output::NULL),
        ("refName", it.ref_name.as_ref().map(names).into()),
        ("repositoryId", ids.into()),
        ("repositoryName", it.repository_name.as_ref().map(names).into()),
        ("repositoryProperty", Output::NULL),
    ])
}

fn bypass_actor(ruleset: &Ruleset, it: BypassActor, f: &Field) -> Output {
    Output::record([
        ("actor", it.grantee().filter(|it| f.world.is_present(*it)).map(grantee).into()),
        ("bypassMode", spell(it.bypass_mode).into()),
        ("deployKey", (it.actor_type == BypassKind::DeployKey).into()),
        ("enterpriseOwner", false.into()),
        ("organizationAdmin", (it.actor_type == BypassKind::OrganizationAdmin).into()),
        ("repositoryRoleDatabaseId", it.role().and(it.actor_id).into()),
        ("repositoryRoleName", it.role().map(|role| spell(role).to_lowercase()).into()),
        ("repositoryRuleset", ruleset.id.into()),
    ])
}
