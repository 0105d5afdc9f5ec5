//! Reads a page into its blocks, links and headings.

use std::fs;
use std::path::{Path, PathBuf};

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};
use walkdir::WalkDir;

use crate::support::repository;

/// What is done with a block.
#[derive(Debug, PartialEq)]
pub(super) enum Use {
    Commands { exit: u8 },
    Scenario,
    Sample,
    Printed,
    File(String),
    Completes(String),
    Quotes(String),
    Covered { file: String, test: String },
    NotRun,
}

impl Use {
    fn of(language: &str, mark: Option<&str>) -> Result<Self, String> {
        let Some(mark) = mark else {
            return match language {
                "sh" => Ok(Self::Commands { exit: 0 }),
                "yaml" => Ok(Self::Scenario),
                "text" | "json" => Ok(Self::Sample),
                _ => Err("nothing tests this block; see docs/documentation.md".to_owned()),
            };
        };
        let unknown = || format!("unknown mark `{mark}`");
        Ok(match mark.split_whitespace().collect::<Vec<_>>()[..] {
            ["exits", code] => Self::Commands { exit: code.parse().map_err(|_| unknown())? },
            ["printed"] => Self::Printed,
            ["file", path] => Self::File(path.to_owned()),
            ["completes", wrapper] => Self::Completes(wrapper.to_owned()),
            ["quotes", path] => Self::Quotes(path.to_owned()),
            ["covered", file, test] => {
                Self::Covered { file: file.to_owned(), test: test.to_owned() }
            }
            ["not", "run,", _, ..] => Self::NotRun,
            _ => return Err(unknown()),
        })
    }
}

pub(super) struct Block {
    /// The line of its opening fence.
    pub(super) line: usize,
    pub(super) language: String,
    pub(super) text: String,
    pub(super) used: Use,
}

#[derive(Default)]
pub(super) struct Page {
    /// Its path in the repository.
    pub(super) name: String,
    pub(super) blocks: Vec<Block>,
    /// Inline code, by line.
    pub(super) spans: Vec<(usize, String)>,
    pub(super) links: Vec<String>,
    pub(super) headings: Vec<String>,
    /// Blocks and marks that make no sense, by line.
    pub(super) faults: Vec<(usize, String)>,
}

impl Page {
    pub(super) fn all() -> Vec<Self> {
        let root = repository();
        let below = |folder: &str, depth: usize| {
            let walk = WalkDir::new(root.join(folder)).max_depth(depth).sort_by_file_name();
            walk.into_iter().map(|entry| entry.expect("a readable folder").into_path())
        };
        // The examples' other Markdown files are the guides that they test.
        std::iter::once(root.join("README.md"))
            .chain(below("docs", usize::MAX))
            .chain(below("examples", 2).filter(|path| path.ends_with("README.md")))
            .filter(|path| path.extension().is_some_and(|extension| extension == "md"))
            .map(|path| Self::read(&path))
            .collect()
    }

    pub(super) fn read(path: &Path) -> Self {
        let name = path.strip_prefix(repository()).expect("a page of the repository");
        Self::parse(&name.to_string_lossy(), &fs::read_to_string(path).expect("a page"))
    }

    pub(super) fn parse(name: &str, markdown: &str) -> Self {
        let mut page = Self { name: name.to_owned(), ..Self::default() };
        let breaks: Vec<usize> = markdown.match_indices('\n').map(|(at, _)| at).collect();
        let mut events = Parser::new_ext(markdown, Options::ENABLE_TABLES).into_offset_iter();
        let mut mark = None;
        while let Some((event, range)) = events.next() {
            let line = breaks.partition_point(|&at| at < range.start) + 1;
            let mut text = || text_to_end(&mut events.by_ref().map(|(event, _)| event));
            let before = mark.take();
            match event {
                Event::Start(Tag::CodeBlock(kind)) => {
                    page.add_block(line, &kind, text(), before.as_deref());
                    continue;
                }
                Event::Start(Tag::HtmlBlock) => mark = mark_in(&text()),
                Event::Start(Tag::Heading { .. }) => page.headings.push(text()),
                Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                    page.links.push(dest_url.into_string());
                }
                Event::Code(code) => page.spans.push((line, code.into_string())),
                _ => {}
            }
            if let Some(stray) = before {
                page.faults.push((line, format!("the mark `{stray}` is not before a block")));
            }
        }
        page
    }

    fn add_block(&mut self, line: usize, kind: &CodeBlockKind, text: String, mark: Option<&str>) {
        let language = match kind {
            CodeBlockKind::Fenced(language) => language.to_string(),
            CodeBlockKind::Indented => String::new(),
        };
        match Use::of(&language, mark) {
            Ok(used) => self.blocks.push(Block { line, language, text, used }),
            Err(fault) => self.faults.push((line, fault)),
        }
    }

    pub(super) fn path(&self) -> PathBuf {
        repository().join(&self.name)
    }

    pub(super) fn has_unrun(&self) -> bool {
        self.blocks.iter().any(|block| block.used == Use::NotRun)
    }
}

fn mark_in(html: &str) -> Option<String> {
    Some(html.trim().strip_prefix("<!-- test:")?.strip_suffix("-->")?.trim().to_owned())
}

fn text_to_end<'a>(events: &mut impl Iterator<Item = Event<'a>>) -> String {
    let mut all = String::new();
    for event in events {
        match event {
            Event::Text(text) | Event::Code(text) | Event::Html(text) => all.push_str(&text),
            Event::End(TagEnd::CodeBlock | TagEnd::HtmlBlock | TagEnd::Heading(_)) => break,
            _ => {}
        }
    }
    all
}
