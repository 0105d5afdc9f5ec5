//! Turns a page into a scenario, so that its commands meet a local github.com and leave nothing behind.

use std::path::{Path, PathBuf};
use std::{env, fs};

use serde_json::{Value, json};

use super::page::{Block, Page, Use};
use crate::support::{Project, Ran, repository};

/// The line of a wrapper that a fragment takes the place of.
const HOLE: &str = "# THE BLOCK";

pub(super) fn is_workflow(path: &str) -> bool {
    path.starts_with(".github/workflows/")
}

/// `soundstage run`, with the programs that a reader would have on PATH.
pub(super) fn run(project: &Project, args: &[&str]) -> Ran {
    let built = Path::new(env!("CARGO_BIN_EXE_soundstage")).parent().expect("a folder");
    let tools = [".tools/bin", ".tools/python/bin"].map(|folder| repository().join(folder));
    let own = env::var_os("PATH").unwrap_or_default();
    let path = [built.to_owned()].into_iter().chain(tools).chain(env::split_paths(&own));
    let path = env::join_paths(path).expect("a PATH");
    project.finish(project.command(&["run"]).args(args).env("PATH", path))
}

pub(super) fn write_scenario(project: &Project, page: &Page) {
    let slug = page.name.trim_start_matches("docs/").trim_end_matches(".md").replace('/', "-");
    let fixture = repository().join("crates/soundstage/tests/docs").join(&slug);
    let mut play = Play { project, page, slug, fixture, steps: Vec::new() };
    for block in &page.blocks {
        play.add(block);
    }
    if play.steps.is_empty() {
        return;
    }
    let uses_examples = page.blocks.iter().any(|block| {
        matches!(block.used, Use::Commands { .. }) && block.text.contains("examples/")
    });
    let set_up = r#"
        if $USES_EXAMPLES; then cp -R "$CHECKOUT/examples" .; fi
        if [[ -d $FIXTURE ]]; then cp -RL "$FIXTURE/." .; fi
        if [[ -f set-up ]]; then bash -eu set-up; fi"#;
    play.steps.insert(0, json!({"name": "Set up", "run": set_up}));
    let mut scenario = fs::read(play.fixture.join("case.json"))
        .map_or(json!({"github": {}}), |json| serde_json::from_slice(&json).expect("a scenario"));
    // Only a step may set what Soundstage gives.
    let env = std::mem::replace(&mut scenario["env"], json!({}));
    if !env.is_null() {
        play.steps.iter_mut().for_each(|step| step["env"] = env.clone());
    }
    (scenario["name"], scenario["steps"]) = (json!(page.name), json!(play.steps));
    for (name, value) in [
        ("CHECKOUT", json!(repository())),
        ("FIXTURE", json!(play.fixture)),
        ("USES_EXAMPLES", json!(uses_examples.to_string())),
        ("SOUNDSTAGE_CACHE_DIR", json!(project.root().join("cache"))),
    ] {
        scenario["env"][name] = value;
    }
    project.write(&format!("{}.scenario.yaml", play.slug), &format!("{scenario:#}"));
}

struct Play<'a> {
    project: &'a Project,
    page: &'a Page,
    slug: String,
    fixture: PathBuf,
    steps: Vec<Value>,
}

impl Play<'_> {
    fn add(&mut self, block: &Block) {
        let scenario = format!("line-{}.scenario.yaml", block.line);
        let run = format!("soundstage run --fail-on-skip {scenario} >&2");
        match &block.used {
            Use::Commands { exit: 0 } => self.follow(block),
            Use::Commands { exit } => {
                self.step(block, json!({"run": block.text, "expect": {"exit": exit}}));
            }
            Use::Printed => {
                let lines: Vec<_> =
                    block.text.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
                let printing = self.steps.last_mut().expect("commands before their output");
                printing["expect"]["contains"] = json!(lines);
            }
            Use::File(path) if is_workflow(path) => {
                self.write(block, path, &block.text, r#"actionlint "$FILE" >&2"#);
            }
            Use::File(path) => self.write(block, path, &block.text, ""),
            Use::Scenario => self.write(block, &scenario, &block.text, &run),
            Use::Completes(wrapper) => {
                self.write(block, &scenario, &self.complete(wrapper, &block.text), &run);
            }
            Use::NotRun if block.language == "yaml" => {
                self.write(block, &scenario, &block.text, r#"soundstage check "$FILE""#);
            }
            Use::Sample | Use::Quotes(_) | Use::Covered { .. } | Use::NotRun => {}
        }
    }

    fn step(&mut self, block: &Block, mut step: Value) {
        step["name"] = json!(format!("{}:{}", self.page.name, block.line));
        self.steps.push(step);
    }

    /// Follows a copy of the page that has this block alone, at the same line.
    fn follow(&mut self, block: &Block) {
        let guide = format!("{}/{}/{}", self.slug, block.line, self.page.name);
        let above = " \n".repeat(block.line - 1);
        self.project.write(&guide, &format!("{above}```sh\n{}```\n", block.text));
        let follow = json!({"follow": guide, "capture": {"PRINTED": {"matches": "(?s).+"}}});
        let is_quoted = (self.page.blocks.iter().find(|next| next.line > block.line))
            .is_some_and(|next| next.used == Use::Printed);
        let script = if is_quoted {
            json!([follow, {"say": "${PRINTED}"}])
        } else {
            json!([{"follow": guide}])
        };
        self.step(block, json!({"prompt": "Follow the page.", "script": script}));
    }

    fn write(&mut self, block: &Block, path: &str, text: &str, then: &str) {
        let source = format!("{}/{}.txt", self.slug, block.line);
        self.project.write(&source, text);
        let copy = r#"mkdir -p "$(dirname "$FILE")"; cp "$SCENARIO_DIR/$SOURCE" "$FILE""#;
        let env = json!({"FILE": path, "SOURCE": source});
        self.step(block, json!({"run": format!("{copy}\n{then}"), "env": env}));
    }

    fn complete(&self, wrapper: &str, fragment: &str) -> String {
        let path = self.fixture.join(wrapper);
        let whole =
            fs::read_to_string(&path).unwrap_or_else(|error| panic!("{}: {error}", path.display()));
        let (before, after) = whole.split_once(HOLE).expect("a wrapper has a hole");
        let indent = before.rsplit('\n').next().unwrap_or_default();
        format!("{before}{}{after}", fragment.trim_end().replace('\n', &format!("\n{indent}")))
    }
}
