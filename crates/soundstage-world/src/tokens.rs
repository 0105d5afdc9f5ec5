//! Access tokens.

use std::collections::BTreeSet;

use jiff::Timestamp;
use soundstage_core::audit::{Source, TokenFacts, TokenKind};

use crate::permissions::spelled;
use crate::{AccountId, AccountKind, Actor, Error, Permissions, RepoId, Result, TokenId, World};

/// A secret that stands for an account. It has no `Debug`, so that its value stays out of logs.
#[derive(Clone)]
pub struct Token {
    /// Its id, which the audit trail shows.
    pub id: TokenId,
    /// Who holds it.
    pub kind: TokenKind,
    /// The secret.
    pub value: String,
    /// Whom it stands for.
    pub account: AccountId,
    /// The part of the case that it was given to.
    pub source: Source,
    /// What it is limited to; none if it can do whatever its account can.
    pub permissions: Option<Permissions>,
    /// The repositories that it is limited to; none if it is good for all.
    pub repositories: Option<BTreeSet<RepoId>>,
    /// When it stops working, on GitHub's clock; none for a standing token.
    pub expires_at: Option<Timestamp>,
    /// Whether its holder gave it up.
    pub revoked: bool,
}

impl Token {
    /// Whoever shows this token.
    pub fn actor(&self) -> Actor {
        Actor { account: Some(self.account), token: Some(self.id) }
    }

    /// What the audit trail says about it.
    pub fn facts(&self) -> TokenFacts {
        let permissions = self.permissions.as_ref().map(spelled).unwrap_or_default();
        TokenFacts { id: self.id.0, kind: self.kind, permissions }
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
            None => {
                let token =
                    self.new_token(TokenKind::User, random_secret("gho_")?, account, source);
                Ok(self.add_token(token))
            }
        }
    }

    /// Mints a fine-grained token, which is limited to `permissions`.
    pub fn fine_grained_token(
        &mut self,
        login: &str,
        source: Source,
        permissions: Permissions,
    ) -> Result<&Token> {
        let account = self.user_id(login)?;
        let token = self.new_token(TokenKind::User, random_secret("github_pat_")?, account, source);
        Ok(self.add_token(Token { permissions: Some(permissions), ..token }))
    }

    /// The token with this value, if it still works.
    pub fn authenticate(&self, value: &str) -> Result<&Token> {
        let token = self.issued_token(value).ok_or(Error::BadCredentials)?;
        self.check_token(token).map(|()| token)
    }

    /// The token with this value, whether or not it still works.
    pub fn issued_token(&self, value: &str) -> Option<&Token> {
        self.token_values.get(value).map(|id| &self[*id])
    }

    /// Refuses a token that has expired or was revoked, or whose installation is deleted or suspended.
    pub fn check_token(&self, token: &Token) -> Result<()> {
        if token.revoked || token.expires_at.is_some_and(|end| end <= self.now()) {
            return Err(Error::BadCredentials);
        }
        match self.app_of(token.account).filter(|_| token.kind == TokenKind::Installation) {
            Some(app) => self.find(app.installation).or(Err(Error::BadCredentials))?.check_active(),
            None => Ok(()),
        }
    }

    /// Every token that was issued, oldest first.
    pub fn tokens(&self) -> impl Iterator<Item = &Token> {
        self.db.tokens.iter()
    }

    /// Takes over the tokens of those users and Apps of `old` who exist here too, each with the time that it had left.
    pub(crate) fn inherit_tokens(&mut self, old: &World) {
        let setback = old.now().duration_since(self.now());
        for token in old.tokens() {
            let Ok(account) = self.account(&old[token.account].login).map(|it| it.id) else {
                continue;
            };
            let mut token = Token { id: self.db.tokens.next_id(), account, ..token.clone() };
            token.expires_at = token.expires_at.map(|end| end.checked_sub(setback).unwrap_or(end));
            if let Some(chosen) = &mut token.repositories {
                chosen.retain(|repo| self.find(*repo).is_ok());
            }
            self.add_token(token);
        }
    }

    pub(crate) fn standing_token(
        &self,
        account: AccountId,
        kind: TokenKind,
        source: Source,
    ) -> Option<TokenId> {
        let mut standing = self.tokens().filter(|it| it.expires_at.is_none() && !it.revoked);
        standing
            .find(|it| (it.account, it.kind, it.source) == (account, kind, source))
            .map(|it| it.id)
    }

    fn user_id(&self, login: &str) -> Result<AccountId> {
        let user = self.account(login).ok().filter(|account| account.kind == AccountKind::User);
        user.map(|user| user.id)
            .ok_or_else(|| Error::Missing(format!("`{login}` is not a user of this world")))
    }

    /// The next token, with no limit, for [`World::add_token`].
    pub(crate) fn new_token(
        &self,
        kind: TokenKind,
        value: String,
        account: AccountId,
        source: Source,
    ) -> Token {
        Token {
            id: self.db.tokens.next_id(),
            kind,
            value,
            account,
            source,
            permissions: None,
            repositories: None,
            expires_at: None,
            revoked: false,
        }
    }

    pub(crate) fn add_token(&mut self, token: Token) -> &Token {
        if !token.value.is_empty() {
            self.token_values.insert(token.value.clone(), token.id);
        }
        let id = self.db.tokens.insert(|_| token);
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
