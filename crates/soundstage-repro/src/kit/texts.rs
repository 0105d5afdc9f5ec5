//! Fills the templates in `files/` for one project.

use super::project::Project;

pub(super) const FORM_CONFIG: &str = include_str!("files/config.yml");
pub(super) const ROUTING: &str = include_str!("files/routing.md");

const CHECKOUT: &str = "\
- uses: actions/checkout@v4
  with:
    fetch-depth: 0 # The gate needs the commit that the change starts from.
    persist-credentials: false";

const XVFB: &str = "\
- name: Install Xvfb
  if: runner.os == 'Linux'
  run: sudo apt-get update && sudo apt-get install --yes xvfb";

/// Later steps are not run through `xvfb-run`, so they need not differ between systems.
const DISPLAY: &str = r#"- name: Start a display
  if: runner.os == 'Linux'
  run: |
    mkfifo "$RUNNER_TEMP/display"
    Xvfb -displayfd 3 -screen 0 1920x1080x24 3>"$RUNNER_TEMP/display" >/dev/null 2>&1 &
    read -r number <"$RUNNER_TEMP/display"
    echo "DISPLAY=:$number" >>"$GITHUB_ENV""#;

pub(super) const SETTINGS: &str = "\
# FILL IN both. They name the release of Soundstage to install.
SOUNDSTAGE_REPOSITORY: '' # The repository that publishes it, as OWNER/NAME.
SOUNDSTAGE_VERSION: '' # The release's tag.";

pub(super) fn form(project: &Project) -> String {
    let versions = match project.versions {
        "" => String::new(),
        command => format!(", and the output of `{command}`"),
    };
    let evidence = if project.has_ui { " Add a screenshot if it shows on screen." } else { "" };
    fill(include_str!("files/bug_report.yml"), &[("versions", &versions), ("evidence", evidence)])
}

pub(super) fn skill(project: &Project) -> String {
    let ui = if project.has_ui {
        "Write a UI test only if the fault is in what is drawn or in how input is handled, so that no call below the UI\n\
         shows it. On Linux, put `xvfb-run -a` before each command below. Wait for elements, never for a fixed time, and\n\
         assert on text or state: a screenshot is evidence for the reader, not the check."
    } else {
        "This repository has no UI tests. If the bug shows only on screen, test the code that decides what is shown, and say\n\
         in the pull request what a person should still look at."
    };
    fill(
        include_str!("files/skill.md"),
        &[
            ("ui", ui),
            ("plan", &project.plan),
            ("plan_is", project.plan_is),
            ("run_one", &project.run_one),
            ("glob", project.glob),
            ("gate", &project.gate),
        ],
    )
}

pub(super) fn setup_workflow(project: &Project) -> String {
    fill(
        include_str!("files/copilot-setup-steps.yml"),
        &[
            ("checkout", CHECKOUT),
            ("install", include_str!("files/install-step.yml")),
            ("settings", SETTINGS),
            ("toolchain", &project.toolchain),
            ("xvfb", if project.has_ui { XVFB } else { "" }),
            ("dependencies", &dependencies(project)),
        ],
    )
}

pub(super) fn gate_workflow(project: &Project) -> String {
    let regression = project.regression.as_deref();
    let only_if = |wanted: bool, text: &str| if wanted { text.to_owned() } else { String::new() };
    fill(
        include_str!("files/repro-gate.yml"),
        &[
            (
                "regression_job",
                &only_if(regression.is_some(), include_str!("files/regression-job.yml")),
            ),
            ("regression_need", &only_if(regression.is_some(), ", regression")),
            ("regression", regression.unwrap_or_default()),
            ("checkout", CHECKOUT),
            ("install", include_str!("files/install-step.yml")),
            ("settings", ""),
            ("shared_settings", SETTINGS),
            ("toolchain", &project.toolchain),
            ("xvfb", &only_if(project.has_ui, &format!("{XVFB}\n{DISPLAY}"))),
            ("dependencies", &only_if(project.shares_dependencies, &dependencies(project))),
            ("glob", project.glob),
            ("gate", &project.gate),
        ],
    )
}

fn dependencies(project: &Project) -> String {
    if project.dependencies.is_empty() {
        return String::new();
    }
    format!("- name: Fetch the dependencies\n  run: |\n    {}", project.dependencies.join("\n    "))
}

/// Replaces each `@name@`, in the order given. One that is alone on its line lends its indent to every line of the
/// value, and takes its line with it if the value is empty.
pub(super) fn fill(template: &str, values: &[(&str, &str)]) -> String {
    values.iter().fold(template.to_owned(), |text, (name, value)| {
        let marker = format!("@{name}@");
        let mut filled = String::new();
        for line in text.lines() {
            match line.strip_suffix(&marker).filter(|indent| indent.trim().is_empty()) {
                Some(indent) => value.lines().for_each(|line| {
                    filled.extend([if line.is_empty() { "" } else { indent }, line, "\n"]);
                }),
                None => filled.extend([&line.replace(&marker, value), "\n"]),
            }
        }
        filled
    })
}
