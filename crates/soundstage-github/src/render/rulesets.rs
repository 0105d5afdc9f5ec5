//! Rulesets, and auto-merge.

use soundstage_world::{BypassMode, Pull, RepoId, Result, Rule, Ruleset, RulesetOwner};

use super::View;
use crate::json::{Json, object};
use crate::node_id::node_id;
use crate::urls::WEB;

impl View<'_> {
    /// A ruleset as an item of a list.
    pub(crate) fn ruleset(self, ruleset: &Ruleset) -> Json {
        let ((kind, source), id) = (self.ruleset_source(ruleset), ruleset.id);
        let (folder, page) = match ruleset.owner {
            RulesetOwner::Repo(_) => ("repos", format!("{WEB}/{source}/rules/{id}")),
            RulesetOwner::Org(_) => {
                ("orgs", format!("{WEB}/organizations/{source}/settings/rules/{id}"))
            }
        };
        let url = format!("{}/{folder}/{source}/rulesets/{id}", self.api);
        object! {
            "id": id,
            "name": ruleset.settings.name,
            "target": ruleset.settings.target,
            "source_type": kind,
            "source": source,
            "enforcement": ruleset.settings.enforcement,
            "node_id": node_id("RRS", id),
            "_links": object! { "self": object! { "href": url }, "html": object! { "href": page } },
            "created_at": ruleset.created_at,
            "updated_at": ruleset.updated_at,
        }
    }

    /// A ruleset with its rules, as it is seen from a repository or from its organisation.
    pub(crate) fn full_ruleset(self, ruleset: &Ruleset, from: Option<RepoId>) -> Json {
        let settings = &ruleset.settings;
        let mut json = object! { ..self.ruleset(ruleset), "conditions": settings.conditions, "rules": settings.rules };
        let may_edit =
            self.world.probe(|| self.world.authorize_rulesets(self.actor, ruleset.owner).is_ok());
        json.insert_some("bypass_actors", may_edit.then_some(&settings.bypass_actors));
        let bypass = from.map(|repo| match self.world.ruleset_bypass(self.actor, ruleset, repo) {
            Some(BypassMode::Always) => "always",
            Some(BypassMode::Exempt) => "exempt",
            Some(BypassMode::PullRequest) => "pull_requests_only",
            None => "never",
        });
        json.insert_some("current_user_can_bypass", bypass);
        json
    }

    /// A rule in force on a branch.
    pub(crate) fn branch_rule(self, rule: &Rule, ruleset: &Ruleset) -> Json {
        let (kind, source) = self.ruleset_source(ruleset);
        object! {
            ..Json::of(rule),
            "ruleset_source_type": kind,
            "ruleset_source": source,
            "ruleset_id": ruleset.id,
        }
    }

    pub(super) fn auto_merge(self, pull: &Pull) -> Result<Json> {
        let Some(standing) = self.world.auto_merge(pull) else { return Ok(Json::nullable(None)) };
        let (title, message) = self.world.merge_message(pull, &standing.request)?;
        Ok(object! {
            "enabled_by": self.user(standing.enabled_by),
            "merge_method": standing.request.method,
            "commit_title": title,
            "commit_message": message,
        })
    }

    fn ruleset_source(self, ruleset: &Ruleset) -> (&'static str, String) {
        match ruleset.owner {
            RulesetOwner::Repo(repo) => ("Repository", self.world.full_name(repo)),
            RulesetOwner::Org(org) => ("Organization", self.world[org].login.clone()),
        }
    }
}
