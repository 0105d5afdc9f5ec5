//! Runs each jq program in a process of its own, which alone can be held to a time, a stack and an amount of memory.
//!
//! The program and its variables go to it as a line of JSON, then the input. The answer comes back as JSON.

use std::error::Error;
use std::io::{self, BufWriter, Write};
use std::process::{self, Command, Output, Stdio};
use std::time::Duration;
use std::{env, thread};

use nix::sys::resource::{Resource, setrlimit};
use soundstage_core::jq::{Jq, JqError, STACK, on_deep_stack};
use soundstage_core::problem::Problem;
use soundstage_core::text::shorten;
use soundstage_core::variables::Variables;

use crate::protocol::JQ;

const LONGEST_RUN: Duration = Duration::from_secs(10);
const MOST_MEMORY: u64 = 1 << 30;
/// The exit code of a process whose time ran out.
const TIMED_OUT: i32 = 124;

/// The worker's side.
pub(super) fn evaluate(
    program: &Jq,
    input: &str,
    variables: &Variables,
) -> Result<Vec<String>, JqError> {
    let problem = match ask(program, input, variables) {
        Ok(output) => match serde_json::from_slice(&output.stdout) {
            Ok(answer) => return answer,
            Err(_) => explain(program, &output),
        },
        Err(error) => Problem::new(format!("cannot run jq: {error}")),
    };
    Err(JqError::Program(problem))
}

fn ask(program: &Jq, input: &str, variables: &Variables) -> io::Result<Output> {
    let head = serde_json::to_string(&(program, variables))? + "\n";
    let mut command = Command::new(env::current_exe()?);
    command.arg(JQ).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn()?;
    if let Some(mut stdin) = child.stdin.take() {
        // If it has died, how it died says more.
        drop([&head, input].iter().try_for_each(|text| stdin.write_all(text.as_bytes())));
    }
    child.wait_with_output()
}

/// Rust aborts when the stack or the memory runs out, and only its last words tell which.
fn explain(program: &Jq, output: &Output) -> Problem {
    let said = String::from_utf8_lossy(&output.stderr);
    let (what, hint) = if output.status.code() == Some(TIMED_OUT) {
        (format!("ran for more than {}s", LONGEST_RUN.as_secs()), "look for a loop with no end")
    } else if said.contains("stack overflow") {
        ("recurses too deeply".to_owned(), "look for a function that always calls itself")
    } else if said.contains("memory allocation") || said.contains("capacity overflow") {
        (
            format!("needs over {} GB of memory", MOST_MEMORY >> 30),
            "look for a list or a string with no end",
        )
    } else {
        (format!("ended with {}", output.status), said.trim())
    };
    let problem = Problem::new(format!("jq `{}` {what}", shorten(program.0.trim(), 200)));
    if hint.is_empty() { problem } else { problem.hint(shorten(hint, 300)) }
}

/// The other process's side. It keeps its own time, so it ends even if the worker has gone.
pub(super) fn work() -> Result<(), Box<dyn Error>> {
    // Linux counts a thread's stack as data. A refusal means that a lower limit is in force, or that the system has none.
    for (resource, most) in
        [(Resource::RLIMIT_DATA, MOST_MEMORY + STACK as u64), (Resource::RLIMIT_CORE, 0)]
    {
        setrlimit(resource, most, most).ok();
    }
    thread::spawn(|| {
        thread::sleep(LONGEST_RUN);
        process::exit(TIMED_OUT);
    });
    let request = io::read_to_string(io::stdin())?;
    let (head, input) = request.split_once('\n').ok_or("the request is cut short")?;
    let (program, variables): (Jq, Variables) = serde_json::from_str(head)?;
    let answer = on_deep_stack(|| program.evaluate(input, &variables))
        .unwrap_or_else(|problem| Err(JqError::Program(problem)));
    let mut stdout = BufWriter::new(io::stdout());
    serde_json::to_writer(&mut stdout, &answer)?;
    Ok(stdout.flush()?)
}
