//! Reading a webhook: most mean nothing to the bot, and a few are jobs.

use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::config::Config;
use crate::error::Result;
use crate::job::{Issue, Job, Repository, Request};

#[derive(Deserialize)]
struct Payload {
    action: String,
    installation: Installation,
    repository: Repository,
    issue: IssueOrPull,
    sender: Account,
    assignee: Option<Account>,
    comment: Option<Comment>,
}

#[derive(Deserialize)]
struct Installation {
    id: u64,
}

#[derive(Deserialize)]
struct IssueOrPull {
    #[serde(flatten)]
    issue: Issue,
    pull_request: Option<IgnoredAny>,
}

#[derive(Deserialize)]
struct Account {
    login: String,
    #[serde(rename = "type")]
    kind: String,
}

#[derive(Deserialize)]
struct Comment {
    body: String,
}

/// The job that a webhook asks for, if any. Its signature must have been checked.
pub(crate) fn read(
    config: &Config,
    event: &str,
    delivery: &str,
    body: &[u8],
) -> Result<Option<Job>> {
    if !matches!(event, "issues" | "issue_comment") {
        return Ok(None);
    }
    let payload: Payload = serde_json::from_slice(body)?;
    // An App hears its own comments, and two bots that obey each other never stop.
    if payload.sender.kind == "Bot" || payload.issue.pull_request.is_some() {
        return Ok(None);
    }
    let request = match (event, payload.action.as_str()) {
        ("issues", "assigned") => {
            let is_for_us =
                |assignee: &Account| assignee.login.eq_ignore_ascii_case(&config.login());
            payload.assignee.filter(is_for_us).map(|_| Request::Assigned)
        }
        ("issue_comment", "created") => {
            payload.comment.and_then(|comment| command(&config.slug, &comment.body))
        }
        _ => None,
    };
    Ok(request.map(|request| Job {
        delivery: delivery.to_owned(),
        installation: payload.installation.id,
        repository: payload.repository,
        issue: payload.issue.issue,
        sender: payload.sender.login,
        request,
    }))
}

/// A command is a first line of the mention and one word. Anything else is people talking.
fn command(slug: &str, comment: &str) -> Option<Request> {
    let words: Vec<&str> = comment.lines().next()?.split_whitespace().collect();
    let [mention, verb] = words[..] else { return None };
    let is_word = verb.len() <= 32 && verb.chars().all(|letter| letter.is_ascii_alphabetic());
    if !mention.strip_prefix('@')?.eq_ignore_ascii_case(slug) || !is_word {
        return None;
    }
    Some(match verb.to_ascii_lowercase().as_str() {
        "retry" => Request::Retry,
        "status" => Request::Status,
        other => Request::Unknown(other.to_owned()),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_command_is_a_mention_and_one_word() {
        assert_eq!(command("cody", "@Cody  Retry\r\nThe tests were down."), Some(Request::Retry));
        assert_eq!(command("cody", "@cody dance"), Some(Request::Unknown("dance".into())));
        for talk in [
            "",
            "@cody",
            "@cody thanks!",
            "@cody retry later",
            "> @cody retry",
            "@codyx retry",
            "Hi\n@cody retry",
        ] {
            assert_eq!(command("cody", talk), None, "{talk:?}");
        }
    }
}
