//! What is worked out from a repository's files and history.

use serde::{Deserialize, Serialize};
use soundstage_world::{
    Direction, Event, EventKind, IssueEvent, RefUpdate, Sha, World, branch_ref,
};

use crate::api::{Answer, ApiError, Call, Reply, Route, route};
use crate::json::{Json, object};
use crate::node_id::node_id;

pub(super) const ROUTES: &[Route] = &[
    route("repos/list-languages", languages),
    route("repos/list-contributors", contributors),
    route("repos/list-activities", activities),
];

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Activity {
    Push,
    ForcePush,
    BranchCreation,
    BranchDeletion,
    PrMerge,
    MergeQueueMerge,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Days {
    Day = 1,
    Week = 7,
    Month = 30,
    Quarter = 90,
    Year = 365,
}

fn languages(world: &mut World, call: &Call) -> Answer {
    let mut json = Json::object();
    for (language, bytes) in &world[call.repo(world)?].insight().languages {
        json.insert(language.name, bytes);
    }
    Ok(Reply::ok(json))
}

fn contributors(world: &mut World, call: &Call) -> Answer {
    let mut people = world.contributors(call.actor, call.repo(world)?)?;
    if people.is_empty() {
        return Ok(Reply::no_content());
    }
    let with_unknown = matches!(call.query.get("anon"), Some("1" | "true"));
    people.retain(|person| with_unknown || person.account.is_some());
    Ok(call.page(people).list(|person| {
        let who = match person.account {
            Some(account) => call.view(world).user(account),
            None => object! { "email": person.identity.email, "name": person.identity.name, "type": "Anonymous" },
        };
        object! { ..who, "contributions": person.commits }
    }))
}

fn activities(world: &mut World, call: &Call) -> Answer {
    let (repo, query) = (call.repo(world)?, &call.query);
    world.git(call.actor, repo)?;
    if query.get("before").or(query.get("after")).is_some() {
        return Err(ApiError::unimplemented("`before` and `after`"));
    }
    let (wanted, period) =
        (query.choice::<Activity>("activity_type")?, query.choice::<Days>("time_period")?);
    let mut found = branch_changes(world.events_after(None).filter(|event| event.repo == repo));
    found.retain(|(event, update, activity)| {
        let age = world.now().as_second() - event.at.as_second();
        wanted.is_none_or(|wanted| wanted == *activity)
            && period.is_none_or(|days| age <= days as i64 * 86_400)
            && query
                .get("ref")
                .is_none_or(|name| update.name == name || update.name == branch_ref(name))
            && query
                .get("actor")
                .is_none_or(|login| login.eq_ignore_ascii_case(&world[event.actor].login))
    });
    query.sort(&mut found, Direction::Desc, |(event, ..)| event.id);
    Ok(call.page(found).list(|(event, update, activity)| {
        object! {
            "id": event.id,
            "node_id": node_id("PSH", event.id),
            "before": update.old.unwrap_or(Sha::ZERO_SHA1).to_string(),
            "after": update.new.unwrap_or(Sha::ZERO_SHA1).to_string(),
            "ref": update.name,
            "timestamp": event.at,
            "activity_type": activity,
            "actor": call.view(world).user(event.actor),
        }
    }))
}

fn branch_changes<'a>(
    events: impl Iterator<Item = &'a Event>,
) -> Vec<(&'a Event, &'a RefUpdate, Activity)> {
    let mut changes = Vec::new();
    for event in events {
        match &event.kind {
            EventKind::RefUpdated { update, forced } if update.branch().is_some() => {
                let activity = match (update.old, update.new) {
                    (None, _) => Activity::BranchCreation,
                    (_, None) => Activity::BranchDeletion,
                    _ if *forced => Activity::ForcePush,
                    _ => Activity::Push,
                };
                changes.push((event, update, activity));
            }
            // A merge is recorded right after the change that it makes to its base.
            EventKind::Issue(_, IssueEvent::Merged(sha)) => {
                if let Some(last) = changes.last_mut().filter(|last| last.1.new == Some(*sha)) {
                    last.2 = Activity::PrMerge;
                }
            }
            _ => {}
        }
    }
    changes
}
