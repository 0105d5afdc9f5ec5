//! Acts as a GitHub App does: signs JWTs with its key, and mints tokens.

use std::path::Path;

use base64::prelude::*;
use ring::signature::{RSA_PKCS1_SHA256, RsaKeyPair};
use serde_json::{Value, json};
use soundstage_github::harness::Options;

use super::GitHub;
use super::client::{Client, Reply};

impl GitHub {
    /// Keys are slow to make, so these worlds share theirs.
    pub(crate) fn with_apps(seed: Value) -> GitHub {
        let key_folder = Some(Path::new(env!("CARGO_TARGET_TMPDIR")).join("app-keys"));
        GitHub::start_with(seed, Options { key_folder, ..Options::default() })
    }

    pub(crate) fn app_variable(&self, app: &str, suffix: &str) -> String {
        let name = format!("{}_{suffix}", app.to_uppercase());
        self.server.app_env().unwrap().into_iter().find(|(key, _)| *key == name).unwrap().1
    }

    /// Claims that GitHub accepts.
    pub(crate) fn claims(&self, app: &str) -> Value {
        let (id, now) = (self.app_variable(app, "APP_ID"), jiff::Timestamp::now().as_second());
        json!({"iss": id, "iat": now - 60, "exp": now + 540})
    }

    /// Signs with the App's key by RS256, whatever `alg` says.
    pub(crate) fn sign(&self, app: &str, alg: &str, claims: &Value) -> String {
        let pem = std::fs::read_to_string(self.app_variable(app, "PRIVATE_KEY_PATH")).unwrap();
        let der: String = pem.lines().filter(|line| !line.starts_with('-')).collect();
        let key = RsaKeyPair::from_der(&BASE64_STANDARD.decode(der).unwrap()).unwrap();
        let parts = [&json!({"alg": alg, "typ": "JWT"}), claims];
        let text = parts.map(|part| BASE64_URL_SAFE_NO_PAD.encode(part.to_string())).join(".");
        let (random, mut signature) = (ring::rand::SystemRandom::new(), [0; 256]);
        key.sign(&RSA_PKCS1_SHA256, &random, text.as_bytes(), &mut signature).unwrap();
        format!("{text}.{}", BASE64_URL_SAFE_NO_PAD.encode(signature))
    }

    pub(crate) fn jwt(&self, app: &str) -> String {
        self.sign(app, "RS256", &self.claims(app))
    }

    pub(crate) fn bearer(&self, credential: &str) -> Client {
        self.with("authorization", &format!("Bearer {credential}"))
    }

    pub(crate) fn installation_path(&self, app: &str) -> String {
        format!("/app/installations/{}", self.app_variable(app, "INSTALLATION_ID"))
    }

    pub(crate) fn try_mint(&self, app: &str, scope: Value) -> Reply {
        let path = format!("{}/access_tokens", self.installation_path(app));
        self.bearer(&self.jwt(app)).post(&path, scope)
    }

    pub(crate) fn mint(&self, app: &str, scope: Value) -> String {
        self.try_mint(app, scope).is(201)["token"].as_str().unwrap().to_owned()
    }
}
