//! Runs the real git, gh and other programs against the server, through its proxy.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;

/// A working folder, a scratch HOME and an environment that holds nothing of the caller's but PATH.
#[derive(Clone)]
pub(crate) struct Shell {
    /// The working folder.
    pub(crate) dir: PathBuf,
    pub(super) home: PathBuf,
    pub(super) env: Vec<(String, String)>,
    input: String,
}

/// What a finished program left.
#[derive(Debug)]
pub(crate) struct Ran {
    pub(crate) command: String,
    pub(crate) code: Option<i32>,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

/// The folder into which `scripts/test` installs outside programs.
pub(super) fn tools() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../.tools")
}

/// A PATH with those first.
pub(super) fn search_path() -> String {
    format!("{}:{}", tools().join("bin").display(), std::env::var("PATH").unwrap())
}

impl Shell {
    pub(super) fn new(home: PathBuf, env: Vec<(String, String)>) -> Shell {
        let dir = home.join("work");
        std::fs::create_dir(&dir).unwrap();
        Shell { dir, home, env, input: String::new() }
    }

    /// A shell with one more variable.
    pub(crate) fn with(&self, name: &str, value: &str) -> Shell {
        let mut shell = self.clone();
        shell.env.push((name.to_owned(), value.to_owned()));
        shell
    }

    /// A shell in which gh prints as it does to a terminal.
    pub(crate) fn terminal(&self) -> Shell {
        self.with("GH_FORCE_TTY", "120").with("NO_COLOR", "1").with("GH_PAGER", "cat")
    }

    /// A shell whose programs read `input`.
    pub(crate) fn stdin(&self, input: &str) -> Shell {
        Shell { input: input.to_owned(), ..self.clone() }
    }

    /// Clones `owner/name` over HTTPS and returns a shell inside the clone.
    #[track_caller]
    pub(crate) fn checkout(&self, repo: &str) -> Shell {
        let folder = repo.replace('/', "-");
        self.git(&["clone", &format!("https://github.com/{repo}.git"), &folder]).ok();
        Shell { dir: self.dir.join(folder), ..self.clone() }
    }

    /// Writes a file under the working folder.
    pub(crate) fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        let path = self.dir.join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content).unwrap();
    }

    pub(crate) fn git(&self, args: &[&str]) -> Ran {
        self.run("git", args)
    }

    pub(crate) fn gh(&self, args: &[&str]) -> Ran {
        self.run("gh", args)
    }

    pub(crate) fn run(&self, program: &str, args: &[&str]) -> Ran {
        let mut child = Command::new(program)
            .args(args)
            .current_dir(&self.dir)
            .env_clear()
            .env("PATH", search_path())
            .env("HOME", &self.home)
            .env("TMPDIR", &self.home)
            .envs(self.env.iter().cloned())
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap_or_else(|error| {
                panic!("could not start {program}: {error}; scripts/test installs what tests need")
            });
        let mut stdin = child.stdin.take().unwrap();
        let output = std::thread::scope(|scope| {
            // A program may end without reading its input.
            scope.spawn(move || stdin.write_all(self.input.as_bytes()).ok());
            child.wait_with_output().unwrap()
        });
        Ran {
            command: format!("{program} {}", args.join(" ")),
            code: output.status.code(),
            stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
            stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
        }
    }
}

impl Ran {
    /// The output without its final newline, after checking that the program succeeded.
    #[track_caller]
    pub(crate) fn ok(&self) -> String {
        assert_eq!(
            self.code,
            Some(0),
            "`{}` failed:\n{}{}",
            self.command,
            self.stdout,
            self.stderr
        );
        self.stdout.trim_end_matches('\n').to_owned()
    }

    /// The output as JSON, after checking that the program succeeded.
    #[track_caller]
    pub(crate) fn json(&self) -> Value {
        serde_json::from_str(&self.ok()).unwrap()
    }

    /// Checks that the program failed, and that its standard error holds `words`.
    #[track_caller]
    pub(crate) fn fails(&self, words: &str) {
        assert_ne!(
            self.code,
            Some(0),
            "`{}` succeeded:\n{}{}",
            self.command,
            self.stdout,
            self.stderr
        );
        assert!(
            self.stderr.contains(words),
            "`{}` did not say {words:?}:\n{}",
            self.command,
            self.stderr
        );
    }
}
