//! HTTP to a server that has a URL, for both of its transports.

use std::collections::VecDeque;
use std::io::ErrorKind;
use std::sync::Arc;

use bytes::Bytes;
use http::header::{ACCEPT, CONTENT_TYPE, HeaderName, LOCATION};
use http::{HeaderMap, HeaderValue, Method, Request, Response, StatusCode};
use http_body_util::BodyExt;
use soundstage_core::text::shorten;
use url::Url;

use super::fault::Fault;
use super::headers::Mirrored;
use crate::mcp::message::{self, LARGEST};
use crate::outside::{Body, Outside};
use crate::sse::{Event, Parser};

pub(in crate::mcp) const SESSION: HeaderName = HeaderName::from_static("mcp-session-id");
const MOST_REDIRECTS: usize = 5;

#[derive(Debug)]
pub(in crate::mcp) struct Remote {
    pub url: Url,
    /// The scenario's, for every request.
    headers: HeaderMap,
    outside: Arc<dyn Outside>,
    pub(super) mirrored: Mirrored,
}

/// The events of a response.
pub(in crate::mcp) struct Events {
    body: Body,
    pub(super) parser: Parser,
    ready: VecDeque<Event>,
}

impl Remote {
    /// An error is the rest of a sentence about the server.
    pub(in crate::mcp) fn new(
        url: &str,
        headers: &[(String, String)],
        outside: Arc<dyn Outside>,
    ) -> Result<Self, String> {
        let parsed = Url::parse(url).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let url = parsed.ok_or_else(|| format!("needs an http or https URL, not `{url}`"))?;
        let header = |(name, value): &(String, String)| {
            let pair = HeaderName::try_from(name).ok().zip(HeaderValue::try_from(value).ok());
            pair.ok_or_else(|| format!("has a header `{name}` that HTTP cannot carry"))
        };
        let headers = headers.iter().map(header).collect::<Result<_, _>>()?;
        Ok(Self { url, headers, outside, mirrored: Mirrored::default() })
    }

    /// Follows redirects within the server's origin only, as the headers may hold its key.
    pub(in crate::mcp) async fn send(
        &self,
        method: Method,
        url: &Url,
        mut headers: HeaderMap,
        body: Bytes,
    ) -> Result<Response<Body>, Fault> {
        let mut accept = "text/event-stream";
        if method == Method::POST {
            accept = "application/json, text/event-stream";
            headers.insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
        }
        headers.insert(ACCEPT, HeaderValue::from_static(accept));
        headers.extend(self.headers.clone());
        let mut url = url.clone();
        for _ in 0..MOST_REDIRECTS {
            if url.origin() != self.url.origin() {
                return Err(Fault::Rejected(format!("points to {url}, outside its own origin")));
            }
            let request = Request::builder().method(&method).uri(url.as_str()).body(body.clone());
            let mut request = request
                .map_err(|error| Fault::Rejected(format!("cannot be reached at {url}: {error}")))?;
            request.headers_mut().clone_from(&headers);
            let response =
                self.outside.send(request).await.map_err(|error| match error.kind() {
                    ErrorKind::ConnectionRefused => {
                        Fault::Unsent(format!("cannot be reached at {url}: {error}"))
                    }
                    _ => Fault::Lost(format!("did not answer at {url}: {error}")),
                })?;
            match redirect(&response, &url) {
                Some(next) => url = next,
                None => return Ok(response),
            }
        }
        Err(Fault::Rejected(format!("redirects without end at {url}")))
    }
}

fn redirect(response: &Response<Body>, from: &Url) -> Option<Url> {
    let keeps_method = [StatusCode::TEMPORARY_REDIRECT, StatusCode::PERMANENT_REDIRECT];
    let location = response.headers().get(LOCATION)?.to_str().ok()?;
    from.join(location).ok().filter(|_| keeps_method.contains(&response.status()))
}

/// A whole body, of no more than a message's size.
pub(in crate::mcp) async fn text_of(response: Response<Body>) -> Result<String, Fault> {
    let (mut body, mut bytes) = (response.into_body(), Vec::new());
    while let Some(frame) = body.frame().await {
        let frame = frame.map_err(|error| Fault::Lost(format!("broke off its answer: {error}")))?;
        bytes.extend(frame.data_ref().into_iter().flatten());
        if bytes.len() > LARGEST {
            return Err(oversized());
        }
    }
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

/// A status that is no success. Only a client error says that nothing was done.
pub(super) fn refused(status: StatusCode, body: &str) -> Fault {
    let words: Vec<&str> = body.split_whitespace().collect();
    let why = format!("answered {status} {}", shorten(&words.join(" "), 200)).trim_end().to_owned();
    if status.is_client_error() { Fault::Rejected(why) } else { Fault::Lost(why) }
}

fn oversized() -> Fault {
    Fault::Lost(format!("sent a message that {}", message::too_large()))
}

impl Events {
    pub(in crate::mcp) fn are_in(response: &Response<Body>) -> bool {
        let kind = response.headers().get(CONTENT_TYPE).and_then(|kind| kind.to_str().ok());
        response.status().is_success()
            && kind.is_some_and(|kind| kind.to_ascii_lowercase().starts_with("text/event-stream"))
    }

    pub(in crate::mcp) fn new(response: Response<Body>) -> Self {
        Self { body: response.into_body(), parser: Parser::default(), ready: VecDeque::new() }
    }

    /// `None` when the stream has ended or broken.
    pub(in crate::mcp) async fn next(&mut self) -> Result<Option<Event>, Fault> {
        while self.ready.is_empty() {
            let Some(Ok(frame)) = self.body.frame().await else { return Ok(None) };
            self.ready.extend(self.parser.feed(frame.data_ref().map_or(&[], |data| data)));
            let sizes = self.ready.iter().map(|event| event.data.len());
            if sizes.chain([self.parser.held()]).any(|size| size > LARGEST) {
                return Err(oversized());
            }
        }
        Ok(self.ready.pop_front())
    }

    /// The messages of the next event that has any.
    pub(in crate::mcp) async fn messages(
        &mut self,
    ) -> Result<Option<Vec<serde_json::Value>>, Fault> {
        while let Some(event) = self.next().await? {
            if event.name == "message" && !event.data.trim().is_empty() {
                return parse(&event.data).map(Some);
            }
        }
        Ok(None)
    }
}

pub(super) fn parse(text: &str) -> Result<Vec<serde_json::Value>, Fault> {
    message::parse(text)
        .map_err(|why| Fault::Lost(format!("sent `{}`, which {why}", shorten(text.trim(), 80))))
}
