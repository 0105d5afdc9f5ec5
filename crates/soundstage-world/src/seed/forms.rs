//! Keys that take two forms. Their visitors are written out so that an error names what is wrong.

use std::borrow::Cow;
use std::fmt;
use std::path::PathBuf;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{self, MapAccess, SeqAccess, Unexpected, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// Where a repository's first files come from.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum SeedSource {
    /// A folder as it is now, as one commit.
    Folder(PathBuf),
    /// A commit of a local git repository, with its history.
    Git {
        /// The repository, or a folder inside it.
        path: PathBuf,
        /// The commit, as git spells revisions.
        revision: String,
    },
}

/// A commit of a local git repository, with its history.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct GitSource {
    /// The path of the repository.
    git: PathBuf,
    /// A branch, tag or commit; `HEAD` by default.
    r#ref: Option<String>,
}

impl Serialize for SeedSource {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Folder(path) => path.serialize(serializer),
            Self::Git { path, revision } => {
                GitSource { git: path.clone(), r#ref: Some(revision.clone()) }.serialize(serializer)
            }
        }
    }
}

impl<'de> Deserialize<'de> for SeedSource {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(SourceVisitor)
    }
}

struct SourceVisitor;

impl<'de> Visitor<'de> for SourceVisitor {
    type Value = SeedSource;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a folder's path, or {git: PATH, ref: REV}")
    }

    fn visit_str<E: de::Error>(self, path: &str) -> Result<SeedSource, E> {
        Ok(SeedSource::Folder(path.into()))
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<SeedSource, A::Error> {
        let source = GitSource::deserialize(MapAccessDeserializer::new(map))?;
        Ok(SeedSource::Git {
            path: source.git,
            revision: source.r#ref.unwrap_or_else(|| "HEAD".into()),
        })
    }
}

impl JsonSchema for SeedSource {
    fn schema_name() -> Cow<'static, str> {
        "SeedSource".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        json_schema!({"anyOf": [{"type": "string"}, generator.subschema_for::<GitSource>()]})
    }
}

/// The operations that may answer 501 without making a case an error.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Tolerate {
    /// Every one.
    All,
    /// Those with these ids.
    Only(Vec<String>),
}

impl Tolerate {
    /// Whether the operation, or GraphQL field, of this name may be missing.
    pub fn allows(&self, operation: &str) -> bool {
        match self {
            Self::All => true,
            Self::Only(operations) => operations.iter().any(|tolerated| tolerated == operation),
        }
    }
}

impl Default for Tolerate {
    fn default() -> Self {
        Self::Only(Vec::new())
    }
}

impl Serialize for Tolerate {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::All => serializer.serialize_str("all"),
            Self::Only(operations) => operations.serialize(serializer),
        }
    }
}

impl<'de> Deserialize<'de> for Tolerate {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(TolerateVisitor)
    }
}

struct TolerateVisitor;

impl<'de> Visitor<'de> for TolerateVisitor {
    type Value = Tolerate;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list of operation ids, or `all`")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Tolerate, E> {
        if text == "all" {
            Ok(Tolerate::All)
        } else {
            Err(E::invalid_value(Unexpected::Str(text), &self))
        }
    }

    fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<Tolerate, A::Error> {
        Vec::deserialize(SeqAccessDeserializer::new(list)).map(Tolerate::Only)
    }
}

impl JsonSchema for Tolerate {
    fn schema_name() -> Cow<'static, str> {
        "Tolerate".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({"anyOf": [{"const": "all"}, {"type": "array", "items": {"type": "string"}}]})
    }
}
