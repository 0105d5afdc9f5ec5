//! Reviews, their comments on the diff, and requests for them.

use soundstage_world::{AccountId, Place, Pull, Reactable, Review, ReviewComment, Reviewer};

use super::View;
use crate::json::{Json, object};
use crate::node_id::node_id;

impl View<'_> {
    pub(crate) fn review(self, review: &Review) -> Json {
        self.review_in_state(review, review.state.name())
    }

    /// For timelines and webhooks, which spell the state in lower case.
    pub(crate) fn review_in_state(self, review: &Review, state: &str) -> Json {
        let pull = &self.world[review.pull];
        let (pull_url, page) = self.pull_urls(pull);
        let page = format!("{page}#pullrequestreview-{}", review.id);
        let mut json = object! {
            ..self.written_by(review.author, pull, &review.body),
            "id": review.id,
            "node_id": node_id("PRR", review.id),
            "state": state,
            "commit_id": review.commit.to_string(),
            "html_url": page,
            "pull_request_url": pull_url,
            "_links": object! { "html": link(&page), "pull_request": link(&pull_url) },
        };
        json.insert_some("submitted_at", review.submitted_at);
        json
    }

    /// An outdated comment has null for its `line`, `start_line` and `position`.
    pub(crate) fn review_comment(self, comment: &ReviewComment) -> Json {
        let (pull, thread) = (&self.world[comment.pull], &self.world[comment.thread]);
        let (pull_url, page) = self.pull_urls(pull);
        let page = format!("{page}#discussion_r{}", comment.id);
        let url = format!("{}/pulls/comments/{}", self.repo_urls(pull.base.repo).0, comment.id);
        let (origin, place) = (&thread.origin, thread.place.as_ref());
        let mut json = object! {
            ..self.written_by(comment.author, pull, &comment.body),
            "url": url,
            "id": comment.id,
            "node_id": node_id("PRRC", comment.id),
            "pull_request_review_id": comment.review,
            "reactions": self.reaction_rollup(Reactable::ReviewComment(comment.id), &url),
            "created_at": comment.created_at,
            "updated_at": comment.updated_at,
            "html_url": page,
            "pull_request_url": pull_url,
            "_links": object! { "self": link(&url), "html": link(&page), "pull_request": link(&pull_url) },
            "path": thread.path(),
            "diff_hunk": origin.hunk,
            "subject_type": if origin.span.is_some() { "line" } else { "file" },
            "commit_id": thread.commit.to_string(),
            "original_commit_id": origin.commit.to_string(),
            "position": place.map(|place| place.position),
            "original_position": origin.position,
            "line": place.map(|place| place.end().number),
            "original_line": origin.end().number,
            "side": origin.end().side.name(),
            "start_line": place.and_then(Place::start).map(|line| line.number),
            "original_start_line": origin.start().map(|line| line.number),
            "start_side": origin.start().map(|line| line.side.name()),
        };
        json.insert_some("in_reply_to_id", self.world.replied_to(comment));
        json
    }

    /// The users, and the teams, whose review a pull request waits for.
    pub(crate) fn requested_reviewers(self, pull: &Pull) -> (Json, Json) {
        let (mut users, mut teams) = (Vec::new(), Vec::new());
        for request in self.world.review_requests(pull) {
            match request.reviewer {
                Reviewer::User(user) => users.push(self.user(user)),
                Reviewer::Team(team) => teams.push(self.team(team)),
            }
        }
        (Json::array(users), Json::array(teams))
    }

    fn pull_urls(self, pull: &Pull) -> (String, String) {
        let (url, page) = self.repo_urls(pull.base.repo);
        (format!("{url}/pulls/{}", pull.number), format!("{page}/pull/{}", pull.number))
    }

    fn written_by(self, author: AccountId, pull: &Pull, body: &str) -> Json {
        object! {
            ..self.with_body(Json::object(), pull.base.repo, Some(body)),
            "user": self.user(author),
            "author_association": self.world.association(&self.world[pull.base.repo], author).name(),
        }
    }
}

fn link(href: &str) -> Json {
    object! { "href": href }
}
