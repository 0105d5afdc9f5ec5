//! The pages of a repository. They hold the facts of GitHub's, and none of its layout.

use soundstage_world::{
    AccountId, Commit, EntryKind, Git, Issue, Release, RepoId, Result, Timestamp, World,
};

use super::html::Html;
use super::visit::{Outcome, Place};
use crate::links::Links;

pub(super) fn repository(links: Links, repo: RepoId, git: &Git) -> Result<Outcome> {
    let settings = &links.world[repo].settings;
    let mut page = Html::new(&links.world.full_name(repo));
    if let Some(description) = &settings.description {
        page.element("p", description);
    }
    if links.world[repo].head().is_some() {
        list_folder(&mut page, links, repo, &Place::find(git, &settings.default_branch)?)?;
    } else {
        page.element("p", "This repository is empty.");
    }
    Ok(Outcome::Page(page))
}

pub(super) fn tree(links: Links, repo: RepoId, place: &Place) -> Result<Outcome> {
    let mut page = Html::new(&place_title(links.world, repo, place));
    if place.entry.kind == EntryKind::Submodule {
        page.element("p", &format!("Submodule at {}", place.entry.sha));
    } else {
        list_folder(&mut page, links, repo, place)?;
    }
    Ok(Outcome::Page(page))
}

pub(super) fn blob(links: Links, repo: RepoId, place: &Place) -> Result<Outcome> {
    let mut page = Html::new(&place_title(links.world, repo, place));
    let raw = links.in_repo(repo, &format!("raw/{}/{}", place.revision, place.entry.path));
    page.file(&links.world[repo].git.blob(place.entry.sha)?, raw);
    Ok(Outcome::Page(page))
}

pub(super) fn commit(links: Links, repo: RepoId, commit: &Commit) -> Result<Outcome> {
    let (world, sha) = (links.world, commit.sha);
    let diff = world[repo].git.diff_text(commit.parents.first().copied(), sha)?;
    let parent = |sha| (format!("Parent {sha}"), links.in_repo(repo, &format!("commit/{sha}")));
    let mut page = Html::new(&format!("{} · {}@{sha}", commit.subject(), world.full_name(repo)));
    page.element("p", &format!("{} authored on {}", commit.author.name, commit.author.date))
        .element("pre", &commit.message)
        .links(commit.parents.iter().map(parent))
        .element("pre", &String::from_utf8_lossy(&diff));
    for comment in world.comments_on(repo, sha) {
        add_comment(&mut page, world, comment.author, comment.created_at, &comment.body);
    }
    Ok(Outcome::Page(page))
}

/// An issue or a pull request, with its comments.
pub(super) fn conversation(links: Links, issue: &Issue) -> Outcome {
    let (world, pull) = (links.world, issue.pull.map(|pull| &links.world[pull]));
    let kind = if pull.is_some() { "Pull Request" } else { "Issue" };
    let name = world.full_name(issue.repo);
    let mut page = Html::new(&format!("{} · {kind} #{} · {name}", issue.title, issue.number));
    let state = match pull {
        Some(pull) if pull.merge.is_some() => "Merged",
        _ if !issue.is_open() => "Closed",
        Some(pull) if pull.draft => "Draft",
        _ => "Open",
    };
    page.element("p", state);
    if let Some(pull) = pull {
        let (head, base) = (world.pull_label(&pull.head), world.pull_label(&pull.base));
        page.element("p", &format!("From {head} into {base}"));
    }
    let labels: Vec<_> = issue.labels.iter().map(|id| world[*id].name.as_str()).collect();
    let assignees: Vec<_> = issue.assignees.iter().map(|id| world[*id].login.as_str()).collect();
    for (title, names) in [("Labels", labels), ("Assignees", assignees)] {
        if !names.is_empty() {
            page.element("p", &format!("{title}: {}", names.join(", ")));
        }
    }
    let body = issue.body.as_deref().unwrap_or_default();
    add_comment(&mut page, world, issue.author, issue.created_at, body);
    for comment in world.comments(issue) {
        add_comment(&mut page, world, comment.author, comment.created_at, &comment.body);
    }
    Outcome::Page(page)
}

pub(super) fn releases(links: Links, repo: RepoId, title: &str, releases: &[&Release]) -> Outcome {
    let world = links.world;
    let mut page = Html::new(&format!("{title} · {}", world.full_name(repo)));
    for release in releases {
        let name = release.name.as_ref().filter(|name| !name.is_empty()).unwrap_or(&release.tag);
        let standing = match release.published_at {
            None => "Draft".to_owned(),
            Some(at) if release.prerelease => format!("Pre-release, published on {at}"),
            Some(at) => format!("Published on {at}"),
        };
        let assets = release.assets.iter().map(|asset| &world[*asset]);
        page.element("h2", name)
            .element("p", &format!("{standing}, with the tag {}", release.tag))
            .element("pre", release.body.as_deref().unwrap_or_default())
            .links(assets.map(|asset| (asset.name.clone(), links.asset_page(asset))));
    }
    Outcome::Page(page)
}

pub(super) fn add_comment(
    page: &mut Html,
    world: &World,
    author: AccountId,
    at: Timestamp,
    body: &str,
) {
    page.element("h2", &format!("{} commented on {at}", world[author].login)).element("pre", body);
}

fn place_title(world: &World, repo: RepoId, place: &Place) -> String {
    format!("{}/{} at {}", world.full_name(repo), place.entry.path, place.revision)
}

/// A folder's entries, and then its README.
fn list_folder(page: &mut Html, links: Links, repo: RepoId, place: &Place) -> Result<()> {
    let git = &links.world[repo].git;
    let url =
        |section, path: &str| links.in_repo(repo, &format!("{section}/{}/{path}", place.revision));
    page.links(git.children(&place.entry)?.iter().map(|entry| {
        let section = if entry.kind.is_blob() { "blob" } else { "tree" };
        (entry.name().to_owned(), url(section, &entry.path))
    }));
    if let Some(readme) = git.readme(place.commit, &place.entry.path)? {
        page.element("h2", readme.name()).file(&git.blob(readme.sha)?, url("raw", &readme.path));
    }
    Ok(())
}
