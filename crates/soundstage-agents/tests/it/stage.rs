//! A scratch case for an agent, and short ways to write scripts.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use serde_json::Value;
use soundstage_agents::outside::Loopback;
use soundstage_agents::{Agent, McpServer, McpSource, Reply, Setup, Tap, TapSetup, Turn};
use soundstage_core::capture::{Capture, Extractor};
use soundstage_core::failure::{Failure, Kind};
use soundstage_core::position::{Position, Spanned};
use soundstage_core::script::{ScriptAction, ScriptItem, ToolUse};
use soundstage_core::template::{JsonTemplate, Template};
use soundstage_core::variables::Variables;
use soundstage_process::Limit;
use tempfile::TempDir;
use tokio_util::sync::CancellationToken;

/// The scenario's line that every item claims to be at.
pub(crate) const LINE: usize = 10;

pub(crate) struct Stage {
    root: TempDir,
    pub setup: Setup,
    pub limit: Limit,
    pub cancel: CancellationToken,
}

impl Stage {
    pub(crate) fn new(driver: &str) -> Self {
        let root = tempfile::Builder::new().prefix("it's é ").tempdir().unwrap();
        for folder in ["bin", "home", "work"] {
            fs::create_dir(root.path().join(folder)).unwrap();
        }
        let tools = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../.tools/bin");
        let callers = std::env::var_os("PATH").unwrap();
        let path =
            [root.path().join("bin"), tools].into_iter().chain(std::env::split_paths(&callers));
        let setup = Setup {
            driver: driver.to_owned(),
            env: vec![
                ("PATH".into(), std::env::join_paths(path).unwrap()),
                ("HOME".into(), root.path().join("home").into()),
            ],
            folder: root.path().join("agent"),
            cache: root.path().join("cache"),
            ..Setup::default()
        };
        let cancel = CancellationToken::new();
        Self { root, setup, limit: Limit::new(Duration::from_secs(300), cancel.clone()), cancel }
    }

    /// For a real agent, whose first start is shared with the other tests.
    pub(crate) fn real(driver: &str) -> Self {
        let mut stage = Self::new(driver);
        stage.setup.cache = Path::new(env!("CARGO_TARGET_TMPDIR")).join("agents");
        stage
    }

    /// Gives the agent the reference MCP server, as `all-in_1`.
    pub(crate) async fn add_server(&mut self) -> Tap {
        let source = McpSource::Command { run: "mcp-server-everything".into(), env: Vec::new() };
        let setup = TapSetup {
            servers: vec![McpServer { name: "all-in_1".into(), source }],
            env: self.setup.env.clone(),
            cwd: self.path("work"),
            folder: self.path("tap"),
            evidence: self.path("tap"),
            port: None,
            outside: Arc::new(Loopback),
            bridge: Vec::new(),
        };
        self.setup.tap.insert(Tap::start(setup, &self.limit).await.unwrap()).clone()
    }

    pub(crate) fn path(&self, relative: &str) -> PathBuf {
        self.root.path().join(relative)
    }

    pub(crate) fn read(&self, relative: &str) -> String {
        fs::read_to_string(self.path(relative)).unwrap()
    }

    pub(crate) fn put(&self, relative: &str, text: &str) {
        fs::write(self.path(relative), text).unwrap();
    }

    /// A file written by this process could still be open in another test's child when it is run.
    pub(crate) fn put_program(&self, relative: &str, text: &str) {
        let mut sh = std::process::Command::new("sh");
        sh.args(["-c", r#"printf %s "$1" >"$0" && chmod 755 "$0""#]);
        assert!(sh.arg(self.path(relative)).arg(text).status().unwrap().success());
    }

    /// Another test's child holds a copy of each listener between its fork and its exec.
    pub(crate) async fn await_free(&self, port: u16) {
        while soundstage_process::port_is_taken(port) {
            assert!(self.limit.stop().is_none(), "the port stays taken");
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
    }

    pub(crate) fn set(&mut self, name: &str, value: impl Into<OsString>) {
        self.setup.env.push((name.into(), value.into()));
    }

    pub(crate) async fn start(&self) -> Agent {
        let agent = Agent::start(self.setup.clone(), &self.limit).await;
        agent.unwrap_or_else(|failure| panic!("{failure}\nscripts/test installs the agents"))
    }

    /// One turn of a new agent.
    pub(crate) async fn play(&self, script: &[ScriptItem]) -> Result<Reply, Failure> {
        drop(fs::remove_dir_all(&self.setup.folder));
        self.turn(&mut self.start().await, "main", "Go.", script).await
    }

    pub(crate) async fn turn(
        &self,
        agent: &mut Agent,
        session: &str,
        prompt: &str,
        script: &[ScriptItem],
    ) -> Result<Reply, Failure> {
        let evidence = self.path("evidence");
        drop(fs::remove_dir_all(&evidence));
        fs::create_dir(&evidence).unwrap();
        let turn = Turn {
            prompt,
            session,
            script,
            until: None,
            variables: &Variables::from_iter([("WHO", "world")]),
            env: &self.setup.env,
            cwd: &self.path("work"),
            scenario_folder: self.root.path(),
            evidence: &evidence,
        };
        // The runner plays cases on any thread.
        fn sendable<F: Send>(future: F) -> F {
            future
        }
        sendable(agent.turn(turn, &self.limit)).await
    }

    /// Writes a guide whose blocks have one line between them, and follows it. Line 2 is its first command.
    pub(crate) fn guide(&self, blocks: &[&str]) -> ScriptItem {
        let fenced: Vec<String> =
            blocks.iter().map(|text| format!("```sh\n{text}\n```\n")).collect();
        self.put("guide.md", &fenced.join("\n"));
        follow("guide.md")
    }

    /// One field of the last transcript's entries of one type.
    pub(crate) fn transcript(&self, kind: &str, field: &str) -> Vec<Value> {
        let entries: Vec<Value> =
            serde_json::from_str(&self.read("evidence/transcript.json")).unwrap();
        entries
            .iter()
            .filter(|entry| entry["type"] == kind)
            .map(|entry| entry[field].clone())
            .collect()
    }

    /// Waits until a command has written a line to a file.
    pub(crate) async fn line_in(&self, relative: &str) -> String {
        while self.limit.stop().is_none() {
            match fs::read_to_string(self.path(relative)) {
                Ok(text) if text.ends_with('\n') => return text.trim().to_owned(),
                _ => tokio::time::sleep(Duration::from_millis(10)).await,
            }
        }
        panic!("nothing wrote {relative}");
    }

    /// Lets the time run out on a command that writes a process id to `pid` and hangs.
    ///
    /// On a busy machine the command may not have started by then, so it is given longer and longer.
    pub(crate) async fn time_out(&mut self, script: &[ScriptItem]) -> Failure {
        let mut agent = self.start().await;
        for seconds in [1, 3, 9, 27, 81] {
            self.limit = Limit::new(Duration::from_secs(seconds), self.cancel.clone());
            let failure =
                self.turn(&mut agent, &seconds.to_string(), "Go.", script).await.unwrap_err();
            assert_eq!(failure.kind, Kind::Timeout, "{failure}");
            if self.path("work/pid").exists() {
                assert!(!is_alive(self.read("work/pid").trim()));
                return failure;
            }
        }
        panic!("the command never started");
    }
}

pub(crate) fn is_alive(pid: &str) -> bool {
    let probe = std::process::Command::new("sh").args(["-c", "kill -0 $0", pid]).output();
    probe.unwrap().status.success()
}

pub(crate) fn line(failure: &Failure) -> usize {
    failure.at.as_ref().unwrap().line
}

fn spanned<T>(value: T) -> Spanned<T> {
    Spanned { value, at: Position::new(Path::new("s.yaml"), LINE) }
}

fn template(text: &str) -> Spanned<Template> {
    spanned(Template::parse(text).unwrap())
}

fn item(action: ScriptAction) -> ScriptItem {
    ScriptItem { at: spanned(()).at, action, capture: Vec::new() }
}

pub(crate) fn shell(text: &str) -> ScriptItem {
    item(ScriptAction::Shell(spanned(text.to_owned())))
}

pub(crate) fn say(text: &str) -> ScriptItem {
    item(ScriptAction::Say(template(text)))
}

pub(crate) fn write(path: &str, text: &str) -> ScriptItem {
    item(ScriptAction::Write { path: template(path), text: template(text) })
}

pub(crate) fn tool(name: &str, args: Value) -> ScriptItem {
    let entry = |(key, value): (&String, &Value)| match value {
        Value::String(text) => (template(key), JsonTemplate::Text(template(text))),
        other => (template(key), JsonTemplate::Fixed(other.clone())),
    };
    let args = Some(JsonTemplate::Map(args.as_object().unwrap().iter().map(entry).collect()));
    item(ScriptAction::Tool(ToolUse { name: template(name), args }))
}

pub(crate) fn follow(file: &str) -> ScriptItem {
    item(ScriptAction::Follow { file: template(file), until: None, skip: Vec::new() })
}

/// Captures the item's whole output as `OUT`.
pub(crate) fn captured(item: ScriptItem) -> ScriptItem {
    let by = Extractor::Matches(template("(?s).+"));
    ScriptItem { capture: vec![Capture { name: "OUT".to_owned(), by }], ..item }
}
