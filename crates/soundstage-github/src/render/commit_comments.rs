//! Comments on commits.

use soundstage_world::{CommitComment, Reactable};

use super::View;
use crate::json::{Json, object};
use crate::node_id::node_id;

impl View<'_> {
    pub(crate) fn commit_comment(self, comment: &CommitComment) -> Json {
        let &CommitComment { id, repo, commit, author, .. } = comment;
        let (repo_url, page) = self.repo_urls(repo);
        let url = format!("{repo_url}/comments/{id}");
        let json = object! {
            "url": url,
            "html_url": format_args!("{page}/commit/{commit}#commitcomment-{id}"),
            "id": id,
            "node_id": node_id("CC", id),
            "user": self.user(author),
            "position": comment.place.position,
            "line": comment.place.line,
            "path": comment.place.path,
            "commit_id": commit.to_string(),
            "created_at": comment.created_at,
            "updated_at": comment.updated_at,
            "author_association": self.world.association(&self.world[repo], author).name(),
            "reactions": self.reaction_rollup(Reactable::CommitComment(id), &url),
        };
        self.with_body(json, repo, Some(&comment.body))
    }
}
