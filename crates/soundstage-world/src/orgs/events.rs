//! The log of what happened in organisations, outside any repository.

use jiff::Timestamp;

use crate::{
    AccountId, Actor, Id, OrgEventId, OrgInvitationId, Result, TeamId, TeamSettings, World,
};

/// One change to an organisation.
#[derive(Debug, Clone)]
pub struct OrgEvent {
    /// Its id. Later events have greater ids.
    pub id: OrgEventId,
    /// When it happened.
    pub at: Timestamp,
    /// Who caused it.
    pub actor: AccountId,
    /// Where it happened.
    pub org: AccountId,
    /// Whether it is part of the seed, and so sends no webhook.
    pub seeded: bool,
    /// What happened.
    pub kind: OrgEventKind,
}

/// What happened in an organisation.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum OrgEventKind {
    /// Somebody was invited.
    MemberInvited(OrgInvitationId),
    /// A user joined.
    MemberAdded(AccountId),
    /// A member left or was removed.
    MemberRemoved(AccountId),
    /// Something happened to one of its projects.
    Project(crate::ProjectId, crate::ProjectEvent),
    /// A ruleset changed.
    Rules(crate::RulesEvent),
    /// A team was made.
    TeamCreated(TeamId),
    /// A team's settings changed from these.
    TeamEdited(TeamId, TeamSettings),
    /// A team was deleted.
    TeamDeleted(TeamId),
    /// A member joined a team.
    TeamMemberAdded(TeamId, AccountId),
    /// A member left a team.
    TeamMemberRemoved(TeamId, AccountId),
}

impl World {
    /// The organisations' events after `last`, or all of them, oldest first.
    pub fn org_events_after(&self, last: Option<OrgEventId>) -> impl Iterator<Item = &OrgEvent> {
        let first = last.map_or(OrgEventId::FIRST, |last| last.0.saturating_add(1));
        self.db.org_events.iter_from(OrgEventId(first))
    }

    pub(crate) fn emit_in(
        &mut self,
        actor: &Actor,
        org: AccountId,
        kind: OrgEventKind,
    ) -> Result<()> {
        let (at, seeded, actor) = (self.now(), self.seeding, actor.signed_in()?);
        self.db.org_events.insert(|id| OrgEvent { id, at, actor, org, seeded, kind });
        Ok(())
    }
}
