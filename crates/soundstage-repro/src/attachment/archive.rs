//! Tells an archive's format from its bytes, and walks its entries.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, BufReader, Read, Seek};
use std::path::Path;
use std::sync::atomic::AtomicBool;

use flate2::read::MultiGzDecoder;
use soundstage_core::problem::Problem;
use tar::EntryType;
use zip::ZipArchive;

use super::download::download;
use super::staging::{Kind, Staging, Unpacked};

const MEBIBYTE: u64 = 1 << 20;
/// Room in a tar stream for an entry's header, long name and padding.
const TAR_OVERHEAD: u64 = 4096;

/// What an archive may hold.
#[derive(Debug, Clone, Copy)]
pub struct Limits {
    /// Of the archive, and of all that it unpacks to.
    pub bytes: u64,
    /// Files and folders.
    pub files: usize,
    /// Leave links out, instead of refusing the archive.
    pub skip_links: bool,
}

/// An archive that is on this machine, and not yet unpacked.
#[derive(Debug)]
pub struct Attachment {
    file: File,
    limits: Limits,
}

impl Attachment {
    /// Downloads a link, or opens a file.
    pub fn fetch(source: &str, limits: Limits) -> Result<Self, Problem> {
        let scheme = source.split_once("://").map(|(scheme, _)| scheme.to_lowercase());
        let file = match scheme.as_deref() {
            Some("http" | "https") => download(source, limits.bytes)?,
            Some(other) => {
                return Err(Problem::new(format!(
                    "cannot fetch a link that starts with {other}://"
                ))
                .hint("give an https link, or a file's path"));
            }
            None => open(Path::new(source), limits.bytes)?,
        };
        Ok(Self { file, limits })
    }

    /// Unpacks all of it or none of it, and replaces nothing that `into` holds.
    pub fn unpack(mut self, into: &Path, stop: &AtomicBool) -> Result<Unpacked, Problem> {
        let mut start = Vec::new();
        self.file
            .rewind()
            .and_then(|()| (&self.file).take(512).read_to_end(&mut start))
            .and_then(|_| self.file.rewind())
            .map_err(damaged)?;
        let reader = BufReader::new(self.file);
        let mut staging = Staging::new(into, self.limits, stop)?;
        match start.as_slice() {
            [b'P', b'K', 3 | 5 | 7, ..] => unzip(reader, &mut staging)?,
            [0x1f, 0x8b, ..] => untar(MultiGzDecoder::new(reader), self.limits, &mut staging)?,
            _ if start.get(257..262) == Some(b"ustar") => untar(reader, self.limits, &mut staging)?,
            _ => return Err(no_archive(&start)),
        }
        staging.finish()
    }
}

fn open(path: &Path, most_bytes: u64) -> Result<File, Problem> {
    let unreadable = |error| Problem::new(format!("cannot read {}: {error}", path.display()));
    let found = path.metadata().map_err(unreadable)?;
    if !found.is_file() {
        return Err(Problem::new(format!("{} is not a file", path.display())));
    }
    if found.len() > most_bytes {
        return Err(too_large(most_bytes));
    }
    File::open(path).map_err(unreadable)
}

fn unzip(reader: impl Read + Seek, staging: &mut Staging<'_>) -> Result<(), Problem> {
    let mut archive = ZipArchive::new(reader).map_err(damaged)?;
    if archive.has_duplicate_names() {
        return Err(Problem::new("the archive holds a name twice"));
    }
    for index in 0..archive.len() {
        let mut entry = archive.by_index(index).map_err(damaged)?;
        let name = entry.name().map_err(damaged)?.into_owned();
        let kind = if entry.is_symlink() {
            Kind::Link
        } else if entry.is_dir() {
            Kind::Folder
        } else {
            Kind::File(entry.size())
        };
        staging.add(&name, kind, &mut entry)?;
    }
    Ok(())
}

fn untar(reader: impl Read, limits: Limits, staging: &mut Staging<'_>) -> Result<(), Problem> {
    // The library reads long names whole, and reads past what is left out, so the stream itself is capped too.
    let overhead = TAR_OVERHEAD.saturating_mul(limits.files as u64).saturating_add(MEBIBYTE);
    let mut stream = reader.take(limits.bytes.saturating_add(overhead));
    let walked = walk_tar(&mut stream, staging)
        // gzip's checksum comes last.
        .and_then(|()| io::copy(&mut stream, &mut io::sink()).map(drop).map_err(damaged));
    if stream.limit() == 0 { Err(too_large(limits.bytes)) } else { walked }
}

fn walk_tar(stream: impl Read, staging: &mut Staging<'_>) -> Result<(), Problem> {
    for entry in tar::Archive::new(stream).entries().map_err(damaged)? {
        let mut entry = entry.map_err(damaged)?;
        let name = String::from_utf8_lossy(&entry.path_bytes()).into_owned();
        let kind = match entry.header().entry_type() {
            EntryType::XGlobalHeader => continue,
            EntryType::Directory => Kind::Folder,
            EntryType::Regular | EntryType::Continuous | EntryType::GNUSparse => {
                Kind::File(entry.size())
            }
            EntryType::Symlink | EntryType::Link => Kind::Link,
            _ => Kind::Special,
        };
        staging.add(&name, kind, &mut entry)?;
    }
    Ok(())
}

fn no_archive(start: &[u8]) -> Problem {
    let text = String::from_utf8_lossy(start).to_lowercase();
    if text.contains("<!doctype html") || text.contains("<html") {
        Problem::new("this is a web page, not an archive").hint(
            "the link may have expired or need a sign-in; use the link to the file itself, as the issue's Markdown has it",
        )
    } else {
        Problem::new("this is not a zip, tar or tar.gz archive")
    }
}

pub(super) fn damaged(error: impl Display) -> Problem {
    Problem::new(format!("cannot read the archive: {error}"))
        .hint("ask the reporter for a plain zip or tar.gz, without a password")
}

pub(super) fn too_large(most_bytes: u64) -> Problem {
    let most = most_bytes.div_ceil(MEBIBYTE);
    Problem::new(format!("the archive, or what it unpacks to, is larger than {most} MiB"))
        .hint("ask the reporter to leave out dependencies and build output, or raise --max-size")
}
