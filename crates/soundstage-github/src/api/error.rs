//! A refusal, in the shape that GitHub's REST API gives it.

use http::StatusCode;
use serde_json::{Value, json};
use soundstage_world::Error;

use super::Reply;
use super::operations::Operation;
use crate::json::object;

#[derive(Debug, Clone)]
pub(crate) enum ApiError {
    Refused {
        status: u16,
        message: String,
        errors: Option<Value>,
    },
    /// The repository in the path has another name. This is the request's URL by its id.
    Moved(String),
    /// GitHub does this and the local GitHub does not: the whole operation, or the named part of it.
    Unimplemented(Option<String>),
}

impl ApiError {
    pub(crate) fn new(status: u16, message: impl Into<String>) -> ApiError {
        ApiError::Refused { status, message: message.into(), errors: None }
    }

    pub(crate) fn not_found() -> ApiError {
        Error::NotFound.into()
    }

    /// A 422 for a body that does not fit the operation's schema.
    pub(super) fn malformed(detail: &str) -> ApiError {
        ApiError::new(422, format!("Invalid request.\n\n{detail}"))
    }

    /// A 422 for a body that lacks a required member.
    pub(crate) fn missing(member: &str) -> ApiError {
        ApiError::malformed(&format!("\"{member}\" wasn't supplied."))
    }

    /// A 422 for a parameter that must be a full SHA.
    pub(crate) fn not_a_sha(name: &str) -> ApiError {
        let rule = "must be exactly 40 characters and contain only [0-9a-f].";
        ApiError::new(422, format!("The {name} parameter {rule}"))
    }

    /// A 422 about the value of one parameter.
    pub(crate) fn invalid(field: &str, value: &str) -> ApiError {
        let errors = Some(json!([{"value": value, "field": field, "code": "invalid"}]));
        ApiError::Refused { status: 422, message: "Validation Failed".into(), errors }
    }

    /// A 501 for a part of an operation, such as one of its parameters.
    pub(crate) fn unimplemented(part: impl Into<String>) -> ApiError {
        ApiError::Unimplemented(Some(part.into()))
    }

    /// What went wrong, if it is the local GitHub that broke.
    pub(super) fn cause(&self) -> Option<String> {
        match self {
            ApiError::Refused { status: 500, message, .. } => Some(message.clone()),
            _ => None,
        }
    }

    pub(crate) fn into_reply(self, operation: Option<&Operation>) -> Reply {
        let (status, message, errors) = match self {
            ApiError::Refused { status, message, errors } => (status, message, errors),
            ApiError::Moved(url) => return redirect(&url, operation),
            ApiError::Unimplemented(part) => {
                let part = part.map(|part| format!("{part} of ")).unwrap_or_default();
                let id = operation.map_or("this operation", |operation| operation.id);
                (501, format!("Soundstage's local GitHub does not implement {part}{id}"), None)
            }
        };
        let mut body = object! { "message": message };
        if let Some(errors) = errors {
            body.insert("errors", &errors);
        }
        let page = operation.filter(|_| status != 401).map_or("rest", |operation| operation.page);
        let body = object! {
            ..body,
            "documentation_url": format_args!("https://docs.github.com/{page}"),
            "status": status.to_string(),
        };
        Reply::json(StatusCode::from_u16(status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR), body)
    }
}

/// A write gets a 307, after which clients repeat its method and body.
fn redirect(url: &str, operation: Option<&Operation>) -> Reply {
    let reads = operation.is_none_or(|operation| operation.method == "GET");
    let status = if reads { StatusCode::MOVED_PERMANENTLY } else { StatusCode::TEMPORARY_REDIRECT };
    let body = object! {
        "message": "Moved Permanently",
        "url": url,
        "documentation_url": "https://docs.github.com/rest/guides/best-practices-for-using-the-rest-api#follow-redirects",
    };
    Reply::json(status, body).with_header("location", url)
}

impl From<Error> for ApiError {
    fn from(error: Error) -> ApiError {
        let errors = match &error {
            Error::Unimplemented(part) => return ApiError::unimplemented(part),
            Error::Validation(fields) => Some(json!(fields)),
            Error::Rejected(reason) => Some(json!([reason])),
            Error::TooLarge(_) => {
                Some(json!([{"resource": "PullRequest", "field": "diff", "code": "too_large"}]))
            }
            _ => None,
        };
        ApiError::Refused { status: error.status(), message: error.to_string(), errors }
    }
}
