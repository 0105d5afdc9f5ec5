//! Variables can be made of variables, so a few lines could double a value until no memory is left.

use serde_json::Value;

use crate::problem::Problem;

const LARGEST: usize = 16 << 20;
const DEEPEST: usize = 128;

/// How much variables have put into one value.
#[derive(Default)]
pub(super) struct Room {
    taken: usize,
}

impl Room {
    /// Makes room for one more variable's value. The problem has no position yet.
    pub(super) fn take(&mut self, value: &Value) -> Result<(), Problem> {
        self.take_at(value, 0).map_err(|problem| problem.hint("keep large contents in a file"))
    }

    fn take_at(&mut self, value: &Value, depth: usize) -> Result<(), Problem> {
        self.taken += size_of::<Value>() + value.as_str().map_or(0, str::len);
        if self.taken > LARGEST {
            return Err(Problem::new(format!(
                "variables put over {} MB into this value",
                LARGEST >> 20
            )));
        }
        if depth > DEEPEST {
            return Err(Problem::new(format!(
                "variables nest this value more than {DEEPEST} deep"
            )));
        }
        match value {
            Value::Array(items) => items.iter().try_for_each(|item| self.take_at(item, depth + 1)),
            Value::Object(entries) => entries.iter().try_for_each(|(key, value)| {
                self.taken += key.len();
                self.take_at(value, depth + 1)
            }),
            _ => Ok(()),
        }
    }
}
