//! Cuts Rust source into items, and tells which of them exist only for tests.
//!
//! It works on tokens, so syntax that is newer than this program does no harm.

use std::ops::Range;

use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};

/// A file, or what is between the braces of a module, an `impl` or a trait.
#[derive(Debug, Default)]
pub(crate) struct Block {
    /// Where items may go: after the inner attributes, up to the closing brace.
    pub(crate) inside: Range<usize>,
    /// The `//!` comments.
    pub(crate) docs: Vec<Range<usize>>,
    /// It has `#![cfg(test)]`.
    pub(crate) is_test: bool,
    pub(crate) items: Vec<Item>,
}

#[derive(Debug, Default)]
pub(crate) struct Item {
    /// With its attributes and its documentation.
    pub(crate) whole: Range<usize>,
    pub(crate) docs: Vec<Range<usize>>,
    /// Finds the same item in another version of the file: `fn parse`, `mod tests`, `impl A for B`.
    pub(crate) key: String,
    pub(crate) is_test: bool,
    /// From `#[path = ".."]`.
    pub(crate) path: Option<String>,
    pub(crate) body: Option<Block>,
}

const NAMED: &[&str] = &["fn", "mod", "struct", "enum", "union", "trait", "type", "macro_rules"];
const TEST_ATTRIBUTES: &[&str] =
    &["test", "rstest", "test_case", "quickcheck", "proptest", "wasm_bindgen_test", "bench"];
/// Deeper than any real source, and shallow enough for the stack.
const DEEPEST: usize = 64;

impl Block {
    /// None if `source` is not made of Rust's tokens.
    pub(crate) fn parse(source: &str) -> Option<Self> {
        Some(block(source.parse().ok()?, 0..source.len(), 0))
    }

    /// Whether the byte at `offset` is in code that exists only for tests.
    pub(crate) fn is_test_at(&self, offset: usize) -> bool {
        self.is_test
            || self.items.iter().filter(|item| item.whole.contains(&offset)).any(|item| {
                item.is_test || item.body.as_ref().is_some_and(|body| body.is_test_at(offset))
            })
    }
}

impl Item {
    pub(crate) fn module_name(&self) -> Option<&str> {
        self.key.strip_prefix("mod ").map(|name| name.trim_start_matches("r#"))
    }
}

fn block(stream: TokenStream, inside: Range<usize>, depth: usize) -> Block {
    let tokens: Vec<_> = stream.into_iter().collect();
    let mut rest = tokens.as_slice();
    let mut block = Block { inside, ..Block::default() };
    while let [hash, bang, TokenTree::Group(group), after @ ..] = rest
        && is_mark(hash, '#')
        && is_mark(bang, '!')
    {
        let (name, value) = attribute(group);
        block.inside.start = group.span().byte_range().end;
        block.is_test |= name == "cfg" && needs_test(value);
        if name == "doc" {
            block.docs.push(hash.span().byte_range().start..block.inside.start);
        }
        rest = after;
    }
    while !rest.is_empty() {
        block.items.push(item(&mut rest, depth));
    }
    block
}

fn item(rest: &mut &[TokenTree], depth: usize) -> Item {
    let start = rest[0].span().byte_range().start;
    let mut item = Item { whole: start..start, ..Item::default() };
    while let [hash, TokenTree::Group(group), after @ ..] = *rest
        && is_mark(hash, '#')
    {
        let (name, value) = attribute(group);
        item.whole.end = group.span().byte_range().end;
        match name.as_str() {
            "cfg" => item.is_test |= needs_test(value),
            "doc" => item.docs.push(hash.span().byte_range().start..item.whole.end),
            "path" => {
                let text = value.into_iter().last().map(|text| text.to_string());
                item.path = text.map(|text| text.trim_matches('"').to_owned());
            }
            name => item.is_test |= TEST_ATTRIBUTES.contains(&name),
        }
        *rest = after;
    }
    let (tokens, after) = rest.split_at(length(rest));
    *rest = after;
    let Some((last, head)) = tokens.split_last() else { return item };
    item.whole.end = last.span().byte_range().end;
    let words: Vec<_> = head.iter().map(ToString::to_string).collect();
    let keyword = words.iter().position(|word| word == "impl" || NAMED.contains(&word.as_str()));
    item.key = match keyword {
        Some(at) if words[at] != "impl" => {
            let name = words[at + 1..].iter().find(|word| *word != "!");
            format!("{} {}", words[at], name.map_or("", String::as_str))
        }
        at => {
            let words = words[at.unwrap_or(0)..].iter().map(String::as_str);
            words.take_while(|word| !matches!(*word, "=" | "where")).collect::<Vec<_>>().join(" ")
        }
    };
    if let TokenTree::Group(group) = last
        && depth < DEEPEST
    {
        let inside = group.span_open().byte_range().end..group.span_close().byte_range().start;
        let body = || block(group.stream(), inside, depth + 1);
        match keyword.map(|at| words[at].as_str()) {
            Some("mod" | "impl" | "trait") => {
                let body = body();
                item.is_test |= body.is_test;
                item.body = Some(body);
            }
            // `proptest! { #[test] fn .. }` and its kin.
            None if words.last().is_some_and(|word| word == "!") => {
                let items = body().items;
                item.is_test |= !items.is_empty() && items.iter().all(|item| item.is_test);
            }
            _ => {}
        }
    }
    item
}

/// How many tokens the first item has.
fn length(tokens: &[TokenTree]) -> usize {
    let (mut angles, mut has_value) = (0_usize, false);
    for (index, token) in tokens.iter().enumerate() {
        match token {
            TokenTree::Punct(mark) => match mark.as_char() {
                ';' => return index + 1,
                '<' => angles += 1,
                '>' if index == 0 || !is_mark(&tokens[index - 1], '-') => {
                    angles = angles.saturating_sub(1);
                }
                '=' if angles == 0 => has_value = true,
                _ => {}
            },
            TokenTree::Group(group)
                if group.delimiter() == Delimiter::Brace && angles == 0 && !has_value =>
            {
                let is_closed = tokens.get(index + 1).is_some_and(|next| is_mark(next, ';'));
                return index + 1 + usize::from(is_closed);
            }
            _ => {}
        }
    }
    tokens.len()
}

fn is_mark(token: &TokenTree, mark: char) -> bool {
    matches!(token, TokenTree::Punct(found) if found.as_char() == mark)
}

/// The last word of an attribute's path, and what follows the path.
fn attribute(group: &Group) -> (String, TokenStream) {
    let mut name = String::new();
    for token in group.stream() {
        match token {
            TokenTree::Ident(word) => name = word.to_string(),
            TokenTree::Group(arguments) => return (name, arguments.stream()),
            TokenTree::Literal(_) => return (name, token.into()),
            TokenTree::Punct(_) => {}
        }
    }
    (name, TokenStream::new())
}

/// Whether a `cfg` predicate can hold only in a build of tests.
fn needs_test(predicate: TokenStream) -> bool {
    let tokens: Vec<_> = predicate.into_iter().collect();
    holds_only_in_tests(&tokens, 0)
}

fn holds_only_in_tests(predicate: &[TokenTree], depth: usize) -> bool {
    match predicate {
        [TokenTree::Ident(word)] => word == "test" || word == "doctest",
        [TokenTree::Ident(word), TokenTree::Group(group), ..] if depth < DEEPEST => {
            let tokens: Vec<_> = group.stream().into_iter().collect();
            let parts = tokens.split(|token| is_mark(token, ',')).filter(|part| !part.is_empty());
            let parts: Vec<_> = parts.map(|part| holds_only_in_tests(part, depth + 1)).collect();
            parts.contains(&true) && (word == "all" || (word == "any" && !parts.contains(&false)))
        }
        _ => false,
    }
}
