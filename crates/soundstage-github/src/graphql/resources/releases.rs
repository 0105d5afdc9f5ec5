//! Releases and their assets.

use soundstage_world::{AssetId, Prose, Release, ReleaseId, Repo, RepoId, World, tag_ref};

use super::git_objects::GitObject;
use super::interfaces::{self, Page, row_node};
use super::refs::Ref;
use super::repos::REPOSITORY;
use crate::graphql::engine::{Edge, Field, Rank, Registry, Resolved, ok};
use crate::links::Links;
use crate::urls;

const RELEASE: &[&str] = &["Release"];

row_node!(ReleaseId, "Release", World::release_by_id);
row_node!(AssetId, "ReleaseAsset", World::asset_by_id);

impl Page for ReleaseId {
    fn path(&self, world: &World) -> String {
        let release = &world[*self];
        format!("{}/releases/tag/{}", release.repo.path(world), urls::path(&release.slug()))
    }
}

pub(super) fn register(r: &mut Registry) {
    r.node::<ReleaseId>(&[("Release", "RE")]);
    interfaces::page::<ReleaseId>(r, RELEASE);
    r.rows::<RepoId>(
        REPOSITORY,
        &[
            ("latestRelease", |repo, f| {
                let latest = f.world.latest_release(repo.id);
                ok(latest
                    .map(|it| f.world.release_by_id(f.actor, it.id).map(|it| it.id))
                    .transpose()?)
            }),
            ("release", |repo, f| {
                let (tag, releases) =
                    (f.arg("tagName").text(), f.world.releases(f.actor, repo.id)?);
                let tagged = releases.into_iter().filter(|release| release.tag == tag);
                ok(tagged.min_by_key(|release| release.is_draft()).map(|release| release.id))
            }),
            ("releases", list),
        ],
    );
    r.rows::<ReleaseId>(
        RELEASE,
        &[
            ("author", |it, _| ok(it.author)),
            ("createdAt", |it, _| ok(it.created_at)),
            ("databaseId", |it, _| ok(it.id.0)),
            ("description", |it, _| ok(it.body.as_ref())),
            ("descriptionHTML", |it, f| {
                let prose = Prose::Comment(Some(it.repo));
                ok(it.body.as_ref().map(|body| f.world.markdown_html(f.actor, body, prose)))
            }),
            // No repository can turn on immutable releases.
            ("immutable", |_, _| ok(false)),
            ("isDraft", |it, _| ok(it.is_draft())),
            ("isLatest", |it, f| {
                ok(f.world.latest_release(it.repo).is_some_and(|latest| latest.id == it.id))
            }),
            ("isPrerelease", |it, _| ok(it.prerelease)),
            ("name", |it, _| ok(it.name.as_ref())),
            ("publishedAt", |it, _| ok(it.published_at)),
            ("releaseAssets", |it, f| {
                let name = f.arg("name").str();
                let is_wanted = |id: &&AssetId| name.is_none_or(|name| f.world[**id].name == name);
                f.ranked(
                    it.assets.iter().filter(is_wanted).map(|id| Edge::new(Rank::id(id.0), *id)),
                )
            }),
            ("repository", |it, _| ok(it.repo)),
            ("tag", |it, f| ok(Ref::named(&f.world[it.repo], tag_ref(&it.tag)))),
            ("tagCommit", |it, f| {
                let commit = f.world[it.repo].git.resolve(&tag_ref(&it.tag));
                ok(commit.map(|sha| GitObject::commit(it.repo, sha)))
            }),
            ("tagName", |it, _| ok(&it.tag)),
            ("updatedAt", |it, _| ok(it.updated_at)),
        ],
    );
    r.node::<AssetId>(&[("ReleaseAsset", "RA")]);
    r.rows::<AssetId>(
        &["ReleaseAsset"],
        &[
            ("contentType", |it, _| ok(&it.content_type)),
            ("createdAt", |it, _| ok(it.created_at)),
            ("digest", |it, _| ok(&it.digest)),
            ("downloadCount", |it, _| ok(it.downloads)),
            ("downloadUrl", |it, f| ok(Links { world: f.world, local: None }.asset_page(it))),
            ("name", |it, _| ok(&it.name)),
            ("release", |it, _| ok(it.release)),
            ("size", |it, _| ok(it.size)),
            ("updatedAt", |it, _| ok(it.updated_at)),
            ("uploadedBy", |it, _| ok(it.uploader)),
            ("url", |it, f| ok(Links { world: f.world, local: None }.asset(it))),
        ],
    );
}

/// Newest first, unless an order is asked for.
fn list(repo: &Repo, f: &Field) -> Resolved {
    let by_name = f.order() == Some("NAME");
    let rank = |it: &Release| match by_name {
        true => Rank::text(it.name.as_deref().unwrap_or_default(), it.id.0),
        false => Rank::time(it.created_at, it.id.0),
    };
    let edges =
        f.world.releases(f.actor, repo.id)?.into_iter().map(|it| Edge::new(rank(it), it.id));
    f.page(edges.collect(), f.arg("orderBy").get("direction").str() != Some("ASC"))
}
