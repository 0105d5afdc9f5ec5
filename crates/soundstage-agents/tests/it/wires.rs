//! What the real agents leave untried: answers that are not streamed, side routes and errors.

use std::path::PathBuf;

use http_body_util::BodyExt;
use serde_json::{Value, json};
use soundstage_agents::outside::{Loopback, Outside};
use soundstage_agents::{ServedModel, ServedScript};
use soundstage_core::variables::Variables;

use crate::stage::{Stage, say, shell};

async fn serve(stage: &Stage) -> ServedModel {
    let mut model = ServedModel::bind("m").await.unwrap();
    let script = ServedScript {
        script: vec![say("Hi"), shell("true")],
        variables: Variables::default(),
        env: stage.setup.env.clone(),
        scenario_folder: PathBuf::new(),
        folder: stage.path("scratch"),
        evidence: stage.path("evidence"),
    };
    model.serve(script).unwrap();
    model
}

async fn post(model: &ServedModel, path: &str, body: &Value) -> (u16, Value) {
    let request = http::Request::post(format!("{}{path}", model.url()));
    let response = Loopback.send(request.body(body.to_string().into()).unwrap()).await.unwrap();
    let status = response.status().as_u16();
    let body = response.into_body().collect().await.unwrap().to_bytes();
    (status, serde_json::from_slice(&body).unwrap())
}

#[tokio::test]
async fn each_wire_answers_whole_and_refuses_in_its_own_words() {
    let stage = Stage::new("builtin");
    let model = serve(&stage).await;
    let schema = json!({"type": "object", "properties": {"command": {"type": "string"}}});
    let tool = json!({"type": "function", "name": "run_command", "parameters": schema, "input_schema": schema});
    let gemini = json!({"contents": [], "tools": [{"functionDeclarations": [tool]}]});
    let openai = ("/error/type", "invalid_request_error");
    for (path, request, [text, name, tokens], (place, kind)) in [
        (
            "/v1/chat/completions",
            json!({"messages": [], "tools": [{"function": tool}]}),
            [
                "/choices/0/message/content",
                "/choices/0/message/tool_calls/0/function/name",
                "/usage/prompt_tokens",
            ],
            openai,
        ),
        (
            "/responses",
            json!({"input": "Go", "tools": [tool]}),
            ["/output/0/content/0/text", "/output/1/name", "/usage/input_tokens"],
            openai,
        ),
        (
            "/v1/messages?beta=true",
            json!({"messages": [], "tools": [tool]}),
            ["/content/0/text", "/content/1/name", "/usage/input_tokens"],
            ("/type", "error"),
        ),
        (
            "/v1beta/models/m:generateContent",
            gemini,
            [
                "/candidates/0/content/parts/0/text",
                "/candidates/0/content/parts/1/functionCall/name",
                "/usageMetadata/promptTokenCount",
            ],
            ("/error/status", "INVALID_ARGUMENT"),
        ),
    ] {
        let (status, answer) = post(&model, path, &request).await;
        let at = |pointer| answer.pointer(pointer).cloned().unwrap_or_default();
        let estimate = request.to_string().len().div_ceil(4);
        assert_eq!(
            (status, json!([at(text), at(name), at(tokens)])),
            (200, json!(["Hi", "run_command", estimate])),
            "{answer}"
        );
        let (status, error) = post(&model, path, &json!({})).await;
        assert_eq!((status, error.pointer(place)), (400, Some(&json!(kind))), "{error}");
    }
}

#[tokio::test]
async fn side_requests_are_answered_outside_the_script() {
    let stage = Stage::new("builtin");
    let mut model = serve(&stage).await;
    for (path, key) in [
        ("/v1/messages/count_tokens", "input_tokens"),
        ("/v1/responses/input_tokens", "input_tokens"),
        ("/v1beta/models/m:countTokens", "totalTokens"),
    ] {
        assert_eq!(post(&model, path, &json!("0123456789")).await.1[key], 3, "{path}");
    }
    let shape = json!({"type": "OBJECT", "properties": {"model": {"enum": ["flash", "pro"]}}});
    let routing = json!({"contents": [], "generationConfig": {"responseJsonSchema": shape}});
    let (_, answer) = post(&model, "/v1beta/models/m:streamGenerateContent", &routing).await;
    assert_eq!(answer[0]["candidates"][0]["content"]["parts"][0]["text"], r#"{"model":"flash"}"#);
    for path in ["/v1/files", "/v1beta/models/../files:generateContent"] {
        assert_eq!(post(&model, path, &routing).await.0, 404, "{path}");
    }
    assert!(model.end().await.unwrap_err().message.contains("offers no tools"));
}
