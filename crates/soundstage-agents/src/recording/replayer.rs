//! Plays a recording to an agent, and finds the first point where the run departs from it.

use serde_json::{Value, json};
use soundstage_core::capture::capture_all;
use soundstage_core::failure::Failure;
use soundstage_core::position::Position;
use soundstage_core::template::JsonTemplate;
use soundstage_core::text::{counted, shorten};
use soundstage_core::variables::{Variables, as_text};

use super::format::{Action, Calling, RECORD_AGAIN, Recording, Take, Text};
use super::likeness::{is_among, is_time};
use super::placeholders::{retype, shell_text, variables_of};
use super::report::Report;
use super::wording;
use crate::Turn;
use crate::model::{Answer, OfferedTool, Progress, Refusal, Request, ToolCall, Toolbox};
use crate::transcript::{Entry, Transcript};

/// The most characters of a line that a message quotes.
const QUOTED: usize = 200;

/// How far a case has got with its recording.
#[derive(Default, Clone)]
pub(crate) struct Replay {
    played: usize,
    /// What the recording's own captures have found.
    captured: Variables,
    /// Where the last turn had got to, if it ended early.
    pub stopped_at: Option<Position>,
}

/// One turn of a replay.
pub(crate) struct Replayer<'r> {
    recording: &'r Recording,
    replay: Replay,
    turn: Opening,
    /// Found at the first request, since a program need not use its model in every turn.
    take: Option<&'r Take>,
    /// Whether a request without tools came when no recorded turn was left.
    asked_past_the_end: bool,
    answered: usize,
    issued: usize,
    pending: Vec<Pending<'r>>,
    last: Option<(Request, Answer)>,
    progress: Progress,
}

struct Opening {
    number: usize,
    prompt: String,
    session: String,
    variables: Variables,
}

/// A call whose last result has not come yet.
struct Pending<'r> {
    id: String,
    calling: &'r Calling,
    report: Report,
}

impl Replay {
    /// Fails if the case has ended before its recording.
    pub(crate) fn check_end(&self, recording: &Recording) -> Result<(), Failure> {
        let Some(take) = recording.turns.get(self.played) else { return Ok(()) };
        let (made, all) = (counted(self.played, "prompt"), recording.turns.len());
        Err(departs(&format!("the case made {made}, and the recording has {all}"), &take.prompt.at))
    }
}

impl<'r> Replayer<'r> {
    pub(crate) fn new(
        recording: &'r Recording,
        replay: Replay,
        turn: &Turn<'_>,
        number: usize,
    ) -> Self {
        let (prompt, session) = (turn.prompt.to_owned(), turn.session.to_owned());
        Self {
            recording,
            replay,
            turn: Opening { number, prompt, session, variables: variables_of(turn) },
            take: None,
            asked_past_the_end: false,
            answered: 0,
            issued: 0,
            pending: Vec::new(),
            last: None,
            progress: Progress::Unasked,
        }
    }

    pub(crate) fn answer(
        &mut self,
        request: &Request,
        toolbox: &dyn Toolbox,
        transcript: &mut Transcript,
    ) -> Result<Answer, Refusal> {
        let take = self.take.or(self.recording.turns.get(self.replay.played));
        if request.tools.is_empty() && take.is_none_or(|take| take.tools) {
            self.asked_past_the_end |= take.is_none();
            return Ok(Answer::aside(request));
        }
        // An agent that lost an answer asks again. A plain client may well ask the same thing twice.
        let is_repeat = |last: &Request| last == request && !request.tools.is_empty();
        if let Some((_, answer)) = self.last.as_ref().filter(|(last, _)| is_repeat(last)) {
            return Ok(answer.clone());
        }
        if let Progress::Failed(_) = self.progress {
            return Err(Refusal::halted());
        }
        let answer = self.step(request, toolbox, transcript).unwrap_or_else(|failure| {
            self.progress = Progress::Failed(failure);
            Answer::last("The replay stops here.")
        });
        self.last = Some((request.clone(), answer.clone()));
        Ok(answer)
    }

    pub(crate) fn finish(mut self) -> (Progress, Replay) {
        if self.asked_past_the_end
            && let Err(failure) = self.open()
        {
            self.progress = Progress::Failed(failure);
        }
        let next = self.take.and_then(|take| take.answers.get(self.answered));
        let unanswered = self.pending.first().map(|pending| &pending.calling.at);
        self.replay.stopped_at = next.map(|next| unanswered.unwrap_or(&next.at).clone());
        (self.progress, self.replay)
    }

    fn step(
        &mut self,
        request: &Request,
        toolbox: &dyn Toolbox,
        transcript: &mut Transcript,
    ) -> Result<Answer, Failure> {
        let take = match self.take {
            Some(take) => take,
            None => self.open()?,
        };
        let waits = self.take_results(request, toolbox, transcript)?;
        if !waits.is_empty() {
            return Ok(Answer { text: String::new(), calls: waits, usage: None });
        }
        let Some(saying) = take.answers.get(self.answered) else {
            let all = counted(self.answered, "answer");
            let what = format!("the agent asks the model again after the turn's {all}");
            return Err(departs(
                &what,
                take.answers.last().map_or(&take.prompt.at, |last| &last.at),
            ));
        };
        self.answered += 1;
        let is_last = self.answered == take.answers.len();
        self.progress = if is_last { Progress::Finished } else { Progress::Playing };
        let variables = self.variables();
        let text = saying.say.as_ref().map(|say| say.render(&variables)).transpose()?;
        let text = text.unwrap_or_default();
        let calls = saying.calls.iter().map(|calling| tool_call(calling, request, &variables));
        let calls = calls.collect::<Result<Vec<_>, _>>()?;
        transcript.say(&text);
        if calls.is_empty() {
            return Ok(Answer { usage: saying.usage, ..Answer::last(text) });
        }
        let calls = saying.calls.iter().zip(calls);
        let calls =
            calls.map(|(calling, call)| self.issue(call, calling, Report::default(), transcript));
        Ok(Answer { text, calls: calls.collect(), usage: saying.usage })
    }

    /// The next recorded turn, if it is for this prompt.
    fn open(&mut self) -> Result<&'r Take, Failure> {
        let Opening { prompt, session, .. } = &self.turn;
        let Some(take) = self.recording.turns.get(self.replay.played) else {
            let played = self.replay.played;
            let what = format!("this is prompt {}, and the recording has {played}", played + 1);
            return Err(departs(&what, &self.recording.at).seen(prompt));
        };
        self.replay.played += 1;
        if take.session.value != *session {
            let what = format!("the prompt was for the session `{}`", take.session.value);
            return Err(departs(&what, &take.session.at).seen(session));
        }
        let recorded = take.prompt.render(&self.variables())?;
        let (mut recorded, mut lines) = (recorded.trim_end().lines(), prompt.trim_end().lines());
        for index in 0.. {
            let what = match (recorded.next(), lines.next()) {
                (None, None) => break,
                (Some(one), Some(other)) if one.trim_end() == other.trim_end() => continue,
                (Some(line), now) => (format!("the prompt had `{}`", shorten(line, QUOTED)), now),
                (None, now) => ("the prompt ended here".to_owned(), now),
            };
            return Err(
                departs(&what.0, &line_of(&take.prompt, index)).seen(what.1.unwrap_or_default())
            );
        }
        Ok(*self.take.insert(take))
    }

    /// Judges the results that have come, and gives the calls that wait for the commands that are still running.
    ///
    /// A call that has none yet has started a sub-agent, whose request this is.
    fn take_results(
        &mut self,
        request: &Request,
        toolbox: &dyn Toolbox,
        transcript: &mut Transcript,
    ) -> Result<Vec<(String, ToolCall)>, Failure> {
        let mut running = Vec::new();
        for pending in std::mem::take(&mut self.pending) {
            let Some(result) = request.result_of(&pending.id) else {
                self.pending.push(pending);
                continue;
            };
            transcript.push(Entry::ToolResult { id: pending.id, text: result.text.clone() });
            let Pending { calling, mut report, .. } = pending;
            report.add(result);
            if let Some(wait) = toolbox.wait_for(&result.text).filter(|_| !calling.running) {
                running.push((wait, calling, report));
                continue;
            }
            let variables = self.variables();
            if !calling.running {
                compare(calling, &report, &variables)?;
            }
            self.replay.captured.set_all(&capture_all(&calling.capture, &report.raw, &variables)?);
        }
        let waits = running.into_iter();
        Ok(waits
            .map(|(wait, calling, report)| self.issue(wait, calling, report, transcript))
            .collect())
    }

    fn issue(
        &mut self,
        call: ToolCall,
        calling: &'r Calling,
        report: Report,
        transcript: &mut Transcript,
    ) -> (String, ToolCall) {
        self.issued += 1;
        let id = format!("call_{}_{}", self.turn.number, self.issued);
        let (name, arguments) = (call.name.clone(), call.arguments.clone());
        transcript.push(Entry::ToolCall { id: id.clone(), name, arguments });
        self.pending.push(Pending { id: id.clone(), calling, report });
        (id, call)
    }

    fn variables(&self) -> Variables {
        let mut variables = self.turn.variables.clone();
        variables.set_all(&self.replay.captured);
        variables
    }
}

fn departs(what: &str, at: &Position) -> Failure {
    let message =
        format!("the run departs from its recording: {what} (if that is meant, {RECORD_AGAIN})");
    Failure::assertion(message).at(at)
}

/// Where a line of a text is. Only a block, which starts left of its key's end, has a line of the file for each.
fn line_of(text: &Text, index: usize) -> Position {
    let source = std::fs::read_to_string(&text.at.file).unwrap_or_default();
    let first = source.lines().nth(text.at.line - 1).unwrap_or_default();
    let is_block = first.chars().take(text.at.column - 1).all(|c| c == ' ');
    let last = text.value.to_string().lines().count().saturating_sub(1);
    Position { line: text.at.line + if is_block { index.min(last) } else { 0 }, ..text.at.clone() }
}

fn tool_call(
    calling: &Calling,
    request: &Request,
    variables: &Variables,
) -> Result<ToolCall, Failure> {
    let offered = &request.tools;
    let lacks = |what: &str| {
        departs(&format!("the agent does not offer {what}"), &calling.at)
            .seen(&request.tool_names())
    };
    let (tool, named): (&OfferedTool, Vec<(&str, String)>) = match &calling.action {
        Action::Shell(command) => {
            let (tool, key) = wording::shell(offered).ok_or_else(|| lacks("a shell tool"))?;
            (tool, vec![(key, shell_text(command, variables)?)])
        }
        Action::Write { path, text } => {
            let (tool, keys) =
                wording::writer(offered).ok_or_else(|| lacks("a tool that writes files"))?;
            (
                tool,
                keys.into_iter().zip([path.render(variables)?, text.render(variables)?]).collect(),
            )
        }
        Action::Tool { server, tool } => {
            let found = wording::mcp(offered, server, tool);
            (found.ok_or_else(|| lacks(&format!("the tool `{server}.{tool}`")))?, Vec::new())
        }
        Action::Call { name, namespace } => {
            let call =
                ToolCall { name: name.clone(), namespace: namespace.clone(), arguments: json!({}) };
            match request.offers(&call) {
                Some(tool) => (tool, Vec::new()),
                None if calling.offered => return Err(lacks(&format!("its `{name}` tool"))),
                None => {
                    return Ok(ToolCall {
                        arguments: arguments(calling, &Value::Null, variables)?,
                        ..call
                    });
                }
            }
        }
    };
    let mut arguments = arguments(calling, &tool.schema, variables)?;
    for (key, value) in named {
        arguments[key] = value.into();
    }
    Ok(tool.call(arguments))
}

fn arguments(calling: &Calling, schema: &Value, variables: &Variables) -> Result<Value, Failure> {
    let Some(args) = &calling.args else { return Ok(json!({})) };
    let mut rendered = args.render(variables)?;
    let entries = if let JsonTemplate::Map(entries) = args { &entries[..] } else { &[] };
    for (key, value) in entries {
        if matches!(value, JsonTemplate::Text(text) if text.value.names().next().is_some()) {
            let key = key.render(variables)?;
            retype(&mut rendered[&key], &schema["properties"][&key]);
        }
    }
    Ok(rendered)
}

/// Whether a call ended as it did, and still gives every line that the model saw.
fn compare(calling: &Calling, report: &Report, variables: &Variables) -> Result<(), Failure> {
    let seen = |failure: Failure| Err(failure.seen(&report.lines.join("\n")));
    let ending = |exit: i64, error: bool| match (exit, error) {
        (0, false) => "succeeded".to_owned(),
        (0, true) => "failed".to_owned(),
        _ => format!("exited with code {exit}"),
    };
    let (then, now) = (ending(calling.exit, calling.error), ending(report.exit, report.error));
    if then != now {
        return seen(departs(&format!("this call {then} then, and {now} now"), &calling.at));
    }
    let Some(result) = &calling.result else { return Ok(()) };
    // A time equals STARTED_AT only by chance.
    let values = result.value.names().filter_map(|name| variables.get(name)).map(as_text);
    let firm: Vec<String> =
        values.filter(|it| !it.is_empty() && !is_time(it)).map(Into::into).collect();
    let recorded = result.render(variables)?;
    match recorded.lines().enumerate().find(|(_, line)| !is_among(line, &firm, &report.lines)) {
        Some((index, line)) => {
            let what =
                format!("the result no longer has the line `{}`", shorten(line.trim(), QUOTED));
            seen(departs(&what, &line_of(result, index)))
        }
        None => Ok(()),
    }
}
