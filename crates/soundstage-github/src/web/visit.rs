//! What a handler of the web hosts knows of a request, and what it answers.

use std::path::PathBuf;

use soundstage_world::{Actor, Entry, Error, Git, RepoId, Result, Sha, World};

use super::html::Html;
use super::logs::Log;
use crate::git::Archive;
use crate::links::{Grant, Links, SIGNATURE};

/// Longer than any ref's name; it bounds the search for where a revision ends.
const MAX_REVISION: usize = 300;

pub(super) struct Visit<'a> {
    pub(super) actor: &'a Actor,
    pub(super) query: &'a str,
    /// The server's own origin, if the client came by it.
    pub(super) local: Option<&'a str>,
}

pub(super) enum Outcome {
    Page(Html),
    /// A file of a repository or a gist.
    Raw {
        name: String,
        bytes: Vec<u8>,
    },
    /// A diff or a patch.
    Text(Vec<u8>),
    Redirect(String),
    /// A stored file, which is read once the world is unlocked.
    Download {
        name: String,
        file: PathBuf,
    },
    Archive(Archive),
    Log(Log),
    /// A zip of logs.
    Logs {
        name: String,
        entries: Vec<(String, Log)>,
    },
    /// GitHub has this and the local GitHub does not.
    Unimplemented,
}

impl Visit<'_> {
    pub(super) fn links<'a>(&'a self, world: &'a World) -> Links<'a> {
        Links { world, local: self.local }
    }

    pub(super) fn param(&self, name: &str) -> Option<String> {
        let mut pairs = form_urlencoded::parse(self.query.as_bytes());
        pairs.find(|(key, _)| key == name).map(|(_, value)| value.into_owned())
    }

    pub(super) fn holds(&self, world: &World, grant: Grant) -> bool {
        self.param(SIGNATURE).is_some_and(|it| world.is_signed_link(&grant.resource(), &it))
    }

    /// A repository's storage, for a visitor who has either the right to read it or a signed URL.
    pub(super) fn git<'a>(&self, world: &'a World, repo: RepoId, grant: Grant) -> Result<&'a Git> {
        if self.holds(world, grant) { Ok(&world[repo].git) } else { world.git(self.actor, repo) }
    }
}

/// A file or folder, as a URL names it.
pub(super) struct Place<'a> {
    pub(super) revision: &'a str,
    pub(super) commit: Sha,
    pub(super) entry: Entry,
}

impl<'a> Place<'a> {
    /// Reads `REVISION/PATH`, in which both parts may hold slashes.
    pub(super) fn find(git: &Git, place: &'a str) -> Result<Place<'a>> {
        let ends = place.match_indices('/').map(|(end, _)| end).chain([place.len()]);
        for end in ends.take_while(|end| *end <= MAX_REVISION) {
            let (revision, path) = place.split_at(end);
            if let Some(commit) = git.resolve(revision)
                && let Some(entry) = git.entry(commit, path.trim_start_matches('/'))?
            {
                return Ok(Place { revision, commit, entry });
            }
        }
        Err(Error::NotFound)
    }
}
