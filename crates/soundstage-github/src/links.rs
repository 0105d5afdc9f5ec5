//! URLs of downloads, which lie on other hosts than the API's.

use soundstage_world::{Asset, Gist, Repo, RepoId, Result, World, branch_ref, tag_ref};

use crate::urls;

/// Under this path, followed by a host's name, the server's own address serves that host.
pub(crate) const MIRROR: &str = "/_/";

/// The query parameter that holds a signature.
pub(crate) const SIGNATURE: &str = "token";

/// Makes URLs that a client can follow, whether it reaches GitHub's hosts or knows only a base URL.
#[derive(Clone, Copy)]
pub(crate) struct Links<'a> {
    pub(crate) world: &'a World,
    /// The server's own origin, if the client came by it.
    pub(crate) local: Option<&'a str>,
}

/// What a signature opens.
#[derive(Clone, Copy)]
pub(crate) enum Grant<'a> {
    /// `REVISION/PATH` of a repository.
    Raw(RepoId, &'a str),
    /// A revision, in any format: gh changes the format in the URL that it is sent to.
    Archive(RepoId, &'a str),
    /// A path on objects.githubusercontent.com.
    Object(&'a str),
}

impl Grant<'_> {
    pub(crate) fn resource(self) -> String {
        match self {
            Grant::Raw(repo, place) => format!("raw/{repo}/{place}"),
            Grant::Archive(repo, revision) => format!("archive/{repo}/{revision}"),
            Grant::Object(path) => format!("object/{path}"),
        }
    }
}

impl Links<'_> {
    /// `path` is not encoded, and has no leading slash.
    fn on(self, host: &str, path: &str) -> String {
        match self.local {
            Some(origin) => format!("{origin}{MIRROR}{host}/{}", urls::path(path)),
            None => format!("https://{host}/{}", urls::path(path)),
        }
    }

    /// `path` under a repository on github.com.
    pub(crate) fn in_repo(self, repo: RepoId, path: &str) -> String {
        self.on(
            "github.com",
            format!("{}/{path}", self.world.full_name(repo)).trim_end_matches('/'),
        )
    }

    /// The bytes of the file at `REVISION/PATH`.
    pub(crate) fn raw(self, repo: RepoId, place: &str) -> String {
        let path = format!("{}/{place}", self.world.full_name(repo));
        self.signed_if_private(
            repo,
            self.on("raw.githubusercontent.com", &path),
            Grant::Raw(repo, place),
        )
    }

    /// A revision's files. `format` is codeload's word, such as `zip` or `legacy.tar.gz`.
    pub(crate) fn archive(self, repo: RepoId, format: &str, revision: &str) -> String {
        let path = format!("{}/{format}/{revision}", self.world.full_name(repo));
        self.signed_if_private(
            repo,
            self.on("codeload.github.com", &path),
            Grant::Archive(repo, revision),
        )
    }

    /// What a `tarball` or a `zipball` of a revision redirects to; by default, that of the default branch.
    pub(crate) fn legacy_archive(self, repo: RepoId, form: &str, revision: &str) -> Result<String> {
        let Repo { git, settings, .. } = &self.world[repo];
        let revision = if revision.is_empty() { &settings.default_branch } else { revision };
        git.require(revision)?;
        let mut full_names = [branch_ref(revision), tag_ref(revision)].into_iter();
        let full_name = full_names.find(|name| git.target(name).is_some());
        let format = if form == "zipball" { "legacy.zip" } else { "legacy.tar.gz" };
        Ok(self.archive(repo, format, full_name.as_deref().unwrap_or(revision)))
    }

    /// The bytes of a gist's file at `[SHA/]NAME`.
    pub(crate) fn gist_raw(self, gist: &Gist, place: &str) -> String {
        let owner = &self.world[gist.owner].login;
        self.on("gist.githubusercontent.com", &format!("{owner}/{}/raw/{place}", gist.name))
    }

    /// The lasting address of an asset, which redirects to [`Links::asset`].
    pub(crate) fn asset_page(self, asset: &Asset) -> String {
        let release = &self.world[asset.release];
        self.in_repo(release.repo, &format!("releases/download/{}/{}", release.slug(), asset.name))
    }

    /// The bytes of an asset.
    pub(crate) fn asset(self, asset: &Asset) -> String {
        self.object(&format!("release-assets/{}", asset.id))
    }

    /// As on GitHub, a stored object's URL is signed even if the object is public.
    pub(crate) fn object(self, path: &str) -> String {
        self.signed(self.on("objects.githubusercontent.com", path), Grant::Object(path))
    }

    fn signed_if_private(self, repo: RepoId, url: String, grant: Grant) -> String {
        if self.world[repo].settings.private { self.signed(url, grant) } else { url }
    }

    fn signed(self, url: String, grant: Grant) -> String {
        format!("{url}?{SIGNATURE}={}", self.world.sign_link(&grant.resource()))
    }
}
