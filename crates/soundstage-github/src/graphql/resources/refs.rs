//! Branches, tags and other refs.

use soundstage_world::{IssueKind, Repo, RepoId, Sha, World, branch_ref, parse_sha};

use super::commits::Comparison;
use super::git_objects::{GitObject, readable_repo};
use super::interfaces::{matches_query, object};
use super::issue_lists;
use super::repos::REPOSITORY;
use crate::graphql::engine::{
    Edge, Error, Field, Node, Output, Rank, Registry, Resolved, change, ok, payload,
};

/// A ref that exists.
#[derive(Clone)]
pub(super) struct Ref {
    pub(super) repo: RepoId,
    /// Its full name.
    pub(super) name: String,
    /// How much of the name is shown as `prefix`.
    prefix: usize,
}
object!(Ref, "Ref");

impl Ref {
    /// The ref with this full name.
    pub(super) fn named(repo: &Repo, name: String) -> Option<Self> {
        repo.git.target(&name)?;
        let prefix = name.match_indices('/').take(2).last()?.0 + 1;
        Some(Self { repo: repo.id, name, prefix })
    }

    pub(super) fn branch(repo: &Repo, branch: &str) -> Option<Self> {
        Self::named(repo, branch_ref(branch))
    }
}

impl Node for Ref {
    fn key(&self, _: &World) -> String {
        format!("{}:{}", self.repo, self.name)
    }

    fn find(key: &str, f: &Field) -> Option<Self> {
        let (repo, name) = key.split_once(':')?;
        Self::named(readable_repo(repo, f)?, name.into())
    }
}

pub(super) fn register(r: &mut Registry) {
    r.node::<Ref>(&[("Ref", "REF")]);
    r.rows::<RepoId>(
        REPOSITORY,
        &[
            ("defaultBranchRef", |repo, _| ok(Ref::branch(repo, &repo.settings.default_branch))),
            ("ref", |repo, f| {
                f.world.git(f.actor, repo.id)?;
                let name = f.arg("qualifiedName").text();
                let prefixes = soundstage_world::REF_PREFIXES;
                ok(prefixes.iter().find_map(|prefix| Ref::named(repo, format!("{prefix}{name}"))))
            }),
            ("refs", list),
        ],
    );
    r.fields::<Ref>(
        &["Ref"],
        &[
            ("associatedPullRequests", |it, f| {
                let repos = issue_lists::readable(f, IssueKind::Pull);
                issue_lists::pulls(f, &repos, &|pull| {
                    pull.head.repo == it.repo && branch_ref(&pull.head.branch) == it.name
                })
            }),
            ("compare", |it, f| {
                let head = f.arg("headRef").text();
                let compared =
                    f.world.compare(f.actor, it.repo, &it.name, head).map_err(|refusal| {
                        match refusal {
                            soundstage_world::Error::NotFound => {
                                Error::unresolved(format_args!("head ref '{head}'"))
                            }
                            refusal => refusal.into(),
                        }
                    })?;
                ok(Comparison { repo: it.repo, compared })
            }),
            ("name", |it, _| ok(&it.name[it.prefix..])),
            ("prefix", |it, _| ok(&it.name[..it.prefix])),
            ("repository", |it, _| ok(it.repo)),
            ("target", |it, f| {
                let target = f.world.git(f.actor, it.repo)?.target(&it.name);
                ok(target.and_then(|sha| GitObject::find_in(&f.world[it.repo], sha)))
            }),
        ],
    );

    r.mutation("createRef", "git/create-ref", 201, |f| {
        let (repo, name, sha) =
            (f.node(f.input("repositoryId"))?, f.input("name").text().to_owned(), oid(f)?);
        f.audit("ref", name.as_str());
        change(move |world, actor| {
            world.create_ref(actor, repo, &name, sha)?;
            payload("ref", Ref::named(&world[repo], name))
        })
    });
    r.mutation("updateRef", "git/update-ref", 200, |f| {
        let (it, sha, force) = (f.node::<Ref>(f.input("refId"))?, oid(f)?, f.input("force").flag());
        f.audit("ref", it.name.as_str());
        change(move |world, actor| {
            world.update_ref(actor, it.repo, &it.name, sha, force)?;
            payload("ref", it)
        })
    });
    r.mutation("deleteRef", "git/delete-ref", 204, |f| {
        let it: Ref = f.node(f.input("refId"))?;
        f.audit("ref", it.name.as_str());
        change(move |world, actor| {
            Ok(world.delete_ref(actor, it.repo, &it.name).map(|()| Output::record([]))?)
        })
    });
}

fn oid(f: &Field) -> Result<Sha, Error> {
    let oid = f.input("oid").text();
    f.audit("sha", oid);
    parse_sha(oid).ok_or_else(|| Error::unprocessable("Invalid object id"))
}

fn list(repo: &Repo, f: &Field) -> Resolved {
    let (git, prefix, query) =
        (f.world.git(f.actor, repo.id)?, f.arg("refPrefix").text(), f.arg("query"));
    if !prefix.ends_with('/') {
        return Err(Error::unprocessable(format!(
            "`{prefix}` is not a valid ref prefix: it must end with a slash."
        )));
    }
    let by_date = f.order() == Some("TAG_COMMIT_DATE") && prefix == "refs/tags/";
    let direction = f.arg("orderBy").get("direction").str().or(f.arg("direction").str());
    let refs =
        git.refs(prefix)?.into_iter().filter(|it| matches_query(query, &it.name[prefix.len()..]));
    let edges = refs.map(|it| {
        let date = by_date.then(|| git.commit(git.resolve(&it.name)?).ok()).flatten();
        let rank = Rank::text(&it.name, 0)
            .after(date.map(|commit| commit.committer.date).unwrap_or_default());
        Edge::new(rank, Ref { repo: repo.id, name: it.name, prefix: prefix.len() })
    });
    f.page(edges.collect(), direction == Some("DESC"))
}
