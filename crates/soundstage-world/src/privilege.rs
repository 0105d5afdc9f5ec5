//! Which of its permissions each token needed.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;

use soundstage_core::audit::{TokenKind, TokenUse};

use crate::permissions::spelled;
use crate::{Actor, Level, Permission, Permissions, Token, TokenId, World};

/// In cells, because reads need permissions too, and they only borrow the world.
#[derive(Default)]
pub(crate) struct Needs {
    by_token: RefCell<HashMap<TokenId, TokenNeeds>>,
    probing: Cell<bool>,
    last_denial: Cell<Option<(Permission, Level)>>,
}

#[derive(Default, Clone)]
struct TokenNeeds {
    used: Permissions,
    denied: Permissions,
}

/// Restores the flag even if the question panics.
struct Probe<'a> {
    probing: &'a Cell<bool>,
    before: bool,
}

impl Drop for Probe<'_> {
    fn drop(&mut self) {
        self.probing.set(self.before);
    }
}

impl World {
    /// Asks what an actor could do, without counting it as something that their token needed.
    pub fn probe<T>(&self, question: impl FnOnce() -> T) -> T {
        let probing = &self.needs.probing;
        let _probe = Probe { probing, before: probing.replace(true) };
        question()
    }

    /// What a token was last refused for lacking, since this was last asked.
    pub fn take_denial(&self) -> Option<(Permission, Level)> {
        self.needs.last_denial.take()
    }

    /// Every minted installation token, and each standing one or job's that was used, oldest first.
    pub fn token_uses(&self) -> Vec<TokenUse> {
        let by_token = self.needs.by_token.borrow();
        let describe = |token: &Token| {
            let needs = by_token.get(&token.id).cloned();
            let needs = needs.or_else(|| token.expires_at.map(|_| TokenNeeds::default()))?;
            let chosen = token.repositories.as_ref();
            Some(TokenUse {
                id: token.id.0,
                actor: self[token.account].login.clone(),
                minted: token.expires_at.is_some() || token.kind == TokenKind::Workflow,
                repositories: chosen.map(|ids| ids.iter().map(|id| self.full_name(*id)).collect()),
                granted: token.facts().permissions,
                used: spelled(&needs.used),
                denied: spelled(&needs.denied),
            })
        };
        let is_scoped =
            |it: &&Token| matches!(it.kind, TokenKind::Installation | TokenKind::Workflow);
        self.tokens().filter(is_scoped).filter_map(describe).collect()
    }

    pub(crate) fn note_need(&self, actor: &Actor, area: Permission, level: Level, is_held: bool) {
        let Some(token) = actor.token.filter(|_| !self.needs.probing.get()) else { return };
        if !is_held {
            self.needs.last_denial.set(Some((area, level)));
        }
        let mut by_token = self.needs.by_token.borrow_mut();
        let needs = by_token.entry(token).or_default();
        let levels = if is_held { &mut needs.used } else { &mut needs.denied };
        let highest = levels.entry(area).or_insert(level);
        *highest = level.max(*highest);
    }
}
