//! What GitHub and git accept as a name, a path or a text.

use crate::{Error, FieldCode, Result};

pub(crate) const MAX_BODY: usize = 65_536;
const MAX_TITLE: usize = 256;
/// A ref is a file whose name, with `.lock` added, must fit the file system's limit of 255 bytes.
const MAX_REF: usize = 250;

/// Letters, digits and single inner hyphens, up to 39 characters.
pub(crate) fn is_login(login: &str) -> bool {
    let is_word =
        |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_alphanumeric());
    login.len() <= 39 && login.split('-').all(is_word)
}

pub(crate) fn is_repo_character(character: char) -> bool {
    character.is_ascii_alphanumeric() || matches!(character, '.' | '-' | '_')
}

pub(crate) fn is_repo_name(name: &str) -> bool {
    (1..=100).contains(&name.len())
        && name.chars().all(is_repo_character)
        && !matches!(name, "." | "..")
        && !name.to_ascii_lowercase().ends_with(".git")
}

/// A full ref name, such as `refs/heads/main`, by the rules of `git check-ref-format`.
pub(crate) fn is_ref(name: &str) -> bool {
    name.len() <= MAX_REF
        && name.strip_prefix("refs/").is_some_and(|rest| rest.contains('/'))
        && !name.contains(|character: char| character.is_ascii_control())
        && git2::Reference::is_valid_name(name)
}

pub(crate) fn is_branch(name: &str) -> bool {
    let looks_like_a_commit = crate::parse_sha(name).is_some();
    name != "HEAD"
        && !name.starts_with('-')
        && !looks_like_a_commit
        && is_ref(&crate::branch_ref(name))
}

/// A path that stays inside a working copy and out of its `.git`, on any file system.
pub(crate) fn is_path(path: &str) -> bool {
    let is_git_folder = |part: &str| {
        let stem = part.split(':').next().unwrap_or(part).trim_end_matches(['.', ' ']);
        stem.eq_ignore_ascii_case(".git") || stem.eq_ignore_ascii_case("git~1")
    };
    path.len() <= 4096
        && !path.contains('\0')
        && path.split('/').count() <= 256
        && path.split('/').all(|part| !matches!(part, "" | "." | ".."))
        && !path.split(['/', '\\']).any(is_git_folder)
}

pub(crate) fn check_title(resource: &'static str, title: &str) -> Result<()> {
    if title.trim().is_empty() {
        return Err(Error::field(resource, "title", FieldCode::MissingField));
    }
    check_length(resource, "title", title, MAX_TITLE)
}

pub(crate) fn check_body(resource: &'static str, body: Option<&str>) -> Result<()> {
    check_length(resource, "body", body.unwrap_or_default(), MAX_BODY)
}

pub(crate) fn check_length(
    resource: &'static str,
    field: &'static str,
    text: &str,
    limit: usize,
) -> Result<()> {
    if text.chars().count() > limit {
        let message = format!("{field} is too long (maximum is {limit} characters)");
        return Err(Error::custom(resource, Some(field), message));
    }
    Ok(())
}

/// A body that may not be blank.
pub(crate) fn check_text(resource: &'static str, body: &str) -> Result<()> {
    if body.trim().is_empty() {
        return Err(Error::field(resource, "body", FieldCode::MissingField));
    }
    check_body(resource, Some(body))
}
