//! Writes a first test of an install guide, and the workflows that run it.

use std::path::Path;

use soundstage_core::problem::Problem;

use super::install::{Installed, add_missing, root_of, unset_release};
use super::sample::scenario_files;
use super::texts::{SETTINGS, fill};

const SCENARIO: &str = "tests/install/install.scenario.yaml";
const GUIDE: &str = "tests/install/sample-guide.md";
const OFFLINE: &str = ".github/workflows/install-test.yml";
const LIVE: &str = ".github/workflows/install-test-live.yml";

/// Writes each of the files of `init install` that the repository around `folder` lacks.
///
/// `schema` is the JSON Schema of scenarios, for editors.
pub fn install_starter(folder: &Path, schema: Option<&str>) -> Result<Installed, Problem> {
    let root = root_of(folder);
    let workflow = |template| {
        fill(
            template,
            &[("install", include_str!("files/install-step.yml")), ("settings", SETTINGS)],
        )
    };
    let mut files = scenario_files(SCENARIO, include_str!("starter/scenario.yml"), schema);
    let others = [
        (GUIDE, include_str!("starter/sample-guide.md").to_owned()),
        (OFFLINE, workflow(include_str!("starter/offline.yml"))),
        (LIVE, workflow(include_str!("starter/live.yml"))),
    ];
    files.extend(others.map(|(name, text)| (name.to_owned(), text)));
    let (written, kept) = add_missing(root, files)?;
    let mut next = vec![
        "Run `soundstage run tests/install`. The sample guide needs gh.".to_owned(),
        format!(
            "Point GUIDE in {SCENARIO} at your own guide, and check for the files that it installs."
        ),
    ];
    next.extend(unset_release(root, [OFFLINE, LIVE]));
    next.push(
        "For the live workflow, make a repository with a README and the topic soundstage-scratch, \
         and save a token that may write to it as the secret SOUNDSTAGE_LIVE_TOKEN."
            .to_owned(),
    );
    Ok(Installed {
        root: root.to_owned(),
        fitted_to: "an install guide".into(),
        written,
        kept,
        next,
    })
}
