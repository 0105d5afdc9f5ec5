//! Global ids: REST's `node_id` and GraphQL's `id`.

use std::fmt::Display;

use base64::prelude::*;

/// The prefix of the ids that clients make themselves, and that so have GitHub's own form.
const PACKED: &str = "DC";

/// GitHub's prefix for the kind of thing, such as `I` for an issue, and then a key that is opaque to clients.
///
/// The key is the row's id; for what lives in git, it is the repository's id, a colon, and the SHA or ref.
pub(crate) fn node_id(prefix: &str, key: impl Display) -> String {
    let mut id = String::with_capacity(32);
    id.extend([prefix, "_"]);
    let key = key.to_string();
    let packed = (prefix == PACKED).then(|| pack(&key)).flatten();
    BASE64_URL_SAFE_NO_PAD.encode_string(packed.unwrap_or_else(|| key.into_bytes()), &mut id);
    id
}

/// The prefix and the key that an id was made from.
pub(crate) fn parse(id: &str) -> Option<(&str, String)> {
    let (prefix, key) = id.split_once('_')?;
    let key = BASE64_URL_SAFE_NO_PAD.decode(key).ok()?;
    Some((prefix, if prefix == PACKED { unpack(&key)? } else { String::from_utf8(key).ok()? }))
}

/// `REPO:ID` as the MessagePack array `[0, REPO, ID]`. Both ids take 32 bits.
fn pack(key: &str) -> Option<Vec<u8>> {
    let (repo, id) = key.split_once(':')?;
    let (repo, id): (u32, u32) = (repo.parse().ok()?, id.parse().ok()?);
    Some([&[0x93, 0, 0xce][..], &repo.to_be_bytes(), &[0xce], &id.to_be_bytes()].concat())
}

fn unpack(bytes: &[u8]) -> Option<String> {
    let (repo, rest) = bytes.strip_prefix(&[0x93, 0, 0xce])?.split_first_chunk()?;
    let id = rest.strip_prefix(&[0xce])?.try_into().ok()?;
    Some(format!("{}:{}", u32::from_be_bytes(*repo), u32::from_be_bytes(id)))
}
