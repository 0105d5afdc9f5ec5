use std::fs;
use std::io::{BufRead, BufReader, Read};
use std::net::{TcpListener, TcpStream};

use nix::sys::signal::Signal;
use serde_json::Value;

use crate::support::{Project, Ran, modes, outside_server, send};

const WORLD: &str =
    "users: [ann, bob]\nrepos: {ann/app: {private: true, collaborators: {bob: write}}}";

fn project() -> Project {
    let project = Project::new();
    project.write("world.yaml", WORLD);
    project
}

fn exec(project: &Project, flags: &[&str], script: &str) -> Ran {
    project.finish(
        project
            .command(&["exec", "--world", "world.yaml"])
            .args(flags)
            .args(["--", "bash", "-ec", script]),
    )
}

#[test]
fn exec_runs_gh_and_git_as_a_user_and_passes_the_exit_code_on() {
    let script =
        "cd \"$(mktemp -d -p .)\"; gh repo clone ann/app .; git commit --allow-empty -m x; git push
        gh api /user/codespaces || true; gh issue create -t Title -b Body; exit 42";
    for mode in modes() {
        let project = project();
        let ran =
            exec(&project, &["--isolation", mode, "--as", "bob", "--audit", "audit.jsonl"], script)
                .exits(42);
        assert!(ran.stdout.ends_with("https://github.com/ann/app/issues/1\n"), "{}", ran.stdout);
        assert!(
            ran.stderr.ends_with("local GitHub: codespaces/list-for-authenticated-user\n"),
            "{}",
            ran.stderr
        );
        let audit: Vec<Value> = project
            .read("audit.jsonl")
            .lines()
            .map(|line| serde_json::from_str(line).unwrap())
            .collect();
        let writes: Vec<_> = audit
            .iter()
            .filter(|call| call["write"] == true)
            .map(|call| [&call["actor"], &call["operation"]])
            .collect();
        assert_eq!(writes, [["bob", "git/push"], ["bob", "issues/create"]]);
        assert!(project.leftovers().is_empty());
    }
}

#[test]
fn exec_keeps_the_callers_variables_and_input_but_not_their_github() {
    let project = project();
    fs::write(
        project.root().join(".gitconfig"),
        "[url \"ssh://callers/\"]\ninsteadOf = https://github.com/\n",
    )
    .unwrap();
    fs::create_dir_all(project.root().join(".cache/tool")).unwrap();
    project.write("input", "typed");
    let script = r#"echo "$KEPT $(cat)"; test -d "$XDG_CACHE_HOME/tool"; env > env; git ls-remote https://github.com/ann/app > /dev/null
        gh api user --cache 1h > /dev/null; gh alias set x api; git config --global user.name Changed"#;
    let mut command = project.command(&["exec", "--world", "world.yaml", "bash", "-ec", script]);
    for name in [
        "GH_TOKEN",
        "GITHUB_TOKEN",
        "GH_ENTERPRISE_TOKEN",
        "GH_HOST",
        "ALL_PROXY",
        "SOUNDSTAGE_CONTROL_TOKEN",
    ] {
        command.env(name, "callers");
    }
    let ran = project
        .finish(command.env("KEPT", "kept").stdin(fs::File::open(project.path("input")).unwrap()))
        .exits(0);
    assert_eq!(ran.stdout, "kept typed\n");
    let env = project.read("env");
    assert!(!env.contains("callers") && !env.contains("CONTROL_TOKEN"), "{env}");
    assert!(
        [".config", ".local", ".cache/gh"].iter().all(|name| !project.root().join(name).exists())
    );
    assert!(project.root().join(".cache/tool").exists());
    assert!(!fs::read_to_string(project.root().join(".gitconfig")).unwrap().contains("Changed"));
}

#[test]
fn exec_reaches_only_allowed_hosts() {
    let (project, port) = (project(), outside_server());
    let script =
        format!("curl -sS --fail --noproxy '' --proxy \"$HTTPS_PROXY\" http://localhost:{port}/");
    for mode in modes() {
        assert_eq!(
            exec(&project, &["--isolation", mode, "--allow", "localhost"], &script).exits(0).stdout,
            "outside"
        );
        let refused =
            exec(&project, &["--isolation", mode, "--allow", "other.test"], &script).exits(22);
        assert!(refused.stderr.contains("--allow: localhost"), "{}", refused.stderr);
    }
}

#[test]
fn exec_passes_a_signal_on_and_leaves_no_process() {
    let script =
        "exec 3> held; (setsid sleep 600 &); trap 'exit 9' TERM; echo >&3; sleep 600 & wait";
    for mode in modes() {
        let project = project();
        let mut pipe = project.pipe("held");
        let child = project
            .command(&["exec", "--isolation", mode, "--", "bash", "-c", script])
            .spawn()
            .unwrap();
        pipe.await_line();
        send(&child, Signal::SIGTERM);
        project.wait(child).exits(9);
        assert!(!pipe.drain().0 && project.leftovers().is_empty());
    }
}

#[test]
fn a_user_called_gh_does_not_take_the_actors_token() {
    let project = project();
    project.write("gh.yaml", "users: [gh, ann]");
    let args = ["exec", "--world", "gh.yaml", "--as", "ann", "gh", "api", "user", "-q", ".login"];
    assert_eq!(project.finish(&mut project.command(&args)).exits(0).stdout, "ann\n");
}

#[test]
fn bad_input_starts_nothing() {
    let project = project();
    project.write("bad.yaml", "repos:\n  ann/app: {privat: true}");
    project.write("mine.env", "export MINE=1");
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = taken.local_addr().unwrap().port().to_string();
    for (args, words) in [
        (&["exec", "--world", "bad.yaml", "touch", "started"][..], "bad.yaml:2"),
        (
            &["exec", "--world", "world.yaml", "--as", "bop", "touch", "started"],
            "did you mean `bob`?",
        ),
        (&["exec", "--audit", "no/folder", "touch", "started"], "no/folder"),
        (&["exec", "--allow", "https://example.com", "touch", "started"], "is not a host"),
        (&["serve", "--port", &port], "cannot listen on port"),
        (&["serve", "--env-file", "mine.env"], "in the way"),
    ] {
        let ran = project.finish(&mut project.command(args)).exits(2);
        assert!(ran.stderr.contains(words), "{}", ran.stderr);
    }
    project.finish(&mut project.command(&["exec", "no-such-program"])).exits(127);
    assert!(!project.path("started").exists() && project.leftovers().is_empty());
    assert_eq!(project.read("mine.env"), "export MINE=1");
}

#[test]
fn the_control_api_takes_only_its_own_token() {
    let script = r#"
        call() { curl -s -o answer -w '%{http_code} ' -X "$1" -H "Authorization: Bearer $3" "$GITHUB_API_URL/_soundstage/$2"; }
        call GET state "$GH_TOKEN"; call POST reset ""; call GET state "${SOUNDSTAGE_CONTROL_TOKEN-}"
        call GET reset "${SOUNDSTAGE_CONTROL_TOKEN-}"; call GET ../user "${SOUNDSTAGE_CONTROL_TOKEN-}""#;
    assert_eq!(exec(&project(), &[], script).exits(0).stdout, "401 401 401 401 401 ");
    assert_eq!(
        exec(&project(), &["--control-token"], script).exits(0).stdout,
        "401 401 200 405 401 "
    );
}

#[test]
fn exec_lists_the_faults_that_never_fired() {
    let script = r#"
        fault() { curl -sf -H "Authorization: Bearer $SOUNDSTAGE_CONTROL_TOKEN" -d "$1" "$SOUNDSTAGE_CONTROL_URL/faults"; }
        fault '{"operation": "pulls/merge", "status": 405}' && fault '{"status": 502}' && ! gh api user --silent"#;
    let said = exec(&project(), &["--control-token"], script).exits(0).stderr;
    let (_, unfired) = said.split_once("faults that never fired: ").unwrap();
    assert!(unfired.contains("pulls/merge") && !unfired.contains("502"), "{said}");
}

#[test]
fn serve_runs_until_a_signal_and_can_be_reset() {
    let project = project();
    let mut server = project
        .command(&["serve", "--world", "world.yaml", "--env-file", "it's.env"])
        .spawn()
        .unwrap();
    let mut line = String::new();
    BufReader::new(server.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
    let address = line.trim().strip_prefix("# Listening on http://").unwrap();
    assert!(address.starts_with("127.0.0.1:"));
    assert!(
        TcpStream::connect(address.replace("127.0.0.1", "127.0.0.2")).is_err(),
        "it listens on other addresses"
    );
    let second =
        project.finish(&mut project.command(&["serve", "--env-file", "it's.env"])).exits(2);
    assert!(second.stderr.contains("another server is using"), "{}", second.stderr);

    let script = r#". ./*.env
        control() { curl -sf -H "Authorization: Bearer $SOUNDSTAGE_CONTROL_TOKEN" "$SOUNDSTAGE_CONTROL_URL/$@"; }
        git clone -q https://github.com/ann/app; gh api repos/ann/app/issues -f title=One --silent
        control state > before; control 'audit?since=1' > audit; control reset -X POST
        control state > after; control audit; gh api user --jq .login"#;
    assert_eq!(
        project.finish(&mut project.command_of("sh".as_ref(), &["-ec", script])).exits(0).stdout,
        "[]ann\n"
    );
    let read = |name| serde_json::from_str::<Value>(&project.read(name)).unwrap();
    assert_eq!(read("before")["repos"]["ann/app"]["issues"][0]["title"], "One");
    assert_eq!(read("audit")[0]["operation"], "issues/create");
    assert_eq!(read("after")["repos"]["ann/app"]["issues"], serde_json::json!([]));

    let mut connection = TcpStream::connect(address).unwrap();
    send(&server, Signal::SIGINT);
    project.wait(server).exits(130);
    assert_eq!(connection.read(&mut [0]).unwrap_or_default(), 0);
    assert!(!project.path("it's.env").exists() && project.leftovers().is_empty());
}
