//! Branch protection.

use soundstage_world::{ChecksRule, Grantee, Grantees, ProtectionSettings, RepoId, ReviewRule};

use super::View;
use crate::json::{Json, object};
use crate::urls;

/// One of the three lists into which REST splits [`Grantees`].
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum GranteeList {
    Users,
    Teams,
    Apps,
}

impl GranteeList {
    pub(crate) const ALL: [Self; 3] = [Self::Users, Self::Teams, Self::Apps];

    pub(crate) fn of(grantee: Grantee) -> Self {
        match grantee {
            Grantee::User(_) => Self::Users,
            Grantee::Team(_) => Self::Teams,
            Grantee::App(_) => Self::Apps,
        }
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Users => "users",
            Self::Teams => "teams",
            Self::Apps => "apps",
        }
    }
}

/// The protection of one branch, whose parts each have a URL.
pub(crate) struct ProtectionView<'a> {
    view: View<'a>,
    url: String,
    pub(crate) settings: &'a ProtectionSettings,
}

impl<'a> View<'a> {
    pub(crate) fn protection(
        self,
        repo: RepoId,
        branch: &str,
        settings: &'a ProtectionSettings,
    ) -> ProtectionView<'a> {
        let url = format!("{}/branches/{}/protection", self.repo_urls(repo).0, urls::path(branch));
        ProtectionView { view: self, url, settings }
    }

    /// What everybody who sees a branch is told of its protection.
    pub(super) fn protection_summary(self, repo: RepoId, branch: &str) -> Json {
        let settings = self.world.protection_of(repo, branch).map(|it| &it.settings);
        let checks = settings.and_then(|settings| settings.checks.clone());
        let level = match (&checks, settings) {
            (Some(_), Some(settings)) if settings.enforce_admins => "everyone",
            (Some(_), _) => "non_admins",
            (None, _) => "off",
        };
        let checks =
            object! { ..check_lists(&checks.unwrap_or_default()), "enforcement_level": level };
        object! { "enabled": settings.is_some(), "required_status_checks": checks }
    }
}

impl ProtectionView<'_> {
    pub(crate) fn whole(&self) -> Json {
        let (it, switch) = (self.settings, |on: bool| object! { "enabled": on });
        let mut json = object! {
            "url": self.url,
            "required_signatures": self.signatures(),
            "enforce_admins": self.enforce_admins(),
            "required_linear_history": switch(it.linear_history),
            "allow_force_pushes": switch(it.allow_force_pushes),
            "allow_deletions": switch(it.allow_deletions),
            "block_creations": switch(it.block_creations),
            "required_conversation_resolution": switch(it.conversation_resolution),
            "lock_branch": switch(it.lock_branch),
            "allow_fork_syncing": switch(it.allow_fork_syncing),
        };
        json.insert_some("required_status_checks", it.checks.as_ref().map(|it| self.checks(it)));
        json.insert_some(
            "required_pull_request_reviews",
            it.reviews.as_ref().map(|it| self.reviews(it)),
        );
        json.insert_some("restrictions", it.pushers.as_ref().map(|it| self.restrictions(it)));
        json
    }

    pub(crate) fn signatures(&self) -> Json {
        self.switch("required_signatures", self.settings.signatures)
    }

    pub(crate) fn enforce_admins(&self) -> Json {
        self.switch("enforce_admins", self.settings.enforce_admins)
    }

    pub(crate) fn checks(&self, rule: &ChecksRule) -> Json {
        let url = format!("{}/required_status_checks", self.url);
        object! {
            ..check_lists(rule),
            "url": url,
            "strict": rule.strict,
            "contexts_url": format_args!("{url}/contexts"),
        }
    }

    pub(crate) fn reviews(&self, rule: &ReviewRule) -> Json {
        let mut json = object! {
            "url": format_args!("{}/required_pull_request_reviews", self.url),
            "dismiss_stale_reviews": rule.dismiss_stale_reviews_on_push,
            "require_code_owner_reviews": rule.require_code_owner_review,
            "require_last_push_approval": rule.require_last_push_approval,
            "required_approving_review_count": rule.required_approving_review_count,
        };
        let dismissers = self.settings.dismissers.as_ref();
        let dismissers = dismissers.map(|listed| self.located("dismissal_restrictions", listed));
        json.insert_some("dismissal_restrictions", dismissers);
        let bypassers = Some(&self.settings.review_bypassers).filter(|listed| !listed.is_empty());
        json.insert_some("bypass_pull_request_allowances", bypassers.map(|it| self.lists(it)));
        json
    }

    pub(crate) fn restrictions(&self, pushers: &Grantees) -> Json {
        let apps = format!("{}/restrictions/apps", self.url);
        object! { ..self.located("restrictions", pushers), "apps_url": apps }
    }

    pub(crate) fn list(&self, grantees: &Grantees, list: GranteeList) -> Json {
        let shown =
            |it: &&Grantee| GranteeList::of(**it) == list && self.view.world.is_present(**it);
        Json::array(grantees.iter().filter(shown).map(|grantee| match *grantee {
            Grantee::User(user) => self.view.user(user),
            Grantee::Team(team) => self.view.team(team),
            Grantee::App(app) => self.view.app(app),
        }))
    }

    fn lists(&self, grantees: &Grantees) -> Json {
        let mut json = Json::object();
        for list in GranteeList::ALL {
            json.insert(list.name(), &self.list(grantees, list));
        }
        json
    }

    fn located(&self, part: &str, grantees: &Grantees) -> Json {
        let url = format!("{}/{part}", self.url);
        object! {
            ..self.lists(grantees),
            "url": url,
            "users_url": format_args!("{url}/users"),
            "teams_url": format_args!("{url}/teams"),
        }
    }

    fn switch(&self, part: &str, on: bool) -> Json {
        object! { "url": format_args!("{}/{part}", self.url), "enabled": on }
    }
}

pub(crate) fn contexts(rule: &ChecksRule) -> Json {
    Json::array(rule.checks.iter().map(|check| Json::of(&check.context)))
}

fn check_lists(rule: &ChecksRule) -> Json {
    let checks =
        rule.checks.iter().map(|it| object! { "context": it.context, "app_id": it.integration_id });
    object! { "contexts": contexts(rule), "checks": Json::array(checks) }
}
