use std::fs::{self, File};
use std::io::{BufRead, BufReader, ErrorKind, Read, Write};
use std::net::TcpListener;
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::LazyLock;

use nix::sys::signal::{Signal, kill};
use nix::sys::stat::Mode;
use nix::unistd::Pid;
use serde_json::Value;
use tempfile::TempDir;

pub(crate) fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("../..")
        .canonicalize()
        .expect("the repository exists")
}

/// Both modes. Outside CI, a machine that forbids namespaces tests only the other.
pub(crate) fn modes() -> &'static [&'static str] {
    static MODES: LazyLock<Vec<&str>> = LazyLock::new(|| {
        let ran = Project::with("steps: [run: 'true']").run(&["--isolation", "namespace"]);
        if ran.code == 2 && std::env::var_os("CI").is_none() {
            eprintln!("namespace mode is not tested: {}", ran.stderr);
            return vec!["proxy"];
        }
        vec!["namespace", "proxy"]
    });
    &MODES
}

/// A folder of scenarios, with an awkward name, and a temp folder of its own.
pub(crate) struct Project {
    root: TempDir,
}

impl Project {
    pub(crate) fn new() -> Self {
        let project =
            Self { root: tempfile::Builder::new().prefix("t").tempdir().expect("a temp folder") };
        fs::create_dir(project.path("")).expect("the project's folder");
        fs::create_dir(project.tmp()).expect("the project's temp folder");
        project
    }

    pub(crate) fn with(scenario: &str) -> Self {
        let project = Self::new();
        project.write("a.scenario.yaml", scenario);
        project
    }

    pub(crate) fn root(&self) -> &Path {
        self.root.path()
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.root.path().join("café tests").join(name)
    }

    pub(crate) fn tmp(&self) -> PathBuf {
        self.root.path().join("tmp")
    }

    pub(crate) fn write(&self, name: &str, text: &str) {
        let path = self.path(name);
        fs::create_dir_all(path.parent().expect("a parent")).expect("a folder");
        fs::write(path, text.trim_start_matches('\n')).expect("a file");
    }

    pub(crate) fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    pub(crate) fn command(&self, args: &[&str]) -> Command {
        self.command_of(Path::new(env!("CARGO_BIN_EXE_soundstage")), args)
    }

    pub(crate) fn command_of(&self, program: &Path, args: &[&str]) -> Command {
        let path = format!(
            "{}:{}",
            repository().join(".tools/bin").display(),
            std::env::var("PATH").unwrap_or_default()
        );
        let mut command = Command::new(program);
        command.args(args).current_dir(self.path("")).env_clear();
        command.env("PATH", path).env("HOME", self.root.path()).env("TMPDIR", self.tmp());
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub(crate) fn run(&self, args: &[&str]) -> Ran {
        self.finish(self.command(&["run"]).args(args))
    }

    pub(crate) fn finish(&self, command: &mut Command) -> Ran {
        self.wait(command.spawn().expect("soundstage starts"))
    }

    pub(crate) fn wait(&self, child: Child) -> Ran {
        let output = child.wait_with_output().expect("soundstage ends");
        let scorecard = fs::read(self.path("soundstage-out/scorecard.json"));
        Ran {
            code: output.status.code().unwrap_or(-1),
            stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
            stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
            scorecard: scorecard.map_or(Value::Null, |json| {
                serde_json::from_slice(&json).expect("the scorecard is JSON")
            }),
        }
    }

    /// What runs have left in the temp folder.
    pub(crate) fn leftovers(&self) -> Vec<PathBuf> {
        fs::read_dir(self.tmp())
            .expect("the temp folder")
            .map(|entry| entry.expect("an entry").path())
            .collect()
    }

    /// A named pipe in the project's folder.
    pub(crate) fn pipe(&self, name: &str) -> Pipe {
        let path = self.path(name);
        drop(fs::remove_file(&path));
        nix::unistd::mkfifo(&path, Mode::S_IRWXU).expect("a named pipe");
        let probe = File::options()
            .read(true)
            .custom_flags(nix::libc::O_NONBLOCK)
            .open(&path)
            .expect("the pipe opens");
        Pipe { path, probe }
    }
}

/// Processes hold this open, so its end is the event of their end.
pub(crate) struct Pipe {
    path: PathBuf,
    probe: File,
}

impl Pipe {
    /// Waits for a line. Reading on to the end waits for the last holder to die.
    pub(crate) fn await_line(&self) -> BufReader<File> {
        let mut reader = BufReader::new(File::open(&self.path).expect("the pipe opens"));
        reader.read_line(&mut String::new()).expect("a line");
        reader
    }

    /// Whether a process holds it open at this moment, and what was written.
    pub(crate) fn drain(&mut self) -> (bool, String) {
        let mut written = Vec::new();
        let held = self
            .probe
            .read_to_end(&mut written)
            .is_err_and(|error| error.kind() == ErrorKind::WouldBlock);
        (held, String::from_utf8_lossy(&written).into_owned())
    }
}

#[derive(Debug)]
pub(crate) struct Ran {
    pub(crate) code: i32,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
    pub(crate) scorecard: Value,
}

impl Ran {
    #[track_caller]
    pub(crate) fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "\n{}\n{}", self.stdout, self.stderr);
        self
    }

    /// The first case's reason holds all of these.
    #[track_caller]
    pub(crate) fn because(self, parts: &[&str]) -> Self {
        let reason = self.scorecard["cases"][0]["reason"].as_str().unwrap_or_default();
        for part in parts {
            assert!(reason.contains(part), "no `{part}` in: {reason}");
        }
        self
    }

    pub(crate) fn cases(&self, field: &str) -> Vec<String> {
        column(&self.scorecard["cases"], field)
    }

    pub(crate) fn attempt(&self) -> &Value {
        &self.scorecard["cases"][0]["attempts"][0]
    }

    /// A field of each of the first case's steps.
    pub(crate) fn steps(&self, field: &str) -> Vec<String> {
        column(&self.attempt()["steps"], field)
    }
}

fn column(rows: &Value, field: &str) -> Vec<String> {
    let text =
        |row: &Value| row[field].as_str().map_or_else(|| row[field].to_string(), str::to_owned);
    rows.as_array().expect("a list").iter().map(text).collect()
}

pub(crate) fn run(scenario: &str) -> Ran {
    Project::with(scenario).run(&[])
}

pub(crate) fn send(child: &Child, signal: Signal) {
    kill(Pid::from_raw(child.id().cast_signed()), signal).expect("the signal is sent");
}

/// The port of a web server outside any case, which answers "outside".
pub(crate) fn outside_server() -> u16 {
    let server = TcpListener::bind("127.0.0.1:0").expect("a port");
    let port = server.local_addr().expect("an address").port();
    std::thread::spawn(move || {
        for mut stream in server.incoming().flatten() {
            BufReader::new(&stream)
                .lines()
                .map_while(Result::ok)
                .take_while(|line| !line.is_empty())
                .for_each(drop);
            drop(stream.write_all(
                b"HTTP/1.1 200 OK\r\nContent-Length: 7\r\nConnection: close\r\n\r\noutside",
            ));
        }
    });
    port
}
