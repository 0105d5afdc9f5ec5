//! A stand-in for a coding agent. It keeps the whole [contract](operating_loop::contract), and its change is one note.

use std::fmt::Display;
use std::process::{Command, Stdio};
use std::{env, fs, io};

use operating_loop::contract::{Brief, Outcome, TOKEN_VARIABLE};

const TOKEN_PREFIXES: [&str; 6] = ["ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"];

fn main() -> serde_json::Result<()> {
    let outcome = read_brief().and_then(|brief| work(&brief));
    serde_json::to_writer(io::stdout(), &outcome.map_or_else(|failure| failure, Outcome::Pushed))
}

fn read_brief() -> Result<Brief, Outcome> {
    let text = io::read_to_string(io::stdin()).map_err(cannot("read the brief"))?;
    let token = env::var(TOKEN_VARIABLE).ok().filter(|token| !token.is_empty());
    let token = token.ok_or_else(|| Outcome::Failed(format!("{TOKEN_VARIABLE} is not set")))?;
    let brief: Brief = serde_json::from_str(&text).map_err(cannot("read the brief"))?;
    // A real agent would show its brief to a model, and from there it may go anywhere.
    if text.contains(&token) || holds_a_token(&text) || brief.clone_url.contains('@') {
        return Err(Outcome::Failed("the brief holds a credential".to_owned()));
    }
    Ok(brief)
}

fn holds_a_token(text: &str) -> bool {
    let is_secret = |rest: &str| {
        rest.chars().take_while(|c| c.is_ascii_alphanumeric() || *c == '_').count() >= 20
    };
    TOKEN_PREFIXES.iter().any(|prefix| text.split(prefix).skip(1).any(is_secret))
}

fn work(brief: &Brief) -> Result<String, Outcome> {
    let Brief { clone_url, base, branch, author, issue, title, body } = brief;
    git(&["clone", "--quiet", "--depth=1", &format!("--branch={base}"), "--", clone_url, "."])
        .map_err(remote_failure)?;

    let note = format!("ISSUE-{issue}.md");
    // Were it a link, writing to it would leave the clone.
    fs::remove_file(&note).ok();
    fs::write(&note, format!("# {title}\n\n{body}\n\nTaken up on `{branch}`.\n"))
        .map_err(cannot("write the note"))?;
    git(&["add", "--force", "--", &note]).map_err(Outcome::Failed)?;
    let (name, email) =
        (format!("user.name={author}"), format!("user.email={author}@users.noreply.github.com"));
    let message = format!("--message=Take up issue {issue}");
    git(&["-c", &name, "-c", &email, "commit", "--quiet", &message]).map_err(Outcome::Failed)?;

    // By force, since a run that a restart cut short may have pushed the branch already.
    let target = format!("refs/heads/{branch}");
    if let Err(error) = git(&["push", "--quiet", "--force", "origin", &format!("HEAD:{target}")])
        && !has_landed(&target)
    {
        return Err(remote_failure(error));
    }
    Ok(format!(
        "Adds `{note}`, which restates the issue. A real agent would make the change itself."
    ))
}

/// A push can land and lose its answer.
fn has_landed(target: &str) -> bool {
    let (ours, theirs) = (git(&["rev-parse", "HEAD"]), git(&["ls-remote", "origin", target]));
    matches!((ours, theirs), (Ok(ours), Ok(theirs)) if theirs.starts_with(ours.trim()))
}

/// Returns stdout, or else stderr. The helper reads the token from the environment, so no argument or file holds it.
fn git(arguments: &[&str]) -> Result<String, String> {
    let helper = format!(
        r#"credential.helper=!f() {{ echo username=x-access-token; echo "password=${TOKEN_VARIABLE}"; }}; f"#
    );
    let output = Command::new("git")
        // The empty value drops the machine's own helpers, which would store the token.
        .args(["-c", "credential.helper=", "-c", &helper, "-c", "maintenance.auto=false"])
        .args(arguments)
        .envs([("GIT_TERMINAL_PROMPT", "0"), ("LC_ALL", "C")])
        .stdin(Stdio::null())
        .output()
        .map_err(|error| format!("cannot run git: {error}"))?;
    let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
    if output.status.success() { Ok(text(&output.stdout)) } else { Err(text(&output.stderr)) }
}

fn remote_failure(error: String) -> Outcome {
    if error.contains("Authentication failed") {
        Outcome::Unauthorized(error)
    } else if error.contains("rejected]") || error.contains("not found") {
        Outcome::Failed(error)
    } else {
        Outcome::Interrupted(error)
    }
}

fn cannot<E: Display>(what: &str) -> impl FnOnce(E) -> Outcome {
    move |error| Outcome::Failed(format!("cannot {what}: {error}"))
}
