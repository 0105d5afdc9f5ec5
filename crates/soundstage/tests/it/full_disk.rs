//! Storage that fails. Small disks are tmpfs mounts in a user namespace.

#![cfg(target_os = "linux")]

use std::path::Path;

use crate::support::{Project, Ran, modes};

/// Runs with the folder `small` on a disk of this size, and then lists that folder on stdout.
fn on_a_disk_of(size: &str, project: &Project, command: &str) -> Option<Ran> {
    if !modes().contains(&"namespace") {
        return None;
    }
    let script = format!(
        "mkdir -p small && mount -t tmpfs -o size={size} tmpfs small && {{ {command}; code=$?; }}
        echo LEFT; find small -type f; exit $code"
    );
    let args = ["-rm", "sh", "-c", &script, env!("CARGO_BIN_EXE_soundstage")];
    Some(project.finish(&mut project.command_of(Path::new("unshare"), &args)))
}

const IN_SMALL_TMP: &str = r#"TMPDIR=$PWD/small "$0" run --isolation proxy"#;

#[test]
fn a_case_that_fills_the_disk_is_an_error_that_says_so() {
    for command in ["head -c 9M /dev/zero >big 2>/dev/null", "head -c 9M /dev/zero"] {
        let project = Project::with(&format!("steps: [run: {command}]"));
        let Some(ran) = on_a_disk_of("4m", &project, IN_SMALL_TMP) else { return };
        let ran = ran.exits(3).because(&["the disk that holds", "is full"]);
        assert!(ran.stdout.ends_with("LEFT\n"), "{}", ran.stdout);
    }
}

#[test]
fn a_push_that_fills_the_disk_is_not_blamed_on_the_local_github() {
    let project = Project::with(
        "github: {repos: {acme/app: {}}}\nworkspace: acme/app
steps: [run: head -c 1100000 /dev/urandom >f; git add f; git commit -qm f; git push]",
    );
    let Some(ran) = on_a_disk_of("3m", &project, IN_SMALL_TMP) else { return };
    ran.exits(3).because(&["is full", "No space left on device"]);
}

#[test]
fn each_door_says_why_the_local_github_broke() {
    let create_ref = r#"gh api graphql -F id=$(gh api repos/acme/app -q .node_id) -F oid=$head -f query='
        mutation($id: ID!, $oid: GitObjectID!) {
          createRef(input: {repositoryId: $id, name: "refs/heads/b", oid: $oid}) { clientMutationId } }'"#;
    for (call, named) in [
        (
            "gh api repos/acme/app/git/refs -f ref=refs/heads/b -f sha=$head",
            "POST /repos/acme/app/git/refs",
        ),
        (create_ref, "POST /graphql"),
        ("curl -sL https://github.com/acme/app/releases/download/v1/f", "GET /release-assets/"),
    ] {
        let script = format!(
            "head=$(git rev-parse HEAD); echo >f; gh release create v1 f; cd ../github
            find . -name '*.asset' -delete; ln -s nowhere/lock $(echo repos/*)/refs/heads/b.lock
            {call}"
        );
        let steps = serde_json::json!([{"run": script}]);
        let scenario =
            format!("github: {{repos: {{acme/app: {{}}}}}}\nworkspace: acme/app\nsteps: {steps}");
        let ran = Project::with(&scenario).run(&[]).exits(3);
        ran.because(&[&format!("the local GitHub broke on {named}"), "storage failed: "]);
    }
}

#[test]
fn an_endless_output_does_not_fill_the_disk() {
    let project =
        Project::with("steps: [run: 'echo first; head -c 200M /dev/zero; echo; echo last']");
    let Some(ran) = on_a_disk_of("120m", &project, IN_SMALL_TMP) else { return };
    ran.exits(0);
    let filed = project.read("soundstage-out/evidence/a/1/steps/01/stdout.txt");
    assert!(filed.starts_with("first\n") && filed.ends_with("\nlast\n"));
}

#[test]
fn results_are_whole_or_absent() {
    let project = Project::with("steps: [run: head -c 1M /dev/zero]");
    let Some(ran) = on_a_disk_of("48k", &project, r#""$0" run --isolation proxy --out small"#)
    else {
        return;
    };
    let ran = ran.exits(3);
    let (told, left) = ran.stdout.split_once("LEFT").unwrap();
    assert!(told.contains("cannot write the evidence: No space left on device"), "{told}");
    assert!(ran.stderr.contains("cannot write the results to small: No space left on device"));
    assert!(!told.contains("Results are in"), "{told}");
    assert!(left.contains("scorecard.json"), "{left}");
    assert!(
        ["stdout.txt", "report.html", ".part"].iter().all(|name| !left.contains(name)),
        "{left}"
    );
}
