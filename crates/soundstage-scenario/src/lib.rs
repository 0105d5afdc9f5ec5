//! The scenario file format: it reads files, checks them and expands them into cases.

mod agent;
mod budget;
mod case;
mod check;
mod discover;
mod format;
mod github;
mod load;
mod read;
mod schema;
mod step;

pub use agent::{Agent, ApiStyle, CommandLine, Judge, McpServer, McpSource, Model};
pub use case::{Assignments, Case, Idle, Ready, Requires, Service};
pub use check::MOST_ATTEMPTS;
pub use load::{DriverFacts, Options, load};
pub use schema::schema;
pub use step::{
    Action, Api, Criterion, Deliver, Dispatch, Expect, File, Mode, Order, Phase, Prompt,
    PromptText, Run, Show, StatusPattern, Step, Turns,
};
