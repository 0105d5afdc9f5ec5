//! What accounts say about themselves, their followers and their keys.

use soundstage_world::{AccountId, AccountKind, Actor, Error, SshKeyId, SshPurpose, World};

use super::interfaces::row_node;
use crate::graphql::engine::{Edge, Field, Planned, Rank, Registry, Resolved, change, ok, payload};

row_node!(SshKeyId, "PublicKey", public_key);

pub(super) fn register(r: &mut Registry) {
    r.rows::<AccountId>(
        &["Organization", "User"],
        &[
            ("location", |it, _| ok(it.profile.location.as_ref())),
            ("name", |it, _| ok(it.profile.name.as_ref())),
            ("twitterUsername", |it, _| ok(it.profile.twitter_username.as_ref())),
            ("viewerIsFollowing", |it, f| ok(follows(f, f.actor.account, Some(it.id)))),
            ("websiteUrl", |it, _| ok(it.profile.blog.as_ref())),
        ],
    );
    r.rows::<AccountId>(
        &["User"],
        &[
            ("bio", |it, _| ok(it.profile.about.as_ref())),
            ("company", |it, _| ok(it.profile.company.as_ref())),
            ("email", |it, _| ok(it.profile.email.as_deref().unwrap_or_default())),
            ("followers", |it, f| users(f, f.world.followers(it.id))),
            ("following", |it, f| users(f, it.following.iter().copied())),
            ("isFollowingViewer", |it, f| ok(follows(f, Some(it.id), f.actor.account))),
            ("isHireable", |it, _| ok(it.profile.hireable)),
            ("publicKeys", |it, f| {
                let keys = f.world.ssh_keys(it.id, SshPurpose::Authentication);
                f.ranked(keys.map(|key| Edge::new(Rank::id(key.id.0), key.id)))
            }),
        ],
    );
    r.rows::<AccountId>(
        &["Organization"],
        &[
            ("description", |it, _| ok(it.profile.about.as_ref())),
            ("email", |it, _| ok(it.profile.email.as_ref())),
            ("viewerCanCreateRepositories", |it, f| {
                let may = |private| {
                    f.actor
                        .account
                        .is_some_and(|viewer| f.world.may_create_repo(viewer, it.id, private))
                };
                ok(may(true) || may(false))
            }),
            ("viewerCanCreateTeams", |it, f| ok(f.world.org_role(f.actor, it.id).is_some())),
        ],
    );
    r.node::<SshKeyId>(&[("PublicKey", "PK")]);
    r.rows::<SshKeyId>(
        &["PublicKey"],
        &[
            ("createdAt", |it, f| ok((f.actor.account == Some(it.user)).then_some(it.created_at))),
            ("fingerprint", |it, _| ok(it.key.fingerprint())),
            ("key", |it, _| ok(it.key.to_string())),
        ],
    );

    r.mutation("followUser", "users/follow", 204, |f| follow(f, "User", true));
    r.mutation("unfollowUser", "users/unfollow", 204, |f| follow(f, "User", false));
    r.mutation("followOrganization", "users/follow", 204, |f| follow(f, "Organization", true));
    r.mutation("unfollowOrganization", "users/unfollow", 204, |f| follow(f, "Organization", false));
}

fn public_key(world: &World, _: &Actor, id: SshKeyId) -> Result<(), Error> {
    (world.find(id)?.purpose == SshPurpose::Authentication).then_some(()).ok_or(Error::NotFound)
}

fn follows(f: &Field, follower: Option<AccountId>, target: Option<AccountId>) -> bool {
    follower
        .zip(target)
        .is_some_and(|(follower, target)| f.world[follower].following.contains(&target))
}

/// These connections hold users only, though an organisation can be followed.
fn users(f: &Field, accounts: impl Iterator<Item = AccountId>) -> Resolved {
    let users = accounts.filter(|id| f.world[*id].kind == AccountKind::User);
    f.ranked(users.map(|id| Edge::new(Rank::id(id.0), id)))
}

fn follow(f: &Field, type_name: &str, follows: bool) -> Planned {
    let (input, output) =
        if type_name == "User" { ("userId", "user") } else { ("organizationId", "organization") };
    let target: AccountId = f.node_of_type(type_name, f.input(input))?;
    change(move |world, actor| {
        payload(output, world.set_following(actor, target, follows).map(|()| target)?)
    })
}
