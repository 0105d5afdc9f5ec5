//! The proxy, TLS, and the environment that sends real programs through them.

use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::Arc;

use serde_json::json;
use soundstage_github::harness::{Dial, HOSTS, Options, Stream};
use tokio::io::{AsyncReadExt, AsyncWriteExt};

use crate::support::GitHub;

/// Every outside host is an in-memory server that answers with where it was dialled and the request's head.
fn start_allowing(rule: &str) -> GitHub {
    let dial: Dial = Arc::new(|host, port| {
        Box::pin(async move {
            let (near, mut far) = tokio::io::duplex(4096);
            tokio::spawn(async move {
                let mut seen = format!("{host}:{port} ");
                while !seen.ends_with("\r\n\r\n") {
                    seen.push(far.read_u8().await.unwrap().into());
                }
                far.write_all(
                    format!("HTTP/1.1 200 OK\r\ncontent-length: {}\r\n\r\n{seen}", seen.len())
                        .as_bytes(),
                )
                .await
            });
            Ok(Box::new(near) as Box<dyn Stream>)
        })
    });
    GitHub::start_with(
        json!({}),
        Options { allow: vec![rule.to_owned()], dial: Some(dial), ..Options::default() },
    )
}

#[test]
fn only_allowed_hosts_are_reached() {
    let github = start_allowing("*.allowed.test");
    let client = github.anonymous().with("proxy-authorization", "Basic eDp5");
    let seen = client.get("http://a.allowed.test/x?y").text();
    assert_eq!(
        seen,
        "a.allowed.test:80 GET /x?y HTTP/1.1\r\nuser-agent: soundstage-tests\r\nhost: a.allowed.test\r\n\r\n"
    );

    client.get("http://other.test/").fails(403, "network.allow");
    client.send("CONNECT", "other.test:443", "").fails(403, "network.allow");
    client.send("CONNECT", "allowed.test:443", "").is(403);
    assert_eq!(github.server.refused_hosts(), ["other.test", "allowed.test"]);
    assert_eq!(github.server.last_seq(), 0);
}

#[test]
fn a_tunnel_carries_bytes_both_ways() {
    let github = start_allowing("allowed.test:8443");
    let mut stream = TcpStream::connect(github.address).unwrap();
    write!(stream, "CONNECT allowed.test:8443 HTTP/1.1\r\n\r\nhello\r\n\r\n").unwrap();
    let mut answer = String::new();
    stream.read_to_string(&mut answer).unwrap();
    assert!(answer.ends_with("allowed.test:8443 hello\r\n\r\n"), "{answer}");
}

#[test]
fn gh_reaches_the_api_as_its_user() {
    let github = GitHub::start(json!({"users": ["octocat", "mallory"]}));
    let user = github.shell("mallory").gh(&["api", "user"]).json();
    assert_eq!(user["url"], "https://api.github.com/users/mallory");
    let table = ["api", "user", "--template", "{{tablerow .login .type}}"];
    assert_eq!(github.shell("mallory").terminal().gh(&table).ok(), "mallory  User");
    github.anonymous_shell().gh(&["api", "user"]).fails("GH_TOKEN");
}

#[test]
fn git_gets_a_credential_for_github_only() {
    let github = GitHub::start(json!({}));
    let shell = github.shell("octocat");
    let fill = |host: &str| {
        shell.stdin(&format!("protocol=https\nhost={host}\n")).git(&["credential", "fill"])
    };
    assert!(fill("github.com").ok().contains(&format!("password={}", github.token("octocat"))));
    fill("example.test").fails("could not read Username");
    assert_eq!(
        shell.git(&["ls-remote", "--get-url", "git@github.com:a/b.git"]).ok(),
        "https://github.com/a/b.git"
    );
    assert_eq!(shell.git(&["config", "user.name"]).ok(), "octocat");
}

#[test]
fn node_trusts_the_tls_listener_for_every_host() {
    let github = GitHub::start(json!({}));
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port().to_string();
    github.runtime.block_on(async { github.server.serve_https(listener) }).unwrap();

    let script = "const [port, ...hosts] = process.argv.slice(1);
        for (const servername of hosts) {
          const socket = require('tls').connect({host: '127.0.0.1', port, servername}, () => {
            console.log(socket.authorized);
            socket.destroy();
          });
        }";
    let shell = github.anonymous_shell();
    let connect = |hosts: &[&str]| shell.run("node", &[&["-e", script, &port], hosts].concat());
    assert_eq!(connect(HOSTS).ok(), vec!["true"; HOSTS.len()].join("\n"));
    connect(&["example.test"]).fails("ERR_TLS_CERT_ALTNAME_INVALID");
}
