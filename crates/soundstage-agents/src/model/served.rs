//! A script that is served to agents which we do not start, such as one in a workflow.

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Arc;

use parking_lot::Mutex;
use soundstage_core::failure::Failure;
use soundstage_core::position::Spanned;
use soundstage_core::script::{ScriptAction, ScriptItem};
use soundstage_core::timeline::Moment;
use soundstage_core::variables::Variables;
use soundstage_process::which;
use tokio::sync::mpsc::{self, UnboundedReceiver};
use tokio::task::{JoinHandle, JoinSet};

use super::conversation::{Conversation, Progress, plain_text};
use super::exchange::{Answer, Refusal, Request};
use super::server::{Decision, Letter, Server};
use crate::agent::variable;
use crate::diary::Diary;
use crate::drivers::toolbox_for;
use crate::files;
use crate::script::{Player, Workshop, quote};
use crate::transcript::Transcript;

/// What a [`ServedModel`] plays, once for each conversation.
#[derive(Debug, Clone)]
pub struct ServedScript {
    /// What the model does.
    pub script: Vec<ScriptItem>,
    /// For the script's templates and captures.
    pub variables: Variables,
    /// Has the `PATH` on which bash is found.
    pub env: Vec<(OsString, OsString)>,
    /// What `follow` is relative to.
    pub scenario_folder: PathBuf,
    /// A scratch folder for this model alone.
    pub folder: PathBuf,
    /// Gets a numbered folder for each conversation. They are not masked.
    pub evidence: PathBuf,
}

/// A model at a URL of its own, on all four wires.
pub struct ServedModel {
    name: String,
    server: Server,
    state: Arc<Mutex<State>>,
    serving: Option<JoinHandle<()>>,
    diary: Diary,
}

#[derive(Default)]
struct State {
    variables: Variables,
    /// Whether the script has been started.
    asked: bool,
    /// Whether a request came that the script was no answer to.
    asked_without_tools: bool,
    failure: Option<Failure>,
}

/// What all conversations share.
struct Repertory {
    served: ServedScript,
    bash: PathBuf,
    diary: Diary,
    state: Arc<Mutex<State>>,
}

impl ServedModel {
    /// Takes a port. `name` is the model's under `models`.
    pub async fn bind(name: &str) -> Result<Self, Failure> {
        let server = Server::start(None).await?;
        Ok(Self {
            name: name.to_owned(),
            server,
            state: Arc::default(),
            serving: None,
            diary: Diary::of_model(name),
        })
    }

    /// `http://127.0.0.1:PORT`. Paths are served with and without `/v1`.
    pub fn url(&self) -> &str {
        self.server.url()
    }

    /// Serves the script from now on, in the background.
    pub fn serve(&mut self, served: ServedScript) -> Result<(), Failure> {
        let bash = which("bash", variable(&served.env, "PATH"))
            .ok_or_else(|| Failure::setup("a script needs bash, which is not on PATH"))?;
        self.set_variables(&served.variables);
        let repertory = Arc::new(Repertory {
            served,
            bash,
            diary: self.diary.clone(),
            state: self.state.clone(),
        });
        self.serving = Some(tokio::spawn(repertory.dispatch(self.server.open_desk())));
        Ok(())
    }

    /// Sets the variables of the conversations that start from now on.
    pub fn set_variables(&self, variables: &Variables) {
        self.state.lock().variables = variables.clone();
    }

    /// What was said and done in all its conversations, and when.
    pub fn timeline(&self) -> Vec<Moment> {
        self.diary.moments()
    }

    /// The first item that has failed.
    pub fn failure(&self) -> Option<Failure> {
        let failure = self.state.lock().failure.clone()?;
        let message = format!("{}, in the script of the model `{}`", failure.message, self.name);
        Some(Failure { message, ..failure })
    }

    /// Stops serving. Fails unless the script was started, and played to its end each time.
    pub async fn end(&mut self) -> Result<(), Failure> {
        self.server.close_desk();
        if let Some(serving) = self.serving.take() {
            serving
                .await
                .map_err(|why| Failure::setup(format!("the model server broke: {why}")))?;
        }
        if let Some(failure) = self.failure() {
            return Err(failure);
        }
        let how = match &*self.state.lock() {
            State { asked: true, .. } => return Ok(()),
            State { asked_without_tools: true, .. } => {
                "was only asked by a client that offers no tools, and its script needs them"
            }
            State { .. } => "was never asked",
        };
        Err(Failure::assertion(format!("the model `{}` {how}", self.name)))
    }
}

impl Repertory {
    /// Hands each request to the conversation whose call it reports on, or starts a new one.
    async fn dispatch(self: Arc<Self>, mut letters: UnboundedReceiver<Letter>) {
        let mut posts: Vec<mpsc::UnboundedSender<Letter>> = Vec::new();
        let mut conversations = JoinSet::new();
        while let Some(letter) = letters.recv().await {
            if letter.request.tools.is_empty() {
                let answer = self.answer_plainly(&letter.request);
                letter.reply(answer.map(Decision::Answer));
                continue;
            }
            let known =
                number_in(&letter.request).filter(|number| (1..=posts.len()).contains(number));
            let number = known.unwrap_or_else(|| {
                let (post, letters) = mpsc::unbounded_channel();
                posts.push(post);
                self.state.lock().asked = true;
                conversations.spawn(self.clone().hold(posts.len(), letters));
                posts.len()
            });
            if let Err(mpsc::error::SendError(letter)) = posts[number - 1].send(letter) {
                letter.reply(Err(Refusal("the script is used up".to_owned())));
            }
        }
        drop(posts);
        conversations.join_all().await;
    }

    fn answer_plainly(&self, request: &Request) -> Result<Answer, Refusal> {
        let mut state = self.state.lock();
        let Some(text) = plain_text(&self.served.script, &state.variables) else {
            state.asked_without_tools = true;
            return Ok(Answer::aside(request));
        };
        state.asked = true;
        text.iter().for_each(|text| Transcript::new(&self.diary).say(text));
        text.map(Answer::last).map_err(|failure| {
            state.failure.get_or_insert(failure);
            Refusal::halted()
        })
    }

    async fn hold(self: Arc<Self>, number: usize, letters: UnboundedReceiver<Letter>) {
        let mut line = Line { letters, held: None, transcript: Transcript::new(&self.diary) };
        let evidence = self.served.evidence.join(number.to_string());
        let played = self.play(number, &mut line).await;
        let saved = line.transcript.save(&evidence);
        // The verdict is on record before the agent hears the last answer.
        let (answer, failure) = match played {
            Ok(answer) => (answer, saved.err()),
            Err(failure) => {
                let text = format!("The script stops here: {}", failure.message);
                (Answer::last(text), Some(failure))
            }
        };
        if let Some(failure) = failure {
            self.state.lock().failure.get_or_insert(failure);
        }
        if let Some(letter) = line.held {
            letter.reply(Ok(Decision::Answer(answer)));
        }
    }

    async fn play(&self, number: usize, line: &mut Line) -> Result<Answer, Failure> {
        let ServedScript { script, scenario_folder, folder, evidence, .. } = &self.served;
        let variables = self.state.lock().variables.clone();
        let evidence = files::make_folder(&evidence.join(number.to_string()))?;
        let scratch = files::make_folder(&folder.join(number.to_string()))?;
        let mut cwd = PathBuf::new();
        // Agents' file tools take absolute paths, and only the agent knows where it is.
        if let Some(item) = script.iter().find(|it| matches!(it.action, ScriptAction::Write { .. }))
        {
            let own = files::make_folder(&scratch.join("where"))?;
            let file = own.join("pwd");
            let text = Spanned { value: format!("pwd >{}", quote(&file)), at: item.at.clone() };
            let probe = [ScriptItem {
                at: item.at.clone(),
                action: ScriptAction::Shell(text),
                capture: Vec::new(),
            }];
            let workshop = Workshop { bash: &self.bash, scratch: &own, evidence: &own };
            let player = Player::detached(&probe, &variables, &own, scenario_folder, workshop);
            line.converse(format!("{LABEL}{number}_0"), player).await?;
            cwd = files::output(&file).trim_end_matches('\n').into();
        }
        let workshop = Workshop { bash: &self.bash, scratch: &scratch, evidence: &evidence };
        let player = Player::detached(script, &variables, &cwd, scenario_folder, workshop);
        line.converse(format!("{LABEL}{number}"), player).await
    }
}

/// What the ids of a served model's calls have before their conversation's number.
const LABEL: &str = "served";

/// The conversation whose call a request reports on.
fn number_in(request: &Request) -> Option<usize> {
    let result = request.results.last().filter(|result| result.fresh)?;
    let (_, rest) = result.id.rsplit_once(LABEL)?;
    rest.split('_').next()?.parse().ok()
}

/// One conversation's requests.
struct Line {
    letters: UnboundedReceiver<Letter>,
    /// The one that a script ended at, which has no reply yet.
    held: Option<Letter>,
    transcript: Transcript,
}

impl Line {
    /// Plays a script up to its last answer, which is left to the caller to give.
    async fn converse(&mut self, label: String, mut player: Player<'_>) -> Result<Answer, Failure> {
        let mut conversation = Conversation::new(label);
        loop {
            let letter = match self.held.take() {
                Some(letter) => letter,
                None => self.letters.recv().await.ok_or_else(|| {
                    player.place(Failure::assertion("the agent stopped before the script's end"))
                })?,
            };
            let toolbox = toolbox_for(&letter.request.tools);
            let answer =
                conversation.answer(&letter.request, toolbox, &mut player, &mut self.transcript);
            match (&conversation.progress, answer) {
                (Progress::Failed(failure), _) => {
                    self.held = Some(letter);
                    return Err(failure.clone());
                }
                (Progress::Finished, Ok(answer)) => {
                    self.held = Some(letter);
                    return Ok(answer);
                }
                (_, answer) => letter.reply(answer.map(Decision::Answer)),
            }
        }
    }
}
