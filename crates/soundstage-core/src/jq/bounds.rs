//! jaq reads a program by recursion, so these keep any program inside the stack that it is read on.

use std::{panic, thread};

use jaq_core::load::Lexer;
use jaq_core::load::lex::{StrPart, Tok, Token};

use crate::problem::Problem;

const LONGEST: usize = 16 << 10;
const DEEPEST: usize = 64;

/// The bytes of stack that jq gets. Only the pages that it reaches take memory.
pub const STACK: usize = 256 << 20;

/// Does `work` on a thread with [`STACK`] bytes of stack.
pub fn on_deep_stack<T: Send>(work: impl FnOnce() -> T + Send) -> Result<T, Problem> {
    thread::scope(|scope| {
        let thread = thread::Builder::new().stack_size(STACK).spawn_scoped(scope, work);
        let thread = thread
            .map_err(|error| Problem::new(format!("cannot start a thread for jq: {error}")))?;
        Ok(thread.join().unwrap_or_else(|payload| panic::resume_unwind(payload)))
    })
}

pub(super) fn check(program: &str) -> Result<(), Problem> {
    let title = if program.len() > LONGEST {
        format!("this jq program is over {} KB", LONGEST >> 10)
    } else if Lexer::new(program).lex().unwrap_or_default().iter().any(|it| depth(it) > DEEPEST) {
        format!("this jq program nests brackets more than {DEEPEST} deep")
    } else {
        return Ok(());
    };
    Err(Problem::new(title).hint("split it into several checks"))
}

fn depth(token: &Token<&str>) -> usize {
    usize::from(matches!(token.1, Tok::Block(_)))
        + children(token).into_iter().map(depth).max().unwrap_or(0)
}

/// What is between a token's brackets, or interpolated into its string.
pub(super) fn children<'t, 'a>(token: &'t Token<&'a str>) -> Vec<&'t Token<&'a str>> {
    match &token.1 {
        Tok::Block(inner) => inner.iter().collect(),
        Tok::Str(parts) => parts
            .iter()
            .filter_map(|part| if let StrPart::Term(term) = part { Some(term) } else { None })
            .collect(),
        _ => Vec::new(),
    }
}
