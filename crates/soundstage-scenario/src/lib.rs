//! The scenario file format: it reads files, checks them and expands them into cases.

mod case;
mod step;

pub use case::{Agent, Assignments, Case, Ready, Requires, Service};
pub use step::{
    Action, Api, Expect, File, Mode, Phase, Prompt, PromptText, Run, StatusPattern, Step,
};
