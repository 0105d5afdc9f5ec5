use serde_json::json;

use crate::support::GitHub;

#[test]
fn a_script_is_cloned_pinned_and_upgraded() {
    let github = GitHub::start(json!({"repos": {"acme/gh-hi": {}}}));
    let (author, gh) = (github.shell("octocat").checkout("acme/gh-hi"), github.shell("octocat"));
    let publish = |word: &str| {
        author.write("gh-hi", format!("#!/bin/sh\necho {word}\n"));
        author.sh("chmod +x gh-hi && git add . && git commit -qm Say && git push -q && git rev-parse HEAD").ok()
    };
    github.shell("octocat").sh("gh extension install acme/gh-hi").fails("not installable");
    let first = publish("one");
    assert_eq!(gh.sh("gh extension install acme/gh-hi >&2 && gh hi").ok(), "one");
    publish("two");
    assert_eq!(gh.sh("gh extension upgrade hi >&2 && gh hi").ok(), "two");
    gh.sh("gh extension list").says(&["gh hi\tacme/gh-hi"]);
    gh.sh("gh extension remove hi").ok();
    assert_eq!(
        gh.sh(&format!("gh extension install acme/gh-hi --pin {first} >&2 && gh hi")).ok(),
        "one"
    );
    assert!(github.server.unimplemented().is_empty());
}

#[test]
fn a_binary_comes_from_a_release() {
    let github = GitHub::start(json!({"repos": {"acme/gh-hi": {}}}));
    let gh = github.shell("octocat");
    let os = std::env::consts::OS.replace("macos", "darwin");
    let architecture =
        std::env::consts::ARCH.replace("x86_64", "amd64").replace("aarch64", "arm64");
    let asset = format!("gh-hi-{os}-{architecture}");
    let publish = |tag: &str| {
        gh.write(&asset, format!("#!/bin/sh\necho {tag}\n"));
        gh.sh(&format!("gh release create {tag} {asset} -n '' -R acme/gh-hi")).ok();
    };
    publish("v1");
    assert_eq!(gh.sh("gh extension install acme/gh-hi >&2 && gh hi").ok(), "v1");
    publish("v2");
    // gh remembers the latest release for a while.
    gh.sh("gh config clear-cache").ok();
    assert_eq!(gh.sh("gh extension upgrade --all >&2 && gh hi").ok(), "v2");
    gh.terminal().sh("gh extension list").says(&["acme/gh-hi", "v2"]);
    gh.sh("gh extension remove hi").ok();
    assert_eq!(gh.sh("gh extension install acme/gh-hi --pin v1 >&2 && gh hi").ok(), "v1");
    assert!(github.server.unimplemented().is_empty());
}
