//! The real Copilot CLI, offline. Each turn takes seconds, so each checks several things.

use std::path::Path;

use soundstage_core::failure::Kind;

use crate::stage::{Stage, captured, line, say, shell, write};

const TOKEN: &str = "ghs_0123456789abcdefghijklmnopqrstuvwxyz";

fn stage() -> Stage {
    let mut stage = Stage::new("copilot");
    stage.setup.cache = Path::new(env!("CARGO_TARGET_TMPDIR")).join("agents");
    stage
}

#[tokio::test]
async fn it_plays_a_script_with_its_own_tools_in_our_environment() {
    let mut stage = stage();
    stage.put(
        "gitconfig",
        "[credential]\nhelper = \"!f() { echo username=x; echo password=$GH_TOKEN; }; f\"\n",
    );
    stage.put_program("work/old.sh", "");
    stage.put_program("bin/ls", "#!/bin/sh\necho ours\n");
    stage.set("GIT_CONFIG_SYSTEM", stage.path("gitconfig"));
    stage.set("GH_TOKEN", TOKEN);
    stage.set("HTTPS_PROXY", "http://127.0.0.1:9");
    stage.put("ca.pem", &rcgen::generate_simple_self_signed([]).unwrap().cert.pem());
    stage.set("GIT_SSL_CAINFO", stage.path("ca.pem"));
    stage.set("SSL_CERT_FILE", stage.path("ca.pem"));
    let guide = stage.guide(&[
        "mkdir sub\ncd sub\nname=$COPILOT_CLI\nls\necho $HTTPS_PROXY ${GIT_SSL_CAINFO##*/} ${SSL_CERT_FILE##*/}",
        "git credential fill <<E | grep password\nurl=https://github.com\nE\necho ${PWD##*/} $name",
    ]);
    let script = [
        say("Starting"),
        captured(guide),
        shell("printf %s \"$OUT\" >out; seq 100000"),
        write("a/b/new", "é\r\n${WHO} $& "),
        write("old.sh", "echo $& $1\r\n\n"),
        write("old.sh", "echo $& $1 \n\n"),
        write("out2", ""),
        write("out2", ""),
        say("Hello, ${WHO}"),
    ];
    let prompt = format!("--help {}", "long ".repeat(40_000));
    let mut agent = stage.start().await;
    let reply = stage.turn(&mut agent, "main", &prompt, &script).await.unwrap();
    assert_eq!(reply.message, "Hello, world");
    let expected = format!("ours\nhttp://127.0.0.1:9 ca.pem ca.pem\npassword={TOKEN}\nsub 1\n");
    assert_eq!(stage.read("work/out"), expected);
    assert_eq!(stage.read("work/a/b/new"), "é\r\nworld $& ");
    assert!(
        std::process::Command::new("test")
            .arg("-x")
            .arg(stage.path("work/old.sh"))
            .status()
            .unwrap()
            .success()
    );
    let events = stage.read("evidence/agent.stdout");
    assert!(events.contains(prompt.trim_end()) && events.contains("git credential fill"));
    assert!(agent.versions()[0].2.as_ref().unwrap().starts_with("1."));
}

#[tokio::test]
async fn sessions_resume_by_name_even_after_a_failure() {
    let stage = stage();
    let mut agent = stage.start().await;
    let note = || shell("echo $COPILOT_AGENT_SESSION_ID >>ids");
    let broken = [note(), stage.guide(&["true", "true\ngti status", "touch never"])];
    let failure = stage.turn(&mut agent, "main", "One.", &broken).await.unwrap_err();
    assert_eq!((failure.kind, line(&failure)), (Kind::NotFound, 7), "{failure}");
    for session in ["other", "main"] {
        assert_eq!(stage.turn(&mut agent, session, "Two.", &[note()]).await.unwrap().message, "");
    }
    let ids = stage.read("work/ids");
    let ids: Vec<&str> = ids.lines().collect();
    assert!(ids[0] == ids[2] && ids[0] != ids[1], "{ids:?}");
    assert!(!stage.path("work/never").exists());
}

#[tokio::test]
async fn its_permission_rules_see_the_real_command() {
    let mut stage = stage();
    stage.setup.args = vec!["--deny-tool=shell(touch)".to_owned()];
    let failure = stage.play(&[shell("true"), stage.guide(&["touch file"])]).await.unwrap_err();
    assert_eq!(failure.message, "the agent did not run the block that starts at line 2");
    assert!(failure.seen.unwrap().contains("denied"));
    assert!(!stage.path("work/file").exists());
}

#[tokio::test]
async fn a_command_may_outlast_its_first_wait() {
    let stage = stage();
    let reply = stage.play(&[captured(shell("sleep 32; printf late")), say("${OUT}")]).await;
    assert_eq!(reply.unwrap().message, "late");
    assert_eq!(stage.transcript("tool_call", "name")[..2], ["bash", "read_bash"]);
}

#[tokio::test]
async fn a_background_job_lives_on_until_a_timeout_ends_the_whole_tree() {
    let mut stage = stage();
    let guide =
        stage.guide(&["sleep 600 &\njob=$!", "ps -p $job\nsh -c \"echo $job >pid; sleep 600\""]);
    let failure = stage.time_out(&[guide]).await;
    assert_eq!((failure.kind, line(&failure)), (Kind::Timeout, 8), "{failure}");
}
