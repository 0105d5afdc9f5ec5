//! What can be told of a page without playing it.

use std::fs;
use std::process::Command;
use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use super::page::{Block, Page, Use};
use super::play::is_workflow;
use crate::support::repository;

pub(super) fn faults(page: &Page) -> Vec<String> {
    let blocks = page.blocks.iter().filter_map(|it| Some((it.line, review(page, it).err()?)));
    // Prose has placeholders, as in `soundstage completions SHELL`, so only names are judged.
    let spans = page.spans.iter().filter_map(|(line, code)| Some((*line, parse(code).err()?)));
    let spans = spans.filter(|(_, fault)| {
        fault.contains("unexpected argument") || fault.contains("unrecognized subcommand")
    });
    let all = page.faults.iter().cloned().chain(blocks).chain(spans);
    all.map(|(line, fault)| format!("{}:{line}: {fault}", page.name)).collect()
}

fn review(page: &Page, block: &Block) -> Result<(), String> {
    match &block.used {
        Use::Sample if block.language == "json" => serde_json::from_str::<Value>(&block.text)
            .map(drop)
            .map_err(|error| format!("this is not JSON: {error}")),
        Use::File(path) if is_workflow(path) => parse(&block.text),
        Use::File(path) if !is_used(page, block, path) => {
            Err(format!("no other block uses {path}"))
        }
        Use::Quotes(path) if !unindented(&read(path)?).contains(&unindented(&block.text)) => {
            Err(format!("this text is not in {path}"))
        }
        Use::Covered { file, test } if !read(file)?.contains(&format!("fn {test}(")) => {
            Err(format!("{file} has no test `{test}`"))
        }
        Use::Covered { .. } | Use::NotRun => parse(&block.text),
        _ => Ok(()),
    }
}

fn read(path: &str) -> Result<String, String> {
    fs::read_to_string(repository().join(path)).map_err(|error| format!("{path}: {error}"))
}

fn unindented(text: &str) -> String {
    text.lines().map(str::trim).collect::<Vec<_>>().join("\n")
}

/// Whether a block that is played names the file. An import or a recording's scenario has only its stem.
fn is_used(page: &Page, file: &Block, path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path);
    let stem = name.split('.').next().unwrap_or(name);
    let wanted = if name.ends_with(".scenario.yaml") { name } else { stem };
    page.blocks.iter().any(|other| {
        matches!(other.used, Use::Commands { .. } | Use::File(_) | Use::Scenario)
            && other.line != file.line
            && other.text.contains(wanted)
    })
}

/// Has the program read the arguments of each `soundstage` command, and stop short of acting.
fn parse(text: &str) -> Result<(), String> {
    static COMMAND: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?m)^[ -]*(?:run: )?(?:\w+=\S* )*soundstage (.*)").expect("a pattern")
    });
    static EXPRESSION: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\$\{\{.*?\}\}").expect("a pattern"));
    let text = EXPRESSION.replace_all(text, "1").replace("\\\n", " ");
    for command in COMMAND.captures_iter(&text) {
        let words = shlex::split(&command[1]).ok_or("a quote is not closed")?;
        let own = words.iter().take_while(|word| !["--", "|", ">", "&", "&&"].contains(&&***word));
        let mut help = Command::new(env!("CARGO_BIN_EXE_soundstage"));
        let output = help.args(own).arg("--help").env_clear().output().expect("soundstage starts");
        if !output.status.success() {
            let stderr = String::from_utf8_lossy(&output.stderr);
            return Err(stderr.lines().next().unwrap_or_default().to_owned());
        }
    }
    Ok(())
}
