//! The scenario file format: it reads files, checks them and expands them into cases.

mod case;
mod check;
mod discover;
mod format;
mod github;
mod load;
mod read;
mod schema;
mod step;

pub use case::{Agent, Assignments, Case, Idle, Ready, Requires, Service};
pub use load::{DriverFacts, Options, load};
pub use schema::schema;
pub use step::{
    Action, Api, Deliver, Dispatch, Expect, File, Mode, Order, Phase, Prompt, PromptText, Run,
    Show, StatusPattern, Step,
};
