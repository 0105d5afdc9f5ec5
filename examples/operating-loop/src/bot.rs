//! The running bot: its routes on one side of the store, and its workers on the other.

use std::fs;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use http::header::CONTENT_TYPE;
use http::{HeaderValue, Request, Response, StatusCode};
use octocrab::models::webhook_events::verify_signature;
use serde_json::{Value, json};
use tokio::sync::Notify;

use crate::config::Config;
use crate::error::{Result, cannot};
use crate::github::{GitHub, Transport};
use crate::store::Store;
use crate::{webhook, work};

/// What the routes and the workers share.
pub struct Bot {
    pub(crate) config: Config,
    pub(crate) store: Store,
    pub(crate) github: GitHub,
    news: Notify,
}

impl Bot {
    /// Opens the store and starts the workers, which take up whatever an earlier process left unfinished.
    pub fn start(config: Config, transport: impl Transport) -> Result<Arc<Self>> {
        fs::create_dir_all(&config.data)
            .map_err(cannot(format!("make {}", config.data.display())))?;
        let store = Store::open(&config.data.join("store.sqlite"))?;
        let bot =
            Arc::new(Self { config, store, github: GitHub::new(transport), news: Notify::new() });
        for _ in 0..bot.config.workers.get() {
            tokio::spawn(Arc::clone(&bot).worker());
        }
        Ok(bot)
    }

    /// Answers a webhook, the task API or the idle probe, from the store alone.
    pub fn answer(&self, request: &Request<Bytes>) -> Response<Bytes> {
        let answer = match (request.method().as_str(), request.uri().path()) {
            ("POST", "/webhook") => self.receive(request),
            ("GET", "/tasks") => {
                self.store.tasks().map(|tasks| reply(StatusCode::OK, &json!(tasks)))
            }
            ("GET", "/idle") => self.store.unfinished().map(|jobs| {
                let status =
                    if jobs == 0 { StatusCode::OK } else { StatusCode::SERVICE_UNAVAILABLE };
                reply(status, &json!({"unfinished": jobs}))
            }),
            _ => Ok(say(StatusCode::NOT_FOUND, "not found")),
        };
        answer.unwrap_or_else(|error| {
            eprintln!("{}: {error}", request.uri().path());
            say(StatusCode::INTERNAL_SERVER_ERROR, "the store failed")
        })
    }

    /// The job is stored before the answer leaves, so an answered webhook is never lost and the idle probe never lies.
    fn receive(&self, request: &Request<Bytes>) -> Result<Response<Bytes>> {
        let header = |name: &str| request.headers().get(name).and_then(|value| value.to_str().ok());
        let signature = header("x-hub-signature-256").unwrap_or_default();
        if verify_signature(signature, &self.config.webhook_secret, request.body()).is_err() {
            return Ok(say(StatusCode::UNAUTHORIZED, "bad signature"));
        }
        let (Some(event), Some(delivery)) = (header("x-github-event"), header("x-github-delivery"))
        else {
            return Ok(say(StatusCode::BAD_REQUEST, "no event or delivery id"));
        };
        Ok(match webhook::read(&self.config, event, delivery, request.body()) {
            Err(error) => say(StatusCode::BAD_REQUEST, &error.to_string()),
            Ok(None) => say(StatusCode::OK, "ignored"),
            Ok(Some(job)) if self.store.enqueue(&job)? => {
                self.news.notify_one();
                say(StatusCode::ACCEPTED, "queued")
            }
            Ok(Some(_)) => say(StatusCode::OK, "duplicate"),
        })
    }

    async fn worker(self: Arc<Self>) {
        loop {
            if let Err(error) = self.take_turn().await {
                eprintln!("{error}");
                tokio::time::sleep(Duration::from_secs(1)).await;
            }
        }
    }

    async fn take_turn(self: &Arc<Self>) -> Result<()> {
        let Some(claim) = self.store.claim()? else {
            self.news.notified().await;
            return Ok(());
        };
        // Wake-ups do not add up, so each worker that finds a job has another look for the next.
        self.news.notify_one();
        let (bot, delivery) = (Arc::clone(self), claim.job.delivery.clone());
        // In a task of its own, a panic costs one job and not a worker.
        let ended = tokio::spawn(async move { work::perform(&bot, &claim).await }).await;
        if let Err(error) = ended.map_err(cannot("finish")).flatten() {
            eprintln!("delivery {delivery}: {error}");
        }
        self.store.finish(&delivery)
    }
}

fn say(status: StatusCode, message: &str) -> Response<Bytes> {
    reply(status, &json!({"message": message}))
}

fn reply(status: StatusCode, body: &Value) -> Response<Bytes> {
    let mut response = Response::new(Bytes::from(body.to_string()));
    *response.status_mut() = status;
    response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
    response
}
