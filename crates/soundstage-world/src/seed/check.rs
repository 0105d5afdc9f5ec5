//! Finds what would make seeding fail, without writing anything.

use std::collections::{BTreeSet, HashSet};
use std::fmt;
use std::fs::File;
use std::path::Path;

use indexmap::IndexMap;

use super::fixture;
use super::numbers::{self, Item, MAX_NUMBER, MAX_TIMES};
use crate::comments::check_comment;
use crate::issues::{check_assignee_count, check_labels};
use crate::{
    CommentSeed, EntryKind, Error, IssueSeed, PullSeed, RepoSeed, Result, Seed, SeedSource, names,
};

/// One mistake in a seed.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct SeedProblem {
    /// The keys and list indexes that lead to it from the seed's root.
    pub path: Vec<String>,
    /// What is wrong.
    pub title: String,
    /// How to put it right.
    pub hint: Option<String>,
}

impl fmt::Display for SeedProblem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.path.join("."), self.title)?;
        self.hint.iter().try_for_each(|hint| write!(f, " ({hint})"))
    }
}

impl Seed {
    /// Lists what would make seeding fail. Relative paths start from `base_folder`.
    pub fn check(&self, base_folder: &Path) -> Vec<SeedProblem> {
        let mut checker =
            Checker { seed: self, base_folder, path: Vec::new(), problems: Vec::new() };
        let mut seen = HashSet::new();
        checker.each("users", self.users.iter().enumerate(), |checker, _, login| {
            checker.login(login);
            if !seen.insert(login.to_ascii_lowercase()) {
                checker.report(format!("the user `{login}` is listed twice"), "logins ignore case");
            }
        });
        checker.each("apps", &self.apps, |checker, name, app| {
            checker.login(name);
            checker.app(app);
            checker.app_hook(app);
            if !seen.insert(name.to_ascii_lowercase()) || checker.is_user(name) {
                let hint = "an App's name must differ, in any case, from every user's and App's";
                checker.report(format!("the name `{name}` is taken"), hint);
            }
        });
        checker.orgs();
        checker.each("repos", &self.repos, |checker, name, repo| {
            if !seen.insert(name.to_ascii_lowercase()) && name.contains('/') {
                checker.report(
                    format!("the repository `{name}` is listed twice"),
                    "names ignore case",
                );
            }
            checker.repo(name, repo);
        });
        checker.each("attachments", &self.attachments, |checker, name, path| {
            checker.attachment(name, path);
        });
        checker.problems
    }
}

pub(super) struct Checker<'a> {
    pub(super) seed: &'a Seed,
    base_folder: &'a Path,
    /// Where in the seed the checker is.
    path: Vec<String>,
    problems: Vec<SeedProblem>,
}

impl Checker<'_> {
    pub(super) fn at<T>(&mut self, key: impl ToString, check: impl FnOnce(&mut Self) -> T) -> T {
        self.path.push(key.to_string());
        let result = check(self);
        self.path.pop();
        result
    }

    pub(super) fn each<K: ToString, V>(
        &mut self,
        key: &str,
        items: impl IntoIterator<Item = (K, V)>,
        mut check: impl FnMut(&mut Self, K, V),
    ) {
        self.at(key, |this| {
            items
                .into_iter()
                .for_each(|(key, item)| this.at(key.to_string(), |it| check(it, key, item)))
        });
    }

    pub(super) fn report(&mut self, title: impl Into<String>, hint: impl Into<String>) {
        let hint = Some(hint.into()).filter(|hint| !hint.is_empty());
        self.problems.push(SeedProblem { path: self.path.clone(), title: title.into(), hint });
    }

    /// Reports under `key` a refusal by one of GitHub's own rules.
    fn rule(&mut self, key: &str, outcome: Result<()>) {
        let Err(Error::Validation(errors)) = outcome else { return };
        for error in errors {
            let blank = || format!("the {} is blank", error.field.unwrap_or(key));
            self.at(key, |this| this.report(error.message.clone().unwrap_or_else(blank), ""));
        }
    }

    pub(super) fn login(&mut self, login: &str) {
        if !names::is_login(login) {
            self.report(
                format!("`{login}` is not a valid login"),
                "use up to 39 letters, digits and single hyphens",
            );
        }
    }

    fn app(&mut self, app: &crate::AppSeed) {
        if let Err(hint) = app.lifetime() {
            self.at("token_lifetime", |this| this.report("this is not a token's lifetime", hint));
        }
        for (area, level) in
            app.permissions.iter().filter(|(it, level)| !it.levels().contains(level))
        {
            let title = format!("`{}` has no level `{}`", area.name(), level.name());
            let levels: Vec<_> = area.levels().iter().map(|level| level.name()).collect();
            let hint = format!("use {}", levels.join(" or "));
            self.at("permissions", |this| this.at(area.name(), |it| it.report(title, hint)));
        }
    }

    fn attachment(&mut self, name: &str, path: &Path) {
        if name.contains(|it: char| it == '/' || it.is_control()) || !names::is_path(name) {
            let title = format!("`{}` is not a file name", name.escape_debug());
            self.report(title, "the key is the name in the URL, and the value is the file's path");
        }
        let path = self.base_folder.join(path);
        // Opening a pipe would wait for its writer.
        let opened =
            path.metadata().and_then(|it| it.is_file().then(|| File::open(&path)).transpose());
        match opened {
            Ok(Some(_)) => {}
            Ok(None) => self.report(format!("`{}` is not a file", path.display()), ""),
            Err(error) => {
                self.report(format!("cannot read `{}`: {error}", path.display()), RELATIVE)
            }
        }
    }

    fn is_user(&self, login: &str) -> bool {
        self.seed.users().iter().any(|user| user.eq_ignore_ascii_case(login))
    }

    pub(super) fn user(&mut self, login: &str) -> bool {
        let known = self.is_user(login);
        if !known {
            let hint = format!("add it to `users`, which holds {}", self.seed.users().join(", "));
            self.report(format!("`{login}` is not a user"), hint);
        }
        known
    }

    fn repo(&mut self, full_name: &str, repo: &RepoSeed) {
        let Some((owner, name)) = full_name.split_once('/') else {
            return self.report(format!("`{full_name}` has no owner"), "write OWNER/NAME");
        };
        self.login(owner);
        if !names::is_repo_name(name) {
            let hint = "use up to 100 letters, digits, `.`, `-` and `_`, and no `.git` at the end";
            self.report(format!("`{name}` is not a valid repository name"), hint);
        }
        self.rule(
            "description",
            crate::RepoSettings { description: repo.description.clone(), ..Default::default() }
                .check(),
        );
        self.rule("topics", crate::checked_topics(&repo.topics).map(drop));
        self.repo_values(repo);
        let inherited = repo.fork_of.as_ref().and_then(|parent| self.fork(full_name, parent, repo));
        let repo = inherited.as_ref().unwrap_or(repo);
        self.contents(repo);
        self.each("collaborators", &repo.collaborators, |this, login, _| {
            if this.user(login) && login.eq_ignore_ascii_case(owner) {
                this.report(
                    format!("`{login}` owns the repository"),
                    "an owner is an admin, and cannot be a collaborator",
                );
            }
        });
        self.at("protection", |this| {
            for (pattern, seed) in &repo.protection {
                this.rule(pattern, seed.settings().check(pattern));
                if seed.strict && seed.checks.is_empty() {
                    this.at(pattern, |it| it.report("`strict` has no effect", "add `checks`"));
                }
            }
        });
        self.rule("labels", repo.labels.chunks(1).try_for_each(check_labels));
        self.rule(
            "milestones",
            repo.milestones.iter().try_for_each(|title| names::check_title("Milestone", title)),
        );

        let admin = if self.is_user(owner) { owner } else { self.seed.default_user() };
        let team: Vec<_> = repo
            .collaborators
            .keys()
            .map(String::as_str)
            .chain([admin])
            .chain(self.seed.members_of(owner))
            .collect();
        self.each("issues", repo.issues.iter().enumerate(), |this, _, issue| {
            this.issue(issue, &team)
        });
        let mut ends = HashSet::new();
        self.each("pulls", repo.pulls.iter().enumerate(), |this, _, pull| {
            let base = pull.base.as_deref().unwrap_or(repo.default_branch());
            this.pull(full_name, repo, pull, base);
            if !ends.insert((&pull.head, base)) {
                let title = format!("a second pull request from `{}` into `{base}`", pull.head);
                this.at("head", |this| {
                    this.report(title, "GitHub allows one open pull request for a head and a base")
                });
            }
        });
        self.numbers(repo);
    }

    fn contents(&mut self, repo: &RepoSeed) {
        let mut paths = match &repo.from {
            Some(source) => self.at("from", |this| this.source(source)).into_iter().collect(),
            None if repo.files.is_empty() => BTreeSet::from(["README.md".to_owned()]),
            None => BTreeSet::new(),
        };
        self.files(&repo.files, &mut paths);
        let mut branches = BTreeSet::new();
        self.at("default_branch", |this| this.branch(repo.default_branch(), &mut branches));
        self.each("branches", &repo.branches, |this, name, branch| {
            this.branch(name, &mut branches);
            this.files(&branch.files, &mut paths.clone());
            if branch.message.as_ref().is_some_and(|message| message.contains('\0')) {
                this.at("message", |this| {
                    this.report("a commit message cannot hold a NUL character", "")
                });
            }
        });
    }

    /// Checks a `from`, and gives the paths that it holds.
    fn source(&mut self, source: &SeedSource) -> Vec<String> {
        let listed = match source {
            SeedSource::Folder(path) => list_folder(&self.base_folder.join(path)),
            SeedSource::Git { path, revision } => {
                list_revision(&self.base_folder.join(path), revision)
            }
        };
        listed.unwrap_or_else(|(title, hint)| {
            self.report(title, hint);
            Vec::new()
        })
    }

    fn files(&mut self, files: &IndexMap<String, String>, paths: &mut BTreeSet<String>) {
        self.each("files", files, |this, path, _| {
            if !names::is_path(path) {
                let hint = "write a relative path with no empty, `.`, `..` or `.git` part";
                this.report(
                    format!("`{}` is not a path inside the repository", path.escape_debug()),
                    hint,
                );
            } else if let Some(other) = nested(paths, path) {
                this.report(
                    format!("`{path}` and `{other}` cannot both be files"),
                    "one would be a folder of the other",
                );
            } else {
                paths.insert(path.clone());
            }
        });
    }

    fn branch(&mut self, name: &str, branches: &mut BTreeSet<String>) {
        if !names::is_branch(name) {
            self.report(
                format!("`{}` is not a valid branch name", name.escape_debug()),
                "see `git help check-ref-format`",
            );
        } else if let Some(other) = nested(branches, name) {
            self.report(
                format!("git cannot hold both `{name}` and `{other}`"),
                "one would be a folder of the other",
            );
        } else if !branches.insert(name.into()) {
            self.report(
                format!("`{name}` is the default branch"),
                "put its files under the repository's `files`",
            );
        }
    }

    fn issue(&mut self, issue: &IssueSeed, team: &[&str]) {
        self.opening(&issue.title, issue.body.as_deref(), issue.author.as_deref(), &issue.labels);
        self.comments(&issue.comments, issue.times.unwrap_or(1));
        self.count("number", issue.number, MAX_NUMBER);
        self.count("times", issue.times, MAX_TIMES);
        self.rule(
            "milestone",
            issue.milestone.iter().try_for_each(|title| names::check_title("Milestone", title)),
        );
        self.rule("assignees", check_assignee_count(issue.assignees.len()));
        self.each("assignees", issue.assignees.iter().enumerate(), |this, _, login| {
            if this.user(login) && !team.iter().any(|member| member.eq_ignore_ascii_case(login)) {
                this.report(
                    format!("`{login}` cannot be assigned here"),
                    "add them to the repository's `collaborators`",
                );
            }
        });
    }

    fn pull(&mut self, name: &str, repo: &RepoSeed, pull: &PullSeed, base: &str) {
        self.opening(&pull.title, pull.body.as_deref(), pull.author.as_deref(), &pull.labels);
        self.comments(&pull.comments, 1);
        self.count("number", pull.number, MAX_NUMBER);
        let known: Vec<_> = [repo.default_branch()]
            .into_iter()
            .chain(repo.branches.keys().map(String::as_str))
            .collect();
        let from_fork = pull.head.contains(':');
        for (key, branch) in
            [("head", pull.head.as_str()), ("base", base)].into_iter().skip(from_fork.into())
        {
            if !known.contains(&branch) {
                let hint = format!("add it to `branches`; the repository has {}", known.join(", "));
                return self
                    .at(key, |this| this.report(format!("there is no branch `{branch}`"), hint));
            }
        }
        if from_fork {
            return self.at("head", |this| this.fork_head(name, repo, &pull.head));
        }
        let commit = |name: &str| {
            let branch = repo.branches.get(name).filter(|branch| !branch.files.is_empty())?;
            Some((
                &branch.files,
                branch.message.clone().unwrap_or_else(|| format!("Update {name}")),
            ))
        };
        if commit(&pull.head).is_none() || commit(&pull.head) == commit(base) {
            let title = format!("there are no commits between `{base}` and `{}`", pull.head);
            self.at("head", |this| {
                this.report(title, "the head must be one of `branches`, with `files` of its own")
            });
        }
    }

    fn opening(
        &mut self,
        title: &str,
        body: Option<&str>,
        author: Option<&str>,
        labels: &[String],
    ) {
        self.rule("title", names::check_title("Issue", title));
        self.rule("body", names::check_body("Issue", body));
        self.rule("labels", check_labels(labels));
        self.at("author", |this| author.map(|login| this.user(login)));
    }

    fn comments(&mut self, comments: &[CommentSeed], copies: u64) {
        self.each("comments", comments.iter().enumerate(), |this, _, comment| {
            this.at("author", |this| comment.author.as_ref().map(|login| this.user(login)));
            this.rule("body", check_comment(&comment.body));
            this.count("times", comment.times, (MAX_TIMES / copies.max(1)).max(1));
        });
    }

    fn count(&mut self, key: &str, value: Option<u64>, limit: u64) {
        if value.is_some_and(|value| !(1..=limit).contains(&value)) {
            self.at(key, |this| this.report(format!("`{key}` must be from 1 to {limit}"), ""));
        }
    }

    fn numbers(&mut self, repo: &RepoSeed) {
        for pair in
            numbers::assign(repo).windows(2).filter(|pair| numbers::overlap(&pair[0].1, &pair[1].1))
        {
            let (list, index) = match pair[1].0 {
                Item::Issue(index) => ("issues", index),
                Item::Pull(index) => ("pulls", index),
            };
            let title = format!("the number {} is used twice", pair[1].1.start);
            let hint = "issues and pull requests share one sequence";
            self.each(list, [(index, ())], |this, _, ()| {
                this.at("number", |this| this.report(title.as_str(), hint))
            });
        }
    }
}

/// The paths that a `from` holds, or a problem's title and hint.
type Listed = Result<Vec<String>, (String, &'static str)>;

const RELATIVE: &str = "a relative path starts from the folder of this file";

fn list_folder(folder: &Path) -> Listed {
    let unreadable =
        |path: &Path, error| (format!("cannot read `{}`: {error}", path.display()), RELATIVE);
    let files = fixture::list_folder(folder).map_err(|error| unreadable(folder, error))?;
    for file in &files {
        if !names::is_path(&file.path) {
            return Err((
                format!("git cannot hold a file named `{}`", file.on_disk.display()),
                "rename it",
            ));
        }
        if file.kind != EntryKind::Symlink {
            File::open(&file.on_disk).map_err(|error| unreadable(&file.on_disk, error))?;
        }
    }
    Ok(files.into_iter().map(|file| file.path).collect())
}

fn list_revision(path: &Path, revision: &str) -> Listed {
    let shown = path.display();
    let repo = fixture::open_repository(path)
        .map_err(|_| (format!("`{shown}` is not a git repository"), RELATIVE))?;
    let unknown = |_| {
        (
            format!("`{shown}` has no commit `{revision}`"),
            "a shallow checkout may need to fetch it first",
        )
    };
    let commit = fixture::find_commit(&repo, revision).map_err(unknown)?;
    fixture::list_commit(&repo, commit)
        .map_err(|error| (format!("cannot read `{shown}`: {}", error.message()), ""))
}

/// A name in `names` that is a folder of `name`, or the other way round.
fn nested<'a>(names: &'a BTreeSet<String>, name: &str) -> Option<&'a String> {
    let folder = format!("{name}/");
    let below = names.range(folder.clone()..).next().filter(|other| other.starts_with(&folder));
    below.or_else(|| name.match_indices('/').find_map(|(end, _)| names.get(&name[..end])))
}
