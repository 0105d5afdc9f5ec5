//! Creating, changing, forking and starring gists.

use std::collections::BTreeMap;

use crate::{
    AccountId, Actor, Entry, EntryKind, Error, FieldCode, FileChange, Gist, GistId, Git, Level,
    ObjectKind, Permission, RefRefusal, RefUpdate, Result, Sha, World, branch_ref, names,
    random_secret,
};

const BRANCH: &str = "main";

/// A change to one file of a gist. Empty content, or neither content nor a new name, deletes it.
#[derive(Debug, Clone, Default, serde::Deserialize)]
pub struct GistFileEdit {
    /// Its new text.
    pub content: Option<String>,
    /// Its new name.
    pub filename: Option<String>,
}

impl World {
    /// Creates a gist from texts by name.
    pub fn create_gist(
        &mut self,
        actor: &Actor,
        description: &str,
        public: bool,
        files: &BTreeMap<String, String>,
    ) -> Result<GistId> {
        let owner = self.gist_writer(actor)?;
        check_description(description)?;
        files.keys().try_for_each(|name| check_file_name(name))?;
        if files.is_empty() || files.values().any(|text| text.trim().is_empty()) {
            return Err(no_files());
        }
        let id = self.insert_gist(owner, description.into(), public, None)?;
        let files = files.iter().map(|(name, text)| FileChange::text(&self[id].git, name, text));
        let files = files.collect::<Result<Vec<_>>>()?;
        self.commit_gist(id, None, &files).map(|()| id)
    }

    /// Changes a gist's description, and its files by their present names.
    pub fn update_gist(
        &mut self,
        actor: &Actor,
        id: GistId,
        description: Option<&str>,
        edits: &BTreeMap<String, GistFileEdit>,
    ) -> Result<()> {
        let gist = self.gist_to_change(actor, id)?;
        description.map_or(Ok(()), check_description)?;
        let head = gist.revision(None)?;
        let changes = file_changes(&gist.git, &gist.files(head)?, edits)?;
        let tree = gist.git.commit(head)?.tree;
        let changed = gist.git.write_tree(Some(tree), &changes)?;
        let root = Entry { path: String::new(), kind: EntryKind::Folder, sha: changed, size: 0 };
        if gist.git.children(&root)?.is_empty() {
            return Err(no_files());
        }
        if changed != tree {
            self.commit_gist(id, Some(head), &changes)?;
        }
        if let Some(description) = description {
            self.db.gists[id].description = description.into();
            self.db.gists[id].updated_at = self.now();
        }
        Ok(())
    }

    /// Deletes a gist. Its forks stay.
    pub fn delete_gist(&mut self, actor: &Actor, id: GistId) -> Result<()> {
        self.gist_to_change(actor, id)?;
        self.db.gists.delete(id);
        Ok(())
    }

    /// Gives the actor's fork of somebody else's gist, which is made if they have none.
    pub fn fork_gist(&mut self, actor: &Actor, id: GistId) -> Result<GistId> {
        let (owner, source) = (self.gist_writer(actor)?, self.find(id)?);
        if source.owner == owner {
            return Err(Error::custom("Gist", Some("forks"), "You cannot fork your own gist."));
        }
        if let Some(fork) = self.gist_forks(id).find(|fork| fork.owner == owner) {
            return Ok(fork.id);
        }
        let head = source.revision(None)?;
        let fork = self.insert_gist(owner, source.description.clone(), source.public, Some(id))?;
        self[fork].git.fetch(&self[id].git, head)?;
        self.move_gist(fork, [(branch_ref(BRANCH).as_str(), Some(head))]).map(|()| fork)
    }

    /// Stars a gist, or takes the star back.
    pub fn star_gist(&mut self, actor: &Actor, id: GistId, starred: bool) -> Result<()> {
        let (user, now) = (self.gist_writer(actor)?, self.now());
        self.find(id)?;
        let stars = &mut self.db.gists[id].stars;
        if starred {
            stars.entry(user).or_insert(now);
        } else {
            stars.remove(&user);
        }
        Ok(())
    }

    /// Applies the commands of a `git push` whose objects have been stored, and gives each one's outcome.
    pub fn push_gist(
        &mut self,
        actor: &Actor,
        id: GistId,
        updates: &[RefUpdate],
        atomic: bool,
    ) -> Result<Vec<Result<(), RefRefusal>>> {
        let git = &self.gist_to_change(actor, id)?.git;
        let refuses_all = atomic && updates.iter().any(|it| check_push(git, it).is_err());
        let mut outcomes = Vec::new();
        for update in updates {
            let outcome = check_push(&self[id].git, update);
            let outcome = if refuses_all { outcome.and(Err(RefRefusal::Atomic)) } else { outcome };
            if outcome.is_ok() {
                self.move_gist(id, [(update.name.as_str(), update.new)])?;
            }
            outcomes.push(outcome);
        }
        Ok(outcomes)
    }

    /// The gist, if the actor owns it. To others it is not found.
    pub fn gist_to_change(&self, actor: &Actor, id: GistId) -> Result<&Gist> {
        let (user, gist) = (self.gist_writer(actor)?, self.find(id)?);
        if gist.owner == user { Ok(gist) } else { Err(Error::NotFound) }
    }

    pub(super) fn gist_writer(&self, actor: &Actor) -> Result<AccountId> {
        let user = actor.signed_in()?;
        self.authorize_token(actor, Permission::Gists, Level::Write).map(|()| user)
    }

    fn insert_gist(
        &mut self,
        owner: AccountId,
        description: String,
        public: bool,
        parent: Option<GistId>,
    ) -> Result<GistId> {
        let random = Sha::hash_object(git2::ObjectType::Blob, random_secret("")?.as_bytes())?;
        let folder = self.folder.join(format!("{}.git", self.db.gists.next_id()));
        let (git, now) = (Git::create(&folder, BRANCH)?, self.now());
        Ok(self.db.gists.insert(|id| Gist {
            id,
            name: random.to_string()[..32].to_owned(),
            owner,
            description,
            public,
            parent,
            git,
            comments: Vec::new(),
            stars: BTreeMap::new(),
            created_at: now,
            updated_at: now,
            pushed_at: now,
        }))
    }

    /// As on GitHub, the commit has no message.
    fn commit_gist(&mut self, id: GistId, parent: Option<Sha>, files: &[FileChange]) -> Result<()> {
        let (author, committer) = (self.identity(self[id].owner), self.github_identity());
        let commit = self[id].git.commit_changes(parent, files, "", &author, &committer)?;
        self.move_gist(id, [(branch_ref(BRANCH).as_str(), Some(commit))])
    }

    fn move_gist(&mut self, id: GistId, refs: [(&str, Option<Sha>); 1]) -> Result<()> {
        let now = self.now();
        let gist = &mut self.db.gists[id];
        gist.git.write_refs(refs)?;
        (gist.updated_at, gist.pushed_at) = (now, now);
        Ok(())
    }
}

/// Removals come first, so that a file may take the name that another gives up.
fn file_changes(
    git: &Git,
    files: &[Entry],
    edits: &BTreeMap<String, GistFileEdit>,
) -> Result<Vec<FileChange>> {
    let (mut changes, mut written) = (Vec::new(), Vec::<FileChange>::new());
    for (name, edit) in edits {
        let old = files.iter().find(|file| file.path == *name);
        let new_name = edit.filename.as_ref().filter(|name| !name.is_empty());
        let blob = match edit.content.as_deref() {
            Some("") => None,
            Some(text) => Some(git.write_blob(text.as_bytes())?),
            None => new_name.and(old).map(|old| old.sha),
        };
        if old.is_some() {
            changes.push(FileChange { path: name.clone(), to: None });
        }
        let Some(blob) = blob else {
            old.ok_or_else(no_files)?;
            continue;
        };
        let path = new_name.unwrap_or(name).clone();
        check_file_name(&path)?;
        let is_kept = !edits.contains_key(&path) && files.iter().any(|file| file.path == path);
        if is_kept || written.iter().any(|file| file.path == path) {
            return Err(Error::custom(
                "Gist",
                Some("files"),
                "Contents must have unique filenames",
            ));
        }
        let kind = old.map_or(EntryKind::File, |old| old.kind);
        written.push(FileChange { path, to: Some((kind, blob)) });
    }
    changes.append(&mut written);
    Ok(changes)
}

fn check_push(git: &Git, update: &RefUpdate) -> Result<(), RefRefusal> {
    if !update.branch().map_or_else(|| names::is_ref(&update.name), names::is_branch) {
        return Err(RefRefusal::BadName(update.name.clone()));
    }
    let actual = git.target(&update.name);
    if actual != update.old {
        return Err(RefRefusal::Stale { actual, expected: update.old });
    }
    let Some(new) = update.new else {
        return if update.branch() == Some(BRANCH) {
            Err(RefRefusal::DefaultBranch)
        } else {
            Ok(())
        };
    };
    if git.kind(new).ok_or(RefRefusal::MissingObject)? != ObjectKind::Commit
        && update.branch().is_some()
    {
        return Err(RefRefusal::NotACommit);
    }
    let entries = git.folder(&new.to_string()).and_then(|root| git.children(&root).ok());
    if entries.into_iter().flatten().any(|entry| entry.kind == EntryKind::Folder) {
        return Err(RefRefusal::GistFolder);
    }
    git.clashing_ref(&update.name).map_or(Ok(()), |other| Err(RefRefusal::Clash(other)))
}

fn check_file_name(name: &str) -> Result<()> {
    if name.contains('/') {
        let message = "Contents files can't be in subdirectories or include '/' in the name";
        return Err(Error::custom("Gist", Some("files"), message));
    }
    if name.len() > 255 || !names::is_path(name) {
        return Err(Error::field("Gist", "files", FieldCode::Invalid));
    }
    Ok(())
}

fn check_description(description: &str) -> Result<()> {
    names::check_length("Gist", "description", description, 256)
}

fn no_files() -> Error {
    Error::field("Gist", "files", FieldCode::MissingField)
}
