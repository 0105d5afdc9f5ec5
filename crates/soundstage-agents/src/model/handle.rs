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
use super::provider::{COPILOT_TYPE, Provider};
use super::relay::Relay;
use super::server::Server;
use super::sitting::{Mind, Remains, Sitting};
use crate::drivers::Play;
use crate::outside::Outside;
use crate::recording::{Recorder, Recording, Replay, Replayer};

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
    /// A real provider, whose answers are saved if the case passes.
    Record {
        /// Which.
        provider: Provider,
        /// The way to it.
        outside: Arc<dyn Outside>,
        /// Where they are saved.
        file: PathBuf,
        /// Values to keep out of that file, however they are spelled.
        secrets: Vec<String>,
    },
    /// Saved answers.
    Replay {
        /// Where they are.
        file: PathBuf,
    },
}

#[derive(Clone)]
pub(crate) struct Model(Arc<Shared>);

struct Shared {
    server: Server,
    mode: Mode,
    caps: Caps,
    used: Mutex<Option<Usage>>,
}

enum Mode {
    Script,
    Live(Provider, Option<Box<Mutex<Recorder>>>),
    Replay(Recording, Mutex<Replay>),
}

impl Model {
    pub(crate) async fn start(
        source: ModelSource,
        caps: Caps,
        driver: &str,
    ) -> Result<Self, Failure> {
        let live = |provider: Provider, outside, recorder| {
            (Mode::Live(provider.clone(), recorder), Some(Relay { provider, outside }))
        };
        let (mode, relay) = match source {
            ModelSource::Script => (Mode::Script, None),
            ModelSource::Live { provider, outside } => live(provider, outside, None),
            ModelSource::Record { provider, outside, file, secrets } => {
                let recorder = Recorder::new(file, driver, provider.clone(), secrets);
                live(provider, outside, Some(Box::new(Mutex::new(recorder))))
            }
            ModelSource::Replay { file } => {
                (Mode::Replay(Recording::open(&file, driver)?, Mutex::default()), None)
            }
        };
        let server = Server::start(relay).await?;
        Ok(Self(Arc::new(Shared { server, mode, caps, used: Mutex::default() })))
    }

    /// `http://127.0.0.1:PORT`.
    pub(crate) fn url(&self) -> &str {
        self.0.server.url()
    }

    pub(crate) fn is_live(&self) -> bool {
        matches!(self.0.mode, Mode::Live(..))
    }

    pub(crate) fn is_scripted(&self) -> bool {
        matches!(self.0.mode, Mode::Script)
    }

    /// The model's name to give the agent, if it is not to use its own default.
    pub(crate) fn name(&self, asked: Option<&str>, scripted: &str) -> Option<String> {
        asked.map(str::to_owned).or_else(|| match &self.0.mode {
            Mode::Script => Some(scripted.to_owned()),
            Mode::Live(provider, _) => provider.model.clone(),
            Mode::Replay(recording, _) => recording.model.clone(),
        })
    }

    /// What the provider needs set, or removed, in the agent's environment.
    pub(crate) fn env(&self) -> Vec<(String, Option<String>)> {
        let settings = match &self.0.mode {
            Mode::Script => return Vec::new(),
            Mode::Live(provider, _) => &provider.settings,
            Mode::Replay(recording, _) => &recording.settings,
        };
        let mut env: Vec<_> =
            settings.iter().cloned().map(|(name, value)| (name, Some(value))).collect();
        // Anthropic's client adds `/v1` by itself.
        if settings.iter().any(|(name, value)| name == COPILOT_TYPE && value == "anthropic") {
            env.push(("COPILOT_PROVIDER_BASE_URL".to_owned(), Some(self.url().to_owned())));
        }
        env
    }

    /// Points a failure at the place in the recording where the last turn stopped short.
    pub(crate) fn place(&self, failure: Failure) -> Failure {
        let Mode::Replay(_, replay) = &self.0.mode else { return failure };
        replay.lock().stopped_at.iter().fold(failure, Failure::at)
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
        let mind = match &self.0.mode {
            Mode::Script => Mind::Script(Box::new(Conversation::new(play.number.to_string()))),
            Mode::Live(provider, _) => {
                Mind::Live(Listener::new(provider.origin(), play.number, tell))
            }
            Mode::Replay(recording, replay) => {
                let replayer =
                    Replayer::new(recording, replay.lock().clone(), &play.turn, play.number);
                Mind::Replay(Box::new(replayer))
            }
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
        let (progress, remains) = sitting.finish();
        match (remains, &self.0.mode) {
            (Remains::Heard(exchanges), Mode::Live(_, Some(recorder))) => {
                let endpoints = play.tap.iter().flat_map(|tap| tap.endpoints());
                let servers = endpoints.map(|endpoint| endpoint.name).collect();
                recorder.lock().add(&play.turn, servers, toolbox, exchanges);
            }
            (Remains::Replayed(reached), Mode::Replay(_, replay)) => *replay.lock() = reached,
            _ => {}
        }
        Ok((ended?, progress))
    }

    /// Saves the recording of a case that has passed, or checks that it has played all of one.
    pub(crate) fn end(&self, passed: bool) -> Result<(), Failure> {
        match &self.0.mode {
            Mode::Live(_, Some(recorder)) if passed => recorder.lock().save(),
            Mode::Replay(recording, replay) if passed => replay.lock().check_end(recording),
            _ => Ok(()),
        }
    }
}
