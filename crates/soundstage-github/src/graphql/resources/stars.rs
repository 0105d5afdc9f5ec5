//! Stars, watchers and topics.

use soundstage_world::{AccountId, RepoId, Watching, World, is_topic};

use super::interfaces::{self, Page, object};
use super::repos::{self, REPOSITORY};
use crate::graphql::engine::{
    Edge, Field, Node, Output, Planned, Rank, Registry, change, ok, payload,
};

#[derive(Clone)]
struct Topic(String);
object!(Topic, "Topic");

#[derive(Clone)]
struct RepoTopic(RepoId, String);
object!(RepoTopic, "RepositoryTopic");

impl Node for Topic {
    fn key(&self, _: &World) -> String {
        self.0.clone()
    }

    fn find(key: &str, _: &Field) -> Option<Self> {
        is_topic(key).then(|| Self(key.to_ascii_lowercase()))
    }
}

impl Node for RepoTopic {
    fn key(&self, _: &World) -> String {
        format!("{}:{}", self.0, self.1)
    }

    fn find(key: &str, f: &Field) -> Option<Self> {
        let (repo, name) = key.split_once(':')?;
        let repo = RepoId::find(repo, f)?;
        f.world[repo].topics.iter().find(|it| *it == name).map(|it| Self(repo, it.clone()))
    }
}

impl Page for RepoTopic {
    fn path(&self, _: &World) -> String {
        format!("/topics/{}", self.1)
    }
}

pub(super) fn register(r: &mut Registry) {
    r.node::<Topic>(&[("Topic", "TO")]);
    r.node::<RepoTopic>(&[("RepositoryTopic", "RT")]);
    interfaces::page::<RepoTopic>(r, &["RepositoryTopic"]);
    r.uniform(&["Query"], &["topic"], |f| ok(Topic::find(f.arg("name").text(), f)));
    r.fields::<RepoTopic>(&["RepositoryTopic"], &[("topic", |it, _| ok(Topic(it.1.clone())))]);
    r.fields::<Topic>(
        &["Topic"],
        &[
            ("name", |it, _| ok(&it.0)),
            ("repositories", |it, f| repos::list(f, |repo| repo.topics.contains(&it.0))),
        ],
    );
    r.rows::<RepoId>(
        REPOSITORY,
        &[
            ("repositoryTopics", |it, f| {
                f.ranked(
                    it.topics
                        .iter()
                        .map(|name| Edge::new(Rank::text(name, 0), RepoTopic(it.id, name.clone()))),
                )
            }),
            ("stargazerCount", |it, _| ok(it.stars.len())),
            ("stargazers", |it, f| {
                f.order();
                f.ranked(
                    it.stars
                        .iter()
                        .map(|&(by, at)| Edge::new(Rank::time(at, by.0), by).with("starredAt", at)),
                )
            }),
            ("viewerCanSubscribe", |_, f| ok(f.actor.account.is_some())),
            ("viewerCanUpdateTopics", |it, f| {
                ok(f.world.probe(|| f.world.authorize_topics(f.actor, it.id).is_ok()))
            }),
            ("viewerHasStarred", |it, f| ok(it.starred_at(f.actor.signed_in()?).is_some())),
            ("viewerSubscription", |it, f| match it.watching(f.actor.signed_in()?) {
                Watching::All => ok("SUBSCRIBED"),
                Watching::Ignoring => ok("IGNORED"),
                Watching::Participating => ok("UNSUBSCRIBED"),
            }),
            ("watchers", |it, f| {
                f.ranked(it.watchers().map(|user| Edge::new(Rank::id(user.0), user)))
            }),
        ],
    );
    r.rows::<AccountId>(
        &["User"],
        &[
            ("starredRepositories", |user, f| {
                f.order();
                let (viewer, owned) = (f.actor.account, f.arg("ownedByViewer").bool());
                let repos = f
                    .world
                    .repos(f.actor)
                    .filter(|it| owned.is_none_or(|owned| owned == (Some(it.owner) == viewer)));
                let stars = repos.filter_map(|repo| Some((repo.id, repo.starred_at(user.id)?)));
                f.ranked(stars.map(|(repo, at)| {
                    Edge::new(Rank::time(at, repo.0), repo).with("starredAt", at)
                }))
            }),
            ("watching", |user, f| repos::list(f, |repo| repo.watching(user.id) == Watching::All)),
        ],
    );

    r.mutation("addStar", "activity/star-repo-for-authenticated-user", 204, |f| star(f, true));
    r.mutation("removeStar", "activity/unstar-repo-for-authenticated-user", 204, |f| {
        star(f, false)
    });
    r.mutation("updateSubscription", "activity/set-repo-subscription", 200, |f| {
        let repo = repository(f, "subscribableId")?;
        let watching = match f.input("state").text() {
            "SUBSCRIBED" => Watching::All,
            "IGNORED" => Watching::Ignoring,
            _ => Watching::Participating,
        };
        change(move |world, actor| {
            payload("subscribable", world.set_watching(actor, repo, watching).map(|()| repo)?)
        })
    });
    r.mutation("updateTopics", "repos/replace-all-topics", 200, update_topics);
}

/// The repository that an input names, where GitHub also takes other kinds of node.
fn repository(f: &Field, name: &str) -> Result<RepoId, crate::graphql::engine::Error> {
    f.any_node(f.input(name))?;
    f.node(f.input(name)).map_err(|_| f.unsupported(&format!("input.{name}: not a Repository")))
}

fn star(f: &Field, starred: bool) -> Planned {
    let repo = repository(f, "starrableId")?;
    change(move |world, actor| {
        payload("starrable", world.set_star(actor, repo, starred).map(|()| repo)?)
    })
}

/// Unlike REST, it reports bad names in its payload, and then changes nothing.
fn update_topics(f: &Field) -> Planned {
    let repo: RepoId = f.node(f.input("repositoryId"))?;
    let names: Vec<String> =
        f.input("topicNames").strs().into_iter().flatten().map(Into::into).collect();
    f.audit("names", names.clone());
    change(move |world, actor| {
        let invalid: Vec<_> = names.iter().filter(|name| !is_topic(name)).collect();
        let topics = if invalid.is_empty() { names.clone() } else { world[repo].topics.clone() };
        world.set_topics(actor, repo, &topics)?;
        let invalid = (!invalid.is_empty()).then(|| Output::list(invalid));
        Ok(Output::record([("repository", repo.into()), ("invalidTopicNames", invalid.into())]))
    })
}
