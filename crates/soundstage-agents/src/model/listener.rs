//! Follows what an agent and a live model say to each other in one turn.

use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use soundstage_core::failure::Failure;
use tokio::sync::mpsc;

use super::conversation::Progress;
use super::exchange::{Answer, OfferedTool, Request, ToolResult};
use super::relay::{Outcome, Watch, trouble};
use crate::transcript::{Entry, Transcript};

/// A turn that ends after the provider has said nothing for this long, or for half of the turn, is the provider's fault.
const STALL: Duration = Duration::from_secs(30);

/// One answer of the model, and what came of its calls.
pub(crate) struct Exchange {
    pub model: String,
    pub tools: Vec<OfferedTool>,
    pub answer: Answer,
    /// One for each call, once the agent has sent it.
    pub results: Vec<Option<ToolResult>>,
}

pub(super) struct Listener {
    origin: String,
    number: usize,
    news: mpsc::UnboundedSender<(Request, Outcome)>,
    began: Instant,
    /// When the provider last stirred, while the conversation waits for it.
    open: Option<Arc<Mutex<Instant>>>,
    /// Whether the agent has offered tools, after which requests without any are asides.
    offered: bool,
    exchanges: Vec<Exchange>,
    /// What the provider last objected to, unless it has answered since.
    objection: Option<Failure>,
}

impl Listener {
    pub(super) fn new(
        origin: String,
        number: usize,
        news: mpsc::UnboundedSender<(Request, Outcome)>,
    ) -> Self {
        let (open, exchanges) = (None, Vec::new());
        Self {
            origin,
            number,
            news,
            began: Instant::now(),
            open,
            offered: false,
            exchanges,
            objection: None,
        }
    }

    /// Takes note of the results in a request that goes to the provider.
    pub(super) fn watch(&mut self, request: &Request, transcript: &mut Transcript) -> Watch {
        for result in request.results.iter().filter(|result| result.fresh) {
            if let Some((id, place)) = self.place_of(result) {
                transcript.push(Entry::ToolResult { id, text: result.text.clone() });
                *place = Some(result.clone());
            }
        }
        self.offered |= !request.tools.is_empty();
        let stirred = Arc::new(Mutex::new(Instant::now()));
        if !request.tools.is_empty() || !self.offered {
            self.open = Some(stirred.clone());
        }
        Watch { request: request.clone(), news: self.news.clone(), stirred }
    }

    /// The call that a result is for: the one with its id, or else the first of its name that waits.
    fn place_of(&mut self, result: &ToolResult) -> Option<(String, &mut Option<ToolResult>)> {
        let mut calls: Vec<_> = self
            .exchanges
            .iter_mut()
            .flat_map(|exchange| exchange.answer.calls.iter().zip(&mut exchange.results))
            .collect();
        // A request that is sent again has the same results.
        if !result.id.is_empty() && calls.iter().any(|(_, known)| known.as_ref() == Some(result)) {
            calls.retain(|((id, _), _)| result.is_of(id));
        }
        calls.retain(|(_, known)| known.is_none());
        let index = calls.iter().position(|((id, _), _)| result.is_of(id)).or_else(|| {
            calls.iter().position(|((_, call), _)| Some(&call.name) == result.name.as_ref())
        })?;
        let ((id, _), place) = calls.swap_remove(index);
        Some((id.clone(), place))
    }

    /// Takes how a request ended. An error is an outage that ends the turn.
    pub(super) fn hear(
        &mut self,
        request: Request,
        outcome: Outcome,
        transcript: &mut Transcript,
    ) -> Result<(), Failure> {
        let had_tools = !request.tools.is_empty();
        let is_aside = self.offered && !had_tools;
        if !is_aside {
            (self.open, self.objection) = (None, None);
        }
        let mut answer = match outcome {
            Outcome::Answered(answer) => answer,
            Outcome::Outage(failure) => return Err(failure),
            Outcome::Rejected(failure) => {
                // An agent does without a title, say.
                if !is_aside {
                    self.objection = Some(failure);
                }
                return Ok(());
            }
        };
        if had_tools {
            transcript.say(&answer.text);
        }
        for (index, (id, call)) in answer.calls.iter_mut().enumerate() {
            if id.is_empty() {
                *id = format!("call_{}_{}_{}", self.number, self.exchanges.len() + 1, index + 1);
            }
            let (name, arguments) = (call.name.clone(), call.arguments.clone());
            transcript.push(Entry::ToolCall { id: id.clone(), name, arguments });
        }
        let results = vec![None; answer.calls.len()];
        self.exchanges.push(Exchange {
            model: request.model,
            tools: request.tools,
            answer,
            results,
        });
        Ok(())
    }

    /// How the turn went, and its conversation. Requests without tools are that only if there was no other.
    pub(super) fn finish(mut self, transcript: &mut Transcript) -> (Progress, Vec<Exchange>) {
        if self.offered {
            self.exchanges.retain(|exchange| !exchange.tools.is_empty());
        } else {
            self.exchanges.iter().for_each(|exchange| transcript.say(&exchange.answer.text));
        }
        let silence = self.open.as_ref().map(|stirred| stirred.lock().elapsed());
        let stall = silence.filter(|silence| *silence >= STALL.min(self.began.elapsed() / 2));
        let stall = stall.map(|silence| {
            let seconds = silence.as_secs_f32();
            trouble(
                &self.origin,
                &format!("had sent nothing for {seconds:.1}s when the turn ended"),
            )
        });
        let progress = match self.objection.or(stall) {
            Some(failure) => Progress::Failed(failure),
            None if self.exchanges.is_empty() && self.open.is_none() => Progress::Unasked,
            None => Progress::Finished,
        };
        (progress, self.exchanges)
    }
}
