//! The YAML reader behind scenarios and worlds.

#![no_main]

use std::path::Path;

use soundstage_core::text::decode;
use soundstage_core::yaml::{Content, Node, parse};

/// The end of the text counts as a line.
fn assert_placed(node: &Node, lines: usize) {
    assert!((1..=lines + 1).contains(&node.at.line), "{:?}", node.at);
    match &node.content {
        Content::Scalar(_) => {}
        Content::List(items) => items.iter().for_each(|item| assert_placed(item, lines)),
        Content::Map(entries) => entries.iter().for_each(|it| assert_placed(&it.value, lines)),
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let file = Path::new("a.yaml");
    let Ok(text) = decode(file, bytes) else { return };
    let (mut problems, lines) = (Vec::new(), text.lines().count());
    match parse(file, &text, &mut problems) {
        Some(root) => assert_placed(&root, lines),
        None => assert!(!problems.is_empty()),
    }
    for problem in problems {
        assert!((1..=lines + 1).contains(&problem.at.as_ref().unwrap().line), "{problem}");
        assert!(problem.quoting(&text).to_string().contains("a.yaml"));
    }
});
