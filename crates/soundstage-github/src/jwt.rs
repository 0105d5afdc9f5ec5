//! The JSON web tokens with which an App proves who it is.

use base64::prelude::*;
use jiff::Timestamp;
use ring::signature::{RSA_PKCS1_2048_8192_SHA256, UnparsedPublicKey};
use serde_json::{Map, Value};
use soundstage_world::{App, World};

/// How far ahead `exp` may be, in seconds.
const LONGEST: i64 = 600;

/// Why a JWT is refused, in GitHub's words.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub(crate) enum Flaw {
    #[error("A JSON web token could not be decoded")]
    Undecodable,
    #[error("Missing 'issuer' claim ('iss') in assertion")]
    NoIssuer,
    #[error("'Issuer' claim ('iss') must be an Integer")]
    BadIssuer,
    #[error("Integration not found")]
    UnknownIssuer,
    #[error(
        "'Issued at' claim ('iat') must be an Integer representing the time that the assertion was issued"
    )]
    IssuedAt,
    #[error(
        "'Expiration time' claim ('exp') must be a numeric value representing the future time at which the assertion expires"
    )]
    Expired,
    #[error("'Expiration time' claim ('exp') is too far in the future")]
    TooLong,
}

/// A token that claims to be RS256, and is not yet trusted.
pub(crate) struct Jwt<'a> {
    signed: &'a str,
    signature: Vec<u8>,
    claims: Map<String, Value>,
}

impl<'a> Jwt<'a> {
    pub(crate) fn decode(text: &'a str) -> Result<Jwt<'a>, Flaw> {
        let read = || {
            let (signed, signature) = text.rsplit_once('.')?;
            let (header, claims) = signed.split_once('.')?;
            let jwt = Jwt { signed, signature: bytes(signature)?, claims: object(claims)? };
            (object(header)?.get("alg")? == "RS256").then_some(jwt)
        };
        read().ok_or(Flaw::Undecodable)
    }

    /// The App that `iss` names, by its id or its client id.
    pub(crate) fn issuer<'w>(&self, world: &'w World) -> Result<&'w App, Flaw> {
        let name = match self.claims.get("iss").ok_or(Flaw::NoIssuer)? {
            Value::String(text) => text.clone(),
            other => other.to_string(),
        };
        let found = world.apps().find(|app| app.id.to_string() == name || app.client_id() == name);
        found.ok_or(if name.parse::<u64>().is_ok() { Flaw::UnknownIssuer } else { Flaw::BadIssuer })
    }

    /// Checks the signature against a PKCS#1 public key, and then the times.
    pub(crate) fn verify(&self, key: &[u8], now: Timestamp) -> Result<(), Flaw> {
        UnparsedPublicKey::new(&RSA_PKCS1_2048_8192_SHA256, key)
            .verify(self.signed.as_bytes(), &self.signature)
            .or(Err(Flaw::Undecodable))?;
        let now = now.as_second();
        let issued = self.claims.get("iat").and_then(Value::as_i64);
        issued.filter(|issued| *issued <= now).ok_or(Flaw::IssuedAt)?;
        match self.claims.get("exp").and_then(Value::as_f64).map(|end| end as i64) {
            Some(end) if end > now + LONGEST => Err(Flaw::TooLong),
            Some(end) if end > now => Ok(()),
            _ => Err(Flaw::Expired),
        }
    }
}

/// Where the first thing shaped like a JWT starts and ends in a text.
pub(crate) fn find(text: &str) -> Option<(usize, usize)> {
    let is_base64 = |byte: &u8| byte.is_ascii_alphanumeric() || b"-_=".contains(byte);
    let part = |from: usize| from + text[from..].bytes().take_while(is_base64).count();
    let next = |end: usize| text[end..].starts_with('.').then(|| part(end + 1));
    let mut from = 0;
    // This is `{"` in base64.
    while let Some(found) = text[from..].find("eyJ") {
        let start = from + found;
        from = part(start);
        if text[from..].starts_with(".eyJ")
            && let Some(end) = next(from).and_then(next)
        {
            return Some((start, end));
        }
    }
    None
}

fn bytes(part: &str) -> Option<Vec<u8>> {
    BASE64_URL_SAFE_NO_PAD.decode(part.trim_end_matches('=')).ok()
}

fn object(part: &str) -> Option<Map<String, Value>> {
    serde_json::from_slice(&bytes(part)?).ok()
}
