//! Makes one set of results from several, and finds what is missing from them.

use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::io;
use std::path::{Component, Path, PathBuf};

use serde_json::{Value, json};
use soundstage_core::event::Shard;
use soundstage_core::model::ModelMode;
use soundstage_core::problem::Problem;
use walkdir::WalkDir;

use crate::out_dir::OutDir;
use crate::results::{ENVIRONMENT, Results};
use crate::scorecard::{CaseResult, Scorecard, identity};

/// Earlier results that have been read and found to fit together. Their evidence is still where it was.
#[derive(Debug)]
pub struct Merger {
    parts: Vec<(PathBuf, Scorecard)>,
}

/// Reads the results in these folders. A case that is in two of them is refused, as either result could be the true one.
pub fn merge(folders: &[PathBuf]) -> Result<Merger, Vec<Problem>> {
    let (mut parts, mut problems) = (Vec::new(), Vec::new());
    for folder in folders {
        match Scorecard::read(folder) {
            Ok(scorecard) => parts.push((folder.clone(), scorecard)),
            Err(problem) => problems.push(problem),
        }
    }
    let mut homes = HashMap::new();
    for (folder, scorecard) in &parts {
        let twice = scorecard.cases.iter().find_map(|case| {
            Some((&case.labels.id, homes.insert(identity(&case.labels), folder)?))
        });
        problems.extend(twice.map(|(id, first)| {
            let (first, second) = (first.display(), folder.display());
            Problem::new(format!("the case {id} is in both {first} and {second}"))
                .hint("name each shard once; to compare two runs, give one as --baseline")
        }));
    }
    if problems.is_empty() { Ok(Merger { parts }) } else { Err(problems) }
}

impl Merger {
    /// Copies the evidence into `out`, unless it is there already.
    pub fn gather(mut self, out: &OutDir, in_place: bool) -> io::Result<Results> {
        let mut whole = Scorecard::default();
        self.note_missing(&mut whole);
        let mut missing = std::mem::take(&mut whole.cases);
        let mut environments = Vec::new();
        let is_alone = self.parts.len() == 1;
        for (folder, part) in &mut self.parts {
            if !in_place {
                part.cases.iter_mut().try_for_each(|case| copy_evidence(case, folder, out))?;
            }
            whole.cases.append(&mut part.cases);
            whole.missing_shards.append(&mut part.missing_shards);
            whole.interrupted = whole.interrupted.or(part.interrupted.take());
            whole.no_judge |= part.no_judge;
            if part.model != ModelMode::Script {
                whole.model = part.model;
            }
            if is_alone {
                whole.flags = std::mem::take(&mut part.flags);
            }
            let text = fs::read(folder.join(ENVIRONMENT)).unwrap_or_default();
            environments
                .extend(serde_json::from_slice::<Value>(&text).ok().filter(Value::is_object));
        }
        whole.cases.append(&mut missing);
        let shards = self.parts.iter().filter_map(|(_, part)| part.shard.as_ref());
        let mut places = HashMap::new();
        for labels in shards.flat_map(|shard| &shard.expected) {
            let next = places.len();
            places.entry(identity(labels)).or_insert(next);
        }
        whole.cases.sort_by_cached_key(|it| places.get(&identity(&it.labels)).copied());

        let mut environment = environments.first().cloned().unwrap_or_else(|| json!({}));
        if environments.len() > 1 {
            environment["merged"] = environments.into();
        }
        Ok(Results::new(whole, environment))
    }

    /// Whether any of the results are those of a shard.
    pub fn has_shards(&self) -> bool {
        self.parts.iter().any(|(_, part)| part.shard.is_some())
    }

    /// Shards belong together if they share out the same cases in the same number of parts.
    fn note_missing(&self, whole: &mut Scorecard) {
        let mut groups: Vec<(&Shard, BTreeSet<_>, BTreeSet<usize>)> = Vec::new();
        for shard in self.parts.iter().filter_map(|(_, part)| part.shard.as_ref()) {
            let expected: BTreeSet<_> = shard.expected.iter().map(identity).collect();
            match groups.iter_mut().find(|(it, cases, _)| it.of == shard.of && *cases == expected) {
                Some((.., present)) => drop(present.insert(shard.index)),
                None => groups.push((shard, expected, BTreeSet::from([shard.index]))),
            }
        }
        let cases = self.parts.iter().flat_map(|(_, part)| &part.cases);
        let mut known: BTreeSet<_> = cases.map(|case| identity(&case.labels)).collect();
        for (shard, _, present) in &groups {
            let absent = (1..=shard.of.min(Shard::MOST)).filter(|index| !present.contains(index));
            let of_what = match groups.len() {
                1 => String::new(),
                _ => format!(" of a run of {} cases", shard.expected.len()),
            };
            whole
                .missing_shards
                .extend(absent.map(|index| format!("{index}/{}{of_what}", shard.of)));
            let lost = shard.expected.iter().filter(|labels| known.insert(identity(labels)));
            let reason = "this case is missing from the results that were merged";
            whole.cases.extend(lost.map(|it| CaseResult::unheard_of(it.clone(), reason.into())));
        }
    }
}

/// A scorecard may come from anywhere, so only plain files that are truly inside its folder are copied.
fn copy_evidence(case: &mut CaseResult, from: &Path, out: &OutDir) -> io::Result<()> {
    let (id, root) = (case.labels.id.clone(), fs::canonicalize(from)?);
    let mut home = None;
    for trial in case.trials_mut() {
        let Some(folder) = trial.evidence.take() else { continue };
        let is_inside = folder.components().all(|part| matches!(part, Component::Normal(_)))
            && fs::canonicalize(root.join(&folder)).is_ok_and(|real| real == root.join(&folder));
        // What follows `evidence/CASE`.
        let name: PathBuf = folder.components().skip(2).collect();
        if !is_inside || name.as_os_str().is_empty() {
            continue;
        }
        let place = match &home {
            Some(home) => home,
            None => home.insert(out.case_folder(&id)?),
        };
        let (source, place) = (root.join(folder), Path::join(place, name));
        for entry in WalkDir::new(&source) {
            let entry = entry?;
            if let (true, Ok(file)) =
                (entry.file_type().is_file(), entry.path().strip_prefix(&source))
            {
                let mut from = fs::File::open(entry.path())?;
                out.write_new(&place.join(file), |to| io::copy(&mut from, to).map(drop))?;
            }
        }
        trial.evidence = Some(place);
    }
    Ok(())
}
