//! The commands of a Markdown guide. Its first line is also tried as `until`.

#![no_main]

use std::path::Path;

use soundstage_core::guide::{blocks, command_lines};
use soundstage_core::text::decode;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let file = Path::new("guide.md");
    let Ok(text) = decode(file, bytes) else { return };
    let lines: Vec<&str> = text.lines().collect();
    drop(blocks(file, &text, lines.first().copied(), &[]));

    let mut last = 0;
    for block in blocks(file, &text, None, &[]).unwrap_or_default() {
        assert_eq!(block.lines.len(), block.text.lines().count());
        for (&number, command) in block.lines.iter().zip(block.text.lines()) {
            assert!(
                number > last && lines[number - 1].contains(command.trim()),
                "{number}: {command:?}"
            );
            last = number;
        }
        let index = block.lines.len() / 2;
        assert!(command_lines(&block.text, index).contains(&index));
    }
});
