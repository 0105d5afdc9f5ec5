//! Global ids: REST's `node_id` and GraphQL's `id`.

use std::fmt::Display;

use base64::prelude::*;

/// GitHub's prefix for the kind of thing, such as `I` for an issue, and then a key that is opaque to clients.
///
/// The key is the row's id; for what lives in git, it is the repository's id, a colon, and the SHA or ref.
pub(crate) fn node_id(prefix: &str, key: impl Display) -> String {
    let mut id = format!("{prefix}_");
    BASE64_URL_SAFE_NO_PAD.encode_string(key.to_string(), &mut id);
    id
}

/// The prefix and the key that an id was made from.
pub(crate) fn parse(id: &str) -> Option<(&str, String)> {
    let (prefix, key) = id.split_once('_')?;
    Some((prefix, String::from_utf8(BASE64_URL_SAFE_NO_PAD.decode(key).ok()?).ok()?))
}
