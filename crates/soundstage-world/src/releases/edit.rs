//! Creating, changing and deleting releases.

use crate::git_data::is_tag;
use crate::{
    Actor, Error, EventKind, FieldCode, MakeLatest, Need, NotesRequest, RefCause, RefUpdate,
    Release, ReleaseId, RepoId, Result, Sha, World, names, tag_ref,
};

const RESOURCE: &str = "Release";
const MAX_NOTES: usize = 125_000;

/// The fields of a release to set. Creating one needs the tag.
#[derive(Debug, Clone, Default)]
pub struct ReleaseFields {
    /// Its tag's name.
    pub tag: Option<String>,
    /// Where to make the tag if it is missing; the default branch for a new release without one.
    pub target: Option<String>,
    /// Its title.
    pub name: Option<String>,
    /// Its notes.
    pub body: Option<String>,
    /// Whether it is unpublished.
    pub draft: Option<bool>,
    /// Whether it is not ready for production.
    pub prerelease: Option<bool>,
    /// Whether it is to be the latest, as a new release is by default.
    pub make_latest: Option<MakeLatest>,
    /// The name of the category in which publishing it starts a discussion, unless it has one.
    pub discussion_category: Option<String>,
}

/// What happened to a release. Each is an action of the `release` webhook.
#[derive(Debug, Clone)]
pub enum ReleaseEvent {
    /// It was saved, as a draft or not.
    Created,
    /// It changed from this.
    Edited(Box<Release>),
    /// It became visible to everybody.
    Published,
    /// It was published as a prerelease, or became one.
    Prereleased,
    /// It was published as a full release, or became one.
    Released,
    /// It became a draft again.
    Unpublished,
    /// It was deleted.
    Deleted,
}

fn refuse_latest(fields: &ReleaseFields) -> Result<()> {
    if fields.make_latest == Some(MakeLatest::True) {
        return Err(Error::custom(RESOURCE, None, "Latest release cannot be draft or prerelease."));
    }
    Ok(())
}

impl World {
    /// Creates a release and, unless it is a draft, its missing tag. Generated notes follow any that are given.
    pub fn create_release(
        &mut self,
        actor: &Actor,
        repo: RepoId,
        mut fields: ReleaseFields,
        generate_notes: bool,
    ) -> Result<ReleaseId> {
        let target = self.authorize(actor, repo, Need::PUSH)?.settings.default_branch.clone();
        let (id, now) = (self.db.releases.next_id(), self.now());
        let blank = Release {
            id,
            repo,
            author: actor.signed_in()?,
            tag: String::new(),
            target,
            name: None,
            body: None,
            prerelease: false,
            claim: MakeLatest::True,
            category: None,
            discussion: None,
            assets: Vec::new(),
            created_at: now,
            updated_at: now,
            published_at: None,
        };
        fields.draft.get_or_insert(false);
        let mut release = self.revise(actor, blank, &fields)?;
        if release.prerelease && !release.is_draft() {
            refuse_latest(&fields)?;
        }
        if generate_notes {
            self.check_release(&release)?;
            let request = NotesRequest {
                tag: release.tag.clone(),
                target: Some(release.target.clone()),
                ..NotesRequest::default()
            };
            let notes = self.release_notes(actor, repo, &request)?;
            let given = release.body.filter(|body| !body.is_empty());
            release.body = Some(given.map(|body| body + "\n\n").unwrap_or_default() + &notes);
            release.name = release.name.filter(|name| !name.is_empty()).or(Some(request.tag));
        }
        self.attach_tag(actor, &mut release)?;
        self.attach_discussion(actor, &mut release)?;
        self.db.releases.insert(|_| release);
        self.emit(actor, repo, EventKind::Release(id, ReleaseEvent::Created))?;
        self.announce_release(actor, id, None, fields.make_latest).map(|()| id)
    }

    /// Changes a release. Publishing it makes its missing tag.
    pub fn update_release(
        &mut self,
        actor: &Actor,
        id: ReleaseId,
        fields: &ReleaseFields,
    ) -> Result<()> {
        let before = self.release_to_change(actor, id)?.clone();
        let mut release = self.revise(actor, before.clone(), fields)?;
        if release.is_draft() || (release.prerelease && !before.is_draft()) {
            refuse_latest(fields)?;
        }
        self.attach_tag(actor, &mut release)?;
        self.attach_discussion(actor, &mut release)?;
        self.db.releases[id] = release;
        let (repo, was_prerelease) = (before.repo, before.published_at.map(|_| before.prerelease));
        self.emit(actor, repo, EventKind::Release(id, ReleaseEvent::Edited(Box::new(before))))?;
        self.announce_release(actor, id, was_prerelease, fields.make_latest)
    }

    /// Deletes a release with its assets. Its tag stays.
    pub fn delete_release(&mut self, actor: &Actor, id: ReleaseId) -> Result<()> {
        let Release { repo, assets, .. } = self.release_to_change(actor, id)?.clone();
        assets.into_iter().try_for_each(|asset| self.discard_asset(asset))?;
        self.db.releases.delete(id);
        self.emit(actor, repo, EventKind::Release(id, ReleaseEvent::Deleted)).map(drop)
    }

    /// Turns the release of a tag that was deleted into a draft.
    pub(crate) fn follow_tag(
        &mut self,
        actor: &Actor,
        repo: RepoId,
        update: &RefUpdate,
    ) -> Result<()> {
        let lost = |it: &&Release| update.new.is_none() && tag_ref(&it.tag) == update.name;
        let Some(id) = self.published(repo).find(lost).map(|it| it.id) else { return Ok(()) };
        self.db.releases[id].published_at = None;
        self.emit(actor, repo, EventKind::Release(id, ReleaseEvent::Unpublished)).map(drop)
    }

    pub(super) fn release_to_change(&self, actor: &Actor, id: ReleaseId) -> Result<&Release> {
        let release = self.find(id)?;
        self.authorize(actor, release.repo, Need::PUSH).map(|_| release)
    }

    /// The commit of a tag if it exists, and else the one at which it would be made.
    pub(super) fn release_commit(&self, repo: RepoId, tag: &str, target: &str) -> Result<Sha> {
        let git = &self[repo].git;
        git.require_commits().map_err(|_| Error::custom(RESOURCE, None, "Repository is empty."))?;
        let commit = match git.target(&tag_ref(tag)) {
            Some(tagged) => git.resolve(&tagged.to_string()),
            // A tag or a short SHA is no target.
            None => git
                .branch(target.trim_start_matches("refs/heads/"))
                .or_else(|| crate::parse_sha(target).and_then(|_| git.resolve(target))),
        };
        commit.ok_or_else(|| Error::field(RESOURCE, "target_commitish", FieldCode::Invalid))
    }

    fn revise(&self, actor: &Actor, release: Release, fields: &ReleaseFields) -> Result<Release> {
        let ReleaseFields { tag, target, name, body, draft, prerelease, make_latest, .. } =
            fields.clone();
        Ok(Release {
            category: self.release_category(actor, &release, fields)?,
            tag: tag.unwrap_or(release.tag),
            target: target.filter(|target| !target.is_empty()).unwrap_or(release.target),
            name: name.or(release.name),
            body: body.or(release.body),
            prerelease: prerelease.unwrap_or(release.prerelease),
            claim: make_latest.unwrap_or(release.claim),
            updated_at: self.now(),
            published_at: match draft {
                Some(true) => None,
                Some(false) => release.published_at.or(Some(self.now())),
                None => release.published_at,
            },
            ..release
        })
    }

    /// Gives the release's commit if the release may be saved.
    fn check_release(&self, release: &Release) -> Result<Sha> {
        let Release { id, repo, tag, target, name, body, .. } = release;
        if tag.is_empty() && !release.is_draft() {
            return Err(Error::field(RESOURCE, "tag_name", FieldCode::MissingField));
        }
        if !tag.is_empty() && !is_tag(tag) {
            return Err(Error::custom(RESOURCE, Some("tag_name"), "tag_name is not a valid tag"));
        }
        if !release.is_draft() && self.published(*repo).any(|it| it.id != *id && it.tag == *tag) {
            return Err(Error::field(RESOURCE, "tag_name", FieldCode::AlreadyExists));
        }
        names::check_length(RESOURCE, "name", name.as_deref().unwrap_or_default(), 256)?;
        names::check_length(RESOURCE, "body", body.as_deref().unwrap_or_default(), MAX_NOTES)?;
        self.release_commit(*repo, tag, target)
    }

    /// Checks a release and, if it is published, makes its missing tag and dates it by that.
    fn attach_tag(&mut self, actor: &Actor, release: &mut Release) -> Result<()> {
        let commit = self.check_release(release)?;
        if release.is_draft() {
            return Ok(());
        }
        let (name, git) = (tag_ref(&release.tag), &self[release.repo].git);
        let tagged = git.target(&name);
        let tagger = tagged.and_then(|sha| git.tag(sha).ok()?.tagger);
        release.created_at = tagger.unwrap_or(git.commit(commit)?.committer).date;
        if tagged.is_none() {
            let update = RefUpdate { name, old: None, new: Some(commit) };
            self.update_refs(actor, release.repo, &[update], RefCause::Direct)?;
        }
        Ok(())
    }

    /// Settles which release is the latest, and records how this one's standing changed.
    /// `was_prerelease` is none if it was not published.
    fn announce_release(
        &mut self,
        actor: &Actor,
        id: ReleaseId,
        was_prerelease: Option<bool>,
        asked: Option<MakeLatest>,
    ) -> Result<()> {
        let Release { repo, prerelease, published_at, claim, .. } = self[id];
        let is_prerelease = published_at.map(|_| prerelease);
        let claims = was_prerelease != is_prerelease || asked.is_some();
        if claims && is_prerelease == Some(false) && claim != MakeLatest::False {
            let rivals = self.published(repo).filter(|it| it.id != id && !it.prerelease);
            for rival in rivals.map(|it| it.id).collect::<Vec<_>>() {
                self.db.releases[rival].claim = self[rival].claim.min(MakeLatest::Legacy);
            }
        }
        let grade = if prerelease { ReleaseEvent::Prereleased } else { ReleaseEvent::Released };
        let events = match (was_prerelease, is_prerelease) {
            (None, Some(_)) => vec![ReleaseEvent::Published, grade],
            (Some(_), None) => vec![ReleaseEvent::Unpublished],
            (Some(was), Some(is)) if was != is => vec![grade],
            _ => Vec::new(),
        };
        events
            .into_iter()
            .try_for_each(|event| self.emit(actor, repo, EventKind::Release(id, event)).map(drop))
    }
}
