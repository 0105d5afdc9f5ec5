//! Keeps a person's own gh and git settings apart from a program that otherwise runs in their environment.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

use super::environment::{Variables, absolute, variable};

/// Credentials, and settings that would lead a client somewhere else.
const HIDDEN: &[&str] = &[
    "ALL_PROXY",
    "GH_ENTERPRISE_TOKEN",
    "GH_HOST",
    "GH_REPO",
    "GITHUB_ENTERPRISE_TOKEN",
    "GIT_ASKPASS",
    "GIT_CONFIG_COUNT",
    "GIT_CONFIG_NOSYSTEM",
    "GIT_CONFIG_PARAMETERS",
    "HTTPS_PROXY",
    "HTTP_PROXY",
    "all_proxy",
    "http_proxy",
    "https_proxy",
];

/// Where gh keeps its cache, extensions and state. It has no variables of its own for them.
const SHARED_FOLDERS: &[(&str, &str)] = &[
    ("XDG_CACHE_HOME", ".cache"),
    ("XDG_DATA_HOME", ".local/share"),
    ("XDG_STATE_HOME", ".local/state"),
];

/// Adds the variables that give gh and git settings of their own, under `folder`.
pub(super) fn shield(folder: &Path, variables: &mut Variables) -> io::Result<()> {
    for name in HIDDEN {
        if variables.iter().all(|(set, _)| set != name) {
            variables.push(variable(name, ""));
        }
    }
    variables.push(variable("GH_CONFIG_DIR", &absolute(&folder.join("gh"))?));
    let git_config = folder.join("gitconfig-global");
    fs::File::options().append(true).create(true).open(&git_config)?;
    variables.push(variable("GIT_CONFIG_GLOBAL", &absolute(&git_config)?));
    for (name, usual) in SHARED_FOLDERS {
        let own = env::var_os(name).filter(|own| !own.is_empty()).map(PathBuf::from);
        let view = folder.join(name.to_lowercase());
        if fs::create_dir(&view).is_ok()
            && let Some(own) = own.or_else(|| Some(env::home_dir()?.join(usual)))
        {
            link_all_but_gh(&own, &view)?;
        }
        variables.push(variable(name, &absolute(&view)?));
    }
    Ok(())
}

/// Other tools keep their caches and toolchains in these folders too, and must go on finding them.
fn link_all_but_gh(own: &Path, view: &Path) -> io::Result<()> {
    for entry in fs::read_dir(std::path::absolute(own)?).into_iter().flatten().flatten() {
        if entry.file_name() != "gh" {
            std::os::unix::fs::symlink(entry.path(), view.join(entry.file_name()))?;
        }
    }
    Ok(())
}
