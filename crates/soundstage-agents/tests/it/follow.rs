//! Following a guide: what carries over, and which line is blamed.

use soundstage_core::failure::Kind;

use crate::stage::{LINE, Stage, captured, follow, line, say};

async fn output(blocks: &[&str]) -> String {
    let stage = Stage::new("builtin");
    stage.play(&[captured(stage.guide(blocks)), say("${OUT}")]).await.unwrap().message
}

#[tokio::test]
async fn state_carries_from_block_to_block() {
    let first = "mkdir -p 'a b'/c\ncd 'a b'\npushd c >/dev/null\nplain=$'x\\ny'\n\
                 export shared=1\nlist=(p 'q r')\ngreet() { echo \"hi $1\"; }\nunset HOME\nIFS=:\necho one";
    let second = "echo \"${PWD##*/} $plain ${list[1]} ${HOME-gone} [$unset]\"\ngreet you\n\
                  sh -c 'echo $shared ${plain-private}'\npopd >/dev/null\necho \"${PWD##*/}\"";
    assert_eq!(output(&[first, second]).await, "one\nc x\ny q r gone []\nhi you\n1 private\na b\n");
}

#[tokio::test]
async fn exit_0_ends_only_its_block() {
    let blocks =
        ["trap 'echo bye' EXIT\nkept=yes\nexit 0\necho never", "exec echo $kept", "echo $kept"];
    assert_eq!(output(&blocks).await, "bye\nyes\nyes\n");
}

#[tokio::test]
async fn the_wrapper_does_not_show() {
    let block = "mkdir d && cd $_\necho ${PWD##*/}\necho a >/dev/stdout\nset +e\nfalse | true\n\
                 echo $? ${PIPESTATUS[0]}\nread -r x || echo no input\nset -uC\nsleep 600 &\necho end";
    assert_eq!(output(&[block, "echo next"]).await, "d\na\n1 1\nno input\nend\nnext\n");
}

#[tokio::test]
async fn a_removed_folder_is_not_replaced_by_the_working_folder() {
    let blocks = ["touch precious\nmkdir d\ncd d\nrmdir ../d", "test -e precious || echo safe"];
    assert_eq!(output(&blocks).await, "safe\n");
}

#[tokio::test]
async fn a_question_or_a_fallback_may_fail() {
    let block = "[ -f no ] && echo no\ntrue | true && echo one\ngti 2>/dev/null && echo no || echo two\n\
                 f() {\n  false && echo no\n}\nif f; then :; fi\nset +e\nfalse && echo no\necho three\nexec bash";
    assert_eq!(output(&[block]).await, "one\ntwo\nthree\n");
}

#[tokio::test]
async fn the_failing_command_is_named() {
    let stage = Stage::new("builtin");
    for (block, at, message) in [
        ("true\nfalse\ntouch never", 3, "`false` exited with code 1"),
        ("true\nls \\\n  /no/such \\\n  /file | cat\ntrue", 3, "`ls /no/such /file | cat` exited"),
        ("true\ntest 'a\nb' = c\ntrue", 3, "`test 'a b' = c`"),
        ("true\ngrep x <<E\nit's\nE\ntrue", 3, "`grep x <<E it's E`"),
        ("f() {\n  true\n  false\n}\nf", 4, "`false`"),
        ("f() {\n  true\n}\ntest \"$(f)\"\ntrue", 5, "`test \"$(f)\"`"),
        ("(\n  true\n  false\n  true\n)\ntrue", 4, "`false`"),
        ("(\n  exit 4\n)\ntrue", 3, "`exit 4` exited with code 4"),
        ("true\nx=$(\n  false\n)\ntrue", 3, "`x=$( false )`"),
        ("for x in 1; do\n  false\n  true\ndone", 3, "`false`"),
        ("true &&\n  false\ntrue", 3, "`false`"),
        ("true\nfalse && true", 3, "`false && true`"),
        ("true\ncd nowhere && make\ntouch never", 3, "`cd nowhere && make` exited with code 1"),
        ("true &&\n  ls nowhere &&\n  true\ntouch never", 3, "`ls nowhere"),
        ("true\nexec bash -l\ntouch never", 3, "`exec bash -l` replaces the shell"),
        ("true\ncat <<E\n  E\ntouch never", 3, "`cat <<E"),
        ("f() {\n  true\n}\ntrap f EXIT\nexit 3", 6, "`exit 3` exited with code 3"),
        ("f() {\n  true\n}\ntrap f EXIT\nfalse", 6, "`false`"),
        ("set +e\nfalse\nexit 1", 4, "`exit 1`"),
        ("trap 'true' ERR\nfalse\ntrue", 3, "`false`"),
        ("true\necho <your name>\ntrue", 3, "`echo <your name>` exited with code 2"),
        ("true\necho 'open\ntrue", 3, "`echo 'open true`"),
    ] {
        let failure = stage.play(&[stage.guide(&[block, "touch never"])]).await.unwrap_err();
        assert_eq!((failure.kind, line(&failure)), (Kind::Assertion, at), "{block}\n{failure}");
        assert!(failure.message.starts_with(message), "{block}\n{failure}");
    }
    assert!(!stage.path("work/never").exists());
}

#[tokio::test]
async fn a_missing_command_is_not_found_and_bash_names_the_guide() {
    let stage = Stage::new("builtin");
    stage.put(
        "g.md",
        "```sh\nf() { gti status; }\n```\r\n```console\r\n$ true\r\nout\r\n$ gti\r\n```",
    );
    let failure = stage.play(&[follow("g.md")]).await.unwrap_err();
    assert_eq!((failure.kind, line(&failure)), (Kind::NotFound, 7));
    assert_eq!(failure.message, "`gti` exited with code 127, in the block that starts at line 5");
    assert!(failure.seen.unwrap().ends_with("g.md: line 7: gti: command not found"));
}

#[tokio::test]
async fn a_function_of_an_earlier_block_fails_at_its_call() {
    let stage = Stage::new("builtin");
    let failure =
        stage.play(&[stage.guide(&["f() { false; }", "true\nf\ntrue"])]).await.unwrap_err();
    assert_eq!(line(&failure), 7, "{failure}");
}

#[tokio::test]
async fn a_guide_that_cannot_be_followed_is_an_error() {
    let stage = Stage::new("builtin");
    stage.put("empty.md", "# Nothing\n");
    for (file, message) in [("empty.md", "has no block to run"), ("none.md", "cannot read")] {
        let failure = stage.play(&[follow(file)]).await.unwrap_err();
        assert_eq!((failure.kind, line(&failure)), (Kind::Setup, LINE));
        assert!(failure.message.contains(message), "{failure}");
    }
}

#[tokio::test]
async fn a_timeout_names_the_running_command_and_ends_it() {
    let mut stage = Stage::new("builtin");
    let guide = stage.guide(&["true\nsh -c 'echo $$ >pid; exec sleep 600'\ntrue"]);
    let failure = stage.time_out(&[guide]).await;
    assert_eq!((failure.kind, line(&failure)), (Kind::Timeout, 3));
    assert!(failure.message.contains("sleep 600'` timed out"), "{failure}");
}
