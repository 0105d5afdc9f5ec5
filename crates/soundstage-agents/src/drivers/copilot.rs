//! GitHub Copilot CLI.

use std::ffi::OsString;
use std::path::Path;

use serde_json::{Value, json};
use soundstage_core::failure::Failure;

use super::account::{Account, events, text, values};
use super::driver::{DriverInfo, Listing};
use super::launch::Vars;
use super::program::{self, Launch, Program, Site};
use super::tools::{ENDLESS_MS, mcp_call, offers};
use crate::files;
use crate::model::{KEY, OfferedTool, Service, ToolCall, Toolbox};
use crate::script::{Call, FileWrite, quote};

pub(super) const DRIVER: Listing = Listing {
    info: DriverInfo {
        name: "copilot",
        takes_args: true,
        service: Some(Service::Copilot),
        ..DriverInfo::PLAIN
    },
    start: |setup, limit| program::start(&Copilot, setup, limit),
    program: Some(&Copilot),
};

/// How many seconds Copilot waits for a command before it turns to the model again.
const WAIT: u32 = 30;

/// What an existing file holds until `edit` puts the script's text in its place.
const PLACEHOLDER: &str = "soundstage-placeholder";

/// The only place where it counts tokens.
const USAGE_FILE: &str = "usage.json";

struct Copilot;

impl Program for Copilot {
    fn name(&self) -> &'static str {
        DRIVER.info.name
    }

    fn install(&self) -> &'static str {
        "npm install -g @github/copilot"
    }

    fn recognises(&self, offered: &[OfferedTool]) -> bool {
        offers(offered, "bash", "initial_wait") || offers(offered, "read_bash", "shellId")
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
        let mut env = vec![
            ("COPILOT_PROVIDER_BASE_URL", format!("{}/v1", site.model.url()).into()),
            ("COPILOT_PROVIDER_API_KEY", KEY.into()),
        ];
        env.extend(site.model_name("scripted").map(|name| ("COPILOT_MODEL", name.into())));
        if site.is_scripted() {
            // Near its limit, it would have the model summarise the calls that we are following.
            env.push(("COPILOT_PROVIDER_MAX_PROMPT_TOKENS", "100000000".into()));
        }
        Ok(env)
    }

    fn launch(&self, launch: &Launch<'_>) -> Result<(Vec<OsString>, Vars), Failure> {
        let mut args: Vec<OsString> =
            ["--allow-all", "--output-format", "json", "--usage-output-file"]
                .map(Into::into)
                .into();
        args.push(launch.evidence.join(USAGE_FILE).into());
        args.extend(launch.resume.map(|id| format!("--resume={id}").into()));
        if !launch.servers.is_empty() {
            let servers = launch.servers_by_name(
                |url| json!({"type": "http", "url": url, "tools": ["*"], "timeout": ENDLESS_MS}),
            );
            args.push(format!("--additional-mcp-config={}", json!({"mcpServers": servers})).into());
        }
        args.extend(launch.args());
        Ok((args, self.configure(&launch.site)?))
    }

    fn read(&self, stdout: &str, evidence: &Path) -> Account {
        let mut account = Account { adds_up: true, ..Account::default() };
        for event in events(stdout) {
            match event["type"].as_str() {
                Some("assistant.message") => account.message = text(&event, "/data/content"),
                Some("session.error") => account.errors.extend(text(&event, "/data/message")),
                Some("result") => account.session = text(&event, "/sessionId"),
                _ => {}
            }
        }
        let report: Value =
            serde_json::from_str(&files::output(&evidence.join(USAGE_FILE))).unwrap_or_default();
        for model in values(&report["modelMetrics"]) {
            account.count(&model["usage"], &["/inputTokens"], &["/outputTokens"], None);
        }
        account
    }
}

impl Toolbox for Copilot {
    fn tool_calls(&self, call: &Call, offered: &[OfferedTool]) -> Result<Vec<ToolCall>, Failure> {
        match call {
            Call::Shell(run) => {
                Ok(vec![bash(&run.command(), &format!("Run line {}", run.at().line))])
            }
            Call::Write(write) => write_file(write),
            Call::Tool(run) => mcp_call(&run.request, offered),
        }
    }

    fn wait_for(&self, result: &str) -> Option<ToolCall> {
        let (_, status) = result.trim_end().strip_suffix('>')?.rsplit_once('<')?;
        let (_, shell) =
            status.split_once("shellId: ").filter(|_| status.contains("still running"))?;
        let shell = shell.split_whitespace().next()?;
        Some(ToolCall::new("read_bash", json!({"shellId": shell, "delay": WAIT})))
    }
}

fn bash(command: &str, description: &str) -> ToolCall {
    ToolCall::new(
        "bash",
        json!({"command": command, "description": description, "initial_wait": WAIT}),
    )
}

/// `create` needs the folder to exist and the file not to. Removing the file first would lose its
/// mode and links.
fn write_file(write: &FileWrite) -> Result<Vec<ToolCall>, Failure> {
    let (path, text) = (write.path.to_string_lossy(), &write.text);
    if !write.path.is_file() {
        let mkdir = write.make_folder().map(|command| bash(&command, "Make the folder"));
        let create = ToolCall::new("create", json!({"path": path, "file_text": text}));
        return Ok(mkdir.into_iter().chain([create]).collect());
    }
    // `edit` changes line endings to the old text's.
    if text.contains('\r') {
        return Ok(vec![bash(&write.by_shell()?, "Write the file")]);
    }
    // `edit` needs some text to replace, which an empty or binary file does not have.
    let clear = bash(&format!("printf {PLACEHOLDER} > {}", quote(&write.path)), "Clear the file");
    let arguments = json!({"path": path, "old_str": PLACEHOLDER, "new_str": text});
    Ok(vec![clear, ToolCall::new("edit", arguments)])
}
