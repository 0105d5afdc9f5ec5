//! Calls to the real GitHub: pages, rate limits, and another try where that is safe. They block.

use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use bytes::Bytes;
use http::{Method, Request, Response, StatusCode, Uri, header};
use jiff::Timestamp;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::Value;
use soundstage_core::text::shorten;
use soundstage_http::{agent, proxy, tls};
use ureq::Agent;
use ureq::tls::TlsConfig;
use url::Url;

use super::access::{Access, PUBLIC_API, is_loopback};
use super::guard::{admit_write, only_reads};

const LARGEST_ANSWER: u64 = 64 << 20;
const MOST_REDIRECTS: usize = 5;
const MOST_RETRIES: u32 = 5;
const FIRST_PAUSE: Duration = Duration::from_millis(200);
const MOST_RATE_LIMITS: u32 = 10;
/// GitHub's windows last an hour.
const LONGEST_WAIT: Duration = Duration::from_secs(3660);
const SEGMENT: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// The error says which call went wrong, and how.
pub(super) type Result<T> = std::result::Result<T, String>;
pub(super) type Answer = Response<Bytes>;

/// Whether a write may be sent again when nobody knows if the first one landed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Repeat {
    Safe,
    Never,
}

#[derive(Clone)]
pub(super) struct Client {
    pub(super) access: Access,
    agent: Agent,
    tls: TlsConfig,
    is_stopped: Arc<dyn Fn() -> bool + Send + Sync>,
    /// Explains a long wait.
    pub(super) say: fn(&str),
}

impl Client {
    pub(super) fn new(access: Access, say: fn(&str)) -> Result<Self> {
        let tls = tls();
        let agent = agent_for(&parse(&access.api)?, &tls)?;
        Ok(Self { access, agent, tls, is_stopped: Arc::new(|| false), say })
    }

    /// A client whose calls and waits end once `is_stopped`.
    pub(super) fn until(&self, is_stopped: impl Fn() -> bool + Send + Sync + 'static) -> Self {
        Self { is_stopped: Arc::new(is_stopped), ..self.clone() }
    }

    /// The path of something in the scratch repository.
    pub(super) fn own(&self, below: &str) -> String {
        format!("/repos/{}/{below}", self.access.repo)
    }

    pub(super) fn get(&self, path: &str) -> Result<Answer> {
        self.send(&Method::GET, path, None, Repeat::Safe)
    }

    pub(super) fn read(&self, path: &str) -> Result<Value> {
        json(&Method::GET, path, &self.get(path)?)
    }

    pub(super) fn write(
        &self,
        method: Method,
        below: &str,
        body: &Value,
        repeat: Repeat,
    ) -> Result<Value> {
        let path = self.own(below);
        json(&method, &path, &self.send(&method, &path, Some(body), repeat)?)
    }

    /// Every page of one of the repository's lists, which may be wrapped under `key`.
    pub(super) fn list(&self, below: &str, key: Option<&str>) -> Result<Vec<Value>> {
        self.list_while(&self.own(below), key, |_| true)
    }

    /// The pages up to and with the first whose last item is not `wanted`.
    pub(super) fn list_while(
        &self,
        path: &str,
        key: Option<&str>,
        wanted: impl Fn(&Value) -> bool,
    ) -> Result<Vec<Value>> {
        let joint = if path.contains('?') { '&' } else { '?' };
        let (mut items, mut next) = (Vec::new(), Some(format!("{path}{joint}per_page=100")));
        while let Some(url) = next {
            let answer = self.get(&url)?;
            let mut page = json(&Method::GET, path, &answer)?;
            match key.map_or(Some(page.clone()), |key| page.get_mut(key).map(Value::take)) {
                Some(Value::Array(more)) => items.extend(more),
                _ => return Err(format!("GET {path} did not answer with a list")),
            }
            next = next_page(&answer).filter(|_| items.last().is_some_and(&wanted));
        }
        Ok(items)
    }

    /// Takes a path, or a whole URL of the API. A call that a rate limit turned away did nothing, so any is sent again.
    pub(super) fn send(
        &self,
        method: &Method,
        path: &str,
        body: Option<&Value>,
        repeat: Repeat,
    ) -> Result<Answer> {
        let url = self.locate(path)?;
        let only_reads = only_reads(&self.access, method, &url, body);
        if !only_reads {
            admit_write(&self.access, method, &url)?;
        }
        let url = parse(&url)?;
        let (mut retries, mut limits) = (0, 0);
        loop {
            self.pause(Duration::ZERO)?;
            let answer = self.follow(method, &url, body);
            if let Some(wait) = answer.as_ref().ok().and_then(rate_limit) {
                limits += 1;
                if limits > MOST_RATE_LIMITS || wait > LONGEST_WAIT {
                    return Err(format!("{method} {path} is still held back by a rate limit"));
                }
                (self.say)(&format!("Waiting {}s for GitHub's rate limit", wait.as_secs()));
                self.pause(wait)?;
            } else if answer.as_ref().is_ok_and(|answer| !answer.status().is_server_error())
                || !(only_reads || repeat == Repeat::Safe)
                || retries == MOST_RETRIES
            {
                return answer.map_err(|error| format!("{method} {path} got no answer: {error}"));
            } else {
                self.pause(FIRST_PAUSE * (1 << retries))?;
                retries += 1;
            }
        }
    }

    pub(super) fn pause(&self, length: Duration) -> Result<()> {
        let started = Instant::now();
        while !(self.is_stopped)() {
            match length.checked_sub(started.elapsed()).filter(|left| !left.is_zero()) {
                Some(left) => thread::sleep(left.min(Duration::from_millis(50))),
                None => return Ok(()),
            }
        }
        Err("interrupted".to_owned())
    }

    fn locate(&self, path: &str) -> Result<String> {
        let api = &self.access.api;
        let below = |base: &str| path.strip_prefix(base).filter(|rest| rest.starts_with('/'));
        match below("").or_else(|| below(api)).or_else(|| below(PUBLIC_API)) {
            Some("/graphql") => Ok(self.access.graphql()),
            Some(rest) => Ok(format!("{api}{}", rest.replace('#', "%23"))),
            None if path == self.access.graphql() => Ok(path.to_owned()),
            None => Err(format!("{path} is not part of the API at {api}")),
        }
    }

    /// Only a GET follows redirects, and the token goes to no other host than the API's.
    fn follow(&self, method: &Method, first: &Url, body: Option<&Value>) -> Result<Answer> {
        let mut url = first.clone();
        for _ in 0..=MOST_REDIRECTS {
            let answer = self.exchange(method, &url, body, url.origin() == first.origin())?;
            let is_sent_on = method == Method::GET && answer.status().is_redirection();
            let Some(location) = text_of(&answer, "location").filter(|_| is_sent_on) else {
                return Ok(answer);
            };
            let next = url.join(location).ok();
            url = next
                .filter(|next| next.scheme() == "https" || next.origin() == first.origin())
                .ok_or("it was redirected to an address that is not https")?;
        }
        Err("it was redirected too often".to_owned())
    }

    fn exchange(
        &self,
        method: &Method,
        url: &Url,
        body: Option<&Value>,
        is_api: bool,
    ) -> Result<Answer> {
        let mut request = Request::builder().method(method).uri(url.as_str());
        let agent = if is_api {
            request = request
                .header(header::AUTHORIZATION, format!("Bearer {}", self.access.token.0))
                .header(header::ACCEPT, "application/vnd.github+json");
            self.agent.clone()
        } else {
            agent_for(url, &self.tls)?
        };
        let exchange = || {
            let response = match (body, method) {
                (None, &(Method::GET | Method::HEAD | Method::DELETE)) => {
                    agent.run(request.body(())?)?
                }
                _ => agent.run(
                    request
                        .header(header::CONTENT_TYPE, "application/json")
                        .body(body.map(Value::to_string).unwrap_or_default())?,
                )?,
            };
            let (head, body) = response.into_parts();
            let bytes = body.into_with_config().limit(LARGEST_ANSWER).read_to_vec()?;
            Ok(Response::from_parts(head, bytes.into()))
        };
        exchange().map_err(|error: ureq::Error| error.to_string())
    }
}

fn parse(url: &str) -> Result<Url> {
    Url::parse(url).map_err(|error| format!("`{url}` is not an address: {error}"))
}

/// A proxy's loopback is not ours, and it would read a token that is sent there in plain HTTP.
fn agent_for(url: &Url, tls: &TlsConfig) -> Result<Agent> {
    let uri = url.as_str().parse::<Uri>().map_err(|error| error.to_string())?;
    let proxy =
        if is_loopback(url) { None } else { proxy(&uri).map_err(|problem| problem.title)? };
    Ok(agent(proxy, tls))
}

/// How long to wait, if the answer is a rate limit's.
fn rate_limit(answer: &Answer) -> Option<Duration> {
    if !matches!(answer.status(), StatusCode::FORBIDDEN | StatusCode::TOO_MANY_REQUESTS) {
        return None;
    }
    let number = |name| text_of(answer, name)?.parse::<i64>().ok();
    let until_reset = || {
        let reset =
            number("x-ratelimit-reset").filter(|_| number("x-ratelimit-remaining") == Some(0));
        Some(reset?.saturating_sub(clock(answer).as_second()).saturating_add(1))
    };
    let unexplained = || {
        let is_limit = answer.status() == 429 || message(answer).contains("rate limit");
        is_limit.then_some(60)
    };
    let seconds = number("retry-after").or_else(until_reset).or_else(unexplained)?;
    Some(Duration::from_secs(seconds.max(1).unsigned_abs()))
}

/// GitHub's time, which all machines share.
pub(super) fn clock(answer: &Answer) -> Timestamp {
    let parser = jiff::fmt::rfc2822::DateTimeParser::new();
    let date = text_of(answer, "date").and_then(|date| parser.parse_timestamp(date).ok());
    date.unwrap_or_else(Timestamp::now)
}

pub(super) fn text_of<'a>(answer: &'a Answer, header: &str) -> Option<&'a str> {
    answer.headers().get(header)?.to_str().ok()
}

pub(crate) fn next_page(response: &Answer) -> Option<String> {
    let (before, _) = text_of(response, "link")?.split_once(r#">; rel="next""#)?;
    before.rsplit_once('<').map(|(_, url)| url.to_owned())
}

pub(super) fn message(answer: &Answer) -> String {
    let body: Value = serde_json::from_slice(answer.body()).unwrap_or_default();
    shorten(body["message"].as_str().unwrap_or_default(), 300).to_string()
}

pub(super) fn refusal(method: &Method, path: &str, answer: &Answer) -> String {
    let said = format!("{method} {path} answered {} {}", answer.status().as_u16(), message(answer));
    said.trim_end().to_owned()
}

/// The body of a success.
pub(super) fn json(method: &Method, path: &str, answer: &Answer) -> Result<Value> {
    match answer.body() {
        _ if !answer.status().is_success() => Err(refusal(method, path, answer)),
        body if body.is_empty() => Ok(Value::Null),
        body => serde_json::from_slice(body)
            .map_err(|error| format!("{method} {path} did not answer with JSON: {error}")),
    }
}

/// A text in an answer, by its JSON pointer. What decides a deletion must not have a default.
pub(super) fn text<'a>(value: &'a Value, pointer: &str) -> Result<&'a str> {
    value.pointer(pointer).and_then(Value::as_str).ok_or_else(|| lacks(pointer))
}

pub(super) fn number(value: &Value, pointer: &str) -> Result<u64> {
    value.pointer(pointer).and_then(Value::as_u64).ok_or_else(|| lacks(pointer))
}

fn lacks(pointer: &str) -> String {
    format!("GitHub's answer lacks `{}`", pointer.trim_start_matches('/'))
}

/// Text as one segment of a path.
pub(super) fn segment(text: &str) -> String {
    utf8_percent_encode(text, SEGMENT).to_string()
}

/// A file's path or a ref's name, with its slashes kept.
pub(super) fn segments(text: &str) -> String {
    text.split('/').map(segment).collect::<Vec<_>>().join("/")
}
