//! Environments and their protection rules.

use soundstage_world::{Approver, DeployPatternId, DeployableRefs, Environment, EnvironmentId};

use super::View;
use crate::json::{Json, object};
use crate::node_id::node_id;
use crate::urls::segment;

impl View<'_> {
    pub(crate) fn environment(self, id: EnvironmentId) -> Json {
        let it = &self.world[id];
        let ((api, web), name) = (self.repo_urls(it.repo), segment(&it.name));
        let policy = it.rules.refs.map(|refs| {
            object! {
                "protected_branches": refs == DeployableRefs::Protected,
                "custom_branch_policies": refs == DeployableRefs::Patterns,
            }
        });
        object! {
            "id": id,
            "node_id": node_id("EN", id),
            "name": it.name,
            "url": format_args!("{api}/environments/{name}"),
            "html_url": format_args!("{web}/deployments/activity_log?environments_filter={name}"),
            "created_at": it.created_at,
            "updated_at": it.updated_at,
            "protection_rules": self.protection_rules(it),
            "deployment_branch_policy": Json::nullable(policy),
        }
    }

    pub(crate) fn deploy_pattern(self, id: DeployPatternId) -> Json {
        let it = &self.world[id];
        object! { "id": id, "node_id": node_id("GBP", id), "name": it.name, "type": it.target }
    }

    fn protection_rules(self, environment: &Environment) -> Json {
        let rules = &environment.rules;
        // An environment has at most one rule of each type, so its id and the type's place make the rule's.
        let rule = |place: u64, kind: &str| {
            let id = environment.id.0 * 10 + place;
            object! { "id": id, "node_id": node_id("GA", id), "type": kind }
        };
        let wait = (rules.wait_minutes > 0)
            .then(|| object! { ..rule(1, "wait_timer"), "wait_timer": rules.wait_minutes });
        let reviewers = (!rules.approvers.is_empty()).then(|| {
            object! {
                ..rule(2, "required_reviewers"),
                "prevent_self_review": rules.prevent_self_review,
                "reviewers": Json::array(rules.approvers.iter().filter_map(|it| self.approver(*it))),
            }
        });
        let refs = rules.refs.map(|_| rule(3, "branch_policy"));
        Json::array([wait, reviewers, refs].into_iter().flatten())
    }

    fn approver(self, approver: Approver) -> Option<Json> {
        Some(match approver {
            Approver::User(user) => object! { "type": "User", "reviewer": self.user(user) },
            Approver::Team(team) => {
                object! { "type": "Team", "reviewer": self.team(self.world.find(team).ok()?.id) }
            }
        })
    }
}
