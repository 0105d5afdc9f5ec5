//! What a check run shows: its text, annotations, images and buttons, with GitHub's limits on each.

use serde::{Deserialize, Serialize};

use crate::{Error, Result};

const MAX_TEXT: usize = 65_535;

/// A check run's report.
#[derive(Debug, Clone, Default, Deserialize)]
pub struct CheckOutput {
    /// Its heading. A run that has a report has one.
    pub title: Option<String>,
    /// Its first part, in Markdown.
    pub summary: String,
    /// The rest.
    pub text: Option<String>,
    /// Notes on lines of files. An update adds to them.
    #[serde(default)]
    pub annotations: Vec<Annotation>,
    /// Pictures, which only GitHub's pages show.
    #[serde(default)]
    pub images: Vec<CheckImage>,
}

/// A note on some lines of a file.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Annotation {
    /// The file.
    pub path: String,
    /// The first line.
    pub start_line: u32,
    /// The last line.
    pub end_line: u32,
    /// The first column, in a note on one line.
    pub start_column: Option<u32>,
    /// The last column.
    pub end_column: Option<u32>,
    /// How bad it is.
    pub annotation_level: AnnotationLevel,
    /// The note.
    pub message: String,
    /// Its heading.
    pub title: Option<String>,
    /// More about it.
    pub raw_details: Option<String>,
}

/// How bad an annotation is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum AnnotationLevel {
    /// Worth knowing.
    Notice,
    /// Worth mending.
    Warning,
    /// Wrong.
    Failure,
}

/// A picture in a report.
#[derive(Debug, Clone, Deserialize)]
pub struct CheckImage {
    /// The text that stands for it.
    pub alt: String,
    /// Where it is.
    pub image_url: String,
    /// The line under it.
    pub caption: Option<String>,
}

/// A button on a check run's page.
#[derive(Debug, Clone, Deserialize)]
pub struct CheckAction {
    /// Its text.
    pub label: String,
    /// What it does.
    pub description: String,
    /// What the App is told when it is pressed.
    pub identifier: String,
}

impl CheckOutput {
    pub(super) fn check(&self) -> Result<()> {
        at_most(self.annotations.len(), 50)?;
        fits(&self.summary, MAX_TEXT)?;
        fits(self.text.as_deref().unwrap_or_default(), MAX_TEXT)?;
        self.annotations.iter().try_for_each(Annotation::check)
    }

    /// Takes over what `update` gives, and adds its annotations.
    pub(super) fn absorb(&mut self, update: Self) {
        self.title = update.title.or(self.title.take());
        self.summary = update.summary;
        self.text = update.text.or(self.text.take());
        self.annotations.extend(update.annotations);
        if !update.images.is_empty() {
            self.images = update.images;
        }
    }
}

impl Annotation {
    fn check(&self) -> Result<()> {
        let has_columns = self.start_column.or(self.end_column).is_some();
        let is_valid = self.start_line <= self.end_line
            && (!has_columns || self.start_line == self.end_line)
            && !self.path.is_empty()
            && !self.message.is_empty()
            && self.title.as_ref().is_none_or(|title| title.chars().count() <= 255)
            && self.raw_details.iter().chain([&self.message]).all(|text| text.len() <= 1 << 16);
        let invalid = || Error::field("CheckRun", "annotations", crate::FieldCode::Invalid);
        is_valid.then_some(()).ok_or_else(invalid)
    }
}

pub(super) fn check_actions(actions: &[CheckAction]) -> Result<()> {
    at_most(actions.len(), 3)?;
    actions.iter().try_for_each(|action| {
        fits(&action.label, 20).and(fits(&action.description, 40)).and(fits(&action.identifier, 20))
    })
}

pub(super) fn malformed(detail: &str) -> Error {
    Error::unprocessable(format!("Invalid request.\n\n{detail}"))
}

fn at_most(count: usize, limit: usize) -> Result<()> {
    let complaint = || format!("No more than {limit} items are allowed; {count} were supplied.");
    if count > limit { Err(malformed(&complaint())) } else { Ok(()) }
}

fn fits(text: &str, limit: usize) -> Result<()> {
    let count = text.chars().count();
    let complaint = || format!("Only {limit} characters are allowed; {count} were supplied.");
    if count > limit { Err(malformed(&complaint())) } else { Ok(()) }
}
