//! Rust files that are tests whatever their names, since a `#[cfg(test)] mod` line brings them in.

use std::collections::{BTreeSet, HashMap};

use crate::rust_items::Block;

/// The files that might declare the module in `path` or one above it, each with the names that lead
/// from there to `path`.
fn declarers(path: &str) -> Vec<(String, Vec<&str>)> {
    let Some(stem) = path.strip_suffix(".rs") else { return Vec::new() };
    let parts: Vec<_> = stem.strip_suffix("/mod").unwrap_or(stem).split('/').collect();
    let mut declarers = Vec::new();
    for depth in 0..parts.len() {
        let (folder, names) = (parts[..depth].join("/"), &parts[depth..]);
        for ending in ["/lib.rs", "/main.rs", "/mod.rs", ".rs"] {
            let file = format!("{folder}{ending}");
            declarers.push((file.trim_start_matches('/').to_owned(), names.to_vec()));
        }
    }
    declarers
}

/// Those of `paths` that are built only for tests. `read` gives the files that exist, of those asked for.
pub(crate) fn among<'a, E>(
    paths: &[&'a str],
    read: impl FnOnce(&BTreeSet<String>) -> Result<HashMap<String, String>, E>,
) -> Result<BTreeSet<&'a str>, E> {
    let wanted = paths.iter().flat_map(|path| declarers(path)).map(|(file, _)| file).collect();
    let blocks: HashMap<_, _> = read(&wanted)?
        .into_iter()
        .filter(|(_, text)| text.contains("test"))
        .filter_map(|(file, text)| Some((file, Block::parse(&text)?)))
        .collect();
    let is_test = |path: &&str| {
        let declarers = declarers(path);
        declarers
            .iter()
            .any(|(file, names)| blocks.get(file).is_some_and(|block| leads_to_test(block, names)))
    };
    Ok(paths.iter().copied().filter(is_test).collect())
}

fn leads_to_test(block: &Block, names: &[&str]) -> bool {
    let Some((name, rest)) = names.split_first() else { return false };
    let named =
        block.items.iter().filter(|item| item.module_name() == Some(name) && item.path.is_none());
    let mut modules = named.peekable();
    // A module may be declared once for tests and once more for the product.
    modules.peek().is_some()
        && modules.all(|module| match &module.body {
            Some(_) if rest.is_empty() => false,
            Some(body) => module.is_test || leads_to_test(body, rest),
            None => module.is_test,
        })
}

#[cfg(test)]
mod tests {
    #[test]
    fn follows_mod_lines_down_to_a_file() {
        let lib = "#[cfg(test)] mod a; mod b { #[cfg(test)] mod c; mod d; }\n\
            #[cfg(test)] pub mod e; #[cfg(not(test))] mod e; mod f;";
        let tests = ["src/a.rs", "src/a/deep/mod.rs", "src/b/c.rs", "src/f/g.rs"];
        let product = ["src/lib.rs", "src/b/d.rs", "src/e.rs", "src/f.rs", "other/a.rs"];
        let files = [("src/lib.rs", lib), ("src/f.rs", "#[cfg(test)] mod g;")];
        let found = super::among(&[&tests[..], &product].concat(), |asked| {
            let files = files.iter().filter(|(file, _)| asked.contains(*file));
            Ok::<_, ()>(files.map(|&(file, text)| (file.to_owned(), text.to_owned())).collect())
        });
        assert_eq!(found, Ok(tests.into()));
    }
}
