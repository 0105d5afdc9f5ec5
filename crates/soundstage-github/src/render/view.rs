//! What every renderer needs.

use soundstage_world::{Actor, RepoId, World};

use crate::api::Media;
use crate::links::Links;
use crate::urls::WEB;

/// The world as one reader is shown it. A view checks no permission: the handler has done so.
#[derive(Clone, Copy)]
pub(crate) struct View<'a> {
    pub(crate) world: &'a World,
    /// What API URLs start with.
    pub(crate) api: &'a str,
    pub(crate) actor: &'a Actor,
    /// The form in which the reader wants bodies.
    pub(crate) media: Media,
}

impl<'a> View<'a> {
    /// Makes the URLs of downloads, on the server's own address for a reader who came by that.
    pub(crate) fn links(self) -> Links<'a> {
        let origin = self.api.trim_end_matches("/api/v3");
        Links {
            world: self.world,
            local: Some(origin).filter(|it| !it.ends_with("//api.github.com")),
        }
    }

    /// A repository's URL in the API, and that of its page.
    pub(crate) fn repo_urls(self, repo: RepoId) -> (String, String) {
        let name = self.world.full_name(repo);
        ([self.api, "/repos/", &name].concat(), [WEB, "/", &name].concat())
    }
}
