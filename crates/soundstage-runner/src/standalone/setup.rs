//! What `exec` and `serve` have in common.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, Write};
use std::net::{Ipv4Addr, TcpListener};
use std::path::PathBuf;

use soundstage_core::problem::{Problem, suggest};
use soundstage_core::text::printable;
use soundstage_github::harness::{Background, Dial, Listeners, Options, read_world};
use soundstage_process::Scratch;
use soundstage_world::Seed;

/// How to start a local GitHub.
#[derive(Debug)]
pub struct Standalone {
    /// The world file. Without one there is a user, `octocat`, and nothing else.
    pub world: Option<PathBuf>,
    /// The user whose token is `GH_TOKEN`, if not the first.
    pub actor: Option<String>,
    /// Where the audit trail is written at the end.
    pub audit: Option<PathBuf>,
    /// Outside hosts that the proxy forwards to.
    pub allow: Vec<String>,
}

/// Checked input, and a scratch folder. No thread has been started.
pub(super) struct Prepared {
    seed: Seed,
    actor: String,
    audit: Option<File>,
    allow: Vec<String>,
    pub(super) scratch: Scratch,
}

pub(super) struct Started {
    pub(super) github: Background,
    /// The variables that send programs here. An empty one hides the caller's.
    pub(super) env: Vec<(String, String)>,
    audit: Option<File>,
    _scratch: Scratch,
}

/// Turns an error into the reason why nothing was started.
pub(super) fn cannot<E: Display>(what: impl Display) -> impl Fn(E) -> Vec<Problem> {
    move |error| vec![Problem::new(format!("cannot {what}: {error}"))]
}

impl Standalone {
    pub(super) fn prepare(self) -> Result<Prepared, Vec<Problem>> {
        let seed = self.world.as_deref().map(read_world).transpose()?.unwrap_or_default();
        let actor = self.actor.unwrap_or_else(|| seed.default_user().to_owned());
        if !seed.users().iter().any(|login| login.eq_ignore_ascii_case(&actor)) {
            let hint = if seed.apps.contains_key(&actor) {
                "an App signs in by itself, with the id and the key in its variables".to_owned()
            } else {
                suggest(&actor, seed.users())
            };
            return Err(vec![Problem::new(format!("the world has no user `{actor}`")).hint(hint)]);
        }
        if let Some(host) =
            self.allow.iter().find(|host| host.is_empty() || host.contains(['/', ' ', ',']))
        {
            return Err(vec![Problem::new(format!("`{host}` is not a host")).hint(
                "--allow takes example.com, example.com:8443 or *.example.com, and can be repeated",
            )]);
        }
        let create = |path: PathBuf| {
            File::create(&path).map_err(cannot(format!("write {}", path.display())))
        };
        let audit = self.audit.map(create).transpose()?;
        Scratch::sweep();
        let scratch = Scratch::claim().map_err(cannot("make a scratch folder"))?;
        Ok(Prepared { seed, actor, audit, allow: self.allow, scratch })
    }
}

impl Prepared {
    pub(super) fn allows_hosts(&self) -> bool {
        !self.allow.is_empty()
    }

    /// `https` and `dial` are the ways in and out of a network namespace.
    pub(super) fn start(
        self,
        port: u16,
        https: Option<TcpListener>,
        dial: Option<Dial>,
    ) -> Result<Started, Vec<Problem>> {
        let http = TcpListener::bind((Ipv4Addr::LOCALHOST, port))
            .map_err(cannot(format!("listen on port {port}")))?;
        let options = Options { allow: self.allow, dial, ..Options::default() };
        let github =
            Background::start(&self.seed, self.scratch.path(), options, Listeners { http, https })
                .map_err(cannot("start the local GitHub"))?;
        let env = github.env(&self.actor).map_err(cannot("configure gh and git"))?;
        Ok(Started { github, env, audit: self.audit, _scratch: self.scratch })
    }
}

impl Started {
    /// Writes the audit trail, says what was called and is lacking and which faults never fired, and stops.
    /// Returns whether the trail was written.
    pub(super) fn finish(self) -> bool {
        let server = self.github.server();
        let say = |what: &str, names: Vec<String>| {
            if !names.is_empty() {
                drop(writeln!(
                    io::stderr(),
                    "soundstage: {what}: {}",
                    printable(&names.join(", "))
                ));
            }
        };
        say("called, but not implemented by the local GitHub", server.gaps());
        server
            .job_troubles()
            .into_iter()
            .for_each(|trouble| say("a workflow failed", vec![trouble]));
        say("hosts that the proxy refused for want of --allow", server.refused_hosts());
        let unfired = server.faults().into_iter().filter(|added| added["fired"] == 0);
        say("faults that never fired", unfired.map(|added| added["fault"].to_string()).collect());
        let failure = self.audit.as_ref().and_then(|file| server.write_audit(file).err());
        say("cannot write the audit trail", failure.iter().map(ToString::to_string).collect());
        failure.is_none()
    }
}
