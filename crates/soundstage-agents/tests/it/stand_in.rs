//! What the real agent does not do on demand, with a shell script in its place.

use serde_json::{Value, json};
use soundstage_agents::{Agent, Caller};
use soundstage_core::failure::Kind;
use soundstage_core::script::ToolRequest;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

use crate::stage::{Stage, say, shell, tool, write};

/// Leaves the model's address in `url` and the talking to the test, then runs what it finds in `end`.
const WAITING: &str =
    "echo $COPILOT_PROVIDER_BASE_URL >url; until [ -s end ]; do sleep 0.02; done; . ./end";

fn stand_in(body: &str) -> Stage {
    let stage = Stage::new("copilot");
    let version =
        "[ $1 != --version ] || { echo x >>\"$HOME/starts\"; echo 'Stand-in 1.2.3.'; exit; }";
    stage.put_program("bin/copilot", &format!("#!/bin/sh\n{version}\n{body}\n"));
    stage
}

async fn post(stage: &Stage, body: &Value) -> (u16, Value) {
    let url = stage.line_in("work/url").await;
    let mut stream = TcpStream::connect(url.split('/').nth(2).unwrap()).await.unwrap();
    let body = body.to_string();
    let head = "POST /v1/chat/completions HTTP/1.1\r\nhost: model\r\nconnection: close";
    let request = format!("{head}\r\ncontent-length: {}\r\n\r\n{body}", body.len());
    stream.write_all(request.as_bytes()).await.unwrap();
    let mut response = String::new();
    stream.read_to_string(&mut response).await.unwrap();
    let (head, body) = response.split_once("\r\n\r\n").unwrap();
    (head[9..12].parse().unwrap(), serde_json::from_str(body).unwrap())
}

fn request(messages: &[Value]) -> Value {
    json!({"model": "m", "messages": messages, "tools": [{"function": {"name": "bash"}}]})
}

#[tokio::test]
async fn the_model_follows_its_own_calls_and_does_not_take_the_agents_word() {
    let stage = stand_in(WAITING);
    let script = [say("Hello"), shell("touch done")];
    let (played, ()) = tokio::join!(stage.play(&script), async {
        let user = json!({"role": "user", "content": "Go."});
        let (status, aside) = post(&stage, &json!({"model": "m", "messages": [user]})).await;
        assert_eq!((status, &aside["choices"][0]["finish_reason"]), (200, &json!("stop")));
        assert_eq!(post(&stage, &json!({"messages": 1})).await.0, 400);

        let opening = request(std::slice::from_ref(&user));
        let (_, first) = post(&stage, &opening).await;
        let message = &first["choices"][0]["message"];
        assert_eq!(message["content"], "Hello");
        assert!(first["usage"]["total_tokens"].as_u64().unwrap() > 0);
        assert_eq!(post(&stage, &opening).await.1["choices"], first["choices"]);

        let id = &message["tool_calls"][0]["id"];
        let result =
            json!({"role": "tool", "tool_call_id": id, "content": [{"text": "All done!"}]});
        assert_eq!(post(&stage, &request(&[user, result])).await.0, 200);
        assert_eq!(post(&stage, &opening).await.0, 400);
        stage.put("work/end", "exit 0");
    });
    let failure = played.unwrap_err();
    assert_eq!((failure.kind, failure.seen.as_deref()), (Kind::Assertion, Some("All done!")));
    assert!(failure.message.starts_with("the agent did not run the `shell` item"));
}

#[tokio::test]
async fn stopping_early_fails_and_crashing_is_an_error() {
    for (code, kind) in [(0, Kind::Assertion), (3, Kind::Setup)] {
        let stage = stand_in(WAITING);
        let script = [shell("true")];
        let (played, ()) = tokio::join!(stage.play(&script), async {
            post(&stage, &request(&[])).await;
            stage.put("work/end", &format!("echo done; exit {code}"));
        });
        let failure = played.unwrap_err();
        assert_eq!(
            failure.message,
            format!("copilot exited with code {code} before the script's end")
        );
        assert_eq!((failure.kind, failure.seen.as_deref()), (kind, Some("done")));
    }
}

#[tokio::test]
async fn an_agent_that_never_asks_the_model_does_not_pass() {
    let failure = stand_in("echo sign in >&2").play(&[say("done")]).await.unwrap_err();
    assert_eq!(failure.message, "copilot exited with code 0 without asking the model what to do");
    assert_eq!((failure.kind, failure.seen.as_deref()), (Kind::Setup, Some("sign in")));

    let failure = stand_in("echo $$ >pid; sleep 600").time_out(&[say("done")]).await;
    assert_eq!(failure.message, "copilot timed out without asking the model what to do");
    assert_eq!(failure.kind, Kind::Timeout);
}

#[tokio::test]
async fn cases_that_share_a_cache_make_one_first_start() {
    let stage = stand_in("");
    let (one, two) = tokio::join!(stage.start(), stage.start());
    for agent in [one, two] {
        assert_eq!(agent.versions()[0].2.as_deref(), Some("1.2.3"));
    }
    assert_eq!(stage.read("home/starts"), "x\n");
}

#[tokio::test]
async fn a_missing_or_broken_agent_comes_with_an_install_hint() {
    let mut stage = Stage::new("copilot");
    let bash = soundstage_process::which("bash", &std::env::var_os("PATH").unwrap()).unwrap();
    std::os::unix::fs::symlink(bash, stage.path("bin/bash")).unwrap();
    stage.set("PATH", stage.path("bin"));
    for why in ["is not on PATH", "exited with code 1"] {
        let failure = Agent::start(stage.setup.clone(), &stage.limit).await.err().unwrap();
        assert_eq!(failure.kind, Kind::Setup);
        assert!(
            failure.message.contains(why) && failure.message.contains("npm install"),
            "{failure}"
        );
        stage.put_program("bin/copilot", "#!/bin/sh\nexit 1\n");
    }
}

#[tokio::test]
async fn a_tool_must_be_called_and_its_result_passed_back() {
    let mut stage = stand_in(WAITING);
    let tap = stage.add_server().await;
    let args = json!({"message": "hello"});
    let script = [tool("all-in_1.echo", args.clone())];
    let (server, tool) = ("all-in_1".to_owned(), "echo".to_owned());
    let echo = ToolRequest { server, tool, args: args.as_object().unwrap().clone() };
    for (calls, report, message) in [
        (false, "Echo: hello", "the agent did not call `all-in_1.echo`"),
        (true, "Echo: done", "the agent did not pass the result of `all-in_1.echo` back"),
    ] {
        let (played, ()) = tokio::join!(stage.play(&script), async {
            let mut body = request(&[]);
            body["tools"][0]["function"]["name"] = json!("all-in_1-echo");
            let (_, first) = post(&stage, &body).await;
            if calls {
                tap.call(&echo, Caller::Agent, &stage.limit).await.unwrap();
            }
            let id = &first["choices"][0]["message"]["tool_calls"][0]["id"];
            body["messages"] = json!([{"role": "tool", "tool_call_id": id, "content": report}]);
            post(&stage, &body).await;
            stage.put("work/end", "rm url end");
        });
        let failure = played.unwrap_err();
        assert!(failure.message.starts_with(message), "{failure}");
        assert_eq!((failure.kind, failure.seen.as_deref()), (Kind::Assertion, Some(report)));
    }
    stage.put("work/end", "echo $$ >pid; sleep 600");
    let failure = stage.time_out(&script).await;
    assert!(failure.message.contains("; the agent was silent"), "{failure}");
    tap.end().await;
}

#[tokio::test]
async fn an_unknown_agents_tools_are_chosen_by_their_names_and_schemas() {
    let mut stage = Stage::new("command");
    stage.setup.command = Some(WAITING.replace("COPILOT_PROVIDER", "OPENAI"));
    let offer = |name: &str, properties: Value, required: &[&str]| {
        let parameters = json!({"properties": properties, "required": required});
        json!({"function": {"name": name, "parameters": parameters}})
    };
    let mode = json!({"enum": ["replace", "append"]});
    let saver = offer("SaveFile", json!({"file": {}, "text": {}, "mode": mode}), &["mode"]);
    let words = json!({"cmd": {"type": "array"}, "ask": {"type": "boolean"}});
    let runner = offer("local_shell", words, &["cmd", "ask"]);
    let decoy = offer("stop_shell", json!({"id": {}}), &[]);
    let first_call = async |tools: &[&Value]| {
        let script = [write("file", "text")];
        let (_, call) = tokio::join!(stage.play(&script), async {
            let body = json!({"model": "m", "messages": [], "tools": tools});
            let (_, answer) = post(&stage, &body).await;
            stage.put("work/end", "rm url end");
            answer["choices"][0]["message"].clone()
        });
        let Some(arguments) = call["tool_calls"][0]["function"]["arguments"].as_str() else {
            return call["content"].clone();
        };
        serde_json::from_str(arguments).unwrap()
    };
    let saved = json!({"file": stage.path("work/file"), "text": "text", "mode": "replace"});
    assert_eq!(first_call(&[&decoy, &runner, &saver]).await, saved);
    let run = first_call(&[&decoy, &runner]).await;
    assert_eq!((&run["cmd"][1], &run["ask"]), (&json!("-c"), &json!(false)));
    let refusal = first_call(&[&decoy]).await;
    assert!(refusal.as_str().unwrap().contains("does not offer a tool that"), "{refusal}");
}
