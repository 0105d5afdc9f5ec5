//! The rulesets of repositories and organisations, and the rules that they put on a branch.

use serde::Deserialize;
use serde_json::{Value, json};
use soundstage_world::{
    RepoId, Rule, RuleSource, Ruleset, RulesetId, RulesetOwner, RulesetSettings, World, branch_ref,
};

use crate::api::{Answer, ApiError, Call, Input, Reply, Route, route};

pub(super) const ROUTES: &[Route] = &[
    route("repos/get-branch-rules", branch_rules),
    route("repos/get-repo-rulesets", list),
    route("repos/create-repo-ruleset", create),
    route("repos/get-repo-ruleset", get),
    route("repos/update-repo-ruleset", update),
    route("repos/delete-repo-ruleset", delete),
    route("repos/get-org-rulesets", list),
    route("repos/create-org-ruleset", create),
    route("repos/get-org-ruleset", get),
    route("repos/update-org-ruleset", update),
    route("repos/delete-org-ruleset", delete),
];

/// The types of rule that GitHub has and the world cannot enforce.
const UNENFORCED: &[&str] = &[
    "code_coverage",
    "code_quality",
    "code_scanning",
    "copilot_code_review",
    "license_compliance_scanning",
    "merge_queue",
    "required_deployments",
    "workflows",
];

/// What a body may ask for in a rule, and the world cannot enforce.
const UNENFORCED_PARAMETERS: &[&str] =
    &["automatic_copilot_code_review_enabled", "required_reviewers"];

fn branch_rules(world: &mut World, call: &Call) -> Answer {
    let rules = world.effective_rules(call.repo(world)?, &branch_ref(call.param("branch")));
    let rules = rules.iter().filter_map(|it| match it.source {
        RuleSource::Ruleset(ruleset) => Some((&it.rule, ruleset)),
        RuleSource::Protection(_) => None,
    });
    Ok(call.page(rules).list(|(rule, ruleset)| call.view(world).branch_rule(rule, ruleset)))
}

fn list(world: &mut World, call: &Call) -> Answer {
    let (mut rulesets, targets) = (visible(world, call)?, call.query.list("targets"));
    if !targets.is_empty() {
        rulesets.retain(|it| targets.iter().any(|target| json!(it.settings.target) == *target));
    }
    Ok(call.page(rulesets).list(|ruleset| call.view(world).ruleset(ruleset)))
}

fn get(world: &mut World, call: &Call) -> Answer {
    let id: RulesetId = call.id("ruleset_id")?;
    let ruleset = visible(world, call)?.into_iter().find(|ruleset| ruleset.id == id);
    let ruleset = ruleset.ok_or_else(ApiError::not_found)?;
    Ok(Reply::ok(call.view(world).full_ruleset(ruleset, repo_of(owner(world, call)?))))
}

fn create(world: &mut World, call: &Call) -> Answer {
    let owner = owner(world, call)?;
    world.authorize_rulesets(call.actor, owner)?;
    call.body.required::<Value>("name").and(call.body.required::<Value>("enforcement"))?;
    let id =
        world.create_ruleset(call.actor, owner, read(call.body, RulesetSettings::default())?)?;
    Ok(Reply::created(call.view(world).full_ruleset(&world[id], repo_of(owner))))
}

fn update(world: &mut World, call: &Call) -> Answer {
    let Ruleset { id, settings, .. } = own(world, call)?.clone();
    world.update_ruleset(call.actor, id, read(call.body, settings)?)?;
    get(world, call)
}

fn delete(world: &mut World, call: &Call) -> Answer {
    world.delete_ruleset(call.actor, own(world, call)?.id)?;
    Ok(Reply::no_content())
}

fn owner(world: &World, call: &Call) -> Result<RulesetOwner, ApiError> {
    Ok(match call.optional_param("org") {
        Some(org) => RulesetOwner::Org(world.organization(org)?.id),
        None => RulesetOwner::Repo(call.repo(world)?),
    })
}

fn repo_of(owner: RulesetOwner) -> Option<RepoId> {
    match owner {
        RulesetOwner::Repo(repo) => Some(repo),
        RulesetOwner::Org(_) => None,
    }
}

fn visible<'a>(world: &'a World, call: &Call) -> Result<Vec<&'a Ruleset>, ApiError> {
    let parents = call.query.get("includes_parents") != Some("false");
    Ok(world.rulesets(call.actor, owner(world, call)?, parents)?)
}

/// The ruleset in the path, if it is defined there and the caller may change it.
fn own<'a>(world: &'a World, call: &Call) -> Result<&'a Ruleset, ApiError> {
    let owner = owner(world, call)?;
    world.authorize_rulesets(call.actor, owner)?;
    let ruleset = world.find(call.id::<RulesetId>("ruleset_id")?)?;
    (ruleset.owner == owner).then_some(ruleset).ok_or_else(ApiError::not_found)
}

/// `settings` with what the body gives.
fn read(body: &Input, mut settings: RulesetSettings) -> Result<RulesetSettings, ApiError> {
    let conditions = &body.json["conditions"];
    for (is_asked, part) in [
        (body.json["target"] == "repository", "`target: repository`"),
        (!conditions["repository_property"].is_null(), "`conditions.repository_property`"),
        (
            conditions["repository_name"]["protected"] == true,
            "`conditions.repository_name.protected`",
        ),
    ] {
        if is_asked {
            return Err(ApiError::unimplemented(part));
        }
    }
    body.set("name", &mut settings.name)?;
    body.set("target", &mut settings.target)?;
    body.set("enforcement", &mut settings.enforcement)?;
    body.set("bypass_actors", &mut settings.bypass_actors)?;
    settings.conditions = body.optional("conditions")?.unwrap_or(settings.conditions);
    if !body.json["rules"].is_null() {
        let rules = body.items("rules")?.into_iter().enumerate();
        settings.rules =
            rules.map(|(index, rule)| read_rule(index, &rule)).collect::<Result<_, _>>()?;
    }
    Ok(settings)
}

fn read_rule(index: usize, given: &Input) -> Result<Rule, ApiError> {
    let kind: &str = given.required("type")?;
    if UNENFORCED.contains(&kind) {
        return Err(ApiError::unimplemented(format!("the rule `{kind}`")));
    }
    let parameters = Input {
        json: Value::Object(given.optional("parameters")?.unwrap_or_default()),
        ..Input::default()
    };
    parameters.unsupported(UNENFORCED_PARAMETERS)?;
    if parameters.json["dismissal_restriction"]["enabled"] == true {
        return Err(ApiError::unimplemented("`dismissal_restriction`"));
    }
    // GitHub takes a rule that has no parameters with or without an empty object.
    let bare = || Rule::deserialize(json!({"type": kind}));
    let rule =
        Rule::deserialize(json!({"type": kind, "parameters": parameters.json})).or_else(|_| bare());
    rule.map_err(|_| {
        let complaint = format!("Invalid property /rules/{index}: data matches no possible input.");
        ApiError::new(422, format!("Invalid request.\n\n{complaint} See `documentation_url`."))
    })
}
