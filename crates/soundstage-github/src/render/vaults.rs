//! Secrets and variables. A secret's value is out of a renderer's reach.

use soundstage_world::{Reach, Vault, VaultEntry, VaultHolder};

use super::View;
use crate::json::{Json, object};

impl View<'_> {
    pub(crate) fn vault_entry(self, vault: Vault, entry: &VaultEntry) -> Json {
        let mut json = object! { "name": entry.name };
        json.insert_some("value", entry.text.as_ref());
        json.insert("created_at", &entry.created_at);
        json.insert("updated_at", &entry.updated_at);
        let holder = match vault.holder {
            VaultHolder::Org(org) => format!("orgs/{}", self.world[org].login),
            VaultHolder::User(_) => "user".to_owned(),
            VaultHolder::Repo(_) | VaultHolder::Environment(_) => return json,
        };
        json.insert("visibility", &entry.audience.reach);
        if entry.audience.reach == Reach::Selected {
            let (consumer, kind) = (vault.consumer.name(), vault.kind.name());
            let url =
                format!("{}/{holder}/{consumer}/{kind}/{}/repositories", self.api, entry.name);
            json.insert("selected_repositories_url", &url);
        }
        json
    }
}
