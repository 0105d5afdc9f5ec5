//! Creating and changing repositories, and merging their branches.

use soundstage_world::{
    AccountId, AccountKind, NewRepo, RepoId, RepoSettings, internal_visibility,
};

use super::git_objects::GitObject;
use crate::graphql::engine::{Error, Field, Planned, Registry, change, payload};

pub(super) fn register(r: &mut Registry) {
    r.mutation("createRepository", "repos/create-for-authenticated-user", 201, create);
    r.mutation("cloneTemplateRepository", "repos/create-using-template", 201, |f| {
        let (template, owner, new) =
            (f.node(f.input("repositoryId"))?, f.node(f.input("ownerId"))?, new_repo(f)?);
        let all_branches = f.input("includeAllBranches").flag();
        f.audit("include_all_branches", all_branches);
        change(move |world, actor| {
            payload(
                "repository",
                world.create_from_template(actor, template, owner, new, all_branches)?,
            )
        })
    });
    r.mutation("updateRepository", "repos/update", 200, |f| {
        edit(f, f.input("name").string(), |settings| read_settings(f, settings))
    });
    r.mutation("archiveRepository", "repos/update", 200, |f| archive(f, true));
    r.mutation("unarchiveRepository", "repos/update", 200, |f| archive(f, false));
    r.mutation("updateRepositoryWebCommitSignoffSetting", "repos/update", 200, |f| {
        edit(f, None, |it| {
            it.web_commit_signoff_required = f.input("webCommitSignoffRequired").flag()
        })
    });
    r.mutation("mergeBranch", "repos/merge", 201, |f| {
        let (repo, message) = (f.node(f.input("repositoryId"))?, f.input("commitMessage").string());
        let [base, head] = ["base", "head"].map(|end| f.input(end).text().to_owned());
        change(move |world, actor| {
            let commit = world.merge_branch(actor, repo, &base, &head, message.as_deref())?;
            payload("mergeCommit", commit.map(|sha| GitObject::commit(repo, sha)))
        })
    });
}

fn new_repo(f: &Field) -> Result<NewRepo, Error> {
    let private = match f.input("visibility").text() {
        "INTERNAL" => return Err(internal_visibility().into()),
        visibility => visibility == "PRIVATE",
    };
    f.audit("private", private);
    let mut settings = RepoSettings { private, ..RepoSettings::default() };
    read_settings(f, &mut settings);
    Ok(NewRepo {
        name: f.input("name").text().into(),
        settings,
        default_labels: true,
        ..NewRepo::default()
    })
}

/// Applies those of the settings that the input has.
fn read_settings(f: &Field, settings: &mut RepoSettings) {
    for (name, text) in
        [("description", &mut settings.description), ("homepageUrl", &mut settings.homepage)]
    {
        if let Some(given) = f.input(name).string() {
            *text = Some(given).filter(|given| !given.is_empty());
        }
    }
    for (name, flag) in [
        ("hasDiscussionsEnabled", &mut settings.has_discussions),
        ("hasIssuesEnabled", &mut settings.has_issues),
        ("hasProjectsEnabled", &mut settings.has_projects),
        ("hasWikiEnabled", &mut settings.has_wiki),
        ("template", &mut settings.is_template),
    ] {
        *flag = f.input(name).bool().unwrap_or(*flag);
    }
}

fn create(f: &Field) -> Planned {
    let (owner, team) = (f.input("ownerId"), f.input("teamId"));
    let owner: AccountId =
        if owner.str().is_some() { f.node(owner)? } else { f.actor.signed_in()? };
    if f.world[owner].kind == AccountKind::Organization {
        f.audit_as("repos/create-in-org");
    }
    let new = NewRepo { team: team.str().map(|_| f.node(team)).transpose()?, ..new_repo(f)? };
    change(move |world, actor| payload("repository", world.create_repo(actor, owner, new)?))
}

fn archive(f: &Field, archived: bool) -> Planned {
    f.audit("archived", archived);
    edit(f, None, |settings| settings.archived = archived)
}

fn edit(f: &Field, name: Option<String>, apply: impl FnOnce(&mut RepoSettings)) -> Planned {
    let repo: RepoId = f.node(f.input("repositoryId"))?;
    let mut settings = f.world[repo].settings.clone();
    apply(&mut settings);
    change(move |world, actor| {
        world.edit_repo(actor, repo, name.as_deref(), settings)?;
        payload("repository", repo)
    })
}
