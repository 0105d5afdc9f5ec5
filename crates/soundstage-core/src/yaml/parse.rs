//! Builds the tree from the parser's events.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use indexmap::IndexMap;
use saphyr_parser::{Event, Marker, Parser, ScalarStyle, Span, StrInput};

use super::{Content, Entry, Node, Scalar, syntax};
use crate::position::{Position, Spanned};
use crate::problem::Problem;
use crate::text::shorten;

/// The most bytes that a file may hold.
pub const LARGEST_FILE: usize = 8 << 20;
/// The most bytes of memory that a tree may take once its aliases are expanded.
const LARGEST_TREE: usize = 64 << 20;
/// The deepest nesting, which keeps every reader of the tree well inside its stack.
const DEEPEST: usize = 48;

/// Reads a file's one document, without its top-level `x-` keys, which are a home for anchors.
///
/// There is a tree, even if `problems` grew, unless the text cannot be read to its end.
pub fn parse(file: &Path, text: &str, problems: &mut Vec<Problem>) -> Option<Node> {
    let text = text.trim_start_matches('\u{FEFF}');
    let mut builder = Builder {
        file: file.into(),
        text,
        lines: text.lines().collect(),
        parser: Parser::new_from_str(text),
        anchors: HashMap::new(),
        size: 0,
        open: Vec::new(),
        line: 1,
        problems,
    };
    let mut root = builder.document().map_err(|problem| problems.push(problem)).ok()?;
    if let Content::Map(entries) = &mut root.content {
        entries.retain(|entry| !entry.key.value.starts_with("x-"));
    }
    Some(root)
}

struct Builder<'a> {
    file: Arc<Path>,
    text: &'a str,
    lines: Vec<&'a str>,
    parser: Parser<'a, StrInput<'a>>,
    /// Each anchor's value, with its size.
    anchors: HashMap<usize, (Node, usize)>,
    size: usize,
    /// Where the unfinished lists and maps start.
    open: Vec<Position>,
    /// The line of the last event.
    line: usize,
    problems: &'a mut Vec<Problem>,
}

impl<'a> Builder<'a> {
    fn document(&mut self) -> Result<Node, Problem> {
        let start = Position::new(self.file.clone(), 1);
        if self.text.len() > LARGEST_FILE {
            return Err(Problem::new(format!("this file is over {} MB", LARGEST_FILE >> 20))
                .at(&start)
                .hint("keep large contents in a folder, and name it under `from`"));
        }
        let mut root: Option<Node> = None;
        loop {
            match self.next()? {
                (Event::StreamEnd, _) => break,
                (Event::StreamStart | Event::DocumentStart(_) | Event::DocumentEnd, _) => {}
                (event, span) => match self.node(event, span)? {
                    node if node.is_null() => {}
                    node if root.is_none() => root = Some(node),
                    node => {
                        return Err(Problem::new("this file holds more than one YAML document")
                            .at(&node.at)
                            .hint("remove the `---` above, or give each document its own file"));
                    }
                },
            }
        }
        Ok(root.unwrap_or_else(|| Node::from_json(&serde_json::Value::Null, &start)))
    }

    fn next(&mut self) -> Result<(Event<'a>, Span), Problem> {
        match self.parser.next_event() {
            Some(Ok((event, span))) => {
                self.line = span.start.line();
                Ok((event, span))
            }
            Some(Err(error)) => {
                let at = self.position(*error.marker());
                Err(syntax::explain(error.info(), at, &self.lines, &self.open, self.line))
            }
            None => Ok((Event::StreamEnd, Span::default())),
        }
    }

    fn position(&self, marker: Marker) -> Position {
        Position { file: self.file.clone(), line: marker.line().max(1), column: marker.col() + 1 }
    }

    /// The parser places a block of text at its `|` or `>`, but its lines count from the one below.
    fn line_below(&self, at: Position) -> Position {
        let below = self.lines.get(at.line).copied().unwrap_or_default();
        let indentation = below.len() - below.trim_start_matches(' ').len();
        Position { line: at.line + 1, column: indentation + 1, ..at }
    }

    fn node(&mut self, event: Event<'a>, span: Span) -> Result<Node, Problem> {
        let mut at = self.position(span.start);
        let size_before = self.size;
        self.grow(size_of::<Entry>(), &at)?;
        let (content, anchor, tag) = match event {
            Event::Scalar(text, style, anchor, tag) => {
                self.grow(text.len(), &at)?;
                if matches!(style, ScalarStyle::Literal | ScalarStyle::Folded) && !text.is_empty() {
                    at = self.line_below(at);
                }
                let plain = style == ScalarStyle::Plain;
                (Content::Scalar(Scalar { text: text.into_owned(), plain }), anchor, tag)
            }
            Event::SequenceStart(anchor, tag) => (Content::List(self.children(&at)?), anchor, tag),
            Event::MappingStart(anchor, tag) => {
                let children = self.children(&at)?;
                (Content::Map(self.entries(children)), anchor, tag)
            }
            Event::Alias(anchor) => return self.alias(anchor, &at),
            _ => return Err(Problem::new("bad YAML: a value is missing").at(&at)),
        };
        if tag.is_some() {
            self.problems.push(Problem::new("YAML tags are not supported").at(&at).hint(
                "put quotes around text that starts with `!`; quotes also do the work of `!!str`",
            ));
        }
        let node = Node { at, content };
        if anchor != 0 {
            let size = self.size - size_before;
            self.anchors.insert(anchor, (node.clone(), size));
        }
        Ok(node)
    }

    fn alias(&mut self, anchor: usize, at: &Position) -> Result<Node, Problem> {
        let Some((node, size)) = self.anchors.get(&anchor).cloned() else {
            return Err(Problem::new("this alias is inside the value that it names")
                .at(at)
                .hint("a value cannot hold itself"));
        };
        self.grow(size, at)?;
        self.fit(height(&node), at)?;
        Ok(node)
    }

    fn grow(&mut self, bytes: usize, at: &Position) -> Result<(), Problem> {
        self.size += bytes;
        if self.size <= LARGEST_TREE {
            return Ok(());
        }
        Err(Problem::new("this file holds too many values, once its aliases are expanded")
            .at(at)
            .hint("use `matrix`, `each` or `times` to repeat things"))
    }

    fn fit(&self, levels: usize, at: &Position) -> Result<(), Problem> {
        if self.open.len() + levels <= DEEPEST {
            return Ok(());
        }
        Err(Problem::new(format!("lists and maps are nested more than {DEEPEST} deep"))
            .at(at)
            .hint("flatten them"))
    }

    fn children(&mut self, at: &Position) -> Result<Vec<Node>, Problem> {
        self.fit(1, at)?;
        self.open.push(at.clone());
        let mut children = Vec::new();
        loop {
            match self.next()? {
                (Event::SequenceEnd | Event::MappingEnd, _) => break,
                (event, span) => children.push(self.node(event, span)?),
            }
        }
        self.open.pop();
        Ok(children)
    }

    /// Pairs keys with values. A map's own keys win over merged ones, and an earlier merge over a later.
    fn entries(&mut self, children: Vec<Node>) -> Vec<Entry> {
        let mut entries: IndexMap<String, Entry> = IndexMap::new();
        let mut own_lines = HashMap::new();
        let mut children = children.into_iter();
        while let (Some(key), Some(mut value)) = (children.next(), children.next()) {
            let Content::Scalar(Scalar { text: name, plain }) = key.content else {
                let problem = Problem::new("a key must be text").at(&key.at);
                self.problems
                    .push(problem.hint("put quotes around text that starts with `[` or `{`"));
                continue;
            };
            // The parser places a missing value at whatever comes next, which may be lines away.
            if value.scalar().is_some_and(|scalar| scalar.text.is_empty()) {
                value.at = key.at.clone();
            }
            if plain && name == "<<" {
                for entry in self.merged(&value, &key.at) {
                    entries.entry(entry.key.value.clone()).or_insert(entry);
                }
            } else if let Some(first) = own_lines.get(&name) {
                let title = format!("duplicate key `{}`", shorten(&name, 60));
                let hint = format!("it is on line {first} and on line {}; keep one", key.at.line);
                self.problems.push(Problem::new(title).at(&key.at).hint(hint));
            } else {
                own_lines.insert(name.clone(), key.at.line);
                entries.insert(
                    name.clone(),
                    Entry { key: Spanned { value: name, at: key.at }, value },
                );
            }
        }
        entries.into_values().collect()
    }

    fn merged(&mut self, value: &Node, at: &Position) -> Vec<Entry> {
        let maps = value.items();
        if maps.is_empty() || maps.iter().any(|map| !matches!(map.content, Content::Map(_))) {
            let problem = Problem::new("`<<` can only merge maps").at(at);
            self.problems.push(problem.hint("write `<<: *name` or `<<: [*one, *two]`"));
        }
        maps.iter().flat_map(Node::entries).cloned().collect()
    }
}

fn height(node: &Node) -> usize {
    match &node.content {
        Content::Scalar(_) => 0,
        Content::List(items) => 1 + items.iter().map(height).max().unwrap_or(0),
        Content::Map(entries) => {
            1 + entries.iter().map(|entry| height(&entry.value)).max().unwrap_or(0)
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn to_json(node: &Node) -> Value {
        match &node.content {
            Content::Scalar(scalar) => scalar.value(),
            Content::List(items) => items.iter().map(to_json).collect(),
            Content::Map(entries) => {
                entries.iter().map(|entry| (&entry.key.value, to_json(&entry.value))).collect()
            }
        }
    }

    fn read(text: &str) -> Result<Value, Problem> {
        let mut problems = Vec::new();
        let root = parse(Path::new("a.yaml"), text, &mut problems);
        problems.into_iter().next().map_or_else(|| Ok(to_json(&root.unwrap())), Err)
    }

    #[test]
    fn scalars_are_not_respelt() {
        assert_eq!(
            read("[no, on, 007, 1.10, 0x1F, 1.5, -3, '3', True, ~]").unwrap(),
            json!(["no", "on", "007", "1.10", "0x1F", 1.5, -3, "3", true, null])
        );
    }

    #[test]
    fn own_keys_win_over_merged_ones() {
        let text =
            "x-a: &a {p: 1, q: 1}\nx-b: &b {q: 2, r: 2, s: 2}\nm: {p: 3, <<: [*a, *b], s: 3}";
        assert_eq!(read(text).unwrap(), json!({"m": {"p": 3, "q": 1, "r": 2, "s": 3}}));
    }

    #[test]
    fn a_block_of_text_is_placed_at_its_first_line() {
        let root = parse(Path::new("a"), "é: 1\nrun: |\n  one\n  two\n", &mut Vec::new()).unwrap();
        assert_eq!(root.get("run").unwrap().at.line, 3);
    }

    #[test]
    fn growth_is_bounded() {
        let chain = |count, item: fn(usize) -> String| -> String {
            let links =
                (1..count).map(|level| format!("a{level}: &a{level} [{}]\n", item(level - 1)));
            std::iter::once("a0: &a0 [x]\n".to_owned()).chain(links).collect()
        };
        for (text, title) in [
            (chain(30, |below| format!("*a{below}, *a{below}")), "too many values"),
            (chain(100, |below| format!("*a{below}")), "nested"),
            ("- ".repeat(5000), "nested"),
            ("a: &a [*a]".to_owned(), "inside the value"),
            ("#".repeat(LARGEST_FILE + 1), "is over"),
        ] {
            assert!(read(&text).unwrap_err().title.contains(title), "{title}");
        }
    }

    #[test]
    fn an_unquoted_variable_in_brackets_has_its_own_hint() {
        for (text, line) in [
            ("a: {b: ${X}}", 1),
            ("a: [${X}]", 1),
            ("a:\n  - {b: x${X}y, c: 1}\n  - 2", 2),
            ("a: {b: it's, c: ${X}/y}", 1),
            ("a: &n {b: '${Y}', c: [1, ${X}]}", 1),
            ("a: {\n  b: 1,\n  c: ${X},\n  d: 2\n  }", 3),
        ] {
            let problem = read(text).unwrap_err();
            assert!(problem.hint.unwrap().contains("\"${X}\""), "{text}");
            assert_eq!(problem.at.unwrap().line, line, "{text}");
        }
        assert!(read("a: echo ${X} b: c").unwrap_err().hint.unwrap().contains("`: `"));
    }
}
