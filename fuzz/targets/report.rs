//! Test reports, in every format that the gate reads.

#![no_main]
#![expect(dead_code, unused_imports, reason = "the gate uses the rest")]

#[path = "../../crates/soundstage-gate/src/formats/mod.rs"]
mod formats;
#[path = "../../crates/soundstage-gate/src/results.rs"]
mod results;

use std::collections::BTreeSet;
use std::path::Path;

use formats::Origin;
use results::Status;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let test_files = BTreeSet::from(["tests/a.py".to_owned(), "a.test.js".to_owned()]);
    let origin = Origin { root: Path::new("/no/checkout"), test_files: &test_files };
    for origin in [None, Some(&origin)] {
        let Ok((report, format)) = formats::any::read(text, &"report", origin) else { continue };
        if report.troubles.is_empty() && report.tests.iter().any(|it| it.status == Status::Pass) {
            let marks: &[&str] = match format {
                "JUnit" => &["testcase", "</"],
                "TAP" => &["ok", "1.."],
                _ => &["pass"],
            };
            // A colour code or a JSON escape may split a mark.
            assert!(marks.iter().all(|mark| text.contains(mark)) || text.contains(['\x1b', '\\']));
        }
        if origin.is_some() {
            let files = report.tests.iter().filter_map(|test| test.file.as_ref());
            assert!(files.flat_map(|file| file.split('/')).all(|part| part != ".."));
        }
    }
});
