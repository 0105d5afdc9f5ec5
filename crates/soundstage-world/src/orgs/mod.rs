//! Organisations: their settings, members, invitations and teams.

mod events;
mod invitations;
mod members;
mod policy;
mod team_access;
mod teams;

pub use events::*;
pub use invitations::*;
pub use policy::*;
pub use team_access::*;
pub use teams::*;
