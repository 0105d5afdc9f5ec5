//! The folder and the port that stay the same from run to run, so that VS Code's trust in them holds.

use std::ffi::OsString;
use std::fs::{self, DirEntry, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use serde_json::{Map, Value, json};
use soundstage_core::failure::Failure;
use soundstage_process::{Limit, Stop, port_is_taken};

use crate::agent::{interrupted, variable};
use crate::drivers::preflight;
use crate::files;

/// The variable by which the caller lets a scenario use their window.
pub const DESKTOP_OPT_IN: &str = "SOUNDSTAGE_VSCODE";
const WORKSPACE: &str = "SOUNDSTAGE_VSCODE_WORKSPACE";
const PORT: &str = "SOUNDSTAGE_VSCODE_PORT";

/// Below the ports that services are given.
const USUAL_PORT: u16 = 19_717;

/// A folder that says that the workspace is ours to empty. It holds the lock.
const MARKER: &str = ".soundstage-workspace";
const SETTINGS_FOLDER: &str = ".vscode";
const SERVERS: &str = "mcp.json";
const SETTINGS: &str = "settings.json";

/// The workspace and the tap's port, which one case has at a time.
#[derive(Debug)]
pub struct Desktop {
    workspace: PathBuf,
    port: u16,
    _lock: File,
}

impl Desktop {
    /// Whether this value of [`DESKTOP_OPT_IN`] is consent.
    pub fn is_allowed_by(value: &str) -> bool {
        !(value.is_empty() || value == "0" || value.eq_ignore_ascii_case("false"))
    }

    /// Refuses a workspace that holds one of these named folders, since a claim would delete what is in them.
    pub fn spare(
        caller_env: &[(OsString, OsString)],
        folders: &[(&str, &Path)],
    ) -> Result<(), Failure> {
        let Ok(workspace) = workspace(caller_env)?.canonicalize() else { return Ok(()) };
        let is_inside =
            |path: &Path| path.canonicalize().is_ok_and(|it| it.starts_with(&workspace));
        match folders.iter().find(|(_, path)| is_inside(path)) {
            Some((what, _)) => Err(Failure::setup(format!(
                "{what} is in {}, which is emptied before each case: use another folder",
                workspace.display()
            ))),
            None => Ok(()),
        }
    }

    /// Waits until no other case has the workspace, and empties it. It is held until this is dropped.
    pub async fn claim(
        caller_env: &[(OsString, OsString)],
        limit: &Limit,
    ) -> Result<Self, Failure> {
        let (workspace, port) = (workspace(caller_env)?, port(caller_env)?);
        let marker = mark(&workspace)?;
        let lock = tokio::select! {
            lock = preflight::lock(&marker) => lock?,
            stop = limit.reached() => return Err(match stop {
                Stop::Cancelled => interrupted(),
                Stop::TimedOut => Failure::setup(format!(
                    "timed out waiting for another run to finish with {}",
                    workspace.display()
                )),
            }),
        };
        if port_is_taken(port) {
            return Err(Failure::setup(format!(
                "port {port}, where VS Code looks for the MCP servers, is taken: free it, or set {PORT}"
            )));
        }
        empty(&workspace).map_err(|error| files::cannot("empty", &workspace, &error))?;
        Ok(Self { workspace, port, _lock: lock })
    }

    /// The case's working folder, which the window has open.
    pub fn workspace(&self) -> &Path {
        &self.workspace
    }

    /// Where the tap must listen.
    pub fn port(&self) -> u16 {
        self.port
    }
}

/// Where the workspace is. Without the caller's consent there is none.
pub(super) fn workspace(caller_env: &[(OsString, OsString)]) -> Result<PathBuf, Failure> {
    if !Desktop::is_allowed_by(&variable(caller_env, DESKTOP_OPT_IN).to_string_lossy()) {
        return Err(Failure::setup(format!(
            "the `vscode` driver works in your own VS Code window: set {DESKTOP_OPT_IN}=1 to let it"
        )));
    }
    let folder = match variable(caller_env, WORKSPACE) {
        named if named.is_empty() => {
            Path::new(variable(caller_env, "HOME")).join("soundstage-vscode")
        }
        named => PathBuf::from(named),
    };
    let fault = if folder.is_relative() {
        "is not an absolute path"
    } else if folder.iter().any(|part| part.as_encoded_bytes().starts_with(b".")) {
        "has a hidden folder in its path, so VS Code would ask before each edit"
    } else {
        return Ok(folder);
    };
    let shown = folder.display();
    Err(Failure::setup(format!("the workspace {shown} {fault}: set {WORKSPACE} to another")))
}

fn port(caller_env: &[(OsString, OsString)]) -> Result<u16, Failure> {
    let text = variable(caller_env, PORT).to_string_lossy();
    if text.is_empty() {
        return Ok(USUAL_PORT);
    }
    let number = text.parse().ok().filter(|number| *number != 0);
    number.ok_or_else(|| Failure::setup(format!("{PORT} is `{text}`, not a port from 1 to 65535")))
}

/// Takes a folder for ours if it is new or empty, and returns its marker.
fn mark(workspace: &Path) -> Result<PathBuf, Failure> {
    files::make_folder(workspace)?;
    let held = entries(workspace).map_err(|error| files::cannot("read", workspace, &error))?;
    if !held.is_empty() && !workspace.join(MARKER).is_dir() {
        return Err(Failure::setup(format!(
            "{} is emptied before each case, but Soundstage did not make it and it holds files: \
             set {WORKSPACE} to a new or empty folder",
            workspace.display()
        )));
    }
    files::make_folder(&workspace.join(MARKER))
}

/// The folder itself stays, because a window has it open, and so do the files that it trusts.
fn empty(workspace: &Path) -> io::Result<()> {
    for entry in entries(workspace)? {
        match (entry.file_name().to_str(), entry.file_type()?.is_dir()) {
            (Some(MARKER), _) => {}
            (Some(SETTINGS_FOLDER), true) => {
                let ours = |entry: &DirEntry| {
                    [SERVERS, SETTINGS].iter().any(|it| entry.file_name() == *it)
                };
                let strays = entries(&entry.path())?.into_iter().filter(|entry| !ours(entry));
                strays.map(|entry| entry.path()).try_for_each(|path| remove(&path))?;
            }
            _ => remove(&entry.path())?,
        }
    }
    Ok(())
}

/// Points the workspace at MCP servers, given by name and URL.
pub(super) fn configure(
    workspace: &Path,
    mut servers: Vec<(String, String)>,
) -> Result<(), Failure> {
    if !workspace.join(MARKER).is_dir() {
        let shown = workspace.display();
        return Err(Failure::setup(format!(
            "{shown} has no {MARKER}, so it is not ours to change"
        )));
    }
    servers.sort();
    let servers: Map<String, Value> = servers
        .into_iter()
        .map(|(name, url)| (name, json!({"type": "http", "url": url})))
        .collect();
    let folder = workspace.join(SETTINGS_FOLDER);
    for (name, contents) in [
        (SERVERS, json!({"servers": servers})),
        (SETTINGS, json!({"chat.mcp.access": "all", "chat.autoReply": true})),
    ] {
        put(&folder, name, &format!("{contents:#}\n"))
            .map_err(|error| files::cannot("write", &folder.join(name), &error))?;
    }
    Ok(())
}

/// Leaves a file that is right untouched, and never writes through a link, which might lead to the user's settings.
fn put(folder: &Path, name: &str, text: &str) -> io::Result<()> {
    if folder.is_symlink() {
        remove(folder)?;
    }
    fs::create_dir_all(folder)?;
    let file = folder.join(name);
    if file.is_file() && !file.is_symlink() && fs::read(&file)? == text.as_bytes() {
        return Ok(());
    }
    remove(&file)?;
    fs::write(&file, text)
}

fn entries(folder: &Path) -> io::Result<Vec<DirEntry>> {
    fs::read_dir(folder)?.collect()
}

/// Removes a link itself, never what it leads to.
fn remove(path: &Path) -> io::Result<()> {
    match path.symlink_metadata() {
        Ok(found) if found.is_dir() => fs::remove_dir_all(path),
        Ok(_) => fs::remove_file(path),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        Err(error) => Err(error),
    }
}
