//! Users' SSH and GPG keys.

use soundstage_world::{GpgKey, GpgKeyId, GpgKeyPacket, GpgUse, SshKey, SshPurpose};

use super::View;
use crate::json::{Json, NULL, object};

impl View<'_> {
    /// A key as its owner sees it, and a signing key as anybody does.
    pub(crate) fn ssh_key(self, it: &SshKey) -> Json {
        let key = object! { ..self.public_ssh_key(it), "title": it.title };
        match it.purpose {
            SshPurpose::Signing => key,
            SshPurpose::Authentication => object! {
                ..key,
                "url": format_args!("{}/user/keys/{}", self.api, it.id),
                "verified": true,
                "read_only": false,
            },
        }
    }

    pub(crate) fn public_ssh_key(self, it: &SshKey) -> Json {
        object! { "id": it.id, "key": it.key.to_string(), "created_at": it.created_at }
    }

    pub(crate) fn gpg_key(self, it: &GpgKey) -> Json {
        let emails = it.certificate.emails.iter().map(|address| {
            object! { "email": address, "verified": self.world[it.user].is_verified_email(address) }
        });
        let subkeys = it.subkey_ids.iter().zip(&it.certificate.subkeys).map(|(id, subkey)| {
            object! {
                ..packet(id.0, Some(it.id), subkey),
                "raw_key": NULL,
                "emails": Json::array([]),
                "subkeys": Json::array([]),
            }
        });
        object! {
            ..packet(it.id.0, None, &it.certificate.primary),
            "name": it.name,
            "raw_key": it.armored,
            "emails": Json::array(emails),
            "subkeys": Json::array(subkeys),
        }
    }
}

fn packet(id: u64, primary: Option<GpgKeyId>, key: &GpgKeyPacket) -> Json {
    object! {
        "id": id,
        "primary_key_id": primary,
        "key_id": key.key_id,
        "public_key": key.encoded,
        "can_sign": key.can(GpgUse::Sign),
        "can_encrypt_comms": key.can(GpgUse::EncryptComms),
        "can_encrypt_storage": key.can(GpgUse::EncryptStorage),
        "can_certify": key.can(GpgUse::Certify),
        "created_at": key.created_at,
        "expires_at": key.expires_at,
        "revoked": key.revoked,
    }
}
