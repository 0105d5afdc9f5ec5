//! Access tokens.

use std::collections::BTreeMap;

use soundstage_core::audit::{Source, TokenFacts, TokenKind};

use crate::{AccountId, AccountKind, Actor, Error, Level, Permission, Result, TokenId, World};

/// A secret that stands for an account. It has no `Debug`, so that its value stays out of logs.
#[derive(Clone)]
pub struct Token {
    /// Its id, which the audit trail shows.
    pub id: TokenId,
    /// The secret.
    pub value: String,
    /// Whom it stands for.
    pub account: AccountId,
    /// The part of the case that it was given to.
    pub source: Source,
    /// What it is limited to; none if it can do whatever its account can.
    pub permissions: Option<BTreeMap<Permission, Level>>,
}

impl Token {
    /// Whoever shows this token.
    pub fn actor(&self) -> Actor {
        Actor { account: Some(self.account), token: Some(self.id) }
    }

    /// What the audit trail says about it.
    pub fn facts(&self) -> TokenFacts {
        let granted = self.permissions.iter().flatten();
        let permissions = granted
            .map(|(permission, level)| (permission.name().into(), level.name().into()))
            .collect();
        let is_installation = self.value.starts_with(crate::apps::INSTALLATION_PREFIX);
        let kind = if is_installation { TokenKind::Installation } else { TokenKind::User };
        TokenFacts { id: self.id.0, kind, permissions }
    }
}

impl World {
    /// The token that `source` uses to act as a user. It is minted on first use.
    pub fn user_token(&mut self, login: &str, source: Source) -> Result<&Token> {
        let account = self.user_id(login)?;
        let matches = |token: &&Token| {
            token.account == account && token.source == source && token.permissions.is_none()
        };
        let existing = self.tokens().find(matches).map(|token| token.id);
        match existing {
            Some(id) => Ok(&self[id]),
            // What `gh auth login` gives. Some programs refuse a classic `ghp_` token on sight.
            None => Ok(self.add_token(random_secret("gho_")?, account, source, None)),
        }
    }

    /// Mints a fine-grained token, which is limited to `permissions`.
    pub fn fine_grained_token(
        &mut self,
        login: &str,
        source: Source,
        permissions: BTreeMap<Permission, Level>,
    ) -> Result<&Token> {
        let account = self.user_id(login)?;
        Ok(self.add_token(random_secret("github_pat_")?, account, source, Some(permissions)))
    }

    /// The token with this value.
    pub fn authenticate(&self, value: &str) -> Result<&Token> {
        self.token_values
            .get(value)
            .and_then(|id| self.db.tokens.get(*id))
            .ok_or(Error::BadCredentials)
    }

    /// Every valid token, oldest first.
    pub fn tokens(&self) -> impl Iterator<Item = &Token> {
        self.db.tokens.iter()
    }

    /// Takes over the tokens of those users and Apps of `old` who exist here too.
    pub(crate) fn inherit_tokens(&mut self, old: &World) {
        for token in old.tokens() {
            if let Ok(account) = self.account(&old[token.account].login).map(|it| it.id) {
                self.add_token(
                    token.value.clone(),
                    account,
                    token.source,
                    token.permissions.clone(),
                );
            }
        }
    }

    fn user_id(&self, login: &str) -> Result<AccountId> {
        let user = self.account(login).ok().filter(|account| account.kind == AccountKind::User);
        user.map(|user| user.id)
            .ok_or_else(|| Error::Missing(format!("`{login}` is not a user of this world")))
    }

    pub(crate) fn add_token(
        &mut self,
        value: String,
        account: AccountId,
        source: Source,
        permissions: Option<BTreeMap<Permission, Level>>,
    ) -> &Token {
        let id = self.db.tokens.insert(|id| Token {
            id,
            value: value.clone(),
            account,
            source,
            permissions,
        });
        self.token_values.insert(value, id);
        &self[id]
    }
}

/// `prefix` and 36 random letters and digits, the shape of GitHub's tokens.
pub fn random_secret(prefix: &str) -> Result<String> {
    const ALPHABET: &[u8] = b"0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
    let mut bytes = [0; 36];
    fill_random(&mut bytes)?;
    let letters =
        bytes.into_iter().map(|byte| char::from(ALPHABET[usize::from(byte) % ALPHABET.len()]));
    Ok(prefix.chars().chain(letters).collect())
}

pub(crate) fn fill_random(bytes: &mut [u8]) -> Result<()> {
    getrandom::fill(bytes)
        .map_err(|error| Error::Storage(format!("no source of randomness: {error}")))
}
