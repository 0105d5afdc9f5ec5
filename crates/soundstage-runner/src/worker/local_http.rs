//! Plain HTTP to a service of the case.

use std::io;

use bytes::Bytes;
use http::{Method, Request, Response, Uri, header};
use http_body_util::{BodyExt, Limited};
use serde_json::Value;
use soundstage_agents::outside::{Loopback, Outside};
use soundstage_core::failure::Failure;
use soundstage_core::position::Spanned;
use soundstage_core::template::Template;
use soundstage_core::variables::Variables;

use crate::gateway::is_loopback;

const LARGEST_ANSWER: usize = 64 << 20;

/// An `http://` URL.
#[derive(Debug, Clone)]
pub(super) struct Url(Uri);

impl Url {
    pub(super) fn parse(text: &str) -> Result<Self, Failure> {
        let parsed = text
            .replace(' ', "%20")
            .parse::<Uri>()
            .ok()
            .filter(|uri| uri.scheme_str() == Some("http"));
        parsed.map(Self).ok_or_else(|| Failure::setup(format!("`{text}` is not an http:// URL")))
    }

    pub(super) fn render(text: &Spanned<Template>, variables: &Variables) -> Result<Self, Failure> {
        Self::parse(&text.render(variables)?).map_err(|failure| failure.at(&text.at))
    }

    pub(super) fn port(&self) -> u16 {
        self.0.port_u16().unwrap_or(80)
    }

    pub(super) fn is_local(&self) -> bool {
        is_loopback(&self.0)
    }

    /// The error says why there is no answer.
    pub(super) async fn send(
        &self,
        method: Method,
        body: Option<&Value>,
    ) -> Result<Response<Bytes>, String> {
        let url = &self.0;
        let mut request = Request::builder()
            .method(method)
            .uri(url)
            .header(header::USER_AGENT, "soundstage")
            .header(header::CONNECTION, "close");
        if body.is_some() {
            request = request.header(header::CONTENT_TYPE, "application/json");
        }
        let exchange = async {
            let request = request.body(body.map(Value::to_string).unwrap_or_default().into())?;
            let (head, body) = Loopback.send(request).await?.into_parts();
            Ok(Response::from_parts(
                head,
                Limited::new(body, LARGEST_ANSWER).collect().await?.to_bytes(),
            ))
        };
        exchange.await.map_err(|error: Box<dyn std::error::Error + Send + Sync>| {
            match error.downcast_ref().map(io::Error::kind) {
                Some(io::ErrorKind::ConnectionRefused) => {
                    format!("nothing listens on port {}", self.port())
                }
                _ => format!("{url} does not answer: {error}"),
            }
        })
    }

    /// Whether a GET is answered with 2xx. The error says what happened instead.
    pub(super) async fn probe(&self) -> Result<(), String> {
        let status = self.send(Method::GET, None).await?.status();
        if status.is_success() { Ok(()) } else { Err(format!("{} answers {status}", self.0)) }
    }
}
