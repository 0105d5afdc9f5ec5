//! Plays a script to an agent as calls of its own tools.

use std::collections::VecDeque;

use soundstage_core::failure::Failure;
use soundstage_core::script::{ScriptAction, ScriptItem};
use soundstage_core::variables::Variables;

use super::exchange::{Answer, OfferedTool, Refusal, Request, ToolCall};
use crate::script::{Call, Move, Player};
use crate::transcript::{Entry, Transcript};

/// How one agent's tools do what a script wants.
pub(crate) trait Toolbox: Send + Sync {
    /// The calls, in order, that do it.
    fn tool_calls(&self, call: &Call, offered: &[OfferedTool]) -> Result<Vec<ToolCall>, Failure>;

    /// The call that waits for a command, if `result` says that it is still running.
    fn wait_for(&self, _result: &str) -> Option<ToolCall> {
        None
    }
}

/// How far the model has got with a turn.
#[derive(Debug, Clone)]
pub(crate) enum Progress {
    Unasked,
    Playing,
    Finished,
    Failed(Failure),
}

pub(super) struct Conversation {
    pub progress: Progress,
    /// What sets its calls' ids apart from those of other conversations.
    label: String,
    /// What is left of the tool calls for the player's current call.
    queue: VecDeque<ToolCall>,
    /// Whether the player's current call is a command, which alone can outlast a wait.
    in_command: bool,
    issued: usize,
    last: Option<(Request, Answer)>,
}

impl Conversation {
    pub(super) fn new(label: String) -> Self {
        let (progress, queue) = (Progress::Unasked, VecDeque::new());
        Self { progress, label, queue, in_command: false, issued: 0, last: None }
    }

    pub(super) fn answer(
        &mut self,
        request: &Request,
        toolbox: &dyn Toolbox,
        player: &mut Player<'_>,
        transcript: &mut Transcript,
    ) -> Result<Answer, Refusal> {
        // An agent that lost an answer asks again.
        if let Some((_, answer)) = self.last.as_ref().filter(|(last, _)| last == request) {
            return Ok(answer.clone());
        }
        if let Progress::Finished | Progress::Failed(_) = self.progress {
            return Err(Refusal("the script is used up".to_owned()));
        }
        let answer = self.step(request, toolbox, player, transcript).unwrap_or_else(|failure| {
            // Ending with a message, not an error, leaves a session that can be resumed.
            let text = format!("The script stops here: {}", failure.message);
            transcript.say(&text);
            self.progress = Progress::Failed(player.place(failure));
            Answer::last(text)
        });
        self.last = Some((request.clone(), answer.clone()));
        Ok(answer)
    }

    fn step(
        &mut self,
        request: &Request,
        toolbox: &dyn Toolbox,
        player: &mut Player<'_>,
        transcript: &mut Transcript,
    ) -> Result<Answer, Failure> {
        self.progress = Progress::Playing;
        let report = self.result_in(request, transcript)?;
        if let Some(wait) = toolbox.wait_for(report).filter(|_| self.in_command) {
            self.queue.push_front(wait);
        }
        let mut text = String::new();
        if self.queue.is_empty() {
            let Move { say, call } = player.advance(report)?;
            transcript.say(&say);
            text = say;
            if let Some(call) = call {
                self.in_command = matches!(call, Call::Shell(_) | Call::Write(_));
                self.queue.extend(toolbox.tool_calls(call, &request.tools)?);
            }
        }
        if let Some(call) = self.queue.iter().find(|call| request.offers(call).is_none()) {
            let message = format!("the agent does not offer its `{}` tool", call.name);
            return Err(Failure::assertion(message).seen(&request.tool_names()));
        }
        let Some(call) = self.queue.pop_front() else {
            self.progress = Progress::Finished;
            return Ok(Answer::last(text));
        };
        self.issued += 1;
        let id = format!("call_{}_{}", self.label, self.issued);
        let (name, arguments) = (call.name.clone(), call.arguments.clone());
        transcript.push(Entry::ToolCall { id: id.clone(), name, arguments });
        Ok(Answer { text, calls: vec![(id, call)], usage: None })
    }

    /// The result of the call that we issued last, which is empty if there was none.
    fn result_in<'r>(
        &self,
        request: &'r Request,
        transcript: &mut Transcript,
    ) -> Result<&'r str, Failure> {
        let last = self.last.as_ref().and_then(|(_, answer)| answer.calls.first());
        let Some((id, ToolCall { name, .. })) = last else { return Ok("") };
        let result = request.result_of(id).ok_or_else(|| {
            Failure::setup(format!("the agent went on without a result for its `{name}` call"))
        })?;
        transcript.push(Entry::ToolResult { id: id.clone(), text: result.text.clone() });
        Ok(&result.text)
    }
}

/// What a script of nothing but `say` items says, which needs no tools.
pub(super) fn plain_text(
    script: &[ScriptItem],
    variables: &Variables,
) -> Option<Result<String, Failure>> {
    let said = script.iter().map(|item| match &item.action {
        ScriptAction::Say(text) if item.capture.is_empty() => Some(text),
        _ => None,
    });
    let said = said.collect::<Option<Vec<_>>>()?;
    let texts: Result<Vec<_>, _> = said.iter().map(|text| text.render(variables)).collect();
    Some(texts.map(|texts| texts.join("\n")).map_err(Failure::from))
}
