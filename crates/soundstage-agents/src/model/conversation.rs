//! Plays a script to an agent as calls of its own tools.

use std::collections::VecDeque;

use soundstage_core::failure::Failure;

use super::exchange::{Answer, Refusal, Request, ToolCall};
use crate::drivers::Play;
use crate::script::{Call, Move};
use crate::transcript::Entry;

/// The answer to a request that offers no tools, such as one for a title.
const ASIDE: &str = "Scripted session";

/// Agents take an empty answer for a fault of the model.
const SILENCE: &str = " ";

/// How one agent's tools do what a script wants.
pub(crate) trait Toolbox: Send + Sync {
    /// The calls, in order, that do it.
    fn tool_calls(&self, call: &Call) -> Vec<ToolCall>;

    /// The call that waits for a command, if `result` says that it is still running.
    fn wait_for(&self, result: &str) -> Option<ToolCall>;
}

/// How far the script has got.
pub(crate) enum Progress {
    Unasked,
    Playing,
    Finished,
    Failed(Failure),
}

pub(crate) struct Conversation<'c, 'a> {
    toolbox: &'c dyn Toolbox,
    play: &'c mut Play<'a>,
    progress: Progress,
    /// What is left of the tool calls for the player's current call.
    queue: VecDeque<ToolCall>,
    issued: usize,
    last: Option<(Request, Answer)>,
}

impl<'c, 'a> Conversation<'c, 'a> {
    pub(crate) fn new(toolbox: &'c dyn Toolbox, play: &'c mut Play<'a>) -> Self {
        let progress = Progress::Unasked;
        Self { toolbox, play, progress, queue: VecDeque::new(), issued: 0, last: None }
    }

    pub(crate) fn into_progress(self) -> Progress {
        self.progress
    }

    pub(crate) fn answer(&mut self, request: Request) -> Result<Answer, Refusal> {
        if request.tools.is_empty() {
            return Ok(Answer::last(ASIDE));
        }
        // An agent that lost an answer asks again.
        if let Some((_, answer)) = self.last.as_ref().filter(|(last, _)| *last == request) {
            return Ok(answer.clone());
        }
        if let Progress::Finished | Progress::Failed(_) = self.progress {
            return Err(Refusal("the script is used up".to_owned()));
        }
        let answer = self.step(&request).unwrap_or_else(|failure| {
            // Ending with a message, not an error, leaves a session that can be resumed.
            let text = format!("The script stops here: {}", failure.message);
            self.play.transcript.say(&text);
            self.progress = Progress::Failed(self.play.player.place(failure));
            Answer::last(text)
        });
        self.last = Some((request, answer.clone()));
        Ok(answer)
    }

    fn step(&mut self, request: &Request) -> Result<Answer, Failure> {
        self.progress = Progress::Playing;
        let report = self.result_in(request)?;
        if let Some(wait) = self.toolbox.wait_for(report) {
            self.queue.push_front(wait);
        }
        let mut text = String::new();
        if self.queue.is_empty() {
            let Move { say, call } = self.play.player.advance(report)?;
            self.queue.extend(call.into_iter().flat_map(|call| self.toolbox.tool_calls(call)));
            self.play.transcript.say(&say);
            text = say;
        }
        if let Some(call) =
            self.queue.iter().find(|call| !request.tools.iter().any(|tool| tool == call.name))
        {
            let message = format!("the agent does not offer its `{}` tool", call.name);
            return Err(Failure::assertion(message).seen(&request.tools.join(", ")));
        }
        let Some(call) = self.queue.pop_front() else {
            self.progress = Progress::Finished;
            return Ok(Answer::last(if text.is_empty() { SILENCE } else { &text }));
        };
        self.issued += 1;
        let id = format!("call_{}_{}", self.play.number, self.issued);
        let (name, arguments) = (call.name.to_owned(), call.arguments.clone());
        self.play.transcript.push(Entry::ToolCall { id: id.clone(), name, arguments });
        Ok(Answer { text, call: Some((id, call)) })
    }

    /// The result of the call that we issued last, which is empty if there was none.
    fn result_in<'r>(&mut self, request: &'r Request) -> Result<&'r str, Failure> {
        let Some((_, Answer { call: Some((id, call)), .. })) = &self.last else { return Ok("") };
        let Some((_, text)) = request.results.iter().rfind(|(other, _)| other == id) else {
            let name = call.name;
            return Err(Failure::setup(format!(
                "the agent went on without a result for its `{name}` call"
            )));
        };
        self.play.transcript.push(Entry::ToolResult { id: id.clone(), text: text.clone() });
        Ok(text)
    }
}
