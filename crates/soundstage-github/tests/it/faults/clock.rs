//! GitHub's clock.

use std::time::Duration;

use jiff::Timestamp;
use jiff::fmt::rfc2822;
use serde_json::json;

use super::stage::{COMMENTS, start};

#[test]
fn timestamps_dates_and_rate_limits_follow_the_clock() {
    let github = start();
    let search = || github.anonymous().get("/search/users?q=ann");
    while search().status == 200 {}
    search().fails(403, "API rate limit exceeded");

    let later = github.server.advance_clock(Duration::from_secs(48 * 3600)).unwrap();
    assert!(later.duration_since(Timestamp::now()).as_hours() >= 47);
    search().ok();
    let comment = github.post(COMMENTS, json!({"body": "Hi"}));
    assert!(comment.json["created_at"].as_str().unwrap().parse::<Timestamp>().unwrap() >= later);
    for reply in [comment, github.get("http://github.com/acme/app")] {
        assert!(rfc2822::parse(reply.header("date")).unwrap().timestamp() >= later);
    }
    assert!(github.server.advance_clock(Duration::MAX).is_err());
}
