//! Commits, their files, and the refs that point at them.

use soundstage_world::{Commit, FileDiff, Identity, ObjectKind, Ref, RepoId, Result, Sha, Signed};

use super::View;
use crate::json::{Json, NULL, object};
use crate::node_id::node_id;
use crate::urls;

impl View<'_> {
    /// A commit with the accounts of its author and committer.
    pub(crate) fn commit(self, repo: RepoId, sha: Sha) -> Result<Json> {
        let commit = self.world[repo].git.commit(sha)?;
        let (url, _) = self.repo_urls(repo);
        let account = |who: &Identity| {
            self.optional_user(self.world.account_by_email(&who.email).map(|it| it.id))
        };
        let inner = object! { "url": format_args!("{url}/git/commits/{sha}"), "comment_count": self.world.comments_on(repo, sha).count() };
        Ok(object! {
            ..self.commit_node(repo, &commit, "commits"),
            "commit": self.with_commit_details(inner, repo, &commit),
            "comments_url": format_args!("{url}/commits/{sha}/comments"),
            "author": account(&commit.author),
            "committer": account(&commit.committer),
        })
    }

    /// A commit as the git database has it.
    pub(crate) fn git_commit(self, repo: RepoId, sha: Sha) -> Result<Json> {
        let commit = self.world[repo].git.commit(sha)?;
        Ok(self.with_commit_details(self.commit_node(repo, &commit, "git/commits"), repo, &commit))
    }

    /// Changed files, with links to them as they are in the commit `at`.
    pub(crate) fn file_diff(self, repo: RepoId, at: Sha, file: &FileDiff) -> Json {
        let (url, page) = self.repo_urls(repo);
        let path = urls::segment(&file.path);
        let mut json = object! {
            "sha": file.sha.to_string(),
            "filename": file.path,
            "status": file.status,
            "additions": file.additions,
            "deletions": file.deletions,
            "changes": file.additions + file.deletions,
            "blob_url": format_args!("{page}/blob/{at}/{path}"),
            "raw_url": format_args!("{page}/raw/{at}/{path}"),
            "contents_url": format_args!("{url}/contents/{path}?ref={at}"),
        };
        json.insert_some("patch", file.patch.as_ref());
        json.insert_some("previous_filename", file.previous_path.as_ref());
        json
    }

    pub(crate) fn git_ref(self, repo: RepoId, Ref { name, target }: &Ref) -> Json {
        let (url, _) = self.repo_urls(repo);
        let kind = self.world[repo].git.kind(*target).unwrap_or(ObjectKind::Commit);
        object! {
            "ref": name,
            "node_id": node_id("REF", format_args!("{repo}:{name}")),
            "url": format_args!("{url}/git/{}", urls::path(name)),
            "object": object! { ..self.git_object(repo, kind, *target), "type": kind },
        }
    }

    /// A branch as an item of a list.
    pub(crate) fn branch(self, repo: RepoId, name: &str, tip: Sha) -> Json {
        let commit = pointer(&format!("{}/commits", self.repo_urls(repo).0), tip);
        self.with_branch_details(object! { "commit": commit }, repo, name)
    }

    pub(crate) fn full_branch(self, repo: RepoId, name: &str, tip: Sha) -> Result<Json> {
        let (url, page) = self.repo_urls(repo);
        let links = object! {
            "self": format_args!("{url}/branches/{}", urls::path(name)),
            "html": format_args!("{page}/tree/{}", urls::path(name)),
        };
        Ok(self.with_branch_details(
            object! { "commit": self.commit(repo, tip)?, "_links": links },
            repo,
            name,
        ))
    }

    fn with_branch_details(self, json: Json, repo: RepoId, name: &str) -> Json {
        object! {
            ..json,
            "name": name,
            "protected": self.world.is_protected(repo, name),
            "protection": self.protection_summary(repo, name),
            "protection_url": format_args!("{}/branches/{}/protection", self.repo_urls(repo).0, urls::path(name)),
        }
    }

    /// A commit's place in history. `section` is where its API URL and its parents' lie.
    fn commit_node(self, repo: RepoId, commit: &Commit, section: &str) -> Json {
        let (url, page) = self.repo_urls(repo);
        let url = format!("{url}/{section}");
        let link = |sha: &Sha| object! { ..pointer(&url, *sha), "html_url": format_args!("{page}/commit/{sha}") };
        object! {
            ..link(&commit.sha),
            "node_id": node_id("C", format_args!("{repo}:{}", commit.sha)),
            "parents": Json::array(commit.parents.iter().map(link)),
        }
    }

    fn with_commit_details(self, json: Json, repo: RepoId, commit: &Commit) -> Json {
        object! {
            ..json,
            "author": identity(&commit.author),
            "committer": identity(&commit.committer),
            "message": commit.message,
            "tree": pointer(&format!("{}/git/trees", self.repo_urls(repo).0), commit.tree),
            "verification": verification(self.world[repo].git.signed(commit.sha).as_ref()),
        }
    }
}

/// An object's SHA, and its URL under `collection`.
pub(super) fn pointer(collection: &str, sha: Sha) -> Json {
    object! { "sha": sha.to_string(), "url": format_args!("{collection}/{sha}") }
}

pub(super) fn identity(who: &Identity) -> Json {
    object! { "name": who.name, "email": who.email, "date": who.date }
}

/// No signature is checked, which GitHub has a reason for: its verifier is unavailable.
pub(super) fn verification(signed: Option<&Signed>) -> Json {
    object! {
        "verified": false,
        "reason": if signed.is_some() { "gpgverify_unavailable" } else { "unsigned" },
        "signature": signed.map(|it| &it.signature),
        "payload": signed.map(|it| &it.payload),
        "verified_at": NULL,
    }
}
