//! The programs under test: `TESTS --play ROLE MODE FOLDER SCRIPT`.

use std::ffi::OsString;
use std::io::Write;
use std::net::TcpListener;
use std::path::Path;
use std::process::{Command, ExitCode};

use soundstage_process::{
    Exit, Isolation, IsolationError, Sandbox, Scratch, enter, enter_attached, private_tmp,
};

use crate::support::{command_in, runtime, unlimited};

pub(crate) fn arguments(role: &str, mode: Isolation, folder: &Path, script: &str) -> Vec<OsString> {
    vec!["--play".into(), role.into(), mode.to_string().into(), folder.into(), script.into()]
}

/// Plays the role on the command line, if there is one.
pub(crate) fn play() -> Option<ExitCode> {
    let args: Vec<_> = std::env::args().skip(1).collect();
    let args: Vec<_> = args.iter().map(String::as_str).collect();
    let &["--play", role, mode, folder, script] = args.as_slice() else { return None };
    let (mode, folder) = (mode.parse().unwrap(), Path::new(folder));
    std::env::set_current_dir(folder).unwrap();
    match role {
        "case" | "attached" | "private-tmp" => return Some(case(role, mode, folder, script)),
        "parent" => runtime().block_on(async {
            let exe = std::env::current_exe().unwrap();
            let env: Vec<_> = std::env::vars_os().collect();
            let mut case =
                Sandbox::start(&exe, &arguments("case", mode, folder, script), &env).unwrap();
            case.wait().await.unwrap();
        }),
        "command" => {
            runtime().block_on(command_in(folder, script).run(&unlimited())).unwrap();
        }
        "listen" => {
            let _listener = TcpListener::bind(("127.0.0.1", script.parse().unwrap())).unwrap();
            println!("listening");
            std::thread::sleep(std::time::Duration::from_secs(600));
        }
        "scratch" => return Some(scratch(script)),
        "sweep" => print!("{}", Scratch::sweep()),
        "churn" => churn(),
        _ => panic!("no role {role}"),
    }
    Some(ExitCode::SUCCESS)
}

/// Runs the script as the worker's child, and greets whoever connects to port 443.
fn case(role: &str, mode: Isolation, folder: &Path, script: &str) -> ExitCode {
    let isolate = || -> Result<_, IsolationError> {
        let enter = if role == "attached" { enter_attached } else { enter };
        let entered = enter(mode, &["api.github.test"], folder)?;
        if role == "private-tmp" {
            private_tmp(&folder.join("tmp"), &[folder, Path::new("/usr")])?;
        }
        Ok(entered)
    };
    match isolate().map(|entered| entered.https) {
        Ok(Some(https)) => drop(std::thread::spawn(move || {
            https.incoming().for_each(|client| client.unwrap().write_all(b"hello\n").unwrap());
        })),
        Ok(None) => {}
        Err(error) => return failure(error),
    }
    bash(&mut Command::new("bash"), script)
}

/// Runs the script in a claimed folder, and keeps the folder if the script fails.
fn scratch(script: &str) -> ExitCode {
    let scratch = match Scratch::claim() {
        Ok(scratch) => scratch,
        Err(error) => return failure(error),
    };
    let code = bash(Command::new("bash").current_dir(scratch.path()), script);
    if code != ExitCode::SUCCESS {
        scratch.keep().unwrap();
    }
    code
}

/// Claims and sweeps as fast as it can, and panics if a claimed folder vanishes.
fn churn() {
    for _ in 0..300 {
        let scratch = Scratch::claim().unwrap();
        std::fs::write(scratch.path().join("state"), "mine").unwrap();
        Scratch::sweep();
        assert_eq!(std::fs::read(scratch.path().join("state")).unwrap(), b"mine");
    }
}

fn bash(bash: &mut Command, script: &str) -> ExitCode {
    let status = bash.args(["-euc", script]).status().unwrap();
    ExitCode::from(u8::try_from(Exit::from(status).code()).unwrap())
}

fn failure(error: impl std::fmt::Display) -> ExitCode {
    eprintln!("{error}");
    ExitCode::from(3)
}
