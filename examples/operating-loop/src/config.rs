//! The bot's settings, all from the environment.

use std::env;
use std::fmt::Display;
use std::net::SocketAddr;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::str::FromStr;

use crate::error::{Error, Result, cannot};

/// The `LOOP_*` variables that the README lists. It has no `Debug`, which would print the secret.
pub struct Config {
    /// Where the webhook and the task API are served.
    pub listen: SocketAddr,
    pub(crate) app_id: u64,
    pub(crate) slug: String,
    pub(crate) private_key: PathBuf,
    pub(crate) webhook_secret: String,
    pub(crate) api_url: String,
    pub(crate) data: PathBuf,
    pub(crate) runtime: PathBuf,
    pub(crate) workers: NonZeroUsize,
}

impl Config {
    /// Fails on the first variable that is missing or malformed, and names it.
    pub fn from_env() -> Result<Self> {
        let program = env::current_exe().map_err(cannot("find this program"))?;
        let runtime = program.with_file_name("operating-loop-runtime");
        Ok(Self {
            listen: optional("LOOP_LISTEN")?.unwrap_or(([127, 0, 0, 1], 3000).into()),
            app_id: required("LOOP_APP_ID")?,
            slug: required("LOOP_APP_SLUG")?,
            private_key: required("LOOP_PRIVATE_KEY")?,
            webhook_secret: required("LOOP_WEBHOOK_SECRET")?,
            api_url: optional("LOOP_API_URL")?.unwrap_or_else(|| "https://api.github.com".into()),
            data: required("LOOP_DATA")?,
            runtime: optional("LOOP_RUNTIME")?.unwrap_or(runtime),
            workers: optional("LOOP_WORKERS")?.unwrap_or(NonZeroUsize::MIN.saturating_add(3)),
        })
    }

    /// The account that the App acts as.
    pub(crate) fn login(&self) -> String {
        format!("{}[bot]", self.slug)
    }
}

fn required<T: FromStr<Err: Display>>(name: &str) -> Result<T> {
    optional(name)?.ok_or_else(|| Error::Other(format!("{name} is not set")))
}

fn optional<T: FromStr<Err: Display>>(name: &str) -> Result<Option<T>> {
    let text = env::var(name).ok().filter(|text| !text.is_empty());
    text.map(|text| text.parse().map_err(cannot(format!("read {name}")))).transpose()
}
