//! Reads a seed from YAML.

use std::path::Path;

use soundstage_core::problem::Problem;
use soundstage_core::yaml::{self, Node};

use super::Seed;

impl Seed {
    /// Reads and checks a world file. Relative paths start from the file's folder, and `${...}` is plain text.
    pub fn from_yaml(file: &Path, text: &str) -> Result<Self, Vec<Problem>> {
        let file_path = std::path::absolute(file).unwrap_or_else(|_| file.to_owned());
        let folder = file_path.parent().unwrap_or(&file_path);
        let mut problems = Vec::new();
        match yaml::parse(file, text, &mut problems).map(|root| Self::from_node(&root, folder)) {
            Some(Ok(seed)) if problems.is_empty() => return Ok(seed),
            Some(Err(more)) => problems.extend(more),
            _ => {}
        }
        problems.sort_by_key(|problem| problem.at.as_ref().map(|at| (at.line, at.column)));
        Err(problems.into_iter().map(|problem| problem.quoting(text)).collect())
    }

    /// Reads and checks a world that is part of a file in `folder`.
    pub fn from_node(node: &Node, folder: &Path) -> Result<Self, Vec<Problem>> {
        let mut seed: Self = yaml::deserialize(node, "github")?;
        let problems: Vec<Problem> = seed
            .check(folder)
            .into_iter()
            .map(|found| Problem {
                hint: found.hint.map(Into::into),
                ..Problem::new(found.title).at(node.locate(&found.path))
            })
            .collect();
        seed.resolve_paths(folder);
        if problems.is_empty() { Ok(seed) } else { Err(problems) }
    }
}
