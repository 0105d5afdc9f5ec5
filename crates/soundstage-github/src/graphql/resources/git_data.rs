//! Annotated tags, and commits made without a clone.

use base64::prelude::*;
use soundstage_world::{BranchCommit, RepoId, parse_sha};

use super::commits::git_actor;
use super::git_objects::GitObject;
use super::refs::Ref;
use crate::graphql::engine::{Arg, Error, Field, Output, Planned, Registry, change, ok};

pub(super) fn register(r: &mut Registry) {
    r.fields::<GitObject>(
        &["Tag"],
        &[
            ("message", |it, f| ok(it.git(f).tag(it.sha)?.message)),
            ("name", |it, f| ok(it.git(f).tag(it.sha)?.name)),
            ("tagger", |it, f| ok(it.git(f).tag(it.sha)?.tagger.map(|who| git_actor(who, f)))),
            ("target", |it, f| {
                ok(GitObject::find_in(&f.world[it.repo], it.git(f).tag(it.sha)?.target))
            }),
        ],
    );
    r.mutation("createCommitOnBranch", "repos/create-or-update-file-contents", 201, commit);
}

fn commit(f: &Field) -> Planned {
    let (repo, branch) = branch(f)?;
    let (headline, body) = (f.input("message").get("headline"), f.input("message").get("body"));
    let parts = [headline.text(), body.text()];
    let message = parts.join("\n\n").trim_end().to_owned();
    let listed = |name| f.input("fileChanges").get(name).list().unwrap_or_default();
    let path = |file: Arg| file.get("path").text().to_owned();
    let mut files: Vec<_> =
        listed("deletions").into_iter().map(|file| (path(file), None)).collect();
    for file in listed("additions") {
        let bytes = BASE64_STANDARD.decode(file.get("contents").text()).map_err(|_| {
            Error::unprocessable(format!("The contents of `{}` are not valid Base64", path(file)))
        })?;
        files.push((path(file), Some(bytes)));
    }
    let expected_head = parse_sha(f.input("expectedHeadOid").text())
        .ok_or_else(|| Error::unprocessable("Invalid object id"))?;
    f.audit("branch", branch.as_str());
    f.audit("message", message.as_str());
    let new = BranchCommit { branch, expected_head, message, files };
    change(move |world, actor| {
        let sha = world.commit_on_branch(actor, repo, &new)?;
        Ok(Output::record([
            ("commit", GitObject::commit(repo, sha).into()),
            ("ref", Ref::branch(&world[repo], &new.branch).into()),
        ]))
    })
}

/// The branch that a `CommittableBranch` names, by its id or by two names.
fn branch(f: &Field) -> Result<(RepoId, String), Error> {
    let given = f.input("branch");
    let (id, name) = (given.get("id"), given.get("branchName").str());
    let (repo, name) = match (id.str(), given.get("repositoryNameWithOwner").str(), name) {
        (Some(_), None, None) => f.node::<Ref>(id).map(|it| (it.repo, it.name))?,
        (None, Some(full_name), Some(name)) => {
            let (owner, repo) = full_name.split_once('/').unwrap_or_default();
            let repo = f.world.repo(f.actor, owner, repo).map_err(|_| {
                Error::unresolved(format_args!("a Repository with the name '{full_name}'"))
            })?;
            (repo.id, name.to_owned())
        }
        _ => {
            let message =
                "Either `id`, or both `repositoryNameWithOwner` and `branchName`, must be given";
            return Err(Error::unprocessable(message));
        }
    };
    Ok((repo, name.strip_prefix("refs/heads/").unwrap_or(&name).to_owned()))
}
