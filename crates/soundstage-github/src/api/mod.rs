//! What every REST route shares: routing, input, paging, errors and GitHub's headers. The routes are in `rest`.

mod call;
mod disturbed;
mod error;
mod headers;
mod input;
mod media;
pub(crate) mod operations;
mod paging;
mod query;
pub(crate) mod rate;
mod reply;
mod route;
pub(crate) mod router;
pub(crate) mod serve;
mod version;

pub(crate) use call::Call;
pub(crate) use error::ApiError;
pub(crate) use input::Input;
pub(crate) use media::Media;
pub(crate) use query::Query;
pub(crate) use reply::{Answer, Reply};
pub(crate) use route::{Route, route};
pub(crate) use version::VERSIONS;
