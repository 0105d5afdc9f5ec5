//! Claude Code.

use std::ffi::OsString;
use std::path::Path;

use serde_json::{Value, json};
use soundstage_core::failure::Failure;

use super::account::{Account, events, text, values};
use super::driver::{DriverInfo, Listing};
use super::launch::Vars;
use super::program::{self, Launch, Program, Site};
use super::tools::{ENDLESS_MS, mcp_call, offers};
use crate::model::{KEY, OfferedTool, Service, ToolCall, Toolbox};
use crate::script::{Call, FileWrite};

pub(super) const DRIVER: Listing = Listing {
    info: DriverInfo {
        name: "claude",
        takes_args: true,
        service: Some(Service::Anthropic),
        ..DriverInfo::PLAIN
    },
    start: |setup, limit| program::start(&Claude, setup, limit),
    program: Some(&Claude),
};

/// As root it refuses to skip its permission checks, so we name the tools that would ask.
const ALLOWED: &str = "Bash,Read,Write,Edit,NotebookEdit,Glob,Grep,WebFetch,Agent,Skill";

struct Claude;

impl Program for Claude {
    fn name(&self) -> &'static str {
        DRIVER.info.name
    }

    fn install(&self) -> &'static str {
        "npm install -g @anthropic-ai/claude-code"
    }

    fn recognises(&self, offered: &[OfferedTool]) -> bool {
        offers(offered, "Bash", "command") && offers(offered, "Bash", "timeout")
    }

    fn env(&self, _cache: &Path) -> Vars {
        vec![("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1".into())]
    }

    fn configure(&self, site: &Site<'_>) -> Result<Vars, Failure> {
        let mut env = vec![
            ("ANTHROPIC_BASE_URL", site.model.url().into()),
            ("ANTHROPIC_API_KEY", KEY.into()),
            // Otherwise a request may leave MCP tools out until the model searches for them.
            ("ENABLE_TOOL_SEARCH", "false".into()),
            ("BASH_MAX_TIMEOUT_MS", ENDLESS_MS.to_string().into()),
            ("MCP_TOOL_TIMEOUT", ENDLESS_MS.to_string().into()),
        ];
        env.extend(site.model_name("opus").map(|name| ("ANTHROPIC_MODEL", name.into())));
        if site.is_scripted() {
            env.push(("CLAUDE_CODE_MAX_RETRIES", "0".into()));
            env.push(("DISABLE_COMPACT", "1".into()));
        }
        Ok(env)
    }

    fn launch(&self, launch: &Launch<'_>) -> Result<(Vec<OsString>, Vars), Failure> {
        let servers = launch.servers_by_name(|url| json!({"type": "http", "url": url}));
        let allowed: String = servers.keys().map(|name| format!(",mcp__{name}")).collect();
        let mut args: Vec<OsString> = vec![
            "--print".into(),
            "--output-format=stream-json".into(),
            "--verbose".into(),
            format!("--allowedTools={ALLOWED}{allowed}").into(),
            format!("--mcp-config={}", json!({"mcpServers": servers})).into(),
            "--strict-mcp-config".into(),
        ];
        args.extend(launch.resume.map(|id| format!("--resume={id}").into()));
        args.extend(launch.args());
        Ok((args, self.configure(&launch.site)?))
    }

    fn read(&self, stdout: &str, _evidence: &Path) -> Account {
        let mut account = Account::default();
        for event in events(stdout) {
            account.session = text(&event, "/session_id").or(account.session.take());
            if event["type"] != "result" {
                continue;
            }
            // An error of the API comes with the subtype `success`.
            if event["is_error"] == true {
                account.message = None;
                account
                    .errors
                    .extend(text(&event, "/result").or_else(|| text(&event, "/errors/0")));
            } else {
                account.message = text(&event, "/result");
            }
            count(&mut account, &event);
        }
        account
    }
}

/// `usage` leaves out subagents and the price, while the totals that have them add up over resumes.
fn count(account: &mut Account, result: &Value) {
    let Some(models) = result.get("model_usage_since_last_result") else {
        let input = ["/input_tokens", "/cache_read_input_tokens", "/cache_creation_input_tokens"];
        return account.count(&result["usage"], &input, &["/output_tokens"], None);
    };
    for model in values(models) {
        let input = ["/inputTokens", "/cacheReadInputTokens", "/cacheCreationInputTokens"];
        account.count(model, &input, &["/outputTokens"], model["costUSD"].as_f64());
    }
}

impl Toolbox for Claude {
    fn tool_calls(&self, call: &Call, offered: &[OfferedTool]) -> Result<Vec<ToolCall>, Failure> {
        match call {
            Call::Shell(run) => Ok(vec![bash(&run.command())]),
            Call::Write(write) => write_file(write),
            Call::Tool(run) => mcp_call(&run.request, offered),
        }
    }
}

/// At its timeout a command would go to the background, where no tool can wait for it.
fn bash(command: &str) -> ToolCall {
    ToolCall::new("Bash", json!({"command": command, "timeout": ENDLESS_MS}))
}

fn write_file(write: &FileWrite) -> Result<Vec<ToolCall>, Failure> {
    // `Write` trims the end of each line.
    if write.text.lines().any(|line| line.ends_with(char::is_whitespace)) {
        return Ok(vec![bash(&write.by_shell()?)]);
    }
    let path = write.path.to_string_lossy();
    // It would keep the old text's byte order mark.
    let clear = write.old_text().starts_with('\u{feff}').then(|| bash(&write.cut_to(0)));
    // With some models it replaces only a file that it has read.
    let read =
        write.path.is_file().then(|| ToolCall::new("Read", json!({"file_path": path, "limit": 1})));
    let replace = ToolCall::new("Write", json!({"file_path": path, "content": write.text}));
    Ok(clear.into_iter().chain(read).chain([replace]).collect())
}
