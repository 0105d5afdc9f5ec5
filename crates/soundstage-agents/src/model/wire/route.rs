//! Tells from a request's path which wire it is on and what it wants, and hands it to that wire.

use http::{Method, StatusCode, Uri};
use serde_json::{Value, json};

use super::{chat, gemini, messages, responses};
use crate::model::exchange::{Answer, Refusal, Request};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Wire {
    Chat,
    Responses,
    Messages,
    Gemini,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Purpose {
    Answer,
    CountTokens,
    ListModels,
    /// To see that the server is there.
    Greet,
    /// Something that only a provider can do.
    Other,
}

#[derive(Debug, Clone)]
pub(crate) struct Route {
    pub wire: Wire,
    pub purpose: Purpose,
    uri: Uri,
}

/// A request, with what is needed to word its answer.
pub(crate) struct Ask {
    pub request: Request,
    wire: Wire,
    form: Form,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Form {
    Whole,
    Events,
    /// Chat completions leave the usage out of a stream unless it is asked for.
    EventsWithUsage,
    /// Gemini's stream without `alt=sse`.
    List,
}

/// The body of a response.
pub(crate) enum Output {
    Json(Value),
    /// Server-sent events, already framed.
    Events(String),
}

/// A provider's answer, as it arrives.
#[derive(Default)]
pub(crate) struct Hearing {
    pub(super) answer: Answer,
    /// For a call that comes in pieces: its index on the wire, and its arguments so far.
    pub(super) pieces: Vec<(u64, String)>,
    /// The provider has said why the answer ends, so it is whole.
    pub(super) whole: bool,
    /// Nothing more follows, and the agent may hang up.
    pub over: bool,
}

impl Route {
    /// The version at the start of the path may be left out, since clients differ on whether a base URL has it.
    pub(crate) fn of(method: &Method, uri: &Uri) -> Option<Self> {
        let path = uri.path();
        let versions = ["/v1/", "/v1beta/", "/v1alpha/", "/"];
        let rest = versions.iter().find_map(|version| path.strip_prefix(version))?;
        let (wire, purpose) = match (method, rest) {
            (&Method::POST, "chat/completions") => (Wire::Chat, Purpose::Answer),
            (&Method::POST, "responses") => (Wire::Responses, Purpose::Answer),
            (&Method::POST, "responses/input_tokens") => (Wire::Responses, Purpose::CountTokens),
            (&Method::POST, "responses/compact") => (Wire::Responses, Purpose::Other),
            (&Method::POST, "messages") => (Wire::Messages, Purpose::Answer),
            (&Method::POST, "messages/count_tokens") => (Wire::Messages, Purpose::CountTokens),
            (&Method::POST, _) => match gemini::model_and_method(path)?.1 {
                "generateContent" | "streamGenerateContent" => (Wire::Gemini, Purpose::Answer),
                "countTokens" => (Wire::Gemini, Purpose::CountTokens),
                _ => return None,
            },
            (&Method::GET, "models") if path.starts_with("/v1beta") => {
                (Wire::Gemini, Purpose::ListModels)
            }
            (&Method::GET, "models") => (Wire::Chat, Purpose::ListModels),
            (&Method::GET | &Method::HEAD, "" | "api/hello") => (Wire::Messages, Purpose::Greet),
            _ => return None,
        };
        Some(Self { wire, purpose, uri: uri.clone() })
    }

    pub(crate) fn read(&self, bytes: &[u8]) -> Result<Ask, Refusal> {
        let refuse =
            |why| Refusal(format!("this is not a request for {}: {why}", self.wire.name()));
        let body: Value = serde_json::from_slice(bytes).map_err(|why| refuse(why.to_string()))?;
        let mut request = match self.wire {
            Wire::Chat => chat::request(&body),
            Wire::Responses => responses::request(&body),
            Wire::Messages => messages::request(&body),
            Wire::Gemini => gemini::request(&body),
        }
        .map_err(refuse)?;
        request.bytes = bytes.len();
        let (model, form) = match gemini::model_and_method(self.uri.path()) {
            Some((model, "generateContent")) => (Some(model), Form::Whole),
            Some((model, _)) => {
                let events = self.uri.query().is_some_and(|query| query.contains("alt=sse"));
                (Some(model), if events { Form::Events } else { Form::List })
            }
            None if body["stream"] != true => (body["model"].as_str(), Form::Whole),
            None if body["stream_options"]["include_usage"] == true => {
                (body["model"].as_str(), Form::EventsWithUsage)
            }
            None => (body["model"].as_str(), Form::Events),
        };
        model.unwrap_or_default().clone_into(&mut request.model);
        Ok(Ask { request, wire: self.wire, form })
    }

    /// The answer to a request that is not for the model itself, when there is no provider to give it.
    pub(crate) fn side_answer(&self, bytes: &[u8]) -> Result<Value, Refusal> {
        let tokens = Request { bytes: bytes.len(), ..Request::default() }.estimated_tokens();
        Ok(match (self.purpose, self.wire) {
            (Purpose::CountTokens, Wire::Gemini) => json!({"totalTokens": tokens}),
            (Purpose::CountTokens, Wire::Responses) => {
                json!({"object": "response.input_tokens", "input_tokens": tokens})
            }
            (Purpose::CountTokens, _) => json!({"input_tokens": tokens}),
            (Purpose::ListModels, Wire::Gemini) => json!({"models": [{"name": "models/scripted"}]}),
            (Purpose::ListModels, _) => {
                let model = json!({"id": "scripted", "object": "model", "type": "model"});
                json!({"object": "list", "data": [model], "has_more": false})
            }
            (Purpose::Greet, _) => json!({}),
            (Purpose::Answer | Purpose::Other, _) => {
                return Err(Refusal(format!("only a live model serves {}", self.uri.path())));
            }
        })
    }
}

impl Ask {
    pub(crate) fn word(&self, answer: &Answer) -> Output {
        let word = match self.wire {
            Wire::Chat => chat::word,
            Wire::Responses => responses::word,
            Wire::Messages => messages::word,
            Wire::Gemini => gemini::word,
        };
        word(&self.request, answer, self.form)
    }
}

impl Wire {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Chat => "OpenAI's chat completions",
            Self::Responses => "OpenAI's Responses API",
            Self::Messages => "Anthropic's Messages API",
            Self::Gemini => "the Gemini API",
        }
    }

    /// The body of an error, which is a 404 or else a 400.
    pub(crate) fn error(self, status: StatusCode, message: &str) -> Value {
        let missing = status == StatusCode::NOT_FOUND;
        match self {
            Self::Chat | Self::Responses => json!({"error": {
                "message": message, "type": "invalid_request_error", "param": null, "code": null,
            }}),
            Self::Messages => {
                let kind = if missing { "not_found_error" } else { "invalid_request_error" };
                json!({"type": "error", "error": {"type": kind, "message": message}})
            }
            Self::Gemini => {
                let kind = if missing { "NOT_FOUND" } else { "INVALID_ARGUMENT" };
                json!({"error": {"code": status.as_u16(), "message": message, "status": kind}})
            }
        }
    }
}

impl Hearing {
    /// Takes one event's data, or a whole body. The error says what the provider did wrong.
    pub(crate) fn take(&mut self, wire: Wire, data: &str) -> Result<(), String> {
        if data.trim() == "[DONE]" {
            (self.whole, self.over) = (true, true);
            return Ok(());
        }
        // Gateways send events of their own to keep a connection open.
        let Ok(value) = serde_json::from_str::<Value>(data) else { return Ok(()) };
        for part in value.as_array().map_or(std::slice::from_ref(&value), Vec::as_slice) {
            let errors = [&part["error"], &part["response"]["error"]];
            let error = errors.into_iter().find(|error| !error.is_null());
            let failed = part["type"] == "error" || part["type"] == "response.failed";
            if let Some(error) = error.or(failed.then_some(part)) {
                return Err(error["message"]
                    .as_str()
                    .map_or_else(|| error.to_string(), Into::into));
            }
            match wire {
                Wire::Chat => chat::hear(self, part),
                Wire::Responses => responses::hear(self, part),
                Wire::Messages => messages::hear(self, part),
                Wire::Gemini => gemini::hear(self, part),
            }
        }
        Ok(())
    }

    /// The answer, unless it was cut short.
    pub(crate) fn finish(mut self) -> Option<Answer> {
        for ((_, call), (_, text)) in self.answer.calls.iter_mut().zip(&self.pieces) {
            if !text.is_empty() {
                call.arguments = super::json::arguments(text);
            }
        }
        self.whole.then_some(self.answer)
    }
}
