//! The model's side of one turn: who answers each request, and whether the caps still hold.

use soundstage_core::failure::Failure;
use soundstage_core::model::Usage;

use super::caps::Caps;
use super::conversation::{Conversation, Progress, Toolbox, plain_text};
use super::exchange::{Answer, Refusal, Request};
use super::listener::{Exchange, Listener};
use super::relay::Outcome;
use super::server::Decision;
use crate::drivers::{Play, toolbox_for};
use crate::recording::{Replay, Replayer};

/// What the answers come from.
pub(super) enum Mind<'r> {
    Script(Box<Conversation>),
    Live(Listener),
    Replay(Box<Replayer<'r>>),
}

/// What a turn leaves for those after it.
pub(super) enum Remains {
    Nothing,
    Heard(Vec<Exchange>),
    Replayed(Replay),
}

pub(super) struct Sitting<'s, 'a> {
    mind: Mind<'s>,
    /// Without one, the agent is known by the tools that it offers, and it may offer none.
    toolbox: Option<&'s dyn Toolbox>,
    play: &'s mut Play<'a>,
    caps: Caps,
    /// How many requests have offered tools, and how many have not.
    with_tools: u64,
    without_tools: u64,
    /// What the script said to an agent that offered no tools.
    said: Option<String>,
    pub used: Option<Usage>,
    /// Why no more requests are answered.
    pub halt: Option<Failure>,
}

impl<'s, 'a> Sitting<'s, 'a> {
    pub(super) fn new(
        mind: Mind<'s>,
        toolbox: Option<&'s dyn Toolbox>,
        play: &'s mut Play<'a>,
        caps: Caps,
    ) -> Self {
        let (with_tools, without_tools) = (0, 0);
        Self {
            mind,
            toolbox,
            play,
            caps,
            with_tools,
            without_tools,
            said: None,
            used: None,
            halt: None,
        }
    }

    pub(super) fn decide(&mut self, request: &Request) -> Result<Decision, Refusal> {
        let turns = self.count(request);
        self.enforce(self.caps.check_turns(turns))?;
        let Play { turn, player, transcript, .. } = &mut *self.play;
        let toolbox = self.toolbox.unwrap_or_else(|| toolbox_for(&request.tools));
        let may_be_plain = self.toolbox.is_none() && self.with_tools == 0;
        let answer = match &mut self.mind {
            Mind::Live(listener) => {
                return Ok(Decision::Relay(listener.watch(request, transcript)));
            }
            Mind::Replay(replayer) => replayer.answer(request, toolbox, transcript)?,
            Mind::Script(conversation) if !request.tools.is_empty() => {
                conversation.answer(request, toolbox, player, transcript)?
            }
            Mind::Script(_) => {
                match plain_text(turn.script, turn.variables).filter(|_| may_be_plain).transpose() {
                    Ok(Some(text)) => Answer::last(self.said.insert(text).as_str()),
                    Ok(None) => Answer::aside(request),
                    Err(failure) => return Err(self.stop(failure)),
                }
            }
        };
        self.charge(answer.usage_for(request))?;
        Ok(Decision::Answer(answer))
    }

    /// Takes how a request to the provider ended.
    pub(super) fn hear(&mut self, request: Request, outcome: Outcome) {
        let Mind::Live(listener) = &mut self.mind else { return };
        let used = match &outcome {
            Outcome::Answered(answer) => Some(answer.usage_for(&request)),
            Outcome::Rejected(_) | Outcome::Outage(_) => None,
        };
        let heard = listener.hear(request, outcome, &mut self.play.transcript);
        // The answer has gone to the agent, so it is the next request that is refused.
        drop(self.enforce(heard));
        drop(used.map(|used| self.charge(used)));
    }

    pub(super) fn finish(self) -> (Progress, Remains) {
        let transcript = &mut self.play.transcript;
        let (progress, remains) = match (self.mind, self.said) {
            (Mind::Script(_), Some(text)) if self.with_tools == 0 => {
                transcript.say(&text);
                (Progress::Finished, Remains::Nothing)
            }
            (Mind::Script(conversation), _) => (conversation.progress, Remains::Nothing),
            (Mind::Live(listener), _) => {
                let (progress, exchanges) = listener.finish(transcript);
                (progress, Remains::Heard(exchanges))
            }
            (Mind::Replay(replayer), _) => {
                let (progress, replay) = replayer.finish();
                (progress, Remains::Replayed(replay))
            }
        };
        match (progress, self.halt) {
            // A script that fails on its last allowed request has the better explanation.
            (Progress::Failed(failure), halt) if failure.at.is_some() || halt.is_none() => {
                (Progress::Failed(failure), remains)
            }
            (progress, halt) => (halt.map_or(progress, Progress::Failed), remains),
        }
    }

    /// The number of turns so far. Requests for a title and the like are none.
    fn count(&mut self, request: &Request) -> u64 {
        if request.tools.is_empty() {
            self.without_tools += 1;
        } else {
            self.with_tools += 1;
        }
        match (self.with_tools, self.toolbox) {
            (0, None) => self.without_tools,
            (turns, _) => turns,
        }
    }

    fn charge(&mut self, usage: Usage) -> Result<(), Refusal> {
        let used = *self.used.insert(self.used.map_or(usage, |used| used + usage));
        self.enforce(self.caps.check_tokens(used))
    }

    /// Refuses if `check` has failed, now or before.
    fn enforce(&mut self, check: Result<(), Failure>) -> Result<(), Refusal> {
        match check {
            Err(failure) => Err(self.stop(failure)),
            Ok(()) if self.halt.is_some() => Err(Refusal::halted()),
            Ok(()) => Ok(()),
        }
    }

    fn stop(&mut self, failure: Failure) -> Refusal {
        self.halt.get_or_insert(failure);
        Refusal::halted()
    }
}
