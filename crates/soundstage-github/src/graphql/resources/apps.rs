//! GitHub Apps.

use soundstage_world::{Actor, AppId, World};

use super::interfaces::{self, row_node};
use crate::graphql::engine::{Output, Registry, ok};

row_node!(AppId, "App", |world: &World, _: &Actor, id: AppId| world.find(id).map(drop));

pub(super) fn register(r: &mut Registry) {
    r.node::<AppId>(&[("App", "A")]);
    r.rows::<AppId>(
        &["App"],
        &[
            ("createdAt", |it, _| ok(it.created_at)),
            ("databaseId", |it, _| ok(it.id.0)),
            ("description", |_, _| Ok(Output::NULL)),
            ("name", |it, _| ok(&it.name)),
            ("slug", |it, _| ok(&it.name)),
            ("updatedAt", |it, _| ok(it.created_at)),
            ("url", |it, _| ok(interfaces::url(&format!("/apps/{}", it.name)))),
        ],
    );
}
