//! Commits, their history and comparisons between them.

use soundstage_world::{
    AccountId, AccountKind, Commit, CommitFilter, FileDiff, Identity, RepoId, World,
};

use super::git_objects::{GitObject, readable_repo};
use super::interfaces::object;
use crate::graphql::engine::{Error, Field, Node, Output, Registry, Resolved, ok};

/// How two revisions of a repository stand to each other.
#[derive(Clone)]
pub(super) struct Comparison {
    pub(super) repo: RepoId,
    pub(super) compared: soundstage_world::Comparison,
}
object!(Comparison, "Comparison");

impl Node for Comparison {
    fn key(&self, _: &World) -> String {
        format!("{}:{}:{}", self.repo, self.compared.base, self.compared.head)
    }

    fn find(key: &str, f: &Field) -> Option<Self> {
        let (repo, ends) = key.split_once(':')?;
        let (repo, (base, head)) = (readable_repo(repo, f)?.id, ends.split_once(':')?);
        Some(Self { repo, compared: f.world.compare(f.actor, repo, base, head).ok()? })
    }
}

pub(super) fn register(r: &mut Registry) {
    r.fields::<GitObject>(
        &["Commit"],
        &[
            ("additions", |it, f| {
                ok(changes(it, f)?.iter().map(|file| file.additions).sum::<usize>())
            }),
            ("author", |it, f| Ok(git_actor(read(it, f)?.author, f))),
            ("authoredByCommitter", |it, f| {
                let commit = read(it, f)?;
                ok(commit.author.email.eq_ignore_ascii_case(&commit.committer.email))
            }),
            ("authoredDate", |it, f| ok(read(it, f)?.author.date)),
            ("authors", |it, f| {
                f.connection(authors(read(it, f)?).into_iter().map(|author| git_actor(author, f)))
            }),
            ("changedFiles", |it, f| ok(changes(it, f)?.len())),
            ("changedFilesIfAvailable", |it, f| ok(changes(it, f)?.len())),
            ("committedDate", |it, f| ok(read(it, f)?.committer.date)),
            ("committer", |it, f| Ok(git_actor(read(it, f)?.committer, f))),
            ("deletions", |it, f| {
                ok(changes(it, f)?.iter().map(|file| file.deletions).sum::<usize>())
            }),
            ("history", history),
            ("message", |it, f| ok(read(it, f)?.message)),
            ("messageBody", |it, f| ok(read(it, f)?.body())),
            ("messageHeadline", |it, f| ok(read(it, f)?.subject())),
            ("parents", |it, f| {
                f.connection(
                    read(it, f)?.parents.into_iter().map(|sha| GitObject::commit(it.repo, sha)),
                )
            }),
        ],
    );
    r.node::<Comparison>(&[("Comparison", "COMP")]);
    r.fields::<Comparison>(
        &["Comparison"],
        &[
            ("aheadBy", |it, _| ok(it.compared.commits.len())),
            ("baseTarget", |it, _| ok(GitObject::commit(it.repo, it.compared.base))),
            ("behindBy", |it, _| ok(it.compared.behind_by)),
            ("commits", |it, f| {
                f.connection(it.compared.commits.iter().map(|sha| GitObject::commit(it.repo, *sha)))
            }),
            ("headTarget", |it, _| ok(GitObject::commit(it.repo, it.compared.head))),
            ("status", |it, _| ok(it.compared.status().to_uppercase())),
        ],
    );
}

fn read(commit: &GitObject, f: &Field) -> Result<Commit, Error> {
    Ok(commit.git(f).commit(commit.sha)?)
}

fn changes(commit: &GitObject, f: &Field) -> Result<Vec<FileDiff>, Error> {
    Ok(commit.git(f).diff(read(commit, f)?.parents.first().copied(), commit.sha)?)
}

pub(super) fn git_actor(identity: Identity, f: &Field) -> Output {
    let user = f
        .world
        .account_by_email(&identity.email)
        .filter(|account| account.kind == AccountKind::User);
    Output::record([
        ("date", identity.date.into()),
        ("email", identity.email.into()),
        ("name", identity.name.into()),
        ("user", user.map(|user| user.id).into()),
    ])
}

/// The author, then those in `Co-authored-by` trailers.
fn authors(commit: Commit) -> Vec<Identity> {
    let date = commit.author.date;
    let trailers = commit.message.lines().filter_map(|line| {
        let (_, person) =
            line.split_once(':').filter(|(key, _)| key.eq_ignore_ascii_case("co-authored-by"))?;
        let (name, email) = person.trim().strip_suffix('>')?.split_once('<')?;
        Some(Identity { name: name.trim().into(), email: email.into(), date })
    });
    [commit.author.clone()].into_iter().chain(trailers).collect()
}

fn history(tip: &GitObject, f: &Field) -> Resolved {
    let (user, emails) = (f.arg("author").get("id"), f.arg("author").get("emails").strs());
    let user = user.str().map(|_| f.node::<AccountId>(user)).transpose()?;
    let filter = CommitFilter {
        revision: Some(tip.sha.to_string()),
        path: f.arg("path").string(),
        author: user.map(|user| f.world[user].login.clone()),
        since: f.arg("since").time(),
        until: f.arg("until").time(),
        ..CommitFilter::default()
    };
    let mut commits = f.world.commits(f.actor, tip.repo, &filter)?;
    if let Some(emails) = emails.filter(|_| user.is_none()) {
        let is_theirs = |commit: Commit| {
            emails.iter().any(|email| email.eq_ignore_ascii_case(&commit.author.email))
        };
        commits.retain(|sha| tip.git(f).commit(*sha).is_ok_and(is_theirs));
    }
    f.connection(commits.into_iter().map(|sha| GitObject::commit(tip.repo, sha)))
}
