//! The templates for issues and pull requests on a repository's default branch.

use std::path::Path;

use soundstage_core::yaml::{self, Node};

use crate::{Actor, RepoId, Result, World};

const ISSUE_FOLDER: &str = ".github/ISSUE_TEMPLATE";

/// A Markdown issue template. Issue forms are not listed by GitHub's API.
#[derive(Debug, Clone)]
pub struct IssueTemplate {
    /// The repository that it is offered in.
    pub repo: RepoId,
    /// Its file's name.
    pub filename: String,
    /// What it is chosen by.
    pub name: String,
    /// What it is for.
    pub about: Option<String>,
    /// The suggested title.
    pub title: Option<String>,
    /// The suggested text.
    pub body: String,
    /// Those of its labels that exist.
    pub labels: Vec<crate::LabelId>,
    /// Those of its assignees who can be assigned.
    pub assignees: Vec<crate::AccountId>,
    /// Its type, if that exists.
    pub issue_type: Option<crate::IssueTypeId>,
}

/// A file that holds a template.
#[derive(Debug, Clone)]
pub struct TemplateFile {
    /// Its name, without the folder.
    pub name: String,
    /// Its text.
    pub text: String,
}

/// What `config.yml` says of the page on which a template is chosen.
#[derive(Debug, Clone)]
pub struct TemplateChooser {
    /// Whether an issue may be started without a template.
    pub blank_issues_enabled: bool,
    /// Other places to turn to.
    pub contact_links: Vec<ContactLink>,
}

/// A place to turn to instead of opening an issue.
#[derive(Debug, Clone)]
pub struct ContactLink {
    /// Its name.
    pub name: String,
    /// What it is for.
    pub about: String,
    /// Its address.
    pub url: String,
}

impl World {
    /// A repository's issue templates, by file name. One without a `name` in its front matter is passed over.
    pub fn issue_templates(&self, actor: &Actor, repo: RepoId) -> Result<Vec<IssueTemplate>> {
        let files =
            self.template_files(actor, repo, &[ISSUE_FOLDER], |_, name| name.ends_with(".md"))?;
        Ok(files.into_iter().filter_map(|file| self.read_template(repo, file)).collect())
    }

    /// A repository's pull request templates.
    pub fn pull_templates(&self, actor: &Actor, repo: RepoId) -> Result<Vec<TemplateFile>> {
        let folders = [
            ".github",
            "",
            "docs",
            ".github/PULL_REQUEST_TEMPLATE",
            "PULL_REQUEST_TEMPLATE",
            "docs/PULL_REQUEST_TEMPLATE",
        ];
        self.template_files(actor, repo, &folders, |folder, name| {
            let (stem, extension) = name.rsplit_once('.').unwrap_or((name, "md"));
            matches!(extension, "md" | "txt")
                && (stem == "pull_request_template" || folder.ends_with("TEMPLATE"))
        })
    }

    /// A repository's settings for choosing a template.
    pub fn template_chooser(&self, actor: &Actor, repo: RepoId) -> Result<TemplateChooser> {
        let files = self.template_files(actor, repo, &[ISSUE_FOLDER], |_, name| {
            matches!(name, "config.yml" | "config.yaml")
        })?;
        let config = files.first().and_then(|file| parse(&file.text));
        let links = config
            .as_ref()
            .and_then(|it| it.get("contact_links"))
            .map(Node::items)
            .unwrap_or_default();
        let link = |it| {
            Some(ContactLink {
                name: text(it, "name")?,
                about: text(it, "about")?,
                url: text(it, "url")?,
            })
        };
        Ok(TemplateChooser {
            blank_issues_enabled: config
                .as_ref()
                .and_then(|it| text(it, "blank_issues_enabled"))
                .is_none_or(|it| it != "false"),
            contact_links: links.iter().filter_map(link).collect(),
        })
    }

    /// The files in `folders` that `fits` accepts by folder and lower-case name. A repository that has none inherits
    /// those of its owner's public `.github` repository.
    fn template_files(
        &self,
        actor: &Actor,
        repo: RepoId,
        folders: &[&str],
        fits: fn(&str, &str) -> bool,
    ) -> Result<Vec<TemplateFile>> {
        self.repo_by_id(actor, repo)?;
        let mut files = Vec::new();
        for source in self.with_defaults(repo) {
            let Some(head) = source.head().filter(|_| files.is_empty()) else { continue };
            for path in folders {
                let Some(folder) = source
                    .git
                    .entry(head, path)?
                    .filter(|it| source.git.kind(it.sha) == Some(crate::ObjectKind::Tree))
                else {
                    continue;
                };
                for entry in source.git.children(&folder)? {
                    if entry.kind.is_blob() && fits(path, &entry.name().to_lowercase()) {
                        let text =
                            String::from_utf8_lossy(&source.git.blob(entry.sha)?).into_owned();
                        files.push(TemplateFile { name: entry.name().into(), text });
                    }
                }
            }
        }
        Ok(files)
    }

    fn read_template(&self, repo: RepoId, file: TemplateFile) -> Option<IssueTemplate> {
        let source = file.text.replace("\r\n", "\n");
        let (front, body) = source.strip_prefix("---\n")?.split_once("\n---")?;
        let front = parse(front)?;
        let assignees = names(&front, "assignees")
            .into_iter()
            .filter_map(|login| Some(self.account(&login).ok()?.id));
        Some(IssueTemplate {
            repo,
            filename: file.name,
            name: text(&front, "name")?,
            about: text(&front, "about"),
            title: text(&front, "title"),
            body: body.trim_start_matches('\n').into(),
            labels: names(&front, "labels")
                .iter()
                .filter_map(|name| self[repo].label_id(name))
                .collect(),
            assignees: assignees
                .filter(|account| self.is_assignable(&self[repo], *account))
                .collect(),
            issue_type: text(&front, "type")
                .and_then(|name| Some(self.issue_type_named(self[repo].owner, &name)?.id)),
        })
    }
}

fn parse(source: &str) -> Option<Node> {
    yaml::parse(Path::new(ISSUE_FOLDER), source, &mut Vec::new())
}

fn text(map: &Node, key: &str) -> Option<String> {
    Some(map.get(key).filter(|node| !node.is_null())?.scalar()?.text.clone())
}

/// A list, or text with commas.
fn names(map: &Node, key: &str) -> Vec<String> {
    match text(map, key) {
        Some(text) => text.split(',').map(|name| name.trim().into()).collect(),
        None => map
            .get(key)
            .into_iter()
            .flat_map(Node::items)
            .filter_map(|it| Some(it.scalar()?.text.clone()))
            .collect(),
    }
}
