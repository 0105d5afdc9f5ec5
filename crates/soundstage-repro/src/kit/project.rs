//! What a repository's manifests tell of how its tests run.

use std::fs;
use std::path::Path;

use serde_json::Value;

/// Words in a manifest that mean a window or a browser.
const UI_LIBRARIES: &[&str] = &[
    "cypress",
    "eframe",
    "electron",
    "fyne",
    "gtk",
    "gtk4",
    "iced",
    "javafx",
    "kivy",
    "openjfx",
    "playwright",
    "puppeteer",
    "pygobject",
    "pyqt5",
    "pyqt6",
    "pyside6",
    "selenium",
    "slint",
    "tauri",
    "winit",
    "wxpython",
];
const MANIFESTS: &[&str] = &[
    "Cargo.toml",
    "go.mod",
    "pom.xml",
    "build.gradle",
    "build.gradle.kts",
    "package.json",
    "pyproject.toml",
    "setup.py",
    "setup.cfg",
    "requirements.txt",
    "requirements-dev.txt",
];

/// All that differs from one language's kit to another's.
#[derive(Debug, Default)]
pub(super) struct Project {
    /// As a person would say it: "Python, with pytest".
    pub(super) name: String,
    /// The command whose output a reporter pastes.
    pub(super) versions: &'static str,
    /// Workflow steps that install the toolchain.
    pub(super) toolchain: String,
    /// Shell lines that fetch the dependencies into the checkout and the caches.
    pub(super) dependencies: Vec<String>,
    /// Whether the gate's own checkouts borrow what `dependencies` installed.
    pub(super) shares_dependencies: bool,
    /// For `--plans`.
    pub(super) glob: &'static str,
    /// The plan for issue 123.
    pub(super) plan: String,
    /// What a plan is in this language.
    pub(super) plan_is: &'static str,
    /// What follows `--plans GLOB`, as shell text.
    pub(super) gate: String,
    /// Runs the plan for issue 123 directly.
    pub(super) run_one: String,
    /// Runs `$PLAN`, where the project's usual test command would not find it.
    pub(super) regression: Option<String>,
    pub(super) has_ui: bool,
}

struct Root<'a>(&'a Path);

impl Root<'_> {
    fn has(&self, name: &str) -> bool {
        self.0.join(name).is_file()
    }

    fn read(&self, name: &str) -> String {
        String::from_utf8_lossy(&fs::read(self.0.join(name)).unwrap_or_default()).into_owned()
    }
}

impl Project {
    pub(super) fn detect(root: &Path) -> Self {
        let root = Root(root);
        let package: Value =
            serde_json::from_str(root.read("package.json").trim_start_matches('\u{FEFF}'))
                .unwrap_or_default();
        let is_python =
            ["pyproject.toml", "setup.py", "setup.cfg", "requirements.txt", "pytest.ini"]
                .iter()
                .any(|name| root.has(name));
        // Projects in other languages keep a package.json for their tools, so it decides only if it has tests.
        let mut project = if root.has("Cargo.toml") {
            rust()
        } else if root.has("go.mod") {
            go()
        } else if root.has("pom.xml") {
            maven()
        } else if root.has("gradlew") {
            gradle()
        } else if root.has("package.json") && (!is_python || package["scripts"]["test"].is_string())
        {
            node(&root, &package)
        } else if is_python {
            python(&root)
        } else {
            other()
        };
        project.has_ui = package["engines"]["vscode"].is_string()
            || MANIFESTS.iter().any(|name| {
                let text = root.read(name).to_lowercase();
                text.split(|letter: char| !letter.is_alphanumeric())
                    .any(|word| UI_LIBRARIES.contains(&word))
            });
        project
    }
}

fn action(name: &str, inputs: &[&str]) -> String {
    let inputs: String = inputs.iter().map(|input| format!("\n    {input}")).collect();
    format!("- uses: {name}\n  with:{inputs}")
}

fn rust() -> Project {
    Project {
        name: "Rust, with cargo test".into(),
        versions: "rustc --version",
        dependencies: vec!["cargo test --workspace --no-run".into()],
        glob: "**/tests/repro-issue-*.rs",
        plan: "tests/repro-issue-123.rs".into(),
        plan_is: "an integration test, in the `tests` folder of the crate that has the bug",
        gate: "-- cargo test --workspace --test '{plan.name}'".into(),
        run_one: "cargo test --workspace --test repro-issue-123".into(),
        ..Project::default()
    }
}

fn go() -> Project {
    Project {
        name: "Go, with go test".into(),
        versions: "go version",
        toolchain: action("actions/setup-go@v5", &["go-version-file: go.mod"]),
        dependencies: vec!["go mod download".into(), "go test -run '^$' ./...".into()],
        glob: "**/repro-issue-*_test.go",
        plan: "repro-issue-123_test.go".into(),
        plan_is: "a test file in the package that has the bug, whose tests are named `TestIssue123` or `TestIssue123_What`",
        gate: "-- go test -run '^TestIssue{plan.issue}(_|$)' ./...".into(),
        run_one: "go test -run '^TestIssue123(_|$)' ./...".into(),
        ..Project::default()
    }
}

fn java() -> Project {
    Project {
        versions: "java -version",
        toolchain: action(
            "actions/setup-java@v4",
            &["distribution: temurin", "java-version: '21'"],
        ),
        glob: "repro/repro-issue-*.md",
        plan: "repro/repro-issue-123.md".into(),
        plan_is: "a note of a few lines on what is reproduced, and stands for the test class `Issue123Test`, which goes with the other tests",
        ..Project::default()
    }
}

fn maven() -> Project {
    let test = |issue| {
        format!("mvn -B test '-Dtest=Issue{issue}Test' -Dsurefire.failIfNoSpecifiedTests=false")
    };
    Project {
        name: "Java, with Maven".into(),
        // Only a real run fetches Surefire's provider.
        dependencies: vec!["mvn -B test -Dmaven.test.failure.ignore=true".into()],
        gate: format!("-- {}", test("{plan.issue}")),
        run_one: test("123"),
        ..java()
    }
}

fn gradle() -> Project {
    let test = |issue| format!("bash gradlew test --tests '*Issue{issue}Test'");
    Project {
        name: "Java, with Gradle".into(),
        dependencies: vec!["bash gradlew testClasses".into()],
        gate: format!("--report '**/build/test-results/test/*.xml' -- {}", test("{plan.issue}")),
        run_one: test("123"),
        ..java()
    }
}

fn node(root: &Root<'_>, package: &Value) -> Project {
    let uses = |name: &str| {
        ["dependencies", "devDependencies"].iter().any(|list| package[list].get(name).is_some())
    };
    let (runner, test) =
        [("vitest", "npx vitest run"), ("jest", "npx jest"), ("mocha", "npx mocha --reporter tap")]
            .into_iter()
            .find(|(name, _)| uses(name))
            .unwrap_or(("node:test", "node --test"));
    let needs_packages = ["dependencies", "devDependencies", "workspaces"]
        .iter()
        .any(|list| package.get(list).is_some());
    let (install, corepack) = if root.has("pnpm-lock.yaml") {
        ("pnpm install --frozen-lockfile --prefer-offline", true)
    } else if root.has("yarn.lock") {
        ("yarn install --frozen-lockfile", true)
    } else if root.has("package-lock.json") {
        ("npm ci --prefer-offline", false)
    } else {
        ("npm install --prefer-offline", false)
    };
    let version = [".nvmrc", ".node-version"].into_iter().find(|name| root.has(name));
    let version =
        version.map_or("node-version: lts/*".into(), |file| format!("node-version-file: {file}"));
    let mut toolchain = action("actions/setup-node@v4", &[&version]);
    if corepack {
        toolchain.push_str("\n- run: npm install --global --force corepack && corepack enable");
    }
    let mut dependencies = Vec::from_iter(needs_packages.then(|| install.to_owned()));
    let has_browsers = uses("playwright") || uses("@playwright/test");
    if has_browsers {
        dependencies.push("npx playwright install --with-deps".into());
    }
    let typed = root.has("tsconfig.json") && (runner == "vitest" || uses("ts-jest"));
    let plan = format!("test/repro-issue-123.test.{}", if typed { "ts" } else { "js" });
    let setup = if needs_packages { format!("--setup '{install}' ") } else { String::new() };
    Project {
        name: format!("JavaScript, with {runner}"),
        versions: "node --version",
        toolchain,
        dependencies,
        shares_dependencies: has_browsers,
        glob: "**/repro-issue-*.test.*",
        plan_is: "an ordinary test file, in a folder where the test runner looks",
        gate: format!("{setup}-- {test} '{{plan}}'"),
        run_one: format!("{test} {plan}"),
        plan,
        ..Project::default()
    }
}

fn python(root: &Root<'_>) -> Project {
    let version = if root.has(".python-version") {
        "python-version-file: .python-version"
    } else {
        "python-version: '3.x'"
    };
    let mut toolchain = action("actions/setup-python@v5", &[version]);
    let (test, install) = if root.has("uv.lock") {
        toolchain.push_str("\n- run: python -m pip install uv");
        ("uv run pytest", "uv sync".to_owned())
    } else {
        let mut install = "python -m pip install pytest".to_owned();
        for file in
            ["requirements.txt", "requirements-dev.txt"].iter().filter(|file| root.has(file))
        {
            install.push_str(&format!(" --requirement {file}"));
        }
        let manifest = root.read("pyproject.toml");
        if root.has("setup.py")
            || manifest.contains("[project]")
            || manifest.contains("[build-system]")
        {
            install.push_str(" --editable .");
        }
        ("python -m pytest", install)
    };
    Project {
        name: "Python, with pytest".into(),
        versions: "python --version",
        toolchain,
        dependencies: vec![install],
        shares_dependencies: true,
        glob: "tests/repro-issue-*.py",
        plan: "tests/repro-issue-123.py".into(),
        plan_is: "a pytest file",
        gate: format!("-- {test} '{{plan}}'"),
        run_one: format!("{test} tests/repro-issue-123.py"),
        regression: Some(format!("{test} \"$PLAN\"")),
        has_ui: false,
    }
}

fn other() -> Project {
    Project {
        name: "any language, with shell scripts".into(),
        glob: "tests/repro-issue-*.sh",
        plan: "tests/repro-issue-123.sh".into(),
        plan_is: "a bash script that prints TAP (`1..1`, then `ok 1 - what` or `not ok 1 - what`) and exits with 1 after a `not ok`",
        gate: "-- bash '{plan}'".into(),
        run_one: "bash tests/repro-issue-123.sh".into(),
        regression: Some("bash \"$PLAN\"".into()),
        ..Project::default()
    }
}
