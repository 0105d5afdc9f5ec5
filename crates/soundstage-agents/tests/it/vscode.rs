//! The `vscode` driver, with a stand-in `code` that reads the real mcp.json and calls the server.

use std::fs;
use std::os::unix::fs::{MetadataExt, symlink};
use std::path::Path;

use serde_json::{Value, json};
use soundstage_agents::{Agent, Desktop, Reply, Tap, Turn};
use soundstage_core::event::Role;
use soundstage_core::failure::{Failure, Kind};
use soundstage_core::jq::Jq;
use soundstage_core::position::{Position, Spanned};
use soundstage_core::variables::Variables;
use soundstage_process::{Port, free_port};

use crate::props::PATIENCE;
use crate::stage::{Stage, is_alive};

const WORKSPACE: &str = "home/soundstage-vscode";
const SHOUTED: &str = r#"any(.arguments.text == $WORD)"#;

/// A user who has opted in.
struct Desk {
    stage: Stage,
    port: Port,
}

impl Desk {
    fn new() -> Self {
        let mut desk = Self { stage: Stage::new("vscode"), port: free_port().unwrap() };
        desk.stage.install("code", "vscode_cli");
        desk.stage.setup.caller_env = desk.stage.setup.env.clone();
        desk.set("SOUNDSTAGE_VSCODE", "1");
        desk.set("SOUNDSTAGE_VSCODE_PORT", &desk.port.number().to_string());
        desk
    }

    fn set(&mut self, name: &str, value: &str) {
        self.stage.setup.caller_env.push((name.into(), value.into()));
    }

    async fn claim(&self) -> Result<Desktop, Failure> {
        Desktop::claim(&self.stage.setup.caller_env, &self.stage.limit).await
    }

    async fn open(&mut self) -> (Desktop, Tap) {
        let desktop = self.claim().await.unwrap();
        let tap = self.stage.tap_notes(Some(desktop.port())).await;
        (desktop, tap)
    }

    async fn chat(
        &self,
        agent: &mut Agent,
        session: &str,
        prompt: &str,
        until: &str,
    ) -> Result<Reply, Failure> {
        let until = Spanned { value: Jq(until.to_owned()), at: Position::new(Path::new("s"), 1) };
        let evidence = tempfile::tempdir().unwrap();
        let turn = Turn {
            prompt,
            session,
            script: &[],
            until: Some(&until),
            variables: &Variables::from_iter([("WORD", "last")]),
            env: &[],
            cwd: &self.stage.path(WORKSPACE),
            scenario_folder: evidence.path(),
            evidence: evidence.path(),
        };
        agent.turn(turn, &self.stage.limit).await
    }

    /// Lets the time run out, again and again until `ready`.
    async fn time_out(
        &mut self,
        prompt: &str,
        ready: impl Fn(&Stage, &Failure) -> bool,
    ) -> Failure {
        self.stage.allow(300);
        let mut agent = self.stage.start().await;
        for seconds in PATIENCE {
            self.stage.allow(seconds);
            let failure =
                self.chat(&mut agent, &seconds.to_string(), prompt, SHOUTED).await.unwrap_err();
            if ready(&self.stage, &failure) {
                return failure;
            }
        }
        panic!("`{prompt}` never got there");
    }

    fn submits(&self) -> usize {
        self.stage.read("home/code.log").matches(r#"["chat", "-m", "agent", "#).count()
    }
}

fn names(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(folder).unwrap();
    let mut names: Vec<_> =
        entries.map(|it| it.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

#[track_caller]
fn is(failure: Failure, kind: Kind, why: &str) {
    assert!(failure.kind == kind && failure.to_string().contains(why), "{failure:?}");
}

#[tokio::test]
async fn a_turn_ends_when_until_holds_of_its_own_calls() {
    let mut desk = Desk::new();
    let (_desktop, tap) = desk.open().await;
    let mut agent = desk.stage.start().await;
    let prompt = "- notes.shout(first)\n- notes.shout(last)";
    desk.chat(&mut agent, "main", prompt, SHOUTED).await.unwrap();
    let stumbles = r#".[0].arguments.text | test("again")"#;
    desk.chat(&mut agent, "next", "notes.shout(again)", stumbles).await.unwrap();
    let results: Vec<_> = tap.calls(0).iter().map(|call| call.output()).collect();
    assert_eq!(results, ["FIRST", "LAST", "AGAIN"]);

    let continued = desk.chat(&mut agent, "main", prompt, SHOUTED).await;
    is(continued.unwrap_err(), Kind::Setup, "cannot continue the session `main`");
    let vacuous = desk.chat(&mut agent, "new", prompt, "all(.error == null)").await;
    is(vacuous.unwrap_err(), Kind::Setup, "holds before any call");
    assert_eq!(desk.submits(), 2);

    assert!(json!(agent.turns()[0].usage)["not_available"].to_string().contains("VS Code"));
    let version = |role, name: &str, version: &str| (role, name.into(), Some(version.into()));
    let extension = version(Role::Tool, "github.copilot-chat", "0.50.2");
    assert_eq!(agent.versions(), [version(Role::Agent, "vscode", "1.200.1"), extension]);
}

#[tokio::test]
async fn the_next_case_finds_an_empty_workspace_and_the_very_same_configuration() {
    let mut desk = Desk::new();
    let workspace = desk.stage.path(WORKSPACE);
    let (servers, settings) = (".vscode/mcp.json", ".vscode/settings.json");
    let state = || {
        let file = workspace.join(servers);
        (
            fs::read(&file).unwrap(),
            file.metadata().map(|it| (it.ino(), it.modified().ok())).unwrap(),
        )
    };
    let (desktop, tap) = desk.open().await;
    desk.stage.start().await;
    let first = state();
    let users = desk.stage.path("work/settings.json");
    fs::write(&users, "the user's").unwrap();
    fs::remove_file(workspace.join(settings)).unwrap();
    symlink(&users, workspace.join(settings)).unwrap();
    symlink(desk.stage.path("work"), workspace.join("link")).unwrap();
    fs::create_dir_all(workspace.join("made/deep")).unwrap();
    fs::write(workspace.join(".vscode/tasks.json"), "{}").unwrap();

    desk.stage.allow(1);
    is(desk.claim().await.unwrap_err(), Kind::Setup, "waiting for another run");
    assert!(workspace.join("made").exists());
    tap.end().await;
    drop(desktop);

    desk.stage.allow(300);
    desk.stage.await_free(desk.port.number()).await;
    let _again = desk.open().await;
    desk.stage.start().await;
    assert_eq!(state(), first);
    assert_eq!(names(&workspace), [".soundstage-workspace", ".vscode"]);
    assert_eq!(names(&workspace.join(".vscode")), ["mcp.json", "settings.json"]);
    let set: Value = serde_json::from_slice(&fs::read(workspace.join(settings)).unwrap()).unwrap();
    assert_eq!(set, json!({"chat.mcp.access": "all", "chat.autoReply": true}));
    // No setting is written outside the workspace.
    assert_eq!(fs::read_to_string(users).unwrap(), "the user's");
    assert_eq!(names(&desk.stage.path("home")), ["code.log", "soundstage-vscode"]);
}

#[tokio::test]
async fn it_leaves_alone_what_is_not_its_own() {
    let mut desk = Desk::new();
    desk.stage.put("work/thesis", "years of it");
    let (own, hidden) = (desk.stage.path("work"), desk.stage.path("home/.cache/w"));
    for (name, value, why) in [
        ("SOUNDSTAGE_VSCODE", "", "set SOUNDSTAGE_VSCODE=1"),
        ("SOUNDSTAGE_VSCODE_WORKSPACE", own.to_str().unwrap(), "Soundstage did not make it"),
        ("SOUNDSTAGE_VSCODE_WORKSPACE", hidden.to_str().unwrap(), "hidden folder"),
        ("SOUNDSTAGE_VSCODE_WORKSPACE", "here", "not an absolute path"),
        ("SOUNDSTAGE_VSCODE_PORT", "0", "not a port"),
    ] {
        desk.set(name, value);
        is(desk.claim().await.unwrap_err(), Kind::Setup, why);
        desk.stage.setup.caller_env.pop();
    }
    assert_eq!(names(&own), ["thesis"]);
    assert_eq!(names(&desk.stage.path("home")), [""; 0]);

    let _squatter = std::net::TcpListener::bind(("127.0.0.1", desk.port.number())).unwrap();
    is(desk.claim().await.unwrap_err(), Kind::Setup, "is taken");
}

#[tokio::test]
async fn a_code_without_chat_is_caught_before_it_gets_a_prompt() {
    let mut desk = Desk::new();
    let _open = desk.open().await;
    desk.set("STAND_IN", "server-build");
    let started = Agent::start(desk.stage.setup.clone(), &desk.stage.limit).await;
    is(started.err().unwrap(), Kind::Setup, "has no `chat` subcommand: install");
    assert_eq!(desk.submits(), 0);
}

#[tokio::test]
async fn a_submit_that_fails_or_hangs_is_an_error_unless_the_prompt_arrived() {
    let mut desk = Desk::new();
    let _open = desk.open().await;
    desk.set("STAND_IN", "fails");
    let failed = desk.chat(&mut desk.stage.start().await, "main", "Hello.", SHOUTED).await;
    is(failed.unwrap_err(), Kind::Setup, "`code chat` exited with code 1\nseen: no display");

    desk.set("STAND_IN", "hangs");
    let pid = format!("{WORKSPACE}/pid");
    let hung = desk.time_out("Hello.", |stage, _| stage.path(&pid).exists()).await;
    is(hung, Kind::Setup, "`code chat` hung and was killed");
    assert!(!is_alive(desk.stage.read(&pid).trim()));

    desk.stage.allow(300);
    desk.chat(&mut desk.stage.start().await, "main", "notes.shout(last)", SHOUTED).await.unwrap();
    assert!(!is_alive(desk.stage.read(&pid).trim()));
}

#[tokio::test]
async fn a_timeout_says_whether_the_agent_was_silent_or_stuck() {
    let mut desk = Desk::new();
    let _open = desk.open().await;
    let silent = desk.time_out("Hello.", |_, failure| failure.kind == Kind::Timeout).await;
    assert!(silent.message.starts_with("timed out before `until` held"), "{silent}");
    is(silent, Kind::Timeout, "silent");

    let stalled = |_: &Stage, failure: &Failure| failure.message.contains("stall");
    is(desk.time_out("notes.shout(first) notes.stall()", stalled).await, Kind::Timeout, "stuck");
}
