use serde_json::{Value, json};
use soundstage_github::harness;

use super::world;
use crate::support::{GitHub, Shell, column};

/// Discussion 4 is mallory's question.
fn start() -> (GitHub, Shell) {
    let github = world::start();
    let gh = github.shell("mallory").with("GH_REPO", "acme/app");
    gh.sh("gh discussion list").fails("discussions disabled");
    github.patch("/repos/acme/app", json!({"has_discussions": true})).ok();
    let url = gh.stdin("How do I build?").sh("gh discussion create -c 'Q&A' -t Building -F -").ok();
    assert_eq!(url, "https://github.com/acme/app/discussions/4");
    let gh = github.shell("octocat").with("GH_REPO", "acme/app");
    (github, gh)
}

#[test]
fn create_edit_list_and_view() {
    let (github, gh) = start();
    gh.sh("gh discussion create -c ideas -t Plugins -b 'Add them' -l bug").ok();
    gh.sh("gh discussion edit 5 -t Themes -b 'Dark ones' -c General --add-label docs --remove-label bug").ok();
    let shown = gh.all_fields("discussion view 5");
    assert_eq!(
        [&shown["title"], &shown["body"], &shown["category"]["name"]],
        ["Themes", "Dark ones", "General"]
    );
    assert_eq!(column(&shown["labels"], "name"), json!(["docs"]));
    assert_eq!(
        github.post("/repos/acme/app/issues", json!({"title": "Next"})).is(201)["number"],
        6
    );

    github.mutate(
        "closeDiscussion",
        json!({"discussionId": shown["id"], "reason": "OUTDATED"}),
        "clientMutationId",
    );
    for (flags, numbers) in [
        ("", "[4]"),
        ("-s all --sort created --order asc", "[4,5]"),
        ("-s all -c general", "[5]"),
        ("-s all --answered=false", "[4]"),
        ("-s closed -l docs -S dark", "[5]"),
        ("-A mallory -c q-a --answered=false", "[4]"),
        ("-s all -L 1 --after \"$(gh discussion list -s all -L 1 --json id --jq .next)\"", "[4]"),
    ] {
        let line =
            format!("gh discussion list {flags} --json number --jq '.discussions | map(.number)'");
        assert_eq!(gh.sh(&line).ok(), numbers, "{flags}");
    }
    assert_eq!(
        gh.all_fields("discussion list -s closed")["discussions"][0]["stateReason"],
        "OUTDATED"
    );
    gh.terminal().sh("gh discussion list; gh discussion view 4").says(&[
        "#4",
        "Q&A",
        "How do I build?",
    ]);
    github.mutate("reopenDiscussion", json!({"discussionId": shown["id"]}), "clientMutationId");
    assert_eq!(github.app("discussion(number: 5) { closed }")["discussion"]["closed"], false);

    let mallory = github.shell("mallory").with("GH_REPO", "acme/app");
    mallory.sh("gh discussion edit 5 -t Mine").fails("correct permissions");
    mallory.sh("gh discussion create -c announcements -t Hi -b There").fails("correct permissions");
    github.mutate("deleteDiscussion", json!({"id": shown["id"]}), "discussion { title }");
    gh.sh("gh discussion view 5").fails("Could not resolve");
    assert_eq!(github.server.unimplemented(), [""; 0]);
    for operation in github.server.audit(0).filter_map(|entry| entry.operation) {
        assert!(harness::operation_ids().any(|id| id == operation), "{operation}");
    }
}

#[test]
fn comments_have_replies_and_one_is_the_answer() {
    let (github, gh) = start();
    let url = gh.sh("gh discussion comment 4 -b 'Run make'").ok();
    let reply = gh.sh(&format!("gh discussion comment '{url}' -b Thanks")).ok();
    gh.sh(&format!("gh discussion comment '{reply}' -b Deeper")).fails("cannot reply");
    gh.sh(&format!("gh discussion comment '{url}' --edit -b 'Run cargo'")).ok();
    gh.terminal().sh("gh discussion view 4 -c --order oldest").says(&["Run cargo", "Thanks"]);
    gh.sh(&format!("gh discussion view '{url}'")).says(&["Thanks"]);

    let view = || gh.all_fields("discussion view 4");
    let comments = || {
        let selection = "discussion(number: 4) { comments(first: 9) { nodes { id body upvoteCount reactions { totalCount } } } }";
        github.app(selection)["discussion"]["comments"]["nodes"].take()
    };
    let (id, mallory) = (comments()[0]["id"].take(), github.user("mallory"));
    mallory.mutate("addUpvote", json!({"subjectId": id}), "subject { upvoteCount }");
    mallory.mutate("addReaction", json!({"subjectId": id, "content": "HEART"}), "clientMutationId");
    mallory.mutate("markDiscussionCommentAsAnswer", json!({"id": id}), "clientMutationId");
    assert_eq!(
        comments(),
        json!([{"id": id, "body": "Run cargo", "upvoteCount": 1, "reactions": {"totalCount": 1}}])
    );
    assert_eq!(view()["answerChosenBy"]["login"], "mallory");
    assert_eq!(mallory.refused("deleteDiscussionComment", json!({"id": id}))["type"], "FORBIDDEN");

    github.mutate("lockLockable", json!({"lockableId": view()["id"]}), "lockedRecord { locked }");
    let late = mallory
        .refused("addDiscussionComment", json!({"discussionId": view()["id"], "body": "Hi"}));
    assert_eq!(late["type"], "FORBIDDEN");

    gh.sh(&format!("gh discussion comment {id} --delete --yes")).ok();
    assert_eq!((&comments()[0]["body"], &view()["answerChosenAt"]), (&json!(""), &Value::Null));
    gh.sh(&format!("gh discussion comment '{reply}' --delete --yes")).ok();
    assert_eq!(comments(), json!([]));
    assert_eq!(github.server.unimplemented(), [""; 0]);
}
