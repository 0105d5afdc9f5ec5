//! Live, recorded and served models. The provider is tests/models/provider.py, on loopback.

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};

use crate::support::{Project, Ran, modes, repository};

const KEY: &str = "sk-a-key-that-must-stay-outside";
const RECORDING: &str = "a.command.recording.yaml";

struct Provider {
    process: Child,
    url: String,
}

impl Provider {
    fn start() -> Self {
        let mut python = Command::new(repository().join(".tools/python/bin/python3"));
        python.arg(repository().join("crates/soundstage/tests/models/provider.py")).arg(KEY);
        python.env_clear().stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut process = python.spawn().expect("Python starts");
        let mut port = String::new();
        let output = process.stdout.take().expect("its output");
        BufReader::new(output).read_line(&mut port).expect("its port");
        Self { process, url: format!("http://127.0.0.1:{}", port.trim()) }
    }
}

/// Waiting closes its input, which ends it.
impl Drop for Provider {
    fn drop(&mut self) {
        drop(self.process.wait());
    }
}

fn run(project: &Project, mode: &str, variables: &[(&str, &str)]) -> Ran {
    project.finish(project.command(&["run", "--model", mode]).envs(variables.iter().copied()))
}

fn with_openai(project: &Project, mode: &str, url: &str) -> Ran {
    run(project, mode, &[("OPENAI_API_KEY", KEY), ("OPENAI_BASE_URL", &format!("{url}/v1"))])
}

fn stand_in(name: &str) -> String {
    let (root, folder) = (repository(), "crates/soundstage-agents/tests/stand_ins");
    format!("\"{0}/.tools/python/bin/python3\" \"{0}/{folder}/{name}\"", root.display())
}

fn assert_no_key(path: &Path) {
    if path.is_dir() {
        let entries = fs::read_dir(path).expect("a folder");
        entries.for_each(|entry| assert_no_key(&entry.expect("an entry").path()));
    } else {
        let text = fs::read(path).expect("a file");
        assert!(!String::from_utf8_lossy(&text).contains(KEY), "{}", path.display());
    }
}

/// Records tests/models/work.scenario.yaml, replays it with the provider gone, and gives the recording.
fn record_and_replay(
    driver: &str,
    [key, url, version]: [&str; 3],
    more: &[(&str, &str)],
) -> String {
    let agent = format!(
        "{{driver: {driver}, mcp: {{notes: {{command: '{}'}}}}}}",
        stand_in("notes_server.py")
    );
    let project =
        Project::with(&format!("agent: {agent}\n{}", include_str!("../models/work.scenario.yaml")));
    let provider = Provider::start();
    let base = format!("{}{version}", provider.url);
    let ran = run(&project, "record", &[&[(key, KEY), (url, &base)], more].concat()).exits(0);
    drop(provider);
    // This covers the results, the recording, and the environment of the agent's commands.
    assert_no_key(&project.path(""));
    assert!(project.read("env").contains("GH_TOKEN=") && !(ran.stdout + &ran.stderr).contains(KEY));

    let file = format!("a.{driver}.recording.yaml");
    let recording = project.read(&file);
    for own in [&project.root().to_string_lossy(), "127.0.0.1", "ghu_", "gho_"] {
        assert!(!recording.contains(own), "{own} in {recording}");
    }
    run(&project, "replay", &[]).exits(0);
    assert_eq!(project.read(&file), recording);
    recording
}

#[track_caller]
fn assert_worded(recording: &str) {
    let words =
        ["- shell: git commit", "- tool: notes.shout", "path: ${WORKSPACE}/note.txt", "exit: 3"];
    for words in words {
        assert!(recording.contains(words), "no `{words}` in {recording}");
    }
}

#[test]
fn copilot_signed_in_replays_on_chat_completions() {
    let variables = ["COPILOT_GITHUB_TOKEN", "COPILOT_API_URL", "/v1"];
    assert_worded(&record_and_replay("copilot", variables, &[("COPILOT_MODEL", "gpt-4.1")]));
}

#[test]
fn claude_replays_on_messages() {
    assert_worded(&record_and_replay(
        "claude",
        ["ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL", ""],
        &[],
    ));
}

#[test]
fn codex_replays_on_responses() {
    let recording = record_and_replay("codex", ["OPENAI_API_KEY", "OPENAI_BASE_URL", "/v1"], &[]);
    assert!(recording.contains("- call: exec\n"), "{recording}");
}

#[test]
fn gemini_replays_on_its_own_wire() {
    let variables = ["GEMINI_API_KEY", "GOOGLE_GEMINI_BASE_URL", ""];
    assert_worded(&record_and_replay("gemini", variables, &[("GEMINI_MODEL", "gemini-2.5-flash")]));
}

/// A scenario for a small agent on chat completions. `agent` has more of its keys.
fn small(agent: &str, steps: &str) -> String {
    format!(
        "agent: {{driver: command, model: m, command: '{}', {agent}}}\nsteps: [{steps}]",
        stand_in("own_agent.py")
    )
}

fn task(name: &str) -> String {
    format!("prompt: 'Task {name}: mark ${{UNIQUE}} in here now'")
}

/// Users have this on their disks, so it must never be changed to suit the code.
const FORMAT_1: &str = include_str!("../models/format-1.recording.yaml");

fn first_format() -> Project {
    let project =
        Project::with(&small("", &format!("{{{}, expect: {{matches: a5555}}}}", task("read"))));
    project.write("facts", "2 passed in 9.5s\nmore\nroom id: 5555\n");
    project.write(RECORDING, FORMAT_1);
    project
}

fn line_with(text: &str) -> String {
    let index = FORMAT_1.lines().position(|line| line.contains(text)).expect("a line");
    format!("{RECORDING}:{}:", index + 1)
}

#[test]
fn a_replay_names_where_the_run_departs() {
    let project = first_format();
    run(&project, "replay", &[]).exits(0);

    let another = format!("{FORMAT_1}  - {{prompt: More, answers: [say: Yes]}}\n");
    let shorter = &FORMAT_1[..FORMAT_1.find("      - say: Room").expect("its last answer")];
    for (recording, at, what) in [
        (
            FORMAT_1.replace("Task read", "Task write"),
            line_with("- prompt:"),
            "the prompt had `Task write",
        ),
        (
            FORMAT_1.replace("run_command", "run"),
            line_with("- call:"),
            "does not offer its `run` tool",
        ),
        (
            FORMAT_1.replace("2 passed", "3 passed"),
            line_with("2 passed"),
            "no longer has the line `3 passed",
        ),
        (
            FORMAT_1.replace("result:", "exit: 2\n            result:"),
            line_with("- call:"),
            "code 2 then, and succeeded now",
        ),
        (
            shorter.to_owned(),
            line_with("- say: Looking"),
            "asks the model again after the turn's 1 answer",
        ),
        (format!("{FORMAT_1}      - say: And\n"), String::new(), "before the model's last answer"),
        (another, String::new(), "the case made 1 prompt, and the recording has 2"),
        (
            "{format: 1, driver: command, turns: []}".to_owned(),
            format!("{RECORDING}:1:"),
            "this is prompt 1, and the recording has 0",
        ),
    ] {
        project.write(RECORDING, &recording);
        let end = format!("{RECORDING}:{}:", recording.lines().count());
        run(&project, "replay", &[])
            .exits(1)
            .because(&[if at.is_empty() { &end } else { &at }, what]);
    }
}

#[test]
fn a_missing_or_broken_recording_is_an_error() {
    let project = first_format();
    for (sound, broken, what) in [
        ("format: 1", "format: 2", "has format 2, and this version reads 1"),
        ("format: 1", "format: '1'", "`format` is not a number"),
        ("driver: command", "driver: codex", "recorded with `codex`"),
        ("capture:", "captrue:", "did you mean `capture`"),
        ("input: 100", "input: lots", "expected a count"),
        ("${SEEN_1}", "${SEEN_2}", "unknown variable `SEEN_2`"),
        ("say: Looking", "say: a: b", "YAML"),
    ] {
        project.write(RECORDING, &FORMAT_1.replacen(sound, broken, 1));
        run(&project, "replay", &[]).exits(3).because(&[&line_with(sound), what]);
    }
    fs::remove_file(project.path(RECORDING)).expect("it is there");
    run(&project, "replay", &[]).exits(3).because(&[RECORDING, "--model record"]);
}

#[test]
fn check_reads_the_recording_that_a_replay_would_play() {
    let project = first_format();
    let check = |mode| project.finish(&mut project.command(&["check", "--model", mode]));
    check("replay").exits(0);
    project.write(RECORDING, &FORMAT_1.replace("capture:", "captrue:"));
    let stderr = check("replay").exits(2).stderr;
    assert!(stderr.contains(&line_with("capture:")), "{stderr}");
    check("script").exits(0);
}

#[test]
fn a_driver_with_no_model_cannot_replay() {
    let project = Project::with("steps: [prompt: Fix the bug.]");
    run(&project, "replay", &[]).exits(3).because(&["`builtin` driver has no model", "--agent"]);
}

#[test]
fn an_outage_is_an_error_and_leaves_the_last_recording() {
    let (project, provider) = (first_format(), Provider::start());
    let url = provider.url.clone();
    for (fault, what) in [
        ("503", "answered 503"),
        ("429", "answered 429"),
        ("400", "answered 400"),
        ("cut", "sent no whole answer"),
    ] {
        with_openai(&project, "record", &format!("{url}/fault-{fault}"))
            .exits(3)
            .because(&[&url, what]);
    }
    // This provider quotes the key that it refuses.
    let (wrong, base) = (format!("{KEY}-2"), format!("{url}/v1"));
    run(&project, "record", &[("OPENAI_API_KEY", &wrong), ("OPENAI_BASE_URL", &base)])
        .exits(3)
        .because(&["refused the key in OPENAI_API_KEY"]);
    assert_no_key(&project.path(""));
    // The model answers, but not what the scenario expects.
    with_openai(&project, "record", &url).exits(1);
    drop(provider);
    with_openai(&project, "record", &url).exits(3).because(&["cannot be reached"]);
    assert_eq!(project.read(RECORDING), FORMAT_1);
    run(&project, "live", &[]).exits(3).because(&["needs a key"]);
}

#[test]
fn a_real_agent_does_not_retry_a_stream_that_breaks() {
    let project = Project::with(&format!("agent: {{driver: codex}}\nsteps: [{}]", task("read")));
    let provider = Provider::start();
    for (fault, what) in [("cut", "cut its answer short"), ("event", "Overloaded")] {
        with_openai(&project, "live", &format!("{}/fault-{fault}", provider.url))
            .exits(3)
            .because(&[what]);
    }
}

#[test]
fn caps_end_the_turn_in_every_mode() {
    let provider = Provider::start();
    let script = format!("{{{}, script: [shell: 'true', shell: 'true']}}", task("loop"));
    for (cap, what) in
        [("max_turns: 1", "2 times for one prompt"), ("max_tokens: 50", "`max_tokens` is 50")]
    {
        let project = first_format();
        project.write("a.scenario.yaml", &small(cap, &task("read")));
        run(&project, "replay", &[]).exits(1).because(&[what]);
        project.write("a.scenario.yaml", &small(cap, &script));
        run(&project, "script", &[]).exits(1).because(&[what]);
        with_openai(&project, "live", &provider.url).exits(1).because(&[what]);
    }
}

#[test]
fn a_client_without_tools_is_recorded_in_each_mode() {
    let steps = format!("{{{}, expect: {{equals: 'Seen ${{UNIQUE}}'}}}}", task("chat"));
    let project = Project::with(&small("args: [--chat]", &steps));
    let provider = Provider::start();
    for mode in modes() {
        let mut command = project.command(&["run", "--model", "record", "--isolation", mode]);
        command.env("OPENAI_API_KEY", KEY).env("OPENAI_BASE_URL", format!("{}/v1", provider.url));
        project.finish(&mut command).exits(0);
        run(&project, "replay", &[]).exits(0);
    }
}

#[test]
fn a_real_agent_in_a_workflow_plays_a_served_script() {
    let project = Project::new();
    let mut copy = Command::new("cp");
    copy.arg("-R").arg(repository().join("examples/agentic-workflow/.")).arg(project.path(""));
    assert!(copy.status().expect("cp starts").success());
    project.run(&["--control"]).exits(0);

    let workflow = "app/.github/workflows/triage.yml";
    project.write(workflow, &project.read(workflow).replace("issues: write", "issues: read"));
    project.run(&[]).exits(1).because(&[
        "triage.scenario.yaml:20",
        "--add-label bug` exited",
        "`triage`",
    ]);
}

#[test]
fn a_served_script_must_be_played_to_its_end_each_time() {
    let agent = format!(
        "OPENAI_BASE_URL=$OWN_MODEL_URL OPENAI_API_KEY=x MODEL_NAME=m {}",
        stand_in("own_agent.py")
    );
    let play = |command: &str| {
        let script = "[write: {path: a/b, text: '${UNIQUE}'}, say: Done]";
        let scenario =
            format!("models: {{own: {{script: {script}}}}}\nsteps:\n  - run: |\n      {command}");
        Project::with(&scenario).run(&[])
    };
    let both = format!("mkdir x y; (cd x; {agent}) & (cd y; {agent}); wait");
    play(&format!("{both}; test \"$(cat x/a/b y/a/b)\" = \"$UNIQUE$UNIQUE\"")).exits(0);
    play(&format!("{agent}; {agent} --lazy"))
        .exits(1)
        .because(&["stopped before the script's end"]);
    play(&format!("{agent} --chat")).exits(1).because(&["offers no tools"]);
    play("true").exits(1).because(&["the model `own` was never asked"]);
}
