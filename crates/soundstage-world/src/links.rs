//! Signatures that let a URL be fetched without a token, for a short while.

use base64::prelude::*;
use ring::hmac;

use crate::World;

/// How long a signature holds at least, in seconds.
const LIFETIME: i64 = 300;

impl World {
    /// A signature for `resource` that is safe in a query. It changes once a minute, so that ETags mostly hold.
    pub fn sign_link(&self, resource: &str) -> String {
        let expiry = (self.now().as_second() / 60 + 1) * 60 + LIFETIME;
        let tag = hmac::sign(&self.link_key(), format!("{expiry}.{resource}").as_bytes());
        format!("{expiry}.{}", BASE64_URL_SAFE_NO_PAD.encode(tag))
    }

    /// Whether `signature` was made for `resource`, and still holds.
    pub fn is_signed_link(&self, resource: &str, signature: &str) -> bool {
        let Some((expiry, tag)) = signature.split_once('.') else { return false };
        let signed = format!("{expiry}.{resource}");
        expiry.parse().is_ok_and(|expiry: i64| self.now().as_second() < expiry)
            && BASE64_URL_SAFE_NO_PAD
                .decode(tag)
                .is_ok_and(|tag| hmac::verify(&self.link_key(), signed.as_bytes(), &tag).is_ok())
    }

    fn link_key(&self) -> hmac::Key {
        hmac::Key::new(hmac::HMAC_SHA256, self.link_secret.as_bytes())
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn a_signature_opens_one_resource_for_a_few_minutes() {
        let mut world = World::default();
        let signature = world.sign_link("a");
        assert!(world.is_signed_link("a", &signature));
        assert!(!world.is_signed_link("b", &signature));
        assert!(!world.is_signed_link("a", &format!("9{signature}")));
        world.advance_clock(Duration::from_secs(361)).unwrap();
        assert!(!world.is_signed_link("a", &signature));
    }
}
