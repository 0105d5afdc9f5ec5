//! Community health files: the code of conduct, the security policy and funding links.

use std::path::Path;

use soundstage_core::yaml::{self, Node};

use crate::{Entry, EntryKind, Repo, RepoId, World};

/// The keys of `FUNDING.yml`, and what the address of a name given under each starts with.
const FUNDING_PLATFORMS: &[(&str, &str)] = &[
    ("buy_me_a_coffee", "https://buymeacoffee.com/"),
    ("community_bridge", "https://funding.communitybridge.org/projects/"),
    ("custom", ""),
    ("github", "https://github.com/"),
    ("issuehunt", "https://issuehunt.io/r/"),
    ("ko_fi", "https://ko-fi.com/"),
    ("lfx_crowdfunding", "https://crowdfunding.lfx.linuxfoundation.org/projects/"),
    ("liberapay", "https://liberapay.com/"),
    ("open_collective", "https://opencollective.com/"),
    ("patreon", "https://patreon.com/"),
    ("polar", "https://polar.sh/"),
    ("thanks_dev", "https://thanks.dev/"),
    ("tidelift", "https://tidelift.com/funding/github/"),
];

/// A file on a default branch that GitHub gives a meaning.
#[derive(Debug, Clone)]
pub struct CommunityFile {
    /// The repository that holds it, which may be the owner's `.github`.
    pub repo: RepoId,
    /// Where it is.
    pub path: String,
    /// What it says.
    pub text: String,
}

impl CommunityFile {
    /// GitHub's key and name for the code of conduct that this file holds.
    pub fn code_of_conduct(&self) -> (&'static str, &'static str) {
        let known = [
            ("contributor_covenant", "Contributor Covenant"),
            ("citizen_code_of_conduct", "Citizen Code of Conduct"),
        ];
        known.into_iter().find(|(_, name)| self.text.contains(name)).unwrap_or(("other", "Other"))
    }
}

impl World {
    /// The text file called `stem`, in any case, in `.github`, at the top or in `docs`. The owner's public
    /// `.github` repository is the fallback.
    pub fn community_file(&self, repo: RepoId, stem: &str) -> Option<CommunityFile> {
        self.with_defaults(repo).find_map(|repo| {
            [".github", "", "docs"].iter().find_map(|folder| file_in(repo, folder, stem))
        })
    }

    /// The key of each platform in `FUNDING.yml`, with the address there.
    pub fn funding_links(&self, repo: RepoId) -> Vec<(&'static str, String)> {
        let file = self.with_defaults(repo).find_map(|repo| file_in(repo, ".github", "funding"));
        let Some(root) =
            file.and_then(|it| yaml::parse(Path::new(&it.path), &it.text, &mut Vec::new()))
        else {
            return Vec::new();
        };
        let links = FUNDING_PLATFORMS.iter().flat_map(|&(platform, site)| {
            let names = root.get(platform).map(Node::items).unwrap_or_default();
            names.iter().filter_map(text).map(move |name| (platform, format!("{site}{name}")))
        });
        links.collect()
    }

    /// The repository, and then its owner's public `.github`, whose files stand in for those that it lacks.
    pub(crate) fn with_defaults(&self, repo: RepoId) -> impl Iterator<Item = &Repo> {
        let defaults =
            self.repo_names.get(&(self[repo].owner, ".github".into())).map(|id| &self[*id]);
        std::iter::once(&self[repo]).chain(defaults.filter(|it| !it.settings.private))
    }
}

fn text(node: &Node) -> Option<String> {
    node.scalar().filter(|_| !node.is_null()).map(|scalar| scalar.text.clone())
}

fn file_in(repo: &Repo, folder: &str, stem: &str) -> Option<CommunityFile> {
    let folder =
        repo.git.entry(repo.head()?, folder).ok()?.filter(|it| it.kind == EntryKind::Folder)?;
    let is_wanted = |entry: &Entry| {
        let (name, extension) = entry.name().split_once('.').unwrap_or((entry.name(), ""));
        entry.kind.is_blob()
            && name.eq_ignore_ascii_case(stem)
            && ["", "md", "markdown", "txt", "rst", "adoc", "yml", "yaml"].contains(&extension)
    };
    let file = repo.git.children(&folder).ok()?.into_iter().find(is_wanted)?;
    let text = String::from_utf8_lossy(&repo.git.blob(file.sha).ok()?).into_owned();
    Some(CommunityFile { repo: repo.id, path: file.path, text })
}
