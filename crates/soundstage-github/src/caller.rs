//! Who sent a request.

use base64::prelude::*;
use http::header::AUTHORIZATION;
use http::request::Parts;
use http::{HeaderMap, HeaderValue, StatusCode};
use serde_json::Value;
use soundstage_core::audit::{AuditEntry, Source, TokenFacts, TokenKind, Via};
use soundstage_world::{Actor, Token, World};

use crate::state::State;

#[derive(Debug, Clone)]
pub(crate) struct Caller {
    /// Anonymous unless a valid token was sent.
    pub(crate) actor: Actor,
    pub(crate) login: Option<String>,
    /// A credential was sent and is not valid. Every door must answer 401.
    pub(crate) has_bad_credentials: bool,
    /// The runner's own call, which no rate limit counts and whose reads are not recorded.
    pub(crate) is_harness: bool,
    source: Source,
    token: Option<TokenFacts>,
}

impl Caller {
    pub(crate) fn identify(state: &State, headers: &HeaderMap) -> Caller {
        let authorization = headers.get(AUTHORIZATION);
        let known = authorization.and_then(secret).and_then(|secret| {
            let world = state.world.lock();
            world.authenticate(&secret).ok().map(|token| Caller::holding(&world, token))
        });
        known.unwrap_or_else(|| Caller {
            actor: Actor::ANONYMOUS,
            login: None,
            has_bad_credentials: authorization.is_some(),
            is_harness: false,
            source: state.trail.ambient_source(),
            token: None,
        })
    }

    pub(crate) fn holding(world: &World, token: &Token) -> Caller {
        Caller {
            actor: token.actor(),
            login: Some(world[token.account].login.clone()),
            has_bad_credentials: false,
            is_harness: false,
            source: token.source,
            token: Some(token.facts()),
        }
    }

    /// Whether the token is an OAuth token, which has scopes where others have permissions.
    pub(crate) fn has_scopes(&self) -> bool {
        self.token
            .as_ref()
            .is_some_and(|it| it.kind == TokenKind::User && it.permissions.is_empty())
    }

    /// The record of a read with no operation and no body, for the door to complete.
    pub(crate) fn entry(&self, via: Via, head: &Parts, status: StatusCode) -> AuditEntry {
        AuditEntry {
            seq: 0,
            actor: self.login.clone(),
            source: self.source,
            token: self.token.clone(),
            via,
            operation: None,
            method: head.method.to_string(),
            path: head.uri.path().to_owned(),
            query: head.uri.query().map(str::to_owned),
            write: false,
            status: status.as_u16(),
            body: Value::Null,
            unimplemented: Vec::new(),
            minted: None,
            fault: None,
        }
    }
}

/// The token in an `Authorization` header. Under Basic it is the password, or the user name when there is none.
pub(crate) fn secret(authorization: &HeaderValue) -> Option<String> {
    let (scheme, credential) = authorization.to_str().ok()?.split_once(' ')?;
    match scheme.to_ascii_lowercase().as_str() {
        "token" | "bearer" => Some(credential.trim().to_owned()),
        "basic" => {
            let pair = String::from_utf8(BASE64_STANDARD.decode(credential.trim()).ok()?).ok()?;
            let (user, password) = pair.split_once(':')?;
            Some(if matches!(password, "" | "x-oauth-basic") { user } else { password }.to_owned())
        }
        _ => None,
    }
}
