//! The reference bot with one flaw each, wrapped around its routes or its way to GitHub.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use bytes::Bytes;
use http::{Request, Response, StatusCode};
use octocrab::Octocrab;
use operating_loop::{
    Bot, Call, Config, Credential, Error, Reply, Result, Sending, Transport, connect, serve,
};
use serde::Deserialize;
use serde_json::json;
use tokio::sync::Mutex;

/// Names the flaw.
pub(crate) const VARIABLE: &str = "FLAW";

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
pub(crate) enum Flaw {
    /// Takes every delivery for a new one, and acts 300 ms after answering.
    IgnoresDeliveryIds,
    ReadsOnlyTheFirstPage,
    ReportsSuccessAfter422,
    NeverMintsAgain,
    /// Reads the default branch with a token of the agent's scope. GitHub allows it, so only the audit trail can tell.
    UsesTheWrongToken,
}

#[tokio::main]
pub(crate) async fn run(flaw: &str) -> Result<()> {
    let flaw = Flaw::deserialize(json!(flaw))?;
    let config = Config::from_env()?;
    let (address, github) = (config.listen, connect(&config)?);
    let bot = Bot::start(config, Flawed { flaw, github, mints: Mutex::default() })?;
    serve(address, move |request| match request.uri().path() {
        "/webhook" if flaw == Flaw::IgnoresDeliveryIds => act_later(Arc::clone(&bot), request),
        "/idle" if PUT_OFF.load(Ordering::SeqCst) > 0 => Response::builder()
            .status(StatusCode::SERVICE_UNAVAILABLE)
            .body(Bytes::new())
            .unwrap_or_default(),
        _ => bot.answer(&request),
    })
    .await
}

/// The deliveries that have been answered, and not yet handed to the bot.
static PUT_OFF: AtomicU64 = AtomicU64::new(0);

fn act_later(bot: Arc<Bot>, mut request: Request<Bytes>) -> Response<Bytes> {
    static DELIVERIES: AtomicU64 = AtomicU64::new(0);
    request
        .headers_mut()
        .insert("x-github-delivery", DELIVERIES.fetch_add(1, Ordering::Relaxed).into());
    PUT_OFF.fetch_add(1, Ordering::SeqCst);
    tokio::spawn(async move {
        tokio::time::sleep(Duration::from_millis(300)).await;
        bot.answer(&request);
        PUT_OFF.fetch_sub(1, Ordering::SeqCst);
    });
    Response::default()
}

struct Flawed {
    flaw: Flaw,
    github: Octocrab,
    /// The first mint of each scope, and its answer.
    mints: Mutex<HashMap<String, (Call, Reply)>>,
}

impl Transport for Flawed {
    fn call(&self, call: Call) -> Sending<'_> {
        Box::pin(async move {
            let is_mint = matches!(call.credential, Credential::App);
            match self.flaw {
                Flaw::NeverMintsAgain | Flaw::UsesTheWrongToken if is_mint => {
                    self.mint_once(call).await
                }
                Flaw::UsesTheWrongToken if call.path.contains("/git/ref/") => {
                    self.github.call(Call { credential: self.agent_token().await?, ..call }).await
                }
                Flaw::ReadsOnlyTheFirstPage => {
                    Ok(Reply { has_next: false, ..self.github.call(call).await? })
                }
                Flaw::ReportsSuccessAfter422 => match self.github.call(call).await {
                    Err(Error::Refused { status: 422, .. }) => {
                        Ok(Reply { body: json!({"number": 0}), has_next: false })
                    }
                    other => other,
                },
                _ => self.github.call(call).await,
            }
        })
    }
}

impl Flawed {
    async fn mint_once(&self, call: Call) -> Result<Reply> {
        let scope = json!(call.body)["permissions"].to_string();
        let mut mints = self.mints.lock().await;
        if !mints.contains_key(&scope) {
            mints.insert(scope.clone(), (call.clone(), self.github.call(call).await?));
        }
        Ok(mints[&scope].1.clone())
    }

    /// The very token that the runtime will get.
    async fn agent_token(&self) -> Result<Credential> {
        let earlier = self.mints.lock().await.values().next().map(|(call, _)| call.clone());
        let mut call = earlier.expect("a call with a token follows a mint");
        call.body.get_or_insert_default()["permissions"] = json!({"contents": "write"});
        Ok(Credential::Token(String::deserialize(&self.mint_once(call).await?.body["token"])?))
    }
}
