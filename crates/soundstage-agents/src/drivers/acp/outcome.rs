//! The verdict on how an agent answered a turn, or failed to.

use agent_client_protocol_schema::v1::{ErrorCode, PromptResponse, StopReason};
use serde_json::json;
use soundstage_core::failure::{Failure, Kind};
use soundstage_process::{Exit, Stop, tail};

use super::client::Fault;
use super::connection::Broken;
use crate::Reply;
use crate::drivers::custom;
use crate::drivers::driver::Play;
use crate::drivers::ending::Ending;
use crate::model::Progress;

const HINT: &str = ": `agent.command` must start it in its ACP mode, as `copilot --acp` does";

pub(super) enum Outcome {
    Answered(PromptResponse),
    Faulted(Fault),
    Stopped(Stop),
}

impl Outcome {
    /// Whether the agent is waiting for the next request.
    pub(super) fn leaves_it_sound(&self) -> bool {
        matches!(self, Self::Answered(_) | Self::Faulted(Fault::Refused(_)))
    }

    /// `asked` is the method of the last request, and `message` is what the agent said last.
    pub(super) fn verdict(
        self,
        play: &Play<'_>,
        asked: &str,
        progress: Progress,
        message: String,
    ) -> Result<Reply, Failure> {
        let [stdout, stderr] =
            &["agent.stdout", "agent.stderr"].map(|it| play.turn.evidence.join(it));
        let greeting = asked == "initialize";
        let (kind, what, detail) = match self {
            Self::Answered(answer) => match (answer.stop_reason, progress) {
                (StopReason::EndTurn, Progress::Unasked) => (
                    Kind::Setup,
                    "ended its turn without asking the model what to do".into(),
                    message,
                ),
                (StopReason::EndTurn, Progress::Playing) => {
                    (Kind::Assertion, "ended its turn before the script's end".into(), message)
                }
                (StopReason::EndTurn, progress) => {
                    let (name, exit, errors) = ("the agent", Exit::Code(0), Vec::new());
                    let message = Some(message);
                    return Ending { name, progress, exit, message, errors, stdout, stderr }
                        .verdict(play);
                }
                (why, _) => {
                    (Kind::Assertion, format!("gave up its turn with {}", json!(why)), message)
                }
            },
            Self::Stopped(stop) => {
                if let Some(failure) = play.player.timed_out() {
                    return Err(failure);
                }
                let kind = if greeting { Kind::Setup } else { Kind::Timeout };
                (kind, format!("{stop} before it answered `{asked}`"), message)
            }
            Self::Faulted(Fault::Broken(Broken::Io(failure))) => return Err(failure),
            Self::Faulted(Fault::Broken(Broken::Ended(exit))) => {
                if let Some(failure) = custom::not_started(exit, stderr) {
                    return Err(failure);
                }
                (Kind::Setup, format!("{exit} before it answered `{asked}`"), message)
            }
            Self::Faulted(Fault::Broken(Broken::Junk(line))) => {
                (Kind::Setup, "printed something other than JSON-RPC".into(), line)
            }
            Self::Faulted(Fault::Refused(error)) if error.code == ErrorCode::AuthRequired => {
                let what = "wants a sign-in, which nobody is there to give: set it up to use a key";
                (Kind::Setup, what.into(), error.to_string())
            }
            Self::Faulted(Fault::Refused(error)) => {
                (Kind::Setup, format!("answered `{asked}` with an error"), error.to_string())
            }
            Self::Faulted(Fault::Unreadable(why)) => {
                (Kind::Setup, format!("gave an answer to `{asked}` that we cannot use"), why)
            }
        };
        let mut seen = format!("{detail}\n{}", tail(stderr, 20)).trim().to_owned();
        if seen.is_empty() {
            seen = tail(stdout, 3);
        }
        let hint = if greeting { HINT } else { "" };
        Err(play.player.place(Failure::new(kind, format!("the agent {what}{hint}")).seen(&seen)))
    }
}
