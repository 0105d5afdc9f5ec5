//! Issues, comments and labels.

use serde_json::json;
use soundstage_world::*;

use crate::support::{Stage, refused};

#[test]
fn an_update_is_whole_or_nothing_and_leaves_a_timeline() {
    let mut stage = Stage::new(json!({"issues": [{"title": "Old"}]}));
    let update = |assignee: &str| IssueUpdate {
        title: Some("New".into()),
        labels: Some(vec!["fresh".into(), "FRESH".into()]),
        assignees: Some(vec![assignee.into()]),
        state: Some(State::Closed),
        state_reason: Some(StateReason::NotPlanned),
        body: None,
        ..IssueUpdate::default()
    };
    refused(
        stage.world.update_issue(&stage.admin, stage.repo, 1, update("stranger")),
        422,
        "assignees",
    );
    refused(
        stage.world.update_issue(&stage.actor("mallory"), stage.repo, 1, update("hubot")),
        403,
        "admin rights",
    );
    assert_eq!(stage.timeline(1), [IssueEvent::Opened]);

    stage.world.update_issue(&stage.admin, stage.repo, 1, update("hubot")).unwrap();
    let expected = [
        IssueEvent::Renamed { from: "Old".into(), to: "New".into() },
        IssueEvent::Labeled(stage.world[stage.repo].label_id("fresh").unwrap()),
        IssueEvent::Assigned(stage.actor("hubot").account.unwrap()),
        IssueEvent::Closed { reason: Some(StateReason::NotPlanned), closer: None },
    ];
    assert_eq!(stage.timeline(1)[1..], expected);
    stage.world.delete_label(&stage.admin, stage.issue(1).labels[0]).unwrap();
    assert_eq!(stage.issue(1).labels, []);
}

#[test]
fn a_reader_opens_issues_but_their_labels_are_dropped() {
    let mut stage = Stage::new(json!({}));
    let new = |body| NewIssue {
        title: "Hi".into(),
        body: Some(body),
        labels: vec!["bug".into()],
        ..NewIssue::default()
    };
    let mallory = stage.actor("mallory");
    let outcome = stage.world.create_issue(&mallory, stage.repo, new("é".repeat(65_537)));
    refused(outcome, 422, "body is too long (maximum is 65536 characters)");
    stage.world.create_issue(&mallory, stage.repo, new("é".repeat(65_536))).unwrap();
    assert_eq!(stage.issue(1).labels, []);
}

#[test]
fn lists_filter_and_sort() {
    let stage = Stage::new(json!({"issues": [
        {"title": "A", "labels": ["bug"], "comments": [{"body": "cc @hubot", "times": 2}]},
        {"title": "B", "author": "mallory", "state": "closed", "labels": ["bug", "ui"]},
        {"title": "C", "assignees": ["hubot"]},
    ]}));
    let list = |filter| stage.world.issues(&stage.admin, stage.repo, &filter).unwrap();
    let numbers = |filter| list(filter).map(|issue| issue.number).collect::<Vec<_>>();
    let all = IssueFilter::default;
    assert_eq!(numbers(IssueFilter { state: Some(State::Open), ..all() }), [3, 1]);
    assert_eq!(list(IssueFilter { state: Some(State::Open), ..all() }).size_hint(), (2, Some(2)));
    assert_eq!(numbers(IssueFilter { labels: vec!["BUG".into(), "ui".into()], ..all() }), [2]);
    assert_eq!(numbers(IssueFilter { creator: Some("mallory".into()), ..all() }), [2]);
    assert_eq!(numbers(IssueFilter { mentioned: Some("hubot".into()), ..all() }), [1]);
    assert_eq!(
        numbers(IssueFilter {
            assignee: Some(AssigneeFilter::None),
            direction: Direction::Asc,
            ..all()
        }),
        [1, 2]
    );
    assert_eq!(numbers(IssueFilter { sort: IssueSort::Comments, ..all() }), [1, 3, 2]);
}

#[test]
fn comments_keep_their_edits_on_githubs_clock() {
    let mut stage = Stage::new(json!({"issues": [{"title": "A", "times": 2}]}));
    let comment = stage.world.create_comment(&stage.admin, stage.repo, 1, "Running").unwrap();
    assert!(
        stage.world.update_comment(&stage.actor("mallory"), stage.repo, comment, "Mine").is_err()
    );
    stage.world.advance_clock(std::time::Duration::from_secs(3600)).unwrap();
    stage.world.update_comment(&stage.admin, stage.repo, comment, "Done, see #2").unwrap();
    let edited = &stage.world[comment];
    assert_eq!(edited.edits[0].previous, "Running");
    assert!(edited.updated_at.duration_since(edited.created_at).as_secs() >= 3600);
    assert_eq!(stage.timeline(2).last(), Some(&IssueEvent::CrossReferenced(stage.issue(1).id)));

    stage.world.delete_comment(&stage.admin, stage.repo, comment).unwrap();
    refused(stage.world.comment(&stage.admin, stage.repo, comment), 404, "Not Found");
}
