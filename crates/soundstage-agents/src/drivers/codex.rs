//! OpenAI's Codex CLI.

use std::ffi::OsString;
use std::path::Path;

use serde_json::json;
use soundstage_core::failure::Failure;

use super::account::{Account, events, text};
use super::driver::{DriverInfo, Listing};
use super::launch::Vars;
use super::program::{self, Launch, Program, Site};
use super::tools::{ENDLESS_MS, lacking, mcp_call, named, offers, patch};
use crate::files;
use crate::model::{KEY, OfferedTool, Service, ToolCall, Toolbox};
use crate::script::{Call, FileWrite};

pub(super) const DRIVER: Listing = Listing {
    info: DriverInfo {
        name: "codex",
        takes_args: true,
        service: Some(Service::OpenAi),
        ..DriverInfo::PLAIN
    },
    start: |setup, limit| program::start(&Codex, setup, limit),
    program: Some(&Codex),
};

/// The longest that Codex waits for a command before it turns to the model again.
const WAIT_MS: u32 = 30_000;

/// The variable that it is told to find its key in.
const KEY_VARIABLE: &str = "OPENAI_API_KEY";

/// Each line suits both `--config` and config.toml.
const SETTINGS: &[&str] = &[
    r#"model_provider="soundstage""#,
    r#"approval_policy="never""#,
    // Its sandbox blocks loopback and keeps .git read-only.
    r#"sandbox_mode="danger-full-access""#,
    // A login shell replaces PATH.
    "allow_login_shell=false",
    // Each of the rest calls out.
    r#"web_search="disabled""#,
    "analytics.enabled=false",
    "features.plugins=false",
];

struct Codex;

impl Program for Codex {
    fn name(&self) -> &'static str {
        DRIVER.info.name
    }

    fn install(&self) -> &'static str {
        "npm install -g @openai/codex"
    }

    fn recognises(&self, offered: &[OfferedTool]) -> bool {
        offers(offered, "exec_command", "cmd")
    }

    fn env(&self, _cache: &Path) -> Vars {
        Vars::new()
    }

    fn configure(&self, site: &Site<'_>) -> Result<Vars, Failure> {
        let home = files::make_folder(&site.setup.folder.join("codex"))?;
        files::write(&home.join("config.toml"), settings(site).join("\n"))?;
        Ok(vec![("CODEX_HOME", home.into()), (KEY_VARIABLE, KEY.into())])
    }

    /// Settings go on the command line, which leaves ~/.codex to the scenario.
    fn launch(&self, launch: &Launch<'_>) -> Result<(Vec<OsString>, Vars), Failure> {
        let mut settings = settings(&launch.site);
        // It would start the turn without a server that takes a second to answer.
        settings.push(format!("mcp_optional_startup_grace_ms={ENDLESS_MS}"));
        settings.extend(launch.servers.iter().map(|server| {
            let (name, url, wait) = (&server.name, toml(&server.http), ENDLESS_MS / 1000);
            format!(
                "mcp_servers.{name}={{url={url},startup_timeout_sec={wait},tool_timeout_sec={wait}}}"
            )
        }));
        let mut args: Vec<OsString> =
            ["exec", "--json", "--skip-git-repo-check"].map(Into::into).into();
        args.extend(settings.iter().map(|setting| format!("--config={setting}").into()));
        // `resume` takes fewer options than `exec`, so the scenario's go before it.
        args.extend(launch.args());
        args.extend(launch.resume.into_iter().flat_map(|id| ["resume".into(), id.into()]));
        args.push("-".into());
        Ok((args, vec![(KEY_VARIABLE, KEY.into())]))
    }

    fn read(&self, stdout: &str, _evidence: &Path) -> Account {
        let mut account = Account { adds_up: true, ..Account::default() };
        for event in events(stdout) {
            match event["type"].as_str() {
                Some("thread.started") => account.session = text(&event, "/thread_id"),
                Some("item.completed") if event["item"]["type"] == "agent_message" => {
                    account.message = text(&event, "/item/text");
                }
                Some("turn.completed") => {
                    account.usage = None;
                    account.count(&event["usage"], &["/input_tokens"], &["/output_tokens"], None);
                }
                Some("turn.failed") => account.errors.extend(text(&event, "/error/message")),
                _ => {}
            }
        }
        account
    }
}

fn settings(site: &Site<'_>) -> Vec<String> {
    let mut settings: Vec<String> = SETTINGS.iter().map(|&line| line.to_owned()).collect();
    let url = toml(&format!("{}/v1", site.model.url()));
    let mut provider = format!(
        r#"name="soundstage",base_url={url},env_key="{KEY_VARIABLE}",wire_api="responses""#
    );
    if site.is_scripted() {
        provider.push_str(",request_max_retries=0,stream_max_retries=0");
        // Near its limit, it would have the model summarise the calls that we are following.
        settings.push("model_auto_compact_token_limit=100000000".to_owned());
    }
    settings.push(format!("model_providers.soundstage={{{provider}}}"));
    // A name that it does not know gets plain function tools.
    settings.extend(site.model_name("scripted").map(|name| format!("model={}", toml(&name))));
    settings
}

/// JSON's strings are TOML's, but for one character.
fn toml(text: &str) -> String {
    json!(text).to_string().replace('\u{7f}', r"\u007f")
}

impl Toolbox for Codex {
    fn tool_calls(&self, call: &Call, offered: &[OfferedTool]) -> Result<Vec<ToolCall>, Failure> {
        if named(offered, "exec_command").is_none() && named(offered, "exec").is_some() {
            let what = "plain tools to this model, which must write JavaScript instead: leave out `agent.model`";
            return Err(lacking(what, offered));
        }
        match call {
            Call::Shell(run) => Ok(vec![exec(&run.command())]),
            Call::Write(write) => write_file(write),
            Call::Tool(run) => mcp_call(&run.request, offered),
        }
    }

    fn wait_for(&self, result: &str) -> Option<ToolCall> {
        let mut header = result.lines().take_while(|line| *line != "Output:");
        let id = header.find_map(|line| line.strip_prefix("Process running with session ID "))?;
        let arguments = json!({"session_id": id.parse::<u64>().ok()?, "yield_time_ms": WAIT_MS});
        Some(ToolCall::new("write_stdin", arguments))
    }
}

fn exec(command: &str) -> ToolCall {
    ToolCall::new("exec_command", json!({"cmd": command, "yield_time_ms": WAIT_MS}))
}

/// Codex applies a patch itself when a command is only that. No line of one can end the document.
fn write_file(write: &FileWrite) -> Result<Vec<ToolCall>, Failure> {
    let Some((patch, finish)) = patch(write) else { return Ok(vec![exec(&write.by_shell()?)]) };
    let apply = exec(&format!("apply_patch <<'END'\n{patch}\nEND"));
    Ok([apply].into_iter().chain(finish.as_deref().map(exec)).collect())
}
