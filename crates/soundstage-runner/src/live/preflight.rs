//! What is checked before anything is written: the programs, the login, its scopes and the repository's topic.

use std::env;

use http::Method;
use jiff::Timestamp;
use soundstage_core::problem::Problem;
use soundstage_process::which;

use super::client::{Client, clock, json, number, text, text_of};
use super::fit::Needs;
use super::git::Identity;

const TOPIC: &str = "soundstage-scratch";

/// Why live mode cannot go on.
#[derive(Debug)]
pub enum LiveError {
    /// Something is wrong with what was asked for. Nothing was changed.
    Refused(Vec<Problem>),
    /// GitHub did not do its part, or another run is in the way.
    Failed(String),
}

impl From<Problem> for LiveError {
    fn from(problem: Problem) -> Self {
        Self::Refused(vec![problem])
    }
}

impl From<String> for LiveError {
    fn from(reason: String) -> Self {
        Self::Failed(reason)
    }
}

impl LiveError {
    pub(super) fn into_reason(self) -> String {
        match self {
            Self::Refused(problems) => problems.into_iter().map(|problem| problem.title).collect(),
            Self::Failed(reason) => reason,
        }
    }
}

/// A repository that was seen to carry the topic.
#[derive(Debug)]
pub(super) struct Repository {
    pub(super) id: u64,
    pub(super) full_name: String,
    pub(super) default_branch: String,
    /// On GitHub's clock.
    pub(super) seen_at: Timestamp,
    is_private: bool,
    may_push: bool,
}

impl Repository {
    pub(super) fn check(client: &Client) -> Result<Self, LiveError> {
        let (repo, path) = (&client.access.repo, format!("/repos/{}", client.access.repo));
        let refuse = |what: &str, hint: String| {
            Err(Problem::new(format!("{repo} {what}")).hint(hint).into())
        };
        let answer = client.get(&path)?;
        if answer.status() == 404 {
            return refuse(
                "does not exist, or the token cannot see it",
                format!("make it with `gh repo create {repo} --private --add-readme`"),
            );
        }
        let found = json(&Method::GET, &path, &answer)?;
        let full_name = text(&found, "/full_name")?.to_owned();
        if !full_name.eq_ignore_ascii_case(repo) {
            return refuse(
                &format!("has moved to {full_name}"),
                "name that, if you mean it".into(),
            );
        }
        if !found["topics"].as_array().is_some_and(|topics| topics.contains(&TOPIC.into())) {
            return refuse(
                &format!("does not carry the topic `{TOPIC}`"),
                format!(
                    "live mode force-pushes and deletes. If the repository is there for that, \
                     run `gh repo edit {repo} --add-topic {TOPIC}`"
                ),
            );
        }
        if found["archived"] == true {
            return refuse("is archived", format!("run `gh repo unarchive {repo}`"));
        }
        Ok(Self {
            id: number(&found, "/id")?,
            full_name,
            default_branch: text(&found, "/default_branch")?.to_owned(),
            seen_at: clock(&answer),
            is_private: found["private"] == true,
            may_push: found["permissions"]["push"] == true,
        })
    }
}

pub(super) fn check_programs(needs: &Needs) -> Result<(), Problem> {
    let path = env::var_os("PATH").unwrap_or_default();
    let mut programs = ["git", "bash"].into_iter().chain(needs.gh.then_some("gh"));
    match programs.find(|program| which(program, &path).is_none()) {
        Some(program) => {
            Err(Problem::new(format!("live mode needs `{program}`, which is not on PATH")))
        }
        None => Ok(()),
    }
}

pub(super) fn check(client: &Client, needs: &Needs) -> Result<(Identity, Repository), LiveError> {
    let (host, repo) = (client.access.host(), &client.access.repo);
    let answer = client.get("/user")?;
    let user = match answer.status().as_u16() {
        401 => {
            let problem = Problem::new(format!("{host} does not accept the token"));
            return Err(problem
                .hint("set GH_TOKEN to a valid one, or unset it and run `gh auth login`")
                .into());
        }
        // An App's token is nobody's, and its permissions cannot be asked for.
        403 => None,
        _ => Some(json(&Method::GET, "/user", &answer)?),
    };
    let repository = Repository::check(client)?;
    if user.is_some() && !repository.may_push {
        return Err(Problem::new(format!("the token may not write to {repo}")).into());
    }
    // Only a classic token has the header.
    let scopes = text_of(&answer, "x-oauth-scopes");
    if let Some(scope) = scopes.and_then(|it| missing_scope(it, repository.is_private, needs)) {
        let problem = Problem::new(format!("the token lacks the scope `{scope}`"));
        return Err(problem
            .hint(format!("add it, or run `gh auth refresh --scopes {scope}`"))
            .into());
    }
    let branches = client.list_while(&client.own("branches"), None, |_| false)?;
    if branches.is_empty() {
        let problem = Problem::new(format!("{repo} is empty, so it has no state to return to"));
        return Err(problem.hint("push a first commit, such as a README").into());
    }
    let name = user.as_ref().and_then(|user| user["login"].as_str()).unwrap_or("soundstage");
    let bare_host = host.split(':').next().unwrap_or(host);
    Ok((
        Identity { name: name.into(), email: format!("{name}@users.noreply.{bare_host}") },
        repository,
    ))
}

fn missing_scope(granted: &str, is_private: bool, needs: &Needs) -> Option<&'static str> {
    let has = |wanted| granted.split(',').any(|scope| scope.trim() == wanted);
    if !(has("repo") || (has("public_repo") && !is_private)) {
        Some("repo")
    } else {
        (needs.workflows && !has("workflow")).then_some("workflow")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn scopes_follow_the_repository_and_the_scenario() {
        let missing = |granted, is_private, workflows| {
            missing_scope(granted, is_private, &Needs { gh: false, workflows })
        };
        assert_eq!(missing("gist, repo", true, false), None);
        assert_eq!(missing("gist, repo", true, true), Some("workflow"));
        assert_eq!(missing("public_repo, workflow", false, true), None);
        assert_eq!(missing("public_repo, repo:status", true, false), Some("repo"));
    }
}
