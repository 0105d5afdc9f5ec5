//! opencode.

use std::ffi::OsString;
use std::path::Path;

use serde_json::{Map, Value, json};
use soundstage_core::failure::Failure;

use super::account::{Account, events, text};
use super::driver::{DriverInfo, Listing};
use super::launch::Vars;
use super::program::{self, Launch, Program, Site};
use super::tools::{ENDLESS_MS, mcp_call, named, offers, patch};
use crate::agent::variable;
use crate::files;
use crate::model::{KEY, OfferedTool, Service, ToolCall, Toolbox};
use crate::script::{Call, FileWrite};

pub(super) const DRIVER: Listing = Listing {
    info: DriverInfo {
        name: "opencode",
        takes_args: true,
        service: Some(Service::OpenAi),
        ..DriverInfo::PLAIN
    },
    start: |setup, limit| program::start(&Opencode, setup, limit),
    program: Some(&Opencode),
};

struct Opencode;

impl Program for Opencode {
    fn name(&self) -> &'static str {
        DRIVER.info.name
    }

    fn install(&self) -> &'static str {
        "npm install -g opencode-ai"
    }

    fn recognises(&self, offered: &[OfferedTool]) -> bool {
        offers(offered, "bash", "workdir") && offers(offered, "bash", "timeout")
    }

    fn env(&self, _cache: &Path) -> Vars {
        [
            "OPENCODE_DISABLE_AUTOUPDATE",
            "OPENCODE_DISABLE_MODELS_FETCH",
            "OPENCODE_DISABLE_LSP_DOWNLOAD",
        ]
        .map(|name| (name, "1".into()))
        .into()
    }

    fn configure(&self, site: &Site<'_>) -> Result<Vars, Failure> {
        configure(site, Map::new())
    }

    fn launch(&self, launch: &Launch<'_>) -> Result<(Vec<OsString>, Vars), Failure> {
        // With a title it does not ask the model for one.
        let mut args: Vec<OsString> =
            ["run", "--format=json", "--auto", "--title=Soundstage"].map(Into::into).into();
        args.extend(launch.resume.map(|id| format!("--session={id}").into()));
        let servers = launch.servers_by_name(
            |url| json!({"type": "remote", "url": url, "oauth": false, "timeout": ENDLESS_MS}),
        );
        args.extend(launch.args());
        Ok((args, configure(&launch.site, servers)?))
    }

    fn read(&self, stdout: &str, _evidence: &Path) -> Account {
        let mut account = Account::default();
        for event in events(stdout) {
            account.session = account.session.take().or_else(|| text(&event, "/sessionID"));
            let part = &event["part"];
            match event["type"].as_str() {
                Some("step_start") => account.message = None,
                Some("text") => account.message.get_or_insert_default().extend(text(part, "/text")),
                Some("step_finish") => {
                    let input = ["/input", "/cache/read", "/cache/write"];
                    let output = ["/output", "/reasoning"];
                    account.count(&part["tokens"], &input, &output, part["cost"].as_f64());
                }
                Some("error") => account.errors.extend(
                    text(&event, "/error/data/message").or_else(|| text(&event, "/error/name")),
                ),
                _ => {}
            }
        }
        account
    }
}

fn configure(site: &Site<'_>, servers: Map<String, Value>) -> Result<Vars, Failure> {
    let options = json!({"baseURL": format!("{}/v1", site.model.url()), "apiKey": KEY});
    // Under OpenAI's name it has its catalogue's default model, context sizes and prices.
    let (id, mut provider) = if site.is_scripted() {
        ("soundstage", json!({"npm": "@ai-sdk/openai-compatible", "options": options}))
    } else {
        ("openai", json!({"options": options}))
    };
    // A formatter would be fetched, and would change what a script writes.
    let mut config =
        json!({"enabled_providers": [id], "mcp": servers, "share": "disabled", "formatter": false});
    if let Some(name) = site.model_name("scripted") {
        config["model"] = json!(format!("{id}/{name}"));
        provider["models"] = json!({name: {}});
    }
    if site.is_scripted() {
        config["compaction"] = json!({"auto": false, "prune": false});
    }
    config["provider"] = json!({id: provider});
    skip_plugin_kit(site)?;
    Ok(vec![("OPENCODE_CONFIG_CONTENT", config.to_string().into())])
}

/// At each start it fetches a package for writing plugins, unless its folder seems to have it.
fn skip_plugin_kit(site: &Site<'_>) -> Result<(), Failure> {
    let folder = match variable(site.env, "XDG_CONFIG_HOME") {
        folder if folder.is_empty() => site.home()?.join(".config/opencode"),
        folder => Path::new(folder).join("opencode"),
    };
    let lock = folder.join("package-lock.json");
    if lock.exists() {
        return Ok(());
    }
    files::make_folder(&folder.join("node_modules"))?;
    let listed = json!({"packages": {"": {"dependencies": {"@opencode-ai/plugin": "*"}}}});
    files::write(&lock, listed.to_string())
}

impl Toolbox for Opencode {
    fn tool_calls(&self, call: &Call, offered: &[OfferedTool]) -> Result<Vec<ToolCall>, Failure> {
        match call {
            Call::Shell(run) => Ok(vec![bash(&run.command())]),
            Call::Write(write) => write_file(write, offered),
            Call::Tool(run) => mcp_call(&run.request, offered),
        }
    }
}

/// At its timeout it would end the command.
fn bash(command: &str) -> ToolCall {
    ToolCall::new("bash", json!({"command": command, "timeout": ENDLESS_MS}))
}

/// OpenAI's models get `apply_patch` in place of `write`.
fn write_file(write: &FileWrite, offered: &[OfferedTool]) -> Result<Vec<ToolCall>, Failure> {
    let Some(apply) = named(offered, "apply_patch") else {
        // `write` would keep the old text's byte order mark.
        let clear = write.old_text().starts_with('\u{feff}').then(|| bash(&write.cut_to(0)));
        let arguments = json!({"filePath": write.path.to_string_lossy(), "content": write.text});
        return Ok(clear.into_iter().chain([ToolCall::new("write", arguments)]).collect());
    };
    // Its patches lose a last line that is empty.
    let Some((patch, finish)) =
        patch(write).filter(|_| write.text != "\n" && !write.text.ends_with("\n\n"))
    else {
        return Ok(vec![bash(&write.by_shell()?)]);
    };
    let apply = apply.call(json!({"patchText": patch}));
    Ok([apply].into_iter().chain(finish.as_deref().map(bash)).collect())
}
