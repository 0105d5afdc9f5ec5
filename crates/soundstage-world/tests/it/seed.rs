//! Seeding, and the working clone.

use serde_json::{Value, json};
use soundstage_world::*;

use crate::support::{Stage, sh};

#[test]
fn a_folder_is_seeded_as_git_would_add_it() {
    let source = tempfile::tempdir().unwrap();
    let script = "git init -q; printf '*.log\\nbuild/\\n' > .gitignore; mkdir -p app/build; cd app
        touch run.sh noise.log kept.log build/out; chmod +x run.sh; ln -s run.sh link; git add -f kept.log";
    sh(source.path(), script);
    let stage =
        Stage::new(json!({"from": source.path().join("app"), "files": {"run.sh": "true\n"}}));
    let listing = sh(stage.git().path(), "git ls-tree -r main | cut -c1-7,54-");
    assert_eq!(listing, "100644 kept.log\n120000 link\n100755 run.sh");
    assert_eq!(stage.read("main", "run.sh").unwrap(), "true\n");
    assert!(
        Stage::new(json!({"from": source.path().join("app/build")})).read("main", "out").is_some()
    );
}

#[test]
fn a_git_source_brings_its_history_even_when_shallow() {
    let source = tempfile::tempdir().unwrap();
    let script = "git init -q full; cd full; for n in 1 2 3; do echo $n > n; git add n; git commit -qm $n; done
        git clone -q --depth 2 \"file://$PWD\" ../shallow";
    sh(source.path(), script);
    for (name, log) in [("full", "Add files\n2\n1"), ("shallow", "Add files\n2")] {
        let from = json!({"git": source.path().join(name), "ref": "HEAD~1"});
        let stage = Stage::new(json!({"from": from, "files": {"extra": ""}}));
        let listed =
            stage.world.commits(&stage.admin, stage.repo, &CommitFilter::default()).unwrap();
        assert_eq!(listed.len(), log.lines().count());
        let clone = stage.folder.path().join("clone");
        stage.world.clone_into(stage.repo, &clone).unwrap();
        assert_eq!(sh(&clone, "git fsck; git log --format=%s"), log);
    }
}

#[test]
fn a_working_clone_is_like_gits_and_stands_alone() {
    let stage = Stage::new(
        json!({"default_branch": "trunk", "branches": {"topic": {"files": {"a": "a"}}}}),
    );
    let clone = stage.folder.path().join("clone");
    stage.world.clone_into(stage.repo, &clone).unwrap();
    std::fs::remove_dir_all(stage.git().path()).unwrap();
    let seen = sh(
        &clone,
        "git status -sb; git remote get-url origin; git symbolic-ref refs/remotes/origin/HEAD",
    );
    assert_eq!(
        seen,
        "## trunk...origin/trunk\nhttps://github.com/acme/app.git\nrefs/remotes/origin/trunk"
    );
    assert_eq!(sh(&clone, "git switch -q topic; cat README.md a"), "# app\na");
}

#[test]
fn numbers_pass_over_those_that_are_asked_for() {
    let issues = json!([{"title": "A", "times": 2}, {"title": "B", "number": 2}, {"title": "C", "number": 42}, {"title": "D"}]);
    let stage = Stage::new(json!({"issues": issues}));
    let listed = stage.world.issues(&stage.admin, stage.repo, &IssueFilter::default()).unwrap();
    let listed: Vec<_> = listed.map(|issue| format!("{}{}", issue.title, issue.number)).collect();
    assert_eq!(listed, ["D43", "C42", "A4", "A3", "B2"]);
}

#[test]
fn check_points_at_each_mistake() {
    let folder = tempfile::tempdir().unwrap();
    let pull = |head: &str| json!({"title": "T", "head": head});
    let cases: Vec<(Value, &str)> = vec![
        (json!({"from": "missing"}), "from"),
        (json!({"from": {"git": "missing"}}), "from"),
        (json!({"files": {"../x": ""}}), "files ../x"),
        (
            json!({"branches": {"b": {"files": {"README.md/x": ""}}}}),
            "branches b files README.md/x",
        ),
        (json!({"branches": {"main/x": {}}}), "branches main/x"),
        (json!({"collaborators": {"nobody": "read"}}), "collaborators nobody"),
        (json!({"labels": [" "]}), "labels"),
        (json!({"topics": ["no spaces"]}), "topics"),
        (json!({"fork_of": "acme/app"}), "fork_of"),
        (json!({"issues": [{"title": " "}]}), "issues 0 title"),
        (json!({"issues": [{"title": "T", "times": 0}]}), "issues 0 times"),
        (
            json!({"issues": [{"title": "T", "comments": [{"body": "B", "author": "x"}]}]}),
            "issues 0 comments 0 author",
        ),
        (
            json!({"issues": [{"title": "T", "number": 1, "times": 2}, {"title": "T", "number": 2}]}),
            "issues 1 number",
        ),
        (json!({"pulls": [pull("eve:main")]}), "pulls 0 head"),
        (json!({"pulls": [pull("nowhere")]}), "pulls 0 head"),
        (json!({"branches": {"same": {}}, "pulls": [pull("same")]}), "pulls 0 head"),
    ];
    for (repo, path) in cases {
        let seed: Seed = serde_json::from_value(json!({"repos": {"acme/app": repo}})).unwrap();
        let paths: Vec<_> =
            seed.check(folder.path()).iter().map(|problem| problem.path.join(" ")).collect();
        assert_eq!(paths, [format!("repos acme/app {path}")]);
        assert!(World::open(&seed, folder.path()).is_err());
    }
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
}

#[test]
fn a_seeded_fork_opens_a_pull_request_and_clones_whole() {
    let folder = tempfile::tempdir().unwrap();
    let seed = json!({"users": ["octocat", "eve"], "repos": {
        "acme/app": {"pulls": [{"title": "Fix", "head": "eve:fix", "author": "eve"}]},
        "eve/app": {"fork_of": "acme/app", "branches": {"fix": {"files": {"a": "a"}}}},
    }});
    let world = World::open(&serde_json::from_value(seed).unwrap(), folder.path()).unwrap();
    let [app, fork] = ["acme", "eve"].map(|owner| world.repo_id(owner, "app").unwrap());
    assert_eq!(world.pull(&Actor::ANONYMOUS, app, 1).unwrap().head.repo, fork);

    let clone = folder.path().join("clone");
    world.clone_into(fork, &clone).unwrap();
    assert!(clone.join("README.md").exists());
    assert!(!clone.join(".git/objects/info/alternates").exists());
}
