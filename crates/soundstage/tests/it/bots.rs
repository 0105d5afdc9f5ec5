use serde_json::json;

use crate::support::{Project, Ran, modes, repository, run};

pub(crate) const IDLE: &str = "idle: {http: 'http://127.0.0.1:${BOT_PORT}/idle'}";
pub(crate) const OPEN: &str =
    "- {api: POST /repos/acme/app/issues, body: {title: Crash}, id: open}";

pub(crate) fn comments(count: usize) -> String {
    format!("- {{api: GET /repos/acme/app/issues/1/comments, expect: {{jq: length == {count}}}}}")
}

/// `service` is more keys for the bot, in flow style.
pub(crate) fn project(service: &str, steps: &[&str]) -> Project {
    let project = Project::with(&format!(
        "github:
  repos: {{acme/app: {{}}}}
  apps:
    greeter:
      permissions: {{issues: write, contents: read}}
      events: [issues, issue_comment]
      webhook: http://127.0.0.1:${{BOT_PORT}}/webhook
services:
  bot: {{run: 'node \"$SCENARIO_DIR/bot.mjs\"', ready: {{log: listening}}, {service}}}
steps:
{}
",
        steps.join("\n")
    ));
    project.write("bot.mjs", include_str!("../bots/greeter.mjs"));
    project
}

fn play(service: &str, steps: &[&str]) -> Ran {
    project(service, steps).run(&[])
}

#[test]
fn a_bot_hears_signed_webhooks_and_its_tokens_are_accounted_for() {
    let project = project(
        IDLE,
        &[
            OPEN,
            r#"- {deliveries: all, expect: {jq: 'map([.event, .action, .status]) == [["issues", "opened", 202], ["issue_comment", "created", 202]]'}}"#,
            &comments(1),
            "- {run: gh api repos/acme/app/readme, as: greeter}",
            "- {redeliver: {event: issues}, id: again, capture: {ID: {jq: .id}}}",
            r#"- {deliveries: {since: again}, expect: {jq: '.[0] | .redelivery and .id == $ID'}}"#,
            r#"- audit: {since: again}
  expect: {jq: 'map([.source, .token.kind]) == [["service", "app"], ["service", "installation"]]'}
  show: '.[] | "\(.actor) \(.operation)"'"#,
        ],
    );
    for mode in modes() {
        let ran = project.run(&["--isolation", mode]).exits(0);
        let token = &ran.attempt()["tokens"][1];
        assert_eq!(
            json!([
                token["granted"]["contents"],
                token["used"]["issues"],
                token["used"]["contents"]
            ]),
            json!(["read", "write", null])
        );
        let row = ran.stdout.lines().find(|line| line.starts_with("  greeter[bot]")).unwrap();
        assert_eq!(
            row.split_whitespace().collect::<Vec<_>>().join(" "),
            "greeter[bot] 2 contents:read issues:write issues:write contents:read -"
        );
        assert!(ran.stdout.contains("| greeter[bot] issues/create-comment"), "{}", ran.stdout);
        assert_eq!(project.read("soundstage-out/evidence/a/1/deliveries.jsonl").lines().count(), 4);
    }
}

#[test]
fn settle_waits_for_a_probe_for_the_processor_and_for_the_quiet_time() {
    let by_command = r#"idle: {run: 'curl -sf "127.0.0.1:$BOT_PORT/idle"'}"#;
    for service in [
        format!("env: {{LATE_MS: 900}}, {IDLE}"),
        format!("env: {{LATE_MS: 900}}, {by_command}"),
        "env: {BUSY_MS: 1500}".to_owned(),
        "env: {LATE_MS: 700}, quiet: 2s".to_owned(),
    ] {
        play(&service, &[OPEN, "- settle: true", &comments(1)]).exits(0);
    }
}

#[test]
fn a_call_after_a_settle_is_an_error_unless_something_caused_it() {
    let arrives = comments(1).replace("expect", "within: 1m, expect");
    play("env: {LATE_MS: 4000}, quiet: 50ms", &[OPEN, "- settle: true", "- run: 'true'", &arrives])
        .exits(3)
        .because(&["after the stage had settled", "`quiet`"]);
    for cause in [
        "- api: POST http://127.0.0.1:${BOT_PORT}/greet",
        r#"- run: curl -s "127.0.0.1:$BOT_PORT/greet""#,
        r#"- {run: 'curl -s "$URL"', env: {URL: '127.0.0.1:${BOT_PORT}/greet'}}"#,
    ] {
        play(IDLE, &[OPEN, "- settle: true", cause, "- settle: true", &comments(2)]).exits(0);
    }
}

#[test]
fn a_bot_that_answers_its_own_comments_never_settles() {
    play(&format!("env: {{ECHO: 1}}, {IDLE}"), &[OPEN, "- {settle: true, timeout: 2s}"])
        .exits(1)
        .because(&["timed out waiting for the stage to settle"]);
}

#[test]
fn silence_counts_only_if_the_webhook_was_taken() {
    play(&format!("env: {{ANSWER: 500}}, {IDLE}"), &[OPEN])
        .exits(1)
        .because(&["issues.opened with 2xx, but it answered 500"]);
    let astray =
        project(IDLE, &[OPEN, r#"- {audit: all, expect: {jq: 'all(.source != "service")'}}"#]);
    astray.write(
        "a.scenario.yaml",
        &astray.read("a.scenario.yaml").replace("${BOT_PORT}/webhook", "1/webhook"),
    );
    astray.run(&[]).exits(1).because(&["there was no answer"]);
}

#[test]
fn a_failure_tells_of_calls_that_github_refused() {
    play(&format!("env: {{GREETER_APP_ID: '1'}}, {IDLE}"), &[OPEN, "- settle: true", &comments(1)])
        .exits(1)
        .because(&["GitHub refused 2 calls of a service", "with 401"]);
}

#[test]
fn a_hand_written_webhook_may_be_refused() {
    let deliver = |rest: &str| {
        format!("- {{deliver: {{app: greeter, event: issues, payload: {{action: edited}}{rest}}}")
    };
    play(
        IDLE,
        &[
            &deliver(", signed: false}"),
            &deliver(", signed: false}, expect: {status: 401}"),
            &deliver("}, expect: {jq: .status == 202}"),
        ],
    )
    .exits(0);
    play(IDLE, &[&deliver(", signed: false}, expect: {status: 2xx}")])
        .exits(1)
        .because(&["answered 401"]);
    play(IDLE, &["- redeliver: last"]).exits(1).because(&["expected a webhook to send again"]);
}

#[test]
fn a_stopped_service_misses_its_webhook_until_it_is_sent_again() {
    play(
        IDLE,
        &[
            "- stop: bot",
            OPEN,
            "- start: bot",
            "- {deliveries: all, expect: {jq: 'map(.status) == [null]'}}",
            &comments(0),
            "- restart: bot",
            "- redeliver: last",
            "- settle: true",
            &comments(1),
            "- {api: 'GET http://localhost:${BOT_PORT}/idle', expect: {jq: .pending == 0}}",
        ],
    )
    .exits(0);
    play(IDLE, &["- start: bot"]).exits(3).because(&["already running"]);
}

#[test]
fn a_fault_disturbs_the_bot_and_one_that_never_fires_is_an_error() {
    let fault = |operation: &str| format!("- fault: {{operation: {operation}, status: 500}}");
    play(
        IDLE,
        &[
            &fault("issues/create-comment"),
            OPEN,
            "- {audit: all, expect: {jq: '.[-1].status == 500'}}",
            &comments(0),
        ],
    )
    .exits(0);
    play(IDLE, &[&fault("issues/create-comment"), OPEN]).exits(0);
    play(IDLE, &[&fault("pulls/create"), OPEN])
        .exits(3)
        .because(&["a.scenario.yaml:11: this fault never fired"]);
}

#[test]
fn the_clock_moves_githubs_time() {
    run(r#"
github: {repos: {acme/app: {}}}
steps:
  - clock: +2d
  - api: POST /repos/acme/app/issues
    body: {title: Later}
    expect: {jq: '(.created_at | fromdate) - ($STARTED_AT | fromdate) >= 2 * 86400'}
"#)
    .exits(0);
}

#[test]
fn an_agent_does_not_get_an_apps_secrets() {
    play(IDLE, &[r#"- {prompt: Look, script: [shell: 'test -z "${GREETER_PRIVATE_KEY_PATH-}${GREETER_WEBHOOK_SECRET-}"']}"#]).exits(0);
}

#[test]
fn a_mistake_in_these_steps_is_found_before_anything_starts() {
    for (step, words) in [
        ("- restart: bto", "did you mean `bot`?"),
        ("- fault: {operation: pulls/creat, status: 500}", "did you mean `pulls/create`?"),
        ("- fault: {operation: pulls/create}", "this fault does nothing"),
        ("- fault: {actor: nobody, drop: true}", "unknown user `nobody`"),
        ("- clock: -1h", "only moves forward"),
        ("- settle: false", "`true`"),
        ("- {settle: true, expect: {equals: x}}", "`expect` does not go with `settle`"),
        ("- deliveries: {since: nothing}", "no earlier step"),
        ("- deliver: {app: greter, event: issues, payload: {}}", "did you mean `greeter`?"),
        ("- deliver: {app: greeter, event: isues, payload: {}}", "did you mean `issues`?"),
        ("- redeliver: {event: issues.opened}", "did you mean `issues`?"),
        (r#"- {deliveries: all, expect: {jq: 'all(.event != "issue")'}}"#, "no event `issue`"),
        (r#"- {audit: all, expect: {jq: 'all(.actor != "greeter")'}}"#, "acts as `greeter[bot]`"),
        ("- api: GET https://example.com/", "cannot reach this URL"),
    ] {
        let ran = play(IDLE, &[step]).exits(2);
        assert!(
            ran.stderr.contains(words) && ran.stderr.contains("a.scenario.yaml:11"),
            "{}",
            ran.stderr
        );
    }
}

/// Node 20 ignores proxies, so without a namespace Probot is told its base URL.
#[test]
fn an_unmodified_probot_app_passes() {
    let scenario = repository().join("crates/soundstage/tests/bots/probot.scenario.yaml");
    for mode in modes() {
        let by_url = if *mode == "proxy" { "BY_URL=1" } else { "BY_URL=" };
        Project::new()
            .run(&[scenario.to_str().unwrap(), "--isolation", mode, "--var", by_url])
            .exits(0);
    }
}
