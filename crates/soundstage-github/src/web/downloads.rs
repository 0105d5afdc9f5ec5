//! Raw files, source archives and stored objects.

use soundstage_world::{
    ArtifactId, AssetId, CheckRunId, Error, Git, RepoId, Result, RunId, World, parse_sha, tag_ref,
};

use super::logs;
use super::routes::parse;
use super::visit::{Outcome, Place, Visit};
use crate::git::Archive;
use crate::links::{Grant, Links};

const FORMATS: [&str; 2] = ["tar.gz", "zip"];

/// raw.githubusercontent.com.
pub(super) fn raw(world: &World, visit: &Visit, segments: &[&str]) -> Result<Outcome> {
    let [owner, name, place @ ..] = segments else { return Err(Error::NotFound) };
    let (repo, place) = (world.repo_id(owner, name)?, place.join("/"));
    let git = visit.git(world, repo, Grant::Raw(repo, &place))?;
    let Place { entry, .. } = Place::find(git, &place)?;
    if !entry.kind.is_blob() {
        return Err(Error::NotFound);
    }
    Ok(Outcome::Raw { bytes: git.blob(entry.sha)?, name: entry.path })
}

/// github.com's `archive/REVISION.FORMAT`.
pub(super) fn archive_redirect(
    links: Links,
    repo: RepoId,
    git: &Git,
    file: &str,
) -> Result<Outcome> {
    let split = |format| Some((file.strip_suffix(format)?.strip_suffix('.')?, format));
    let (revision, format) = FORMATS.into_iter().find_map(split).ok_or(Error::NotFound)?;
    git.require(revision)?;
    Ok(Outcome::Redirect(links.archive(repo, format, revision)))
}

/// codeload.github.com.
pub(super) fn archive(world: &World, visit: &Visit, segments: &[&str]) -> Result<Outcome> {
    let [owner, name, form, revision @ ..] = segments else { return Err(Error::NotFound) };
    let (repo, revision) = (world.repo_id(owner, name)?, revision.join("/"));
    let git = visit.git(world, repo, Grant::Archive(repo, &revision))?;
    let (commit, legacy) = (git.require(&revision)?, form.strip_prefix("legacy."));
    let format = FORMATS.into_iter().find(|format| *format == legacy.unwrap_or(form));
    let top_folder = match legacy {
        Some(_) => format!("{}-{:.7}", world.full_name(repo), commit.to_string()),
        None if revision == "HEAD" || parse_sha(&revision).is_some() => {
            format!("{}-{commit}", world[repo].name)
        }
        None => format!("{}-{}", world[repo].name, version(git, &revision)),
    };
    Ok(Outcome::Archive(Archive {
        repository: git.path().to_owned(),
        commit,
        format: format.ok_or(Error::NotFound)?,
        top_folder: top_folder.replace(['/', '+'], "-"),
    }))
}

/// A ref's short name. A tag such as `v1.2` loses its `v`.
fn version<'a>(git: &Git, revision: &'a str) -> &'a str {
    let name = revision.strip_prefix("refs/tags/").unwrap_or(revision);
    let number = name.strip_prefix('v').filter(|it| it.starts_with(|it: char| it.is_ascii_digit()));
    let number = number.filter(|_| git.target(&tag_ref(name)).is_some());
    number.or(name.strip_prefix("refs/heads/")).unwrap_or(name)
}

/// objects.githubusercontent.com, which takes nothing but a signature.
pub(super) fn object(world: &mut World, visit: &Visit, segments: &[&str]) -> Result<Outcome> {
    if !visit.holds(world, Grant::Object(&segments.join("/"))) {
        return Err(Error::NotFound);
    }
    match segments {
        ["release-assets", id] => {
            let id = AssetId(parse(id)?);
            Ok(Outcome::Download { file: world.download_asset(id)?, name: world[id].name.clone() })
        }
        ["attachments", number, name] => {
            let file = world.attachment(parse(number)?, name)?;
            Ok(Outcome::Download { file, name: (*name).to_owned() })
        }
        ["artifacts", id] => {
            let id = ArtifactId(parse(id)?);
            Ok(Outcome::Download {
                file: world.artifact_zip(id)?,
                name: format!("{}.zip", world[id].name),
            })
        }
        ["job-logs", id] => logs::of_job(world, CheckRunId(parse(id)?), None),
        ["job-logs", id, step] => logs::of_job(world, CheckRunId(parse(id)?), Some(parse(step)?)),
        ["run-logs", id, attempt] => logs::of_run(world, RunId(parse(id)?), parse(attempt)?),
        _ => Err(Error::NotFound),
    }
}
