use serde_json::json;

use crate::support::{GitHub, covers};

covers! {
    asking_shows_what_was_spent_and_costs_nothing: ["rate-limit/get"],
}

fn asking_shows_what_was_spent_and_costs_nothing() {
    let github = GitHub::start(json!({}));
    github.get("/user").ok();
    github.get("/rate_limit").ok();
    let resources = &github.get("/rate_limit").ok()["resources"];
    assert_eq!([&resources["core"]["remaining"], &resources["graphql"]["remaining"]], [4999, 5000]);
    assert_eq!(github.anonymous().get("/rate_limit").ok()["rate"]["limit"], 60);
}
