//! Merging pull requests, at once or when the rules are met.

use soundstage_world::{AutoMerge, MergeRequest, Pull};

use super::enums::spell;
use super::pull_mutations::changed;
use super::pulls;
use crate::graphql::engine::{Field, Output, Registry, Resolved, change, ok};

pub(super) fn register(r: &mut Registry) {
    pulls::fields(
        r,
        &[
            ("autoMergeRequest", |it, f| {
                f.world.auto_merge(it).map_or(Ok(Output::NULL), |standing| auto_merge(it, standing))
            }),
            ("mergeStateStatus", |it, f| ok(spell(f.world.shown_merge_state(f.actor, it)?))),
            ("reviewDecision", |it, f| ok(f.world.review_decision(it)?.map(spell))),
            ("viewerCanDisableAutoMerge", |it, f| {
                ok(f.world.probe(|| f.world.authorize_auto_merge_end(f.actor, it).is_ok()))
            }),
            ("viewerCanEnableAutoMerge", |it, f| {
                let is_off = f.world.auto_merge(it).is_none();
                ok(is_off && f.world.probe(|| f.world.authorize_auto_merge(f.actor, it).is_ok()))
            }),
            ("viewerCanMergeAsAdmin", |it, f| ok(f.world.can_merge_as_admin(f.actor, it)?)),
        ],
    );
    r.mutation("mergePullRequest", "pulls/merge", 200, |f| {
        let (pull, request) = (pulls::given(f)?, request(f));
        let (repo, number, issue) = (pull.base.repo, pull.number, pull.issue);
        change(move |world, actor| {
            world.merge_pull(actor, repo, number, request)?;
            changed(issue, actor)
        })
    });
    // It leads to a merge, so a check that nothing called `pulls/merge` must see it.
    r.mutation("enablePullRequestAutoMerge", "pulls/merge", 200, |f| {
        let (&Pull { id, issue, .. }, request) = (pulls::given(f)?, request(f));
        f.audit("auto_merge", true);
        change(move |world, actor| {
            world.enable_auto_merge(actor, id, request)?;
            changed(issue, actor)
        })
    });
    r.mutation("disablePullRequestAutoMerge", "pulls/update", 200, |f| {
        let &Pull { id, issue, .. } = pulls::given(f)?;
        f.audit("auto_merge", false);
        change(move |world, actor| {
            world.disable_auto_merge(actor, id)?;
            changed(issue, actor)
        })
    });
}

fn request(f: &Field) -> MergeRequest {
    f.audit("merge_method", f.input("mergeMethod").text().to_lowercase());
    MergeRequest {
        method: pulls::merge_method(f.input("mergeMethod")),
        title: f.input("commitHeadline").string(),
        message: f.input("commitBody").string(),
        sha: f.input("expectedHeadOid").string(),
        author_email: f.input("authorEmail").string(),
    }
}

fn auto_merge(
    pull: &Pull,
    AutoMerge { request, enabled_by, enabled_at, .. }: &AutoMerge,
) -> Resolved {
    Ok(Output::record([
        ("authorEmail", request.author_email.as_ref().into()),
        ("commitBody", request.message.as_ref().into()),
        ("commitHeadline", request.title.as_ref().into()),
        ("enabledAt", (*enabled_at).into()),
        ("enabledBy", (*enabled_by).into()),
        ("mergeMethod", spell(request.method).into()),
        ("pullRequest", pull.issue.into()),
    ]))
}
