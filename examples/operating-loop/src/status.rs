//! The one comment through which the bot speaks on an issue, and what it says.

use crate::error::{Error, Result};
use crate::github::Repo;
use crate::task::{State, Task};

const MARKER: &str = "<!-- operating-loop:status -->";

pub(crate) struct StatusComment<'a> {
    repo: &'a Repo<'a>,
    issue: u64,
    author: String,
    /// Known once this job has shown something.
    id: Option<u64>,
}

impl<'a> StatusComment<'a> {
    pub(crate) fn new(repo: &'a Repo<'a>, issue: u64, author: String) -> Self {
        Self { repo, issue, author, id: None }
    }

    /// Edits the comment in place, or posts it if the issue has none.
    pub(crate) async fn show(&mut self, text: &str) -> Result<()> {
        let Self { repo, issue, ref author, .. } = *self;
        let body = format!("{MARKER}\n{text}");
        let known = match self.id {
            Some(id) => Some(id),
            None => repo.find_comment(issue, author, MARKER).await?,
        };
        if let Some(id) = known {
            match repo.edit_comment(id, &body).await {
                // Somebody has deleted it.
                Err(Error::Refused { status: 404, .. }) => {}
                edited => return edited.map(|()| self.id = Some(id)),
            }
        }
        self.id = Some(repo.post_comment(issue, author, MARKER, &body).await?);
        Ok(())
    }
}

pub(crate) fn of(task: Option<&Task>) -> String {
    let Some(Task { attempt, branch, state, .. }) = task else {
        return "Status: idle\n\nThis issue has not been assigned to me.".to_owned();
    };
    match state {
        State::Running => format!("Status: running\n\nAttempt {attempt} is at work on `{branch}`."),
        State::Done { pull_request } => {
            format!("Status: done\n\nAttempt {attempt} opened #{pull_request} from `{branch}`.")
        }
        State::Failed { error } => failed(&format!("Attempt {attempt}"), error),
    }
}

pub(crate) fn failed(what: &str, error: &str) -> String {
    // As a code block, so that nothing in it is read as Markdown or as a mention.
    let quoted: Vec<String> = error.lines().map(|line| format!("    {line}")).collect();
    format!("Status: failed\n\n{what} ended with this error:\n\n{}", quoted.join("\n"))
}

pub(crate) fn declined(login: &str) -> String {
    format!("Status: declined\n\n@{login}, `retry` needs write access to this repository.")
}

pub(crate) fn commands(slug: &str, verb: &str) -> String {
    format!(
        "Status: unknown command\n\nI do not know `{verb}`. The commands are:\n\n\
         - `@{slug} status`: show the latest attempt\n\
         - `@{slug} retry`: start a new attempt (needs write access)"
    )
}
