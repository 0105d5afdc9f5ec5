//! The files of a change, and the commit that lays its tests over the base.

use std::collections::HashSet;
use std::path::Path;

use soundstage_core::problem::Problem;

use crate::fix::{Fix, FixFile};
use crate::git::{Difference, Entry, Oid, Repository, Span};
use crate::outcome::{ChangedFile, Taken};
use crate::overlay::{Edit, LaidFile, Overlay};
use crate::scratch::Scratch;
use crate::sorting::{Sorter, file_name};
use crate::splice::splice;
use crate::test_modules;

/// The paths that a change adds or edits, from the repository's root. A file that only moved to
/// another folder is neither. With no `head`, the head is the working tree.
pub fn changed_files(
    folder: &Path,
    base: &str,
    head: Option<&str>,
) -> Result<Vec<String>, Problem> {
    let scratch = Scratch::new()?;
    let repository = Repository::open(folder, &scratch.join("store"))?;
    let span = repository.span(base, head)?;
    let differences = repository.differences(&span.base, &span.head)?;
    let removed: HashSet<(&str, &Oid)> = differences
        .iter()
        .filter(|file| file.after.is_none())
        .filter_map(|file| Some((file_name(&file.path), &file.before.as_ref()?.id)))
        .collect();
    let is_written = |file: &&Difference| match (&file.before, &file.after) {
        (_, None) => false,
        (None, Some(after)) => !removed.contains(&(file_name(&file.path), &after.id)),
        (Some(before), Some(after)) => before.id != after.id,
    };
    Ok(differences.iter().filter(is_written).map(|file| file.path.clone()).collect())
}

#[derive(Debug)]
pub(crate) struct Change {
    pub(crate) files: Vec<ChangedFile>,
    pub(crate) overlay: Overlay,
    pub(crate) fix: Fix,
    /// The base with the overlay.
    pub(crate) overlaid: Oid,
}

impl Change {
    pub(crate) fn sort(
        repository: &Repository,
        span: &Span,
        sorter: &Sorter<'_>,
    ) -> Result<Self, Problem> {
        let differences = repository.differences(&span.base, &span.head)?;
        let mut wanted: Vec<Taken> = differences.iter().map(|file| wanted(file, sorter)).collect();
        let rust = differences.iter().zip(&wanted).filter(|(_, taken)| **taken == Taken::Spliced);
        let rust: Vec<_> = rust.map(|(file, _)| file.path.as_str()).collect();
        let only_tests =
            test_modules::among(&rust, |paths| repository.texts_at(&span.head, paths))?;
        for (file, taken) in differences.iter().zip(&mut wanted) {
            if only_tests.contains(file.path.as_str()) {
                *taken = Taken::Whole;
            }
        }
        let to_read = differences
            .iter()
            .zip(&wanted)
            .filter(|(file, taken)| **taken != Taken::No || Fix::reads(&file.path));
        let texts = repository
            .texts(to_read.flat_map(|(file, _)| file.before.iter().chain(&file.after)))?;
        let text = |entry: &Option<Entry>| Some(texts.get(&entry.as_ref()?.id)?.as_str());

        let (mut files, mut entries, mut overlay) = (Vec::new(), Vec::new(), Overlay::default());
        let mut fix = Fix::default();
        for (file, wanted) in differences.iter().zip(wanted) {
            let (before, after) = (text(&file.before), text(&file.after));
            let is_readable = before.is_some() == file.before.is_some();
            let spliced = after
                .filter(|_| wanted == Taken::Spliced && is_readable)
                .and_then(|after| splice(before, after));
            let (taken, entry) = match (wanted, &spliced, &file.after) {
                (Taken::Whole, ..) => (Taken::Whole, file.after.clone()),
                (_, Some(source), Some(entry)) => {
                    let id = repository.store_text(source)?;
                    (Taken::Spliced, Some(Entry { id, ..entry.clone() }))
                }
                _ => (Taken::No, None),
            };
            let edit = match (&file.before, &file.after) {
                (None, _) => Edit::Added,
                (_, None) => Edit::Deleted,
                _ => Edit::Edited,
            };
            let is_absent =
                matches!((taken, edit), (Taken::No, Edit::Added) | (Taken::Whole, Edit::Deleted));
            if is_absent && sorter.told(&file.path).is_none() {
                overlay.absent.push(file.path.clone());
            }
            let holds_fix = taken == Taken::No || entry != file.after;
            overlay.leaves_a_fix |= holds_fix;
            if holds_fix {
                fix.0.push(FixFile {
                    path: file.path.clone(),
                    is_added: edit == Edit::Added,
                    before: before.unwrap_or_default().to_owned(),
                    after: after.unwrap_or_default().to_owned(),
                });
            }
            if taken != Taken::No {
                let laid = LaidFile {
                    edit,
                    before: before.unwrap_or_default().to_owned(),
                    after: spliced.as_deref().or(after).unwrap_or_default().to_owned(),
                    is_in_command: sorter.is_in_command(&file.path),
                };
                overlay.files.insert(file.path.clone(), laid);
                entries.push((file.raw_path.as_slice(), entry));
            }
            files.push(ChangedFile { path: file.path.clone(), taken, holds_fix });
        }
        Ok(Self { files, overlay, fix, overlaid: repository.amend(&span.base, &entries)? })
    }
}

/// What the base should get, going by the file's name alone.
fn wanted(file: &Difference, sorter: &Sorter<'_>) -> Taken {
    match sorter.told(&file.path) {
        Some(true) => Taken::Whole,
        Some(false) => Taken::No,
        None if sorter.guess(&file.path, file.before.is_none()) => Taken::Whole,
        None if file.path.ends_with(".rs") => Taken::Spliced,
        None => Taken::No,
    }
}
