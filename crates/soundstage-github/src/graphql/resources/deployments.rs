//! Deployments, their statuses and environments.

use soundstage_world::{
    AccountId, Approver, Deployed, Deployment, DeploymentId, DeploymentReport, DeploymentRequest,
    DeploymentState, DeploymentStatusId, Environment, EnvironmentId, RepoId, Sha, TeamId, World,
};

use super::git_objects::GitObject;
use super::interfaces::row_node;
use super::refs::Ref;
use super::repos::REPOSITORY;
use crate::graphql::engine::{
    Edge, Error, Field, Output, Planned, Rank, Registry, Resolved, change, ok, payload,
};

const STATES: [(DeploymentState, &str); 7] = [
    (DeploymentState::Error, "ERROR"),
    (DeploymentState::Failure, "FAILURE"),
    (DeploymentState::Inactive, "INACTIVE"),
    (DeploymentState::InProgress, "IN_PROGRESS"),
    (DeploymentState::Pending, "PENDING"),
    (DeploymentState::Queued, "QUEUED"),
    (DeploymentState::Success, "SUCCESS"),
];

row_node!(DeploymentId, "Deployment", World::deployment_by_id);
row_node!(DeploymentStatusId, "DeploymentStatus", World::deployment_status_by_id);
row_node!(EnvironmentId, "Environment", World::environment_by_id);

pub(super) fn register(r: &mut Registry) {
    register_deployments(r);
    register_environments(r);
}

fn register_deployments(r: &mut Registry) {
    r.node::<DeploymentId>(&[("Deployment", "DE")]);
    r.rows::<DeploymentId>(
        &["Deployment"],
        &[
            ("commit", |it, _| ok(GitObject::commit(it.repo, it.sha))),
            ("commitOid", |it, _| ok(it.sha)),
            ("createdAt", |it, _| ok(it.created_at)),
            ("creator", |it, _| ok(it.creator)),
            ("databaseId", |it, _| ok(it.id.0)),
            ("description", |it, _| ok(it.request.description.as_ref())),
            ("environment", |it, _| ok(&it.request.environment)),
            ("latestEnvironment", |it, _| ok(&it.environment)),
            ("latestStatus", |it, _| ok(it.statuses.last().copied())),
            ("originalEnvironment", |it, _| ok(&it.request.environment)),
            ("payload", |it, _| ok(&it.request.payload)),
            ("ref", |it, f| {
                let named = |prefix| {
                    Ref::named(&f.world[it.repo], format!("{prefix}{}", it.request.revision))
                };
                ok(["refs/heads/", "refs/tags/", ""].into_iter().find_map(named))
            }),
            ("repository", |it, _| ok(it.repo)),
            ("state", |it, f| ok(state(it, f))),
            ("statuses", |it, f| {
                f.page(it.statuses.iter().map(|id| Edge::new(Rank::id(id.0), *id)).collect(), true)
            }),
            ("task", |it, _| ok(&it.request.task)),
            ("updatedAt", |it, _| ok(it.updated_at)),
        ],
    );
    r.node::<DeploymentStatusId>(&[("DeploymentStatus", "DES")]);
    r.rows::<DeploymentStatusId>(
        &["DeploymentStatus"],
        &[
            ("createdAt", |it, _| ok(it.created_at)),
            ("creator", |it, _| ok(it.creator)),
            ("deployment", |it, _| ok(it.deployment)),
            ("description", |it, _| given(&it.report.description)),
            ("environment", |it, _| ok(&it.report.environment)),
            ("environmentUrl", |it, _| given(&it.report.environment_url)),
            ("logUrl", |it, _| given(&it.report.log_url)),
            ("state", |it, _| ok(state_name(it.report.state))),
            ("updatedAt", |it, _| ok(it.created_at)),
        ],
    );
    r.rows::<RepoId>(REPOSITORY, &[("deployments", |it, f| deployments(f, it.id, None))]);
    r.fields::<GitObject>(
        &["Commit"],
        &[("deployments", |it, f| deployments(f, it.repo, Some(it.sha)))],
    );

    r.mutation("createDeployment", "repos/create-deployment", 201, create);
    r.mutation("createDeploymentStatus", "repos/create-deployment-status", 201, create_status);
    r.mutation("deleteDeployment", "repos/delete-deployment", 204, |f| {
        let id = f.node(f.input("id"))?;
        change(move |world, actor| {
            Ok(world.delete_deployment(actor, id).map(|()| Output::record([]))?)
        })
    });
}

fn register_environments(r: &mut Registry) {
    r.node::<EnvironmentId>(&[("Environment", "EN")]);
    r.rows::<EnvironmentId>(
        &["Environment"],
        &[("databaseId", |it, _| ok(it.id.0)), ("name", |it, _| ok(&it.name))],
    );
    r.rows::<RepoId>(
        REPOSITORY,
        &[
            ("environment", |repo, f| {
                let found = f.world.environment_named(repo.id, f.arg("name").text()).ok();
                ok(found
                    .map(|it| f.world.environment_by_id(f.actor, it.id))
                    .transpose()?
                    .map(|it| it.id))
            }),
            ("environments", |repo, f| {
                let names = f.arg("names").strs().filter(|names| !names.is_empty());
                // The name is the only order.
                f.order();
                let all = f.world.environments(f.actor, repo.id)?.into_iter();
                let chosen = all.filter(|it| is_among(&it.name, names.as_deref()));
                f.ranked(
                    chosen.map(|it| Edge::new(Rank::text(it.name.to_lowercase(), it.id.0), it.id)),
                )
            }),
        ],
    );
    r.mutation("createEnvironment", "repos/create-or-update-environment", 200, |f| {
        let (repo, name) = (f.node(f.input("repositoryId"))?, f.input("name").text().to_owned());
        let rules =
            f.world.environment_named(repo, &name).map(|it| it.rules.clone()).unwrap_or_default();
        change(move |world, actor| {
            payload("environment", world.set_environment(actor, repo, &name, rules)?)
        })
    });
    r.mutation("updateEnvironment", "repos/create-or-update-environment", 200, update_environment);
    r.mutation("deleteEnvironment", "repos/delete-an-environment", 204, |f| {
        let id = f.node(f.input("id"))?;
        change(move |world, actor| {
            Ok(world.delete_environment(actor, id).map(|()| Output::record([]))?)
        })
    });
}

fn given(text: &str) -> Resolved {
    ok(Some(text).filter(|text| !text.is_empty()))
}

fn is_among(name: &str, names: Option<&[&str]>) -> bool {
    names.is_none_or(|names| names.iter().any(|it| it.eq_ignore_ascii_case(name)))
}

fn state_name(state: DeploymentState) -> Option<&'static str> {
    STATES.iter().find(|(known, _)| *known == state).map(|(_, name)| *name)
}

fn state(deployment: &Deployment, f: &Field) -> Option<&'static str> {
    match f.world.deployment_state(deployment).unwrap_or(DeploymentState::Pending) {
        DeploymentState::Success => Some("ACTIVE"),
        DeploymentState::Inactive if deployment.request.transient => Some("DESTROYED"),
        other => state_name(other),
    }
}

fn deployments(f: &Field, repo: RepoId, sha: Option<Sha>) -> Resolved {
    let environments = f.arg("environments").strs();
    // The time of creation is the only order.
    f.order();
    let chosen = f.world.deployments(f.actor, repo)?.into_iter().filter(|it| {
        sha.is_none_or(|sha| sha == it.sha) && is_among(&it.environment, environments.as_deref())
    });
    f.ranked(chosen.map(|it| Edge::new(Rank::id(it.id.0), it.id)))
}

fn create(f: &Field) -> Planned {
    let (repo, target): (RepoId, Ref) =
        (f.node(f.input("repositoryId"))?, f.node(f.input("refId"))?);
    if target.repo != repo {
        return Err(Error::no_node(f.input("refId")));
    }
    let defaults =
        DeploymentRequest::of(target.name.strip_prefix("refs/heads/").unwrap_or(&target.name));
    f.audit("ref", defaults.revision.as_str());
    let contexts = f.input("requiredContexts").strs();
    let request = DeploymentRequest {
        task: f.input("task").string().unwrap_or(defaults.task),
        environment: f.input("environment").string().unwrap_or(defaults.environment),
        description: f.input("description").string().filter(|text| !text.is_empty()),
        payload: f.input("payload").string().unwrap_or(defaults.payload),
        auto_merge: f.input("autoMerge").bool().unwrap_or(defaults.auto_merge),
        required_contexts: contexts.map(|names| names.into_iter().map(str::to_owned).collect()),
        ..defaults
    };
    change(move |world, actor| {
        let id = match world.create_deployment(actor, repo, request)? {
            Deployed::Created(id) => Some(id),
            Deployed::AutoMerged(_) => None,
        };
        Ok(Output::record([("autoMerged", id.is_none().into()), ("deployment", id.into())]))
    })
}

fn create_status(f: &Field) -> Planned {
    let (id, wanted) = (f.node(f.input("deploymentId"))?, f.input("state").text());
    let state = STATES.iter().find(|(_, name)| *name == wanted);
    let state = state.ok_or_else(|| f.unsupported(&format!("input.state: {wanted}")))?.0;
    let [description, environment, environment_url, log_url] =
        ["description", "environment", "environmentUrl", "logUrl"]
            .map(|key| f.input(key).text().to_owned());
    let report = DeploymentReport { state, description, environment, environment_url, log_url };
    let auto_inactive = f.input("autoInactive").bool().unwrap_or(true);
    change(move |world, actor| {
        payload(
            "deploymentStatus",
            world.create_deployment_status(actor, id, report, auto_inactive)?,
        )
    })
}

fn update_environment(f: &Field) -> Planned {
    let Environment { repo, name, mut rules, .. } =
        f.world[f.node::<EnvironmentId>(f.input("environmentId"))?].clone();
    if let Some(minutes) = f.input("waitTimer").int() {
        // The world refuses a wait that is too long, and so a negative one.
        rules.wait_minutes = minutes.try_into().unwrap_or(u64::MAX);
    }
    rules.prevent_self_review =
        f.input("preventSelfReview").bool().unwrap_or(rules.prevent_self_review);
    if let Some(ids) = f.input("reviewers").list() {
        let approver = |id| {
            let team = f.node::<TeamId>(id).map(Approver::Team);
            team.or_else(|_| f.node::<AccountId>(id).map(Approver::User))
        };
        rules.approvers = ids.into_iter().map(approver).collect::<Result<_, _>>()?;
    }
    change(move |world, actor| {
        payload("environment", world.set_environment(actor, repo, &name, rules)?)
    })
}
