//! The REST API, a module for each resource.

mod accounts;
mod comments;
mod commits;
mod contents;
mod issues;
mod labels;
mod markdown;
mod pulls;
mod reactions;
mod rate_limit;
mod refs;
mod repos;

/// The operations that each module declares with `covers!`.
pub(crate) const COVERED: &[&[&str]] = &[
    accounts::COVERED,
    comments::COVERED,
    commits::COVERED,
    contents::COVERED,
    issues::COVERED,
    labels::COVERED,
    markdown::COVERED,
    pulls::COVERED,
    reactions::COVERED,
    rate_limit::COVERED,
    refs::COVERED,
    repos::COVERED,
];
