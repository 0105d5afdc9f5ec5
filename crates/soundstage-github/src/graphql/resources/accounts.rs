//! Users, organisations and bots.

use std::rc::Rc;

use soundstage_world::{Account, AccountId, AccountKind, OrgRole, World};

use super::Query;
use super::interfaces::{self, Page};
use crate::graphql::engine::{
    Edge, Error, Field, Node, Object, Output, Rank, Registry, Resolved, ok,
};

const ACTORS: &[&str] = &["Bot", "Organization", "User"];

impl Object for AccountId {
    fn type_name(&self, world: &World) -> &'static str {
        world[*self].kind.name()
    }
}

impl Node for AccountId {
    fn key(&self, _: &World) -> String {
        self.to_string()
    }

    fn find(key: &str, f: &Field) -> Option<Self> {
        Some(f.world.find(Self(key.parse().ok()?)).ok()?.id)
    }
}

impl Page for AccountId {
    fn path(&self, world: &World) -> String {
        let account = &world[*self];
        let folder = if account.kind == AccountKind::Bot { "/apps" } else { "" };
        format!("{folder}/{}", login(account))
    }
}

pub(super) fn register(r: &mut Registry) {
    r.node::<AccountId>(&[("Bot", "BOT"), ("Organization", "O"), ("User", "U")]);
    interfaces::page::<AccountId>(r, ACTORS);
    r.fields::<Query>(
        &["Query"],
        &[
            ("organization", |_, f| named(f, AccountKind::Organization, "an Organization")),
            ("repositoryOwner", |_, f| {
                let owner = f.world.account(f.arg("login").text()).ok();
                ok(owner.filter(|owner| owner.kind != AccountKind::Bot).map(|owner| owner.id))
            }),
            ("user", |_, f| named(f, AccountKind::User, "a User")),
            ("viewer", |_, f| Ok(Output::Viewed("User", Rc::new(f.actor.signed_in()?)))),
        ],
    );
    r.rows::<AccountId>(
        ACTORS,
        &[
            ("avatarUrl", |it, f| ok(avatar_url(it.id, f))),
            ("createdAt", |it, _| ok(it.created_at)),
            ("databaseId", |it, _| ok(it.id.0)),
            // A bot is shown as a user only as the `viewer`, and there it keeps its suffix.
            ("login", |it, f| ok(if f.parent == "User" { it.login.as_str() } else { login(it) })),
            ("updatedAt", |it, _| ok(it.updated_at)),
        ],
    );
    r.rows::<AccountId>(
        &["User"],
        &[
            ("isViewer", |user, f| ok(f.actor.account == Some(user.id))),
            ("organization", |user, f| {
                let org = f.world.organization(f.arg("login").text()).ok();
                ok(org.filter(|org| shows(org, user.id, f)).map(|org| org.id))
            }),
            ("organizations", organizations),
        ],
    );
    r.rows::<AccountId>(
        &["Organization"],
        &[
            ("membersWithRole", members),
            ("viewerCanAdminister", |org, f| ok(viewer_role(org, f) == Some(OrgRole::Owner))),
            ("viewerIsAMember", |org, f| ok(viewer_role(org, f).is_some())),
        ],
    );
}

/// GraphQL leaves off the `[bot]` that REST shows.
fn login(account: &Account) -> &str {
    account.login.strip_suffix("[bot]").unwrap_or(&account.login)
}

pub(super) fn avatar_url(account: AccountId, f: &Field) -> String {
    let size = f.arg("size").int().map(|size| format!("s={size}&")).unwrap_or_default();
    format!("https://avatars.githubusercontent.com/u/{account}?{size}v=4")
}

fn named(f: &Field, kind: AccountKind, noun: &str) -> Resolved {
    let login = f.arg("login").text();
    let account = f.world.account(login).ok().filter(|account| account.kind == kind);
    ok(account
        .ok_or_else(|| Error::unresolved(format_args!("{noun} with the login of '{login}'")))?
        .id)
}

fn viewer_role(org: &Account, f: &Field) -> Option<OrgRole> {
    org.members.get(&f.actor.account?).copied()
}

/// Membership is private unless made public, so only fellow members see it.
fn shows(org: &Account, user: AccountId, f: &Field) -> bool {
    f.world.visible_members(f.actor, org.id).iter().any(|(member, _)| *member == user)
}

fn organizations(user: &Account, f: &Field) -> Resolved {
    let by_login = f.order() == Some("LOGIN");
    let rank = |org: &Account| {
        Rank::text(if by_login { org.login.to_lowercase() } else { String::new() }, org.id.0)
    };
    let shared = f.world.organizations_of(user.id).filter(|org| shows(org, user.id, f));
    f.ranked(shared.map(|org| Edge::new(rank(org), org.id)))
}

fn members(org: &Account, f: &Field) -> Resolved {
    f.ranked(f.world.visible_members(f.actor, org.id).into_iter().map(|(user, role)| {
        Edge::new(Rank::id(user.0), user)
            .with("role", if role == OrgRole::Owner { "ADMIN" } else { "MEMBER" })
    }))
}
