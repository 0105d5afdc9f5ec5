//! Live mode, with a separate `soundstage serve` as the remote.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command};

use nix::sys::signal::Signal;
use serde_json::{Value, json};

use crate::support::{Project, Ran, repository, send};

const PROGRAM: &str = env!("CARGO_BIN_EXE_soundstage");
const RUN: [&str; 5] = ["run", "--github", "live", "--repo", "ann/scratch"];
const CLEAN: [&str; 3] = ["clean", "--repo", "ann/scratch"];

const WORLD: &str = "
users: [ann]
repos:
  ann/other: {}
  ann/scratch:
    private: true
    topics: [soundstage-scratch]
    files: {OLD.md: old}
    branches: {old: {files: {a: a}}}
    issues: [{title: Old, labels: [old]}]
    pulls: [{title: Old, head: old}]
    secrets: {REAL: real}
";

const HEAD: &str = "github: {repos: {acme/app: {}}}\nworkspace: acme/app\n";

/// Leaves a branch, an issue and a commit, and then waits to be ended.
const WAITS: &str = r#"
steps:
  - run: git push -q origin HEAD:refs/heads/debris; gh api repos/$REPO/issues -f title=Debris
  - run: exec 3> "$SCENARIO_DIR/held"; echo >&3; sleep 600
teardown:
  - run: touch "$SCENARIO_DIR/torn-down"
"#;

struct Remote {
    project: Project,
    server: Child,
}

impl Remote {
    fn start(scenario: &str) -> Self {
        let project = Project::with(scenario);
        project.write("world.yaml", WORLD);
        let args = ["serve", "--world", "world.yaml", "--env-file", "remote.env"];
        let mut server = project.command(&args).spawn().expect("serve starts");
        let stdout = server.stdout.as_mut().expect("a pipe");
        BufReader::new(stdout).read_line(&mut String::new()).expect("serve listens");
        Self { project, server }
    }

    /// Nothing starts unless the server's variables are in place.
    fn shell(&self, script: &str) -> Command {
        let script = format!(". ./remote.env; test -n \"$HTTPS_PROXY\"; {script}");
        self.project.command_of("bash".as_ref(), &["-ec", &script, PROGRAM])
    }

    #[track_caller]
    fn sh(&self, script: &str) -> String {
        self.project.finish(&mut self.shell(script)).exits(0).stdout.trim().to_owned()
    }

    fn command(&self, args: &[&str], more: &[&str]) -> Command {
        let mut command = self.shell(r#"exec "$0" "$@""#);
        command.args(args).args(more);
        command
    }

    fn run(&self, args: &[&str], more: &[&str]) -> Ran {
        self.project.finish(&mut self.command(args, more))
    }

    fn control(&self, route: &str) -> String {
        self.sh(&format!(
            r#"curl -sf -H "Authorization: Bearer $SOUNDSTAGE_CONTROL_TOKEN" $SOUNDSTAGE_CONTROL_URL/{route}"#
        ))
    }

    fn ask(&self, route: &str) -> Value {
        serde_json::from_str(&self.control(route)).expect("JSON")
    }

    fn fault(&self, fault: &Value) {
        self.control(&format!("faults -d '{fault}'"));
    }

    fn calls(&self, wanted: impl Fn(&Value) -> bool) -> usize {
        self.ask("audit").as_array().expect("a list").iter().filter(|call| wanted(call)).count()
    }

    fn writes(&self) -> usize {
        self.calls(|call| call["write"] == true)
    }

    /// The branches with their commits, the labels, and what is open.
    fn state(&self) -> Vec<String> {
        let repo = self.ask("state")["repos"]["ann/scratch"].take();
        let items = ["branches", "labels", "issues", "pulls"].iter();
        let items = items.flat_map(|key| repo[key].as_array().expect("a list"));
        let open = items.filter(|item| item["state"] != "closed");
        open.map(|it| format!("{} {} {}", it["name"], it["number"], it["commit"]["sha"])).collect()
    }

    fn own_refs(&self) -> String {
        self.sh("gh api repos/ann/scratch/git/matching-refs/soundstage --jq '.[].ref'")
    }

    /// Starts a run of [`WAITS`], and returns once it has left its debris.
    fn waiting_run(&self) -> Child {
        let pipe = self.project.pipe("held");
        let child = self.command(&RUN, &["--out", "waiting"]).spawn().expect("the run starts");
        pipe.await_line();
        child
    }
}

impl Drop for Remote {
    fn drop(&mut self) {
        send(&self.server, Signal::SIGTERM);
        drop(self.server.wait());
    }
}

#[test]
fn one_scenario_passes_on_both_and_the_repository_ends_as_it_began() {
    let file = repository().join("crates/soundstage/tests/live/both.scenario.yaml");
    let file = file.to_str().unwrap();
    let remote = Remote::start("");
    remote.project.run(&[file]).exits(0);
    let before = remote.state();

    let ran = remote.run(&RUN, &[file, "-v"]).exits(0);
    assert_eq!(ran.steps("status").iter().filter(|status| *status == "skip").count(), 1);
    assert_eq!(remote.state(), before);
    assert_eq!(remote.own_refs(), "refs/soundstage/baseline");
    let names = "for list in secrets variables; do gh api repos/ann/scratch/actions/$list --jq \".$list[].name\"; done";
    assert_eq!(remote.sh(names), "REAL");
    assert_eq!(
        remote.sh("gh api repos/ann/scratch/actions/runs --jq '.workflow_runs[0].conclusion'"),
        "cancelled"
    );
    assert!(remote.project.read("soundstage-out/environment.json").contains(r#""github": "live""#));
    assert!(!ran.stdout.contains(&remote.sh("echo $GH_TOKEN")));
    assert_eq!(remote.sh(r#"grep -rlF "$GH_TOKEN" soundstage-out || echo none"#), "none");
}

#[test]
fn what_is_unsafe_is_refused_and_what_needs_the_local_github_does_not_apply() {
    let remote = Remote::start(&format!("{HEAD}steps: [api: GET /repos/acme/app]"));
    let refused = |ran: Ran, words: &str| assert!(ran.stderr.contains(words), "{}", ran.stderr);
    refused(remote.run(&RUN, &[]).exits(2), "spells `acme/app`");
    remote.project.write("a.scenario.yaml", &format!("{HEAD}steps: [run: 'true']"));
    refused(remote.run(&RUN[..4], &["ann/other"]).exits(2), "the topic `soundstage-scratch`");
    refused(remote.run(&CLEAN[..2], &["ann/other"]).exits(2), "the topic `soundstage-scratch`");
    refused(remote.run(&RUN, &["--isolation", "namespace"]).exits(2), "namespace isolation");
    for (setting, words) in
        [("GH_TOKEN=made-up", "does not accept"), ("GH_TOKEN= GITHUB_TOKEN=", "no usable token")]
    {
        let script = format!(r#"{setting} exec "$0" {}"#, RUN.join(" "));
        refused(remote.project.finish(&mut remote.shell(&script)).exits(2), words);
    }

    let local = [
        ("{repos: {acme/app: {}}}", "audit: all", "`audit` on line 3"),
        ("{repos: {acme/app: {}}}", "{run: 'true', only: local}", "all its steps"),
        ("{repos: {acme/app: {}}}", "run: gh issue close 1", "fixed issue number"),
        ("{users: [a, b], repos: {acme/app: {}}}", "run: 'true'", "several users"),
        ("{apps: {bot: {}}, repos: {acme/app: {}}}", "run: 'true'", "Apps"),
        (
            "{repos: {acme/app: {issues: [{number: 4, title: A}]}}}",
            "run: 'true'",
            "fixed issue numbers",
        ),
        ("{repos: {acme/app: {}, acme/b: {private: true}}}", "run: 'true'", "another repository"),
    ];
    for (index, (world, step, _)) in local.iter().enumerate() {
        let text = format!("github: {world}\nworkspace: acme/app\nsteps: [{step}]");
        remote.project.write(&format!("local/{index}.scenario.yaml"), &text);
    }
    let ran = remote.run(&RUN, &["local"]).exits(3);
    assert_eq!(ran.cases("status"), ["na"; 7]);
    for (reason, (_, _, words)) in ran.cases("reason").iter().zip(local) {
        assert!(reason.contains(words), "{reason}");
    }
    assert_eq!(remote.writes(), 0);

    // The token is now gh's own, and the API is reached over TLS, through the proxy.
    let step = "{api: POST /repos/ann/other/issues, body: {title: A}}";
    remote.project.write("a.scenario.yaml", &format!("{HEAD}steps: [{step}]"));
    remote.sh(r#"token=$GH_TOKEN; unset GH_TOKEN GITHUB_TOKEN; gh auth login --insecure-storage --with-token <<< "$token""#);
    let script = format!(
        r#"unset GH_TOKEN GITHUB_TOKEN GITHUB_API_URL; exec "$0" {} a.scenario.yaml"#,
        RUN.join(" ")
    );
    remote
        .project
        .finish(&mut remote.shell(&script))
        .exits(3)
        .because(&["writes only inside ann/scratch"]);
    assert_eq!(
        remote.calls(|call| call["write"] == true && call["path"].to_string().contains("other")),
        0
    );
}

#[test]
fn clean_removes_a_kept_state_through_every_page_and_past_faults() {
    let remote = Remote::start(&format!(
        r#"{HEAD}matrix: {{N: [1, 2]}}
steps:
  - run: |
      git push -q origin $(printf 'HEAD:refs/heads/left/#%s ' {{1..150}})
      curl -sf -H "Authorization: Bearer $GH_TOKEN" -d '{{"title": "A"}}' "$GITHUB_API_URL/repos/$REPO/issues?n=[1-101]" > /dev/null
      exit 1"#
    ));
    let before = remote.state();
    let ran = remote.run(&RUN, &["--keep"]).exits(1).because(&["state is kept in ann/scratch"]);
    assert_eq!(ran.cases("status"), ["fail", "skip"]);
    assert_eq!(remote.state().len(), before.len() + 251);

    let writes = remote.writes();
    let planned = remote.run(&CLEAN, &["--dry-run"]).exits(0).stdout;
    assert_eq!((planned.lines().count(), remote.writes()), (252, writes), "{planned}");

    remote.fault(&json!({"operation": "issues/update", "status": 403, "times": 3}));
    for fault in [
        json!({"operation": "git/create-ref", "drop": true, "lands": true}),
        json!({"operation": "repos/list-branches", "status": 502, "times": 2}),
        json!({"operation": "git/delete-ref", "status": 500, "lands": true}),
        json!({"operation": "git/delete-ref", "rate_limit": "secondary"}),
        json!({"operation": "git/update-ref", "rate_limit": "primary"}),
    ] {
        remote.fault(&fault);
    }
    let ran = remote.run(&CLEAN, &[]).exits(3);
    for words in ["cannot close the issue", "answered 403", "98 more", "rate limit"] {
        assert!(ran.stderr.contains(words), "{}", ran.stderr);
    }
    assert!(remote.ask("faults").as_array().unwrap().iter().all(|fault| fault["fired"] != 0));
    assert_eq!(remote.state().len(), before.len() + 101);

    // The next run starts from the first baseline, and its own failure to clean up spoils its pass.
    let steps = "steps: [{api: 'GET /repos/${REPO}/issues', expect: {jq: length == 2}}]";
    remote.project.write("a.scenario.yaml", &format!("{HEAD}{steps}"));
    remote.fault(&json!({"operation": "git/update-ref", "status": 403}));
    remote.run(&RUN, &[]).exits(3).because(&["after the case", "cannot reset main"]);
    remote.run(&CLEAN, &[]).exits(0);
    assert_eq!(remote.state(), before);
    assert_eq!(remote.run(&CLEAN, &[]).exits(0).stdout, "Nothing to clean.\n");
}

#[test]
fn a_write_whose_answer_is_lost_is_not_sent_again() {
    let step = "{api: 'POST /repos/${REPO}/issues', body: {title: A}}";
    let remote = Remote::start(&format!("{HEAD}steps: [{step}]"));
    let before = remote.state();
    remote.fault(&json!({"operation": "git/push", "status": 502}));
    remote.fault(&json!({"operation": "issues/create", "status": 502, "lands": true}));
    remote.run(&RUN, &[]).exits(3).because(&["issues answered 502"]);
    assert_eq!(remote.calls(|call| call["operation"] == "issues/create"), 1);
    assert_eq!(remote.state(), before);
}

#[test]
fn a_second_run_is_turned_away_and_an_interrupt_cleans_up() {
    let remote = Remote::start(&format!("{HEAD}{WAITS}"));
    let before = remote.state();
    let first = remote.waiting_run();
    let (during, writes) = (remote.state(), remote.writes());
    remote.run(&RUN, &[]).exits(3).because(&["is locked by process"]);
    assert!(remote.run(&CLEAN, &[]).exits(3).stderr.contains("is locked by process"));
    assert_eq!((during.len(), remote.writes()), (before.len() + 2, writes));

    send(&first, Signal::SIGINT);
    remote.project.wait(first).exits(130);
    assert!(remote.project.path("torn-down").exists());
    assert_eq!((remote.state(), remote.own_refs()), (before, "refs/soundstage/baseline".into()));
}

#[test]
fn of_runs_that_race_for_the_lock_one_gets_it() {
    let remote = Remote::start(&format!("{HEAD}steps: [run: sleep 60]"));
    // Both see the lock free before either's ref is made. The winner goes on until the loser has ended.
    remote.fault(&json!({"operation": "git/create-ref", "delay": "2s", "times": 2}));
    let script = format!(
        r#"for out in a b; do ("$0" {} --out $out > $out.txt & echo $! > $out.pid; wait $! || echo $out) & done | {{
            read -r loser; kill "$(cat "$(tr ab ba <<< $loser).pid")"; cat $loser.txt; read -r winner; }}"#,
        RUN.join(" ")
    );
    assert!(remote.sh(&script).contains("is locked by process"));
    assert!(!remote.own_refs().contains("lock"));
    assert!(["a.txt", "b.txt"].iter().any(|file| !remote.project.read(file).contains("locked")));
}

#[test]
fn clean_finishes_after_a_sigkill_here_or_on_another_machine() {
    let remote = Remote::start(&format!("{HEAD}{WAITS}"));
    let before = remote.state();
    let kill_a_run = || {
        let run = remote.waiting_run();
        send(&run, Signal::SIGKILL);
        remote.project.wait(run);
        assert_ne!(remote.state(), before);
    };
    kill_a_run();
    let folders = |flags: &[&str]| remote.run(&["clean"], flags).exits(0).stdout;
    assert!(folders(&["--dry-run"]).contains("would remove the folder"));
    assert!(folders(&[]).contains("remove the folder") && !folders(&[]).contains("folder"));
    assert!(remote.run(&CLEAN, &[]).exits(0).stdout.contains("release the lock"));
    assert_eq!(remote.state(), before);

    // Another machine has no witness to look at, so it goes by the lease.
    kill_a_run();
    remote.sh(r#"rm "$TMPDIR"/soundstage-lock-*"#);
    assert!(remote.run(&CLEAN, &[]).exits(3).stderr.contains("the lock lapses in"));
    remote.run(&CLEAN, &["--force", "--dry-run"]).exits(0);
    remote.control(r#"clock -d '{"advance": "+11m"}'"#);
    remote.run(&CLEAN, &[]).exits(0);
    assert_eq!((remote.state(), remote.own_refs()), (before, "refs/soundstage/baseline".into()));
}

#[test]
fn a_run_whose_lock_was_taken_leaves_the_repository_alone() {
    let remote = Remote::start(&format!("{HEAD}{WAITS}"));
    let run = remote.waiting_run();
    remote.run(&CLEAN, &["--force"]).exits(0);
    remote.sh("gh api repos/ann/scratch/issues -f title=Later");
    let writes = remote.writes();
    send(&run, Signal::SIGTERM);
    assert!(remote.project.wait(run).exits(143).stdout.contains("has lost its lock"));
    assert_eq!(remote.writes(), writes);
}

#[test]
fn the_starter_passes_on_both_and_replaces_no_file() {
    let remote = Remote::start("");
    let project = &remote.project;
    let init = || project.finish(&mut project.command(&["init", "install"])).exits(0).stdout;
    assert!(init().contains("Fill in SOUNDSTAGE_REPOSITORY"));
    project.run(&["tests/install"]).exits(0);
    remote.run(&RUN, &["tests/install"]).exits(0);
    remote.sh("actionlint -shellcheck shellcheck .github/workflows/install-test{,-live}.yml");

    project.write("tests/install/sample-guide.md", "mine");
    assert!(!init().contains("wrote"));
    assert_eq!(project.read("tests/install/sample-guide.md"), "mine");
}

#[test]
fn the_install_example_runs_live_with_the_published_product() {
    let example = repository().join("examples/install");
    let remote = Remote::start("");
    let before = remote.state();
    remote.sh(&format!(
        "cp -R '{}/gh-climb' product; cd product; git init -q; git add .; git commit -qm Publish
        gh repo create ann/gh-climb --public --source . --push",
        example.display()
    ));
    remote.run(&RUN, &[example.to_str().unwrap(), "--var", "CLIMB_REPO=ann/gh-climb"]).exits(0);
    assert_eq!(remote.state(), before);
}

#[test]
fn what_a_step_did_to_old_branches_and_pull_requests_loses_neither() {
    let remote = Remote::start(&format!(
        r#"{HEAD}steps:
  - only: live
    run: |
      gh api repos/$REPO/branches/spare/rename -f new_name=moved
      git push -q origin HEAD:refs/heads/other
      gh api -X PATCH repos/$REPO/pulls/2 -f base=other
"#
    ));
    let branch = |name: &str| {
        remote.sh(&format!(
            "gh api repos/ann/scratch/git/refs -f ref=refs/heads/{name} -f sha=$(gh api repos/ann/scratch/commits/old -q .sha) -q .object.sha"
        ))
    };
    branch("spare");
    let before = remote.state();
    remote.run(&RUN, &[]).exits(0);
    assert_eq!(remote.state(), before);

    let commit = branch("mine");
    let ran = remote.run(&RUN, &[]).exits(0);
    assert!(ran.stderr.contains(&format!("delete the branch mine, at {commit}")), "{}", ran.stderr);
}
