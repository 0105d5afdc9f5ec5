use std::os::unix::fs::{PermissionsExt, symlink};
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::{env, fs};

use crate::support::{Project, modes, outside_server};

#[test]
fn the_callers_token_and_settings_never_reach_a_case() {
    let project = Project::with(
        r#"
github: {repos: {acme/app: {}}}
workspace: acme/app
services:
  dump:
    run: env > "$DUMP_DIR/env"; echo ready; exec sleep 600
    ready: {log: ready}
steps:
  - prompt: Show your environment.
    script: [shell: env > agent-env]
  - run: |
      env; git config --list; gh auth token; cat agent-env "$DUMP_DIR/env"
      cat "/proc/$PPID/environ" 2> /dev/null || true
    expect: {contains: GH_TOKEN=gho_, lacks: callers}
  - run: cat "$DUMP_DIR/env"
    expect: {lacks: gho_}
"#,
    );
    fs::write(project.root().join(".gitconfig"), "[user]\nname = callers\n").unwrap();
    for mode in modes() {
        let mut command = project.command(&["run", "--isolation", mode]);
        for name in [
            "GH_TOKEN",
            "GITHUB_TOKEN",
            "GH_HOST",
            "GIT_AUTHOR_NAME",
            "HTTPS_PROXY",
            "COPILOT_GITHUB_TOKEN",
            "ANYTHING",
        ] {
            command.env(name, "callers");
        }
        project.finish(&mut command).exits(0);
    }
}

#[test]
fn only_allowed_hosts_can_be_reached() {
    let port = format!("PORT={}", outside_server());
    let project = Project::with(
        r#"
network: {allow: ['${ALLOW}']}
steps:
  - run: curl --silent --show-error --fail --proxytunnel --noproxy '' --proxy "$HTTPS_PROXY" "http://localhost:$PORT/"
    expect: {equals: outside}
"#,
    );
    for mode in modes() {
        let run = |allow: &str| project.run(&["--isolation", mode, "--var", &port, "--var", allow]);
        run("ALLOW=localhost").exits(0);
        run("ALLOW=other.test").exits(1).because(&["the proxy refused localhost", "network.allow"]);
    }
    if modes().contains(&"namespace") {
        project.write(
            "a.scenario.yaml",
            r#"steps: [{run: 'echo > "/dev/tcp/127.0.0.1/$PORT"', expect: {exit: 1}}]"#,
        );
        project.run(&["--isolation", "namespace", "--var", &port]).exits(0);
    }
}

#[test]
fn a_client_that_ignores_proxies_reaches_github_in_namespace_mode() {
    let project = Project::with(
        r#"
steps:
  - run: |
      node -e 'fetch("https://api.github.com/user", {headers: {authorization: `token ${process.env.GH_TOKEN}`}})
        .then(answer => answer.json()).then(user => console.log(user.login))'
    expect: {equals: octocat}
"#,
    );
    if modes().contains(&"namespace") {
        project.run(&["--isolation", "namespace"]).exits(0);
    }
}

#[test]
fn auto_falls_back_to_the_proxy_where_namespaces_are_forbidden() {
    if !modes().contains(&"namespace") {
        return;
    }
    let project = Project::with("steps: [run: gh api user]");
    // The limit belongs to a user namespace of this test's own, and the machine's stays as it is.
    let forbid = r#"echo 0 > /proc/sys/user/max_net_namespaces && exec "$@""#;
    let confined = |mode| {
        let args = [
            "--user",
            "--map-root-user",
            "sh",
            "-c",
            forbid,
            "sh",
            env!("CARGO_BIN_EXE_soundstage"),
            "run",
            "--isolation",
            mode,
        ];
        project.finish(&mut project.command_of("unshare".as_ref(), &args))
    };
    let ran = confined("auto").exits(0);
    assert!(ran.stdout.contains("with proxy isolation"), "{}", ran.stdout);
    assert!(project.read("soundstage-out/environment.json").contains(r#""isolation": "proxy""#));
    assert!(confined("namespace").exits(2).stderr.contains("--isolation proxy"));
}

#[test]
fn an_ordinary_user_runs_cases_as_that_user() {
    let project = Project::with(
        r#"
github: {repos: {acme/app: {private: true}}}
workspace: acme/app
steps:
  - run: git commit --allow-empty -m Empty && git push && mkdir -p locked/in && chmod 500 locked
  - run: id -u
    expect: {equals: '${WHO}'}
"#,
    );
    let program = project.root().join("soundstage");
    let mut user = nix::unistd::getuid().as_raw();
    // A copy made in this process could still be open for writing in another test's child when it is run.
    assert!(
        Command::new("cp")
            .arg(env!("CARGO_BIN_EXE_soundstage"))
            .arg(&program)
            .status()
            .unwrap()
            .success()
    );
    if user == 0 {
        user = 65534;
        assert!(
            Command::new("chown")
                .args(["-R", "65534"])
                .arg(project.root())
                .status()
                .unwrap()
                .success()
        );
    }
    for mode in modes() {
        let mut command = project
            .command_of(&program, &["run", "--isolation", mode, "--var", &format!("WHO={user}")]);
        project.finish(command.uid(user)).exits(0);
        assert!(project.leftovers().is_empty());
    }
}

#[test]
fn a_private_tmp_hides_the_machines_and_keeps_what_the_case_needs() {
    let [home, tools, fixture, hidden] = [(); 4].map(|()| tempfile::tempdir_in("/tmp").unwrap());
    let project = Project::with(
        r#"
private_tmp: true
github: {repos: {acme/app: {from: '${FIXTURE}'}}}
workspace: acme/app
steps:
  - run: mkdir "$HIDDEN" && touch "$HIDDEN/made" && test -f "$SCENARIO_DIR/a.scenario.yaml"
  - run: test -f "$HIDDEN/made" && git pull --quiet && cat seeded && greet
    expect: {equals: seeded hello}
"#,
    );
    fs::write(fixture.path().join("seeded"), "seeded ").unwrap();
    // The program is reached through a link in /tmp itself, and reads a file beside its folder.
    fs::create_dir(tools.path().join("bin")).unwrap();
    fs::write(tools.path().join("word"), "hello").unwrap();
    let script = format!("#!/bin/sh\ncat {}/word\n", tools.path().display());
    fs::write(tools.path().join("bin/greet"), script).unwrap();
    fs::set_permissions(tools.path().join("bin/greet"), fs::Permissions::from_mode(0o755)).unwrap();
    let link = tempfile::Builder::new().make_in("/tmp", |at| symlink(tools.path(), at)).unwrap();
    symlink(link.path().join("bin/greet"), home.path().join("greet")).unwrap();

    let run = |mode| {
        let mut command = project.command(&["run", "--isolation", mode]);
        command.env("PATH", format!("{}:{}", home.path().display(), env::var("PATH").unwrap()));
        command.arg(format!("--var=FIXTURE={}", fixture.path().display()));
        project.finish(command.arg(format!("--var=HIDDEN={}", hidden.path().display())))
    };
    let ran = run("proxy").exits(3).because(&["`private_tmp` needs namespace isolation"]);
    assert_eq!(ran.cases("status"), ["skip"]);
    if modes().contains(&"namespace") {
        run("namespace").exits(0);
        assert!(!hidden.path().join("made").exists());
        assert!(tools.path().join("word").exists() && project.leftovers().is_empty());
        let scenario = project.read("a.scenario.yaml");
        project.write("a.scenario.yaml", &scenario.replace("tmp: true", "tmp: false"));
        run("namespace").exits(1).because(&["File exists"]);
        project.write("a.scenario.yaml", &scenario.replace("tmp: true", "tmp: yes"));
        assert!(run("namespace").exits(2).stderr.contains("`true` or `false`"));
    }
}
