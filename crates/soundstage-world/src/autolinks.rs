//! Autolinks: prefixes that turn references such as `TICKET-7` into links.

use jiff::Timestamp;

use crate::{Actor, AutolinkId, Error, FieldCode, Level, RepoId, Result, World};

/// An autolink.
#[derive(Debug, Clone)]
pub struct Autolink {
    /// Its id.
    pub id: AutolinkId,
    /// The repository that has it.
    pub repo: RepoId,
    /// What it matches and where it leads.
    pub rule: AutolinkRule,
    /// When it was made.
    pub created_at: Timestamp,
}

/// What an autolink matches and where it leads.
#[derive(Debug, Clone)]
pub struct AutolinkRule {
    /// What a reference starts with.
    pub key_prefix: String,
    /// An address, with `<num>` for the rest of the reference.
    pub url_template: String,
    /// Whether the rest may hold letters and hyphens as well as digits.
    pub is_alphanumeric: bool,
}

impl AutolinkRule {
    fn check(&self) -> Result<()> {
        let refuse =
            |field, why| Err(Error::custom("KeyLink", Some(field), format!("{field} {why}")));
        let (prefix, url) = (&self.key_prefix, &self.url_template);
        if prefix.is_empty() {
            return Err(Error::field("KeyLink", "key_prefix", FieldCode::MissingField));
        }
        if !prefix.chars().all(|c| c.is_ascii_alphanumeric() || ".-_+=:/#".contains(c)) {
            return refuse("key_prefix", "must only contain letters, numbers, or .-_+=:/#");
        }
        if prefix.ends_with(|c: char| c.is_ascii_digit()) {
            return refuse("key_prefix", "must not end with a number");
        }
        if !url.contains("<num>") {
            return refuse("url_template", "is missing a <num> token");
        }
        if !url.starts_with("https://") && !url.starts_with("http://") {
            return refuse("url_template", "must be an absolute URL");
        }
        Ok(())
    }
}

impl World {
    /// A repository's autolinks, oldest first.
    pub fn autolinks(&self, actor: &Actor, repo: RepoId) -> Result<Vec<&Autolink>> {
        self.administered_repo(actor, repo, Level::Read)?;
        Ok(self.db.autolinks.iter().filter(|link| link.repo == repo).collect())
    }

    /// Adds an autolink. Its prefix may not start another's, nor start with one.
    pub fn create_autolink(
        &mut self,
        actor: &Actor,
        repo: RepoId,
        rule: AutolinkRule,
    ) -> Result<AutolinkId> {
        self.administered_repo(actor, repo, Level::Write)?;
        rule.check()?;
        let prefix = rule.key_prefix.to_ascii_lowercase();
        let overlaps = |other: &&Autolink| {
            let other = other.rule.key_prefix.to_ascii_lowercase();
            other.starts_with(&prefix) || prefix.starts_with(&other)
        };
        if self.autolinks(actor, repo)?.iter().any(overlaps) {
            return Err(Error::field("KeyLink", "key_prefix", FieldCode::AlreadyExists));
        }
        let created_at = self.now();
        Ok(self.db.autolinks.insert(|id| Autolink { id, repo, rule, created_at }))
    }

    /// Removes an autolink.
    pub fn delete_autolink(&mut self, actor: &Actor, id: AutolinkId) -> Result<()> {
        self.administered_repo(actor, self.find(id)?.repo, Level::Write)?;
        self.db.autolinks.delete(id);
        Ok(())
    }
}
