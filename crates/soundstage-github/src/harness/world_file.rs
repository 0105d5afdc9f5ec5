//! A world that is written in a file of its own.

use std::fs;
use std::path::Path;

use soundstage_core::problem::Problem;
use soundstage_core::text::decode;
use soundstage_world::Seed;

/// The seed in a file, or all that is wrong with it.
pub fn read_world(file: &Path) -> Result<Seed, Vec<Problem>> {
    let unreadable =
        |error| Problem::new(format!("cannot read the world {}: {error}", file.display()));
    let text = fs::read(file).map_err(unreadable).and_then(|bytes| decode(file, &bytes));
    Seed::from_yaml(file, &text.map_err(|problem| vec![problem])?)
}
