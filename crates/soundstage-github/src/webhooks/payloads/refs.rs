//! `push`, `create` and `delete`.

use std::collections::{BTreeMap, HashSet};

use serde_json::Value;
use soundstage_world::{
    AccountKind, EventId, EventKind, FileStatus, HookEvent, Identity, RefUpdate, Result, Sha,
    branch_ref,
};

use super::change::editable;
use super::{Change, Notice};
use crate::json::{Json, object};
use crate::urls;

const BRANCHES: &str = "refs/heads/";
const TAGS: &str = "refs/tags/";

/// GitHub says nothing of tags when more are pushed at once.
const MAX_TAGS: usize = 3;

/// How many commits a push lists.
const MAX_COMMITS: usize = 2048;

impl<'a> Change<'a> {
    pub(super) fn ref_notices(self, update: &'a RefUpdate, forced: bool) -> Vec<Notice<'a>> {
        let tags = || self.ref_updates().filter(|(_, update)| update.name.starts_with(TAGS));
        let (kind, short) = match (update.branch(), update.name.strip_prefix(TAGS)) {
            (Some(branch), _) => ("branch", branch),
            (_, Some(tag)) if tags().nth(MAX_TAGS).is_none() => ("tag", tag),
            _ => return Vec::new(),
        };
        let named = object! { "ref": short, "ref_type": kind, "pusher_type": "user" };
        let settings = &self.view.world[self.event.repo].settings;
        let mut notices =
            vec![self.notice(HookEvent::Push, None, move || self.push(update, forced))];
        if update.old.is_none() {
            notices.push(self.notice(HookEvent::Create, None, move || {
                Ok(object! { ..named, "master_branch": settings.default_branch, "description": settings.description })
            }));
        } else if update.new.is_none() {
            notices.push(self.notice(HookEvent::Delete, None, move || Ok(named)));
        }
        notices
    }

    /// The push of the default branch's latest commit; none in an empty repository.
    pub(crate) fn latest_push(self) -> Option<Result<Json>> {
        let repo = &self.view.world[self.event.repo];
        Some(repo.git.commit(repo.head()?).and_then(|head| {
            let name = branch_ref(&repo.settings.default_branch);
            let update =
                RefUpdate { name, old: head.parents.first().copied(), new: Some(head.sha) };
            self.push(&update, false)
        }))
    }

    /// What the operation did to this repository's refs.
    pub(super) fn ref_updates(self) -> impl DoubleEndedIterator<Item = (EventId, &'a RefUpdate)> {
        self.batch.iter().filter_map(move |event| match &event.kind {
            EventKind::RefUpdated { update, .. } if event.repo == self.event.repo => {
                Some((event.id, update))
            }
            _ => None,
        })
    }

    fn push(self, update: &RefUpdate, forced: bool) -> Result<Json> {
        let (world, RefUpdate { name, old, new }) = (self.view.world, update);
        let (git, pusher) = (&world[self.event.repo].git, &world[self.event.actor]);
        let others = self.other_branches(name)?;
        // An annotated tag stands for the commit that it names.
        let head = new.and_then(|new| git.resolve(&new.to_string()));
        let (mut commits, mut distinct) = (Vec::new(), Vec::new());
        if let Some(head) = head.filter(|_| update.branch().is_some()) {
            distinct = git.commits_between(others.values().chain(old).copied(), head)?;
            commits = match old {
                Some(old) => git.commits_between([*old], head)?,
                None => distinct.clone(),
            };
        }
        let distinct: HashSet<_> = distinct.into_iter().collect();
        let listed = commits.iter().take(MAX_COMMITS);
        let listed: Result<Vec<_>> =
            listed.map(|sha| self.pushed_commit(*sha, distinct.contains(sha))).collect();
        let is_distinct = |sha| commits.is_empty() || distinct.contains(&sha);
        let head_commit = head.map(|sha| self.pushed_commit(sha, is_distinct(sha))).transpose()?;
        let base = others.iter().find(|(_, tip)| Some(**tip) == *new);
        let is_bot = pusher.kind == AccountKind::Bot;
        Ok(object! {
            "ref": name,
            "before": old.unwrap_or(Sha::ZERO_SHA1).to_string(),
            "after": new.unwrap_or(Sha::ZERO_SHA1).to_string(),
            "repository": self.pushed_repository(),
            "pusher": object! { "name": pusher.login, "email": (!is_bot).then(|| pusher.email()) },
            "created": old.is_none(),
            "deleted": new.is_none(),
            "forced": forced,
            "base_ref": base.map(|(name, _)| name),
            "compare": self.comparison(update, &commits),
            "commits": Json::array(listed?),
            "head_commit": Json::nullable(head_commit),
        })
    }

    /// The tips of all branches but one, as they were before this event.
    fn other_branches(self, except: &str) -> Result<BTreeMap<String, Sha>> {
        let branches = self.view.world[self.event.repo].git.refs(BRANCHES)?;
        let mut tips: BTreeMap<_, _> =
            branches.into_iter().map(|it| (it.name, it.target)).collect();
        let later =
            self.ref_updates().filter(|(id, it)| *id > self.event.id && it.branch().is_some());
        for (_, RefUpdate { name, old, .. }) in later.rev() {
            match old {
                Some(old) => tips.insert(name.clone(), *old),
                None => tips.remove(name),
            };
        }
        tips.remove(except);
        Ok(tips)
    }

    fn comparison(self, RefUpdate { name, old, new }: &RefUpdate, commits: &[Sha]) -> String {
        let page = self.view.repo_urls(self.event.repo).1;
        let short = |sha: Sha| format!("{:.12}", sha.to_string());
        let after = short(new.unwrap_or(Sha::ZERO_SHA1));
        match (old, commits) {
            (Some(old), _) => format!("{page}/compare/{}...{after}", short(*old)),
            (None, []) => {
                format!("{page}/compare/{}", urls::path(soundstage_world::short_name(name)))
            }
            (None, [_]) => format!("{page}/commit/{after}"),
            (None, [first, ..]) => format!("{page}/compare/{}^...{after}", short(*first)),
        }
    }

    fn pushed_commit(self, sha: Sha, distinct: bool) -> Result<Json> {
        let (world, repo) = (self.view.world, self.event.repo);
        let commit = world[repo].git.commit(sha)?;
        let (mut added, mut removed, mut modified) = (Vec::new(), Vec::new(), Vec::new());
        for file in world[repo].git.diff(commit.parents.first().copied(), sha)? {
            match file.status {
                FileStatus::Added => added.push(file.path),
                FileStatus::Removed => removed.push(file.path),
                FileStatus::Modified | FileStatus::Changed => modified.push(file.path),
                FileStatus::Renamed => {
                    added.push(file.path);
                    removed.extend(file.previous_path);
                }
            }
        }
        let person = |who: &Identity| {
            let mut json = object! { "name": who.name, "email": who.email, "date": who.date };
            json.insert_some("username", world.account_by_email(&who.email).map(|it| &it.login));
            json
        };
        Ok(object! {
            "id": sha.to_string(),
            "tree_id": commit.tree.to_string(),
            "distinct": distinct,
            "message": commit.message.trim_end(),
            "timestamp": commit.committer.date,
            "url": format_args!("{}/commit/{sha}", self.view.repo_urls(repo).1),
            "author": person(&commit.author),
            "committer": person(&commit.committer),
            "added": added,
            "removed": removed,
            "modified": modified,
        })
    }

    /// A push has an older form of the repository, with two of its times in seconds.
    fn pushed_repository(self) -> Value {
        let repo = &self.view.world[self.event.repo];
        let (owner, mut json) =
            (&self.view.world[repo.owner], editable(self.view.repository(repo.id)));
        let is_org = owner.kind == AccountKind::Organization;
        json["created_at"] = repo.created_at.as_second().into();
        json["pushed_at"] = repo.pushed_at.as_second().into();
        json["stargazers"] = repo.stars.len().into();
        json["master_branch"] = repo.settings.default_branch.as_str().into();
        json["owner"]["name"] = owner.login.as_str().into();
        json["owner"]["email"] = (!is_org).then(|| owner.email()).into();
        if is_org {
            json["organization"] = owner.login.as_str().into();
        }
        json
    }
}
