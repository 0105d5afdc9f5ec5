//! Reactions.

use soundstage_world::{Emoji, Reactable, Reaction};

use super::View;
use crate::json::{Json, Text, object};
use crate::node_id::node_id;

impl View<'_> {
    pub(crate) fn reaction(self, reaction: &Reaction) -> Json {
        object! {
            "id": reaction.id,
            "node_id": node_id("REA", reaction.id),
            "user": self.user(reaction.user),
            "content": reaction.emoji.name(),
            "created_at": reaction.created_at,
        }
    }

    /// The `reactions` member of the thing at `subject_url`.
    pub(crate) fn reaction_rollup(self, subject: Reactable, subject_url: &str) -> Json {
        let reactions = || self.world.reactions(subject);
        let mut json = object! { "url": Text([subject_url, "/reactions"]), "total_count": reactions().count() };
        for emoji in Emoji::ALL {
            json.insert(emoji.name(), &reactions().filter(|it| it.emoji == emoji).count());
        }
        json
    }
}
