//! What accounts say about themselves, their addresses, and whom they follow.

use crate::{
    Account, AccountId, AccountKind, Actor, Error, FieldCode, Level, Permission, Result, World,
    names,
};

/// The public profile of a user or an organisation.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Profile {
    /// The display name.
    pub name: Option<String>,
    /// The public address.
    pub email: Option<String>,
    /// The website.
    pub blog: Option<String>,
    /// The employer.
    pub company: Option<String>,
    /// The place.
    pub location: Option<String>,
    /// A user's biography, or an organisation's description.
    pub about: Option<String>,
    /// The name on Twitter.
    pub twitter_username: Option<String>,
    /// Whether a user is available for hire.
    pub hireable: bool,
}

impl Profile {
    pub(crate) fn check(&self, resource: &'static str) -> Result<()> {
        let about = if resource == "User" { "bio" } else { "description" };
        for (field, text, limit) in [
            ("name", &self.name, 255),
            ("blog", &self.blog, 255),
            ("company", &self.company, 255),
            ("location", &self.location, 255),
            (about, &self.about, 160),
            ("twitter_username", &self.twitter_username, 15),
        ] {
            names::check_length(resource, field, text.as_deref().unwrap_or_default(), limit)?;
        }
        self.email.iter().try_for_each(|address| check_email(resource, "email", address))
    }
}

pub(crate) fn check_email(resource: &'static str, field: &'static str, text: &str) -> Result<()> {
    let is_word = |part: &str| {
        !part.is_empty()
            && !part.contains(|c: char| c.is_whitespace() || c.is_control() || "@<>,".contains(c))
    };
    let is_host = |host: &str| host.contains('.') && host.split('.').all(is_word);
    match text.split_once('@') {
        Some((name, host)) if text.len() <= 254 && is_word(name) && is_host(host) => Ok(()),
        _ => Err(Error::field(resource, field, FieldCode::Invalid)),
    }
}

impl World {
    /// The user who acts, for an operation on their own account that needs this permission of their token.
    pub fn own_account(
        &self,
        actor: &Actor,
        permission: Permission,
        level: Level,
    ) -> Result<&Account> {
        let account = &self[self.acting_user(actor)?];
        self.authorize_token(actor, permission, level).map(|()| account)
    }

    /// Replaces the actor's profile. Start from a clone of the present one.
    pub fn update_profile(&mut self, actor: &Actor, profile: Profile) -> Result<()> {
        let user = self.own_account(actor, Permission::Profile, Level::Write)?;
        profile.check("User")?;
        if profile.email.as_ref().is_some_and(|address| !user.is_verified_email(address)) {
            let message = "email must be one of the user's verified email addresses";
            return Err(Error::custom("User", Some("email"), message));
        }
        let (user, now) = (user.id, self.now());
        let user = &mut self.db.accounts[user];
        (user.profile, user.updated_at) = (profile, now);
        Ok(())
    }

    /// Adds addresses to the actor's account. They stay unverified, since no mail is sent.
    pub fn add_emails(&mut self, actor: &Actor, addresses: &[String]) -> Result<()> {
        let user = self.own_account(actor, Permission::EmailAddresses, Level::Write)?.id;
        if addresses.is_empty() {
            return Err(Error::field("User", "email", FieldCode::MissingField));
        }
        for (index, address) in addresses.iter().enumerate() {
            check_email("User", "email", address)?;
            let mut taken = self.accounts().flat_map(|it| &it.emails).chain(&addresses[..index]);
            if taken.any(|it| it.eq_ignore_ascii_case(address))
                || self.account_by_email(address).is_some()
            {
                return Err(Error::custom("User", Some("email"), "email is already in use"));
            }
        }
        self.db.accounts[user].emails.extend_from_slice(addresses);
        Ok(())
    }

    /// Removes addresses that the actor added.
    pub fn remove_emails(&mut self, actor: &Actor, addresses: &[String]) -> Result<()> {
        let user = self.own_account(actor, Permission::EmailAddresses, Level::Write)?;
        let lists = |list: &[String], it: &str| list.iter().any(|own| own.eq_ignore_ascii_case(it));
        if addresses.iter().any(|address| user.is_verified_email(address)) {
            return Err(Error::custom("User", Some("email"), "Cannot delete the primary email"));
        }
        if !addresses.iter().all(|address| lists(&user.emails, address)) {
            return Err(Error::NotFound);
        }
        let user = user.id;
        self.db.accounts[user].emails.retain(|own| !lists(addresses, own));
        Ok(())
    }

    /// Shows the actor's primary address on their profile, or hides it.
    pub fn publicize_email(&mut self, actor: &Actor, public: bool) -> Result<()> {
        let user = self.own_account(actor, Permission::EmailAddresses, Level::Write)?;
        let (user, address) = (user.id, user.email());
        self.db.accounts[user].profile.email = public.then_some(address);
        Ok(())
    }

    /// Those who follow an account.
    pub fn followers(&self, account: AccountId) -> impl Iterator<Item = AccountId> {
        self.accounts().filter(move |user| user.following.contains(&account)).map(|user| user.id)
    }

    /// Makes the actor follow an account, or stop following it.
    pub fn set_following(&mut self, actor: &Actor, target: AccountId, follows: bool) -> Result<()> {
        let user = self.own_account(actor, Permission::Followers, Level::Write)?.id;
        if !follows {
            self.db.accounts[user].following.remove(&target);
        } else if target == user || self.find(target)?.kind == AccountKind::Bot {
            return Err(Error::custom("User", None, "You cannot follow this account"));
        } else {
            self.db.accounts[user].following.insert(target);
        }
        Ok(())
    }
}
