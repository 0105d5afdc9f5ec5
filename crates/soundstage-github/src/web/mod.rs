//! GitHub's pages and downloads: all that its hosts serve besides the API and git.

mod downloads;
mod gists;
mod html;
mod logs;
mod pages;
mod routes;
mod serve;
mod visit;

pub(crate) use serve::{Address, OPERATIONS, serve};
