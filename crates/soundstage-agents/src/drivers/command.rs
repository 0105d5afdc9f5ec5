//! Any program as an agent: a prompt in, a final message out.

use std::collections::HashMap;
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};
use soundstage_core::event::Role;
use soundstage_core::failure::{Failure, Kind};
use soundstage_core::model::{TurnUsage, Usage};
use soundstage_process::{Command, Exit, Limit, tail};

use super::custom::{self, Custom};
use super::driver::{Driver, DriverInfo, Listing, Pending, Play};
use super::ending::Ending;
use super::launch::Vars;
use crate::agent::not_available;
use crate::model::{Progress, Service};
use crate::transcript::Entry;
use crate::{Endpoint, Reply, Setup, Tap, files};

pub(super) const DRIVER: Listing = Listing {
    info: DriverInfo {
        name: "command",
        takes_args: true,
        needs_command: true,
        service: Some(Service::Any),
        ..DriverInfo::PLAIN
    },
    start,
    program: None,
};

/// A variable, and the file that it names, in which the program may report something.
type Report = (&'static str, &'static str);
const USAGE: Report = ("AGENT_USAGE_FILE", "agent-usage.json");
const TRANSCRIPT: Report = ("AGENT_TRANSCRIPT_FILE", "agent-transcript.json");
const VERSION: Report = ("AGENT_VERSION_FILE", "agent-version.txt");

struct AnyProgram {
    custom: Custom,
    /// What it last said its version was.
    version: Option<String>,
    /// Folders by the sessions' names, which may be any text.
    sessions: HashMap<String, PathBuf>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ReportedUsage {
    input_tokens: u64,
    output_tokens: u64,
    cost_usd: Option<f64>,
}

fn start(setup: Setup, limit: &Limit) -> Pending<'_, Box<dyn Driver>> {
    Box::pin(async move {
        let custom = Custom::new(setup, limit).await?;
        Ok(Box::new(AnyProgram { custom, version: None, sessions: HashMap::new() })
            as Box<dyn Driver>)
    })
}

impl Driver for AnyProgram {
    fn versions(&self) -> Vec<(Role, String, Option<String>)> {
        let (name, version) = self.custom.identity();
        vec![(Role::Agent, name, self.version.clone().or(version))]
    }

    fn turn<'a>(&'a mut self, play: &'a mut Play<'_>, limit: &'a Limit) -> Pending<'a, Reply> {
        Box::pin(self.play_out(play, limit))
    }
}

impl AnyProgram {
    async fn play_out(&mut self, play: &mut Play<'_>, limit: &Limit) -> Result<Reply, Failure> {
        let prompt = play.workshop.scratch.join("prompt");
        files::write(&prompt, play.turn.prompt)?;
        let contract = self.contract(play, &prompt)?;
        let command = self.custom.command(play, &prompt, play.turn.evidence, contract)?;
        let model = play.model()?;
        let (exit, progress) = model.serve(None, play, command.run(limit)).await?;
        let exit = exit.map_err(|error| Failure::setup(error.to_string()))?;

        let message = files::output(&command.stdout);
        let seen_on_wire = !matches!(progress, Progress::Unasked);
        let reports = self.read_reports(play, model.usage(), (!seen_on_wire).then_some(&message));
        let reply = self.verdict(play, &command, exit, progress, message)?;
        reports.map(|()| reply)
    }

    /// Writes what the program may read, and returns the variables that say where everything is.
    fn contract(&mut self, play: &Play<'_>, prompt: &Path) -> Result<Vars, Failure> {
        let setup = &self.custom.setup;
        let fresh = setup.folder.join(format!("session-{}", self.sessions.len() + 1));
        let session = self.sessions.entry(play.turn.session.to_owned()).or_insert(fresh);
        let endpoints = setup.tap.as_ref().map(Tap::endpoints).unwrap_or_default();
        let config = |name: &str, server: fn(&Endpoint) -> Value| {
            let servers: Map<_, _> = endpoints
                .iter()
                .map(|endpoint| (endpoint.name.clone(), server(endpoint)))
                .collect();
            let file = play.workshop.scratch.join(name);
            files::write(&file, format!("{:#}\n", json!({"mcpServers": servers}))).map(|()| file)
        };
        let mut variables: Vars = vec![
            ("AGENT_PROMPT_FILE", prompt.into()),
            ("AGENT_SESSION", play.turn.session.into()),
            ("AGENT_SESSION_DIR", files::make_folder(session)?.into()),
            ("AGENT_MCP_CONFIG", config("mcp.json", over_http)?.into()),
            ("AGENT_MCP_STDIO_CONFIG", config("mcp-stdio.json", over_stdio)?.into()),
        ];
        for (variable, file) in [USAGE, TRANSCRIPT, VERSION] {
            variables.push((variable, play.turn.evidence.join(file).into()));
        }
        Ok(variables)
    }

    /// `message` is given if the model's wire has not made the transcript.
    fn read_reports(
        &mut self,
        play: &mut Play<'_>,
        counted: Option<Usage>,
        message: Option<&String>,
    ) -> Result<(), Failure> {
        let evidence = play.turn.evidence;
        let version = report(evidence, VERSION)?.unwrap_or_default();
        self.version = version.trim().lines().next().map(str::to_owned).or(self.version.take());

        let reported = json_report::<ReportedUsage>(evidence, USAGE)?.map(
            |ReportedUsage { input_tokens, output_tokens, cost_usd }| Usage {
                input_tokens,
                output_tokens,
                cost_usd,
            },
        );
        let usage = reported.filter(|it| it.input_tokens > 0 || it.output_tokens > 0).or(counted);
        play.usage = usage.map(TurnUsage::Known).unwrap_or_else(|| {
            not_available(format!(
                "the program did not call our model, or count tokens in ${}",
                USAGE.0
            ))
        });

        let entries = json_report::<Vec<Entry>>(evidence, TRANSCRIPT)?;
        match (message, entries) {
            (None, _) => {}
            (Some(message), None) => play.transcript.say(message.trim_end()),
            (Some(_), Some(entries)) => entries
                .into_iter()
                .filter(|entry| !matches!(entry, Entry::Prompt { .. }))
                .for_each(|entry| play.transcript.push(entry)),
        }
        Ok(())
    }

    fn verdict(
        &self,
        play: &Play<'_>,
        command: &Command,
        exit: Exit,
        progress: Progress,
        message: String,
    ) -> Result<Reply, Failure> {
        let Command { stdout, stderr, .. } = command;
        if let Some(failure) = custom::not_started(exit, stderr) {
            return Err(failure);
        }
        let progress = self.custom.judge(play, progress)?;
        // Once the script is played, the exit code is the step's to judge.
        let judged = match (&progress, exit) {
            (Progress::Finished, Exit::Stopped(_)) => {
                let output = tail(stderr, 20) + "\n" + &tail(stdout, 5);
                let failure = Failure::new(Kind::Timeout, format!("the program {exit}"));
                return Err(failure.seen(output.trim()));
            }
            (Progress::Finished, _) => Exit::Code(0),
            _ => exit,
        };
        let (name, message, errors) = ("the program", Some(message), Vec::new());
        let ending = Ending { name, progress, exit: judged, message, errors, stdout, stderr };
        Ok(Reply { exit: exit.code(), ..ending.verdict(play)? })
    }
}

fn over_http(endpoint: &Endpoint) -> Value {
    json!({"type": "http", "url": endpoint.http})
}

fn over_stdio(endpoint: &Endpoint) -> Value {
    let mut words = endpoint.stdio.iter().map(|word| word.to_string_lossy());
    json!({"command": words.next(), "args": words.collect::<Vec<_>>()})
}

/// What the program wrote in a report, if it wrote one.
fn report(evidence: &Path, (variable, name): Report) -> Result<Option<String>, Failure> {
    let file = evidence.join(name);
    match fs::metadata(&file) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        // Reading a named pipe would block beyond any limit.
        Ok(found) if !found.is_file() => Err(Failure::setup(format!("${variable} is not a file"))),
        Ok(found) if found.len() > 64 << 20 => {
            Err(Failure::setup(format!("${variable} is over 64 MB")))
        }
        _ => fs::read_to_string(&file).map(Some).map_err(|why| files::cannot("read", &file, &why)),
    }
}

fn json_report<T: DeserializeOwned>(evidence: &Path, which: Report) -> Result<Option<T>, Failure> {
    let read = |text: String| {
        serde_json::from_str(&text).map_err(|error| {
            Failure::setup(format!("cannot read what the program wrote to ${}: {error}", which.0))
                .seen(&text)
        })
    };
    report(evidence, which)?.map(read).transpose()
}
