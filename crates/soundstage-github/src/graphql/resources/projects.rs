//! Projects, and the refusal of classic ones.

use soundstage_world::{
    AccountId, AccountKind, IssueId, Project, ProjectId, ProjectLink, ProjectSettings, RepoId,
    Role, TeamId, World,
};

use super::interfaces::{self, Page, row_node};
use super::issues::ISSUE_OR_PULL;
use super::repos::{self, REPOSITORY};
use super::search::matching;
use crate::graphql::engine::{
    Edge, Error, ErrorKind, Field, Planned, Rank, Registry, Resolved, change, ok, payload,
};

pub(super) const PROJECT: &[&str] = &["ProjectV2"];

row_node!(ProjectId, "ProjectV2", World::project_by_id);

impl Page for ProjectId {
    fn path(&self, world: &World) -> String {
        let owner = &world[world[*self].owner];
        let section = if owner.kind == AccountKind::Organization { "orgs" } else { "users" };
        format!("/{section}/{}/projects/{}", owner.login, world[*self].number)
    }
}

/// Gives `types` their `projectV2` and `projectsV2`, over the projects that `holds` lets through.
macro_rules! holder {
    ($registry:ident, $id:ty, $types:expr, $holds:expr) => {{
        const HOLDS: fn($id, &Project, &World) -> bool = $holds;
        $registry.fields::<$id>(
            $types,
            &[
                ("projectV2", |id, f| numbered(f, |project| HOLDS(*id, project, f.world))),
                ("projectsV2", |id, f| list(f, |project| HOLDS(*id, project, f.world))),
            ],
        );
    }};
}

pub(super) fn register(r: &mut Registry) {
    r.node::<ProjectId>(&[("ProjectV2", "PVT")]);
    interfaces::page::<ProjectId>(r, PROJECT);
    r.rows::<ProjectId>(
        PROJECT,
        &[
            ("closed", |it, _| ok(it.settings.closed)),
            ("closedAt", |it, _| ok(it.closed_at)),
            ("createdAt", |it, _| ok(it.created_at)),
            ("creator", |it, _| ok(it.creator)),
            ("databaseId", |it, _| ok(it.id.0)),
            ("fullDatabaseId", |it, _| ok(it.id.to_string())),
            ("number", |it, _| ok(it.number)),
            ("owner", |it, _| ok(it.owner)),
            ("public", |it, _| ok(it.settings.public)),
            ("readme", |it, _| ok(it.settings.readme.as_ref())),
            ("repositories", |it, f| {
                repos::list(f, |repo| it.links.contains(&ProjectLink::Repo(repo.id)))
            }),
            ("shortDescription", |it, _| ok(it.settings.description.as_ref())),
            ("teams", |it, f| {
                let teams = f.world.teams(f.actor, it.owner).unwrap_or_default().into_iter();
                let linked = teams.filter(|team| it.links.contains(&ProjectLink::Team(team.id)));
                f.order();
                f.ranked(linked.map(|team| Edge::new(Rank::text(&team.slug, team.id.0), team.id)))
            }),
            ("template", |it, _| ok(it.settings.template)),
            ("title", |it, _| ok(&it.settings.title)),
            ("updatedAt", |it, _| ok(it.updated_at)),
            ("viewerCanClose", may_write),
            ("viewerCanReopen", may_write),
            ("viewerCanUpdate", may_write),
        ],
    );
    holder!(r, AccountId, &["Organization", "User"], |id, project, _| project.owner == id);
    holder!(r, RepoId, REPOSITORY, |id, project, _| project.links.contains(&ProjectLink::Repo(id)));
    holder!(r, TeamId, &["Team"], |id, project, _| project.links.contains(&ProjectLink::Team(id)));
    holder!(r, IssueId, ISSUE_OR_PULL, |id, project, world| {
        world.project_items(project).any(|item| item.issue() == Some(id))
    });
    r.uniform(ISSUE_OR_PULL, &["projectCards"], classic);
    r.uniform(&["Organization", "Repository", "User"], &["project", "projects"], classic);
    register_mutations(r);
}

fn register_mutations(r: &mut Registry) {
    r.mutation("createProjectV2", "graphql/createProjectV2", 201, |f| {
        let (owner, title) = (f.node(f.input("ownerId"))?, f.input("title").text().to_owned());
        let given =
            ["repositoryId", "teamId"].into_iter().filter(|name| f.input(name).str().is_some());
        let links = given.map(|name| link(f, name)).collect::<Result<Vec<_>, _>>()?;
        change(move |world, actor| {
            payload("projectV2", world.create_project(actor, owner, &title, &links)?)
        })
    });
    r.mutation("copyProjectV2", "graphql/copyProjectV2", 201, |f| {
        let (source, owner) = (f.node(f.input("projectId"))?, f.node(f.input("ownerId"))?);
        let (title, drafts) =
            (f.input("title").text().to_owned(), f.input("includeDraftIssues").flag());
        change(move |world, actor| {
            payload("projectV2", world.copy_project(actor, source, owner, &title, drafts)?)
        })
    });
    r.mutation("updateProjectV2", "graphql/updateProjectV2", 200, |f| {
        update(f, |it| ProjectSettings {
            title: f.input("title").string().unwrap_or(it.title),
            description: f.input("shortDescription").string().or(it.description),
            readme: f.input("readme").string().or(it.readme),
            public: f.input("public").bool().unwrap_or(it.public),
            closed: f.input("closed").bool().unwrap_or(it.closed),
            template: it.template,
        })
    });
    r.mutation("markProjectV2AsTemplate", "graphql/markProjectV2AsTemplate", 200, |f| {
        update(f, |it| ProjectSettings { template: true, ..it })
    });
    r.mutation("unmarkProjectV2AsTemplate", "graphql/unmarkProjectV2AsTemplate", 200, |f| {
        update(f, |it| ProjectSettings { template: false, ..it })
    });
    r.mutation("deleteProjectV2", "graphql/deleteProjectV2", 204, |f| {
        let id = f.node(f.input("projectId"))?;
        change(move |world, actor| {
            payload("projectV2", world.delete_project(actor, id).map(|()| id)?)
        })
    });
    r.mutation("linkProjectV2ToRepository", "graphql/linkProjectV2ToRepository", 200, |f| {
        set_link(f, "repositoryId", true)
    });
    r.mutation(
        "unlinkProjectV2FromRepository",
        "graphql/unlinkProjectV2FromRepository",
        200,
        |f| set_link(f, "repositoryId", false),
    );
    r.mutation("linkProjectV2ToTeam", "graphql/linkProjectV2ToTeam", 200, |f| {
        set_link(f, "teamId", true)
    });
    r.mutation("unlinkProjectV2FromTeam", "graphql/unlinkProjectV2FromTeam", 200, |f| {
        set_link(f, "teamId", false)
    });
}

fn update(f: &Field, edit: impl FnOnce(ProjectSettings) -> ProjectSettings) -> Planned {
    let id: ProjectId = f.node(f.input("projectId"))?;
    let settings = edit(f.world[id].settings.clone());
    change(move |world, actor| {
        payload("projectV2", world.update_project(actor, id, settings).map(|()| id)?)
    })
}

fn link(f: &Field, input: &str) -> Result<ProjectLink, Error> {
    let id = f.input(input);
    if input == "teamId" {
        f.node(id).map(ProjectLink::Team)
    } else {
        f.node(id).map(ProjectLink::Repo)
    }
}

fn set_link(f: &Field, input: &str, linked: bool) -> Planned {
    let (id, link) = (f.node(f.input("projectId"))?, link(f, input)?);
    change(move |world, actor| {
        world.link_project(actor, id, link, linked)?;
        match link {
            ProjectLink::Repo(repo) => payload("repository", repo),
            ProjectLink::Team(team) => payload("team", team),
        }
    })
}

fn may_write(project: &Project, f: &Field) -> Resolved {
    ok(f.world.probe(|| f.world.authorize_project(f.actor, project.id, Role::Write).is_ok()))
}

fn classic(_: &Field) -> Resolved {
    Err(Error::new(
        ErrorKind::NotFound,
        "Projects (classic) is being deprecated in favor of the new Projects experience, see: https://github.blog/changelog/2024-05-23-sunset-notice-projects-classic/.",
    ))
}

fn numbered(f: &Field, held: impl Fn(&Project) -> bool) -> Resolved {
    let number = f.arg("number").int().unwrap_or_default();
    let mut projects = f.world.projects(f.actor).into_iter();
    let missing = || Error::unresolved(format_args!("a ProjectV2 with the number {number}"));
    ok(projects.find(|it| number.try_into() == Ok(it.number) && held(it)).ok_or_else(missing)?.id)
}

fn list(f: &Field, held: impl Fn(&Project) -> bool) -> Resolved {
    let role = match f.arg("minPermissionLevel").text() {
        "ADMIN" => Role::Admin,
        "WRITE" => Role::Write,
        _ => Role::Read,
    };
    let rank: fn(&Project) -> Rank = match f.order() {
        Some("TITLE") => |it| Rank::text(it.settings.title.to_lowercase(), it.id.0),
        Some("UPDATED_AT") => |it| Rank::time(it.updated_at, it.id.0),
        Some("NUMBER") => |it| Rank::count(it.number as usize, it.id.0),
        _ => |it| Rank::id(it.id.0),
    };
    let found = matching(f.world.filter_projects(f.actor, f.arg("query").text()))?.into_iter();
    let shown = found.filter(|it| {
        held(it) && f.world.probe(|| f.world.authorize_project(f.actor, it.id, role).is_ok())
    });
    f.ranked(shown.map(|project| Edge::new(rank(project), project.id)))
}
