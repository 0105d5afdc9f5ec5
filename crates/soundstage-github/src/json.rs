//! JSON written straight to bytes.
//!
//! A page of thirty issues has about three thousand members. Writing them as they are named, with [`object!`], spares
//! a key, a value and a hash-table slot for each.

use serde::{Deserialize, Serialize};

/// JSON's `null`, as a member's value.
pub(crate) const NULL: Option<bool> = None;

/// Builds a [`Json`] object from `"key": value` pairs, after those of `..other` when that comes first.
///
/// A value is a `Json` or anything that serialises, `format_args!` included. Keys must be distinct.
macro_rules! object {
    (..$base:expr $(, $key:literal : $value:expr)* $(,)?) => {{
        let mut object: $crate::json::Json = $base;
        $(object.insert($key, &$value);)*
        object
    }};
    ($($key:literal : $value:expr),+ $(,)?) => {
        $crate::json::object!(..$crate::json::Json::object(), $($key: $value),+)
    };
}
pub(crate) use object;

/// The text of one JSON value. Null, the most common, is empty and so allocates nothing.
#[derive(Debug, Clone)]
pub(crate) struct Json(Vec<u8>);

/// What can be a member of an object or an item of an array.
pub(crate) trait Member {
    fn write(&self, out: &mut Vec<u8>);
}

impl Member for Json {
    fn write(&self, out: &mut Vec<u8>) {
        out.extend_from_slice(if self.0.is_empty() { b"null" } else { &self.0 });
    }
}

/// A string in pieces. Most of a page of issues is URLs and bodies, which this writes several times as fast as serde.
pub(crate) struct Text<'a, const N: usize>(pub(crate) [&'a str; N]);

impl<const N: usize> Member for Text<'_, N> {
    fn write(&self, out: &mut Vec<u8>) {
        let start = out.len();
        out.push(b'"');
        self.0.iter().for_each(|piece| out.extend_from_slice(piece.as_bytes()));
        // With no early exit, the compiler looks at many bytes at once.
        let is_special = |byte: u8| (byte < b' ') | (byte == b'"') | (byte == b'\\');
        if out[start + 1..].iter().fold(false, |found, byte| found | is_special(*byte)) {
            out.truncate(start);
            self.0.concat().write(out);
        } else {
            out.push(b'"');
        }
    }
}

impl<T: Serialize + ?Sized> Member for T {
    fn write(&self, out: &mut Vec<u8>) {
        serde_json::to_writer(out, self)
            .expect("writing to memory fails only for a map whose keys are not text");
    }
}

impl Json {
    /// An object with no members.
    pub(crate) fn object() -> Json {
        let mut text = Vec::with_capacity(1024);
        text.extend_from_slice(b"{}");
        Json(text)
    }

    pub(crate) fn of(value: &impl Member) -> Json {
        let mut text = Vec::new();
        value.write(&mut text);
        Json(text)
    }

    pub(crate) fn array(items: impl IntoIterator<Item = Json>) -> Json {
        let (mut text, mut items) = (vec![b'['], items.into_iter());
        while let Some(item) = items.next() {
            if text.len() > 1 {
                text.push(b',');
            } else {
                // The items of a page are much of a size.
                text.reserve((item.0.len() + 32) * (items.size_hint().0.min(100) + 1));
            }
            item.write(&mut text);
        }
        text.push(b']');
        Json(text)
    }

    pub(crate) fn nullable(value: Option<Json>) -> Json {
        value.unwrap_or(Json(Vec::new()))
    }

    /// Adds a member to an object. The key is written as it is.
    pub(crate) fn insert(&mut self, key: &'static str, value: &(impl Member + ?Sized)) {
        self.open_member(key);
        value.write(&mut self.0);
        self.0.push(b'}');
    }

    /// Adds a member whose key is a user's text.
    pub(crate) fn insert_named(&mut self, key: &str, value: &Json) {
        let quoted = serde_json::Value::from(key).to_string();
        self.open_member(&quoted[1..quoted.len() - 1]);
        value.write(&mut self.0);
        self.0.push(b'}');
    }

    /// Adds a member that GitHub leaves out, where it might have sent null.
    pub(crate) fn insert_some(&mut self, key: &'static str, value: Option<impl Member>) {
        if let Some(value) = value {
            self.insert(key, &value);
        }
    }

    fn open_member(&mut self, key: &str) {
        let end = self.0.pop();
        debug_assert_eq!(end, Some(b'}'), "only an object has members");
        if self.0.len() > 1 {
            self.0.push(b',');
        }
        self.0.push(b'"');
        self.0.extend_from_slice(key.as_bytes());
        self.0.extend_from_slice(b"\":");
    }

    /// The `url` member of an object.
    pub(crate) fn url(&self) -> Option<String> {
        #[derive(Deserialize)]
        struct Located {
            url: String,
        }
        match self.0.strip_prefix(br#"{"url":"#) {
            Some(rest) => String::deserialize(&mut serde_json::Deserializer::from_slice(rest)).ok(),
            None => serde_json::from_slice(&self.0).ok().map(|Located { url }| url),
        }
    }

    pub(crate) fn into_bytes(self) -> Vec<u8> {
        if self.0.is_empty() { Json::of(&self).0 } else { self.0 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_is_written_as_serde_would() {
        for character in ('\0'..='\u{FF}').map(String::from) {
            let pieces = ["a", &character, "z"];
            assert_eq!(Json::of(&Text(pieces)).0, Json::of(&pieces.concat()).0);
        }
        assert_eq!(Json::nullable(None).into_bytes(), b"null");
    }

    #[test]
    fn objects_nest_extend_and_escape() {
        let quote = "\"";
        let base = object! { "a": 1, "b": format_args!("<{quote}>") };
        let items = Json::array([object! { "d": NULL }, Json::nullable(None)]);
        let text = object! { ..base, "c": items }.into_bytes();
        assert_eq!(String::from_utf8(text).unwrap(), r#"{"a":1,"b":"<\">","c":[{"d":null},null]}"#);
    }
}
