//! The templates for issues and pull requests.

use soundstage_world::{IssueTemplate, RepoId};

use super::interfaces::object;
use super::labels;
use super::repos::REPOSITORY;
use crate::graphql::engine::{Output, Registry, ok};

object!(IssueTemplate, "IssueTemplate");

pub(super) fn register(r: &mut Registry) {
    r.rows::<RepoId>(
        REPOSITORY,
        &[
            ("contactLinks", |repo, f| {
                let links = f.world.template_chooser(f.actor, repo.id)?.contact_links.into_iter();
                Ok(Output::list(links.map(|it| {
                    Output::record([
                        ("about", it.about.into()),
                        ("name", it.name.into()),
                        ("url", it.url.into()),
                    ])
                })))
            }),
            ("isBlankIssuesEnabled", |repo, f| {
                ok(f.world.template_chooser(f.actor, repo.id)?.blank_issues_enabled)
            }),
            ("issueTemplates", |repo, f| {
                Ok(Output::list(f.world.issue_templates(f.actor, repo.id)?))
            }),
            ("pullRequestTemplates", |repo, f| {
                Ok(Output::list(f.world.pull_templates(f.actor, repo.id)?.into_iter().map(|it| {
                    Output::record([
                        ("body", it.text.into()),
                        ("filename", it.name.into()),
                        ("repository", repo.id.into()),
                    ])
                })))
            }),
        ],
    );
    r.fields::<IssueTemplate>(
        &["IssueTemplate"],
        &[
            ("about", |it, _| ok(it.about.as_ref())),
            ("assignees", |it, f| f.connection(it.assignees.iter().copied())),
            ("body", |it, _| ok(&it.body)),
            ("filename", |it, _| ok(&it.filename)),
            ("labels", |it, f| {
                labels::ordered(f, it.labels.iter().map(|id| &f.world[*id]).collect())
            }),
            ("name", |it, _| ok(&it.name)),
            ("title", |it, _| ok(it.title.as_ref())),
            ("type", |it, _| ok(it.issue_type)),
        ],
    );
}
