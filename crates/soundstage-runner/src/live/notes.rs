//! What Soundstage keeps in the repository: refs under `refs/soundstage/`, which no clone fetches and no workflow sees.
//! A note is a commit that holds one JSON file.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use http::Method;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::client::{Client, Repeat, Result, json, message, refusal, segments, text};

const NAMESPACE: &str = "refs/soundstage/";
const FILE: &str = "note.json";

/// The refs whose names start so: the rest of each name, and its commit.
pub(super) fn find(client: &Client, start: &str) -> Result<Vec<(String, String)>> {
    let mut found = Vec::new();
    for it in client.list("git/matching-refs/soundstage", None)? {
        let name = text(&it, "/ref")?.strip_prefix(NAMESPACE);
        if let Some(rest) = name.and_then(|name| name.strip_prefix(start)) {
            found.push((rest.to_owned(), text(&it, "/object/sha")?.to_owned()));
        }
    }
    Ok(found)
}

/// The commit that a ref points at.
pub(super) fn target(client: &Client, name: &str) -> Result<Option<String>> {
    Ok(find(client, name)?.into_iter().find(|(rest, _)| rest.is_empty()).map(|(_, sha)| sha))
}

/// A ref's path below the repository's.
pub(super) fn path(name: &str) -> String {
    format!("git/refs/soundstage/{}", segments(name))
}

/// Whether the ref is now ours. GitHub makes a ref only if there is none, so of two callers one wins.
pub(super) fn create(client: &Client, name: &str, sha: &str) -> Result<bool> {
    let (path, body) =
        (client.own("git/refs"), json!({"ref": format!("{NAMESPACE}{name}"), "sha": sha}));
    let answer = client.send(&Method::POST, &path, Some(&body), Repeat::Safe)?;
    if answer.status().is_success() {
        return Ok(true);
    }
    // It may be there from a try of ours whose answer was lost.
    match target(client, name)? {
        Some(found) => Ok(found == sha),
        None if message(&answer).contains("already exists") => Ok(false),
        None => Err(refusal(&Method::POST, &path, &answer)),
    }
}

/// Returns the tree.
pub(super) fn write(client: &Client, note: &impl Serialize) -> Result<String> {
    let content = serde_json::to_string_pretty(note).map_err(|error| error.to_string())?;
    let body =
        json!({"tree": [{"path": FILE, "mode": "100644", "type": "blob", "content": content}]});
    Ok(text(&client.write(Method::POST, "git/trees", &body, Repeat::Safe)?, "/sha")?.to_owned())
}

/// Returns the commit, which GitHub dates by its own clock.
pub(super) fn commit(client: &Client, title: &str, tree: &str, parents: &[&str]) -> Result<String> {
    let body = json!({"message": title, "tree": tree, "parents": parents});
    Ok(text(&client.write(Method::POST, "git/commits", &body, Repeat::Safe)?, "/sha")?.to_owned())
}

pub(super) fn read<T: DeserializeOwned>(client: &Client, sha: &str) -> Result<T> {
    let bytes = read_file(client, &client.access.repo, sha, FILE)?.unwrap_or_default();
    serde_json::from_slice(&bytes)
        .map_err(|error| format!("the commit {sha} under {NAMESPACE} cannot be read: {error}"))
}

/// None if the commit has no file of that name.
pub(super) fn read_file(
    client: &Client,
    repo: &str,
    sha: &str,
    file: &str,
) -> Result<Option<Vec<u8>>> {
    let path = format!("/repos/{repo}/contents/{}?ref={sha}", segments(file));
    let answer = client.get(&path)?;
    if answer.status() == 404 {
        return Ok(None);
    }
    let mut found: Value = json(&Method::GET, &path, &answer)?;
    if found["type"] != "file" {
        return Err(format!("{file} is there, but is not a file"));
    }
    // A large file comes without its content.
    if found["encoding"] != "base64" {
        found = client.read(&format!("/repos/{repo}/git/blobs/{}", text(&found, "/sha")?))?;
    }
    let decoded = BASE64_STANDARD.decode(text(&found, "/content")?.replace('\n', ""));
    decoded.map(Some).map_err(|error| format!("GitHub's copy of {file} is not base64: {error}"))
}
