use std::path::Path;
use std::time::Duration;

use base64::prelude::*;
use crypto_box::PublicKey;
use crypto_box::aead::OsRng;
use serde_json::{Value, json};
use soundstage_world::{
    Actor, AudienceChange, Consumer, Error, GpgCertificate, OrgEventKind, OrgRole, Role, Sealed,
    Seed, Vault, VaultHolder, VaultKind, World,
};

fn open(seed: Value) -> (World, tempfile::TempDir) {
    let folder = tempfile::tempdir().unwrap();
    (World::open(&serde_json::from_value(seed).unwrap(), folder.path()).unwrap(), folder)
}

fn actor(world: &World, login: &str) -> Actor {
    Actor::of(world.account(login).unwrap().id)
}

#[test]
fn a_job_gets_the_nearest_secret_opened() {
    let (mut world, _folder) = open(json!({
        "orgs": {"acme": {"secrets": {"a": "org", "b": "org"}}},
        "repos": {"acme/app": {"secrets": {"B": "repo", "C": "repo"}, "environments": {"live": {}}}},
    }));
    let (octocat, repo) = (actor(&world, "octocat"), world.repo_id("acme", "app").unwrap());
    let live = world.environment_named(repo, "LIVE").unwrap().id;
    let (consumer, kind) = (Consumer::Actions, VaultKind::Secrets);
    let vault = Vault { holder: VaultHolder::Environment(live), consumer, kind };
    let key = world.sealing_key(&octocat, vault).unwrap();
    let public = PublicKey::from_slice(&BASE64_STANDARD.decode(key.key).unwrap()).unwrap();
    let value = BASE64_STANDARD.encode(public.seal(&mut OsRng, b"live").unwrap());
    let sealed = Sealed { key_id: &key.id, value: &value };
    world.set_secret(&octocat, vault, "c", Some(sealed), AudienceChange::default()).unwrap();

    let values = |environment| {
        Vec::from_iter(world.values_for(repo, environment, consumer, kind).into_values())
    };
    assert_eq!(values(Some(live)), ["org", "repo", "live"].map(str::as_bytes));
    assert_eq!(values(None), ["org", "repo", "repo"].map(str::as_bytes));
    assert!(world.values_for(repo, None, Consumer::Dependabot, kind).is_empty());
}

#[test]
fn invitations_lapse_after_a_week() {
    let (mut world, _folder) =
        open(json!({"users": ["octocat", "eve"], "repos": {"acme/app": {}}}));
    let (octocat, eve) = (actor(&world, "octocat"), actor(&world, "eve"));
    let (user, repo) = (eve.account.unwrap(), world.repo_id("acme", "app").unwrap());
    let org = world[repo].owner;
    let invitation = world.add_collaborator(&octocat, repo, user, Role::Write).unwrap().unwrap();
    world.offer_membership(&octocat, org, user, OrgRole::Member).unwrap();

    world.advance_clock(Duration::from_secs(7 * 24 * 3600)).unwrap();
    assert_eq!(world.answer_invitation(&eve, invitation, true), Err(Error::NotFound));
    assert_eq!(world.accept_membership(&eve, org), Err(Error::NotFound));
    world.offer_membership(&octocat, org, user, OrgRole::Member).unwrap();
    world.accept_membership(&eve, org).unwrap();
    assert_eq!(world.org_events_after(None).last().unwrap().kind, OrgEventKind::MemberAdded(user));
}

#[test]
fn mistakes_in_organisations_and_secrets_are_placed() {
    let seed = json!({
        "orgs": {
            "octocat": {},
            "acme": {"members": ["nobody"], "teams": {"!": {}, "Web": {"parent": "Core", "repos": {"site": "read"}}}},
        },
        "repos": {"acme/app": {"secrets": {"GITHUB_A": "a", "b": "b", "B": "b"}, "variables": {"C": ""}, "environments": {" ": {}}}},
    });
    let problems = serde_json::from_value::<Seed>(seed).unwrap().check(Path::new(""));
    let paths: Vec<_> = problems.iter().map(|problem| problem.path.join(".")).collect();
    assert_eq!(
        paths,
        [
            "orgs.octocat",
            "orgs.acme.members.0",
            "orgs.acme.teams.!",
            "orgs.acme.teams.Web.parent",
            "orgs.acme.teams.Web.repos.site",
            "repos.acme/app.secrets.GITHUB_A",
            "repos.acme/app.secrets.B",
            "repos.acme/app.variables.C",
            "repos.acme/app.environments. ",
        ]
    );
}

#[test]
fn random_packets_are_no_gpg_key() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..2000 {
        let mut bytes = vec![0xC6, 6, 4, 0, 0, 0, 1, 22, 0xC2, random.u8(..40), 4, 0x13, 22, 8, 0];
        bytes.extend((0..random.usize(..60)).map(|_| random.u8(..) >> random.u8(..8)));
        let data = BASE64_STANDARD.encode(bytes);
        let text = format!(
            "-----BEGIN PGP PUBLIC KEY BLOCK-----\n\n{data}\n-----END PGP PUBLIC KEY BLOCK-----"
        );
        assert!(GpgCertificate::parse(&text).is_none());
    }
}
