use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::Value;
use soundstage_core::yaml;
use soundstage_repro::{Installed, install_kit};
use tempfile::TempDir;

const SKILL: &str = ".github/skills/repro/SKILL.md";
const SETUP: &str = ".github/workflows/copilot-setup-steps.yml";
const GATE: &str = ".github/workflows/repro-gate.yml";

type Files<'a> = &'a [(&'a str, &'a str)];

fn repository(files: Files<'_>) -> (TempDir, Installed) {
    let root = TempDir::new().expect("a folder");
    for (name, text) in files.iter().chain(&[(".git/HEAD", ""), ("docs/a.md", "")]) {
        let path = root.path().join(name);
        fs::create_dir_all(path.parent().expect("a parent")).expect("its folder");
        fs::write(path, text).expect("a file");
    }
    let installed = install_kit(&root.path().join("docs")).expect("the kit is written");
    (root, installed)
}

fn read(root: &TempDir, name: &str) -> String {
    fs::read_to_string(root.path().join(name)).expect(name)
}

/// Every scalar comes back as text.
fn parse(text: &str) -> Value {
    let mut problems = Vec::new();
    let node = yaml::parse(Path::new("kit"), text, &mut problems);
    assert_eq!(problems, []);
    yaml::deserialize(&node.expect("a document"), "kit").expect("plain YAML")
}

#[test]
fn each_language_gets_its_own_commands_in_workflows_that_actionlint_accepts() {
    let electron = r#"{"devDependencies": {"jest": "29", "electron": "30"}}"#;
    let vitest = r#"{"devDependencies": {"vitest": "3"}}"#;
    let kinds: [(Files<'_>, &str, &str, bool); 11] = [
        (&[("Cargo.toml", ""), ("package.json", "{}")], "-- cargo test", "--no-run", false),
        (&[("go.mod", "")], "-- go test", "go mod download", false),
        (&[("pom.xml", "<groupId>org.openjfx</groupId>")], "-- mvn", "setup-java", true),
        (&[("gradlew", "")], "-- bash gradlew", "testClasses", false),
        (&[("package.json", electron), ("package-lock.json", "")], "-- npx jest", "npm ci", true),
        (
            &[("package.json", vitest), ("pnpm-lock.yaml", "")],
            "-- npx vitest",
            "pnpm install",
            false,
        ),
        (
            &[("package.json", r#"{"engines": {"vscode": "1"}}"#)],
            "-- node --test",
            "setup-node",
            true,
        ),
        (&[("package.json", "not JSON")], "-- node --test", "setup-node", false),
        (&[("pyproject.toml", "[project]\n# PyQt6")], "-- python -m pytest", "--editable .", true),
        (&[("pyproject.toml", ""), ("uv.lock", "")], "-- uv run pytest", "uv sync", false),
        (&[], "-- bash", "Install Soundstage", false),
    ];
    let tools = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../.tools/bin");
    let marker = |word: &str| word.split('@').count() > 2;
    for (files, command, warms, has_ui) in kinds {
        let (root, installed) = repository(files);
        assert_eq!(installed.written.len(), 6);
        for name in &installed.written {
            assert!(!read(&root, name).split_whitespace().any(marker), "{name} of {files:?}");
        }
        let (skill, setup, gate) = (read(&root, SKILL), read(&root, SETUP), read(&root, GATE));
        assert!(skill.contains(command) && gate.contains(command), "{files:?}");
        assert!(setup.contains(warms), "{files:?}");
        assert_eq!([&skill, &setup, &gate].map(|text| text.contains("xvfb")), [has_ui; 3]);
        let linted = Command::new(tools.join("actionlint"))
            .arg("-shellcheck")
            .arg(tools.join("shellcheck"))
            .args([SETUP, GATE])
            .current_dir(root.path())
            .output()
            .expect("scripts/install-tools has installed actionlint");
        assert!(linted.status.success(), "{files:?}: {}", String::from_utf8_lossy(&linted.stdout));
    }
}

#[test]
fn the_form_and_the_skill_have_the_shapes_that_github_reads() {
    let (root, _) = repository(&[("go.mod", "")]);
    let form = parse(&read(&root, ".github/ISSUE_TEMPLATE/bug_report.yml"));
    assert!(form["name"].is_string() && form["description"].is_string());
    let fields = form["body"].as_array().unwrap().iter();
    let required = fields.filter(|field| field["validations"]["required"] == "true");
    assert_eq!(
        required.map(|field| field["id"].as_str().unwrap()).collect::<Vec<_>>(),
        ["project", "steps", "expected", "actual", "versions", "systems"]
    );
    let config = parse(&read(&root, ".github/ISSUE_TEMPLATE/config.yml"));
    assert_eq!(config["blank_issues_enabled"], "true");
    let front = parse(read(&root, SKILL).split("---\n").nth(1).unwrap());
    assert!(front["name"] == "repro" && front["description"].is_string());
    assert!(parse(&read(&root, SETUP))["jobs"]["copilot-setup-steps"].is_object());
}

#[test]
fn files_that_exist_are_kept_and_what_they_lack_is_told() {
    let mine = [
        (".github/ISSUE_TEMPLATE/config.yaml", "mine"),
        (".github/copilot-instructions.md", "mine"),
        (SETUP, "mine"),
    ];
    let (root, installed) = repository(&mine);
    assert_eq!(installed.kept, mine.map(|(name, _)| name));
    assert!(mine.iter().all(|(name, text)| read(&root, name) == *text));
    let next = installed.next.join("\n");
    assert!(next.contains("## Bug reports") && next.contains("Copy the step"), "{next}");

    fs::write(root.path().join(SKILL), "edited").unwrap();
    assert!(install_kit(root.path()).unwrap().written.is_empty());
    assert_eq!(read(&root, SKILL), "edited");
}
