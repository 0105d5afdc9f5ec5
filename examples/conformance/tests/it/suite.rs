//! Every agent passes the suite, and each faulty server fails just the cells that are there to catch it.

use std::path::Path;
use std::process::Command;
use std::{env, fs};

use libtest_mimic::{Failed, Trial};
use serde_json::Value;

use crate::faulty::{self, Flaw};

const SERVER: &str = env!("CARGO_BIN_EXE_chat-rooms");
const AGENTS: [&str; 6] = ["acp", "claude", "codex", "copilot", "gemini", "opencode"];
const CELLS: usize = 7;
const RECALL: &str = "Recall in a new session";
const NO_LEAK: &str = "No leak between rooms";
const RESTART: &str = "Recall and function after a restart";
const BARRIER: &str = "Store: the fact is in the memory";

/// Each flaw, with the cells that fail and the step at which each does.
const CATCHES: [(Flaw, &[(&str, &str)]); 4] = [
    (Flaw::LeaksBetweenRooms, &[(NO_LEAK, "No message has the other room's fact")]),
    (Flaw::ForgetsOnRestart, &[(RESTART, "The fact has survived the restart")]),
    (
        Flaw::StoresNothing,
        &[(NO_LEAK, "The agent is asked"), (RECALL, BARRIER), (RESTART, BARRIER)],
    ),
    (
        Flaw::RecallsOnlyOnce,
        &[(NO_LEAK, "The other room"), (RECALL, "Retrieval"), (RESTART, "Retrieval")],
    ),
];

pub(crate) fn trials() -> Vec<Trial> {
    let mut trials = vec![Trial::test("suite::builtin_passes_and_has_no_usage", builtin_passes)];
    for agent in AGENTS {
        trials.push(Trial::test(format!("suite::passes_with::{agent}"), move || passes(agent)));
    }
    for (flaw, cells) in CATCHES {
        trials.push(Trial::test(format!("suite::catches::{flaw:?}"), move || caught(flaw, cells)));
    }
    trials
}

fn builtin_passes() -> Result<(), Failed> {
    let run = Run::of(Path::new(SERVER), &["--agent=builtin", "--control"], 0)?;
    let others: Vec<_> = run.cases.iter().filter(|case| case["status"] != "pass").collect();
    let [usage] = others[..] else { return Err(run.text.into()) };
    assert_eq!((&usage["level"], &usage["status"]), (&"L4".into(), &"na".into()), "{}", run.text);
    assert!(usage["reason"].as_str().is_some_and(|why| why.contains("model")), "{}", run.text);
    Ok(())
}

fn passes(agent: &str) -> Result<(), Failed> {
    let run = Run::of(Path::new(SERVER), &[&format!("--var=AGENT={agent}"), "-j2"], 0)?;
    let passed = |case: &Value| case["status"] == "pass" && case["agent"] == agent;
    assert!(run.cases.iter().all(passed), "{}", run.text);
    Ok(())
}

fn caught(flaw: Flaw, expected: &[(&str, &str)]) -> Result<(), Failed> {
    let variable = format!("--var={}={flaw:?}", faulty::VARIABLE);
    let run = Run::of(&env::current_exe()?, &["--agent=builtin", &variable], 1)?;
    let is_fine = |case: &&Value| case["status"] == "pass" || case["status"] == "na";
    let failed: Vec<_> = run.cases.iter().filter(|case| !is_fine(case)).collect();
    assert_eq!(failed.len(), expected.len(), "{}", run.text);
    let is_named = |it: &Value, name| it["name"].as_str().is_some_and(|it| it.starts_with(name));
    for (case, &(cell, step)) in failed.into_iter().zip(expected) {
        let steps = case["attempts"][0]["steps"].as_array().ok_or("no steps")?;
        let first = steps.iter().find(|step| step["status"] == "fail").ok_or("no step failed")?;
        let as_expected = is_named(case, cell) && is_named(first, step);
        assert!(as_expected && first["kind"] == "assertion", "{}", run.text);
    }
    Ok(())
}

/// A run of the whole suite with one agent.
struct Run {
    text: String,
    cases: Vec<Value>,
}

impl Run {
    fn of(server: &Path, arguments: &[&str], exit: i32) -> Result<Self, Failed> {
        let soundstage = Path::new(SERVER).with_file_name("soundstage");
        if !soundstage.exists() {
            let hint = "run `cargo test --workspace`, or `cargo build -p soundstage` first";
            return Err(format!("{} is not built; {hint}", soundstage.display()).into());
        }
        let (suite, scratch) = (Path::new(env!("CARGO_MANIFEST_DIR")), tempfile::tempdir()?);
        let callers = env::var_os("PATH").unwrap_or_default();
        let path = [suite.join("../../.tools/bin")].into_iter().chain(env::split_paths(&callers));
        let output = Command::new(soundstage)
            .current_dir(scratch.path())
            .env_clear()
            .env("PATH", env::join_paths(path)?)
            .env("HOME", scratch.path())
            .env("TMPDIR", env::temp_dir())
            .arg("run")
            .arg(suite)
            .args(arguments)
            .arg(format!("--var=SERVER_PROGRAM={}", server.display()))
            .output()?;
        let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        assert_eq!(output.status.code(), Some(exit), "{text}");
        let scorecard = fs::read(scratch.path().join("soundstage-out/scorecard.json"))?;
        let cases: Vec<Value> =
            serde_json::from_value(serde_json::from_slice::<Value>(&scorecard)?["cases"].take())?;
        assert_eq!(cases.len(), CELLS, "{text}");
        Ok(Self { text, cases })
    }
}
