//! Finds the actions that a job uses, among the world's repositories and our stand-ins, and lays them out for act.

use std::collections::BTreeSet;
use std::fs::{self, Permissions};
use std::os::unix::ffi::OsStringExt;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Component, Path};

use serde_json::Value;
use soundstage_core::yaml::{self, Node};
use soundstage_process::which;
use soundstage_world::{EntryKind, Git, Sha};

use super::act::REPLACE_IT;
use super::job::{Place, Taken, Trouble};

macro_rules! files {
    ($($name:literal from $path:literal),*) => {
        &[$(($name, include_str!(concat!("../../stand-ins/", $path)))),*]
    };
}

/// Our own offline actions, at any version: each one's repository, and its files.
const STAND_INS: &[(&str, &[(&str, &str)])] = &[
    (
        "actions/cache",
        files![
            "action.yml" from "cache/action.yml",
            "cache.cjs" from "cache/cache.cjs",
            "main.cjs" from "cache/main.cjs",
            "post.cjs" from "cache/post.cjs",
            "restore/action.yml" from "cache/restore/action.yml",
            "restore/main.cjs" from "cache/restore/main.cjs",
            "save/action.yml" from "cache/save/action.yml",
            "save/main.cjs" from "cache/save/main.cjs",
            "glob.cjs" from "shared/glob.cjs",
            "step.cjs" from "shared/step.cjs"
        ],
    ),
    (
        "actions/checkout",
        files!["action.yml" from "checkout/action.yml", "checkout.sh" from "checkout/checkout.sh"],
    ),
    (
        "actions/download-artifact",
        files![
            "action.yml" from "download-artifact/action.yml",
            "main.cjs" from "download-artifact/main.cjs",
            "glob.cjs" from "shared/glob.cjs",
            "step.cjs" from "shared/step.cjs"
        ],
    ),
    (
        "actions/upload-artifact",
        files![
            "action.yml" from "upload-artifact/action.yml",
            "main.cjs" from "upload-artifact/main.cjs",
            "glob.cjs" from "shared/glob.cjs",
            "step.cjs" from "shared/step.cjs"
        ],
    ),
];

/// Lays out every action that these steps use, directly or not, and gives act's `REPO@REF=FOLDER` for each.
pub(super) fn fetch(job: &Taken, steps: &Value, place: &Place) -> Result<Vec<String>, Trouble> {
    let named = steps.as_array().into_iter().flatten().filter_map(|step| step["uses"].as_str());
    let mut waiting: Vec<String> = named.map(str::to_owned).collect();
    let (mut seen, mut mappings) = (BTreeSet::new(), Vec::new());
    while let Some(name) = waiting.pop() {
        if !seen.insert(name.clone()) {
            continue;
        }
        let manifest = match name.strip_prefix("./") {
            Some(path) => own_manifest(job, path),
            None => {
                let folder = place.folder.join("actions").join(mappings.len().to_string());
                let (repository, path) = lay_out(job, &name, &folder)?;
                mappings.push(format!("{repository}={}", folder.display()));
                let found = manifest_in(path, |file| fs::read(folder.join(file)).ok());
                Some(
                    found
                        .ok_or_else(|| Trouble(format!("uses {name}, which has no action.yml")))?,
                )
            }
        };
        let runs = manifest.as_ref().and_then(|it| it.get("runs"));
        let text = |node: &Node, key| Some(node.get(key)?.scalar()?.text.clone());
        match runs.and_then(|runs| text(runs, "using")).unwrap_or_default().as_str() {
            "docker" => return Err(needs_docker(&name)),
            kind if kind.starts_with("node") && which("node", place.get("PATH")).is_none() => {
                return Err(Trouble(format!("uses {name}, which needs node on PATH")));
            }
            _ => {}
        }
        let inner = runs.and_then(|runs| runs.get("steps")).map(Node::items).unwrap_or_default();
        waiting.extend(inner.iter().filter_map(|step| text(step, "uses")));
    }
    Ok(mappings)
}

/// An action in the job's own repository may also be made by an earlier step, so it need not be found.
fn own_manifest(job: &Taken, path: &str) -> Option<Node> {
    let world = job.state.world.lock();
    let git = &world.find(job.repo).ok()?.git;
    manifest_in(path, |file| git.blob(git.entry(job.sha, file).ok()??.sha).ok())
}

fn manifest_in(path: &str, read: impl Fn(&str) -> Option<Vec<u8>>) -> Option<Node> {
    let file =
        |name| format!("{}/{name}", path.trim_end_matches('/')).trim_start_matches('/').to_owned();
    let bytes = ["action.yml", "action.yaml"].into_iter().find_map(|name| read(&file(name)))?;
    yaml::parse(Path::new(path), &String::from_utf8_lossy(&bytes), &mut Vec::new())
}

fn needs_docker(name: &str) -> Trouble {
    Trouble(format!("uses {name}, and jobs run without Docker; {REPLACE_IT}"))
}

/// Writes an action's repository into `folder`, and gives its `OWNER/NAME@REF` and the action's path in it.
fn lay_out<'a>(job: &Taken, name: &'a str, folder: &Path) -> Result<(String, &'a str), Trouble> {
    if name.starts_with("docker://") {
        return Err(needs_docker(name));
    }
    let (place, revision) = name
        .rsplit_once('@')
        .ok_or_else(|| Trouble(format!("uses {name}, which is not OWNER/NAME@REF")))?;
    let (repo, path) = match place.match_indices('/').nth(1) {
        Some((cut, _)) => (&place[..cut], &place[cut + 1..]),
        None => (place, ""),
    };
    fs::create_dir_all(folder)?;
    let world = job.state.world.lock();
    if let Some(((id, commit), _)) = world.locate_shared(job.repo, name) {
        export(&world[id].git, commit, folder)?;
    } else if let Some((_, files)) =
        STAND_INS.iter().find(|(known, _)| known.eq_ignore_ascii_case(repo))
    {
        for (file, text) in *files {
            fs::create_dir_all(folder.join(file).parent().unwrap_or(folder))?;
            fs::write(folder.join(file), text)?;
        }
    } else {
        return Err(Trouble(format!(
            "uses the action {name}, which the world lacks. Add the repository {repo} with a branch or tag `{revision}`, or {REPLACE_IT}"
        )));
    }
    Ok((format!("{repo}@{revision}"), path))
}

/// Links come last, so that nothing is written through one.
fn export(git: &Git, commit: Sha, folder: &Path) -> Result<(), Trouble> {
    let root = git.folder(&commit.to_string());
    let mut entries =
        root.map(|root| git.descendants(&root, usize::MAX)).transpose()?.unwrap_or_default();
    entries.retain(|it| {
        Path::new(&it.path).components().all(|part| matches!(part, Component::Normal(_)))
    });
    entries.sort_by_key(|entry| entry.kind == EntryKind::Symlink);
    for entry in entries {
        let file = folder.join(&entry.path);
        match entry.kind {
            EntryKind::Folder | EntryKind::Submodule => fs::create_dir_all(file)?,
            EntryKind::Symlink => {
                symlink(std::ffi::OsString::from_vec(git.blob(entry.sha)?), file)?
            }
            kind => {
                fs::write(&file, git.blob(entry.sha)?)?;
                fs::set_permissions(
                    file,
                    Permissions::from_mode(kind.mode().cast_unsigned() & 0o777),
                )?;
            }
        }
    }
    Ok(())
}
