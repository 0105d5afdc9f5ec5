//! Measures an operation before it runs, and refuses one that is too deep or too large.

use apollo_compiler::ExecutableDocument;
use apollo_compiler::executable::{Field, Selection, SelectionSet};

use super::coercion::{Values, literal};
use super::{Error, ErrorKind};

const DEPTH_LIMIT: usize = 25;
const NODE_LIMIT: u64 = 500_000;
/// Fragments that spread each other twice over double in size with every level.
const SELECTION_LIMIT: usize = 100_000;

/// An operation's size, as GitHub's rate limit counts it.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Cost {
    /// How many nodes its connections would hold if every page were full.
    pub(crate) nodes: u64,
    pages: u64,
}

impl Cost {
    /// A point for every hundred pages, and at least one.
    pub(crate) fn points(self) -> u64 {
        (self.pages.saturating_add(50) / 100).max(1)
    }
}

pub(super) fn measure(
    document: &ExecutableDocument,
    root: &SelectionSet,
    variables: &Values,
) -> Result<Cost, Error> {
    let mut survey = Survey { document, variables, cost: Cost::default(), selections: 0 };
    survey.walk(root, 1, 1)?;
    match survey.cost.nodes {
        nodes if nodes > NODE_LIMIT => Err(Error::new(
            ErrorKind::MaxNodeLimitExceeded,
            format!(
                "This query requests up to {nodes} possible nodes which exceeds the maximum limit of 500,000."
            ),
        )),
        _ => Ok(survey.cost),
    }
}

/// The refusal of an operation that would take too long to answer.
pub(super) fn exhausted() -> Error {
    Error::new(ErrorKind::ResourceLimitsExceeded, "Resource limits for this query exceeded.")
}

struct Survey<'a> {
    document: &'a ExecutableDocument,
    variables: &'a Values,
    cost: Cost,
    selections: usize,
}

impl Survey<'_> {
    fn walk(&mut self, set: &SelectionSet, depth: usize, parents: u64) -> Result<(), Error> {
        for selection in &set.selections {
            self.selections += 1;
            if self.selections > SELECTION_LIMIT {
                return Err(exhausted());
            }
            match selection {
                Selection::Field(field) => self.field(field, depth, parents)?,
                Selection::InlineFragment(it) => self.walk(&it.selection_set, depth, parents)?,
                Selection::FragmentSpread(spread) => {
                    if let Some(fragment) = spread.fragment_def(self.document) {
                        self.walk(&fragment.selection_set, depth, parents)?;
                    }
                }
            }
        }
        Ok(())
    }

    fn field(&mut self, field: &Field, depth: usize, mut parents: u64) -> Result<(), Error> {
        if depth > DEPTH_LIMIT {
            let message = format!("Query is nested deeper than the max depth of {DEPTH_LIMIT}.");
            return Err(Error::new(ErrorKind::ResourceLimitsExceeded, message));
        }
        let size = ["first", "last"].into_iter().find_map(|side| {
            literal(field.specified_argument_by_name(side)?, self.variables)?.as_u64()
        });
        if let Some(size) = size {
            self.cost.pages = self.cost.pages.saturating_add(parents);
            parents = parents.saturating_mul(size);
            self.cost.nodes = self.cost.nodes.saturating_add(parents);
        }
        self.walk(&field.selection_set, depth + 1, parents)
    }
}
