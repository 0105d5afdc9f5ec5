//! What a new repository starts with: a README, a licence and a `.gitignore`, or another repository's files.

use gitignores::{GitIgnore, Root};

use crate::{
    AccountId, Actor, Error, FileChange, License, NewRepo, RefCause, RefUpdate, RepoId, Result,
    Sha, World, branch_ref,
};

/// One of GitHub's `.gitignore` templates.
#[derive(Debug, Clone, Copy)]
pub struct GitignoreTemplate {
    /// Its name, such as `Rust`.
    pub name: &'static str,
    /// Its text.
    pub source: &'static str,
}

impl GitignoreTemplate {
    /// Every template, by name.
    pub fn all() -> Vec<Self> {
        let template = |it: Root| Self {
            name: it.file_name().trim_end_matches(".gitignore"),
            source: it.contents(),
        };
        let mut all: Vec<_> =
            Root::list().into_iter().filter_map(Root::get).map(template).collect();
        all.sort_by_key(|template| template.name);
        all
    }

    /// The template with this name, whose case matters as on GitHub.
    pub fn named(name: &str) -> Option<Self> {
        Self::all().into_iter().find(|template| template.name == name)
    }
}

/// The files of a first commit.
#[derive(Clone, Copy)]
pub(crate) struct Starter {
    readme: bool,
    gitignore: Option<GitignoreTemplate>,
    license: Option<&'static License>,
}

impl Starter {
    pub(crate) const README: Self = Self { readme: true, gitignore: None, license: None };

    pub(crate) fn of(new: &NewRepo) -> Result<Self> {
        let unknown = |field, kind| {
            Error::custom(
                "Repository",
                Some(field),
                format!("{field} is an unknown {kind} template."),
            )
        };
        let gitignore = |name| {
            GitignoreTemplate::named(name).ok_or_else(|| unknown("gitignore_template", "gitignore"))
        };
        let license =
            |key| License::with_key(key).ok_or_else(|| unknown("license_template", "license"));
        Ok(Self {
            readme: new.auto_init,
            gitignore: new.gitignore.as_deref().map(gitignore).transpose()?,
            license: new.license.as_deref().map(license).transpose()?,
        })
    }
}

impl World {
    /// Creates a repository with the files of a template repository, and none of its history.
    pub fn create_from_template(
        &mut self,
        actor: &Actor,
        template: RepoId,
        owner: AccountId,
        mut new: NewRepo,
        all_branches: bool,
    ) -> Result<RepoId> {
        let (git, settings) = (self.git(actor, template)?, &self[template].settings);
        let refuse = |why| {
            Error::Unprocessable(format!("Could not clone: {} {why}.", self.full_name(template)))
        };
        if !settings.is_template {
            return Err(refuse("is not a template repository"));
        }
        let head = self[template].head().ok_or_else(|| refuse("is empty"))?;
        let default = branch_ref(&settings.default_branch);
        let mut others = git.refs("refs/heads/")?;
        others.retain(|branch| all_branches && branch.name != default);
        new.settings.default_branch.clone_from(&settings.default_branch);

        let id = self.create_repo(actor, owner, new)?;
        self.db.repos[id].template = Some(template);
        let others = others.into_iter().map(|branch| {
            let message = branch.name.replacen("refs/heads/", "Initialize ", 1);
            (branch.name, branch.target, message)
        });
        for (name, tip, message) in
            [(default, head, "Initial commit".into())].into_iter().chain(others)
        {
            let tree = self[template].git.commit(tip)?.tree;
            self[id].git.copy_tree(&self[template].git, tree)?;
            self.start_branch(actor, id, name, tree, &message)?;
        }
        Ok(id)
    }

    /// Makes the first commit, unless the starter has no file.
    pub(crate) fn commit_starter(
        &mut self,
        actor: &Actor,
        id: RepoId,
        starter: Starter,
    ) -> Result<()> {
        let repo = &self[id];
        let description = repo.settings.description.as_deref();
        let line = description.map(|line| format!("{line}\n")).unwrap_or_default();
        let fill = |license: &License| {
            let owner = self.identity(repo.owner);
            license
                .body
                .replace("[year]", &owner.date.strftime("%Y").to_string())
                .replace("[project]", &repo.name)
                .replace("[projecturl]", &format!("https://github.com/{}", self.full_name(id)))
                .replace("[email]", &owner.email)
                .replace("[fullname]", &owner.name)
        };
        let files = [
            ("README.md", starter.readme.then(|| format!("# {}\n{line}", repo.name))),
            (".gitignore", starter.gitignore.map(|template| template.source.to_owned())),
            ("LICENSE", starter.license.map(fill)),
        ];
        let files = files
            .into_iter()
            .filter_map(|(path, text)| Some(FileChange::text(&repo.git, path, &text?)));
        let files = files.collect::<Result<Vec<_>>>()?;
        if files.is_empty() {
            return Ok(());
        }
        let (name, tree) =
            (branch_ref(&repo.settings.default_branch), repo.git.write_tree(None, &files)?);
        self.start_branch(actor, id, name, tree, "Initial commit")
    }

    fn start_branch(
        &mut self,
        actor: &Actor,
        repo: RepoId,
        name: String,
        tree: Sha,
        message: &str,
    ) -> Result<()> {
        let (author, committer) = (self.identity(actor.signed_in()?), self.github_identity());
        let commit = self[repo].git.write_commit(tree, &[], message, &author, &committer)?;
        self.update_refs(
            actor,
            repo,
            &[RefUpdate { name, old: None, new: Some(commit) }],
            RefCause::Founding,
        )
    }
}
