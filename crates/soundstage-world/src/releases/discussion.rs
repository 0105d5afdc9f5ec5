//! The discussion that announces a release.

use crate::{Actor, Category, Error, Release, ReleaseFields, Result, World};

/// How much of the notes is quoted, which leaves room for the link under a discussion's limit.
const MAX_QUOTED: usize = 65_000;

impl World {
    /// The category in which a release awaits its discussion, once `fields` are applied.
    pub(super) fn release_category(
        &self,
        actor: &Actor,
        release: &Release,
        fields: &ReleaseFields,
    ) -> Result<Option<&'static Category>> {
        let asked = fields.discussion_category.as_deref().filter(|name| !name.is_empty());
        let name = asked.or(release.category.map(|category| category.name));
        let Some(name) = name.filter(|_| release.discussion.is_none()) else { return Ok(None) };
        let mut categories = self.discussion_categories(actor, release.repo)?.iter();
        let category = categories.find(|category| category.name.eq_ignore_ascii_case(name));
        let message =
            "Discussion could not be created. Make sure you passed a valid category name.";
        match category {
            Some(category) if self.may_post_in(actor, release.repo, category) => Ok(Some(category)),
            _ => Err(Error::Missing(message.into())),
        }
    }

    /// Starts the discussion that a published release awaits.
    pub(super) fn attach_discussion(&mut self, actor: &Actor, release: &mut Release) -> Result<()> {
        let is_published = !release.is_draft();
        let Some(category) = release.category.take_if(|_| is_published) else { return Ok(()) };
        let Release { repo, tag, name, body, .. } = &*release;
        let title = name.as_ref().filter(|name| !name.trim().is_empty()).unwrap_or(tag);
        let notes: String = body.iter().flat_map(|body| body.chars()).take(MAX_QUOTED).collect();
        let url = format!("https://github.com/{}/releases/tag/{tag}", self.full_name(*repo));
        let text = format!("{notes}\n\nThis discussion was created from the release <{url}>.");
        release.discussion =
            Some(self.create_discussion(actor, *repo, category, title, text.trim_start())?);
        Ok(())
    }
}
