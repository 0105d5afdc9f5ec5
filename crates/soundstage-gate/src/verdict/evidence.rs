//! All that a verdict rests on, and whose each test is.

use super::tally::Row;
use crate::outcome::{Outcome, Role, Seen, Verdict};
use crate::overlay::{Edit, Overlay, complains_of_absence, mentions};
use crate::plan_ties::PlanTies;
use crate::results::{Red, RedKind, Report};
use crate::settings::Accept;
use crate::sorting::file_name;

#[derive(Debug)]
pub(crate) struct Evidence<'a> {
    /// The runs of the base with the overlay.
    pub(crate) base: &'a [Report],
    pub(crate) head: &'a [Report],
    /// A run of the base as it was.
    pub(crate) original: Option<&'a Report>,
    pub(crate) scope: Scope<'a>,
    pub(crate) plan: Option<&'a PlanTies>,
    /// Where the command ran, if that is a folder of tests.
    pub(crate) test_folder: Option<&'a str>,
    pub(crate) reproductions: &'a [String],
    pub(crate) accept: Accept,
}

/// Which tests are the change's own.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Scope<'a> {
    /// Those in the overlay.
    Change(&'a Overlay),
    /// All: the command is a repro plan's. Only those that [`Evidence::plan`] claims can prove it.
    Plan(&'a Overlay),
    /// The only one, which stands for the command's exit code.
    ExitCode(&'a Overlay),
    /// All, for there is no diff.
    Reports,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Owner {
    /// The change adds or edits it, or the user names it.
    Change,
    /// It is in a file of the overlay, and reads as it did.
    Neighbour,
    /// The change left its file alone.
    Base,
    /// Nothing tells.
    Unknown,
}

impl Evidence<'_> {
    pub(super) fn overlay(&self) -> Option<&Overlay> {
        match self.scope {
            Scope::Change(overlay) | Scope::Plan(overlay) | Scope::ExitCode(overlay) => {
                Some(overlay)
            }
            Scope::Reports => None,
        }
    }

    /// Whether the original base listed its tests. It does not if the command selects a new one.
    pub(super) fn knows_original(&self) -> bool {
        self.original.is_some_and(|run| {
            !run.tests.is_empty() && run.troubles.iter().all(|trouble| trouble.file.is_some())
        })
    }

    pub(super) fn is_named(&self, id: &str) -> bool {
        self.reproductions.iter().any(|text| id.contains(text))
    }

    pub(super) fn owns_file(&self, file: &str) -> bool {
        match self.scope {
            Scope::Change(overlay) => overlay.covers(file),
            _ => true,
        }
    }

    pub(super) fn owner(&self, row: &Row<'_>) -> Owner {
        let Scope::Change(overlay) = self.scope else { return Owner::Change };
        if self.is_named(row.id) {
            return Owner::Change;
        } else if overlay.files.is_empty() {
            return Owner::Base;
        }
        let is_new =
            row.base.results.len().max(row.head.results.len()) > row.original.results.len();
        let knows_original = self.knows_original();
        // A new row of a table in a fixture makes a new test in a file that the change left alone.
        let is_added = knows_original
            && row.original.seen != Seen::Fail
            && row.base.results.len() > row.original.results.len()
            && self.original.is_some_and(|run| run.troubles.is_empty());
        if let Some(path) = row.file {
            return match overlay.files.get(path) {
                Some(file) if file.leaves_alone(row.id) && !(is_new && knows_original) => {
                    Owner::Neighbour
                }
                _ if overlay.covers(path) => Owner::Change,
                _ if is_added && overlay.naming(row.id).next().is_some() => Owner::Change,
                _ => Owner::Base,
            };
        }

        let is_run_directly =
            overlay.files.values().any(|file| file.is_in_command && file.edit == Edit::Added);
        let mut naming = overlay.naming(row.id);
        if !knows_original {
            let is_own = is_run_directly || (!is_positional(row.id) && naming.next().is_some());
            return if is_own { Owner::Change } else { Owner::Unknown };
        } else if is_positional(row.id) {
            // A test that is put in moves all after it, so the number does not say which one is new.
            let is_whole_script = overlay.files.values().any(|file| file.is_in_command);
            return if is_whole_script && row.original.seen == Seen::Pass {
                Owner::Change
            } else {
                Owner::Unknown
            };
        } else if is_added {
            return Owner::Change;
        }
        match naming.find(|file| is_new || file.named_before(row.id)) {
            Some(_) if is_new && row.original.seen == Seen::Fail => Owner::Unknown,
            Some(file) if !file.leaves_alone(row.id) => Owner::Change,
            // Its name may stand on a line of its own, away from the check that was edited.
            Some(_) if row.original.seen != row.base.seen => Owner::Neighbour,
            _ => Owner::Base,
        }
    }

    /// Whether the proof is only by tests that the change is not seen to write. Such a test may be an
    /// old one that was red by chance, or until something warmed up.
    pub(crate) fn needs_another_run(&self, outcome: &Outcome) -> bool {
        let Scope::Change(overlay) = self.scope else { return false };
        let is_written =
            |id: &str| self.is_named(id) || overlay.naming(id).any(|file| !file.leaves_alone(id));
        let mut proofs = outcome.tests.iter().filter(|test| test.role == Role::Proves);
        outcome.verdict == Verdict::Proven && !proofs.any(|test| is_written(&test.id))
    }

    /// Whether a red of this kind on the base can be the proof.
    pub(super) fn counts(&self, kind: RedKind) -> bool {
        match kind {
            RedKind::Build => self.accept.build_error,
            RedKind::Import => self.accept.import_error,
            RedKind::Symbol => self.accept.missing_symbol,
            _ => kind.is_true_red(),
        }
    }

    /// The file whose absence from the base this red complains of, if the gate's sorting caused that.
    pub(super) fn absent_file(&self, red: &Red) -> Option<&str> {
        let text = format!("{}\n{}", red.message, red.detail);
        if !red.kind.is_true_red() || !complains_of_absence(&text) {
            return None;
        }
        let mut absent = self.overlay()?.absent.iter();
        absent.find(|path| mentions(&text, file_name(path))).map(String::as_str)
    }
}

/// Whether the id is no more than a place in the run, as in TAP with no descriptions.
fn is_positional(id: &str) -> bool {
    let rest = id.trim_matches(|letter: char| !letter.is_alphabetic());
    ["", "test", "case", "unnamed"].iter().any(|word| rest.eq_ignore_ascii_case(word))
}
