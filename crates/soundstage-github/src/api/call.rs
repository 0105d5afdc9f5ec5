//! What a handler knows of a request.

use std::sync::Arc;

use soundstage_world::{AccountId, Actor, Id, RepoId, World};

use super::input::Input;
use super::query::Query;
use super::rate::Meter;
use super::{ApiError, Media};
use crate::render::View;
use crate::webhooks::Outbox;

pub(crate) struct Call<'a> {
    pub(crate) actor: &'a Actor,
    /// What API URLs start with: the base that the request came by.
    pub(crate) base: &'a str,
    /// What follows the base, still percent-encoded.
    pub(crate) path: &'a str,
    pub(super) params: Vec<(&'static str, String)>,
    pub(crate) query: Query,
    pub(crate) body: &'a Input,
    pub(crate) media: Media,
    pub(super) headers: &'a http::HeaderMap,
    pub(crate) meter: &'a Meter,
    pub(crate) outbox: &'a Arc<Outbox>,
}

impl Call<'_> {
    /// A parameter of the path, decoded, by its name in GitHub's template.
    ///
    /// # Panics
    /// If the template has no such parameter, which is a mistake in the handler.
    pub(crate) fn param(&self, name: &str) -> &str {
        self.optional_param(name).unwrap_or_else(|| panic!("{} has no parameter {name}", self.path))
    }

    /// For a handler that serves several templates.
    pub(crate) fn optional_param(&self, name: &str) -> Option<&str> {
        self.params.iter().find(|(key, _)| *key == name).map(|(_, value)| value.as_str())
    }

    /// A header of the request, if it is text.
    pub(crate) fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    /// A numeric parameter of the path. Anything else is not found.
    pub(crate) fn number(&self, name: &str) -> Result<u64, ApiError> {
        self.param(name).parse().map_err(|_| ApiError::not_found())
    }

    /// A parameter of the path that is an id, though perhaps of nothing.
    pub(crate) fn id<I: Id>(&self, name: &str) -> Result<I, ApiError> {
        self.number(name).map(I::new)
    }

    /// The repository in the path, by name or by id, if the caller can see it. A former name redirects.
    pub(crate) fn repo(&self, world: &World) -> Result<RepoId, ApiError> {
        let repo = match self
            .optional_param("repository_id")
            .filter(|_| self.path.starts_with("/repositories/"))
        {
            Some(_) => world.repo_by_id(self.actor, self.id("repository_id")?),
            None => world.repo(self.actor, self.param("owner"), self.param("repo")),
        };
        let id = repo?.id;
        let Some(named) = self.path.strip_prefix("/repos/") else { return Ok(id) };
        let name = format!("{}/{}", self.param("owner"), self.param("repo"));
        if name.eq_ignore_ascii_case(&world.full_name(id)) {
            return Ok(id);
        }
        let mut url = format!("{}/repositories/{id}", self.base);
        url.extend(named.split('/').skip(2).flat_map(|segment| ["/", segment]));
        if !self.query.0.is_empty() {
            url.push('?');
            url += &form_urlencoded::Serializer::new(String::new())
                .extend_pairs(&self.query.0)
                .finish();
        }
        Err(ApiError::Moved(url))
    }

    /// The organisation in the path.
    pub(crate) fn org(&self, world: &World) -> Result<AccountId, ApiError> {
        Ok(world.organization(self.param("org"))?.id)
    }

    /// The account that the path's `username` names.
    pub(crate) fn username(&self, world: &World) -> Result<AccountId, ApiError> {
        Ok(world.account(self.param("username"))?.id)
    }

    /// Renders the world for this caller.
    pub(crate) fn view<'a>(&'a self, world: &'a World) -> View<'a> {
        View { world, api: self.base, actor: self.actor, media: self.media }
    }
}
