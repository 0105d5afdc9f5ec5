//! What every renderer needs.

use soundstage_world::{Actor, RepoId, World};

use crate::api::Media;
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

impl View<'_> {
    /// A repository's URL in the API, and that of its page.
    pub(crate) fn repo_urls(self, repo: RepoId) -> (String, String) {
        let name = self.world.full_name(repo);
        (format!("{}/repos/{name}", self.api), format!("{WEB}/{name}"))
    }
}
