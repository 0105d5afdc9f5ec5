//! Copies a case's evidence to the output folder, with secrets masked.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use soundstage_core::mask::Masker;
use soundstage_report::OutDir;

use super::masked_json;

/// Of a log longer than twice this, only this much of each end is filed.
const LOG_END: u64 = 8 << 20;

const FOR_THE_REPORT: [&str; 2] = ["timeline.jsonl", "ending.json"];

/// Returns the attempt's folder within the output folder, if there was anything to file.
pub(super) fn file(
    from: &Path,
    out: &OutDir,
    place: impl FnOnce() -> io::Result<PathBuf>,
    masker: &Masker,
) -> io::Result<Option<PathBuf>> {
    let mut files = Vec::new();
    list(from, Path::new(""), &mut files)?;
    if files.is_empty() {
        return Ok(None);
    }
    let folder = place()?;
    for name in files {
        let source = from.join(&name);
        out.write_new(&folder.join(&name), |to| {
            // A program may have left anything under such a name.
            if is_data(&name) && !masker.is_empty() && masked_json::is_json(&source)? {
                let has_fixed_shape = FOR_THE_REPORT.iter().any(|it| name == Path::new(it));
                masked_json::copy(&source, to, masker, has_fixed_shape)
            } else {
                copy(&source, to, masker)
            }
        })?;
    }
    Ok(Some(folder))
}

/// The audit trail is filed even when it is empty, as that says something. An empty log does not.
fn list(root: &Path, folder: &Path, files: &mut Vec<PathBuf>) -> io::Result<()> {
    for entry in fs::read_dir(root.join(folder))? {
        let entry = entry?;
        let (name, facts) = (folder.join(entry.file_name()), entry.metadata()?);
        if facts.is_dir() {
            list(root, &name, files)?;
        } else if facts.is_file() && (facts.len() > 0 || is_data(&name)) {
            files.push(name);
        }
    }
    Ok(())
}

fn is_data(file: &Path) -> bool {
    file.extension().is_some_and(|extension| extension == "json" || extension == "jsonl")
}

fn copy(from: &Path, to: &mut File, masker: &Masker) -> io::Result<()> {
    let mut source = BufReader::new(File::open(from)?);
    let length = source.get_ref().metadata()?.len();
    let mut start = "";
    if length > 2 * LOG_END && !is_data(from) {
        // What is still pending at the cut may be half a secret, and so may the rest of the line after it.
        copy_masked((&mut source).take(LOG_END), to, masker)?;
        source.seek(SeekFrom::Start(length - LOG_END))?;
        if (&mut source).take(64 << 10).skip_until(b'\n')? == 64 << 10 {
            start = "…";
        }
        writeln!(to, "\n[about {} bytes left out]", length - 2 * LOG_END)?;
    }
    let mut pending = copy_masked(start.as_bytes().chain(source), to, masker)?;
    to.write_all(&masker.drain(&mut pending, true))
}

/// Returns the last bytes, which may be the start of a secret.
fn copy_masked(mut source: impl Read, to: &mut File, masker: &Masker) -> io::Result<Vec<u8>> {
    let mut pending = Vec::new();
    while (&mut source).take(64 << 10).read_to_end(&mut pending)? > 0 {
        to.write_all(&masker.drain(&mut pending, false))?;
    }
    Ok(pending)
}
