//! How a webhook travels, and what is recorded of it.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use ring::hmac;
use serde_json::json;
use soundstage_github::harness::{Dial, Options, Stream};
use tokio::net::{TcpSocket, TcpStream};

use super::receiver::{Received, Receiver};
use super::stage::{APP, Stage, has};

/// Whether each of the SHA-1 and the SHA-256 signature is right.
pub(super) fn signed_with(request: &Received, secret: &str) -> [bool; 2] {
    [
        ("x-hub-signature", "sha1", hmac::HMAC_SHA1_FOR_LEGACY_USE_ONLY),
        ("x-hub-signature-256", "sha256", hmac::HMAC_SHA256),
    ]
    .map(|(header, prefix, algorithm)| {
        let tag = hmac::sign(&hmac::Key::new(algorithm, secret.as_bytes()), request.0.body());
        let hex: String = tag.as_ref().iter().map(|byte| format!("{byte:02x}")).collect();
        request.header(header) == format!("{prefix}={hex}")
    })
}

#[test]
fn an_apps_webhook_has_githubs_headers_and_is_recorded() {
    let stage = Stage::hearing(&["issues"]);
    stage.open_issue("Naïve ☃");
    let request = stage.received().remove(0);
    assert_eq!(request.0.method(), "POST");
    for (name, value) in [
        ("accept", "*/*"),
        ("content-type", "application/json"),
        ("content-length", &request.0.body().len().to_string()),
        ("host", &stage.receiver.address.to_string()),
        ("x-github-event", "issues"),
        ("x-github-hook-installation-target-type", "integration"),
        ("x-github-hook-installation-target-id", &stage.app_variable("cody", "APP_ID")),
    ] {
        assert_eq!(request.header(name), value, "{name}");
    }
    assert!(request.header("user-agent").starts_with("GitHub-Hookshot/"));
    assert!(request.header("x-github-hook-id").parse::<u64>().is_ok());
    let id = request.header("x-github-delivery");
    assert_eq!(id.split('-').map(str::len).collect::<Vec<_>>(), [8, 4, 4, 4, 12]);
    assert_eq!(signed_with(&request, &stage.app_variable("cody", "WEBHOOK_SECRET")), [true; 2]);

    has(
        &json!(stage.server.deliveries(0)),
        json!({
            "0/id": id, "0/event": "issues", "0/action": "opened", "0/app": "cody", "0/status": 200, "0/error": null,
            "0/response": "Thanks", "0/payload": request.payload(), "0/redelivery": false,
            "0/headers/x-hub-signature-256": request.header("x-hub-signature-256"),
        }),
    );
}

#[test]
fn a_slow_receiver_gets_each_event_in_order_as_it_was() {
    let stage = Stage::hearing(&["issues"]);
    let held = stage.receiver.gate.blocking_write();
    let titles: Vec<_> = (0..20).map(|count| format!("Title {count}")).collect();
    for title in &titles {
        stage.patch(&format!("{APP}/issues/1"), json!({"title": title})).ok();
    }
    let mut received = stage.receiver.take();
    assert!(received.len() <= 1, "the second was sent before the first was answered");
    drop(held);
    received.extend(stage.received());
    let seen: Vec<_> = received.iter().map(|it| it.payload()["issue"]["title"].take()).collect();
    assert_eq!(seen, titles);
    let ids: BTreeSet<_> = received.iter().map(|it| it.header("x-github-delivery")).collect();
    assert_eq!(ids.len(), titles.len());
}

#[test]
fn a_redelivery_keeps_the_id_and_the_bytes() {
    let stage = Stage::hearing(&["issues", "label"]);
    let redeliver = |event| stage.runtime.block_on(stage.server.redeliver(event));
    assert!(redeliver(None).is_err());
    stage.open_issue("Once");
    stage.post(&format!("{APP}/labels"), json!({"name": "ux"})).is(201);
    let first = stage.received();
    stage.patch(APP, json!({"description": "Changed since"})).ok();
    for (event, original) in [(None, &first[1]), (Some("issues"), &first[0])] {
        let record = redeliver(event).unwrap();
        assert!(record.redelivery);
        assert_eq!(record.id, original.header("x-github-delivery"));
        let again = stage.received().remove(0);
        assert_eq!((again.0.headers(), again.0.body()), (original.0.headers(), original.0.body()));
    }
    assert!(redeliver(Some("push")).unwrap_err().to_string().contains("`push`"));
}

#[test]
fn a_hand_written_webhook_is_signed_rightly_or_wrongly() {
    let stage = Stage::hearing(&[]);
    let (secret, payload) =
        (stage.app_variable("cody", "WEBHOOK_SECRET"), json!({"action": "odd"}));
    let deliver = |app, event, signed| {
        stage.runtime.block_on(stage.server.deliver(app, event, payload.clone(), signed))
    };
    for signed in [true, false] {
        assert!(deliver("cody", "gollum", signed).unwrap().hand_written);
        let request = stage.received().remove(0);
        assert_eq!((request.name().as_str(), &request.payload()), ("gollum.odd", &payload));
        assert_eq!(signed_with(&request, &secret), [signed; 2]);
        assert_eq!(request.header("x-hub-signature-256").len(), "sha256=".len() + 64);
    }
    assert!(deliver("nobody", "gollum", true).is_err());
    assert!(deliver("cody", "two\nlines", true).is_err());
    stage.sent([]);
}

#[test]
fn a_failure_is_recorded_and_not_retried() {
    let stage = Stage::hearing(&[]);
    // Bound and not listening, so the port refuses connections and nobody else can take it.
    let closed = TcpSocket::new_v4().unwrap();
    closed.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let hook = stage.add_hook(&format!("http://{}/", closed.local_addr().unwrap()), &["issues"]);
    stage.add_hook(&stage.receiver.url("/broken"), &["issues"]);
    let pings = stage.server.last_delivery_seq();
    stage.open_issue("Lost");
    stage.sent(["issues.opened"]);
    let [refused, broken] = stage.server.deliveries(pings).try_into().unwrap();
    assert_eq!(refused.status, None);
    assert!(refused.error.unwrap().starts_with("failed to connect"));
    assert_eq!((broken.status, broken.error, broken.response.as_str()), (Some(500), None, "Oops"));
    has(
        &stage.get(&hook).ok(),
        json!({"last_response/code": null, "last_response/status": "connection_error"}),
    );
    has(&stage.get(&format!("{hook}/deliveries")).ok(), json!({"0/status_code": 0}));
}

#[test]
fn a_receiver_that_never_answers_times_out() {
    let options =
        Options { webhook_timeout: Some(Duration::from_millis(50)), ..Options::default() };
    let stage = Stage::start(Receiver::start(), json!({"cody": {"events": ["label"]}}), options);
    let _held = stage.receiver.gate.blocking_write();
    for name in ["one", "two"] {
        stage.post(&format!("{APP}/labels"), json!({"name": name})).is(201);
    }
    stage.received();
    let errors: Vec<_> =
        stage.server.deliveries(0).into_iter().map(|it| it.error.unwrap()).collect();
    assert_eq!(errors, ["timed out: no answer within 50ms"; 2]);
}

#[test]
fn only_an_allowed_host_is_contacted() {
    let (receiver, dialled) = (Receiver::start(), Arc::new(Mutex::new(Vec::new())));
    let (address, log) = (receiver.address, Arc::clone(&dialled));
    let dial: Dial = Arc::new(move |host, port| {
        log.lock().push(format!("{host}:{port}"));
        Box::pin(async move { Ok(Box::new(TcpStream::connect(address).await?) as Box<dyn Stream>) })
    });
    let options =
        Options { allow: vec!["allowed.invalid".into()], dial: Some(dial), ..Options::default() };
    let stage = Stage::start(receiver, json!({}), options);
    for url in
        ["http://other.invalid/", "https://allowed.invalid/", "http://allowed.invalid/in?key=1"]
    {
        stage.add_hook(url, &["issues"]);
    }
    let [other, secure, allowed] = stage.server.deliveries(0).try_into().unwrap();
    assert_eq!(other.error.unwrap(), "other.invalid is neither loopback nor an allowed host");
    assert!(secure.error.unwrap().contains("plain HTTP only"));
    assert_eq!(allowed.status, Some(200));
    assert_eq!(*dialled.lock(), ["allowed.invalid:80"]);
    assert_eq!(stage.server.refused_hosts(), ["other.invalid"]);
    stage.open_issue("Out");
    assert_eq!(stage.who_heard(), ["/in?key=1 issues.opened"]);
}
