//! Writing secrets, which arrive in libsodium's sealed boxes.

use base64::prelude::*;
use crypto_box::SecretKey;
use ring::digest::{SHA256, digest};

use crate::{Actor, AudienceChange, Error, Level, Result, Vault, World};

/// The public key that a vault's secrets are sealed for.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct SealingKey {
    /// Its id, which a client sends back with the box.
    pub id: String,
    /// The key, in Base64.
    pub key: String,
}

impl SealingKey {
    fn of(private: &SecretKey) -> Self {
        let public = private.public_key();
        let hash = digest(&SHA256, public.as_bytes());
        let id = hash.as_ref()[..7].iter().fold(1_u64, |id, byte| id << 8 | u64::from(*byte));
        Self { id: id.to_string(), key: BASE64_STANDARD.encode(public.as_bytes()) }
    }
}

/// A secret's value as a client sends it.
#[derive(Debug, Clone, Copy)]
pub struct Sealed<'a> {
    /// The id of the [`SealingKey`].
    pub key_id: &'a str,
    /// The sealed box, in Base64.
    pub value: &'a str,
}

impl World {
    /// The key for a vault's secrets. Each vault has its own.
    pub fn sealing_key(&mut self, actor: &Actor, vault: Vault) -> Result<SealingKey> {
        self.authorize_vault(actor, vault, Level::Read)?;
        self.opening_key(vault).map(SealingKey::of)
    }

    /// Creates or replaces a secret, and tells whether it is new. Without a value, an existing one keeps its own.
    pub fn set_secret(
        &mut self,
        actor: &Actor,
        vault: Vault,
        name: &str,
        sealed: Option<Sealed>,
        audience: AudienceChange,
    ) -> Result<bool> {
        self.authorize_vault(actor, vault, Level::Write)?;
        let audience = self.changed_audience(actor, vault, name, audience)?;
        let value =
            match sealed {
                Some(sealed) => open(self.opening_key(vault)?, sealed)?,
                None => self.entry_in(vault, name).map(|entry| entry.secret.clone()).ok_or_else(
                    || Error::unprocessable("A new secret needs an encrypted_value and a key_id."),
                )?,
            };
        self.store(vault, name, value, audience)
    }

    fn opening_key(&mut self, vault: Vault) -> Result<&SecretKey> {
        let mut bytes = [0; crypto_box::KEY_SIZE];
        crate::tokens::fill_random(&mut bytes)?;
        Ok(self.vaults.entry(vault).or_default().key.get_or_insert_with(|| bytes.into()))
    }
}

fn open(key: &SecretKey, sealed: Sealed) -> Result<Vec<u8>> {
    if sealed.key_id != SealingKey::of(key).id {
        return Err(Error::unprocessable("Bad request - key_id is not that of the public key."));
    }
    let opened = BASE64_STANDARD.decode(sealed.value).ok().and_then(|it| key.unseal(&it).ok());
    opened.ok_or_else(|| {
        Error::unprocessable(
            "Bad request - encrypted_value is not a sealed box for the public key.",
        )
    })
}
