//! What commits, trees, blobs and tags have in common, and how they are looked up.

use soundstage_world::{Entry, Git, ObjectKind, Repo, RepoId, Sha, World, parse_sha};

use super::interfaces::{self, Page};
use super::repos::REPOSITORY;
use crate::graphql::engine::{Field, Node, Object, Registry, Resolved, ok};

const GIT_OBJECTS: &[&str] = &["Blob", "Commit", "Tag", "Tree"];

/// A commit, tree, blob or annotated tag.
#[derive(Clone)]
pub(super) struct GitObject {
    pub(super) repo: RepoId,
    pub(super) sha: Sha,
    pub(super) kind: ObjectKind,
    /// The path by which a tree was reached, which its entries' paths start with.
    pub(super) path: String,
    /// The commit that the path starts from, whose `.gitmodules` describes the tree's submodules.
    pub(super) root: Option<Sha>,
}

impl GitObject {
    pub(super) fn commit(repo: RepoId, sha: Sha) -> Self {
        Self { repo, sha, kind: ObjectKind::Commit, path: String::new(), root: None }
    }

    pub(super) fn find_in(repo: &Repo, sha: Sha) -> Option<Self> {
        Some(Self { kind: repo.git.kind(sha)?, ..Self::commit(repo.id, sha) })
    }

    /// None for a submodule, whose commit is in another repository.
    pub(super) fn at(repo: &Repo, root: Option<Sha>, entry: &Entry) -> Option<Self> {
        Some(Self { path: entry.path.clone(), root, ..Self::find_in(repo, entry.sha)? })
    }

    /// The storage, with no check: whoever was given the object may read it, though not always its files.
    pub(super) fn git<'a>(&self, f: &Field<'a>) -> &'a Git {
        &f.world[self.repo].git
    }
}

/// The repository with the id in a node's key, if the caller may read its contents.
pub(super) fn readable_repo<'a>(key: &str, f: &Field<'a>) -> Option<&'a Repo> {
    let repo = RepoId::find(key, f)?;
    f.world.git(f.actor, repo).ok().map(|_| &f.world[repo])
}

impl Object for GitObject {
    fn type_name(&self, _: &World) -> &'static str {
        match self.kind {
            ObjectKind::Commit => "Commit",
            ObjectKind::Tree => "Tree",
            ObjectKind::Blob => "Blob",
            ObjectKind::Tag => "Tag",
        }
    }
}

impl Node for GitObject {
    fn key(&self, _: &World) -> String {
        format!("{}:{}", self.repo, self.sha)
    }

    fn find(key: &str, f: &Field) -> Option<Self> {
        let (repo, sha) = key.split_once(':')?;
        Self::find_in(readable_repo(repo, f)?, parse_sha(sha)?)
    }
}

impl Page for GitObject {
    fn path(&self, world: &World) -> String {
        format!("{}/commit/{}", self.repo.path(world), self.sha)
    }
}

pub(super) fn register(r: &mut Registry) {
    r.node::<GitObject>(&[("Blob", "B"), ("Commit", "C"), ("Tag", "TA"), ("Tree", "TREE")]);
    interfaces::page::<GitObject>(r, &["Commit"]);
    r.rows::<RepoId>(REPOSITORY, &[("object", object)]);
    r.fields::<GitObject>(
        GIT_OBJECTS,
        &[
            ("abbreviatedOid", |it, _| ok(&it.sha.to_string()[..7])),
            ("commitResourcePath", |it, f| ok(it.path(f.world))),
            ("commitUrl", |it, f| ok(interfaces::url(&it.path(f.world)))),
            ("oid", |it, _| ok(it.sha)),
            ("repository", |it, _| ok(it.repo)),
        ],
    );
}

fn object(repo: &Repo, f: &Field) -> Resolved {
    let git = f.world.git(f.actor, repo.id)?;
    let (oid, expression) = (f.arg("oid").str(), f.arg("expression").text());
    if let Some((revision, path)) = expression.split_once(':').filter(|_| oid.is_none()) {
        let commit = git.resolve(revision);
        let entry =
            commit.map(|commit| git.entry(commit, path.trim_end_matches('/'))).transpose()?;
        return ok(entry.flatten().and_then(|entry| GitObject::at(repo, commit, &entry)));
    }
    let sha = parse_sha(oid.unwrap_or(expression)).or_else(|| git.resolve(expression));
    ok(sha.and_then(|sha| GitObject::find_in(repo, sha)))
}
