//! Release notes made from merged pull requests.

use std::collections::HashSet;
use std::path::Path;

use serde::Deserialize;
use soundstage_core::yaml;

use crate::{
    Actor, Error, Git, Issue, Need, Release, RepoId, Result, Sha, World, tag_ref, version_key,
};

const CONFIGURATIONS: [&str; 2] = [".github/release.yml", ".github/release.yaml"];

/// Which notes to generate.
#[derive(Debug, Clone, Default)]
pub struct NotesRequest {
    /// The release's tag, which need not exist.
    pub tag: String,
    /// Where a missing tag would be made; the default branch if none.
    pub target: Option<String>,
    /// The tag to start from; that of the nearest earlier release if none.
    pub previous_tag: Option<String>,
    /// The configuration's path; `.github/release.yml` if none.
    pub configuration: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Configuration {
    changelog: Changelog,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Changelog {
    exclude: Exclusion,
    categories: Vec<Category>,
}

#[derive(Deserialize)]
struct Category {
    title: String,
    labels: Vec<String>,
    #[serde(default)]
    exclude: Exclusion,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Exclusion {
    labels: Vec<String>,
    authors: Vec<String>,
}

impl World {
    /// Markdown that lists the pull requests merged since the previous release, and the new contributors.
    pub fn release_notes(
        &self,
        actor: &Actor,
        repo: RepoId,
        request: &NotesRequest,
    ) -> Result<String> {
        let found = self.authorize(actor, repo, Need::PUSH)?;
        let target = request.target.as_ref().unwrap_or(&found.settings.default_branch);
        let tip = self.release_commit(repo, &request.tag, target)?;
        let previous = self.previous_tag(repo, request, tip)?;
        let changelog = read_changelog(&found.git, tip, request.configuration.as_deref())?;
        let commits: HashSet<_> =
            found.git.commits_between(previous.map(|(_, sha)| sha), tip)?.into_iter().collect();

        let pulls = self.db.pulls.iter().filter(|pull| pull.base.repo == repo);
        let mut merged: Vec<_> =
            pulls.filter_map(|pull| Some((pull.merge?, &self[pull.issue]))).collect();
        merged.sort_by_key(|(merge, _)| merge.at);
        let (mut authors, mut changes, mut firsts) = (HashSet::new(), Vec::new(), Vec::new());
        for (merge, pull) in merged {
            let is_first = authors.insert(pull.author);
            if commits.contains(&merge.commit) && !self.is_excluded(pull, &changelog.exclude) {
                changes.push(pull);
                firsts.extend(is_first.then_some(pull));
            }
        }

        let page = format!("https://github.com/{}", self.full_name(repo));
        let mut notes = self.list_changes(&page, changes, &changelog.categories);
        if !firsts.is_empty() {
            notes += "\n## New Contributors\n";
        }
        for Issue { author, number, .. } in firsts {
            let login = &self[*author].login;
            notes += &format!("* @{login} made their first contribution in {page}/pull/{number}\n");
        }
        let range = match previous {
            Some((previous, _)) => format!("compare/{previous}...{}", request.tag),
            None => format!("commits/{}", request.tag),
        };
        Ok(format!("{notes}\n**Full Changelog**: {page}/{range}").trim_start().to_owned())
    }

    fn previous_tag<'a>(
        &'a self,
        repo: RepoId,
        request: &'a NotesRequest,
        tip: Sha,
    ) -> Result<Option<(&'a str, Sha)>> {
        let git = &self[repo].git;
        let locate = |tag: &'a str| Some((tag, git.resolve(&tag_ref(tag))?));
        if let Some(tag) = &request.previous_tag {
            let invalid = || Error::BadRequest("Invalid previous_tag parameter".into());
            return locate(tag).map(Some).ok_or_else(invalid);
        }
        let is_earlier = |it: &&'a Release| {
            it.tag != request.tag && locate(&it.tag).is_some_and(|(_, sha)| git.contains(tip, sha))
        };
        let earlier = self.published(repo).filter(is_earlier);
        let nearest =
            earlier.max_by_key(|it| (!it.prerelease, it.created_at, version_key(&it.tag)));
        Ok(nearest.and_then(|release| locate(&release.tag)))
    }

    /// Each pull request goes under the first category that takes it.
    fn list_changes(&self, page: &str, mut pulls: Vec<&Issue>, categories: &[Category]) -> String {
        if pulls.is_empty() {
            return String::new();
        }
        let mut sections = Vec::new();
        for Category { title, labels, exclude } in categories {
            let takes = |pull: &mut &Issue| {
                self.has_any_label(pull, labels) && !self.is_excluded(pull, exclude)
            };
            sections.push((format!("### {title}\n"), pulls.extract_if(.., takes).collect()));
        }
        let heading = if categories.is_empty() { "" } else { "### Other Changes\n" };
        sections.push((heading.to_owned(), pulls));

        let mut text = "## What's Changed\n".to_owned();
        for (heading, pulls) in sections.into_iter().filter(|(_, pulls)| !pulls.is_empty()) {
            text += &heading;
            for Issue { title, author, number, .. } in pulls {
                text += &format!("* {title} by @{} in {page}/pull/{number}\n", self[*author].login);
            }
        }
        text
    }

    fn is_excluded(&self, pull: &Issue, exclusion: &Exclusion) -> bool {
        let author = self[pull.author].login.trim_end_matches("[bot]");
        let is_author = |it: &String| it.trim_end_matches("[bot]").eq_ignore_ascii_case(author);
        self.has_any_label(pull, &exclusion.labels) || exclusion.authors.iter().any(is_author)
    }

    fn has_any_label(&self, pull: &Issue, names: &[String]) -> bool {
        let has =
            |name: &str| pull.labels.iter().any(|it| self[*it].name.eq_ignore_ascii_case(name));
        names.iter().any(|name| name == "*" || has(name))
    }
}

fn read_changelog(git: &Git, tip: Sha, named: Option<&str>) -> Result<Changelog> {
    let paths = named.as_ref().map_or(&CONFIGURATIONS[..], std::slice::from_ref);
    let file = paths.iter().find_map(|path| git.entry(tip, path).ok()?);
    let Some(file) = file.filter(|file| file.kind.is_blob()) else {
        return named.map_or(Ok(Changelog::default()), |path| {
            Err(Error::BadRequest(format!("Could not find a configuration file at {path}")))
        });
    };
    let bytes = git.blob(file.sha)?;
    let root =
        yaml::parse(Path::new(&file.path), &String::from_utf8_lossy(&bytes), &mut Vec::new());
    let configuration = root.and_then(|root| yaml::deserialize(&root, &file.path).ok());
    let invalid = || Error::Unprocessable(format!("Could not parse {}", file.path));
    configuration.map(|Configuration { changelog }| changelog).ok_or_else(invalid)
}
