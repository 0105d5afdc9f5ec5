//! Pushes. The `git` program stores the objects, and the world moves the refs.

use std::fs::File;
use std::io::{self, BufReader, Read};
use std::sync::Arc;

use http::StatusCode;
use http_body_util::BodyExt;
use hyper::body::Incoming;
use serde_json::Value;
use soundstage_core::audit::AuditEntry;
use soundstage_world::{RefUpdate, Sha, parse_sha};
use tokio::io::AsyncWriteExt;

use super::gate::{Admission, Refusal, Target, decoded};
use super::packet;
use super::quarantine::Quarantine;
use super::report::{self, Report};
use crate::faults::{self, Disturbance};
use crate::net::body::{Body, whole};
use crate::state::State;

const CAPABILITIES: &str = "report-status delete-refs side-band-64k quiet atomic ofs-delta push-options object-format=sha1 agent=soundstage";

/// GitHub's limit on one push, in bytes.
const MAX_PUSH: u64 = 2 << 30;

/// Far above any real ref's name, and low enough for a report line that quotes it to fit in a packet.
const MAX_NAME: usize = 4096;

pub(super) fn advertise(state: &State, admission: &Admission) -> Result<Body, Refusal> {
    let refs = match admission.target {
        Target::Repo(repo) => state.world.lock().git(&admission.actor, repo)?.refs("refs/")?,
        Target::Gist(gist) => state.world.lock().find(gist)?.git.refs("refs/")?,
    };
    let mut lines = refs
        .iter()
        .filter(|it| !it.name.starts_with("refs/pull/"))
        .map(|it| format!("{} {}", it.target, it.name));
    let first = lines.next().unwrap_or_else(|| format!("{} capabilities^{{}}", Sha::ZERO_SHA1));
    let mut out = Vec::new();
    packet::write(&mut out, "# service=git-receive-pack\n");
    out.extend(packet::FLUSH);
    packet::write(&mut out, format!("{first}\0{CAPABILITIES}\n"));
    lines.for_each(|line| packet::write(&mut out, line + "\n"));
    out.extend(packet::FLUSH);
    Ok(whole(out))
}

/// A push that has arrived whole, and has changed nothing yet.
pub(super) struct Push {
    admission: Admission,
    commands: Commands,
    pack: Box<dyn Read + Send>,
    quarantine: Quarantine,
}

impl Push {
    /// Gives none for the empty push by which git learns, before a large one, whether its credentials hold.
    pub(super) async fn receive(
        admission: Admission,
        gzip: bool,
        mut body: Incoming,
    ) -> Result<Option<Push>, Refusal> {
        let quarantine = Quarantine::new(&admission.folder)?;
        let mut spool = tokio::fs::File::create(quarantine.spool()).await?;
        let mut size = 0;
        while let Some(frame) = body.frame().await {
            let data = frame.map_err(Refusal::malformed)?.into_data().unwrap_or_default();
            size += data.len() as u64;
            if size > MAX_PUSH {
                return Err(Refusal::new(
                    StatusCode::PAYLOAD_TOO_LARGE,
                    "pack exceeds maximum allowed size (2.00 GiB)",
                ));
            }
            spool.write_all(&data).await?;
        }
        spool.flush().await?;

        let read = tokio::task::spawn_blocking(move || {
            let spool = BufReader::new(File::open(quarantine.spool())?);
            let mut pack = Box::new(decoded(spool, gzip).take(MAX_PUSH));
            let commands = Commands::read(&mut pack).map_err(Refusal::malformed)?;
            let is_empty = commands.updates.is_empty();
            Ok((!is_empty).then(|| Push { admission, commands, pack, quarantine }))
        });
        read.await.map_err(io::Error::other)?
    }

    /// What it asks for, as the body of an audit entry.
    pub(super) fn describe(&self) -> Value {
        report::describe(self.commands.updates.iter().map(|update| (update, None)))
    }

    /// Applies it, and records `entry` with its outcome.
    pub(super) async fn carry_out(
        self,
        state: &Arc<State>,
        entry: AuditEntry,
        disturbance: Option<Arc<Disturbance>>,
    ) -> Result<Body, Refusal> {
        // This goes on if the client hangs up, so a push that lands is always recorded.
        let (state, in_flight) = (Arc::clone(state), state.activity.begin());
        let task = tokio::task::spawn_blocking(move || {
            let _held = in_flight;
            let record = |entry| faults::record(&state.trail, disturbance.as_deref(), entry);
            self.apply(&state, |report| record(report.audit(entry.clone())))
                .inspect_err(|refusal| record(refusal.audit(entry)))
        });
        task.await.map_err(io::Error::other)?.map(whole)
    }

    fn apply(self, state: &State, record: impl FnOnce(&Report)) -> Result<Vec<u8>, Refusal> {
        let Push { admission, commands, pack, quarantine } = self;
        let has_pack = commands.updates.iter().any(|update| update.new.is_some());
        let stored = if has_pack { quarantine.admit(pack)? } else { Ok(()) };
        let _writing = state.trail.begin_write();
        let mut world = state.world.lock();
        let report = match stored {
            Ok(()) => {
                let (actor, updates) = (&admission.actor, &commands.updates);
                let atomic = commands.asks("atomic");
                match admission.target {
                    Target::Repo(repo) => {
                        let bypass = |update| world.bypassed_rules(actor, repo, update);
                        let bypassed = updates.iter().map(bypass).collect();
                        let outcomes = world.push(actor, repo, updates, atomic)?;
                        Report::of_refs(&world, repo, updates, outcomes, bypassed)
                    }
                    Target::Gist(gist) => Report::of_outcomes(
                        updates,
                        &world.push_gist(actor, gist, updates, atomic)?,
                    ),
                }
            }
            Err(complaint) => Report::of_bad_pack(&commands.updates, complaint),
        };
        // Releasing the world starts the workflows, whose checks auto-merge must see.
        drop(world);
        state.world.lock().run_auto_merges();
        record(&report);
        Ok(report.encode(commands.asks("report-status"), commands.asks("side-band-64k")))
    }
}

/// What a push sends before its pack.
#[derive(Default)]
struct Commands {
    updates: Vec<RefUpdate>,
    capabilities: String,
}

impl Commands {
    fn read(request: &mut impl Read) -> io::Result<Commands> {
        let mut commands = Commands::default();
        while let Some(line) = packet::read(request)? {
            let (command, capabilities) = line.split_once('\0').unwrap_or((&line, ""));
            commands.capabilities.push_str(capabilities);
            // Where the client's history ends does not matter: the repository must have whatever the pack lacks.
            if !command.starts_with("shallow ") {
                commands.updates.push(
                    parse_update(command)
                        .ok_or_else(|| packet::malformed("expected OLD NEW REF"))?,
                );
            }
        }
        // GitHub accepts push options and does nothing with them.
        while commands.asks("push-options") && packet::read(request)?.is_some() {}
        Ok(commands)
    }

    fn asks(&self, capability: &str) -> bool {
        self.capabilities.split(' ').any(|asked| asked == capability)
    }
}

fn parse_update(command: &str) -> Option<RefUpdate> {
    let mut words = command.splitn(3, ' ');
    let mut sha = || parse_sha(words.next()?).map(|sha| (!sha.is_zero()).then_some(sha));
    let (old, new) = (sha()?, sha()?);
    Some(RefUpdate {
        old,
        new,
        name: words.next().filter(|name| name.len() <= MAX_NAME)?.to_owned(),
    })
}
