//! The runtime refuses a brief that holds a credential, before it touches git.

use std::io::Write;
use std::process::{Command, Stdio};

use libtest_mimic::{Failed, Trial};
use operating_loop::contract::TOKEN_VARIABLE;
use serde_json::{Value, json};

const TOKEN: &str = "made-up-token";

pub(crate) fn trials() -> Vec<Trial> {
    let leaks = [
        ("its_own_token", "body", format!("Use {TOKEN}")),
        ("another_token", "title", format!("Use ghp_{}", "x".repeat(36))),
        ("a_password_in_the_url", "clone_url", "file://user:secret@/nowhere".to_owned()),
    ];
    let refuses = |(name, key, text): (&str, &'static str, String)| {
        Trial::test(format!("runtime::refuses_a_brief_with_{name}"), move || {
            assert_eq!(
                outcome(key, &text)?,
                json!({"status": "failed", "message": "the brief holds a credential"})
            );
            Ok(())
        })
    };
    let talk = Trial::test("runtime::takes_a_brief_that_only_speaks_of_tokens", || {
        let outcome = outcome("body", "Tokens start with ghs_ or ghp_.")?;
        assert!(outcome["message"].to_string().contains("'nowhere' does not exist"), "{outcome}");
        Ok(())
    });
    leaks.into_iter().map(refuses).chain([talk]).collect()
}

fn outcome(key: &str, text: &str) -> Result<Value, Failed> {
    let mut brief = json!({
        "clone_url": "nowhere", "base": "main", "branch": "work", "author": "cody[bot]", "issue": 1, "title": "Crash", "body": "",
    });
    brief[key] = json!(text);
    let folder = tempfile::tempdir()?;
    let mut child = Command::new(env!("CARGO_BIN_EXE_operating-loop-runtime"))
        .current_dir(&folder)
        .env_clear()
        .env("PATH", std::env::var("PATH")?)
        .env(TOKEN_VARIABLE, TOKEN)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()?;
    child.stdin.take().ok_or("no stdin")?.write_all(brief.to_string().as_bytes())?;
    Ok(serde_json::from_slice(&child.wait_with_output()?.stdout)?)
}
