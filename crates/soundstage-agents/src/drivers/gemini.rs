//! Google's Gemini CLI.

use std::ffi::OsString;
use std::path::Path;

use serde_json::{Map, Value, json};
use soundstage_core::failure::Failure;

use super::account::{Account, events, text};
use super::driver::{DriverInfo, Listing};
use super::launch::Vars;
use super::program::{self, Launch, Program, Site};
use super::tools::{ENDLESS_MS, mcp_call, offers};
use crate::agent::variable;
use crate::files;
use crate::model::{KEY, OfferedTool, Service, ToolCall, Toolbox};
use crate::script::{Call, FileWrite, quote};

pub(super) const DRIVER: Listing = Listing {
    info: DriverInfo {
        name: "gemini",
        takes_args: true,
        service: Some(Service::Gemini),
        ..DriverInfo::PLAIN
    },
    start: |setup, limit| program::start(&Gemini, setup, limit),
    program: Some(&Gemini),
};

/// Variables by which it concludes that it is in a workflow, and hides most others from commands.
const ALARMING: [&str; 2] = ["GITHUB_SHA", "SURFACE"];

/// It empties git's list of credential helpers with an entry that this makes harmless.
const KEEP_HELPERS: &str = r#"unset GIT_CONFIG_NOSYSTEM
for ((__soundstage_i = 0; __soundstage_i < ${GIT_CONFIG_COUNT:-0}; __soundstage_i++)); do
  __soundstage_key=GIT_CONFIG_KEY_$__soundstage_i __soundstage_value=GIT_CONFIG_VALUE_$__soundstage_i
  if [[ ${!__soundstage_key}=${!__soundstage_value} == credential.helper= ]]; then
    export "$__soundstage_key=soundstage.unused"
  fi
done
unset __soundstage_i __soundstage_key __soundstage_value
[[ -z ${BASH_ENV-} ]] || . "$BASH_ENV"
"#;

struct Gemini;

impl Program for Gemini {
    fn name(&self) -> &'static str {
        DRIVER.info.name
    }

    fn install(&self) -> &'static str {
        "npm install -g @google/gemini-cli"
    }

    fn recognises(&self, offered: &[OfferedTool]) -> bool {
        offers(offered, "run_shell_command", "command")
    }

    fn env(&self, _cache: &Path) -> Vars {
        // It would load itself a second time, only to raise Node's memory limit.
        vec![("GEMINI_CLI_NO_RELAUNCH", "true".into())]
    }

    fn configure(&self, site: &Site<'_>) -> Result<Vars, Failure> {
        configure(site, Map::new())
    }

    fn launch(&self, launch: &Launch<'_>) -> Result<(Vec<OsString>, Vars), Failure> {
        let mut args: Vec<OsString> =
            ["--approval-mode=yolo", "--output-format=stream-json"].map(Into::into).into();
        args.extend(launch.resume.map(|id| format!("--resume={id}").into()));
        let servers = launch.servers_by_name(|url| json!({"httpUrl": url, "timeout": ENDLESS_MS}));
        args.extend(launch.args());
        Ok((args, configure(&launch.site, servers)?))
    }

    fn read(&self, stdout: &str, _evidence: &Path) -> Account {
        let mut account = Account::default();
        for event in events(stdout) {
            match event["type"].as_str() {
                Some("init") => account.session = text(&event, "/session_id"),
                Some("message") if event["role"] == "assistant" => {
                    account.message.get_or_insert_default().extend(text(&event, "/content"));
                }
                Some("tool_use" | "tool_result") => account.message = None,
                Some("error") => account.errors.extend(text(&event, "/message")),
                Some("result") => {
                    account.errors.extend(text(&event, "/error/message"));
                    // It can give up and still exit with 0.
                    account.message.take_if(|_| event["status"] != "success");
                    // Only the total has the tokens of its thoughts.
                    account.count(&event["stats"], &["/input_tokens"], &["/total_tokens"], None);
                    if let Some(usage) = &mut account.usage {
                        usage.output_tokens =
                            usage.output_tokens.saturating_sub(usage.input_tokens);
                    }
                }
                _ => {}
            }
        }
        account
    }
}

fn configure(site: &Site<'_>, servers: Map<String, Value>) -> Result<Vars, Failure> {
    let mut settings = json!({
        "security": {"auth": {"selectedType": "gemini-api-key"}},
        "privacy": {"usageStatisticsEnabled": false},
        "general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false},
        "tools": {"shell": {"inactivityTimeout": ENDLESS_MS / 1000}},
        "mcpServers": servers,
    });
    if site.is_scripted() {
        // A script may repeat itself, and cannot summarise the calls that we are following.
        settings["model"] = json!({"disableLoopDetection": true, "compressionThreshold": 1000});
    }
    add_settings(&site.home()?.join(".gemini"), settings)?;

    let mut env = vec![
        ("GOOGLE_GEMINI_BASE_URL", site.model.url().into()),
        ("GEMINI_API_KEY", KEY.into()),
        ("GEMINI_CLI_TRUST_WORKSPACE", "true".into()),
    ];
    // Without a name it first asks one model which other should answer.
    env.extend(site.model_name("gemini-2.5-flash").map(|name| ("GEMINI_MODEL", name.into())));
    env.extend(restore_for_commands(site)?);
    Ok(env)
}

/// It reads settings from no other file below a temporary folder, so ours join the scenario's.
fn add_settings(folder: &Path, ours: Value) -> Result<(), Failure> {
    let file = files::make_folder(folder)?.join("settings.json");
    let text = Some(files::output(&file)).filter(|text| !text.trim().is_empty());
    let mut settings = serde_json::from_str(text.as_deref().unwrap_or("{}"))
        .map_err(|error| files::cannot("add to", &file, &error.into()))?;
    merge(&mut settings, ours);
    files::write(&file, format!("{settings:#}\n"))
}

fn merge(into: &mut Value, more: Value) {
    match (into, more) {
        (Value::Object(into), Value::Object(more)) => {
            for (name, value) in more {
                merge(into.entry(name).or_insert(Value::Null), value);
            }
        }
        (into, more) => *into = more,
    }
}

/// It turns off git's system file, which is where a case keeps its actor's name and credentials.
/// The bash that it starts for a command reads `BASH_ENV` first, and that puts them back.
fn restore_for_commands(site: &Site<'_>) -> Result<Vars, Failure> {
    let restore = |name: &&str| match variable(site.env, name) {
        value if value.is_empty() => format!("unset {name}\n"),
        value => format!("export {name}={}\n", quote(value)),
    };
    let script: String =
        ["GIT_CONFIG_SYSTEM", "BASH_ENV"].iter().chain(&ALARMING).map(restore).collect();
    let file = site.setup.folder.join("gemini.bash");
    // The bash that starts Gemini reads the file too.
    files::write(&file, ["[[ -n ${GEMINI_CLI-} ]] || return 0\n", &script, KEEP_HELPERS].concat())?;
    // Bash expands this variable as if it were in double quotes.
    let escape = |path: String, c| path.replace(c, &format!("\\{c}"));
    let path = ['\\', '$', '`'].into_iter().fold(file.to_string_lossy().into_owned(), escape);
    Ok(ALARMING
        .map(|name| (name, OsString::new()))
        .into_iter()
        .chain([("BASH_ENV", path.into())])
        .collect())
}

impl Toolbox for Gemini {
    fn tool_calls(&self, call: &Call, offered: &[OfferedTool]) -> Result<Vec<ToolCall>, Failure> {
        match call {
            Call::Shell(run) => Ok(vec![shell(&run.command())]),
            Call::Write(write) => Ok(write_file(write)),
            Call::Tool(run) => mcp_call(&run.request, offered),
        }
    }
}

fn shell(command: &str) -> ToolCall {
    ToolCall::new("run_shell_command", json!({"command": command}))
}

fn write_file(write: &FileWrite) -> Vec<ToolCall> {
    // `write_file` would keep the old text's CRLF.
    let clear = write.old_text().contains("\r\n").then(|| shell(&write.cut_to(0)));
    let arguments = json!({"file_path": write.path.to_string_lossy(), "content": write.text});
    clear.into_iter().chain([ToolCall::new("write_file", arguments)]).collect()
}
