//! An agent's model, for the agent's whole life.

use std::path::PathBuf;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use soundstage_core::failure::Failure;
use soundstage_core::model::Usage;
use tokio::sync::mpsc;
use tokio::time::{Instant, sleep_until};

use super::caps::Caps;
use super::conversation::{Conversation, Progress, Toolbox};
use super::listener::Listener;
use super::provider::Provider;
use super::relay::Relay;
use super::server::Server;
use super::sitting::{Mind, Sitting};
use crate::drivers::Play;
use crate::outside::Outside;

/// The key that an agent is given, in every mode. Copilot stars out its key wherever it sees it, so this is no ordinary word.
pub(crate) const KEY: &str = "soundstage-made-up-key";

/// How long an agent has to stop by itself once its requests are refused.
const GRACE: Duration = Duration::from_secs(10);

/// What answers an agent's requests to its model.
#[derive(Debug, Default, Clone)]
pub enum ModelSource {
    /// Each turn's script.
    #[default]
    Script,
    /// A real provider.
    Live {
        /// Which.
        provider: Provider,
        /// The way to it.
        outside: Arc<dyn Outside>,
    },
}

#[derive(Clone)]
pub(crate) struct Model(Arc<Shared>);

struct Shared {
    server: Server,
    provider: Option<Provider>,
    caps: Caps,
    used: Mutex<Option<Usage>>,
}

impl Model {
    pub(crate) async fn start(
        source: ModelSource,
        caps: Caps,
        _driver: &str,
    ) -> Result<Self, Failure> {
        let relay = match source {
            ModelSource::Script => None,
            ModelSource::Live { provider, outside } => Some(Relay { provider, outside }),
        };
        let provider = relay.as_ref().map(|relay| relay.provider.clone());
        let server = Server::start(relay).await?;
        Ok(Self(Arc::new(Shared { server, provider, caps, used: Mutex::default() })))
    }

    /// `http://127.0.0.1:PORT`.
    pub(crate) fn url(&self) -> &str {
        self.0.server.url()
    }

    pub(crate) fn is_live(&self) -> bool {
        self.0.provider.is_some()
    }

    /// The model's name to give the agent, if it is not to use its own default.
    pub(crate) fn name(&self, asked: Option<&str>, scripted: &str) -> Option<String> {
        asked.map(str::to_owned).or_else(|| match &self.0.provider {
            Some(provider) => provider.model.clone(),
            None => Some(scripted.to_owned()),
        })
    }

    /// What the provider needs set, or removed, in the agent's environment.
    pub(crate) fn env(&self) -> Vec<(String, Option<String>)> {
        self.0.provider.iter().flat_map(|provider| provider.settings.clone()).collect()
    }

    /// What the last turn used, as counted on the wire.
    pub(crate) fn usage(&self) -> Option<Usage> {
        *self.0.used.lock()
    }

    /// Answers the agent's requests until its future ends. That is dropped if it outlives a cap or an outage.
    pub(crate) async fn serve<T>(
        &self,
        toolbox: Option<&dyn Toolbox>,
        play: &mut Play<'_>,
        agent: impl Future<Output = T>,
    ) -> Result<(T, Progress), Failure> {
        let mut letters = self.0.server.open_desk();
        let (tell, mut news) = mpsc::unbounded_channel();
        let mind = match &self.0.provider {
            Some(provider) => Mind::Live(Listener::new(provider.origin(), play.number, tell)),
            None => Mind::Script(Conversation::new(play.number.to_string())),
        };
        let mut sitting = Sitting::new(mind, toolbox, play, self.0.caps);
        let mut agent = pin!(agent);
        let mut halted = None;
        let ended = loop {
            if let (None, Some(failure)) = (&halted, &sitting.halt) {
                halted = Some((Instant::now() + GRACE, failure.clone()));
            }
            let overdue = async {
                let (deadline, failure) = halted.as_ref()?;
                sleep_until(*deadline).await;
                Some(failure.clone())
            };
            // An answer is heard before the request that follows it, and before the agent's end.
            tokio::select! {
                biased;
                Some((request, outcome)) = news.recv() => sitting.hear(request, outcome),
                output = &mut agent => break Ok(output),
                Some(failure) = overdue => break Err(failure),
                Some(letter) = letters.recv() => {
                    while let Ok((request, outcome)) = news.try_recv() {
                        sitting.hear(request, outcome);
                    }
                    let decision = sitting.decide(&letter.request);
                    letter.reply(decision);
                }
            }
        };
        while let Ok((request, outcome)) = news.try_recv() {
            sitting.hear(request, outcome);
        }
        *self.0.used.lock() = sitting.used;
        let (progress, _exchanges) = sitting.finish();
        Ok((ended?, progress))
    }

    /// Ends the model's part in a case.
    pub(crate) fn end(&self, _passed: bool) -> Result<(), Failure> {
        Ok(())
    }
}
