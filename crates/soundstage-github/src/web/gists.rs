//! The pages and raw files of gists.

use soundstage_world::{Error, Gist, ObjectKind, Result, World, parse_sha};

use super::html::Html;
use super::pages::add_comment;
use super::visit::{Outcome, Visit};

/// gist.github.com, where the owner's login before a gist's name may be left out.
pub(super) fn page(world: &World, visit: &Visit, segments: &[&str]) -> Result<Outcome> {
    let Some((gist, rest)) = locate(world, segments) else {
        return match segments {
            [] | ["discover" | "forked" | "mine" | "search" | "starred"] => {
                Ok(Outcome::Unimplemented)
            }
            [login] | [login, "forked" | "public" | "secret" | "starred"] => {
                world.account(login).map(|_| Outcome::Unimplemented)
            }
            _ => Err(Error::NotFound),
        };
    };
    let links = visit.links(world);
    let commit = match rest {
        ["raw", place @ ..] => {
            return Ok(Outcome::Redirect(links.gist_raw(gist, &place.join("/"))));
        }
        [] => gist.revision(None)?,
        [sha] if parse_sha(sha).is_some() => gist.revision(Some(sha))?,
        _ => return Ok(Outcome::Unimplemented),
    };
    let mut page = Html::new(&format!("{}/{}", world[gist.owner].login, gist.name));
    page.element("p", &gist.description);
    for file in gist.files(commit)? {
        let raw = links.gist_raw(gist, &format!("{}/{}", file.sha, file.path));
        page.element("h2", &file.path).file(&gist.git.blob(file.sha)?, raw);
    }
    for comment in gist.comments.iter().map(|id| &world[*id]) {
        add_comment(&mut page, world, comment.author, comment.created_at, &comment.body);
    }
    Ok(Outcome::Page(page))
}

/// gist.githubusercontent.com: `raw`, then perhaps a commit's or a blob's SHA, then perhaps a file's name.
pub(super) fn raw(world: &World, segments: &[&str]) -> Result<Outcome> {
    let Some((gist, ["raw", place @ ..])) = locate(world, segments) else {
        return Err(Error::NotFound);
    };
    let (sha, name) = match place {
        [] => (None, None),
        [sha] if parse_sha(sha).is_some() => (Some(*sha), None),
        [name] => (None, Some(*name)),
        [sha, name] => (Some(*sha), Some(*name)),
        _ => return Err(Error::NotFound),
    };
    let blob = sha.and_then(parse_sha).filter(|sha| gist.git.kind(*sha) == Some(ObjectKind::Blob));
    let blob = match blob {
        Some(blob) => blob,
        None => {
            let mut files = gist.files(gist.revision(sha)?)?.into_iter();
            files.find(|file| name.is_none_or(|name| name == file.path)).ok_or(Error::NotFound)?.sha
        }
    };
    Ok(Outcome::Raw { name: name.unwrap_or_default().to_owned(), bytes: gist.git.blob(blob)? })
}

fn locate<'a>(world: &'a World, segments: &'a [&'a str]) -> Option<(&'a Gist, &'a [&'a str])> {
    let named = |place: usize| {
        let name = segments.get(place)?;
        Some((world.gist(name.strip_suffix(".git").unwrap_or(name)).ok()?, &segments[place + 1..]))
    };
    named(0).or_else(|| named(1))
}
