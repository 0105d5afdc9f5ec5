use std::net::TcpListener;

use crate::support::{Project, modes, run};

/// Answers 503 twice, then 200.
const SERVER: &str = "
let calls = 0;
require('http').createServer((request, response) => {
  response.statusCode = ++calls > 2 ? 200 : 503;
  response.end(String(calls));
}).listen(process.argv[2], '127.0.0.1');
";

#[test]
fn steps_wait_for_each_kind_of_readiness() {
    let project = Project::with(
        r#"
services:
  by-http:
    run: node "$SCENARIO_DIR/server.js" "$BY_HTTP_PORT"
    ready: {http: 'http://127.0.0.1:${BY_HTTP_PORT}/health'}
    version: echo 1.2.3
  by-tcp:
    run: node "$SCENARIO_DIR/server.js" "$BY_TCP_PORT"
    ready: {tcp: '${BY_TCP_PORT}'}
  by-log:
    run: echo starting; touch "$BY_LOG_DIR/up"; echo listening >&2; exec sleep 600
    ready: {log: ^listen}
steps:
  - run: curl -s "127.0.0.1:$BY_HTTP_PORT" "127.0.0.1:$BY_TCP_PORT"
    expect: {equals: 41}
  - file: ${BY_LOG_DIR}/up
"#,
    );
    project.write("server.js", SERVER);
    for mode in modes() {
        project.run(&["--isolation", mode]).exits(0);
        assert!(project.read("soundstage-out/environment.json").contains(r#""by-http": "1.2.3""#));
        assert_eq!(
            project.read("soundstage-out/evidence/a/1/services/by-log.log"),
            "starting\nlistening\n"
        );
    }
}

#[test]
fn a_fixed_port_that_is_taken_is_refused() {
    let squatter = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = squatter.local_addr().unwrap().port();
    let project = Project::with(&format!(
        "services: {{web: {{run: touch \"$SCENARIO_DIR/started\"; sleep 600, port: {port}, ready: {{tcp: {port}}}}}}}\nsteps: [run: 'true']"
    ));
    project
        .run(&["--isolation", "proxy"])
        .exits(3)
        .because(&[&format!("port {port}, which is already in use")]);
    assert!(!project.path("started").exists());
}

#[test]
fn another_process_answering_does_not_make_a_service_ready() {
    let project = Project::with(
        r#"
timeout: 3s
services:
  impostor:
    run: until [ -e go ]; do sleep 0.01; done; node "$SCENARIO_DIR/server.js" "$WEB_PORT"
  web:
    run: touch go; exec sleep 600
    ready: {tcp: '${WEB_PORT}'}
steps: [run: 'true']
"#,
    );
    project.write("server.js", SERVER);
    project.run(&[]).exits(3).because(&["the service web never got ready"]);
}

#[test]
fn a_failed_start_is_an_error_with_the_log_and_its_children_are_ended() {
    let project = Project::with(
        r#"
services:
  web:
    run: exec 3> "$SCENARIO_DIR/held"; setsid sleep 600 & echo no database >&2; exit 4
    ready: {tcp: '${WEB_PORT}'}
steps: [run: 'true']
teardown: [run: echo torn down > "$SCENARIO_DIR/held"]
"#,
    );
    let mut pipe = project.pipe("held");
    project
        .run(&["--isolation", "proxy"])
        .exits(3)
        .because(&["exited with code 4 before it was ready", "no database"]);
    assert_eq!(pipe.drain(), (false, "torn down\n".to_owned()));
}

#[test]
fn a_death_in_mid_case_ends_the_step_and_shows_the_last_lines() {
    let ran = run(r#"
services:
  bot:
    run: mkfifo poison; echo ready; cat poison; exit 5
    ready: {log: ready}
steps:
  - run: echo out of memory > poison; sleep 600
"#)
    .exits(3)
    .because(&["the service bot exited with code 5", "out of memory"]);
    assert_eq!(ran.steps("kind"), ["setup"]);
}

#[test]
fn a_death_that_the_last_step_causes_is_not_missed() {
    run(r#"
services:
  bot:
    run: mkfifo poison; echo ready; read -r < poison; for _ in {1..20000}; do :; done; echo gave up; exit 5
    ready: {log: ready}
steps: [run: echo > poison]
"#)
    .exits(3)
    .because(&["the service bot exited with code 5", "gave up"]);
}

#[test]
fn a_service_has_a_token_only_if_its_env_names_one() {
    run(r#"
github: {users: [ann, bob], repos: {ann/app: {private: true, collaborators: {bob: read}}}}
services:
  bare:
    run: git ls-remote https://github.com/ann/app.git || echo refused; exec sleep 600
    ready: {log: refused}
  trusted:
    env: {GH_TOKEN: '${BOB_TOKEN}'}
    run: git ls-remote https://github.com/ann/app.git; exec sleep 600
    ready: {log: refs/heads/main}
steps:
  - audit: all
    expect: {jq: '(map(select(.status == 200) | [.actor, .source]) | unique) == [["bob", "service"]]'}
"#)
    .exits(0);
}
