//! Checks the `github` block, as far as its variables are known.

use std::collections::HashSet;

use soundstage_core::position::{Position, Spanned};
use soundstage_core::problem::Problem;
use soundstage_core::template::JsonTemplate;
use soundstage_core::yaml::Node;
use soundstage_world::Seed;

use super::checker::Checker;
use super::scope::{Scope, Time, texts};
use super::stage::Stage;
use crate::github::{fill, read_seed};

/// The names in a world. A list is absent when it cannot be known before the case runs.
pub(super) struct Names {
    pub(super) users: Option<Vec<Spanned<String>>>,
    /// The users and the Apps: those whom a step may act as.
    pub(super) actors: Option<Vec<Spanned<String>>>,
    pub(super) apps: Option<Vec<Spanned<String>>>,
    pub(super) repos: Option<Vec<Spanned<String>>>,
}

impl Names {
    /// Reads them from the tree, so that a fault elsewhere in the world does not hide them.
    pub(super) fn of(github: &Spanned<JsonTemplate>, scope: &Scope) -> Self {
        let (Ok(node), guessed) = sketch(github, scope) else {
            return Self { users: None, actors: None, apps: None, repos: None };
        };
        let certain = |names: Vec<Spanned<String>>| {
            names.iter().all(|name| !guessed.contains(&name.at)).then_some(names)
        };
        let mut users: Vec<_> = node.get("users").into_iter().flat_map(scalars).collect();
        if users.is_empty() {
            users.push(Spanned {
                value: Seed::default().default_user().to_owned(),
                at: github.at.clone(),
            });
        }
        let keys = |map| node.get(map).into_iter().flat_map(Node::entries).map(|it| it.key.clone());
        Self {
            actors: certain(users.iter().cloned().chain(keys("apps")).collect()),
            users: certain(users),
            apps: certain(keys("apps").collect()),
            repos: certain(keys("repos").collect()),
        }
    }
}

fn scalars(list: &Node) -> impl Iterator<Item = Spanned<String>> {
    list.items().iter().filter_map(|item| {
        Some(Spanned { value: item.scalar()?.text.clone(), at: item.at.clone() })
    })
}

/// The block with a digit, which passes as a name and as a number, for each value that is not known;
/// and the places where it stands.
fn sketch<'a>(
    github: &'a Spanned<JsonTemplate>,
    scope: &Scope,
) -> (Result<Node, Problem>, HashSet<&'a Position>) {
    let texts = texts(&github.value);
    let variables = scope.guess(texts.iter().map(|text| &text.value), "1");
    let guessed = texts
        .into_iter()
        .filter(|text| text.value.names().any(|name| scope.known.get(name).is_none()));
    (fill(&github.value, &github.at, &variables), guessed.map(|text| &text.at).collect())
}

impl Checker<'_> {
    pub(super) fn world(&mut self, github: &Spanned<JsonTemplate>, stage: &Stage) {
        self.json(&github.value, &stage.scope, Time::Workspace);
        let (node, guessed) = sketch(github, &stage.scope);
        let problems = match node {
            Ok(node) if self.is_new(("world", &node, stage.applies)) => self.seed(&node, stage),
            Ok(_) => Vec::new(),
            Err(problem) => vec![problem],
        };
        let is_certain =
            |problem: &Problem| problem.at.as_ref().is_none_or(|at| !guessed.contains(at));
        self.problems.extend(problems.into_iter().filter(is_certain));
    }

    fn seed(&self, node: &Node, stage: &Stage) -> Vec<Problem> {
        // Authors and collaborators can be judged only when the users are known.
        let is_judged = stage.applies && stage.names.users.is_some();
        let mut problems = if is_judged {
            read_seed(node, self.source.folder).err()
        } else {
            soundstage_core::yaml::deserialize::<Seed>(node, "github").err()
        }
        .unwrap_or_default();
        let tolerated = node.get("tolerate").filter(|list| list.scalar().is_none());
        for name in tolerated.into_iter().flat_map(scalars) {
            let is_graphql_field = name.value.contains('.') && !name.value.contains('/');
            if !is_graphql_field {
                problems.extend(
                    self.unknown_operation(&name.value).map(|problem| problem.at(&name.at)),
                );
            }
        }
        problems
    }
}
