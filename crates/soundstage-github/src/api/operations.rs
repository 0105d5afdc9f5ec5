//! Every REST operation that GitHub has, served here or not.

use std::sync::LazyLock;

/// One line of `data/operations.tsv`.
#[derive(Debug)]
pub struct Operation {
    /// GitHub's OpenAPI operation id.
    pub id: &'static str,
    /// The HTTP method.
    pub method: &'static str,
    /// The path, in which `{name}` stands for one segment and `{name*}` for several.
    pub path: &'static str,
    /// Its page under <https://docs.github.com/>.
    pub page: &'static str,
}

/// Sorted by id.
pub(crate) static OPERATIONS: LazyLock<Vec<Operation>> =
    LazyLock::new(|| include_str!("../../data/operations.tsv").lines().filter_map(parse).collect());

fn parse(line: &'static str) -> Option<Operation> {
    let mut fields = line.split('\t');
    Some(Operation {
        id: fields.next()?,
        method: fields.next()?,
        path: fields.next()?,
        page: fields.next()?,
    })
}

pub(crate) fn find(id: &str) -> Option<&'static Operation> {
    OPERATIONS
        .binary_search_by_key(&id, |operation| operation.id)
        .ok()
        .map(|index| &OPERATIONS[index])
}
