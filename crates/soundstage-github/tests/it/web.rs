//! Pages and downloads.

use serde_json::json;
use soundstage_core::audit::Via;
use soundstage_world::Seed;

use crate::support::{Client, GitHub, Reply};

const APP: &str = "https://github.com/acme/app";
const RAW: &str = "https://raw.githubusercontent.com/acme/app";

fn start(private: bool) -> GitHub {
    GitHub::start(json!({"repos": {"acme/app": {
        "private": private,
        "files": {"README.md": "<script>&\n", "docs/a b.md": "main", "logo.png": "\0"},
        "branches": {"fix/a": {"files": {"docs/a b.md": "fixed\n"}, "message": "Mend a"}},
        "issues": [{"title": "<b>Crash", "comments": [{"body": "Seen <i>"}]}],
        "pulls": [{"title": "Mend", "head": "fix/a"}],
    }}}))
}

fn follow(client: &Client, url: &str) -> Reply {
    let reply = client.get(url);
    if reply.status == 302 { follow(client, reply.header("location")) } else { reply }
}

#[test]
fn raw_files_are_found_by_any_spelling_of_a_ref() {
    let github = start(false);
    let anonymous = github.anonymous();
    for start in
        [format!("{RAW}/fix/a"), format!("{RAW}/refs/heads/fix/a"), format!("{APP}/raw/fix/a")]
    {
        assert_eq!(follow(&anonymous, &format!("{start}/docs/a%20b.md")).text(), "fixed\n");
    }
    let readme = follow(&anonymous, &format!("{APP}/blob/HEAD/README.md?raw=true"));
    assert_eq!(
        (&*readme.text(), readme.header("content-type")),
        ("<script>&\n", "text/plain; charset=utf-8")
    );
    assert_eq!(anonymous.get(&format!("{RAW}/main/logo.png")).header("content-type"), "image/png");
    for place in
        ["main/nope", "nope/README.md", "main/docs", "main/../config", "main/%00", "main/%FF"]
    {
        anonymous.get(&format!("{RAW}/{place}")).fails(404, "404: Not Found");
    }
    assert!(github.server.audit(0).all(|entry| entry.via == Via::Web));
    assert!(github.server.unimplemented().is_empty());
}

#[test]
fn a_private_file_needs_a_token_or_its_own_signature() {
    let github = start(true);
    let anonymous = github.anonymous();
    for url in [format!("{RAW}/main/README.md"), APP.into(), format!("{APP}/pull/2.diff")] {
        anonymous.get(&url).is(404);
        github.get(&url).is(200);
    }
    anonymous.get(&format!("{APP}/actions")).is(404);
    let file = github.get("/api/v3/repos/acme/app/contents/docs/a%20b.md").ok();
    let signed = file["download_url"].as_str().unwrap();
    assert!(signed.starts_with(&format!("http://{}/_/", github.address)), "{signed}");
    assert_eq!(anonymous.get(signed).text(), "main");
    assert_eq!(github.server.audit(0).last().unwrap().query.as_deref(), Some("token=***"));
    anonymous.get(&signed.replace("docs/a%20b.md", "README.md")).is(404);
}

#[test]
fn pages_show_users_text_as_text() {
    let github = start(false);
    github.post("/repos/acme/app/releases", json!({"tag_name": "v1", "body": "<hr>"})).is(201);
    for (path, words) in [
        ("", "<pre>&lt;script&gt;&amp;\n</pre>"),
        ("/blob/main/README.md", "<pre>&lt;script&gt;&amp;\n</pre>"),
        ("/tree/fix/a/docs", "href=\"https://github.com/acme/app/blob/fix/a/docs/a%20b.md\""),
        ("/issues/1", "<h1>&lt;b&gt;Crash"),
        ("/issues/1", "Seen &lt;i&gt;"),
        ("/issues/2", "From acme:fix/a into acme:main"),
        ("/commit/fix/a", "+fixed"),
        ("/releases", "&lt;hr&gt;"),
        ("/releases/latest", "<h1>Release v1"),
        ("/pull/2.diff", "diff --git"),
        ("/pull/2.patch", "Subject: [PATCH] Mend a"),
        ("/commit/fix/a.diff", "+fixed"),
        ("/compare/main...fix/a.patch", "Subject: [PATCH] Mend a"),
    ] {
        let page = follow(&github, &format!("{APP}{path}"));
        assert!(page.status == 200 && page.text().contains(words), "{path}: {}", page.text());
    }
    for path in [
        "x",
        "/nope",
        "/issues/9",
        "/issues/1.diff",
        "/commit/nope",
        "/releases/tag/v9",
        "/blob/main/x",
    ] {
        github.get(&format!("{APP}{path}")).is(404);
    }
    assert!(github.server.unimplemented().is_empty());
    github.get(&format!("{APP}/actions")).is(501);
    assert_eq!(github.server.unimplemented(), ["web/page"]);
}

#[test]
fn an_attachment_is_served_by_a_redirect() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("report");
    std::fs::write(&file, b"PK\0\xff").unwrap();
    let github = GitHub::start(json!({"attachments": {"first.txt": file, "my project.zip": file}}));
    let get = |place: &str| {
        github.anonymous().get(&format!("https://github.com/user-attachments/files/{place}"))
    };
    let redirect = get("2/my%20project.zip");
    redirect.is(302);
    assert_eq!(&github.anonymous().get(redirect.header("location")).bytes[..], b"PK\0\xff");
    for place in ["0/first.txt", "2/first.txt", "3/first.txt", "x/first.txt"] {
        get(place).is(404);
    }

    let text = "attachments:\n  a.zip: report\n  b.zip: missing\n";
    let problems = Seed::from_yaml(&folder.path().join("world.yaml"), text).unwrap_err();
    assert_eq!(Vec::from_iter(problems.iter().map(|it| it.at.as_ref().unwrap().line)), [3]);
}
