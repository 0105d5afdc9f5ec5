use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::path::Path;
use std::process::Command;
use std::sync::mpsc::{self, Receiver};

use serde_json::{Value, json};
use soundstage_core::yaml;

use crate::gate::{PROOF, shell};
use crate::support::{Project, Ran, modes, repository};

const PROGRAM: &str = env!("CARGO_BIN_EXE_soundstage");

fn run_with_soundstage_on_path(project: &Project, args: &[&str]) -> Ran {
    let mut command: Command = project.command(&["run"]);
    let (_, path) = command.get_envs().find(|(name, _)| *name == "PATH").expect("a PATH");
    let folder = Path::new(PROGRAM).parent().expect("a folder");
    let path = format!("{}:{}", folder.display(), path.unwrap_or_default().display());
    project.finish(command.args(args).env("PATH", path))
}

#[test]
fn the_example_proves_one_fix_and_catches_the_other() {
    let example = repository().join("examples/repro");
    for mode in modes() {
        let args = [example.to_str().unwrap(), "--control", "--isolation", mode];
        let ran = run_with_soundstage_on_path(&Project::new(), &args).exits(0);
        assert_eq!(ran.steps("status"), ["pass"; 7]);
    }
}

#[test]
fn the_token_goes_to_github_and_no_further() {
    let project = Project::with(&format!(
        r#"
github: {{attachments: {{project.zip: {archive:?}}}}}
steps:
  - run: soundstage attachment https://github.com/user-attachments/files/1/project.zip --into a
  - audit: all
    expect: {{jq: 'map([.status, .actor]) == [[302, "octocat"], [200, null]]'}}
  - run: GH_TOKEN=stale soundstage attachment https://github.com/user-attachments/files/1/project.zip --into b
  - run: soundstage attachment https://github.com/user-attachments/files/2/gone.zip --into c
    expect: {{exit: 2, stderr: {{contains: [expired, GH_TOKEN]}}}}
"#,
        archive = repository().join("examples/repro/project.zip")
    ));
    run_with_soundstage_on_path(&project, &[]).exits(0);
}

/// A server that misbehaves as each path says, and the header lines that it was sent.
fn file_server() -> (String, Receiver<String>) {
    let server = TcpListener::bind("127.0.0.1:0").expect("a port");
    let address = format!("http://{}", server.local_addr().expect("an address"));
    let (heard, lines) = mpsc::channel();
    std::thread::spawn(move || {
        for mut stream in server.incoming().flatten() {
            let request = BufReader::new(&stream).lines().map_while(Result::ok);
            let request: Vec<String> = request.take_while(|line| !line.is_empty()).collect();
            let answer = match request.first().and_then(|line| line.split([' ', '?']).nth(1)) {
                Some("/loop") => "302 Found\r\nLocation: loop\r\nContent-Length: 0\r\n\r\n".into(),
                Some("/short") => "200 OK\r\nContent-Length: 99\r\n\r\nPK".into(),
                Some("/large") => format!("200 OK\r\n\r\n{}", "0".repeat(2 << 20)),
                _ => "403 Forbidden\r\nContent-Length: 0\r\n\r\n".into(),
            };
            request.into_iter().for_each(|line| drop(heard.send(line)));
            drop(write!(stream, "HTTP/1.1 {answer}"));
        }
    });
    (address, lines)
}

#[test]
fn a_bad_link_is_explained_and_another_host_never_sees_the_token() {
    let (project, (address, lines)) = (Project::new(), file_server());
    for (path, because) in [
        ("a.zip?X-Amz-Signature=secret", "has most likely expired"),
        ("loop", "redirects more than 10 times"),
        ("short", "broke off"),
        ("large", "larger than 1 MiB"),
    ] {
        let link = format!("{address}/{path}");
        let mut command =
            project.command(&["attachment", &link, "--into", "new", "--max-size", "1"]);
        let ran = project.finish(command.env("GH_TOKEN", "made-up")).exits(2);
        assert!(ran.stderr.contains(because) && !ran.stderr.contains("secret"), "{}", ran.stderr);
    }
    let heard: String = lines.try_iter().collect();
    assert!(heard.contains("GET /loop") && !heard.contains("made-up"), "{heard}");
    assert!(!project.path("new").exists() && project.leftovers().is_empty());
}

fn workflow(project: &Project, name: &str) -> Value {
    let text = project.read(&format!("app/.github/workflows/{name}"));
    let node = yaml::parse(Path::new(name), &text, &mut Vec::new()).expect("YAML");
    yaml::deserialize(&node, name).expect("a workflow")
}

/// A job's shell steps as a scenario's. `known` stands in for the runner: it has the value of each expression.
fn steps(workflow: &Value, job: &str, known: &Value) -> Vec<Value> {
    let steps = workflow["jobs"][job]["steps"].as_array().expect("a job").iter();
    let shell_steps = steps.filter_map(|step| {
        let mut env = json!({"SCRIPT": step["run"].as_str()?.replace("${", "$${")});
        for (name, value) in [&workflow["env"], &step["env"]].into_iter().flat_map(Value::as_object).flatten() {
            let text = value.as_str().expect("text");
            let key = if text.is_empty() { Some(name.as_str()) } else { text.strip_prefix("${{ ") };
            env[name] = key.map_or(value, |key| &known[key.trim_end_matches(" }}")]).clone();
            assert!(env[name].is_string(), "{name}: {text}");
        }
        let run = r#"export RUNNER_OS=Linux RUNNER_ARCH=X64 RUNNER_TEMP=$TMPDIR GITHUB_PATH=$TMPDIR/path GITHUB_OUTPUT=$TMPDIR/output
            [ ! -s "$GITHUB_PATH" ] || PATH=$(tail -n 1 "$GITHUB_PATH"):$PATH
            bash -e -o pipefail -c "$SCRIPT""#;
        Some(json!({"name": format!("{job}: {}", step["name"]), "run": run, "env": env}))
    });
    shell_steps.collect()
}

#[test]
fn the_kits_shell_steps_install_a_release_and_gate_a_pull_request() {
    let project = Project::new();
    project.write("app/answer", "41\n");
    project.write("app/tests/repro-issue-1.sh", "echo 1..1; echo ok 1 - stays fixed");
    project.finish(project.command(&["init", "repro"]).current_dir(project.path("app"))).exits(0);
    project.write("soundstage", &format!("#!/bin/sh\nexec '{PROGRAM}' \"$@\"\n"));
    shell(
        &project,
        "chmod +x soundstage; tar -czf soundstage-x86_64-unknown-linux-gnu.tar.gz soundstage",
    );
    let gate = workflow(&project, "repro-gate.yml");
    let setup = workflow(&project, "copilot-setup-steps.yml");
    let known = |changes: &[(&str, &str)]| {
        let mut known = json!({
            "SOUNDSTAGE_REPOSITORY": "acme/tools",
            "SOUNDSTAGE_VERSION": "v1",
            "github.token": "${GH_TOKEN}",
            "github.event.pull_request.base.sha": "origin/main",
            "matrix.plan": "tests/repro-issue-2.sh",
            "join(needs.*.result, ' ')": "success skipped",
        });
        changes.iter().for_each(|(name, value)| known[name] = json!(value));
        known
    };
    let ending = |mut steps: Vec<Value>, expect: Value| {
        steps.last_mut().expect("a step")["expect"] = expect;
        steps
    };
    let unset = json!({"exit": 1, "contains": "Fill in SOUNDSTAGE_REPOSITORY"});
    let found = [
        r#"found={"regression":[{"plan":"tests/repro-issue-1.sh""#,
        r#""issue":2,"os":"windows-latest""#,
    ];
    let all = [
        vec![
            json!({"run": r#"gh release create v1 --repo acme/tools --notes '' "$SCENARIO_DIR"/*.tar.gz"#}),
            json!({"run": "git switch fix"}),
        ],
        ending(steps(&setup, "copilot-setup-steps", &known(&[("SOUNDSTAGE_VERSION", "")])), unset),
        steps(&setup, "copilot-setup-steps", &known(&[])),
        steps(&gate, "plans", &known(&[])),
        vec![json!({"run": r#"cat "$TMPDIR/output""#, "expect": {"contains": found}})],
        ending(steps(&gate, "prove", &known(&[])), json!({"matches": "(?m)^PROVEN"})),
        ending(
            steps(&gate, "regression", &known(&[("matrix.plan", "tests/repro-issue-1.sh")])),
            json!({"contains": "stays fixed"}),
        ),
        steps(&gate, "verdict", &known(&[])),
        ending(
            steps(&gate, "verdict", &known(&[("join(needs.*.result, ' ')", "failure skipped")])),
            json!({"exit": 1}),
        ),
    ];
    let fix = json!({"files": {"answer": "42\n", "tests/repro-issue-2.sh": PROOF}});
    let repos = json!({"acme/tools": {}, "acme/app": {"from": "app", "branches": {"fix": fix}}});
    let scenario =
        json!({"github": {"repos": repos}, "workspace": "acme/app", "steps": all.concat()});
    project.write("a.scenario.yaml", &format!("{scenario:#}"));
    project.run(&[]).exits(0);
}
