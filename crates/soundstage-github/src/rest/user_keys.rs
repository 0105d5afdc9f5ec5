//! Users' SSH keys, for signing in and for signing, and their GPG keys.

use soundstage_world::{AccountId, Level, Permission, SshKeyId, SshPurpose, World};

use crate::api::{Answer, ApiError, Call, Reply, Route, route};

pub(super) const ROUTES: &[Route] = &[
    route("users/list-public-ssh-keys-for-authenticated-user", list_ssh),
    route("users/create-public-ssh-key-for-authenticated-user", create_ssh),
    route("users/get-public-ssh-key-for-authenticated-user", get_ssh),
    route("users/delete-public-ssh-key-for-authenticated-user", delete_ssh),
    route("users/list-public-keys-for-user", list_public_ssh),
    route("users/list-ssh-signing-keys-for-authenticated-user", list_ssh),
    route("users/create-ssh-signing-key-for-authenticated-user", create_ssh),
    route("users/get-ssh-signing-key-for-authenticated-user", get_ssh),
    route("users/delete-ssh-signing-key-for-authenticated-user", delete_ssh),
    route("users/list-ssh-signing-keys-for-user", list_ssh),
    route("users/list-gpg-keys-for-authenticated-user", list_gpg),
    route("users/create-gpg-key-for-authenticated-user", create_gpg),
    route("users/get-gpg-key-for-authenticated-user", get_gpg),
    route("users/delete-gpg-key-for-authenticated-user", delete_gpg),
    route("users/list-gpg-keys-for-user", list_gpg),
];

fn list_ssh(world: &mut World, call: &Call) -> Answer {
    let keys = world.ssh_keys(owner(world, call, purpose(call).permission())?, purpose(call));
    Ok(call.page(keys).list(|key| call.view(world).ssh_key(key)))
}

fn list_public_ssh(world: &mut World, call: &Call) -> Answer {
    let keys = world.ssh_keys(call.username(world)?, SshPurpose::Authentication);
    Ok(call.page(keys).list(|key| call.view(world).public_ssh_key(key)))
}

fn create_ssh(world: &mut World, call: &Call) -> Answer {
    let (title, key) = (call.body.optional("title")?, call.body.required("key")?);
    let id = world.add_ssh_key(call.actor, purpose(call), title, key)?;
    Ok(Reply::created(call.view(world).ssh_key(&world[id])))
}

fn get_ssh(world: &mut World, call: &Call) -> Answer {
    let (user, id) = (owner(world, call, purpose(call).permission())?, ssh_key_id(call)?);
    let key = world.ssh_keys(user, purpose(call)).find(|key| key.id == id);
    Ok(Reply::ok(call.view(world).ssh_key(key.ok_or_else(ApiError::not_found)?)))
}

fn delete_ssh(world: &mut World, call: &Call) -> Answer {
    world.delete_ssh_key(call.actor, purpose(call), ssh_key_id(call)?)?;
    Ok(Reply::no_content())
}

fn list_gpg(world: &mut World, call: &Call) -> Answer {
    let keys = world.gpg_keys(owner(world, call, Permission::GpgKeys)?);
    Ok(call.page(keys).list(|key| call.view(world).gpg_key(key)))
}

fn create_gpg(world: &mut World, call: &Call) -> Answer {
    let (name, armored) = (call.body.optional("name")?, call.body.required("armored_public_key")?);
    let id = world.add_gpg_key(call.actor, name, armored)?;
    Ok(Reply::created(call.view(world).gpg_key(&world[id])))
}

fn get_gpg(world: &mut World, call: &Call) -> Answer {
    let (user, id) = (owner(world, call, Permission::GpgKeys)?, call.id("gpg_key_id")?);
    let key = world.gpg_keys(user).find(|key| key.id == id);
    Ok(Reply::ok(call.view(world).gpg_key(key.ok_or_else(ApiError::not_found)?)))
}

fn delete_gpg(world: &mut World, call: &Call) -> Answer {
    world.delete_gpg_key(call.actor, call.id("gpg_key_id")?)?;
    Ok(Reply::no_content())
}

/// The user in the path, or else the caller, whose token must be allowed to read this.
pub(super) fn owner(world: &World, call: &Call, area: Permission) -> Result<AccountId, ApiError> {
    if call.path.starts_with("/users/") {
        return call.username(world);
    }
    Ok(world.own_account(call.actor, area, Level::Read)?.id)
}

fn purpose(call: &Call) -> SshPurpose {
    if call.path.contains("/ssh_signing_keys") {
        SshPurpose::Signing
    } else {
        SshPurpose::Authentication
    }
}

fn ssh_key_id(call: &Call) -> Result<SshKeyId, ApiError> {
    call.id(if purpose(call) == SshPurpose::Signing { "ssh_signing_key_id" } else { "key_id" })
}
