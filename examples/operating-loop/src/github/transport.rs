//! One call to GitHub, made once.

use std::fs;
use std::pin::Pin;
use std::time::{Duration, SystemTime};

use http::header::{LINK, RETRY_AFTER};
use http::{HeaderMap, Method, Request};
use jsonwebtoken::EncodingKey;
use octocrab::{FromResponse, GitHubError, Octocrab};
use serde_json::Value;

use crate::config::Config;
use crate::error::{Error, Result, cannot};

const LONGEST_CALL: Duration = Duration::from_secs(30);

/// Who makes a call.
#[derive(Clone)]
pub enum Credential {
    /// The App itself, by JWT.
    App,
    /// An installation, by this token.
    Token(String),
}

/// A REST request.
#[derive(Clone)]
pub struct Call {
    /// Who makes it.
    pub credential: Credential,
    /// The HTTP method.
    pub method: Method,
    /// The path and query, from the API's root.
    pub path: String,
    /// What to send.
    pub body: Option<Value>,
}

/// A successful answer.
#[derive(Clone)]
pub struct Reply {
    /// What came back.
    pub body: Value,
    /// Whether this page of a list has another after it.
    pub has_next: bool,
}

/// A call on its way.
pub type Sending<'a> = Pin<Box<dyn Future<Output = Result<Reply>> + Send + 'a>>;

/// The way to GitHub. Wrap one to add logging or metrics.
pub trait Transport: Send + Sync + 'static {
    /// Makes the call once.
    fn call(&self, call: Call) -> Sending<'_>;
}

/// Reads the App's key and makes a client for the configured API.
pub fn connect(config: &Config) -> Result<Octocrab> {
    let reading = || format!("read the key {}", config.private_key.display());
    let pem = fs::read(&config.private_key).map_err(cannot(reading()))?;
    let key = EncodingKey::from_rsa_pem(&pem).map_err(cannot(reading()))?;
    let builder =
        Octocrab::builder().base_uri(&config.api_url).map_err(cannot("read LOOP_API_URL"))?;
    builder.app(config.app_id.into(), key).build().map_err(cannot("make a client"))
}

impl Transport for Octocrab {
    fn call(&self, call: Call) -> Sending<'_> {
        Box::pin(async move {
            let name = format!("{} {}", call.method, call.path);
            let request = Request::builder().method(call.method).uri(call.path);
            let request = self.build_request(request, call.body.as_ref()).map_err(cannot(&name))?;
            let client = match call.credential {
                Credential::App => self.clone(),
                Credential::Token(token) => self.user_access_token(token).map_err(cannot(&name))?,
            };
            let exchange = async {
                let response = octocrab::map_github_error(client.execute(request).await?).await?;
                let links = response.headers().get(LINK).and_then(|links| links.to_str().ok());
                let has_next = links.is_some_and(|links| links.contains(r#"rel="next""#));
                Ok(Reply { body: Value::from_response(response).await?, has_next })
            };
            match tokio::time::timeout(LONGEST_CALL, exchange).await {
                Ok(Ok(reply)) => Ok(reply),
                Ok(Err(octocrab::Error::GitHub { source, .. })) => Err(refusal(&name, &source)),
                Ok(Err(error)) => Err(Error::transient(format!("{name}: {error}"))),
                Err(_) => Err(Error::transient(format!("{name} timed out"))),
            }
        })
    }
}

fn refusal(name: &str, error: &GitHubError) -> Error {
    let status = error.status_code.as_u16();
    let details = error.errors.iter().flatten().filter_map(|detail| detail["message"].as_str());
    let reasons: Vec<&str> = [error.message.as_str()].into_iter().chain(details).collect();
    let message = format!("{name} answered {status}: {}", reasons.join(": "));
    // For a rate limit that names no time, GitHub asks for a minute.
    let unnamed = error.message.contains("rate limit").then_some(Duration::from_secs(60));
    let wait = error.headers.as_ref().and_then(rate_limit_wait).or(unnamed);
    match status {
        401 => Error::Unauthorized(message),
        403 if wait.is_some() => Error::Transient { message, wait },
        429 | 500.. => Error::Transient { message, wait },
        _ => Error::Refused { status, message },
    }
}

/// The secondary limit says how long to wait, and the primary one says until when.
fn rate_limit_wait(headers: &HeaderMap) -> Option<Duration> {
    let number = |name: &str| headers.get(name)?.to_str().ok()?.parse::<u64>().ok();
    if let Some(seconds) = number(RETRY_AFTER.as_str()) {
        return Some(Duration::from_secs(seconds));
    }
    let reset =
        number("x-ratelimit-reset").filter(|_| number("x-ratelimit-remaining") == Some(0))?;
    Some(Duration::from_secs(reset).saturating_sub(SystemTime::UNIX_EPOCH.elapsed().ok()?))
}
