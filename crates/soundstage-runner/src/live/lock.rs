//! Keeps two runs apart.
//!
//! The lock is a ref, `refs/soundstage/lock/N`. It is taken by making the ref after the last, when all that exist are
//! dead: making a ref is the one atomic thing that GitHub promises. A holder is dead when its witness, a file that it
//! keeps under `flock`, is found here and free, or when it has not renewed the ref for a [`LEASE`] on GitHub's clock.

use std::fs::{self, File};
use std::path::PathBuf;
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};
use std::{env, process};

use http::Method;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::json;
use soundstage_core::text::shorten;
use soundstage_http::variable;
use tokio_util::sync::CancellationToken;

use super::client::{Client, Repeat, Result, clock, json, refusal, text};
use super::notes;
use crate::protocol::random_word;

const REFS: &str = "lock/";
const LEASE: Duration = Duration::from_secs(600);
const BETWEEN_RENEWALS: Duration = Duration::from_secs(120);
const TITLE: &str = "Soundstage's lock";
const TRIES: u32 = 5;

#[derive(Debug, Serialize, Deserialize)]
struct Holder {
    id: String,
    /// For whoever is turned away.
    description: String,
    /// Where its witness is, on its own machine.
    folder: PathBuf,
}

impl Holder {
    fn me() -> Self {
        let description = match (variable(&["GITHUB_REPOSITORY"]), variable(&["GITHUB_RUN_ID"])) {
            (Some(repo), Some(run)) => format!("workflow run {run} of {repo}"),
            _ => format!("process {}", process::id()),
        };
        let folder = env::temp_dir();
        Self { id: random_word(), description, folder: folder.canonicalize().unwrap_or(folder) }
    }

    /// The id is another's word, so it is kept from leading to any other file.
    fn witness(&self) -> PathBuf {
        let id: String = self.id.chars().filter(char::is_ascii_alphanumeric).collect();
        self.folder.join(format!("soundstage-lock-{id}"))
    }

    /// Known only on the holder's own machine.
    fn is_alive(&self) -> Option<bool> {
        let witness = Some(self.witness()).filter(|witness| witness.is_file())?;
        Some(File::open(witness).ok()?.try_lock_shared().is_err())
    }
}

/// One of the lock's refs.
pub(super) struct Claim {
    number: u64,
    holder: Holder,
    /// How long ago it was renewed.
    age: Duration,
}

impl Claim {
    pub(super) fn all(client: &Client) -> Result<Vec<Self>> {
        let mut claims = Vec::new();
        for (number, sha) in notes::find(client, REFS)? {
            let number = number.parse().map_err(|_| format!("`{REFS}{number}` is not a lock"))?;
            let path = client.own(&format!("git/commits/{sha}"));
            let answer = client.get(&path)?;
            let commit = json(&Method::GET, &path, &answer)?;
            let renewed = text(&commit, "/committer/date")?.parse::<Timestamp>();
            let age = clock(&answer).duration_since(renewed.map_err(|error| error.to_string())?);
            let holder = notes::read(client, &sha)?;
            claims.push(Self { number, holder, age: age.try_into().unwrap_or_default() });
        }
        Ok(claims)
    }

    /// An error unless its holder is dead.
    pub(super) fn give_way(&self, repo: &str) -> Result<()> {
        let holder = shorten(&self.holder.description, 200);
        match self.holder.is_alive() {
            Some(true) => Err(format!("{repo} is locked by {holder}, which runs on this machine")),
            None if self.age < LEASE => Err(format!(
                "{repo} is locked by {holder}, last heard of {}s ago. If that was killed, the lock lapses in {}s, \
                 or `soundstage clean --repo {repo} --force` takes it now",
                self.age.as_secs(),
                (LEASE - self.age).as_secs()
            )),
            Some(false) | None => Ok(()),
        }
    }
}

/// Our ref. Its commit changes with each renewal, but its tree does not.
#[derive(Clone)]
struct Lease {
    name: String,
    tree: String,
}

impl Lease {
    fn is_ours(&self, client: &Client) -> Result<bool> {
        let Some(sha) = notes::target(client, &self.name)? else {
            return Ok(false);
        };
        let commit = client.read(&client.own(&format!("git/commits/{sha}")))?;
        Ok(text(&commit, "/tree/sha")? == self.tree)
    }

    /// Whether it is still ours.
    fn renew(&self, client: &Client) -> Result<bool> {
        let body = json!({"sha": notes::commit(client, TITLE, &self.tree, &[])?, "force": true});
        if !self.is_ours(client)? {
            return Ok(false);
        }
        client.write(Method::PATCH, &notes::path(&self.name), &body, Repeat::Never).map(|_| true)
    }

    /// It looks before each try, since after a lost answer the name may be the next holder's.
    fn remove(&self, client: &Client) -> Result<()> {
        let path = client.own(&notes::path(&self.name));
        let mut tries = 0;
        while self.is_ours(client)? {
            let error = match client.send(&Method::DELETE, &path, None, Repeat::Never) {
                Ok(answer) if answer.status().is_success() => break,
                Ok(answer) => refusal(&Method::DELETE, &path, &answer),
                Err(error) => error,
            };
            tries += 1;
            if tries == TRIES {
                return Err(error);
            }
            client.pause(Duration::from_millis(200) * tries)?;
        }
        Ok(())
    }
}

pub(super) struct Lock {
    lease: Lease,
    witness: (PathBuf, File),
    /// Cancelled once another may hold the lock.
    pub(super) lost: CancellationToken,
    released: CancellationToken,
    renewer: Option<JoinHandle<()>>,
    /// How many dead holders, or with `force` living ones, it was taken from.
    pub(super) displaced: usize,
}

impl Lock {
    pub(super) fn take(client: &Client, force: bool) -> Result<Self> {
        let (me, repo) = (Holder::me(), &client.access.repo);
        let check = |claims: &[Claim]| {
            claims.iter().filter(|_| !force).try_for_each(|claim| claim.give_way(repo))
        };
        let mut claims = Claim::all(client)?;
        check(&claims)?;
        let tree = notes::write(client, &me)?;
        let sha = notes::commit(client, TITLE, &tree, &[])?;
        let path = me.witness();
        let witness = File::create_new(&path).and_then(|file| file.lock().map(|()| file));
        let witness =
            witness.map_err(|error| format!("cannot make {}: {error}", path.display()))?;
        let mut lock = Self {
            lease: Lease { name: String::new(), tree },
            witness: (path, witness),
            lost: CancellationToken::new(),
            released: CancellationToken::new(),
            renewer: None,
            displaced: 0,
        };
        let mut contend = || {
            for _ in 0..TRIES {
                let last = claims.iter().map(|claim| claim.number).max().unwrap_or_default();
                lock.lease.name = format!("{REFS}{}", last.saturating_add(1));
                let is_made = notes::create(client, &lock.lease.name, &sha)?;
                // Between our look and our ref, the lock may have been freed and taken under a lower number.
                claims = Claim::all(client)?;
                claims.retain(|claim| claim.holder.id != me.id);
                check(&claims)?;
                if is_made {
                    return claims.iter().try_for_each(|claim| displace(client, claim));
                }
            }
            Err(format!("{repo} is locked by one run after another"))
        };
        if let Err(error) = contend() {
            return Err(match lock.release(&client.until(|| false)) {
                Ok(()) => error,
                Err(also) => format!("{error}\n{also}"),
            });
        }
        lock.displaced = claims.len();
        let (lease, lost, released) =
            (lock.lease.clone(), lock.lost.clone(), lock.released.clone());
        let client = client.until(move || released.is_cancelled());
        lock.renewer = Some(thread::spawn(move || keep_renewing(&client, &lease, &lost)));
        Ok(lock)
    }

    /// To be asked before anything is removed.
    pub(super) fn confirm(&self, client: &Client) -> Result<()> {
        if self.lost.is_cancelled() || !self.lease.is_ours(client)? {
            self.lost.cancel();
            return Err(Self::loss(&client.access.repo));
        }
        Ok(())
    }

    pub(super) fn loss(repo: &str) -> String {
        format!("this run has lost its lock on {repo}, so it leaves the repository alone")
    }

    /// If the ref stays, so does the witness, by which the next run here knows it for dead.
    pub(super) fn release(mut self, client: &Client) -> Result<()> {
        self.released.cancel();
        drop(self.renewer.take().map(JoinHandle::join));
        self.lease.remove(client).map_err(|error| format!("cannot release the lock: {error}"))?;
        drop(fs::remove_file(&self.witness.0));
        Ok(())
    }
}

fn displace(client: &Client, claim: &Claim) -> Result<()> {
    let path = client.own(&notes::path(&format!("{REFS}{}", claim.number)));
    let answer = client.send(&Method::DELETE, &path, None, Repeat::Safe)?;
    if !matches!(answer.status().as_u16(), 200..300 | 404 | 422) {
        return Err(refusal(&Method::DELETE, &path, &answer));
    }
    if claim.holder.is_alive() == Some(false) {
        drop(fs::remove_file(claim.holder.witness()));
    }
    Ok(())
}

fn keep_renewing(client: &Client, lease: &Lease, lost: &CancellationToken) {
    let mut renewed = Instant::now();
    while client.pause(BETWEEN_RENEWALS).is_ok() {
        match lease.renew(client) {
            Ok(true) => renewed = Instant::now(),
            Err(_) if renewed.elapsed() + BETWEEN_RENEWALS < LEASE => {}
            Ok(false) | Err(_) => return lost.cancel(),
        }
    }
}
