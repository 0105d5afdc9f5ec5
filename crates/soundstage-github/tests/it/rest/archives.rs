use serde_json::json;

use crate::support::{GitHub, Reply, covers};

covers! {
    archives_are_named_as_github_names_them: ["repos/download-tarball-archive", "repos/download-zipball-archive"],
}

fn archives_are_named_as_github_names_them() {
    let branches = json!({"fix/a": {"files": {"a.txt": "a"}}});
    let github =
        GitHub::start(json!({"repos": {"acme/app": {"private": true, "branches": branches}}}));
    let release = github.post("/repos/acme/app/releases", json!({"tag_name": "v1.0"})).is(201);
    let head = github.get("/repos/acme/app/commits/main").ok()["sha"].as_str().unwrap().to_owned();
    let download = |url: &str| {
        let redirect = github.get(url);
        redirect.is(302);
        github.anonymous().get(redirect.header("location"))
    };
    let shell = github.anonymous_shell();
    let listing = |archive: Reply| {
        shell.write("archive.tar.gz", &archive.bytes);
        shell.run("tar", &["-tzf", "archive.tar.gz"]).ok()
    };
    let top = format!("acme-app-{}/", &head[..7]);
    assert_eq!(listing(download("/repos/acme/app/tarball")), format!("{top}\n{top}README.md"));
    let zip = download(release["zipball_url"].as_str().unwrap());
    assert!(zip.bytes.starts_with(b"PK") && zip.text().contains(&top));

    let page = |file: &str| format!("https://github.com/acme/app/archive/{file}");
    assert!(listing(download(&page("refs/heads/fix/a.tar.gz"))).ends_with("\napp-fix-a/a.txt"));
    assert!(
        listing(download(&page(&format!("{head}.tar.gz")))).starts_with(&format!("app-{head}/"))
    );
    let tagged = download(&page("refs/tags/v1.0.zip"));
    assert_eq!(tagged.header("content-disposition"), "attachment; filename=app-1.0.zip");

    github.get("/repos/acme/app/tarball/nope").is(404);
    github.get(&page("--output=x.zip")).is(404);
    github.anonymous().get(&page("main.zip")).is(404);
    github.anonymous().get("https://codeload.github.com/acme/app/zip/main").is(404);
}
