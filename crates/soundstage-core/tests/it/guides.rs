use std::path::Path;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use soundstage_core::guide::{Block, blocks, command_lines};

/// Lines in any order, most of which open or close something.
const LINES: &[&str] = &[
    "```sh",
    "```sh",
    "```console",
    "```",
    "~~~bash",
    "~~~",
    "",
    "echo é",
    "$ make \\",
    "> more",
    "$ cat <<E",
    "E",
    "$ say 'open",
    "a |",
    "if a; then",
    "fi",
    "# Title",
    "<details>",
    "</details>",
    "<div>",
    "<!--",
    "-->",
    "1. Then",
    "   ```sh",
    "   ls",
    "> ```sh",
    "\tls",
];

fn jumble() -> impl Strategy<Value = Vec<&'static str>> {
    vec(select(LINES), 0..20)
}

fn read(text: &str) -> Vec<Block> {
    blocks(Path::new("g.md"), text, None, &[]).unwrap_or_default()
}

/// What stands before a block, before each of its commands and after it, and whether a reader would run it.
const FRAMES: &[(&str, &str, &str, bool)] = &[
    ("```sh", "", "```", true),
    ("~~~Bash title=x", "", "~~~", true),
    ("```console", "$ ", "output\n```", true),
    ("- Then:\n  ```sh", "  ", "  ```", true),
    ("> ```zsh", "> ", "> ```", true),
    ("<details open>\n```sh", "", "```\n</details>", true),
    ("<details>\n```sh", "", "```\n</details>", false),
    ("<!--\n```sh", "", "```\n-->", false),
    ("```python", "", "```", false),
];

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn exactly_the_visible_commands_are_found(written in vec((select(FRAMES), vec("x[a-zé]{0,4} -[a-z]", 1..4)), 0..6)) {
        let (mut text, mut expected) = (String::new(), Vec::new());
        for ((before, margin, after, runs), commands) in written {
            text += &format!("Words.\n\n{before}\n");
            for command in commands {
                text += &format!("{margin}{command}\n");
                expected.extend(runs.then(|| (text.lines().count(), command)));
            }
            text += &format!("{after}\n\n");
        }
        let found = read(&text);
        let lines = found.iter().flat_map(|it| it.lines.iter().copied().zip(it.text.lines().map(str::to_owned)));
        prop_assert_eq!(lines.collect::<Vec<_>>(), expected);
    }

    #[test]
    fn every_command_is_on_the_line_that_it_names(lines in jumble()) {
        let mut last = 0;
        for block in read(&(lines.join("\n") + "\n")) {
            prop_assert_eq!(block.at.line, block.lines[0]);
            prop_assert_eq!(block.lines.len(), block.text.lines().count());
            for (&number, command) in block.lines.iter().zip(block.text.lines()) {
                prop_assert!(number > last && lines[number - 1].ends_with(command.trim_start()));
                last = number;
            }
        }
    }

    #[test]
    fn commands_divide_the_lines_between_them(lines in jumble()) {
        let text = lines.join("\n") + "\n";
        for index in 0..lines.len() {
            let range = command_lines(&text, index);
            prop_assert!(range.contains(&index) && range.end <= lines.len());
            prop_assert_eq!(command_lines(&text, range.start), range);
        }
    }
}
