//! A job's steps, and their logs as GitHub stores them: stamped, masked, and with workflow commands carried out.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, BufWriter, Read, Write};
use std::path::{Path, PathBuf};

use soundstage_core::mask::Masker;
use soundstage_world::{Annotation, AnnotationLevel, CheckStatus, Conclusion, JobStep, Timestamp};

/// A longer line is broken, so that no output has to fit in memory.
const LONGEST_LINE: u64 = 1 << 20;

/// As many as GitHub keeps of a job.
const MOST_ANNOTATIONS: usize = 50;

#[derive(Default)]
pub(super) struct Log(Vec<Step>);

struct Step {
    facts: JobStep,
    /// What its programs wrote by themselves.
    file: Option<PathBuf>,
    /// What came after that, from the runner or through it.
    said: String,
}

impl Log {
    /// Adds a step that has not begun.
    pub(super) fn add(&mut self, name: &str) -> usize {
        let (number, name) = (self.0.len() + 1, name.to_owned());
        let facts = JobStep {
            number,
            name,
            status: CheckStatus::Queued,
            conclusion: None,
            started_at: None,
            completed_at: None,
        };
        self.0.push(Step { facts, file: None, said: String::new() });
        number - 1
    }

    pub(super) fn begin(&mut self, name: &str, now: Timestamp) -> usize {
        let step = self.add(name);
        self.start(step, now);
        step
    }

    /// Begins a step, unless it has begun. Those before it that never did were skipped.
    pub(super) fn start(&mut self, step: usize, now: Timestamp) -> bool {
        if self.0[step].facts.status != CheckStatus::Queued {
            return false;
        }
        for earlier in 0..step {
            match self.0[earlier].facts.status {
                CheckStatus::Queued => self.end(earlier, Conclusion::Skipped, now),
                CheckStatus::InProgress => self.end(earlier, Conclusion::Success, now),
                CheckStatus::Completed => {}
            }
        }
        let facts = &mut self.0[step].facts;
        (facts.status, facts.started_at) = (CheckStatus::InProgress, Some(now));
        true
    }

    pub(super) fn end(&mut self, step: usize, conclusion: Conclusion, now: Timestamp) {
        let facts = &mut self.0[step].facts;
        facts.started_at.get_or_insert(now);
        (facts.status, facts.conclusion, facts.completed_at) =
            (CheckStatus::Completed, Some(conclusion), Some(now));
    }

    pub(super) fn attach(&mut self, step: usize, file: PathBuf) {
        self.0[step].file = Some(file);
    }

    pub(super) fn say(&mut self, step: usize, text: &str) {
        self.0[step].said.extend([text.strip_suffix('\n').unwrap_or(text), "\n"]);
    }

    /// Tells why the job ends in the step that began last. The world gives that step the job's conclusion.
    pub(super) fn fail(&mut self, why: &str) {
        let last = self.0.iter().rposition(|step| step.facts.started_at.is_some()).unwrap_or(0);
        self.say(last, &format!("::error::{}", why.replace('%', "%25").replace('\n', "%0A")));
    }

    pub(super) fn name(&self, step: usize) -> &str {
        &self.0[step].facts.name
    }

    pub(super) fn steps(&self) -> Vec<JobStep> {
        self.0.iter().map(|step| step.facts.clone()).collect()
    }

    /// Writes a file for each step that began, and gives the annotations. As on GitHub, an output that holds a secret is dropped.
    pub(super) fn write(
        &self,
        folder: &Path,
        mut secrets: Vec<String>,
        outputs: &mut BTreeMap<String, String>,
    ) -> io::Result<Vec<Annotation>> {
        for step in &self.0 {
            step.each_line(|line| {
                secrets
                    .extend(Order::read(line).filter(|it| it.name == "add-mask").map(|it| it.text));
                Ok(())
            })?;
        }
        let masker = Masker::new(secrets.iter().map(String::as_str)).map_err(io::Error::other)?;
        outputs.retain(|_, value| masker.text(value) == *value);
        fs::create_dir_all(folder)?;
        let mut annotations = Vec::new();
        for step in &self.0 {
            let Some(at) = step
                .facts
                .started_at
                .filter(|_| step.facts.conclusion != Some(Conclusion::Skipped))
            else {
                continue;
            };
            let mut file =
                BufWriter::new(File::create(folder.join(format!("{}.txt", step.facts.number)))?);
            let stamp = at.strftime("%Y-%m-%dT%H:%M:%S.0000000Z").to_string();
            step.each_line(|line| {
                let line = masker.text(line);
                let order = Order::read(&line);
                annotations.extend(
                    order
                        .as_ref()
                        .and_then(Order::annotation)
                        .filter(|_| annotations.len() < MOST_ANNOTATIONS),
                );
                let shown = order.map_or(Some(line.clone()), |order| order.shown(&line));
                shown
                    .iter()
                    .flat_map(|it| it.split('\n'))
                    .try_for_each(|line| writeln!(file, "{stamp} {line}"))
            })?;
            file.flush()?;
        }
        Ok(annotations)
    }
}

impl Step {
    fn each_line(&self, mut take: impl FnMut(&str) -> io::Result<()>) -> io::Result<()> {
        if let Some(file) = self.file.as_ref().filter(|file| file.exists()) {
            let (mut reader, mut line) = (BufReader::new(File::open(file)?), Vec::new());
            while reader.by_ref().take(LONGEST_LINE).read_until(b'\n', &mut line)? > 0 {
                take(String::from_utf8_lossy(&line).trim_end_matches(['\r', '\n']))?;
                line.clear();
            }
        }
        self.said.lines().try_for_each(take)
    }
}

/// A workflow command: `::name key=value,key=value::text`.
struct Order<'a> {
    name: &'a str,
    properties: &'a str,
    text: String,
}

impl<'a> Order<'a> {
    fn read(line: &'a str) -> Option<Self> {
        let (head, text) = line.trim_start().strip_prefix("::")?.split_once("::")?;
        let (name, properties) = head.split_once(' ').unwrap_or((head, ""));
        Some(Self { name, properties, text: unescaped(text) })
    }

    fn shown(&self, line: &str) -> Option<String> {
        match self.name {
            "error" | "warning" | "notice" | "group" | "endgroup" => {
                Some(format!("##[{}]{}", self.name, self.text))
            }
            "add-mask" | "add-matcher" | "debug" | "echo" | "remove-matcher" | "save-state"
            | "set-output" => None,
            _ => Some(line.to_owned()),
        }
    }

    fn annotation(&self) -> Option<Annotation> {
        let annotation_level = match self.name {
            "error" => AnnotationLevel::Failure,
            "warning" => AnnotationLevel::Warning,
            "notice" => AnnotationLevel::Notice,
            _ => return None,
        };
        let property = |wanted: &str| {
            let mut pairs =
                self.properties.split(',').filter_map(|pair| pair.trim().split_once('='));
            pairs
                .find(|(key, _)| *key == wanted)
                .map(|(_, value)| unescaped(&value.replace("%3A", ":").replace("%2C", ",")))
        };
        let number = |key| property(key)?.parse().ok();
        let start_line = number("line").unwrap_or(1);
        Some(Annotation {
            path: property("file").unwrap_or_else(|| ".github".to_owned()),
            start_line,
            end_line: number("endLine").unwrap_or(start_line),
            start_column: number("col"),
            end_column: number("endColumn").or(number("col")),
            annotation_level,
            message: self.text.clone(),
            title: property("title"),
            raw_details: None,
        })
    }
}

fn unescaped(text: &str) -> String {
    text.replace("%0D", "\r").replace("%0A", "\n").replace("%25", "%")
}
