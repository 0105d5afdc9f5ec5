//! The `shell`, `write` and `say` items, played by the builtin driver.

use soundstage_agents::Agent;
use soundstage_core::failure::{Failure, Kind};

use crate::stage::{LINE, Stage, captured, is_alive, line, say, shell, write};

#[tokio::test]
async fn captures_reach_the_shell_as_text() {
    let stage = Stage::new("builtin");
    let text = "it's $(touch ran) `x` \"${WHO}\"\n";
    let script = [
        say("First"),
        write("a/b/${WHO}", text),
        captured(shell("cat a/b/world")),
        shell("printenv OUT >copy"),
        say("one"),
        say("two"),
    ];
    assert_eq!(stage.play(&script).await.unwrap().message, "one\ntwo");
    assert_eq!(stage.read("work/copy"), "it's $(touch ran) `x` \"world\"\n\n");
    assert!(!stage.path("work/ran").exists());
    assert_eq!(stage.transcript("message", "text"), ["First", "one\ntwo"]);
    assert_eq!(stage.transcript("tool_call", "name"), ["write", "shell", "shell"]);
}

#[tokio::test]
async fn each_shell_item_starts_afresh_and_refuses_an_unset_variable() {
    let stage = Stage::new("builtin");
    let script = [shell("x=1; cd /"), shell("touch here\necho $x\ntrue")];
    let failure = stage.play(&script).await.unwrap_err();
    assert_eq!(line(&failure), LINE + 1, "{failure}");
    assert_eq!(failure.seen.unwrap().as_ref(), "s.yaml: line 11: x: unbound variable");
    assert!(stage.path("work/here").exists());
}

#[tokio::test]
async fn a_write_that_cannot_be_done_fails() {
    let stage = Stage::new("builtin");
    let failure = stage.play(&[shell("mkdir d"), write("d", "")]).await.unwrap_err();
    assert_eq!(failure.message, "the agent did not write the script's text to `d`");
}

#[tokio::test]
async fn cancelling_ends_the_command() {
    let stage = Stage::new("builtin");
    let script = [shell("echo $$ >pid; sleep 600")];
    let (played, pid) = tokio::join!(stage.play(&script), async {
        let pid = stage.line_in("work/pid").await;
        stage.cancel.cancel();
        pid
    });
    assert_eq!(played, Err(Failure::setup("interrupted")));
    assert!(!is_alive(&pid));
}

#[tokio::test]
async fn an_unknown_driver_is_an_error() {
    let stage = Stage::new("copilto");
    let failure = Agent::start(stage.setup.clone(), &stage.limit).await.err().unwrap();
    assert_eq!(failure.kind, Kind::Setup);
    assert!(failure.message.ends_with("did you mean `copilot`?"));
}
