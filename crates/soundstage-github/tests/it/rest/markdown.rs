use serde_json::json;

use crate::support::{GitHub, covers};

covers! {
    markdown_is_rendered: ["markdown/render", "markdown/render-raw"],
}

fn start() -> GitHub {
    GitHub::start(
        json!({"repos": {"acme/app": {"issues": [{"title": "One", "body": "**Hi** <b id=x>you</b>"}]}}}),
    )
}

fn markdown_is_rendered() {
    let github = start();
    let text = "#1 #9 `#1`\n@octocat";
    assert_eq!(
        github.post("/markdown", json!({"text": text})).text(),
        "<p>#1 #9 <code>#1</code>\n@octocat</p>"
    );
    assert_eq!(
        github
            .post("/markdown", json!({"text": text, "mode": "gfm", "context": "acme/app"}))
            .text(),
        "<p><a href=\"https://github.com/acme/app/issues/1\">#1</a> #9 <code>#1</code><br />\n\
         <a href=\"https://github.com/octocat\">@octocat</a></p>"
    );
    assert_eq!(github.send("POST", "/markdown/raw", "# Hi").text(), "<h1>Hi</h1>");
    github.post("/markdown", json!({})).is(422);
    github.post("/markdown", json!({"text": "a".repeat(500_000)})).fails(403, "400 KB");
}

#[test]
fn a_body_comes_in_the_forms_that_are_asked_for() {
    let github = start();
    let forms = |media: &str| {
        let client = github.with("accept", &format!("application/vnd.github.{media}+json"));
        let issue = client.get("/repos/acme/app/issues/1").ok();
        json!([issue["body"].is_string(), issue["body_html"], issue["body_text"]])
    };
    let (html, text) = ("<p><strong>Hi</strong> <b>you</b></p>", "Hi you");
    assert_eq!(forms("raw"), json!([true, null, null]));
    assert_eq!(forms("html"), json!([false, html, null]));
    assert_eq!(forms("text"), json!([false, null, text]));
    assert_eq!(forms("full"), json!([true, html, text]));
    assert_eq!(
        github.app("issue(number: 1) { bodyHTML bodyText }")["issue"],
        json!({"bodyHTML": html, "bodyText": text})
    );
}
