//! GitHub's media types, by which a client asks for another form of a resource.

use http::HeaderMap;
use http::header::ACCEPT;

/// The form named in `Accept`, as in `application/vnd.github.v3.diff` or `application/vnd.github.raw+json`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Media {
    Json,
    Raw,
    Object,
    Html,
    Text,
    Full,
    Diff,
    Patch,
    Repository,
    Sha,
    Star,
    TextMatch,
}

impl Media {
    pub(crate) fn accepted(headers: &HeaderMap) -> Media {
        let types = headers
            .get_all(ACCEPT)
            .iter()
            .filter_map(|value| value.to_str().ok())
            .flat_map(|it| it.split(','));
        let mut words = types
            .filter_map(|it| it.trim().strip_prefix("application/vnd.github"))
            .flat_map(|it| it.split(['.', '+', ';']));
        words.find_map(Media::named).unwrap_or(Media::Json)
    }

    fn named(word: &str) -> Option<Media> {
        let all = [
            Media::Raw,
            Media::Object,
            Media::Html,
            Media::Text,
            Media::Full,
            Media::Diff,
            Media::Patch,
            Media::Repository,
            Media::Sha,
            Media::Star,
            Media::TextMatch,
        ];
        all.into_iter().find(|media| media.name() == word)
    }

    pub(super) fn name(self) -> &'static str {
        match self {
            Media::Json => "json",
            Media::Raw => "raw",
            Media::Object => "object",
            Media::Html => "html",
            Media::Text => "text",
            Media::Full => "full",
            Media::Diff => "diff",
            Media::Patch => "patch",
            Media::Repository => "repository",
            Media::Sha => "sha",
            Media::Star => "star",
            Media::TextMatch => "text-match",
        }
    }
}
