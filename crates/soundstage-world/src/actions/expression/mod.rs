//! The `${{ }}` language. The world evaluates what GitHub's servers do; a step's expressions are left to the runner.

mod evaluate;
mod syntax;
mod template;
mod values;

pub(super) use evaluate::{Contexts, Standing};
pub(super) use template::{check_condition, check_text, condition_source, inline};
pub(super) use values::text_of;
