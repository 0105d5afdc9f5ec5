//! Who sent a request.

use base64::prelude::*;
use http::header::AUTHORIZATION;
use http::request::Parts;
use http::{HeaderMap, HeaderValue, StatusCode};
use jiff::Timestamp;
use serde_json::Value;
use soundstage_core::audit::{AuditEntry, Source, TokenFacts, TokenKind, Via};
use soundstage_world::{Actor, Error, InstallationId, Token, World};

use crate::api::ApiError;
use crate::jwt::{Flaw, Jwt};
use crate::state::State;

#[derive(Debug, Clone)]
pub(crate) struct Caller {
    /// Anonymous unless a valid token was sent.
    pub(crate) actor: Actor,
    pub(crate) login: Option<String>,
    /// That of the App who calls.
    pub(crate) installation: Option<InstallationId>,
    /// A credential was sent that is not valid, or is a JWT. Every door but the App routes must refuse it.
    pub(crate) has_bad_credentials: bool,
    /// The runner's own call, which no rate limit counts and whose reads are not recorded.
    pub(crate) is_harness: bool,
    /// Why a known token does not work.
    refusal: Option<Error>,
    /// Whether the credential passes as an App's JWT.
    jwt: Result<(), Flaw>,
    source: Source,
    token: Option<TokenFacts>,
}

impl Caller {
    pub(crate) fn identify(state: &State, headers: &HeaderMap) -> Caller {
        let authorization = headers.get(AUTHORIZATION);
        let anonymous = Caller::anonymous(state.trail.ambient_source());
        let Some(secret) = authorization.and_then(secret) else {
            return Caller { has_bad_credentials: authorization.is_some(), ..anonymous };
        };
        if secret.contains('.') {
            let is_bearer = authorization.and_then(|it| it.as_bytes().get(..7));
            let is_bearer = is_bearer.is_some_and(|it| it.eq_ignore_ascii_case(b"bearer "));
            let source = state.trail.app_source();
            let jwt = if is_bearer { Jwt::decode(&secret) } else { Err(Flaw::Undecodable) };
            let caller = jwt.and_then(|jwt| Caller::signing(state, &jwt, source));
            let caller =
                caller.unwrap_or_else(|flaw| Caller { jwt: Err(flaw), source, ..anonymous });
            return Caller { has_bad_credentials: true, ..caller };
        }
        let world = state.world.lock();
        match world.issued_token(&secret) {
            Some(token) => Caller::holding(&world, token),
            None => Caller { has_bad_credentials: true, ..anonymous },
        }
    }

    pub(crate) fn holding(world: &World, token: &Token) -> Caller {
        let anonymous = Caller::anonymous(token.source);
        match world.check_token(token) {
            Ok(()) => Caller {
                actor: token.actor(),
                login: Some(world[token.account].login.clone()),
                installation: world.app_of(token.account).map(|app| app.installation),
                token: Some(token.facts()),
                ..anonymous
            },
            Err(error) => Caller { has_bad_credentials: true, refusal: Some(error), ..anonymous },
        }
    }

    /// The App makes its JWTs by the real time, and cannot know that GitHub's clock was moved.
    fn signing(state: &State, jwt: &Jwt, source: Source) -> Result<Caller, Flaw> {
        let app = jwt.issuer(&state.world.lock())?.clone();
        let key = state.app_keys.public_key(&app.name).ok_or(Flaw::Undecodable)?;
        jwt.verify(&key, Timestamp::now())?;
        let mut world = state.world.lock();
        let token = world.jwt_token(app.id, source).clone();
        Ok(Caller { jwt: Ok(()), ..Caller::holding(&world, &token) })
    }

    fn anonymous(source: Source) -> Caller {
        Caller {
            actor: Actor::ANONYMOUS,
            login: None,
            installation: None,
            has_bad_credentials: false,
            is_harness: false,
            refusal: None,
            jwt: Err(Flaw::Undecodable),
            source,
            token: None,
        }
    }

    /// Refuses a credential that is not valid, or is of the wrong kind for this path of the API.
    pub(crate) fn check_credentials(&self, path: &str) -> Result<(), ApiError> {
        match path.trim_end_matches('/').split('/').collect::<Vec<_>>()[..] {
            ["", "app", ..]
            | ["", "orgs" | "users" | "repositories", _, "installation"]
            | ["", "repos", _, _, "installation"] => {
                self.jwt.map_err(|flaw| ApiError::new(401, flaw.to_string()))
            }
            _ if self.has_bad_credentials => {
                Err(self.refusal.clone().unwrap_or(Error::BadCredentials).into())
            }
            _ => Ok(()),
        }
    }

    /// Whether the primary rate limit counts this caller. An App's JWTs do not spend its installation's allowance.
    pub(crate) fn is_metered(&self) -> bool {
        !self.is_harness && self.jwt.is_err()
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
            time_ms: 0,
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
            cause: None,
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
