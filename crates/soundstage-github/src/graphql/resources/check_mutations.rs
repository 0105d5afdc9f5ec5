//! Writing check runs and check suites.

use soundstage_world::{
    Annotation, CheckAction, CheckImage, CheckOutput, CheckRunFields, CheckRunId, CheckSuiteId,
    RepoId,
};

use super::enums;
use crate::graphql::engine::{Arg, Error, Field, Registry, change, payload};

pub(super) fn register(r: &mut Registry) {
    r.mutation("createCheckRun", "checks/create", 201, |f| {
        let (repo, sha, fields) = (repo(f)?, head_sha(f), fields(f)?);
        change(move |world, actor| {
            payload("checkRun", world.create_check_run(actor, repo, &sha, fields)?)
        })
    });
    r.mutation("updateCheckRun", "checks/update", 200, |f| {
        let (id, fields) = (f.node::<CheckRunId>(f.input("checkRunId"))?, fields(f)?);
        check_repo(f, f.world[id].suite, "checkRunId")?;
        change(move |world, actor| {
            payload("checkRun", world.update_check_run(actor, id, fields).map(|()| id)?)
        })
    });
    r.mutation("createCheckSuite", "checks/create-suite", 201, |f| {
        let (repo, sha) = (repo(f)?, head_sha(f));
        change(move |world, actor| {
            payload("checkSuite", world.create_check_suite(actor, repo, &sha)?.0)
        })
    });
    r.mutation("rerequestCheckSuite", "checks/rerequest-suite", 201, |f| {
        let id = f.node(f.input("checkSuiteId"))?;
        check_repo(f, id, "checkSuiteId")?;
        change(move |world, actor| {
            payload("checkSuite", world.rerequest_check_suite(actor, id).map(|()| id)?)
        })
    });
}

fn repo(f: &Field) -> Result<RepoId, Error> {
    f.node(f.input("repositoryId"))
}

fn check_repo(f: &Field, suite: CheckSuiteId, given_as: &str) -> Result<(), Error> {
    if f.world[suite].repo == repo(f)? { Ok(()) } else { Err(Error::no_node(f.input(given_as))) }
}

fn head_sha(f: &Field) -> String {
    f.audit("head_sha", f.input("headSha").text());
    f.input("headSha").text().into()
}

fn fields(f: &Field) -> Result<CheckRunFields, Error> {
    let action = |given: Arg| {
        let [label, description, identifier] =
            ["label", "description", "identifier"].map(|key| given.get(key).text().into());
        CheckAction { label, description, identifier }
    };
    let [status, conclusion] = ["status", "conclusion"]
        .map(|key| f.input(key).str().inspect(|value| f.audit(key, value.to_lowercase())));
    Ok(CheckRunFields {
        name: f.input("name").string(),
        status: status.map(|name| enums::read(f, name)).transpose()?,
        conclusion: conclusion.map(|name| enums::read(f, name)).transpose()?,
        details_url: f.input("detailsUrl").string(),
        external_id: f.input("externalId").string(),
        started_at: f.input("startedAt").time(),
        completed_at: f.input("completedAt").time(),
        output: output(f, f.input("output"))?,
        actions: f.input("actions").list().map(|list| list.into_iter().map(action).collect()),
    })
}

fn output(f: &Field, given: Arg) -> Result<Option<CheckOutput>, Error> {
    let Some(summary) = given.get("summary").string() else { return Ok(None) };
    let items = |key| given.get(key).list().unwrap_or_default().into_iter();
    let image = |given: Arg| CheckImage {
        alt: given.get("alt").text().into(),
        image_url: given.get("imageUrl").text().into(),
        caption: given.get("caption").string(),
    };
    Ok(Some(CheckOutput {
        title: given.get("title").string(),
        summary,
        text: given.get("text").string(),
        annotations: items("annotations").map(|it| annotation(f, it)).collect::<Result<_, _>>()?,
        images: items("images").map(image).collect(),
    }))
}

fn annotation(f: &Field, given: Arg) -> Result<Annotation, Error> {
    let at = |key| {
        let number = given.get("location").get(key).int().map(u32::try_from).transpose();
        number.map_err(|_| Error::unprocessable("Annotations is invalid"))
    };
    Ok(Annotation {
        path: given.get("path").text().into(),
        start_line: at("startLine")?.unwrap_or_default(),
        end_line: at("endLine")?.unwrap_or_default(),
        start_column: at("startColumn")?,
        end_column: at("endColumn")?,
        annotation_level: enums::read(f, given.get("annotationLevel").text())?,
        message: given.get("message").text().into(),
        title: given.get("title").string(),
        raw_details: given.get("rawDetails").string(),
    })
}
