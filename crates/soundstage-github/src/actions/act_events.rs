//! Follows what act says of a job, as it says it.

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};

use serde::Deserialize;
use soundstage_core::variables::as_text;
use soundstage_world::{Conclusion, Steps, Timestamp};

use super::act_workflow::OUTPUTS_STEP;
use super::log::Log;

pub(super) struct Events {
    reader: BufReader<File>,
    /// The part of a line that has come so far.
    line: Vec<u8>,
    /// The log's steps, by act's id and whether they are the `post` of an action.
    steps: HashMap<(String, bool), usize>,
    /// Whether the failure that comes next has `continue-on-error`.
    is_excused: bool,
    /// The steps that have `continue-on-error: true`.
    may_fail: HashSet<usize>,
    /// Those with an expression that could not be evaluated. act puts nothing in its place, and goes on.
    broken: HashSet<usize>,
    /// Whether one of those ran, which on GitHub fails the job.
    pub(super) is_doomed: bool,
    /// Whether the job passed, once act has said.
    pub(super) has_passed: Option<bool>,
}

/// A line of `act --json`.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Event {
    level: String,
    msg: String,
    stage: String,
    /// The job's step first, and then those of composite actions.
    #[serde(rename = "stepID")]
    step_id: Vec<String>,
    step_result: Option<String>,
    job_result: Option<String>,
    #[serde(rename = "raw_output")]
    is_output: bool,
    /// A workflow command, as the step printed it.
    raw: Option<String>,
}

impl Events {
    /// Adds the job's steps to the log.
    pub(super) fn new(
        file: PathBuf,
        job: &Steps,
        folder: &Path,
        log: &mut Log,
    ) -> io::Result<Self> {
        let (mut steps, mut may_fail) = (HashMap::new(), HashSet::new());
        for (index, name) in job.names.iter().enumerate() {
            let id = job.job["steps"][index]
                .get("id")
                .map_or(index.to_string(), |id| as_text(id).into_owned());
            let step = log.add(name);
            log.attach(step, Self::output_file(folder, index));
            steps.insert((id, false), step);
            may_fail.extend((job.job["steps"][index]["continue-on-error"] == true).then_some(step));
        }
        Ok(Self {
            reader: BufReader::new(File::open(file)?),
            line: Vec::new(),
            steps,
            is_excused: false,
            may_fail,
            broken: HashSet::new(),
            is_doomed: false,
            has_passed: None,
        })
    }

    /// Where a step's bash writes.
    pub(super) fn output_file(folder: &Path, index: usize) -> PathBuf {
        folder.join(format!("step-{index}.txt"))
    }

    /// Takes in the new lines, and says whether a step began or ended.
    pub(super) fn read(&mut self, log: &mut Log, now: Timestamp) -> io::Result<bool> {
        let mut has_news = false;
        while self.reader.read_until(b'\n', &mut self.line)? > 0 && self.line.ends_with(b"\n") {
            let event = serde_json::from_slice(&std::mem::take(&mut self.line)).unwrap_or_default();
            has_news |= self.take(event, log, now);
        }
        Ok(has_news)
    }

    fn take(&mut self, event: Event, log: &mut Log, now: Timestamp) -> bool {
        if let Some(result) = &event.job_result {
            self.has_passed = Some(result == "success");
        }
        let is_own = event.step_id.len() == 1;
        let is_broken = event.level == "error" && event.msg.starts_with("Unable to interpolate");
        let text = match event.raw {
            _ if event.is_output => Some(event.msg.clone()),
            _ if event.level == "error" && event.raw.is_none() && event.step_id.len() < 2 => {
                Some(error_line(&event.msg))
            }
            command => command,
        };
        let step = match (event.step_id.first(), event.stage.as_str()) {
            (Some(id), _) if id == OUTPUTS_STEP && text.is_none() => return false,
            (Some(id), "Main") => self.steps.get(&(id.clone(), false)).copied(),
            (Some(id), "Post") => self.post_step(id, text.is_some(), log, now),
            _ => None,
        };
        // act repeats itself, and also evaluates what belongs to steps that it will skip.
        if self.is_doomed
            || (is_broken && !step.is_some_and(|step| is_own && self.broken.insert(step)))
        {
            return false;
        }
        if let Some(text) = text {
            log.say(step.unwrap_or(0), &text);
        }
        let Some(step) = step.filter(|_| is_own) else { return false };
        self.is_excused |= event.msg == "Failed but continue next step";
        match event.step_result.as_deref() {
            Some("skipped") => false,
            Some(result) => {
                self.is_doomed = self.broken.contains(&step) && !self.may_fail.contains(&step);
                let has_passed = !self.is_doomed
                    && (std::mem::take(&mut self.is_excused) || result == "success");
                log.end(
                    step,
                    if has_passed { Conclusion::Success } else { Conclusion::Failure },
                    now,
                );
                true
            }
            None if event.is_output || is_broken => false,
            None => log.start(step, now),
        }
    }

    /// act has a `post` for every composite action. Only one that says something is shown.
    fn post_step(
        &mut self,
        id: &str,
        speaks: bool,
        log: &mut Log,
        now: Timestamp,
    ) -> Option<usize> {
        let (main, key) = (*self.steps.get(&(id.to_owned(), false))?, (id.to_owned(), true));
        if speaks && !self.steps.contains_key(&key) {
            let name = format!("Post {}", log.name(main));
            self.steps.insert(key.clone(), log.begin(&name, now));
        }
        self.steps.get(&key).copied()
    }
}

fn error_line(message: &str) -> String {
    match message.strip_prefix("exit status ") {
        Some(code) => format!("::error::Process completed with exit code {code}."),
        None => format!("::error::{}", message.replace('%', "%25").replace('\n', "%0A")),
    }
}
