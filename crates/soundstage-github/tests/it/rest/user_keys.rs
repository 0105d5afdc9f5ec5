use serde_json::{Value, json};

use crate::support::{GitHub, column, covers};

covers! {
    ssh_keys_are_kept_for_each_purpose: [
        "users/list-public-ssh-keys-for-authenticated-user", "users/create-public-ssh-key-for-authenticated-user",
        "users/get-public-ssh-key-for-authenticated-user", "users/delete-public-ssh-key-for-authenticated-user",
        "users/list-public-keys-for-user", "users/list-ssh-signing-keys-for-authenticated-user",
        "users/create-ssh-signing-key-for-authenticated-user", "users/get-ssh-signing-key-for-authenticated-user",
        "users/delete-ssh-signing-key-for-authenticated-user", "users/list-ssh-signing-keys-for-user",
    ],
    a_gpg_key_is_read_from_its_packets: [
        "users/list-gpg-keys-for-authenticated-user", "users/create-gpg-key-for-authenticated-user",
        "users/get-gpg-key-for-authenticated-user", "users/delete-gpg-key-for-authenticated-user",
        "users/list-gpg-keys-for-user",
    ],
}

// Made by ssh-keygen and gpg, which also gave the fingerprint, ids and dates below.
const ED25519: &str = include_str!("../keys/ed25519.pub");
const GPG: &str = include_str!("../keys/octocat.asc");

fn start() -> GitHub {
    GitHub::start(json!({"users": ["octocat", "mallory"]}))
}

fn ssh_keys_are_kept_for_each_purpose() {
    let github = start();
    let mallory = github.user("mallory");
    for kind in ["keys", "ssh_signing_keys"] {
        let list = format!("/user/{kind}");
        let key = github.post(&list, json!({"key": ED25519})).is(201);
        let url = format!("{list}/{}", key["id"]);
        assert_eq!(github.get(&url).ok()["title"], "ed25519@laptop");
        assert_eq!(github.get(&list).ok(), json!([key]));
        let public = github.anonymous().get(&format!("/users/octocat/{kind}")).ok();
        assert_eq!(public[0]["key"], ED25519.rsplit_once(' ').unwrap().0);
        mallory.post(&list, json!({"key": ED25519})).fails(422, "already in use");
        mallory.get(&url).is(404);
        mallory.delete(&url).is(404);
        github.delete(&url).is(204);
    }
}

#[test]
fn only_sound_ssh_keys_are_taken() {
    let github = start();
    let add = |key: &str| github.post("/user/keys", json!({"key": key}));
    add(include_str!("../keys/weak.pub")).fails(422, "weak");
    for broken in [
        "",
        "ssh-rsa",
        "ssh-rsa /////w==",
        &ED25519[..52],
        &ED25519.replace("ssh-ed25519", "ssh-rsa"),
    ] {
        add(broken).fails(422, "OpenSSH public key format");
    }
    for key in [ED25519, include_str!("../keys/ecdsa.pub"), include_str!("../keys/rsa.pub")] {
        add(key).is(201);
    }
    let viewer =
        github.data("{ viewer { publicKeys(first: 1) { nodes { fingerprint } } } }", Value::Null);
    assert_eq!(
        viewer["viewer"]["publicKeys"]["nodes"][0]["fingerprint"],
        "SHA256:d2/8nhZU8Rm6gsGcYs4rGc4n3Rhero+1O++hN8Op/y8"
    );
}

fn a_gpg_key_is_read_from_its_packets() {
    let github = start();
    let add = |text: &str| {
        github.post("/user/gpg_keys", json!({"name": "Laptop", "armored_public_key": text}))
    };
    let lines: Vec<_> = GPG.lines().collect();
    add(&[&lines[..4], &lines[lines.len() - 1..]].concat().join("\n")).is(422);
    add(ED25519).is(422);
    let key = add(GPG).is(201);
    add(GPG).fails(422, "already exists");

    assert_eq!([&key["key_id"], &key["created_at"]], ["B73BD0574A4FF625", "2026-12-25T10:42:45Z"]);
    assert!(key["expires_at"].as_str().unwrap().starts_with("2090-01-01"));
    let mut emails = key["emails"].as_array().unwrap().clone();
    emails.sort_by_key(|email| email["verified"] == true);
    assert_eq!(
        json!(emails),
        json!([
            {"email": "octo@example.com", "verified": false},
            {"email": "octocat@users.noreply.github.com", "verified": true},
        ])
    );
    assert_eq!(column(&key["subkeys"], "key_id"), json!(["822955EB580AF519"]));
    let uses = |key: &Value| json!([key["can_sign"], key["can_encrypt_comms"]]);
    assert_eq!(
        [uses(&key), uses(&key["subkeys"][0])],
        [json!([true, false]), json!([false, true])]
    );

    let url = format!("/user/gpg_keys/{}", key["id"]);
    assert_eq!(github.get(&url).ok(), github.anonymous().get("/users/octocat/gpg_keys").ok()[0]);
    github.user("mallory").delete(&url).is(404);
    github.delete(&url).is(204);
    assert_eq!(github.get("/user/gpg_keys").ok(), json!([]));
}
