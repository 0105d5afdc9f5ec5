//! Puts the head's inline Rust tests into the base's source, and leaves the fix behind.

use std::ops::Range;

use crate::rust_items::{Block, Item};

/// The base's source with the head's inline tests and documentation examples in place of its own.
/// None if they do not differ, or if either side is not Rust.
pub(crate) fn splice(base: Option<&str>, head: &str) -> Option<String> {
    let base = base.unwrap_or_default();
    let (old, new) = (Block::parse(base)?, Block::parse(head)?);
    if new.is_test {
        return (!same(base, head)).then(|| head.to_owned());
    }
    let mut splice = Splice { base, head, edits: Vec::new() };
    splice.block(&old, &new);
    if splice.edits.is_empty() {
        return None;
    }
    splice.edits.sort_by_key(|(range, _)| (range.start, range.end));
    let (mut spliced, mut done) = (String::new(), 0);
    for (range, text) in &splice.edits {
        spliced.push_str(base.get(done..range.start)?);
        spliced.push_str(text);
        done = range.end;
    }
    Some(spliced + base.get(done..)?)
}

struct Splice<'a> {
    base: &'a str,
    head: &'a str,
    /// Ranges of the base, and what takes their place.
    edits: Vec<(Range<usize>, String)>,
}

impl Splice<'_> {
    fn block(&mut self, old: &Block, new: &Block) {
        self.docs(&old.docs, &new.docs, old.inside.start);
        let tests = |block: &Block, source: &str| -> String {
            let tests = block.items.iter().filter(|item| item.is_test);
            tests.map(|item| &source[item.whole.clone()]).collect()
        };
        let differ = !same(&tests(old, self.base), &tests(new, self.head));
        let mut unmatched: Vec<_> = old.items.iter().filter(|item| !item.is_test).collect();
        // Macros are in scope only below their definition, so a test keeps its place among the items.
        let mut at = old.inside.start;
        let last_of_product = new.items.iter().rposition(|item| !item.is_test);
        for (index, item) in new.items.iter().enumerate() {
            if last_of_product.is_none_or(|last| index > last) {
                at = old.inside.end;
            }
            if item.is_test {
                if differ {
                    self.insert(at, &self.head[item.whole.clone()]);
                }
            } else if let Some(found) = unmatched.iter().position(|twin| twin.key == item.key) {
                let twin = unmatched.remove(found);
                self.docs(&twin.docs, &item.docs, twin.whole.start);
                if let (Some(old), Some(new)) = (&twin.body, &item.body) {
                    self.block(old, new);
                }
                at = at.max(twin.whole.end);
            } else if let Some(text) = self.tests_alone(item) {
                self.insert(at, &text);
            }
        }
        if differ {
            let gone = old.items.iter().filter(|item| item.is_test);
            self.edits.extend(gone.map(|item| (item.whole.clone(), String::new())));
        }
    }

    fn insert(&mut self, at: usize, text: &str) {
        self.edits.push((at..at, format!("\n{text}\n")));
    }

    /// A module or an `impl` that the base lacks, with nothing in it but its tests.
    fn tests_alone(&self, item: &Item) -> Option<String> {
        let tests = item.body.as_ref()?.items.iter().filter_map(|item| {
            if item.is_test {
                Some(self.head[item.whole.clone()].to_owned())
            } else {
                self.tests_alone(item)
            }
        });
        let tests = tests.collect::<Vec<_>>().join("\n");
        let opening = &self.head[item.whole.start..item.body.as_ref()?.inside.start];
        (!tests.is_empty()).then(|| format!("#[cfg(test)]\n{opening}\n{tests}\n}}"))
    }

    /// Documentation is a test where it has examples. New documentation goes to `at`.
    fn docs(&mut self, old: &[Range<usize>], new: &[Range<usize>], at: usize) {
        if examples(self.base, old) == examples(self.head, new) {
            return;
        }
        self.edits.extend(old.iter().map(|range| (range.clone(), String::new())));
        let lines: Vec<_> = new.iter().map(|range| &self.head[range.clone()]).collect();
        // This goes before any item that is put at the same place, as `//!` must.
        self.insert(at, &lines.join("\n"));
    }
}

/// The lines within code fences, and the fences.
fn examples<'a>(source: &'a str, docs: &[Range<usize>]) -> Vec<&'a str> {
    let mut within = false;
    let lines = docs.iter().flat_map(|range| source[range.clone()].lines()).map(str::trim);
    lines
        .filter(|line| {
            let is_fence = line.contains("```");
            within ^= is_fence;
            within || is_fence
        })
        .collect()
}

/// A checkout may have other line ends than the commit.
fn same(one: &str, other: &str) -> bool {
    one.lines().eq(other.lines())
}

#[cfg(test)]
mod tests {
    use super::splice;

    fn spliced(base: &str, head: &str) -> String {
        splice(Some(base), head).unwrap().split_whitespace().collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn the_tests_come_and_the_fix_stays() {
        let base = "// é\nfn f() -> char { '{' }\n#[cfg(test)] mod tests { fn old() {} }";
        let head =
            "// éé\nfn f() -> char { '}' }\n#[cfg(test)] mod tests { const A: &str = r#\"}\"#; }";
        assert_eq!(
            spliced(base, head),
            "// é fn f() -> char { '{' } #[cfg(test)] mod tests { const A: &str = r#\"}\"#; }"
        );
    }

    #[test]
    fn every_form_of_test_is_taken() {
        for test in [
            "#[cfg(test)] mod tests;",
            "#[test] fn t() {}",
            "#[tokio::test(flavor = \"x\")] async fn t() {}",
            "#[cfg(all(unix, test))] use a::{b, c};",
            "#[cfg(test)] const A: B = if C { B { b: 1 } } else { D };",
            "#[cfg(test)] fn g<T: Fn() -> u8>() -> A<{ 1 }> {}",
            "mod checks { #![cfg(test)] fn t() {} }",
            "proptest! { #[test] fn t(a in 0..1) {} }",
        ] {
            let head = format!("fn a() {{ 2 }} {test} fn b() {{ 2 }}");
            let expected = format!("fn a() {{ 1 }} {test} fn b() {{ 1 }}");
            assert_eq!(spliced("fn a() { 1 } fn b() { 1 }", &head), expected);
        }
    }

    #[test]
    fn what_the_product_can_hold_is_not_a_test() {
        for code in [
            "#[cfg(not(test))] fn g() {}",
            "#[cfg(any(test, unix))] fn g() {}",
            "#[cfg(feature = \"test\")] fn g() {}",
            "#[cfg_attr(test, derive(Debug))] struct G;",
            "const G: &str = \"#[test] fn t() {}\"; // #[test]",
            "/// Prose.\nfn g() {}",
            "fn g( {",
        ] {
            assert_eq!(splice(Some("fn g() {}"), code), None, "{code}");
        }
        assert_eq!(
            splice(Some("fn f() {1}\n#[test]\r\nfn t() {}"), "fn f() {2}\n#[test]\nfn t() {}"),
            None
        );
    }

    #[test]
    fn nested_tests_go_to_their_own_block() {
        let base = "mod a { impl S { fn f() { 1 } } #[test] fn gone() {} }";
        let head = "mod a { impl S { fn f() { 2 } #[cfg(test)] fn g() {} } } mod b { fn h() {} #[test] fn t() {} }";
        assert_eq!(
            spliced(base, head),
            "mod a { impl S { fn f() { 1 } #[cfg(test)] fn g() {} } } #[cfg(test)] mod b { #[test] fn t() {} }"
        );
    }

    #[test]
    fn examples_in_documentation_are_tests() {
        let head = "//! ```\n//! a\n//! ```\n/// ```\n/// b\n/// ```\nfn f() { 2 }";
        assert_eq!(
            spliced("/// Old.\nfn f() { 1 }", head),
            "//! ``` //! a //! ``` /// ``` /// b /// ``` fn f() { 1 }"
        );
    }

    #[test]
    fn a_new_file_gives_only_its_tests() {
        assert_eq!(
            splice(None, "fn f() {} #[test] fn t() {}").unwrap().trim(),
            "#[test] fn t() {}"
        );
        assert_eq!(splice(None, "fn f() {}"), None);
    }
}
