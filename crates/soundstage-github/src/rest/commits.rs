//! History, single commits and comparisons.

use soundstage_world::{CommitFilter, World};

use crate::api::{Answer, Call, Media, Reply, Route, route};
use crate::json::{Json, object};
use crate::urls;

pub(super) const ROUTES: &[Route] = &[
    route("repos/list-commits", list),
    route("repos/get-commit", get),
    route("repos/list-branches-for-head-commit", branches_where_head),
    route("repos/compare-commits-with-basehead", compare),
];

const HEADS: &str = "refs/heads/";

/// How many files a commit or a comparison shows at once.
const MAX_FILES: usize = 300;

/// How many commits a comparison shows unless it is paged.
const MAX_COMMITS: usize = 250;

fn list(world: &mut World, call: &Call) -> Answer {
    let repo = call.repo(world)?;
    let filter = CommitFilter {
        revision: call.query.text("sha"),
        path: call.query.text("path"),
        author: call.query.text("author"),
        committer: call.query.text("committer"),
        since: call.query.time("since")?,
        until: call.query.time("until")?,
    };
    call.page(world.commits(call.actor, repo, &filter)?)
        .try_list(|sha| call.view(world).commit(repo, sha))
}

fn get(world: &mut World, call: &Call) -> Answer {
    let repo = call.repo(world)?;
    let commit = world.commit(call.actor, repo, call.param("ref"))?;
    let (git, view, parent) = (&world[repo].git, call.view(world), commit.parents.first().copied());
    match call.media {
        Media::Sha => return Ok(Reply::media(Media::Sha, commit.sha.to_string())),
        Media::Diff => return Ok(Reply::media(Media::Diff, git.diff_text(parent, commit.sha)?)),
        Media::Patch => return Ok(Reply::media(Media::Patch, git.format_patch(&[commit.sha])?)),
        _ => {}
    }
    let files = git.diff(parent, commit.sha)?;
    let additions: usize = files.iter().map(|file| file.additions).sum();
    let deletions: usize = files.iter().map(|file| file.deletions).sum();
    let page = call.long_page(files, MAX_FILES);
    Ok(page.reply(object! {
        ..view.commit(repo, commit.sha)?,
        "stats": object! { "total": additions + deletions, "additions": additions, "deletions": deletions },
        "files": Json::array(page.items.iter().map(|file| view.file_diff(repo, commit.sha, file))),
    }))
}

fn branches_where_head(world: &mut World, call: &Call) -> Answer {
    let repo = call.repo(world)?;
    let tip = world.commit(call.actor, repo, call.param("commit_sha"))?.sha;
    let branches = world[repo].git.refs(HEADS)?.into_iter().filter(|branch| branch.target == tip);
    let view = call.view(world);
    Ok(Reply::ok(Json::array(branches.map(|it| view.branch(repo, &it.name[HEADS.len()..], tip)))))
}

fn compare(world: &mut World, call: &Call) -> Answer {
    let (repo, range) = (call.repo(world)?, call.param("basehead"));
    let (base, head) =
        range.split_once("...").unwrap_or((&world[repo].settings.default_branch, range));
    let comparison = world.compare(call.actor, repo, base, head)?;
    let (git, view, from) = (&world[repo].git, call.view(world), Some(comparison.merge_base));
    match call.media {
        Media::Diff => return Ok(Reply::media(Media::Diff, git.diff_text(from, comparison.head)?)),
        Media::Patch => {
            return Ok(Reply::media(Media::Patch, git.format_patch(&comparison.commits)?));
        }
        _ => {}
    }
    // Unless it is paged, a long comparison shows its newest commits.
    let is_paged = call.query.get("page").or(call.query.get("per_page")).is_some();
    let skipped = if is_paged { 0 } else { comparison.commits.len().saturating_sub(MAX_COMMITS) };
    let page = call.long_page(&comparison.commits[skipped..], MAX_COMMITS);
    let commits: Result<Vec<_>, _> =
        page.items.iter().map(|sha| view.commit(repo, **sha)).collect();
    // Only the first page has the files.
    let files = if call.query.number("page") > Some(1) {
        Vec::new()
    } else {
        git.diff(from, comparison.head)?
    };
    let ((url, web), range) = (view.repo_urls(repo), urls::path(range));
    Ok(page.reply(object! {
        "url": format_args!("{url}/compare/{range}"),
        "html_url": format_args!("{web}/compare/{range}"),
        "permalink_url": format_args!("{web}/compare/{}...{}", comparison.base, comparison.head),
        "diff_url": format_args!("{web}/compare/{range}.diff"),
        "patch_url": format_args!("{web}/compare/{range}.patch"),
        "base_commit": view.commit(repo, comparison.base)?,
        "merge_base_commit": view.commit(repo, comparison.merge_base)?,
        "status": comparison.status(),
        "ahead_by": comparison.commits.len(),
        "behind_by": comparison.behind_by,
        "total_commits": comparison.commits.len(),
        "commits": Json::array(commits?),
        "files": Json::array(files.iter().take(MAX_FILES).map(|file| view.file_diff(repo, comparison.head, file))),
    }))
}
