//! Issues, pull requests and checks as they ended, for the report. It reads the world, not REST, so it is cheap.

use std::cmp::Reverse;

use serde::Serialize;
use serde_json::{Value, json};
use soundstage_core::text::shorten;
use soundstage_world::{
    AccountId, Actor, Check, Edit, Issue, Pull, Repo, RepoId, Sha, StatusState, Timestamp, World,
};

use super::Server;

/// Of a repository, those that changed last.
const MOST_ITEMS: usize = 100;
/// Of an item, half from each end.
const MOST_COMMENTS: usize = 200;
/// Of a text, the first and the latest.
const MOST_VERSIONS: usize = 20;
/// Of a commit, the latest.
const MOST_CHECKS: usize = 100;
const LONGEST_TEXT: usize = 20_000;
const LONGEST_DIFF: usize = 200_000;
/// Once the texts and diffs have this many bytes in all, the rest are cut to [`LONGEST_WHEN_FULL`] characters.
const ROOM: usize = 4 << 20;
const LONGEST_WHEN_FULL: usize = 200;

impl Server {
    /// What `ending.json` holds; none if no repository has an issue, a pull request or a check.
    pub fn ending(&self) -> Option<Value> {
        let world = self.0.world.lock();
        let mut writer = Writer { world: &world, room: ROOM };
        let repos: Vec<Value> = world.all_repos().filter_map(|repo| writer.repo(repo)).collect();
        (!repos.is_empty()).then(|| json!({"format": 1, "repos": repos}))
    }
}

/// A variant's name in GitHub's API.
pub(super) fn spelt(variant: impl Serialize) -> String {
    json!(variant).as_str().unwrap_or_default().to_owned()
}

struct Writer<'a> {
    world: &'a World,
    room: usize,
}

/// A comment, a review or a comment on the diff.
struct Remark<'a> {
    kind: &'static str,
    note: Option<String>,
    text: Text<'a>,
}

struct Text<'a> {
    author: AccountId,
    at: Timestamp,
    body: &'a str,
    edits: &'a [Edit],
}

impl<'a> Writer<'a> {
    fn repo(&mut self, repo: &'a Repo) -> Option<Value> {
        let world = self.world;
        let mut all: Vec<&Issue> = world.all_issues(repo).collect();
        let checks = repo.head().map(|head| self.checks(repo.id, head)).unwrap_or_default();
        if all.is_empty() && checks.is_empty() {
            return None;
        }
        all.sort_by_key(|issue| Reverse((issue.updated_at, issue.number)));
        let (mut issues, mut pulls) = (Vec::new(), Vec::new());
        for issue in all.iter().take(MOST_ITEMS) {
            match issue.pull {
                Some(pull) => pulls.push(self.pull(issue, &world[pull])),
                None => issues.push(self.item(issue)),
            }
        }
        for items in [&mut issues, &mut pulls] {
            items.sort_by_key(|item| item["number"].as_u64());
        }
        Some(json!({
            "name": world.full_name(repo.id),
            "left_out": all.len().saturating_sub(MOST_ITEMS),
            "issues": issues,
            "pulls": pulls,
            "checks": checks,
        }))
    }

    fn item(&mut self, issue: &'a Issue) -> Value {
        let world = self.world;
        let body = issue.body.as_deref().unwrap_or_default();
        let text = Text { author: issue.author, at: issue.created_at, body, edits: &issue.edits };
        let mut remarks = remarks(world, issue);
        let left_out = remarks.len().saturating_sub(MOST_COMMENTS);
        if left_out > 0 {
            remarks.drain(MOST_COMMENTS / 2..MOST_COMMENTS / 2 + left_out);
        }
        json!({
            "number": issue.number,
            "title": issue.title,
            "state": issue.state,
            "author": world[issue.author].login,
            "labels": issue.labels.iter().map(|id| &world[*id].name).collect::<Vec<_>>(),
            "assignees": issue.assignees.iter().map(|id| &world[*id].login).collect::<Vec<_>>(),
            "body": self.fit(body, LONGEST_TEXT),
            "edits": self.versions(&text),
            "comments": remarks.iter().map(|remark| self.remark(remark)).collect::<Vec<_>>(),
            "left_out": left_out,
        })
    }

    fn pull(&mut self, issue: &'a Issue, pull: &Pull) -> Value {
        let mut item = self.item(issue);
        if pull.merge.is_some() {
            item["state"] = "merged".into();
        }
        let is_from_fork = pull.head.repo != pull.base.repo;
        item["head"] =
            if is_from_fork { self.world.pull_label(&pull.head) } else { pull.head.branch.clone() }
                .into();
        item["base"] = pull.base.branch.as_str().into();
        item["draft"] = pull.draft.into();
        let git = &self.world[pull.base.repo].git;
        let diff = git.diff_text(git.merge_base(pull.base.sha, pull.head.sha), pull.head.sha);
        item["diff"] = match diff {
            Ok(diff) => self.fit(&String::from_utf8_lossy(&diff), LONGEST_DIFF),
            Err(error) => format!("cannot read the diff: {error}"),
        }
        .into();
        item["checks"] = self.checks(pull.base.repo, pull.head.sha).into();
        item
    }

    fn remark(&mut self, Remark { kind, note, text }: &Remark<'_>) -> Value {
        json!({
            "kind": kind,
            "author": self.world[text.author].login,
            "created_at": text.at,
            "body": self.fit(text.body, LONGEST_TEXT),
            "note": note,
            "edits": self.versions(text),
        })
    }

    /// An edit keeps the text that it replaced, so each version's text is the next edit's.
    fn versions(&mut self, text: &Text<'_>) -> Vec<Value> {
        if text.edits.is_empty() {
            return Vec::new();
        }
        let skipped = (text.edits.len() + 1).saturating_sub(MOST_VERSIONS);
        let writings = text.edits.iter().map(|edit| (edit.editor, edit.at));
        let bodies = text.edits.iter().map(|edit| edit.previous.as_str()).chain([text.body]);
        let mut versions = Vec::new();
        for (index, ((editor, at), body)) in
            [(text.author, text.at)].into_iter().chain(writings).zip(bodies).enumerate()
        {
            // One entry stands for those that are left out, and takes the place of the last of them.
            let body = match index {
                0 => self.fit(body, LONGEST_TEXT),
                _ if index <= skipped => continue,
                _ if skipped > 0 && index == skipped + 1 => format!("({index} versions left out)"),
                _ => self.fit(body, LONGEST_TEXT),
            };
            versions.push(json!({"editor": self.world[editor].login, "at": at, "body": body}));
        }
        versions
    }

    fn checks(&mut self, repo: RepoId, sha: Sha) -> Vec<Value> {
        let checks = self.world.checks(repo, sha);
        let latest = &checks[checks.len().saturating_sub(MOST_CHECKS)..];
        latest.iter().map(|check| self.check(*check)).collect()
    }

    fn check(&mut self, check: Check<'_>) -> Value {
        let (status, conclusion, summary) = match check {
            Check::Run(run) => {
                let summary = run.output.as_ref().map(|output| &output.summary);
                (spelt(run.status), run.conclusion.map(spelt), summary)
            }
            Check::Status(it) if it.report.state == StatusState::Pending => {
                ("pending".to_owned(), None, it.report.description.as_ref())
            }
            Check::Status(it) => (
                "completed".to_owned(),
                Some(spelt(it.report.state)),
                it.report.description.as_ref(),
            ),
        };
        let summary = summary.filter(|it| !it.is_empty()).map(|it| self.fit(it, LONGEST_TEXT));
        json!({"name": check.name(), "status": status, "conclusion": conclusion, "summary": summary})
    }

    fn fit(&mut self, text: &str, longest: usize) -> String {
        let text = shorten(text, longest.min(self.room.max(LONGEST_WHEN_FULL)));
        self.room = self.room.saturating_sub(text.len());
        text.into_owned()
    }
}

/// Oldest first. A pending review is nobody's business yet.
fn remarks<'a>(world: &'a World, issue: &'a Issue) -> Vec<Remark<'a>> {
    let mut remarks = Vec::new();
    let mut add = |kind, note, author, at, body, edits| {
        remarks.push(Remark { kind, note, text: Text { author, at, body, edits } });
    };
    for it in world.comments(issue) {
        add("comment", None, it.author, it.created_at, &it.body, &it.edits);
    }
    for it in issue.pull.iter().flat_map(|pull| world.reviews(&Actor::ANONYMOUS, &world[*pull])) {
        let at = it.submitted_at.unwrap_or(it.created_at);
        add("review", Some(it.state.name().to_lowercase()), it.author, at, &it.body, &it.edits);
    }
    for it in issue.pull.iter().flat_map(|pull| world.review_comments(&world[*pull])) {
        let thread = &world[it.thread];
        let span = thread.place.as_ref().unwrap_or(&thread.origin).span;
        let line = span.map_or(String::new(), |span| format!(":{}", span.end.number));
        let note = Some(format!("{}{line}", thread.path()));
        add("review_comment", note, it.author, it.created_at, &it.body, &it.edits);
    }
    remarks.sort_by_key(|remark| remark.text.at);
    remarks
}
