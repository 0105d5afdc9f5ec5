//! Roles, tokens and repositories.

use serde_json::json;
use soundstage_core::audit::Source;
use soundstage_world::*;

use crate::support::{Stage, refused};

#[test]
fn a_private_repository_is_not_found_by_outsiders() {
    let mut stage = Stage::new(json!({"private": true, "issues": [{"title": "Secret"}]}));
    let (stranger, mallory, issue) =
        (stage.actor("stranger"), stage.actor("mallory"), stage.issue(1).id);
    for outsider in [&stranger, &Actor::ANONYMOUS] {
        refused(stage.world.repo(outsider, "acme", "app"), 404, "Not Found");
        refused(stage.world.issue_by_id(outsider, issue), 404, "Not Found");
        assert_eq!(stage.world.repos(outsider).count(), 1);
    }
    assert!(stage.world.repo(&mallory, "ACME", "App").is_ok());
    assert_eq!(
        stage.world.delete_ref(&mallory, stage.repo, "refs/heads/x"),
        Err(Error::Denied(Role::Write))
    );
    refused(stage.world.delete_repo(&mallory, stage.repo), 403, "admin rights");
    refused(
        stage.world.create_comment(&Actor::ANONYMOUS, stage.repo, 1, "Hi"),
        401,
        "Requires authentication",
    );

    let (org, account) = (stage.world[stage.repo].owner, stranger.account.unwrap());
    refused(stage.world.set_member(&stranger, org, account, OrgRole::Owner), 403, "admin");
    stage.world.set_member(&stage.admin, org, account, OrgRole::Member).unwrap();
    assert_eq!(stage.world.role(&stranger, &stage.world[stage.repo]), Some(Role::Read));
}

#[test]
fn a_token_can_allow_less_than_its_user() {
    let mut stage = Stage::new(json!({"private": true}));
    let grant = [(Permission::Issues, Level::Write)].into();
    let limited =
        stage.world.fine_grained_token("octocat", Source::Service, grant).unwrap().actor();
    let new = NewIssue { title: "Allowed".into(), ..NewIssue::default() };
    stage.world.create_issue(&limited, stage.repo, new).unwrap();
    refused(stage.world.git(&limited, stage.repo), 403, "Resource not accessible");
}

#[test]
fn reset_restores_the_seed_and_keeps_tokens() {
    let mut stage = Stage::new(json!({}));
    let mut token = |source| stage.world.user_token("hubot", source).unwrap().value.clone();
    let value = token(Source::Agent);
    assert_eq!(token(Source::Agent), value);
    assert_ne!(token(Source::Step), value);
    stage.commit("main", "new.txt", Some("new"), "Add");
    assert_eq!(stage.world.events_after(None).filter(|event| !event.seeded).count(), 1);

    stage.world.reset().unwrap();
    assert_eq!(stage.read("main", "new.txt"), None);
    assert!(stage.world.events_after(None).all(|event| event.seeded));
    assert_eq!(
        stage.world.authenticate(&value).unwrap().actor().account,
        stage.actor("hubot").account
    );
    refused(stage.world.authenticate("nonsense"), 401, "Bad credentials");
}

#[test]
fn repositories_are_created_archived_and_deleted() {
    let Stage { mut world, admin, folder: _folder, .. } = Stage::new(json!({}));
    let owner = admin.account.unwrap();
    let new =
        |name: &str| NewRepo { name: name.into(), default_labels: true, ..NewRepo::default() };
    let repo = world.create_repo(&admin, owner, new("My tool")).unwrap();
    assert_eq!(world.full_name(repo), "octocat/My-tool");
    assert_eq!(world.labels(&admin, repo).unwrap().count(), 9);
    refused(world.commits(&admin, repo, &CommitFilter::default()), 409, "Git Repository is empty.");
    refused(world.create_repo(&admin, owner, new("my-TOOL")), 422, "name already exists");
    refused(world.create_repo(&admin, owner, new("..")), 422, "Invalid");

    world
        .update_repo(&admin, repo, RepoSettings { archived: true, ..RepoSettings::default() })
        .unwrap();
    refused(world.create_issue(&admin, repo, NewIssue::default()), 403, "archived");
    world.delete_repo(&admin, repo).unwrap();
    refused(world.repo_by_id(&admin, repo), 404, "Not Found");
    assert_ne!(world.create_repo(&admin, owner, new("My-tool")).unwrap(), repo);
}
