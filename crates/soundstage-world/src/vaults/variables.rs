//! Writing variables.

use crate::{Actor, AudienceChange, Error, Level, Result, Vault, World};

/// A change to a variable. What is left out stays as it is.
#[derive(Debug, Clone, Default)]
pub struct VariableChange {
    /// Its name.
    pub name: Option<String>,
    /// Its text.
    pub value: Option<String>,
    /// The repositories that may use it.
    pub audience: AudienceChange,
}

impl World {
    /// Creates a variable whose name is free.
    pub fn create_variable(
        &mut self,
        actor: &Actor,
        vault: Vault,
        name: &str,
        value: &str,
        audience: AudienceChange,
    ) -> Result<()> {
        self.authorize_vault(actor, vault, Level::Write)?;
        self.check_variable_is_free(vault, name)?;
        let audience = self.changed_audience(actor, vault, name, audience)?;
        self.store(vault, name, value.into(), audience).map(drop)
    }

    /// Changes or renames a variable.
    pub fn update_variable(
        &mut self,
        actor: &Actor,
        vault: Vault,
        name: &str,
        change: VariableChange,
    ) -> Result<()> {
        self.authorize_vault(actor, vault, Level::Write)?;
        let entry = self.entry_in(vault, name).ok_or(Error::NotFound)?;
        let value = change.value.or_else(|| entry.text.clone()).unwrap_or_default();
        let new_name =
            vault.kind.check(change.name.as_deref().unwrap_or(name), value.as_bytes())?;
        if new_name != entry.name {
            self.check_variable_is_free(vault, &new_name)?;
        }
        let audience = self.changed_audience(actor, vault, name, change.audience)?;
        if let Some(mut entry) = self.take_entry(vault, name) {
            entry.name.clone_from(&new_name);
            self.vaults.entry(vault).or_default().entries.insert(new_name.clone(), entry);
        }
        self.store(vault, &new_name, value.into(), audience).map(drop)
    }

    fn check_variable_is_free(&self, vault: Vault, name: &str) -> Result<()> {
        match self.entry_in(vault, name) {
            Some(_) => Err(Error::Conflict("Already exists - Variable already exists".into())),
            None => Ok(()),
        }
    }
}
