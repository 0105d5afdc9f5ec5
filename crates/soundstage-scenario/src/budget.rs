//! What all the files of one command may come to. Every case holds a copy of its scenario, so this is counted before any is made.

use soundstage_core::problem::Problem;
use soundstage_core::yaml::{Content, Node};

use crate::read::{MOST_CASES, row_count};

const MOST_CASES_IN_ALL: usize = 100_000;
const LARGEST: usize = 512 << 20;

#[derive(Default)]
pub(crate) struct Budget {
    cases: usize,
    bytes: usize,
}

impl Budget {
    /// Counts one more file.
    pub(crate) fn spend(&mut self, root: &Node) -> Result<(), Problem> {
        let matrix = root.get("matrix");
        // A larger matrix has a refusal of its own, and makes one row.
        let rows =
            matrix.map(row_count).filter(|rows| (1..=MOST_CASES).contains(rows)).unwrap_or(1);
        let case = root.size() - matrix.map_or(0, |matrix| matrix.size() - row_size(matrix));
        self.cases += rows;
        self.bytes = self.bytes.saturating_add(case.saturating_mul(rows));
        let title = if self.cases > MOST_CASES_IN_ALL {
            format!("with this file, there are more than {MOST_CASES_IN_ALL} cases")
        } else if self.bytes > LARGEST {
            format!("with this file, the cases take over {} MB", LARGEST >> 20)
        } else {
            return Ok(());
        };
        Err(Problem::new(title).at(&matrix.unwrap_or(root).at).hint(
            "use fewer rows, keep large contents in files, or name fewer scenarios at a time",
        ))
    }

    pub(crate) fn is_spent(&self) -> bool {
        self.cases > MOST_CASES_IN_ALL || self.bytes > LARGEST
    }
}

/// The size of an average row.
fn row_size(matrix: &Node) -> usize {
    let mean = |list: &Node| list.size() / list.items().len().max(1);
    match &matrix.content {
        Content::Map(entries) => {
            entries.iter().map(|it| it.key.value.len() + mean(&it.value)).sum()
        }
        _ => mean(matrix),
    }
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use serde_json::json;
    use soundstage_core::position::Position;

    use super::*;

    #[test]
    fn cases_add_up_across_files() {
        let hundred: Vec<_> = (0..100).collect();
        let scenario = json!({"matrix": {"A": hundred, "B": hundred}});
        let root = Node::from_json(&scenario, &Position::new(Path::new("s.yaml"), 1));
        let mut budget = Budget::default();
        assert!((0..10).all(|_| budget.spend(&root).is_ok()) && !budget.is_spent());
        assert!(budget.spend(&root).unwrap_err().title.ends_with("more than 100000 cases"));
        assert!(budget.is_spent());
    }
}
