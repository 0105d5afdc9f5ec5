//! Why a message to a server came to nothing.

use std::fmt;

/// Its text is the rest of a sentence whose subject is the server: "exited with code 3".
#[derive(Debug, Clone)]
pub(in crate::mcp) enum Fault {
    /// The server cannot have acted on it, and a new connection may do better.
    Unsent(String),
    /// The server turned it away.
    Rejected(String),
    /// The server may have acted on it, so it must never be sent again.
    Lost(String),
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Self::Unsent(why) | Self::Rejected(why) | Self::Lost(why)) = self;
        f.write_str(why)
    }
}
