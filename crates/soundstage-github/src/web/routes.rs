//! The paths of github.com.

use soundstage_world::{Error, RepoId, Result, Sha, World};

use super::visit::{Outcome, Place, Visit};
use super::{downloads, pages};

/// First segments that are GitHub's own, and so no account's login.
const SITE_SECTIONS: &[&str] = &[
    "about",
    "account",
    "advisories",
    "apps",
    "codespaces",
    "collections",
    "contact",
    "copilot",
    "dashboard",
    "enterprise",
    "enterprises",
    "explore",
    "features",
    "issues",
    "join",
    "login",
    "logout",
    "marketplace",
    "new",
    "notifications",
    "organizations",
    "orgs",
    "pricing",
    "pulls",
    "robots.txt",
    "search",
    "security",
    "session",
    "settings",
    "signup",
    "site",
    "sponsors",
    "stars",
    "topics",
    "trending",
    "user-attachments",
    "users",
];

/// Sections of a repository of which GitHub has more pages than are served here.
const REPO_SECTIONS: &[&str] = &[
    "actions",
    "activity",
    "attestations",
    "blame",
    "branches",
    "commits",
    "commits.atom",
    "community",
    "compare",
    "contribute",
    "delete",
    "deployments",
    "discussions",
    "edit",
    "files",
    "find",
    "fork",
    "forks",
    "graphs",
    "info",
    "invitations",
    "issues",
    "labels",
    "milestone",
    "milestones",
    "network",
    "new",
    "packages",
    "pkgs",
    "projects",
    "pull",
    "pulls",
    "pulse",
    "releases",
    "releases.atom",
    "rules",
    "runs",
    "search",
    "security",
    "settings",
    "stargazers",
    "tags",
    "tags.atom",
    "upload",
    "watchers",
    "wiki",
    "workflows",
];

pub(super) fn github(world: &World, visit: &Visit, segments: &[&str]) -> Result<Outcome> {
    match segments {
        ["user-attachments", "files", number, name] => {
            world.attachment(parse(number)?, name)?;
            let url = visit.links(world).object(&format!("attachments/{number}/{name}"));
            Ok(Outcome::Redirect(url))
        }
        [] => Ok(Outcome::Unimplemented),
        [first, ..] if SITE_SECTIONS.contains(first) && world.account(first).is_err() => {
            Ok(Outcome::Unimplemented)
        }
        // A profile, or `LOGIN.png`, `LOGIN.keys` and their like.
        [page] => {
            let login = page.split('.').next().unwrap_or(page);
            world.account(login).map(|_| Outcome::Unimplemented)
        }
        [owner, name, rest @ ..] => {
            let repo = world.repo(visit.actor, owner, name.strip_suffix(".git").unwrap_or(name))?;
            repository(world, visit, repo.id, rest)
        }
    }
}

fn repository(world: &World, visit: &Visit, repo: RepoId, segments: &[&str]) -> Result<Outcome> {
    let (links, git) = (visit.links(world), || world.git(visit.actor, repo));
    match segments {
        [] => pages::repository(links, repo, git()?),
        [section @ ("blob" | "tree" | "raw"), place @ ..] => {
            let path = place.join("/");
            let place = Place::find(git()?, &path)?;
            let wants_bytes = *section == "raw" || visit.param("raw").is_some();
            match (place.entry.kind.is_blob(), wants_bytes) {
                (true, true) => Ok(Outcome::Redirect(links.raw(repo, &path))),
                (true, false) => pages::blob(links, repo, &place),
                (false, _) => pages::tree(links, repo, &place),
            }
        }
        ["archive", file @ ..] => downloads::archive_redirect(links, repo, git()?, &file.join("/")),
        [form @ ("tarball" | "zipball"), revision @ ..] => {
            git()?;
            links.legacy_archive(repo, form, &revision.join("/")).map(Outcome::Redirect)
        }
        ["commit", name @ ..] => {
            let name = name.join("/");
            let (revision, form) = Form::split(&name);
            let commit = world.commit(visit.actor, repo, revision)?;
            match form {
                Some(form) => form.render(
                    world,
                    repo,
                    commit.parents.first().copied(),
                    commit.sha,
                    &[commit.sha],
                ),
                None => pages::commit(links, repo, &commit),
            }
        }
        ["compare", range @ ..] => compare(world, visit, repo, &range.join("/")),
        [section @ ("issues" | "pull"), name]
            if name.starts_with(|it: char| it.is_ascii_digit()) =>
        {
            conversation(world, visit, repo, section, name)
        }
        ["releases", rest @ ..] => releases(world, visit, repo, rest),
        [section, ..] if REPO_SECTIONS.contains(section) => Ok(Outcome::Unimplemented),
        _ => Err(Error::NotFound),
    }
}

fn conversation(
    world: &World,
    visit: &Visit,
    repo: RepoId,
    section: &str,
    name: &str,
) -> Result<Outcome> {
    let (number, form) = Form::split(name);
    let (issue, links) = (world.issue(visit.actor, repo, parse(number)?)?, visit.links(world));
    let own_section = if issue.pull.is_some() { "pull" } else { "issues" };
    if section != own_section {
        return Ok(Outcome::Redirect(links.in_repo(repo, &format!("{own_section}/{name}"))));
    }
    let Some(form) = form else { return Ok(pages::conversation(links, issue)) };
    let pull = &world[issue.pull.ok_or(Error::NotFound)?];
    let parting = world.git(visit.actor, repo)?.merge_base(pull.base.sha, pull.head.sha);
    form.render(world, repo, parting, pull.head.sha, &world.pull_commits(pull)?)
}

fn compare(world: &World, visit: &Visit, repo: RepoId, name: &str) -> Result<Outcome> {
    let (range, Some(form)) = Form::split(name) else { return Ok(Outcome::Unimplemented) };
    let (base, head) =
        range.split_once("...").unwrap_or((&world[repo].settings.default_branch, range));
    let compared = world.compare(visit.actor, repo, base, head)?;
    form.render(world, repo, Some(compared.merge_base), compared.head, &compared.commits)
}

fn releases(world: &World, visit: &Visit, repo: RepoId, segments: &[&str]) -> Result<Outcome> {
    let (links, all) = (visit.links(world), world.releases(visit.actor, repo)?);
    let redirect = |path: String| Ok(Outcome::Redirect(links.in_repo(repo, &path)));
    let named = |slug: &[&str]| {
        let slug = slug.join("/");
        all.iter().find(|release| release.slug() == slug).ok_or(Error::NotFound)
    };
    match (segments, world.latest_release(repo)) {
        ([], _) => Ok(pages::releases(links, repo, "Releases", &all)),
        (["latest"], Some(latest)) => redirect(format!("releases/tag/{}", latest.tag)),
        (["latest"], None) => redirect("releases".into()),
        (["latest", "download", name], latest) => {
            redirect(format!("releases/download/{}/{name}", latest.ok_or(Error::NotFound)?.tag))
        }
        (["download", slug @ .., name], _) => {
            let mut assets = named(slug)?.assets.iter().map(|asset| &world[*asset]);
            let asset = assets.find(|asset| asset.name == *name).ok_or(Error::NotFound)?;
            Ok(Outcome::Redirect(links.asset(asset)))
        }
        (["tag", slug @ ..], _) => match named(slug) {
            Ok(release) => {
                Ok(pages::releases(links, repo, &format!("Release {}", release.tag), &[release]))
            }
            // A tag without a release has a page too.
            Err(missing) => {
                let tag = world[repo].git.target(&soundstage_world::tag_ref(&slug.join("/")));
                tag.map(|_| Outcome::Unimplemented).ok_or(missing)
            }
        },
        _ => Ok(Outcome::Unimplemented),
    }
}

pub(super) fn parse<T: std::str::FromStr>(number: &str) -> Result<T> {
    number.parse().map_err(|_| Error::NotFound)
}

/// The plain-text form that a suffix on a page's URL asks for.
#[derive(Clone, Copy)]
enum Form {
    Diff,
    Patch,
}

impl Form {
    fn split(name: &str) -> (&str, Option<Form>) {
        match name.rsplit_once('.') {
            Some((stem, "diff")) => (stem, Some(Form::Diff)),
            Some((stem, "patch")) => (stem, Some(Form::Patch)),
            _ => (name, None),
        }
    }

    fn render(
        self,
        world: &World,
        repo: RepoId,
        from: Option<Sha>,
        to: Sha,
        commits: &[Sha],
    ) -> Result<Outcome> {
        let git = &world[repo].git;
        Ok(Outcome::Text(match self {
            Form::Diff => git.diff_text(from, to)?,
            Form::Patch => git.format_patch(commits)?,
        }))
    }
}
