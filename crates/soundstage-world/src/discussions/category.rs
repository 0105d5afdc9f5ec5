//! The categories that GitHub gives a repository. No API changes them.

use crate::{Actor, Need, Permission, RepoId, Result, Role, World};

/// A category of discussions.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Category {
    /// Its name.
    pub name: &'static str,
    /// Its name in URLs.
    pub slug: &'static str,
    /// What it is for.
    pub description: &'static str,
    /// Its emoji's code, such as `:mega:`.
    pub emoji: &'static str,
    /// Whether a comment can be marked as the answer.
    pub is_answerable: bool,
    /// The least role that starts a discussion in it.
    pub(super) role: Role,
}

const fn category(
    name: &'static str,
    slug: &'static str,
    emoji: &'static str,
    description: &'static str,
) -> Category {
    Category { name, slug, description, emoji, is_answerable: false, role: Role::Read }
}

static CATEGORIES: [Category; 6] = [
    Category {
        role: Role::Maintain,
        ..category("Announcements", "announcements", ":mega:", "Updates from maintainers")
    },
    category("General", "general", ":speech_balloon:", "Chat about anything and everything here"),
    category("Ideas", "ideas", ":bulb:", "Share ideas for new features"),
    category("Polls", "polls", ":ballot_box:", "Take a vote from the community"),
    Category {
        is_answerable: true,
        ..category("Q&A", "q-a", ":pray:", "Ask the community for help")
    },
    category("Show and tell", "show-and-tell", ":raised_hands:", "Show off something you've made"),
];

impl World {
    /// A repository's categories; none while its discussions are switched off.
    pub fn discussion_categories(
        &self,
        actor: &Actor,
        repo: RepoId,
    ) -> Result<&'static [Category]> {
        let repo = self.authorize(actor, repo, Need::read(Permission::Discussions))?;
        Ok(if repo.settings.has_discussions { &CATEGORIES } else { &[] })
    }

    /// Whether the actor may start a discussion in a category.
    pub fn may_post_in(&self, actor: &Actor, repo: RepoId, category: &Category) -> bool {
        self.can(actor, repo, Need::write(category.role, Permission::Discussions))
    }
}
