//! The files that the report is drawn from, and the secrets that no file may hold.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::support::{Project, repository};

const EVIDENCE: &str = "soundstage-out/evidence/a/1";

fn timeline(project: &Project) -> Vec<Value> {
    let lines = project.read(&format!("{EVIDENCE}/timeline.jsonl"));
    lines.lines().map(|line| serde_json::from_str(line).expect("a line of JSON")).collect()
}

fn ending(project: &Project) -> Value {
    serde_json::from_str(&project.read(&format!("{EVIDENCE}/ending.json"))).expect("JSON")
}

fn text(value: &Value) -> &str {
    value.as_str().expect("a string")
}

/// The place of the first event whose lane, track and title start so.
#[track_caller]
fn place(timeline: &[Value], [lane, track, title]: [&str; 3]) -> usize {
    let fits = |it: &Value| {
        it["lane"] == lane
            && text(&it["track"]).starts_with(track)
            && text(&it["title"]).starts_with(title)
    };
    timeline.iter().position(fits).unwrap_or_else(|| panic!("no `{title}` in {timeline:#?}"))
}

#[test]
fn every_lane_is_in_the_order_of_the_real_clock() {
    let project = Project::with(
        r#"
github:
  repos:
    acme/app:
      workflows: {ci.yml: {run: 'gh api repos/acme/app/labels; echo it broke; exit 1'}}
      files: {.github/workflows/ci.yml: '{on: workflow_dispatch, jobs: {test: {runs-on: x, steps: [run: "true"]}}}'}
  apps:
    greeter: {permissions: {issues: write}, events: [issues], webhook: 'http://127.0.0.1:${BOT_PORT}/webhook'}
services:
  bot: {run: 'node "$SCENARIO_DIR/bot.mjs"', ready: {log: listening}, idle: {http: 'http://127.0.0.1:${BOT_PORT}/idle'}}
models: {helper: {script: [say: Served.]}}
agent: {driver: builtin}
steps:
  - clock: 48h
  - prompt: Report it.
    script: [shell: 'gh api repos/acme/app/issues -f title=Crash', say: Reported.]
  - settle: true
  - run: curl -s "$GITHUB_API_URL/repos/acme/none"
  - restart: bot
  - run: gh workflow run -R acme/app ci.yml
  - settle: true
  - run: |
      curl -s "$HELPER_MODEL_URL/v1/chat/completions" -d '{"model": "m", "messages": [{"role": "user", "content": "Hi"}]}'
"#,
    );
    project.write("bot.mjs", include_str!("../bots/greeter.mjs"));
    project.run(&[]).exits(0);
    let events = timeline(&project);
    let time = |place: usize| events[place]["time_ms"].as_u64().unwrap();
    let end = |place: usize| time(place) + events[place]["duration_ms"].as_u64().unwrap();
    let story = [
        ["service", "bot", "listening"],
        ["agent", "messages", "prompt: Report it."],
        ["agent", "tools", "shell: gh api repos/acme/app/issues"],
        ["github", "", "POST /repos/acme/app/issues → 201"],
        ["agent", "tools", "shell → {"],
        ["agent", "messages", "Reported."],
        ["github", "anonymous", "GET /repos/acme/none → 404"],
        ["workflow", "ci.yml", "run 1 on workflow_dispatch → failure"],
        ["workflow", "ci.yml", "job "],
        ["github", "github-actions[bot] · workflow token", "GET /repos/acme/app/labels → 200"],
        ["agent", "helper · messages", "Served."],
    ]
    .map(|event| place(&events, event));
    assert!(
        story.map(time).is_sorted() && (0..events.len()).map(time).is_sorted(),
        "{story:?} {events:#?}"
    );
    let [_, _, tool, post, result, _, missing, run, job, labels, served] = story;
    assert!(end(tool) == time(result) && time(labels) <= end(job) && end(run) <= time(served));
    assert!(text(&events[post]["detail"]).contains(r#""title": "Crash""#));
    assert!(text(&events[job]["detail"]).contains("it broke"));
    assert_eq!([post, missing, job].map(|it| events[it]["bad"] == true), [false, true, true]);
    let restarted = events.iter().rposition(|it| text(&it["title"]).starts_with("listening"));
    assert!((time(missing)..=time(run)).contains(&time(restarted.unwrap())));
    let hook = place(&events, ["webhook", "greeter", "issues.opened → 202"]);
    let greeting =
        ["github", "greeter[bot] · installation token", "POST /repos/acme/app/issues/1/"];
    assert!([tool, hook, place(&events, greeting)].map(time).is_sorted());
}

#[test]
fn the_tap_tells_the_calls_of_an_agent_with_no_transcript() {
    let project = Project::with(
        r#"
agent:
  driver: command
  command: node "$SCENARIO_DIR/agent.mjs"
  mcp: {odd: {command: 'node "$SERVER"'}}
steps: [prompt: Go.]
"#,
    );
    project.write(
        "agent.mjs",
        "import fs from 'node:fs';
const {url} = JSON.parse(fs.readFileSync(process.env.AGENT_MCP_CONFIG)).mcpServers.odd;
const headers = {'content-type': 'application/json', accept: 'application/json, text/event-stream'};
const ask = (id, method, params) => fetch(url, {method: 'POST', headers, body: JSON.stringify({jsonrpc: '2.0', id, method, params})});
const hello = await ask(1, 'initialize', {protocolVersion: '2025-06-18', capabilities: {}, clientInfo: {name: 'a', version: '1'}});
await hello.text();
headers['mcp-session-id'] = hello.headers.get('mcp-session-id');
await (await ask(2, 'tools/call', {name: 'refuse', arguments: {}})).text();
console.log('Done.');",
    );
    let server = repository().join("crates/soundstage-agents/tests/mcp/quirky.mjs");
    project.run(&["--var", &format!("SERVER={}", server.display())]).exits(0);
    let told: Vec<_> =
        timeline(&project).iter().map(|it| json!([it["title"], it["bad"]])).collect();
    assert_eq!(
        json!(told),
        json!([
            ["prompt: Go.", false],
            ["odd.refuse: {}", false],
            ["odd.refuse → no, thanks", true],
            ["Done.", false]
        ])
    );
}

#[test]
fn the_ending_has_pull_requests_with_their_diffs_reviews_edits_and_checks() {
    let project = Project::with(
        r#"
github: {repos: {acme/app: {files: {a.txt: "one\n"}}, acme/quiet: {}}}
workspace: acme/app
steps:
  - {api: POST /repos/acme/app/issues, body: {title: Crash, body: v0, labels: [bug]}}
  - run: |
      git checkout -qb fix; echo two >>a.txt; git commit -qam Fix; git push -q origin fix
      sha=$(git rev-parse HEAD)
      api() { gh api "repos/acme/app/$1" "${@:2}" --jq '.id'; }
      for version in $(seq 22); do api issues/1 -X PATCH -f body="v$version"; done
      api pulls -f title=Fix -f head=fix -f base=main
      id=$(api issues/2/comments -f body=Working)
      api "issues/comments/$id" -X PATCH -f body=Done
      api pulls/2/comments -f body=Why -f commit_id="$sha" -f path=a.txt -F line=2
      api "statuses/$sha" -f state=failure -f context=lint -f description=Tabs
      api pulls/2/merge -X PUT
"#,
    );
    project.run(&[]).exits(0);
    let ending = ending(&project);
    let [repo] = &ending["repos"].as_array().unwrap()[..] else { panic!("{ending:#}") };
    let column = |rows: &Value, key: &str| -> Value {
        rows.as_array().unwrap().iter().map(|row| row[key].clone()).collect()
    };
    let (issue, pull) = (&repo["issues"][0], &repo["pulls"][0]);
    assert_eq!(json!([issue["state"], issue["labels"]]), json!(["open", ["bug"]]));
    let versions = column(&issue["edits"], "body");
    assert_eq!(
        [0, 1, 2, 19].map(|it| text(&versions[it])),
        ["v0", "(4 versions left out)", "v5", "v22"]
    );
    assert_eq!(
        json!([pull["state"], pull["head"], pull["base"]]),
        json!(["merged", "fix", "main"])
    );
    assert!(text(&pull["diff"]).ends_with(" one\n+two\n"), "{pull:#}");
    assert_eq!(column(&pull["comments"], "note"), json!([null, "commented", "a.txt:2"]));
    assert_eq!(column(&pull["comments"][0]["edits"], "body"), json!(["Working", "Done"]));
    assert_eq!(
        pull["checks"],
        json!([{"name": "lint", "status": "completed", "conclusion": "failure", "summary": "Tabs"}])
    );
}

fn files_under(folder: &Path) -> Vec<PathBuf> {
    let paths =
        fs::read_dir(folder).expect("a folder").map(|entry| entry.expect("an entry").path());
    paths.flat_map(|path| if path.is_dir() { files_under(&path) } else { vec![path] }).collect()
}

const SECRETS: [(&str, &str); 6] = [
    ("KEY", "Zq7xK2mW9vR4tY8uJ3nB6cF1hL5sD0gPaE7iO2wXzN4yT9kM3bV8rQ6jU1fH5d"),
    ("PHRASE", "xqzvk jw\"zrqk/vxé&qjzzw kvqxj"),
    ("LINES", "wq9zkx7\nvj4qzp8xkw2mzq6\nkz3xqj"),
    ("PIN", "918273645"),
    ("FLAG", "true"),
    ("WORD", "lane"),
];

/// Prints the secrets in every spelling, after a line so long that any of them may be where a text is cut.
const SPILL: &str = r#"
for secret in "$KEY" "$PHRASE" "$LINES" "$PIN"; do
  printf '%s\n' "$secret"
  node -e 'const it = process.argv[1], wrap = (text, width) => Buffer.from(text).toString("base64").replace(new RegExp(`.{${width}}`, "g"), "$&\n");
    console.log([JSON.stringify(it), encodeURIComponent(it), new URLSearchParams({it}), wrap(it, 76), wrap(it + "\n", 64),
      wrap("someone:" + it, 999), wrap(".".repeat(41) + it, 64), wrap(".".repeat(49) + it + "\n", 76)].join("\n"))' "$secret"
done
for width in 150 3990; do printf "%${width}s%s\n" '' "$KEY" | tr ' ' .; done
"#;

const SPILLING: &str = r#"
pass_env: [KEY, PHRASE, LINES, PIN, FLAG, WORD]
github:
  repos:
    acme/app:
      workflows: {ci.yml: {run: 'cat spilt.txt'}}
      files: {.github/workflows/ci.yml: '{on: pull_request, jobs: {test: {runs-on: x, steps: [run: "true"]}}}'}
  apps: {echo: {permissions: {issues: write}, events: [issues], webhook: 'http://127.0.0.1:${BOT_PORT}/'}}
workspace: acme/app
services:
  bot:
    run: |
      bash "$SCENARIO_DIR/spill.sh"
      printf %s "${KEY:0:20}"
      until grep -qF "${KEY:0:20}" <(tail -c 20 "$WORKSPACE"/../evidence/services/bot.log); do :; done
      echo "${KEY:20}"
      node -e 'require("http").createServer((_, it) => it.end(".".repeat(4070) + process.env.KEY)).listen(process.env.BOT_PORT, () => console.log("listening"))'
    ready: {log: listening}
agent: {driver: builtin}
steps:
  - run: |
      git checkout -qb fix; bash "$SCENARIO_DIR/spill.sh" | tee spilt.txt
      printf "%199000s\n" '' >zz.txt; for _ in $(seq 30); do printf %s "$KEY" >>zz.txt; done
      git add .; git commit -qm Spill; git push -q origin fix
      gh api repos/acme/app/issues -f title="$KEY" -F body=@spilt.txt -F "pin=$PIN" -F "$KEY=true" --silent
      gh api repos/acme/app/issues/1/comments -F body=@spilt.txt --silent
      gh api repos/acme/app/pulls -f title=Fix -f head=fix -f base=main --silent
      gh api -X GET repos/acme/app/issues -f labels="$PHRASE" --silent
  - {file: spilt.txt, repo: acme/app, ref: fix}
  - prompt: Keep ${PHRASE} safe.
    script:
      - shell: cat spilt.txt
      - shell: printf "%s%65520s" "$KEY" ''
      - say: "${LINES} and ${KEY}"
  - settle: true
  - run: printf '"'; for _ in $(seq 999); do printf %s "$KEY"; done; printf '"'
    show: .
  - run: for _ in $(seq 99); do printf '%s ' "$PHRASE"; done; exit 1
"#;

#[test]
fn no_part_of_a_secret_reaches_a_file_or_the_terminal() {
    let project = Project::with(SPILLING);
    project.write("spill.sh", SPILL);
    let ran = project.finish(project.command(&["run"]).envs(SECRETS)).exits(1);
    assert_eq!(
        ran.steps("status"),
        ["pass", "pass", "pass", "pass", "pass", "fail"],
        "{}",
        ran.stdout
    );

    // What the script prints when nothing masks it, less the filling and its base64, is what must not be found.
    let spilt = project.finish(project.command_of(Path::new("bash"), &["spill.sh"]).envs(SECRETS));
    let spilt = spilt.exits(0).stdout.replace("Li4u", ".").replace("c29tZW9uZT", ".");
    let words: Vec<Vec<char>> = spilt.split(['.', '\n']).map(|it| it.chars().collect()).collect();
    let parts = words.iter().flat_map(|word| word.windows(6)).map(String::from_iter);
    let parts: Vec<String> = parts.collect();
    assert!(parts.len() > 500, "{spilt}");

    let mut outputs = vec![("the terminal".to_owned(), ran.stdout + &ran.stderr)];
    for file in files_under(&project.path("soundstage-out")) {
        let text = String::from_utf8_lossy(&fs::read(&file).unwrap()).into_owned();
        if file.extension().is_some_and(|it| it == "json" || it == "jsonl") {
            let mut values = serde_json::Deserializer::from_str(&text).into_iter::<Value>();
            assert!(values.all(|value| value.is_ok()), "{} is not JSON", file.display());
        }
        outputs.push((file.display().to_string(), text));
    }
    let mut leaks = Vec::new();
    for (name, text) in &outputs {
        let squeezed = text.replace("....", "").replace("    ", "");
        // Some digits of the PIN may stand by chance within a time or a hash.
        let pin = SECRETS[3].1;
        let is_chance = |part: &str| {
            let mut numbers = squeezed.split(|it: char| !it.is_ascii_hexdigit());
            pin.contains(part)
                && !squeezed.contains(pin)
                && !numbers.any(|number| number.contains(part) && pin.contains(number))
        };
        let leak = parts.iter().find(|part| squeezed.contains(*part) && !is_chance(part));
        leaks.extend(leak.map(|part| (name, part)));
    }
    assert!(leaks.is_empty(), "{leaks:#?}");

    // The report's files keep their shape, and the secrets did come this way.
    let events = timeline(&project);
    for lane in ["agent", "github", "webhook", "workflow", "service"] {
        let is_masked = |it: &Value| it["lane"] == lane && text(&it["detail"]).contains("***");
        assert!(events.iter().any(is_masked), "{lane}");
    }
    assert!(events.iter().all(|it| it["bad"].is_boolean() && it["time_ms"].is_u64()));
    assert!(text(&ending(&project)["repos"][0]["pulls"][0]["diff"]).contains("\n+***\n"));
}
