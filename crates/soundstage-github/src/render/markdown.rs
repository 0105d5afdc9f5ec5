//! The forms of a body that the media types ask for.

use soundstage_world::{Prose, RepoId, markdown_text};

use super::View;
use crate::api::Media;
use crate::json::{Json, NULL, Text};

impl View<'_> {
    /// Adds `body`, or `body_html`, `body_text` or all three if the reader asked for them.
    pub(crate) fn with_body(self, mut json: Json, repo: RepoId, body: Option<&str>) -> Json {
        if !matches!(self.media, Media::Html | Media::Text) {
            match body {
                Some(body) => json.insert("body", &Text([body])),
                None => json.insert("body", &NULL),
            }
        }
        if matches!(self.media, Media::Html | Media::Full) {
            let html =
                |body| self.world.markdown_html(self.actor, body, Prose::Comment(Some(repo)));
            json.insert("body_html", &body.map(html).unwrap_or_default());
        }
        if matches!(self.media, Media::Text | Media::Full) {
            json.insert("body_text", &body.map(markdown_text).unwrap_or_default());
        }
        json
    }
}
