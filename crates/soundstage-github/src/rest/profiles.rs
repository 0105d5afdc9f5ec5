//! A user's profile, addresses and followers.

use serde::Deserialize;
use soundstage_world::{Account, Level, Permission, Profile, World};

use super::user_keys::owner;
use crate::api::{Answer, ApiError, Call, Reply, Route, route};
use crate::json::{Json, NULL, object};

pub(super) const ROUTES: &[Route] = &[
    route("users/update-authenticated", update),
    route("users/list-emails-for-authenticated-user", list_emails),
    route("users/list-public-emails-for-authenticated-user", list_public_emails),
    route("users/add-email-for-authenticated-user", add_emails),
    route("users/delete-email-for-authenticated-user", delete_emails),
    route("users/set-primary-email-visibility-for-authenticated-user", set_visibility),
    route("users/list-followers-for-authenticated-user", followers),
    route("users/list-followers-for-user", followers),
    route("users/list-followed-by-authenticated-user", following),
    route("users/list-following-for-user", following),
    route("users/check-person-is-followed-by-authenticated", check_following),
    route("users/check-following-for-user", check_following),
    route("users/follow", |world, call| set_following(world, call, true)),
    route("users/unfollow", |world, call| set_following(world, call, false)),
];

#[derive(PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
enum EmailVisibility {
    Public,
    Private,
}

/// A profile with the body's changes. `about` is the member that holds the biography or description.
pub(super) fn edited(call: &Call, profile: &Profile, about: &str) -> Result<Profile, ApiError> {
    let mut profile = profile.clone();
    for (member, field) in [
        ("name", &mut profile.name),
        ("email", &mut profile.email),
        ("blog", &mut profile.blog),
        ("company", &mut profile.company),
        ("location", &mut profile.location),
        ("twitter_username", &mut profile.twitter_username),
        (about, &mut profile.about),
    ] {
        if let Some(text) = call.body.clearable(member)? {
            *field = Some(text).filter(|text| !text.is_empty());
        }
    }
    Ok(profile)
}

fn update(world: &mut World, call: &Call) -> Answer {
    let user = call.actor.signed_in()?;
    let mut profile = edited(call, &world[user].profile, "bio")?;
    call.body.set("hireable", &mut profile.hireable)?;
    world.update_profile(call.actor, profile)?;
    Ok(Reply::ok(call.view(world).own_profile(user)))
}

fn list_emails(world: &mut World, call: &Call) -> Answer {
    let user = world.own_account(call.actor, Permission::EmailAddresses, Level::Read)?;
    let all = [primary_email(user)].into_iter().chain(user.emails.iter().map(added_email));
    Ok(call.page(all).list(|email| email))
}

fn list_public_emails(world: &mut World, call: &Call) -> Answer {
    let user = world.own_account(call.actor, Permission::EmailAddresses, Level::Read)?;
    Ok(call.page(&user.profile.email).list(|_| primary_email(user)))
}

fn add_emails(world: &mut World, call: &Call) -> Answer {
    let addresses = addresses(call)?;
    world.add_emails(call.actor, &addresses)?;
    Ok(Reply::created(Json::array(addresses.iter().map(added_email))))
}

fn delete_emails(world: &mut World, call: &Call) -> Answer {
    world.remove_emails(call.actor, &addresses(call)?)?;
    Ok(Reply::no_content())
}

fn set_visibility(world: &mut World, call: &Call) -> Answer {
    let visibility: EmailVisibility = call.body.required("visibility")?;
    world.publicize_email(call.actor, visibility == EmailVisibility::Public)?;
    Ok(Reply::ok(Json::array([primary_email(&world[call.actor.signed_in()?])])))
}

/// The body may also be a bare list, or one address.
fn addresses(call: &Call) -> Result<Vec<String>, ApiError> {
    match call.body.json.as_str() {
        Some(address) => Ok(vec![address.to_owned()]),
        None => call.body.listed_names("emails", "email"),
    }
}

fn primary_email(user: &Account) -> Json {
    let visibility = if user.profile.email.is_some() { "public" } else { "private" };
    object! { "email": user.email(), "primary": true, "verified": true, "visibility": visibility }
}

fn added_email(address: &String) -> Json {
    object! { "email": address, "primary": false, "verified": false, "visibility": NULL }
}

fn followers(world: &mut World, call: &Call) -> Answer {
    let followers = world.followers(owner(world, call, Permission::Followers)?);
    Ok(call.page(followers).list(|user| call.view(world).user(user)))
}

fn following(world: &mut World, call: &Call) -> Answer {
    let user = &world[owner(world, call, Permission::Followers)?];
    Ok(call.page(&user.following).list(|followed| call.view(world).user(*followed)))
}

fn check_following(world: &mut World, call: &Call) -> Answer {
    let user = &world[owner(world, call, Permission::Followers)?];
    let target = call.optional_param("target_user").unwrap_or_else(|| call.param("username"));
    Reply::whether(user.following.contains(&world.account(target)?.id))
}

fn set_following(world: &mut World, call: &Call, follows: bool) -> Answer {
    world.set_following(call.actor, call.username(world)?, follows)?;
    Ok(Reply::no_content())
}
