//! GitHub Copilot CLI, offline, with the model server as its provider.

use std::ffi::OsString;
use std::path::Path;

use serde_json::{Value, json};
use soundstage_core::failure::Failure;

use super::driver::{DriverInfo, Listing};
use super::launch::Vars;
use super::program::{self, Account, Launch, Program, Site};
use crate::model::{OfferedTool, ToolCall, Toolbox};
use crate::script::{Call, FileWrite, quote};

/// How many seconds Copilot waits for a command before it turns to the model again.
const WAIT: u32 = 30;

/// What an existing file holds until `edit` puts the script's text in its place.
const PLACEHOLDER: &str = "soundstage-placeholder";

pub(super) const DRIVER: Listing = Listing {
    info: DriverInfo { name: "copilot", takes_args: true, ..DriverInfo::PLAIN },
    start: |setup, limit| program::start(&Copilot, setup, limit),
    program: Some(&Copilot),
};

pub(super) struct Copilot;

impl Program for Copilot {
    fn name(&self) -> &'static str {
        DRIVER.info.name
    }

    fn install(&self) -> &'static str {
        "npm install -g @github/copilot"
    }

    fn env(&self, cache: &Path) -> Vars {
        vec![
            ("COPILOT_OFFLINE", "true".into()),
            ("COPILOT_AUTO_UPDATE", "false".into()),
            // It unpacks 235 MB here. Sharing XDG_CACHE_HOME would share its commands' caches too.
            ("COPILOT_PKG_CACHE_HOME", cache.into()),
        ]
    }

    fn configure(&self, site: &Site<'_>) -> Result<Vars, Failure> {
        Ok(vec![
            ("COPILOT_PROVIDER_BASE_URL", format!("{}/v1", site.server).into()),
            // Copilot stars out its key wherever it sees it, so this must be no ordinary word.
            ("COPILOT_PROVIDER_API_KEY", "soundstage-made-up-key".into()),
            ("COPILOT_MODEL", site.setup.model.as_deref().unwrap_or("scripted").into()),
            // Near its limit, it would have the model summarise the calls that we are following.
            ("COPILOT_PROVIDER_MAX_PROMPT_TOKENS", "100000000".into()),
        ])
    }

    fn launch(&self, launch: &Launch<'_>) -> Result<(Vec<OsString>, Vars), Failure> {
        let mut args: Vec<OsString> =
            ["--allow-all", "--output-format", "json", "--usage-output-file"]
                .map(Into::into)
                .into();
        args.push(launch.evidence.join("usage.json").into());
        args.extend(launch.resume.map(|id| format!("--resume={id}").into()));
        Ok((args, self.configure(&launch.site)?))
    }

    fn read(&self, stdout: &str) -> Account {
        let mut account = Account::default();
        for event in stdout.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok()) {
            let text = |pointer| event.pointer(pointer).and_then(Value::as_str).map(str::to_owned);
            match event["type"].as_str() {
                Some("assistant.message") => account.message = text("/data/content"),
                Some("session.error") => account.errors.extend(text("/data/message")),
                Some("result") => account.session = text("/sessionId"),
                _ => {}
            }
        }
        account
    }
}

impl Toolbox for Copilot {
    fn tool_calls(&self, call: &Call, _: &[OfferedTool]) -> Result<Vec<ToolCall>, Failure> {
        Ok(match call {
            Call::Shell(run) => vec![bash(&run.command(), &format!("Run line {}", run.at().line))],
            Call::Write(write) => write_file(write),
        })
    }

    fn wait_for(&self, result: &str) -> Option<ToolCall> {
        let (_, status) = result.trim_end().strip_suffix('>')?.rsplit_once('<')?;
        let (_, shell) =
            status.split_once("shellId: ").filter(|_| status.contains("still running"))?;
        let shell = shell.split_whitespace().next()?;
        Some(ToolCall {
            name: "read_bash".into(),
            namespace: None,
            arguments: json!({"shellId": shell, "delay": WAIT}),
        })
    }
}

fn bash(command: &str, description: &str) -> ToolCall {
    let arguments = json!({"command": command, "description": description, "initial_wait": WAIT});
    ToolCall { name: "bash".into(), namespace: None, arguments }
}

/// `create` needs the folder to exist and the file not to. Removing the file first would lose its
/// mode and links.
fn write_file(write: &FileWrite) -> Vec<ToolCall> {
    let (path, text) = (write.path.to_string_lossy(), &write.text);
    let create = |path: &str| ToolCall {
        name: "create".into(),
        namespace: None,
        arguments: json!({"path": path, "file_text": text}),
    };
    if !write.path.is_file() {
        let missing = write.path.parent().filter(|folder| !folder.is_dir());
        let mkdir =
            missing.map(|folder| bash(&format!("mkdir -p {}", quote(folder)), "Make the folder"));
        return mkdir.into_iter().chain([create(&path)]).collect();
    }
    let file = quote(&write.path);
    // `edit` changes line endings to the old text's.
    if text.contains('\r') {
        let draft = format!("{path}.{PLACEHOLDER}");
        let copy = format!("cat {0} > {file}; rm {0}", quote(&draft));
        return vec![create(&draft), bash(&copy, "Put the file in place")];
    }
    // `edit` needs some text to replace, which an empty or binary file does not have.
    let arguments = json!({"path": path, "old_str": PLACEHOLDER, "new_str": text});
    let clear = bash(&format!("printf {PLACEHOLDER} > {file}"), "Clear the file");
    vec![clear, ToolCall { name: "edit".into(), namespace: None, arguments }]
}
