//! The root of every query.

use super::interfaces::object;
use crate::api::rate::Resource;
use crate::graphql::engine::{Error, ErrorKind, Field, Output, Registry, Resolved, ok};

/// The `Query` object. Each resource adds its own entry points to it.
pub(crate) struct Query;
object!(Query, "Query");

pub(super) fn register(r: &mut Registry) {
    r.fields::<Query>(
        &["Query"],
        &[
            ("node", |_, f| f.any_node(f.arg("id"))),
            ("nodes", |_, f| {
                let ids = f.arg("ids").list().unwrap_or_default();
                if ids.len() > 100 {
                    let message = format!(
                        "You may not provide more than 100 node ids; you provided {}.",
                        ids.len()
                    );
                    return Err(Error::new(ErrorKind::ArgumentLimit, message));
                }
                Ok(Output::list(
                    ids.into_iter().map(|id| f.any_node(id).unwrap_or_else(Output::Failed)),
                ))
            }),
            ("rateLimit", |_, f| rate_limit(f)),
            ("relay", |_, _| ok(Query)),
        ],
    );
}

fn rate_limit(f: &Field) -> Resolved {
    let usage = f.meter.spend(f.actor.account, Resource::Graphql, 0, f.world.now());
    // The server charges a point for this request once it has been answered.
    let used = (usage.used + 1).min(usage.limit);
    Ok(Output::record([
        ("cost", f.cost.points().into()),
        ("limit", usage.limit.into()),
        ("nodeCount", f.cost.nodes.into()),
        ("remaining", (usage.limit - used).into()),
        ("resetAt", jiff::Timestamp::from_second(usage.reset).ok().into()),
        ("used", used.into()),
    ]))
}
