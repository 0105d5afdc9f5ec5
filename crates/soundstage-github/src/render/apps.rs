//! GitHub Apps and their installations.

use soundstage_world::{AccountId, AccountKind, AppId, InstallationId};

use super::View;
use crate::json::{Json, NULL, object};
use crate::node_id::node_id;
use crate::urls::WEB;

impl View<'_> {
    pub(crate) fn app(self, id: AppId) -> Json {
        let app = &self.world[id];
        let page = format!("{WEB}/apps/{}", app.name);
        object! {
            "id": id,
            "slug": app.name,
            "node_id": node_id("A", id),
            "client_id": app.client_id(),
            "owner": self.user(app.owner),
            "name": app.name,
            "description": "",
            "external_url": page,
            "html_url": page,
            "created_at": app.created_at,
            "updated_at": app.created_at,
            "permissions": app.permissions,
            "events": self.world.app_events(app.id),
        }
    }

    /// The App behind what an account did, for `performed_via_github_app`.
    pub(crate) fn app_behind(self, account: AccountId) -> Json {
        Json::nullable(self.world.app_of(account).map(|app| self.app(app.id)))
    }

    pub(crate) fn installation(self, id: InstallationId) -> Json {
        let installation = &self.world[id];
        let (app, account) = (&self.world[installation.app], &self.world[installation.account]);
        let settings = match account.kind {
            AccountKind::Organization => format!("{WEB}/organizations/{}/settings", account.login),
            _ => format!("{WEB}/settings"),
        };
        object! {
            "id": id,
            "client_id": app.client_id(),
            "account": self.user(account.id),
            "repository_selection": "all",
            "access_tokens_url": format_args!("{}/app/installations/{id}/access_tokens", self.api),
            "repositories_url": format_args!("{}/installation/repositories", self.api),
            "html_url": format_args!("{settings}/installations/{id}"),
            "app_id": app.id,
            "app_slug": app.name,
            "target_id": account.id,
            "target_type": account.kind.name(),
            "permissions": app.permissions,
            "events": self.world.app_events(app.id),
            "created_at": installation.created_at,
            "updated_at": installation.updated_at,
            "single_file_name": NULL,
            "has_multiple_single_files": false,
            "single_file_paths": Json::array([]),
            "suspended_by": self.optional_user(installation.suspended_at.map(|_| app.bot)),
            "suspended_at": installation.suspended_at,
        }
    }
}
