//! Gists, their history and their comments.

use base64::prelude::*;
use soundstage_world::{Entry, Gist, GistComment, Language, Result, Sha};

use super::View;
use crate::json::{Json, NULL, object};
use crate::mime;
use crate::node_id::node_id;

/// GitHub shows no more of a gist's files, of one file's bytes, or of its history.
const MAX_FILES: usize = 300;
const MAX_CONTENT: usize = 1 << 20;
const MAX_HISTORY: usize = 30;

impl View<'_> {
    /// A gist as an item of a list, without its files' content.
    pub(crate) fn gist(self, gist: &Gist) -> Result<Json> {
        self.gist_at(gist, gist.revision(None)?, false)
    }

    /// A gist as it is in `commit`.
    pub(crate) fn full_gist(self, gist: &Gist, commit: Sha) -> Result<Json> {
        let history = gist.history(commit)?.into_iter().take(MAX_HISTORY);
        let history = history.map(|sha| self.gist_commit(gist, sha)).collect::<Result<Vec<_>>>()?;
        let forks = self.world.gist_forks(gist.id).map(|fork| {
            object! {
                "url": self.gist_url(fork),
                "id": fork.name,
                "user": self.profile(fork.owner),
                "created_at": fork.created_at,
                "updated_at": fork.updated_at,
            }
        });
        let mut json = object! {
            ..self.gist_at(gist, commit, true)?,
            "forks": Json::array(forks),
            "history": Json::array(history),
        };
        let parent = gist.parent.and_then(|parent| self.world.find(parent).ok());
        json.insert_some("fork_of", parent.map(|parent| self.gist(parent)).transpose()?);
        Ok(json)
    }

    pub(crate) fn gist_commit(self, gist: &Gist, sha: Sha) -> Result<Json> {
        let commit = gist.git.commit(sha)?;
        let files = gist.git.diff(commit.parents.first().copied(), sha)?;
        let additions: usize = files.iter().map(|file| file.additions).sum();
        let deletions: usize = files.iter().map(|file| file.deletions).sum();
        let author = self.world.account_by_email(&commit.author.email);
        Ok(object! {
            "user": self.optional_user(author.map(|account| account.id)),
            "version": sha.to_string(),
            "committed_at": commit.committer.date,
            "change_status": object! { "total": additions + deletions, "additions": additions, "deletions": deletions },
            "url": format_args!("{}/{sha}", self.gist_url(gist)),
        })
    }

    pub(crate) fn gist_comment(self, comment: &GistComment) -> Json {
        let gist = &self.world[comment.gist];
        object! {
            "url": format_args!("{}/comments/{}", self.gist_url(gist), comment.id),
            "id": comment.id,
            "node_id": node_id("GC", format_args!("{}:{}", gist.name, comment.id)),
            "user": self.user(comment.author),
            "author_association": comment.association.name(),
            "created_at": comment.created_at,
            "updated_at": comment.updated_at,
            "body": comment.body,
        }
    }

    fn gist_url(self, gist: &Gist) -> String {
        format!("{}/gists/{}", self.api, gist.name)
    }

    fn gist_at(self, gist: &Gist, commit: Sha, with_content: bool) -> Result<Json> {
        let (url, entries) = (self.gist_url(gist), gist.files(commit)?);
        let clone_url = format!("https://gist.github.com/{}.git", gist.name);
        let mut files = Json::object();
        for file in entries.iter().take(MAX_FILES) {
            files.insert_named(&file.path, &self.gist_file(gist, file, with_content)?);
        }
        Ok(object! {
            "url": url,
            "forks_url": format_args!("{url}/forks"),
            "commits_url": format_args!("{url}/commits"),
            "id": gist.name,
            "node_id": node_id("G", &gist.name),
            "git_pull_url": clone_url,
            "git_push_url": clone_url,
            "html_url": format_args!("https://gist.github.com/{}/{}", self.world[gist.owner].login, gist.name),
            "files": files,
            "public": gist.public,
            "created_at": gist.created_at,
            "updated_at": gist.updated_at,
            "description": gist.description,
            "comments": gist.comments.len(),
            "comments_enabled": true,
            "user": NULL,
            "comments_url": format_args!("{url}/comments"),
            "owner": self.user(gist.owner),
            "truncated": entries.len() > MAX_FILES,
        })
    }

    fn gist_file(self, gist: &Gist, file: &Entry, with_content: bool) -> Result<Json> {
        let bytes = gist.git.blob(file.sha)?;
        let mut json = object! {
            "filename": file.path,
            "type": mime::of(&file.path, &bytes),
            "raw_url": self.links().gist_raw(gist, &format!("{}/{}", file.sha, file.path)),
            "size": file.size,
        };
        json.insert_some("language", language(&file.path));
        if !with_content {
            return Ok(json);
        }
        let shown = &bytes[..bytes.len().min(MAX_CONTENT)];
        let (content, encoding) = if mime::is_text(shown) {
            (String::from_utf8_lossy(shown).into_owned(), "utf-8")
        } else {
            (BASE64_STANDARD.encode(shown), "base64")
        };
        let truncated = shown.len() < bytes.len();
        Ok(object! { ..json, "truncated": truncated, "content": content, "encoding": encoding })
    }
}

/// Unlike a repository, a gist also names prose and data.
fn language(name: &str) -> Option<&'static str> {
    match name.rsplit_once('.').map_or("", |(_, extension)| extension) {
        "csv" => Some("CSV"),
        "json" => Some("JSON"),
        "markdown" | "md" => Some("Markdown"),
        "txt" => Some("Text"),
        "yaml" | "yml" => Some("YAML"),
        _ => Language::of_file(name).map(|language| language.name),
    }
}
