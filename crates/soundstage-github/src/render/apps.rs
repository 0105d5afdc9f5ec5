//! GitHub Apps.

use soundstage_world::AppId;

use super::View;
use crate::json::{Json, NULL, object};
use crate::node_id::node_id;
use crate::urls::WEB;

impl View<'_> {
    pub(crate) fn app(self, id: AppId) -> Json {
        let app = &self.world[id];
        let page = format!("{WEB}/apps/{}", app.name);
        object! {
            "id": id,
            "slug": app.name,
            "node_id": node_id("A", id),
            "owner": self.user(app.owner),
            "name": app.name,
            "description": NULL,
            "external_url": page,
            "html_url": page,
            "created_at": app.created_at,
            "updated_at": app.created_at,
            "permissions": app.permissions,
            "events": Json::array([]),
        }
    }
}
