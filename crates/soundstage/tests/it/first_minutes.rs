//! `init`, `doctor` and `completions`, as a new user meets them.

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::Command;

use nix::sys::signal::Signal;
use serde_json::Value;

use crate::support::{Project, Ran, modes, send};

/// An empty folder, on a machine whose PATH has only some programs.
struct Newcomer {
    project: Project,
    bin: PathBuf,
}

impl Newcomer {
    fn with(programs: &[&str]) -> Self {
        let project = Project::new();
        let bin = project.root().join("bin");
        fs::create_dir(&bin).expect("a folder");
        for name in programs {
            let mut find = project.command_of(Path::new("bash"), &["-c", r#"type -P "$0""#, name]);
            let found = project.finish(&mut find).exits(0).stdout;
            symlink(found.trim_end(), bin.join(name)).expect("a link");
        }
        Self { project, bin }
    }

    fn stand_in(&self, name: &str, script: &str) {
        let file = self.bin.join(name);
        fs::write(&file, format!("#!/bin/sh\n{script}\n")).expect("a script");
        fs::set_permissions(file, Permissions::from_mode(0o755)).expect("it is executable");
    }

    fn command(&self, args: &[&str]) -> Command {
        let mut command = self.project.command(args);
        command.env("PATH", &self.bin);
        command
    }

    fn types(&self, line: &str) -> Ran {
        self.project.finish(&mut self.command(&line.split(' ').collect::<Vec<_>>()))
    }
}

fn control(ran: &Ran) -> &Value {
    &ran.scorecard["cases"][0]["control"]["status"]
}

#[test]
fn the_first_scenario_passes_with_only_bash_and_git() {
    let user = Newcomer::with(&["bash", "git"]);
    let said = user.types("init").exits(0).stdout;
    assert!(said.contains("wrote  first.scenario.yaml") && said.contains("`soundstage run`"));
    for mode in modes() {
        let ran = user.types(&format!("run --control --isolation {mode}")).exits(0);
        assert_eq!(ran.steps("status"), ["pass"; 4]);
        assert_eq!(control(&ran), "pass");
    }
}

#[test]
fn each_scenario_names_a_schema_beside_it() {
    let user = Newcomer::with(&[]);
    let schema = user.types("schema").exits(0).stdout;
    for (line, scenario) in [
        ("init", "first.scenario.yaml"),
        ("init install", "tests/install/install.scenario.yaml"),
        ("init bot", "tests/bot/bot.scenario.yaml"),
        ("init mcp", "tests/mcp/mcp.scenario.yaml"),
    ] {
        user.types(line).exits(0);
        let text = user.project.read(scenario);
        let named = text.lines().next().unwrap().strip_prefix("# yaml-language-server: $schema=");
        let file = user.project.path(scenario).with_file_name(named.expect(scenario));
        assert_eq!(fs::read_to_string(file).unwrap(), schema);
    }
    user.types("init repro").exits(0);
    assert!(user.types("check").exits(0).stdout.contains("4 scenarios"));
}

#[test]
fn init_replaces_nothing_and_mends_a_spelling() {
    let user = Newcomer::with(&[]);
    assert!(user.types("init instal").exits(2).stderr.contains("similar value exists: 'install'"));
    assert_eq!(fs::read_dir(user.project.path("")).unwrap().count(), 0);
    user.project.write("first.scenario.yaml", "mine");
    symlink("nowhere", user.project.path("soundstage.schema.json")).unwrap();
    let said = user.types("init").exits(0).stdout;
    assert!(said.contains("kept   first.scenario.yaml") && !said.contains("wrote"), "{said}");
    assert_eq!(user.project.read("first.scenario.yaml"), "mine");
    assert!(!user.project.path("nowhere").exists());
}

#[test]
fn the_install_template_passes_outside_a_repository() {
    let user = Newcomer::with(&["bash", "git", "gh"]);
    user.types("init install").exits(0);
    assert_eq!(control(&user.types("run --control").exits(0)), "pass");
}

#[test]
fn the_sample_bot_comes_through_a_sweep_that_breaks_a_careless_one() {
    let user = Newcomer::with(&["bash", "git", "node"]);
    user.types("init bot").exits(0);
    assert_eq!(control(&user.types("run --control --sweep").exits(0)), "pass");
    let careless = user.project.read("tests/bot/bot.mjs").replace("earlier.some(", "[].some(");
    user.project.write("tests/bot/bot.mjs", &careless);
    let ran = user.types("run --disturb lost-answer:greeter[bot]:issues/create-comment:1").exits(1);
    assert!(ran.stdout.contains(r#"["greeter[bot]","greeter[bot]"]"#), "{}", ran.stdout);
}

#[test]
fn the_sample_server_runs_with_the_agents_that_are_there() {
    let user = Newcomer::with(&["bash", "git", "node", "codex"]);
    user.types("init mcp").exits(0);
    let ran = user.types("run --control").exits(0);
    assert_eq!(ran.cases("status"), ["pass", "skip", "skip", "pass", "skip", "skip"]);
    assert_eq!(control(&ran), "pass");
}

/// The line about `name`, with single spaces.
fn row(ran: &Ran, name: &str) -> String {
    let mut rows = ran.stdout.lines().map(|line| line.split_whitespace().collect::<Vec<_>>());
    rows.find(|words| words.get(1) == Some(&name)).expect(name).join(" ")
}

#[test]
fn doctor_tells_good_from_old_broken_and_missing() {
    let user = Newcomer::with(&["bash", "git", "act", "node"]);
    user.stand_in("gh", "echo 'gh version 2.23.0 (2023-02-27)'");
    user.stand_in("codex", "echo 'no such module' >&2; exit 7");
    // Neither answers until the other has started.
    let meeting = user.project.path("meeting");
    drop(user.project.pipe("meeting"));
    user.stand_in(
        "copilot",
        &format!("echo 'Copilot CLI 1.2.3.' > '{0}'; echo 4.5.6", meeting.display()),
    );
    let seen = user.project.path("seen");
    user.stand_in("claude", &format!("env > '{}'; cat '{}'", seen.display(), meeting.display()));
    let mut command = user.command(&["doctor"]);
    let ran = user
        .project
        .finish(command.env("GH_TOKEN", "made-up").env("ANTHROPIC_API_KEY", "made-up"))
        .exits(0);
    for (name, start) in [
        ("bash", "ok bash "),
        ("act", "ok act 0."),
        ("node", "ok node "),
        ("gh", "old gh 2.23.0 for "),
        ("copilot", "ok copilot 4.5.6 "),
        ("claude", "ok claude 1.2.3 "),
        ("codex", "broken codex"),
        ("gemini", "missing gemini"),
        ("namespace", if modes().contains(&"namespace") { "ok" } else { "missing" }),
    ] {
        assert!(row(&ran, name).starts_with(start), "{start}\n{}", ran.stdout);
    }
    for remedy in ["no such module", "npm install -g @google/gemini-cli", "cli.github.com"] {
        assert!(ran.stdout.contains(remedy), "{remedy}\n{}", ran.stdout);
    }
    let seen = user.project.read("seen");
    let home = format!("HOME={}/", user.project.tmp().display());
    assert!(
        seen.lines().any(|line| line.starts_with(&home)) && !seen.contains("made-up"),
        "{seen}"
    );
    assert!(user.project.leftovers().is_empty());
}

#[test]
fn doctor_fails_only_for_what_every_run_needs() {
    let user = Newcomer::with(&["bash", "gh"]);
    user.stand_in("git", "exit 1");
    let ran = user.types("doctor").exits(3);
    assert!(ran.stderr.contains("without git") && row(&ran, "gh").starts_with("ok"), "{ran:?}");
}

#[test]
fn doctor_ends_an_agent_that_hangs() {
    let user = Newcomer::with(&["bash", "git"]);
    let mut pipe = user.project.pipe("held");
    let held = user.project.path("held");
    user.stand_in("gemini", &format!("exec > '{}'; echo started; exec sleep 600", held.display()));
    let child = user.command(&["doctor", "--timeout", "10m"]).spawn().unwrap();
    pipe.await_line();
    send(&child, Signal::SIGINT);
    user.project.wait(child).exits(130);
    assert!(!pipe.drain().0 && user.project.leftovers().is_empty());

    let ran = user.types("doctor --timeout 500ms");
    assert!(ran.stdout.contains("gemini --version` timed out"), "{}", ran.stdout);
}

#[test]
fn bash_completes_commands_flags_and_values() {
    const COMPLETE: &str = r#"
        source <("$0" completions bash)
        read -ra registered < <(complete -p soundstage)
        COMP_WORDS=(soundstage "$@") COMP_CWORD=$#
        "${registered[-2]}" soundstage "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
        echo "${COMPREPLY[*]}""#;
    let project = Project::new();
    for (typed, offered) in [
        ("doc", "doctor"),
        ("run --sw", "--sweep"),
        ("run --isolation n", "namespace"),
        ("init m", "mcp"),
        ("gate judge --js", "--json"),
    ] {
        let args = ["-c", COMPLETE, env!("CARGO_BIN_EXE_soundstage")];
        let mut bash = project.command_of(Path::new("bash"), &args);
        assert_eq!(project.finish(bash.args(typed.split(' '))).exits(0).stdout.trim(), offered);
    }
}
