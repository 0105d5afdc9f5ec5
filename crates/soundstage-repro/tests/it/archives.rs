use std::fs;
use std::io::{Cursor, Write};
use std::path::Path;
use std::sync::atomic::AtomicBool;

use flate2::write::GzEncoder;
use soundstage_repro::{Attachment, Limits, Unpacked};
use tar::EntryType;
use tempfile::TempDir;
use zip::write::SimpleFileOptions;

const LIMITS: Limits = Limits { bytes: 1 << 20, files: 20, skip_links: false };

type Entry<'a> = (&'a str, EntryType, &'a str);

fn file<'a>(name: &'a str, text: &'a str) -> Entry<'a> {
    (name, EntryType::Regular, text)
}

fn tar(entries: &[Entry<'_>]) -> Vec<u8> {
    let mut builder = tar::Builder::new(Vec::new());
    for (name, kind, text) in entries {
        let mut header = tar::Header::new_gnu();
        // The builder's own setter refuses the names that these tests are about.
        header.as_old_mut().name[..name.len()].copy_from_slice(name.as_bytes());
        header.set_entry_type(*kind);
        header.set_mode(0o4755);
        header.set_size(text.len() as u64);
        header.set_cksum();
        builder.append(&header, text.as_bytes()).expect("an entry");
    }
    builder.into_inner().expect("a tar")
}

fn tar_gz(entries: &[Entry<'_>]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(&tar(entries)).expect("compressed");
    encoder.finish().expect("a tar.gz")
}

fn zip(entries: &[Entry<'_>]) -> Vec<u8> {
    let mut writer = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let options = SimpleFileOptions::default().unix_permissions(0o755);
    for (name, kind, text) in entries {
        match kind {
            EntryType::Directory => writer.add_directory(*name, options).expect("a folder"),
            EntryType::Symlink => writer.add_symlink(name, "elsewhere", options).expect("a link"),
            _ => {
                writer.start_file(name, options).expect("a file");
                writer.write_all(text.as_bytes()).expect("its text");
            }
        }
    }
    writer.finish().expect("a zip").into_inner()
}

fn every_format(entries: &[Entry<'_>]) -> [Vec<u8>; 3] {
    [zip(entries), tar(entries), tar_gz(entries)]
}

fn unpack(root: &Path, archive: &[u8], limits: Limits, stop: bool) -> Result<Unpacked, String> {
    let source = root.join("archive");
    fs::write(&source, archive).expect("the archive");
    Attachment::fetch(source.to_str().expect("a plain path"), limits)
        .and_then(|attachment| attachment.unpack(&root.join("new/into"), &AtomicBool::new(stop)))
        .map_err(|problem| problem.to_string())
}

#[track_caller]
fn refused(archive: &[u8], because: &str) {
    let root = TempDir::new().expect("a folder");
    let problem = unpack(root.path(), archive, LIMITS, false).expect_err(because);
    assert!(problem.contains(because), "{problem}");
    assert_eq!(fs::read_dir(root.path()).expect("the folder").count(), 1, "something was left");
}

#[test]
fn every_format_unpacks_to_plain_files_without_git() {
    for archive in every_format(&[
        ("app/", EntryType::Directory, ""),
        file("./app/café.sh", "echo"),
        file("app\\src\\a.txt", "a"),
        file("app/.git/config", "[core]"),
    ]) {
        let root = TempDir::new().unwrap();
        let unpacked = unpack(root.path(), &archive, LIMITS, false).unwrap();
        assert_eq!(unpacked, Unpacked { files: 2, bytes: 5, links: 0, git: true });
        let into = root.path().join("new/into");
        assert_eq!(fs::read_to_string(into.join("app/src/a.txt")).unwrap(), "a");
        assert_eq!(fs::read_dir(&into).unwrap().count(), 1);
        assert!(!into.join("app/.git").exists());
        #[cfg(unix)]
        {
            use std::os::unix::fs::MetadataExt;
            assert_eq!(into.join("app/café.sh").metadata().unwrap().mode() & 0o7111, 0);
        }
    }
}

#[test]
fn a_name_that_leads_outside_refuses_the_whole_archive() {
    let outside = TempDir::new().unwrap();
    let absolute = outside.path().join("x");
    for name in ["../x", "a/../../x", "..\\x", absolute.to_str().unwrap(), "C:\\x"] {
        for archive in every_format(&[file("fine", "1"), file(name, "2")]) {
            refused(&archive, "outside the folder");
        }
    }
    assert!(!absolute.exists());
}

#[test]
fn links_and_devices_are_refused() {
    let entries = [("link", EntryType::Symlink, ""), file("link/x", "1")];
    for archive in every_format(&entries) {
        refused(&archive, "`link` is a link");
        let root = TempDir::new().unwrap();
        let skipping = Limits { skip_links: true, ..LIMITS };
        assert_eq!(unpack(root.path(), &archive, skipping, false).unwrap().links, 1);
        assert!(root.path().join("new/into/link").symlink_metadata().unwrap().is_dir());
    }
    refused(&tar(&[("hard", EntryType::Link, "")]), "is a link");
    refused(&tar(&[("pipe", EntryType::Fifo, "")]), "neither a file nor a folder");
}

#[test]
fn size_and_count_are_capped() {
    let half = "0".repeat(600_000);
    for archive in every_format(&[file("a", &half), file("b", &half)]) {
        refused(&archive, "larger than 1 MiB");
    }
    refused(&tar_gz(&[file(".git/pack", &half.repeat(4)), file("a", "")]), "larger than 1 MiB");
    let names: Vec<String> = (0..21).map(|number| number.to_string()).collect();
    for archive in every_format(&names.iter().map(|name| file(name, "")).collect::<Vec<_>>()) {
        refused(&archive, "more than 20 files");
    }
    refused(&zip(&[file(&names.join("/"), "")]), "more than 20 files");
}

#[test]
fn what_is_no_whole_archive_is_explained() {
    for archive in every_format(&[file("a", &"text ".repeat(2000))]) {
        refused(&archive[..(archive.len() - 4).min(3000)], "cannot read the archive");
    }
    refused(&tar(&[file("a", "1"), file("a", "2")]), "is there twice");
    refused(&zip(&[]), "holds no files");
    refused(b"\n<!DOCTYPE html><title>Sign in</title>", "a web page");
    refused(b"", "not a zip, tar or tar.gz");
}

#[test]
fn nothing_is_replaced() {
    let root = TempDir::new().unwrap();
    let into = root.path().join("new/into");
    unpack(root.path(), &zip(&[file("b", "mine")]), LIMITS, false).unwrap();
    let second = zip(&[file("a", "theirs"), file("b", "theirs")]);
    assert!(unpack(root.path(), &second, LIMITS, false).unwrap_err().contains("already exists"));
    assert_eq!(fs::read_to_string(into.join("b")).unwrap(), "mine");
    assert_eq!(fs::read_dir(into).unwrap().count(), 1);
}

#[test]
fn a_stop_leaves_nothing() {
    let root = TempDir::new().unwrap();
    unpack(root.path(), &zip(&[file("a", "1")]), LIMITS, true).unwrap_err();
    assert!(!root.path().join("new").exists());
}
