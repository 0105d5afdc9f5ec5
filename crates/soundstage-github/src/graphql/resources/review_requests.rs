//! Who is asked to review a pull request.

use soundstage_world::{AccountId, ListChange, Pull, ReviewRequestId, Reviewer, TeamId, World};

use super::interfaces::row_node;
use super::pulls;
use crate::graphql::engine::{Edge, Error, Field, Output, Planned, Rank, Registry, change, ok};

row_node!(ReviewRequestId, "ReviewRequest", World::review_request_by_id);

impl From<Reviewer> for Output {
    fn from(reviewer: Reviewer) -> Self {
        match reviewer {
            Reviewer::User(user) => user.into(),
            Reviewer::Team(team) => team.into(),
        }
    }
}

pub(super) fn register(r: &mut Registry) {
    r.node::<ReviewRequestId>(&[("ReviewRequest", "RR")]);
    r.rows::<ReviewRequestId>(
        &["ReviewRequest"],
        &[
            ("asCodeOwner", |it, _| ok(it.as_code_owner)),
            ("databaseId", |it, _| ok(it.id.0)),
            ("pullRequest", |it, f| ok(f.world[it.pull].issue)),
            ("requestedReviewer", |it, f| match it.reviewer {
                Reviewer::Team(team) if f.world.team_by_id(f.actor, team).is_err() => {
                    Ok(Output::NULL)
                }
                reviewer => ok(reviewer),
            }),
        ],
    );
    pulls::fields(
        r,
        &[
            ("reviewRequests", |it, f| {
                let requests = f.world.review_requests(it).into_iter();
                f.ranked(requests.map(|request| Edge::new(Rank::id(request.id.0), request.id)))
            }),
            ("viewerLatestReviewRequest", |it, f| {
                let is_asked =
                    |reviewer| f.actor.account.is_some_and(|me| f.world.speaks_for(me, reviewer));
                let mut requests = f.world.review_requests(it).into_iter();
                ok(requests.rfind(|request| is_asked(request.reviewer)).map(|request| request.id))
            }),
        ],
    );
    r.mutation("requestReviews", "pulls/request-reviewers", 201, |f| {
        let ids = |name| f.input(name).list().unwrap_or_default().into_iter();
        let users = ids("userIds")
            .chain(ids("botIds"))
            .map(|id| f.node::<AccountId>(id).map(Reviewer::User));
        let teams = ids("teamIds").map(|id| f.node::<TeamId>(id).map(Reviewer::Team));
        request(f, pulls::given(f)?, users.chain(teams).collect::<Result<_, _>>()?)
    });
    r.mutation("requestReviewsByLogin", "pulls/request-reviewers", 201, |f| {
        let names = |name| f.input(name).strs().unwrap_or_default().into_iter().map(String::from);
        let logins: Vec<_> = names("userLogins").chain(names("botLogins")).collect();
        if let Some(login) = logins.iter().find(|login| f.world.account(login).is_err()) {
            return Err(Error::unresolved(format_args!("a user or bot with the login '{login}'")));
        }
        let (pull, slugs) = (pulls::given(f)?, names("teamSlugs").collect::<Vec<_>>());
        request(f, pull, f.world.reviewers_named(pull.base.repo, &logins, &slugs)?)
    });
}

fn request(f: &Field, &Pull { id, issue, .. }: &Pull, reviewers: Vec<Reviewer>) -> Planned {
    let how = if f.input("union").flag() { ListChange::Add } else { ListChange::Replace };
    let (mut logins, mut slugs) = (Vec::new(), Vec::new());
    for reviewer in &reviewers {
        match *reviewer {
            Reviewer::User(user) => logins.push(f.world[user].login.as_str()),
            Reviewer::Team(team) => slugs.push(f.world[team].slug.as_str()),
        }
    }
    f.audit("reviewers", logins);
    f.audit("team_reviewers", slugs);
    change(move |world, actor| {
        world.request_reviews(actor, id, how, &reviewers)?;
        let edge = reviewers.iter().find_map(|reviewer| match *reviewer {
            Reviewer::User(user) => Some(Edge::new(Rank::id(user.0), user)),
            Reviewer::Team(_) => None,
        });
        Ok(Output::record([
            ("actor", actor.account.into()),
            ("pullRequest", issue.into()),
            ("requestedReviewersEdge", edge.into()),
        ]))
    })
}
