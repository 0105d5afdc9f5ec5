//! The `github` block, with its variables filled in.

use std::path::Path;

use indexmap::IndexMap;
use soundstage_core::position::{Position, Spanned};
use soundstage_core::problem::Problem;
use soundstage_core::template::JsonTemplate;
use soundstage_core::variables::Variables;
use soundstage_core::yaml::{Content, Entry, Node};
use soundstage_world::{CommentSeed, Seed};

use crate::case::Case;

/// The most issues, pull requests and comments on them, with the copies that `times` makes.
const MOST_SEEDED: u64 = 2_000_000;

impl Case {
    /// The world to start with. Its paths are absolute.
    pub fn seed(&self, variables: &Variables) -> Result<Seed, Problem> {
        let node = fill(&self.github.value, &self.github.at, variables)?;
        read_seed(&node, &self.folder).map_err(|problems| {
            problems.into_iter().next().unwrap_or_else(|| Problem::new("bad `github` block"))
        })
    }
}

pub(crate) fn read_seed(node: &Node, folder: &Path) -> Result<Seed, Vec<Problem>> {
    let seed = Seed::from_node(node, folder)?;
    let thread =
        |comments: &[CommentSeed]| 1 + comments.iter().map(|it| it.times.unwrap_or(1)).sum::<u64>();
    let counts = seed.repos.values().flat_map(|repo| {
        let issues = repo.issues.iter().map(|it| it.times.unwrap_or(1) * thread(&it.comments));
        issues.chain(repo.pulls.iter().map(|pull| thread(&pull.comments)))
    });
    if counts.sum::<u64>() <= MOST_SEEDED {
        return Ok(seed);
    }
    let title =
        format!("this world has more than {MOST_SEEDED} issues, pull requests and comments");
    Err(vec![Problem::new(title).at(&node.at).hint("lower `times`")])
}

/// The tree of a template. A value that has no position of its own takes its first key's, or `at`.
pub(crate) fn fill(
    template: &JsonTemplate,
    at: &Position,
    variables: &Variables,
) -> Result<Node, Problem> {
    match template {
        JsonTemplate::Fixed(value) => Ok(Node::from_json(value, at)),
        JsonTemplate::Text(text) => Ok(Node::from_json(&template.render(variables)?, &text.at)),
        JsonTemplate::List(items) => {
            let items = items.iter().map(|item| fill(item, at, variables));
            Ok(Node { at: at.clone(), content: Content::List(items.collect::<Result<_, _>>()?) })
        }
        JsonTemplate::Map(pairs) => {
            let mut entries = IndexMap::new();
            for (key, value) in pairs {
                let name = key.render(variables)?;
                let value = fill(value, &key.at, variables)?;
                let entry =
                    Entry { key: Spanned { value: name.clone(), at: key.at.clone() }, value };
                if let Some(first) = entries.insert(name, entry) {
                    return Err(Problem::new(format!("duplicate key `{}`", first.key.value))
                        .at(&key.at)
                        .hint(format!(
                            "its variables make it the same as on line {}",
                            first.key.at.line
                        )));
                }
            }
            let at = pairs.first().map_or(at, |(key, _)| &key.at).clone();
            Ok(Node { at, content: Content::Map(entries.into_values().collect()) })
        }
    }
}
