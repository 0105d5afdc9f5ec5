//! Branch protection and rulesets. Both compile to one list of rules, which every change to a ref must meet.

mod conditions;
mod effective;
mod history;
mod merge_box;
mod protection;
mod required_checks;
mod rule;
mod rulesets;
mod violations;

pub use conditions::*;
pub use effective::*;
pub use merge_box::*;
pub use protection::*;
pub use rule::*;
pub use rulesets::*;
pub use violations::Violations;
