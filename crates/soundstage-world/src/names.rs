//! What GitHub and git accept as a name.

/// Letters, digits and single inner hyphens, up to 39 characters.
pub(crate) fn is_login(login: &str) -> bool {
    login.len() <= 39 && login.split('-').all(|part| !part.is_empty() && part.bytes().all(|b| b.is_ascii_alphanumeric()))
}
