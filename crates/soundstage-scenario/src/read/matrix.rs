//! `matrix`.

use soundstage_core::position::{Position, Spanned};
use soundstage_core::template::JsonTemplate;
use soundstage_core::yaml::{Content, Node};

use super::fields::Field;
use super::scenario::Conditions;

pub(crate) const MOST_CASES: usize = 10_000;

/// One row, which makes one case.
#[derive(Clone, Default)]
pub(crate) struct Row {
    /// For each variable, its name, its value and where the value is.
    pub(crate) cells: Vec<(Spanned<String>, JsonTemplate, Position)>,
    pub(crate) conditions: Conditions,
}

/// How many rows a matrix makes.
pub(crate) fn row_count(matrix: &Node) -> usize {
    match &matrix.content {
        Content::Map(entries) => entries
            .iter()
            .map(|entry| entry.value.items().len().max(1))
            .fold(1, usize::saturating_mul),
        _ => matrix.items().len(),
    }
}

pub(super) fn rows(field: Field<'_>) -> Vec<Row> {
    let field = field.filled();
    let count = row_count(field.node);
    let most = if count > MOST_CASES {
        field.refuse(
            format!("this matrix makes more than {MOST_CASES} cases"),
            "list only the rows that matter, or loop inside one case with `each`",
        );
        1
    } else {
        count
    };
    if field.is_map() {
        combinations(field, most)
    } else {
        field.list().take(most).map(row).collect()
    }
}

/// Every combination of the first `most` values of each list.
fn combinations(field: Field<'_>, most: usize) -> Vec<Row> {
    let mut rows = vec![Row::default()];
    for entry in field.entries() {
        if matches!(entry.key, "requires" | "na") {
            let hint = "write the matrix as a list of rows, and put it in the row that it is for";
            entry.refuse(format!("`{}` does not go in a map of lists", entry.key), hint);
            continue;
        }
        let Some(name) = entry.name() else { continue };
        let cell = |item: Field<'_>| (name.clone(), item.variable(), item.node.at.clone());
        let mut cells: Vec<_> = entry.filled().items().take(most).map(cell).collect();
        if cells.is_empty() {
            cells.push(cell(entry));
        }
        let extend = |row: &Row, cell| {
            let mut row = row.clone();
            row.cells.push(cell);
            row
        };
        rows = rows
            .iter()
            .flat_map(|row| cells.iter().map(|cell| extend(row, cell.clone())))
            .collect();
    }
    rows
}

fn row(field: Field<'_>) -> Row {
    let mut row = Row::default();
    for entry in field.filled().entries() {
        if !row.conditions.read(entry) {
            row.cells
                .extend(entry.name().map(|name| (name, entry.variable(), field.node.at.clone())));
        }
    }
    row
}
