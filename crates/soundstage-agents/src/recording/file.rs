//! Where a recording is kept, and how it gets there.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use soundstage_core::failure::Failure;
use soundstage_core::variables::Variables;

use crate::files;

/// The most characters of a row's values that a name shows.
const SHOWN: usize = 40;

/// The recording of one case: `NAME.DRIVER.recording.yaml` beside the scenario, with a matrix `row` after the driver.
pub fn recording_file(scenario: &Path, row: &Variables, driver: &str) -> PathBuf {
    let stem = scenario.file_stem().unwrap_or_default().to_string_lossy();
    let stem = stem.strip_suffix(".scenario").unwrap_or(&stem);
    let row = if row.is_empty() { String::new() } else { format!(".{}", label(row)) };
    scenario.with_file_name(format!("{stem}.{driver}{row}.recording.yaml"))
}

/// The values for people to read, and a hash that tells apart rows which read alike.
/// Stored files go by it, so it must never change.
fn label(row: &Variables) -> String {
    let mut pairs: Vec<_> = row.texts().collect();
    pairs.sort();
    let bytes = pairs.iter().flat_map(|(name, value)| format!("{name}={value}\0").into_bytes());
    // FNV-1a.
    let hash = bytes
        .fold(0x811c_9dc5_u32, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193));
    let words =
        pairs.iter().flat_map(|(_, value)| value.split(|c: char| !c.is_ascii_alphanumeric()));
    let mut words = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-");
    words.truncate(SHOWN);
    let words = words.trim_end_matches('-').to_ascii_lowercase();
    format!("{words}-{hash:08x}").trim_start_matches('-').to_owned()
}

/// Puts the whole text in place, or leaves what was there.
pub(super) fn replace(file: &Path, text: &str) -> Result<(), Failure> {
    let draft = file.with_file_name(format!(".recording-{:016x}", fastrand::u64(..)));
    let written = File::create_new(&draft).and_then(|mut open| {
        open.write_all(text.as_bytes())?;
        open.sync_all()?;
        fs::rename(&draft, file)
    });
    written.map_err(|error| {
        drop(fs::remove_file(&draft));
        files::cannot("write", &files::shown(file), &error)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn name(row: &[(&str, &str)]) -> String {
        let row = row.iter().copied().collect();
        recording_file(Path::new("e2e/fix.scenario.yaml"), &row, "codex").display().to_string()
    }

    #[test]
    fn names_are_fixed_and_tell_rows_apart() {
        assert_eq!(name(&[]), "e2e/fix.codex.recording.yaml");
        assert_eq!(
            name(&[("OS", "Linux"), ("N", "2")]),
            "e2e/fix.codex.2-linux-0e2e308d.recording.yaml"
        );
        assert_eq!(name(&[("N", "2"), ("OS", "Linux")]), name(&[("OS", "Linux"), ("N", "2")]));
        assert_ne!(name(&[("P", "../a")]), name(&[("P", "a")]));
    }
}
