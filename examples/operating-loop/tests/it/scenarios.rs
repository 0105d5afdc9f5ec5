//! The reference bot passes every scenario, and each faulty bot fails at the step that is there to catch it.

use std::path::Path;
use std::process::{Command, Output};
use std::{env, fs};

use libtest_mimic::{Completion, Failed, Trial};
use serde_json::Value;

use crate::faulty::{self, Flaw};

const BOT: &str = env!("CARGO_BIN_EXE_operating-loop-bot");
const DEMO: &str = "demo.scenario.yaml";
const WEATHER: &str = "rough-weather/weather.yaml";
const NO_PROBE: &str = "rough-weather/no-probe.yaml";

/// Each flaw, what to run, and the step that must be the first to fail.
const CATCHES: [(Flaw, &[&str], &str); 5] = [
    (Flaw::IgnoresDeliveryIds, &[NO_PROBE], "The second delivery caused no call"),
    (
        Flaw::ReadsOnlyTheFirstPage,
        &[WEATHER, "--var=WEATHER=long-thread"],
        "The status comment was found on the second page",
    ),
    (
        Flaw::ReportsSuccessAfter422,
        &[WEATHER, "--var=WEATHER=refusal"],
        "The comment admits the failure",
    ),
    (Flaw::NeverMintsAgain, &[WEATHER, "--var=WEATHER=expiry"], "Each expired token was replaced"),
    (Flaw::UsesTheWrongToken, &[DEMO], "The git token never touched the API"),
];

/// Each flaw that a sweep of the first act finds with no help, and a disturbance that shows it.
const FINDINGS: [(Flaw, &str); 2] = [
    (Flaw::ReportsSuccessAfter422, "422:cody[bot]:pulls/create:1"),
    (Flaw::IgnoresDeliveryIds, "twice:cody:issues.assigned:1"),
];
const SWEEP: [&str; 3] = [DEMO, "--var=ACTS=first", "--sweep"];

pub(crate) fn trials() -> Vec<Trial> {
    let mut trials = Vec::new();
    for mode in ["namespace", "proxy"] {
        trials.push(Trial::ignorable_test(
            format!("scenarios::the_demo_passes_in_{mode}_mode"),
            move || the_demo_passes(mode),
        ));
    }
    for (name, file) in [("rough_weather", WEATHER), ("redelivery_without_a_probe", NO_PROBE)] {
        let passes = move || Run::of(Path::new(BOT), &[file]).map(|run| run.exits(0));
        trials.push(Trial::test(format!("scenarios::the_bot_passes_{name}"), passes));
    }
    for (flaw, arguments, step) in CATCHES {
        trials.push(Trial::test(format!("scenarios::catches::{flaw:?}"), move || {
            is_caught(flaw, arguments, step)
        }));
    }
    trials.push(Trial::test("scenarios::the_bot_comes_through_a_sweep", the_sweep_is_clean));
    for (flaw, disturbance) in FINDINGS {
        trials.push(Trial::test(format!("scenarios::a_sweep_finds::{flaw:?}"), move || {
            is_found(flaw, disturbance)
        }));
    }
    trials
}

fn the_sweep_is_clean() -> Result<(), Failed> {
    let run = Run::of(Path::new(BOT), &SWEEP)?;
    run.exits(0);
    let survived = run.disturbances("survived");
    assert_eq!(Some(survived.len()), run.scorecard["cases"][0]["sweep"].as_array().map(Vec::len));
    for harm in ["500", "rate-limit", "422", "lost-answer", "kill"] {
        for operation in ["pulls/create", "git/push"] {
            assert!(
                survived.contains(&&*format!("{harm}:cody[bot]:{operation}:1")),
                "{survived:?}"
            );
        }
    }
    Ok(())
}

fn is_found(flaw: Flaw, disturbance: &str) -> Result<(), Failed> {
    let variable = format!("--var={}={flaw:?}", faulty::VARIABLE);
    let run = Run::of(&env::current_exe()?, &[&SWEEP[..], &[&variable]].concat())?;
    run.exits(1);
    assert!(run.disturbances("broke").contains(&disturbance), "{}", run.text());
    Ok(())
}

fn the_demo_passes(mode: &str) -> Result<Completion, Failed> {
    let run = Run::of(Path::new(BOT), &[".", "--control", "--isolation", mode])?;
    let is_refused = run.output.status.code() == Some(2) && run.text().contains("namespace");
    if mode == "namespace" && is_refused && env::var_os("CI").is_none() {
        return Ok(Completion::ignored_with(run.text()));
    }
    run.exits(0);
    assert_eq!(run.scorecard["cases"][0]["control"]["status"], "pass");
    for line in ["opened a draft pull request", "[agent git]", "acme/app#42, attempt 2: done"] {
        assert!(run.text().contains(line), "the demo did not show `{line}`:\n{}", run.text());
    }
    Ok(Completion::Completed)
}

fn is_caught(flaw: Flaw, arguments: &[&str], expected: &str) -> Result<(), Failed> {
    let variable = format!("--var={}={flaw:?}", faulty::VARIABLE);
    let run = Run::of(&env::current_exe()?, &[arguments, &[&variable]].concat())?;
    run.exits(1);
    let steps = run.scorecard["cases"][0]["attempts"][0]["steps"].as_array().ok_or("no steps")?;
    let first = steps.iter().find(|step| step["status"] == "fail").ok_or("no step failed")?;
    assert_eq!(
        (first["name"].as_str(), first["kind"].as_str()),
        (Some(expected), Some("assertion")),
        "{}",
        run.text()
    );
    Ok(())
}

struct Run {
    output: Output,
    scorecard: Value,
}

impl Run {
    fn of(bot: &Path, arguments: &[&str]) -> Result<Self, Failed> {
        let soundstage = Path::new(BOT).with_file_name("soundstage");
        if !soundstage.exists() {
            let hint = "run `cargo test --workspace`, or `cargo build -p soundstage` first";
            return Err(format!("{} is not built; {hint}", soundstage.display()).into());
        }
        let out = tempfile::tempdir()?;
        let output = Command::new(soundstage)
            .current_dir(env!("CARGO_MANIFEST_DIR"))
            .env_remove("GITHUB_STEP_SUMMARY")
            .arg("run")
            .args(arguments)
            .arg(format!("--out={}", out.path().display()))
            .arg(format!("--var=BOT_PROGRAM={}", bot.display()))
            .arg(concat!("--var=LOOP_RUNTIME=", env!("CARGO_BIN_EXE_operating-loop-runtime")))
            .output()?;
        let scorecard = fs::read(out.path().join("scorecard.json")).unwrap_or_default();
        Ok(Self { output, scorecard: serde_json::from_slice(&scorecard).unwrap_or_default() })
    }

    fn disturbances(&self, verdict: &str) -> Vec<&str> {
        let runs = self.scorecard["cases"][0]["sweep"].as_array().into_iter().flatten();
        runs.filter(|run| run["verdict"] == verdict)
            .filter_map(|run| run["disturbance"].as_str())
            .collect()
    }

    fn text(&self) -> String {
        String::from_utf8_lossy(&[&self.output.stdout[..], &self.output.stderr].concat())
            .into_owned()
    }

    fn exits(&self, code: i32) {
        assert_eq!(self.output.status.code(), Some(code), "{}", self.text());
    }
}
