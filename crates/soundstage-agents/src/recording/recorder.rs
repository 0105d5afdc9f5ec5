//! Turns what a live model said into a recording.

use std::path::PathBuf;

use serde_json::{Map, Value, json};
use soundstage_core::failure::Failure;
use soundstage_core::mask::Masker;
use soundstage_core::model::Usage;
use soundstage_core::variables::Variables;

use super::format::FORMAT;
use super::likeness::{CUT, fixed};
use super::placeholders::{Placeholders, variables_of};
use super::report::Report;
use super::sightings::Sightings;
use super::{file, read, wording, yaml};
use crate::Turn;
use crate::drivers::toolbox_for;
use crate::files;
use crate::model::{Exchange, KEY, OfferedTool, Provider, ToolCall, Toolbox};

/// How much of a result is kept. Later lines are kept too if they hold a variable.
const LINES: usize = 60;
const LINES_WITH_VARIABLES: usize = 200;
const LINE_LENGTH: usize = 2000;

/// Starring out a shorter secret would spoil ordinary text.
const SHORTEST_SECRET: usize = 8;

pub(crate) struct Recorder {
    file: PathBuf,
    driver: String,
    provider: Provider,
    secrets: Vec<String>,
    turns: Vec<Heard>,
}

/// A turn, as it went.
struct Heard {
    prompt: String,
    session: String,
    variables: Variables,
    servers: Vec<String>,
    answers: Vec<Said>,
}

struct Said {
    model: String,
    tools: Vec<OfferedTool>,
    text: String,
    calls: Vec<Called>,
    usage: Option<Usage>,
}

struct Called {
    call: ToolCall,
    report: Report,
    /// The call that would wait for it, while it is running.
    wait: Option<ToolCall>,
}

impl Recorder {
    pub(crate) fn new(
        file: PathBuf,
        driver: &str,
        provider: Provider,
        secrets: Vec<String>,
    ) -> Self {
        Self { file, driver: driver.to_owned(), provider, secrets, turns: Vec::new() }
    }

    /// `servers` names the MCP servers that the agent was given.
    pub(crate) fn add(
        &mut self,
        turn: &Turn<'_>,
        servers: Vec<String>,
        toolbox: Option<&dyn Toolbox>,
        exchanges: Vec<Exchange>,
    ) {
        let mut answers: Vec<Said> = Vec::new();
        for exchange in exchanges {
            let toolbox = toolbox.unwrap_or_else(|| toolbox_for(&exchange.tools));
            if !answers.last_mut().is_some_and(|last| last.absorb(&exchange, toolbox)) {
                answers.push(Said::of(exchange, toolbox));
            }
        }
        // A program that had no use for its model has nothing to replay.
        if !answers.is_empty() {
            let (prompt, session) = (turn.prompt.to_owned(), turn.session.to_owned());
            self.turns.push(Heard {
                prompt,
                session,
                variables: variables_of(turn),
                servers,
                answers,
            });
        }
    }

    /// Writes the file, if it is sure to be read again.
    pub(crate) fn save(&self) -> Result<(), Failure> {
        let shown = files::shown(&self.file);
        let cannot = |why: &str| {
            Failure::setup(format!("cannot save the recording {}: {why}", shown.display()))
        };
        let root = self.document(&self.masker().map_err(|error| cannot(&error.to_string()))?);
        let mut models: Vec<&str> =
            self.turns.iter().flat_map(|turn| &turn.answers).map(|said| &*said.model).collect();
        models.sort_unstable();
        models.dedup();
        let models = models.join(", ");
        let models = models.escape_debug();
        let text = format!("# Recorded from: {models}\n{}", yaml::document(&root));
        let tree = read::tree(&shown, &text).map_err(|problem| cannot(&problem.title))?;
        read::recording(&tree, &self.driver).map_err(|problem| cannot(&problem.title))?;
        if read::value(&tree) != root {
            return Err(cannot("it would not read back as it was written"));
        }
        file::replace(&self.file, &text)
    }

    /// Stars out the caller's secrets, variables that are named like one, and GitHub's tokens.
    fn masker(&self) -> Result<Masker, regex::Error> {
        let named = fixed("(TOKEN|KEY|SECRET|PASSWORD)$");
        let token = fixed("(gh[pousr]|github_pat)_[0-9A-Za-z_]{20,}");
        let mut secrets = self.secrets.clone();
        for turn in &self.turns {
            let values = turn.variables.texts().filter(|(name, _)| named.is_match(name));
            secrets.extend(values.map(|(_, value)| value.into_owned()));
            let calls = turn.answers.iter().flat_map(|said| &said.calls);
            let found = calls.flat_map(|called| token.find_iter(&called.report.raw));
            secrets.extend(found.map(|found| found.as_str().to_owned()));
        }
        let long = secrets.iter().filter(|secret| secret.trim().len() >= SHORTEST_SECRET);
        Masker::new(long.map(String::as_str).chain([KEY]))
    }

    fn document(&self, masker: &Masker) -> Value {
        let mut root = json!({"format": FORMAT, "driver": self.driver});
        if let Some(model) = &self.provider.model {
            root["model"] = json!(model);
        }
        if !self.provider.settings.is_empty() {
            root["settings"] = self.provider.settings.iter().cloned().collect();
        }
        let mut sightings = Sightings::default();
        let turns = self.turns.iter().enumerate();
        root["turns"] =
            turns.map(|(index, turn)| turn.word(index, &mut sightings, masker)).collect();
        for (pointer, name, pattern) in sightings.into_captures() {
            if let Some(call) = root.pointer_mut(&pointer) {
                call["capture"][name] = json!({"matches": pattern});
            }
        }
        root
    }
}

impl Heard {
    fn word<'a>(&'a self, index: usize, sightings: &mut Sightings<'a>, masker: &Masker) -> Value {
        let mut turn =
            json!({"prompt": Placeholders::new(&self.variables, masker).text(&self.prompt)});
        if self.session != "main" {
            turn["session"] = json!(self.session);
        }
        if self.answers.iter().all(|said| said.tools.is_empty()) {
            turn["tools"] = json!(false);
        }
        let mut answers = Vec::new();
        for said in &self.answers {
            let mut variables = self.variables.clone();
            let arguments = said.calls.iter().map(|called| &called.call.arguments);
            let said_text = json!(said.text);
            for value in arguments.chain([&said_text]) {
                sightings.trace(value, &self.variables, masker);
            }
            variables.set_all(sightings.values());
            answers.push(said.word(
                &self.servers,
                &variables,
                &Placeholders::new(&variables, masker),
            ));
            for (place, called) in said.calls.iter().enumerate() {
                let pointer = format!("/turns/{index}/answers/{}/calls/{place}", answers.len() - 1);
                sightings.note(pointer, &called.report.raw, &self.variables);
            }
        }
        turn["answers"] = answers.into();
        turn
    }
}

impl Said {
    fn of(Exchange { model, tools, answer, results }: Exchange, toolbox: &dyn Toolbox) -> Self {
        let calls = answer.calls.into_iter().zip(results).map(|((_, call), result)| {
            let mut report = Report::default();
            result.iter().for_each(|result| report.add(result));
            Called { call, report, wait: result.and_then(|result| toolbox.wait_for(&result.text)) }
        });
        Self { model, tools, text: answer.text, calls: calls.collect(), usage: answer.usage }
    }

    /// Takes in an answer that only waits for this one's commands. How often a model waits is a matter of timing.
    fn absorb(&mut self, next: &Exchange, toolbox: &dyn Toolbox) -> bool {
        let awaited = next.answer.calls.iter().map(|(_, call)| {
            self.calls
                .iter()
                .position(|it| it.wait.as_ref().is_some_and(|wait| waits_like(call, wait)))
        });
        let Some(awaited) = awaited.collect::<Option<Vec<_>>>().filter(|it| !it.is_empty()) else {
            return false;
        };
        for (index, result) in awaited.into_iter().zip(&next.results) {
            let Some(result) = result else { continue };
            self.calls[index].report.add(result);
            self.calls[index].wait = toolbox.wait_for(&result.text);
        }
        self.usage = self.usage.zip(next.answer.usage).map(|(one, other)| one + other);
        true
    }

    fn word(&self, servers: &[String], variables: &Variables, names: &Placeholders<'_>) -> Value {
        let mut answer = json!({});
        if !self.text.is_empty() || self.calls.is_empty() {
            answer["say"] = json!(names.text(&self.text));
        }
        if !self.calls.is_empty() {
            let calls = self.calls.iter().map(|called| {
                let mut worded = word_call(&called.call, &self.tools, servers, variables, names);
                called.word_outcome(&mut worded, names);
                worded
            });
            answer["calls"] = calls.collect();
        }
        if let Some(used) = self.usage {
            answer["tokens"] = json!({"input": used.input_tokens, "output": used.output_tokens});
        }
        answer
    }
}

/// Whether a call names the same command as `wait`, and sends it no input.
fn waits_like(call: &ToolCall, wait: &ToolCall) -> bool {
    let mut arguments = wait.arguments.as_object().into_iter().flatten();
    call.name == wait.name
        && call.arguments["chars"].as_str().is_none_or(str::is_empty)
        && arguments.all(|(key, value)| {
            !key.to_lowercase().ends_with("id") || call.arguments[key] == *value
        })
}

/// A call in the script's own words if replay would find the same tool by them, or else as it was.
fn word_call(
    call: &ToolCall,
    offered: &[OfferedTool],
    servers: &[String],
    variables: &Variables,
    names: &Placeholders<'_>,
) -> Value {
    let tool =
        offered.iter().find(|tool| tool.name == call.name && tool.namespace == call.namespace);
    let is_it = |other: &OfferedTool| Some(other) == tool && call.arguments.is_object();
    let text = |key: &str| call.arguments[key].as_str();
    let shell = wording::shell(offered).filter(|(tool, _)| is_it(tool)).and_then(|(_, key)| {
        Some((json!({"shell": names.command(text(key)?, variables)}), vec![key]))
    });
    let write = wording::writer(offered).filter(|(tool, _)| is_it(tool)).and_then(|(_, keys)| {
        let (path, text) = (names.text(text(keys[0])?), names.text(text(keys[1])?));
        Some((json!({"write": {"path": path, "text": text}}), keys.to_vec()))
    });
    let mcp = servers.iter().find_map(|server| {
        let name = wording::name_at(tool?, server)?;
        let found = wording::mcp(offered, server, name).is_some_and(is_it);
        found.then(|| (json!({"tool": format!("{server}.{name}")}), Vec::new()))
    });
    let (mut worded, taken) = shell.or(write).or(mcp).unwrap_or_else(|| {
        let mut raw = json!({"call": call.name});
        if let Some(namespace) = &call.namespace {
            raw["namespace"] = json!(namespace);
        }
        (raw, Vec::new())
    });
    let mut rest = call.arguments.clone();
    if let Some(rest) = rest.as_object_mut() {
        rest.retain(|key, _| !taken.contains(&key.as_str()));
    }
    if !rest.as_object().is_some_and(Map::is_empty) {
        worded["args"] =
            names.arguments(&rest, tool.map_or(&Value::Null, |it| &it.schema), variables);
    }
    // A model can call a tool that is not there, and the agent tells it so.
    if tool.is_none() {
        worded["offered"] = json!(false);
    }
    worded
}

impl Called {
    fn word_outcome(&self, worded: &mut Value, names: &Placeholders<'_>) {
        let Report { exit, error, lines, .. } = &self.report;
        if self.wait.is_some() {
            worded["running"] = json!(true);
            return;
        }
        if *exit != 0 {
            worded["exit"] = json!(exit);
        }
        if *error {
            worded["error"] = json!(true);
        }
        let variable = fixed(r"(^|[^$])\$\{");
        let text = names.text(&lines.join("\n"));
        let kept = text
            .lines()
            .enumerate()
            .filter(|(index, line)| *index < LINES || variable.is_match(line));
        let kept: Vec<String> =
            kept.take(LINES_WITH_VARIABLES).map(|(_, line)| cut(line)).collect();
        if !kept.is_empty() {
            worded["result"] = json!(kept.join("\n"));
        }
    }
}

/// Shortens a long line, between two values.
fn cut(line: &str) -> String {
    let Some((most, _)) = line.char_indices().nth(LINE_LENGTH) else { return line.to_owned() };
    let end = line[..most].rfind(',').or_else(|| line[..most].rfind(' ')).unwrap_or(0);
    format!("{}{CUT}", &line[..end])
}
