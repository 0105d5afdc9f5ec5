//! Releases and their assets.

use soundstage_world::{Asset, Reactable, Release};

use super::View;
use crate::json::{Json, object};
use crate::node_id::node_id;
use crate::urls;

impl View<'_> {
    pub(crate) fn release(self, release: &Release) -> Json {
        let (repo_url, page) = self.repo_urls(release.repo);
        let url = format!("{repo_url}/releases/{}", release.id);
        let uploads = match self.links().local {
            Some(_) => url.clone(),
            None => format!("https://uploads.github.com{}", &url[self.api.len()..]),
        };
        let archive = |form: &str| {
            (!release.is_draft()).then(|| format!("{repo_url}/{form}/{}", urls::path(&release.tag)))
        };
        let mut json = object! {
            "url": url,
            "assets_url": format_args!("{url}/assets"),
            "upload_url": format_args!("{uploads}/assets{{?name,label}}"),
            "html_url": format_args!("{page}/releases/tag/{}", urls::path(&release.slug())),
            "id": release.id,
            "author": self.user(release.author),
            "node_id": node_id("RE", release.id),
            "tag_name": release.tag,
            "target_commitish": release.target,
            "name": release.name,
            "draft": release.is_draft(),
            // No repository can turn on immutable releases.
            "immutable": false,
            "prerelease": release.prerelease,
            "created_at": release.created_at,
            "updated_at": release.updated_at,
            "published_at": release.published_at,
            "assets": Json::array(release.assets.iter().map(|id| self.asset(&self.world[*id]))),
            "tarball_url": archive("tarball"),
            "zipball_url": archive("zipball"),
        };
        let discussion = release.discussion.and_then(|id| self.world.find(id).ok());
        json.insert_some(
            "discussion_url",
            discussion.map(|it| format!("{page}/discussions/{}", it.number)),
        );
        // GitHub leaves the member out until somebody reacts.
        let subject = Reactable::Release(release.id);
        let reacted = self.world.reactions(subject).next();
        json.insert_some("reactions", reacted.map(|_| self.reaction_rollup(subject, &url)));
        self.with_body(json, release.repo, release.body.as_deref())
    }

    pub(crate) fn asset(self, asset: &Asset) -> Json {
        let (repo_url, _) = self.repo_urls(self.world[asset.release].repo);
        object! {
            "url": format_args!("{repo_url}/releases/assets/{}", asset.id),
            "id": asset.id,
            "node_id": node_id("RA", asset.id),
            "name": asset.name,
            "label": asset.label,
            "uploader": self.user(asset.uploader),
            "content_type": asset.content_type,
            "state": "uploaded",
            "size": asset.size,
            "digest": asset.digest,
            "download_count": asset.downloads,
            "created_at": asset.created_at,
            "updated_at": asset.updated_at,
            "browser_download_url": self.links().asset_page(asset),
        }
    }
}
