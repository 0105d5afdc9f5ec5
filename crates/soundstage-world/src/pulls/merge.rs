//! Merging pull requests.

use crate::{
    AccountId, Actor, Closer, Error, Identity, IssueEvent, Merge, MergeCommitMessage,
    MergeCommitTitle, Need, Pull, PullId, RefCause, RefRefusal, RefUpdate, RepoId, Result, Sha,
    SquashCommitMessage, SquashCommitTitle, World, branch_ref,
};

/// How a pull request's commits reach its base.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum MergeMethod {
    /// As they are, joined by a merge commit.
    #[default]
    Merge,
    /// As one new commit.
    Squash,
    /// Each as a new commit.
    Rebase,
}

/// A request to merge.
#[derive(Debug, Clone, Default)]
pub struct MergeRequest {
    /// How.
    pub method: MergeMethod,
    /// The commit's subject, in place of GitHub's.
    pub title: Option<String>,
    /// The rest of the commit's message, in place of GitHub's.
    pub message: Option<String>,
    /// The commit at which the head must still be.
    pub sha: Option<String>,
    /// One of the merger's verified addresses, for the commits that are credited to them.
    pub author_email: Option<String>,
}

/// Whether a pull request's head merges into its base without conflict.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Mergeability {
    /// It does, and this trial commit, also at `refs/pull/N/merge`, is the result.
    Clean(Sha),
    /// It does not.
    Conflicting,
    /// The pull request is closed, so GitHub does not say.
    Unknown,
}

impl World {
    /// Tries the merge, unless neither branch has moved since the last try.
    pub fn mergeability(&self, pull: &Pull) -> Result<Mergeability> {
        let git = &self[pull.base.repo].git;
        let base = git.branch(&pull.base.branch).filter(|_| self[pull.issue].is_open());
        let Some(base) = base else { return Ok(Mergeability::Unknown) };
        let head = pull.head.sha;
        let trial = match pull.trial.get() {
            Some((ends, trial)) if ends == (base, head) => trial,
            _ => {
                let (author, committer) =
                    (self.identity(self[pull.issue].author), self.github_identity());
                let message = format!("Merge {head} into {base}");
                let commit =
                    |tree| git.write_commit(tree, &[base, head], &message, &author, &committer);
                let trial = git.merge_trees(base, head)?.map(commit).transpose()?;
                git.write_refs([(format!("refs/pull/{}/merge", pull.number).as_str(), trial)])?;
                pull.trial.set(Some(((base, head), trial)));
                trial
            }
        };
        Ok(trial.map_or(Mergeability::Conflicting, Mergeability::Clean))
    }

    /// Brings every `refs/pull/N/merge` up to date. They are made on demand, so call this before listing refs.
    pub fn refresh_merge_refs(&self, repo: RepoId) -> Result<()> {
        self.open_pulls(repo).try_for_each(|pull| self.mergeability(pull).map(drop))
    }

    /// Whether an open pull request's commits can be replayed on its base without conflict.
    pub fn is_rebaseable(&self, pull: &Pull) -> Result<bool> {
        let git = &self[pull.base.repo].git;
        let Some(base) = git.branch(&pull.base.branch) else { return Ok(false) };
        Ok(git.rebase(base, pull.head.sha, &self.github_identity())?.is_some())
    }

    /// The subject and body that the repository's settings give the commit that merges or squashes a pull request.
    pub fn default_merge_message(
        &self,
        pull: &Pull,
        method: MergeMethod,
    ) -> Result<(String, String)> {
        let (issue, repo, number) = (&self[pull.issue], &self[pull.base.repo], pull.number);
        let (title, text) = (&issue.title, issue.body.clone().unwrap_or_default());
        if method != MergeMethod::Squash {
            let from = self.pull_label(&pull.head).replacen(':', "/", 1);
            let subject = match repo.settings.merge_commit_title {
                MergeCommitTitle::MergeMessage => {
                    format!("Merge pull request #{number} from {from}")
                }
                MergeCommitTitle::PrTitle => format!("{title} (#{number})"),
            };
            let body = match repo.settings.merge_commit_message {
                MergeCommitMessage::PrTitle => title.clone(),
                MergeCommitMessage::PrBody => text,
                MergeCommitMessage::Blank => String::new(),
            };
            return Ok((subject, body));
        }
        let commits = self.pull_commits(pull)?.into_iter().map(|sha| repo.git.commit(sha));
        let mut commits = commits.collect::<Result<Vec<_>>>()?;
        commits.retain(|commit| commit.parents.len() < 2);
        let subject = match (repo.settings.squash_merge_commit_title, &commits[..]) {
            (SquashCommitTitle::CommitOrPrTitle, [only]) => only.subject(),
            _ => title,
        };
        let body = match (repo.settings.squash_merge_commit_message, &commits[..]) {
            (SquashCommitMessage::PrBody, _) => text,
            (SquashCommitMessage::Blank, _) => String::new(),
            (_, [only]) if only.subject() == subject => only.body().into(),
            (_, [only]) => only.message.clone(),
            _ => Vec::from_iter(commits.iter().map(|it| format!("* {}", it.message))).join("\n\n"),
        };
        let author = self[issue.author].email();
        let others = commits.iter().map(|it| &it.author).filter(|it| it.email != author);
        let trailers: indexmap::IndexSet<String> = others
            .map(|it| format!("Co-authored-by: {} <{}>", it.name, it.email))
            .filter(|trailer| !body.contains(trailer))
            .collect();
        let parts = [body, Vec::from_iter(trailers).join("\n")];
        let parts: Vec<String> = parts.into_iter().filter(|part| !part.is_empty()).collect();
        Ok((format!("{subject} (#{number})"), parts.join("\n\n")))
    }

    /// The subject and body that a request gives, or else the default ones.
    pub fn merge_message(&self, pull: &Pull, request: &MergeRequest) -> Result<(String, String)> {
        let (title, body) = self.default_merge_message(pull, request.method)?;
        let given = request.title.clone().filter(|title| !title.trim().is_empty());
        Ok((given.unwrap_or(title), request.message.clone().unwrap_or(body)))
    }

    /// Merges a pull request, closes the issues that it names, and returns the base's new tip.
    pub fn merge_pull(
        &mut self,
        actor: &Actor,
        repo: RepoId,
        number: u64,
        request: MergeRequest,
    ) -> Result<Sha> {
        self.authorize(actor, repo, Need::PUSH)?;
        let pull = self[repo]
            .issues
            .get(number)
            .and_then(|issue| self[issue].pull)
            .ok_or(Error::NotFound)?;
        let pull = &self[pull];
        self.check_merge(actor, pull, &request)?;
        if self.mergeability(pull)? == Mergeability::Conflicting {
            return Err(not_mergeable());
        }
        self.enforce_merge_rules(actor, pull, request.method)?;
        let base = self[repo].git.branch(&pull.base.branch).ok_or_else(not_mergeable)?;
        let commit = self.write_merge(actor.signed_in()?, pull, base, request)?;

        let (id, head) = (pull.id, pull.head.clone());
        let update =
            RefUpdate { name: branch_ref(&pull.base.branch), old: Some(base), new: Some(commit) };
        self.update_refs(actor, repo, &[update], RefCause::Merge(id)).map_err(|refusal| {
            match refusal {
                Error::Ref(RefRefusal::Rules(broken)) => Error::NotMergeable(broken.to_string()),
                other => other,
            }
        })?;
        let in_use = self.open_pulls(repo).any(|other| other.head.is(repo, &head.branch));
        if self[repo].settings.delete_branch_on_merge && head.repo == repo && !in_use {
            match self.delete_ref(actor, repo, &branch_ref(&head.branch)) {
                // A branch that may not be deleted stays, and the merge stands.
                Ok(()) | Err(Error::Ref(_)) => {}
                Err(error) => return Err(error),
            }
        }
        Ok(commit)
    }

    /// Marks a pull request merged, its base having moved from `before` to `commit`.
    pub(crate) fn record_merge(
        &mut self,
        actor: &Actor,
        id: PullId,
        before: Option<Sha>,
        commit: Sha,
    ) -> Result<()> {
        let merge = Merge { commit, by: actor.signed_in()?, at: self.now() };
        let pull = &mut self.db.pulls[id];
        pull.merge = Some(merge);
        pull.base.sha = before.unwrap_or(pull.base.sha);
        let (issue, repo, trial) =
            (pull.issue, pull.base.repo, format!("refs/pull/{}/merge", pull.number));
        self[repo].git.write_refs([(trial.as_str(), None)])?;
        self.db.repos[repo].issues.contributors.insert(self.db.issues[issue].author);
        self.emit_on(actor, issue, IssueEvent::Merged(commit))?;
        self.close_issue(actor, issue, None, None)?;
        let fixed: Vec<_> =
            self.closing_issues(actor, &self[id]).iter().map(|issue| issue.id).collect();
        fixed
            .into_iter()
            .try_for_each(|issue| self.close_by_keyword(actor, repo, issue, Closer::Pull(id)))
    }

    /// What a request must meet, conflicts and the rules of the branch aside.
    pub(super) fn check_merge(
        &self,
        actor: &Actor,
        pull: &Pull,
        request: &MergeRequest,
    ) -> Result<()> {
        if !self[pull.issue].is_open() {
            return Err(not_mergeable());
        }
        if pull.draft {
            return Err(Error::NotMergeable("Pull Request is still a draft".into()));
        }
        if request.sha.as_deref().is_some_and(|sha| crate::parse_sha(sha) != Some(pull.head.sha)) {
            return Err(Error::Conflict(
                "Head branch was modified. Review and try the merge again.".into(),
            ));
        }
        let settings = &self[pull.base.repo].settings;
        let merger = &self[actor.signed_in()?];
        if request.author_email.as_ref().is_some_and(|email| !merger.is_verified_email(email)) {
            return Err(Error::unprocessable("Invalid email address"));
        }
        let allowed = match request.method {
            MergeMethod::Merge => settings.allow_merge_commit,
            MergeMethod::Squash => settings.allow_squash_merge,
            MergeMethod::Rebase => settings.allow_rebase_merge,
        };
        if allowed { Ok(()) } else { Err(Error::NotMergeable(request.method.refusal())) }
    }

    /// Writes the commits of a merge onto `base`, without moving any ref.
    fn write_merge(
        &self,
        merger: AccountId,
        pull: &Pull,
        base: Sha,
        request: MergeRequest,
    ) -> Result<Sha> {
        let (git, head) = (&self[pull.base.repo].git, pull.head.sha);
        let tree = git.merge_trees(base, head)?.ok_or_else(not_mergeable)?;
        let identity = |account| match request.author_email.clone().filter(|_| account == merger) {
            Some(email) => Identity { email, ..self.identity(account) },
            None => self.identity(account),
        };
        let (author, parents) = match request.method {
            MergeMethod::Merge => (merger, vec![base, head]),
            MergeMethod::Squash => (self[pull.issue].author, vec![base]),
            MergeMethod::Rebase => {
                let tip = git.rebase(base, head, &identity(merger))?;
                return tip
                    .ok_or_else(|| Error::NotMergeable("This branch can't be rebased".into()));
            }
        };
        let (title, body) = self.merge_message(pull, &request)?;
        let message = format!("{title}\n\n{body}");
        git.write_commit(
            tree,
            &parents,
            message.trim_end(),
            &identity(author),
            &self.github_identity(),
        )
    }
}

fn not_mergeable() -> Error {
    Error::NotMergeable("Pull Request is not mergeable".into())
}
