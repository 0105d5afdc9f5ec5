//! Finds the mistakes in an App's `events` and `webhook`.

use soundstage_core::problem::suggest;

use super::check::Checker;
use crate::hooks::{NEVER_SENT, is_hook_url};
use crate::{AppSeed, HookEvent, Permission};

impl Checker<'_> {
    pub(super) fn app_hook(&mut self, app: &AppSeed) {
        match &app.webhook {
            Some(url) if !url.starts_with("http://") || !is_hook_url(url) => {
                let title = format!("`{}` is not an http:// URL", url.escape_debug());
                let hint = "webhooks go over plain HTTP, as to `http://127.0.0.1:3000/webhook`";
                self.at("webhook", |this| this.report(title, hint));
            }
            None if !app.events.is_empty() => self.at("events", |this| {
                this.report(
                    "these events have nowhere to go",
                    "add `webhook: http://HOST:PORT/PATH`",
                )
            }),
            _ => {}
        }
        self.each("events", app.events.iter().enumerate(), |this, _, name| this.event(app, name));
    }

    fn event(&mut self, app: &AppSeed, name: &str) {
        let sent = || HookEvent::ALL.iter().map(|event| event.name());
        let is_held =
            |it: &Permission| *it == Permission::Metadata || app.permissions.contains_key(it);
        match HookEvent::named(name).map(HookEvent::permissions) {
            Some(needed) if needed.iter().any(is_held) => {}
            Some(needed) => {
                let grants: Vec<_> = needed.iter().map(|it| format!("`{}: read`", it.name())).collect();
                self.report(
                    format!("the App lacks the permission for `{name}` events"),
                    format!("add {} to its `permissions`", grants.join(" or ")),
                );
            }
            None if ["installation", "ping"].contains(&name) => self.report(
                format!("an App cannot ask for `{name}` events"),
                "GitHub sends them unasked, so take it off the list",
            ),
            None if NEVER_SENT.split(' ').any(|it| it == name) => self.report(
                format!("the local GitHub never sends `{name}` events"),
                format!(
                    "take it off the list, and write such a webhook in a `deliver` step; it sends {}",
                    sent().collect::<Vec<_>>().join(", ")
                ),
            ),
            None => {
                self.report(format!("unknown event `{}`", name.escape_debug()), suggest(name, sent()))
            }
        }
    }
}
