//! What a handler answers.

use bytes::Bytes;
use http::{HeaderValue, Response, StatusCode};

use super::{ApiError, Media};
use crate::json::Json;

pub(crate) type Answer = Result<Reply, ApiError>;

/// A response that still lacks the headers that all share.
pub(crate) struct Reply(pub(crate) Response<Bytes>);

impl Reply {
    /// 200.
    pub(crate) fn ok(body: Json) -> Reply {
        Reply::json(StatusCode::OK, body)
    }

    /// 201, with the new thing's `url` as its `Location`.
    pub(crate) fn created(body: Json) -> Reply {
        let location = body.url();
        let reply = Reply::json(StatusCode::CREATED, body);
        match location {
            Some(url) => reply.with_header("location", &url),
            None => reply,
        }
    }

    /// 204.
    pub(crate) fn no_content() -> Reply {
        Reply(Response::default()).with_status(StatusCode::NO_CONTENT)
    }

    /// 302, to a download.
    pub(crate) fn redirect(url: &str) -> Reply {
        Reply(Response::default()).with_status(StatusCode::FOUND).with_header("location", url)
    }

    /// 204 for yes and 404 for no, as GitHub answers questions.
    pub(crate) fn whether(yes: bool) -> Answer {
        if yes { Ok(Reply::no_content()) } else { Err(ApiError::not_found()) }
    }

    pub(crate) fn json(status: StatusCode, body: Json) -> Reply {
        let reply = Reply(Response::new(body.into_bytes().into()));
        reply.with_status(status).with_header("content-type", "application/json; charset=utf-8")
    }

    /// 200 with one of GitHub's other forms, such as a diff.
    pub(crate) fn media(media: Media, body: impl Into<Bytes>) -> Reply {
        let name = media.name();
        Reply(Response::new(body.into()))
            .with_header("content-type", &format!("application/vnd.github.{name}; charset=utf-8"))
            .with_header("x-github-media-type", &format!("github.v3; param={name}"))
    }

    pub(crate) fn with_status(mut self, status: StatusCode) -> Reply {
        *self.0.status_mut() = status;
        self
    }

    /// A value that cannot be a header's, such as one with a line break, is left out.
    pub(crate) fn with_header(mut self, name: &'static str, value: &str) -> Reply {
        if let Ok(value) = HeaderValue::from_str(value) {
            self.0.headers_mut().insert(name, value);
        }
        self
    }
}
