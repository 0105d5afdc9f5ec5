//! The record of tool calls, and what it says about an agent that ran out of time.

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use serde::Serialize;
use serde_json::{Value, json};
use soundstage_core::event::now_ms;
use soundstage_core::failure::Failure;
use soundstage_core::text::counted;
use tokio::sync::watch;

use super::message;
use crate::files;

/// Who made a call.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Caller {
    /// The agent, or the driver that plays one.
    Agent,
    /// A `tool` step.
    Step,
}

/// One call of a tool.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct McpCall {
    /// Its place among all calls, from 1.
    pub seq: usize,
    /// Who made it.
    pub caller: Caller,
    /// A name under `agent.mcp`.
    pub server: String,
    /// The server's own name for the tool.
    pub tool: String,
    /// As they were sent.
    pub arguments: Value,
    /// The whole result as the server gave it, or null if there was none.
    pub result: Value,
    /// Why there was no result, or the text of one that the tool marked as an error.
    pub error: Option<String>,
    /// When it was made, counted from the tap's start.
    pub at_ms: u128,
    /// How long it took.
    pub duration_ms: u128,
}

/// Every event has a tick of one clock, and a mark is a reading of that clock.
#[derive(Debug)]
pub(super) struct Ledger {
    started: Instant,
    pub(super) started_ms: u64,
    path: PathBuf,
    state: watch::Sender<State>,
}

#[derive(Debug)]
struct State {
    clock: u64,
    entries: Vec<Entry>,
    contacts: Vec<Contact>,
    file: File,
    unwritten: Option<Failure>,
}

#[derive(Debug)]
struct Entry {
    began: u64,
    ended: Option<u64>,
    call: McpCall,
}

/// An agent's attempt to connect to a server or to list its tools.
#[derive(Debug)]
struct Contact {
    at: u64,
    server: String,
    trouble: Option<String>,
}

/// A call under way. One that is dropped goes on record as cancelled.
pub(super) struct OpenCall {
    ledger: Arc<Ledger>,
    index: usize,
}

impl McpCall {
    /// What a `tool` step or item yields: the structured content as JSON, or else the text.
    pub fn output(&self) -> String {
        match &self.result["structuredContent"] {
            Value::Null => text_in(&self.result),
            structured => structured.to_string(),
        }
    }

    fn name(&self) -> String {
        format!("`{}.{}`", self.server, self.tool)
    }
}

/// A block that is not text is given as JSON.
fn text_in(result: &Value) -> String {
    let text = |block: &Value| block["text"].as_str().map_or_else(|| block.to_string(), Into::into);
    result["content"].as_array().into_iter().flatten().map(text).collect::<Vec<_>>().join("\n")
}

impl Ledger {
    pub(super) fn new(path: &Path) -> Result<Self, Failure> {
        let file = File::create(path).map_err(|error| files::cannot("write", path, &error))?;
        let state =
            State { clock: 0, entries: Vec::new(), contacts: Vec::new(), file, unwritten: None };
        Ok(Self {
            started: Instant::now(),
            started_ms: now_ms(),
            path: path.to_owned(),
            state: watch::Sender::new(state),
        })
    }

    pub(super) fn mark(&self) -> u64 {
        self.state.borrow().clock
    }

    /// Fails if the evidence lacks a call.
    pub(super) fn check(&self) -> Result<(), Failure> {
        self.state.borrow().unwritten.clone().map_or(Ok(()), Err)
    }

    /// `params` are those of `tools/call`.
    pub(super) fn open(self: &Arc<Self>, caller: Caller, server: &str, params: &Value) -> OpenCall {
        let mut index = 0;
        self.state.send_modify(|state| {
            index = state.entries.len();
            state.clock += 1;
            let call = McpCall {
                seq: index + 1,
                caller,
                server: server.to_owned(),
                tool: params["name"].as_str().unwrap_or_default().to_owned(),
                arguments: params.get("arguments").cloned().unwrap_or_else(|| json!({})),
                result: Value::Null,
                error: Some("not answered".to_owned()),
                at_ms: self.started.elapsed().as_millis(),
                duration_ms: 0,
            };
            state.entries.push(Entry { began: state.clock, ended: None, call });
        });
        OpenCall { ledger: Arc::clone(self), index }
    }

    pub(super) fn contact(&self, server: &str, trouble: Option<String>) {
        self.state.send_modify(|state| {
            state.clock += 1;
            state.contacts.push(Contact { at: state.clock, server: server.to_owned(), trouble });
        });
    }

    pub(super) fn connections(&self, server: &str, since: u64) -> u64 {
        let made = |it: &&Contact| it.server == server && it.at > since && it.trouble.is_none();
        self.state.borrow().contacts.iter().filter(made).count() as u64
    }

    pub(super) fn trouble(&self, server: &str, since: u64) -> Option<String> {
        let state = self.state.borrow();
        let last = state.contacts.iter().rfind(|it| it.server == server && it.at > since);
        last?.trouble.clone()
    }

    pub(super) fn calls(&self, since: u64, open_too: bool) -> Vec<McpCall> {
        let state = self.state.borrow();
        let wanted = state.agents(since).filter(|entry| open_too || entry.ended.is_some());
        wanted.map(|entry| entry.call.clone()).collect()
    }

    pub(super) async fn wait_for_call(&self, after: u64) {
        let ended = |state: &State| state.agents(0).any(|entry| entry.ended > Some(after));
        drop(self.state.subscribe().wait_for(ended).await);
    }

    pub(super) fn activity(&self, since: u64) -> String {
        let state = self.state.borrow();
        let ago = |ms: u128| self.started.elapsed().as_millis().saturating_sub(ms) as f64 / 1000.0;
        if let Some(Entry { call, .. }) = state.agents(since).find(|entry| entry.ended.is_none()) {
            let (name, seconds) = (call.name(), ago(call.at_ms));
            return format!("the agent was stuck in {name}, unanswered for {seconds:.1}s");
        }
        if let Some(Entry { call, .. }) = state.agents(since).max_by_key(|entry| entry.ended) {
            let how = call.error.as_ref().map_or("was answered", |_| "failed");
            return format!(
                "the agent was stuck after {}: the last, {}, {how} {:.1}s ago",
                counted(state.agents(since).count(), "MCP call"),
                call.name(),
                ago(call.at_ms + call.duration_ms),
            );
        }
        let recent = state.contacts.iter().rev().take_while(|contact| contact.at > since);
        let why = match recent.filter_map(|contact| contact.trouble.as_deref()).next() {
            Some(trouble) => trouble,
            None if state.contacts.last().is_some_and(|last| last.at > since) => {
                "it connected, but called no MCP tool"
            }
            None if state.contacts.is_empty() => "it never connected to an MCP server",
            None => "it sent nothing to an MCP server in this turn",
        };
        format!("the agent was silent: {why}")
    }

    /// Puts the calls that are still open into the evidence.
    pub(super) fn close(&self) {
        let count = self.state.borrow().entries.len();
        (0..count).for_each(|index| self.end(index, |_| ()));
    }

    /// Only a call's first end counts.
    fn end(&self, index: usize, fill: impl FnOnce(&mut McpCall)) {
        self.state.send_modify(|state| {
            let entry = &mut state.entries[index];
            if entry.ended.is_some() {
                return;
            }
            state.clock += 1;
            entry.ended = Some(state.clock);
            entry.call.duration_ms = self.started.elapsed().as_millis() - entry.call.at_ms;
            fill(&mut entry.call);
            if let Err(error) = state.file.write_all(format!("{}\n", json!(entry.call)).as_bytes())
            {
                state.unwritten.get_or_insert_with(|| files::cannot("write", &self.path, &error));
            }
        });
    }
}

impl State {
    fn agents(&self, since: u64) -> impl Iterator<Item = &Entry> {
        let theirs =
            move |entry: &&Entry| entry.call.caller == Caller::Agent && entry.began > since;
        self.entries.iter().filter(theirs)
    }
}

impl OpenCall {
    pub(super) fn answered(self, response: &Value) -> McpCall {
        self.ledger.end(self.index, |call| {
            call.result = response["result"].clone();
            let marked = (call.result["isError"] == true).then(|| text_in(&call.result));
            call.error = message::error_in(response).or(marked);
        });
        self.ledger.state.borrow().entries[self.index].call.clone()
    }

    pub(super) fn failed(self, why: &str) {
        self.ledger.end(self.index, |call| call.error = Some(why.to_owned()));
    }
}

impl Drop for OpenCall {
    fn drop(&mut self) {
        self.ledger.end(self.index, |call| call.error = Some("cancelled".to_owned()));
    }
}
