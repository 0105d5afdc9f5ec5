use serde_json::{Value, json};

use super::world;
use crate::support::{GitHub, Shell, column};

/// Every `--json` field of a command, as gh lists them.
fn all_fields(gh: &Shell, command: &str) -> String {
    let listing = gh.sh(&format!("gh repo {command} --json")).stderr;
    let fields: Vec<_> = listing.lines().filter_map(|line| line.strip_prefix("  ")).collect();
    assert!(fields.len() > 3, "{listing}");
    // GitHub refuses classic projects.
    fields.into_iter().filter(|field| *field != "projects").collect::<Vec<_>>().join(",")
}

fn with_all_fields(gh: &Shell, command: &str) -> Value {
    gh.sh(&format!("gh repo {command} --json {}", all_fields(gh, command))).json()
}

#[track_caller]
fn assert_served(github: &GitHub) {
    assert_eq!(github.server.unimplemented(), [""; 0]);
}

#[test]
fn every_json_field_is_served() {
    let github = GitHub::start(json!({"users": ["octocat", "eve"], "repos": {
        "acme/.github": {"files": {"SECURITY.md": "Write to us."}},
        "acme/app": {"topics": ["cli"], "default_branch": "trunk", "files": {
            "main.go": "package main",
            "docs/CODE_OF_CONDUCT.md": "# Contributor Covenant",
            ".github/FUNDING.yml": "github: [octocat]\npatreon:\ncustom: https://example.com/pay",
            ".github/ISSUE_TEMPLATE/config.yml": "blank_issues_enabled: false\ncontact_links:\n- {name: Chat, about: Ask, url: 'https://example.com'}",
        }},
        "eve/app": {"fork_of": "acme/app", "files": {"more.go": "package more"}},
    }}));
    let gh = github.shell("octocat");
    let app = with_all_fields(&gh, "view acme/app");
    for (field, expected) in [
        (
            "/codeOfConduct/url",
            json!("https://github.com/acme/app/blob/trunk/docs/CODE_OF_CONDUCT.md"),
        ),
        ("/contactLinks/0/name", json!("Chat")),
        ("/forkCount", json!(1)),
        ("/fundingLinks/1", json!({"platform": "GITHUB", "url": "https://github.com/octocat"})),
        ("/isBlankIssuesEnabled", json!(false)),
        ("/isSecurityPolicyEnabled", json!(true)),
        ("/languages", json!([{"size": 12, "node": {"name": "Go"}}])),
        ("/repositoryTopics", json!([{"name": "cli"}])),
    ] {
        assert_eq!(app.pointer(field), Some(&expected), "{field}");
    }
    let fork = &with_all_fields(&gh, "list eve --fork")[0];
    assert_eq!([&fork["parent"]["name"], &fork["defaultBranchRef"]["name"]], ["app", "trunk"]);
    assert_eq!(fork["languages"][0]["size"], 24);
    assert_eq!(gh.sh("gh repo list eve --source").ok(), "");
    for filter in ["--topic cli", "--language go", "--language go --no-archived --source"] {
        assert_eq!(
            gh.sh(&format!("gh repo list acme {filter} --json name")).json(),
            json!([{"name": "app"}])
        );
    }
    assert_served(&github);
}

#[test]
fn create_from_templates() {
    let github = world::start();
    let gh = github.shell("octocat");
    gh.sh("gh repo create a --public --license mit --gitignore Go --add-readme --clone; ls -a a")
        .says(&["LICENSE", ".gitignore", "README.md"]);
    gh.sh("gh repo edit acme/app --template
           gh repo create b --private --template acme/app --include-all-branches --disable-wiki --clone
           git -C b branch -r").says(&["origin/feature"]);
    let copy = gh.sh("gh repo view b --json templateRepository,hasWikiEnabled").json();
    assert_eq!(
        [&copy["templateRepository"]["name"], &copy["hasWikiEnabled"]],
        [&json!("app"), &json!(false)]
    );
    gh.sh("gh repo create acme/c --internal").fails("enterprise");
    gh.sh("gh repo license list; gh repo license view mit")
        .says(&["Apache-2.0", "Permission is hereby granted"]);
    gh.terminal()
        .sh("gh repo gitignore list; gh repo gitignore view Rust")
        .says(&["Python", "target"]);
    gh.sh("gh repo license view mine").fails("not a valid license");
    assert_served(&github);
}

#[test]
fn create_for_a_team() {
    let github = world::start();
    github.post("/orgs/acme/teams", json!({"name": "core"})).is(201);
    github
        .shell("octocat")
        .sh("gh repo create acme/a --private --team core
         gh repo create acme/b --private --team core --add-readme")
        .ok();
    assert_eq!(column(&github.get("/orgs/acme/teams/core/repos").ok(), "name"), json!(["a", "b"]));
}

#[test]
fn fork_and_sync() {
    let github = world::start();
    let (gh, owner) = (github.shell("mallory"), github.shell("octocat").checkout("acme/app"));
    gh.sh("gh repo fork acme/app --clone --default-branch-only; git -C app remote -v").says(&[
        "origin\thttps://github.com/mallory/app.git",
        "upstream\thttps://github.com/acme/app.git",
    ]);
    gh.sh("gh repo clone mallory/app again; cd again; gh repo set-default acme/app; gh repo set-default --view").says(&["acme/app"]);
    owner
        .sh("gh repo fork --remote --fork-name mine; git remote get-url origin")
        .says(&["octocat/mine"]);
    owner.sh("gh repo fork acme/app --org acme --fork-name twin --clone=false").ok();
    assert_eq!(github.get("/repos/acme/twin").ok()["fork"], true);

    owner.sh("echo theirs > x; git add x; git commit -qm Theirs; git push -q upstream main").ok();
    gh.sh("cd again; gh repo sync; cat x").says(&["theirs"]);
    gh.sh("cd app; echo ours > x; git add x; git commit -qm Ours; git push -q origin main").ok();
    gh.sh("gh repo sync mallory/app").fails("diverging");
    gh.terminal().sh("gh repo sync mallory/app --force").says(&["Synced"]);
    owner.sh("gh repo sync octocat/mine").ok();
    for fork in ["mallory/app", "octocat/mine"] {
        assert_eq!(
            github.get(&format!("/repos/{fork}/commits/main")).ok()["commit"]["message"],
            "Theirs"
        );
    }
    assert_served(&github);
}

#[test]
fn edit_with_every_flag() {
    let github = world::start();
    let gh = github.shell("octocat");
    gh.sh("gh repo edit acme/app --visibility private --accept-visibility-change-consequences \\
             -d New -h https://example.com --add-topic a,b --allow-forking=false --allow-update-branch \\
             --default-branch feature --delete-branch-on-merge --enable-auto-merge --enable-discussions \\
             --enable-issues=false --enable-merge-commit=false --enable-projects=false --enable-wiki=false \\
             --enable-rebase-merge=false --enable-squash-merge --squash-merge-commit-message pr-title \\
             --enable-advanced-security --enable-secret-scanning --enable-secret-scanning-push-protection
           gh repo edit acme/app --remove-topic a").ok();
    let repo = github.get("/repos/acme/app").ok();
    let expected = json!({
        "private": true, "description": "New", "homepage": "https://example.com", "topics": ["b"],
        "allow_forking": false, "allow_update_branch": true, "default_branch": "feature",
        "delete_branch_on_merge": true, "allow_auto_merge": true, "has_discussions": true, "has_issues": false,
        "allow_merge_commit": false, "has_projects": false, "has_wiki": false, "allow_rebase_merge": false,
        "squash_merge_commit_title": "PR_TITLE", "squash_merge_commit_message": "BLANK",
    });
    for (member, value) in expected.as_object().unwrap() {
        assert_eq!(&repo[member], value, "{member}");
    }
    assert_eq!(
        repo["security_and_analysis"]["secret_scanning_push_protection"]["status"],
        "enabled"
    );
    assert_served(&github);
}

#[test]
fn rename_archive_and_delete() {
    let github = world::start();
    let gh = github.shell("octocat").checkout("acme/app");
    gh.sh("gh repo rename tool --yes; git remote get-url origin").says(&["acme/tool"]);
    gh.sh("gh api repos/acme/app/issues -f title=Late -q .html_url").says(&["acme/tool/issues/4"]);
    gh.sh("gh browse --no-browser README.md:1")
        .says(&["https://github.com/acme/tool/blob/main/README.md"]);
    gh.sh("gh repo archive --yes; gh repo list acme --archived").says(&["acme/tool"]);
    gh.sh("git push origin main:new").fails("archived");
    gh.sh("gh repo unarchive --yes; git push origin main:new").ok();
    github.shell("hubot").sh("gh repo delete acme/tool --yes").fails("403");
    gh.sh("gh repo delete acme/tool --yes").ok();
    github.get("/repos/acme/app").is(404);
    assert_served(&github);
}

#[test]
fn deploy_keys_and_autolinks() {
    let github = world::start();
    let gh = github.shell("octocat").checkout("acme/app");
    gh.write(
        "key.pub",
        "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgI\n",
    );
    gh.sh("gh repo deploy-key add key.pub --title CI --allow-write
           gh repo autolink create T- 'https://example.com/<num>' --numeric")
        .ok();
    gh.terminal().sh("gh repo deploy-key list; gh repo autolink list").says(&[
        "CI",
        "read-write",
        "T-",
    ]);
    let (key, link) =
        (&with_all_fields(&gh, "deploy-key list")[0], &with_all_fields(&gh, "autolink list")[0]);
    assert_eq!(
        with_all_fields(&gh, &format!("autolink view {}", link["id"]))["isAlphanumeric"],
        false
    );
    gh.sh(&format!(
        "gh repo deploy-key delete {}; gh repo autolink delete {} --yes",
        key["id"], link["id"]
    ))
    .ok();
    for list in ["keys", "autolinks"] {
        assert_eq!(github.get(&format!("/repos/acme/app/{list}")).ok(), json!([]));
    }
}

#[test]
fn read_files_and_folders() {
    let github = world::start();
    let gh = github.shell("octocat").checkout("acme/app");
    gh.write(
        ".gitmodules",
        "[submodule \"lib\"]\n\tpath = deps/lib\n\turl = https://github.com/acme/lib.git\n",
    );
    gh.sh("git update-index --add --cacheinfo 160000,$(git rev-parse HEAD),deps/lib
           git add .gitmodules; git commit -qm Lib; git push -q origin main:lib")
        .ok();
    gh.terminal().sh("gh repo read-dir --ref feature").says(&["README.md", "a.txt"]);
    let entry = &with_all_fields(&gh, "read-dir deps --ref lib")["entries"][0];
    assert_eq!(
        [&entry["type"], &entry["submodule"]["gitUrl"]],
        ["submodule", "https://github.com/acme/lib.git"]
    );
    assert_eq!(gh.sh("gh repo read-file a.txt --ref feature").ok(), "a");
    assert_eq!(with_all_fields(&gh, "read-file README.md")["size"], 12);
    gh.sh("gh repo read-dir README.md").fails("is a file");
    assert_served(&github);
}
