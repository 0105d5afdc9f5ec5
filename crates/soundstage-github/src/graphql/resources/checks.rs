//! Check runs and check suites.

use soundstage_world::{
    Annotation, Check, CheckRun, CheckRunId, CheckSuite, CheckSuiteId, Need, Permission, World,
};

use super::enums::spell;
use super::git_objects::GitObject;
use super::interfaces::{self, Page, row_node};
use super::refs::Ref;
use super::{issue_lists, statuses};
use crate::graphql::engine::{Edge, Field, Output, Rank, Registry, Resolved, ok};

const RUN: &[&str] = &["CheckRun"];
const SUITE: &[&str] = &["CheckSuite"];

row_node!(CheckRunId, "CheckRun", World::check_run);
row_node!(CheckSuiteId, "CheckSuite", World::check_suite);

impl Page for CheckRunId {
    fn path(&self, world: &World) -> String {
        format!("{}/runs/{self}", world[world[*self].suite].repo.path(world))
    }
}

impl Page for CheckSuiteId {
    fn path(&self, world: &World) -> String {
        let suite = &world[*self];
        format!("{}/commit/{}/checks?check_suite_id={self}", suite.repo.path(world), suite.sha)
    }
}

pub(super) fn register(r: &mut Registry) {
    r.fields::<GitObject>(&["Commit"], &[("checkSuites", suites)]);
    r.node::<CheckRunId>(&[("CheckRun", "CR")]);
    interfaces::page::<CheckRunId>(r, RUN);
    r.rows::<CheckRunId>(
        RUN,
        &[
            ("annotations", |it, f| {
                let notes = it.output.iter().flat_map(|output| &output.annotations);
                f.connection(notes.map(|note| annotation(&f.world[it.suite], note, f)))
            }),
            ("checkSuite", |it, _| ok(it.suite)),
            ("completedAt", |it, _| ok(it.completed_at)),
            ("conclusion", |it, _| ok(it.conclusion.map(spell))),
            ("databaseId", |it, _| ok(it.id.0)),
            ("detailsUrl", |it, f| ok(it.details_url.clone().unwrap_or_else(|| permalink(it, f)))),
            ("externalId", |it, _| ok(it.external_id.as_ref())),
            ("isRequired", |it, f| {
                statuses::is_required(Check::Run(it), f.world[it.suite].repo, f)
            }),
            ("name", |it, _| ok(&it.name)),
            ("permalink", |it, f| ok(permalink(it, f))),
            ("repository", |it, f| ok(f.world[it.suite].repo)),
            ("startedAt", |it, _| ok(it.started_at)),
            ("status", |it, _| ok(spell(it.status))),
            ("summary", |it, _| ok(it.output.as_ref().map(|output| &output.summary))),
            ("text", |it, _| ok(it.output.as_ref().and_then(|output| output.text.as_ref()))),
            ("title", |it, _| ok(it.output.as_ref().and_then(|output| output.title.as_ref()))),
        ],
    );
    r.node::<CheckSuiteId>(&[("CheckSuite", "CS")]);
    interfaces::page::<CheckSuiteId>(r, SUITE);
    r.rows::<CheckSuiteId>(
        SUITE,
        &[
            ("app", |it, _| ok(it.app)),
            ("branch", |it, f| {
                ok(it.branch.as_ref().and_then(|branch| Ref::branch(&f.world[it.repo], branch)))
            }),
            ("checkRuns", runs),
            ("commit", |it, _| ok(GitObject::commit(it.repo, it.sha))),
            ("conclusion", |it, f| ok(f.world.suite_progress(it.id).1.map(spell))),
            ("createdAt", |it, _| ok(it.created_at)),
            ("databaseId", |it, _| ok(it.id.0)),
            ("matchingPullRequests", |it, f| {
                let matching: Vec<_> = f.world.suite_pulls(it).map(|pull| pull.id).collect();
                issue_lists::pulls(f, &[it.repo], &|pull| matching.contains(&pull.id))
            }),
            ("repository", |it, _| ok(it.repo)),
            ("status", |it, f| ok(spell(f.world.suite_progress(it.id).0))),
            ("updatedAt", |it, _| ok(it.updated_at)),
        ],
    );
}

fn permalink(run: &CheckRun, f: &Field) -> String {
    interfaces::url(&run.id.path(f.world))
}

fn suites(commit: &GitObject, f: &Field) -> Resolved {
    f.world.authorize(f.actor, commit.repo, Need::read(Permission::Checks))?;
    let filter = f.arg("filterBy");
    let (app, name) = (filter.get("appId").int(), filter.get("checkName").str());
    let wanted = |suite: &&CheckSuite| {
        let mut runs = f.world.check_runs(suite.id, false);
        is_of_app(suite, app) && name.is_none_or(|name| runs.any(|run| run.name == name))
    };
    f.connection(f.world.check_suites(commit.repo, commit.sha).filter(wanted).map(|it| it.id))
}

fn runs(suite: &CheckSuite, f: &Field) -> Resolved {
    let filter = f.arg("filterBy");
    let (app, name) = (filter.get("appId").int(), filter.get("checkName").str());
    let (conclusions, status) = (filter.get("conclusions").strs(), filter.get("status").str());
    let statuses = filter.get("statuses").strs().or(status.map(|status| vec![status]));
    let among = |list: &Option<Vec<&str>>, value: String| {
        list.as_ref().is_none_or(|list| list.contains(&value.as_str()))
    };
    let runs = f.world.check_runs(suite.id, filter.get("checkType").str() == Some("ALL"));
    let runs = runs.filter(|run| {
        is_of_app(suite, app)
            && name.is_none_or(|name| run.name == name)
            && among(&statuses, spell(run.status))
            && among(&conclusions, spell(run.conclusion))
    });
    f.ranked(runs.map(|run| Edge::new(Rank::id(run.id.0), run.id)))
}

fn is_of_app(suite: &CheckSuite, app: Option<i64>) -> bool {
    app.is_none_or(|app| u64::try_from(app) == Ok(suite.app.0))
}

fn annotation(suite: &CheckSuite, note: &Annotation, f: &Field) -> Output {
    let position = |line: u32, column: Option<u32>| {
        Output::record([("line", line.into()), ("column", column.into())])
    };
    let location = Output::record([
        ("start", position(note.start_line, note.start_column)),
        ("end", position(note.end_line, note.end_column)),
    ]);
    let (repo, path) = (suite.repo.path(f.world), crate::urls::path(&note.path));
    Output::record([
        ("annotationLevel", spell(note.annotation_level).into()),
        ("blobUrl", interfaces::url(&format!("{repo}/blob/{}/{path}", suite.sha)).into()),
        ("location", location),
        ("message", note.message.as_str().into()),
        ("path", note.path.as_str().into()),
        ("rawDetails", note.raw_details.as_ref().into()),
        ("title", note.title.as_ref().into()),
    ])
}
