//! Where on the diff a thread is, and how it follows its lines when the diff changes.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use super::hunks::Hunks;
use super::review::rejected;
use crate::{Error, FileDiff, IssueEvent, Pull, PullId, Result, Sha, World, parse_sha};

/// A half of a split diff.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum Side {
    /// The file before, with the lines that are removed.
    Left,
    /// The file after, with the lines that are added.
    #[default]
    Right,
}

impl Side {
    /// GitHub's name for it.
    pub fn name(self) -> &'static str {
        if self == Self::Left { "LEFT" } else { "RIGHT" }
    }
}

/// A line of a diff.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Line {
    /// Which version of the file it is in.
    pub side: Side,
    /// Its number there, from 1.
    pub number: u32,
}

/// One line, or several of one hunk.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Span {
    /// The first, if there are several.
    pub start: Option<Line>,
    /// The last.
    pub end: Line,
}

/// How a client says where in a file a comment goes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Anchor {
    /// On the file as a whole.
    File,
    /// On these lines.
    Lines(Span),
    /// This many rows below the first header of the file's patch.
    Position(usize),
}

/// Where a thread is in the diff of one commit.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Place {
    /// The commit.
    pub commit: Sha,
    /// The file.
    pub path: String,
    /// The lines; none for the file as a whole.
    pub span: Option<Span>,
    /// The row of the last line in the file's patch. GitHub says 1 for a whole file.
    pub position: usize,
    /// The hunk, down to the last line.
    pub hunk: String,
    /// The left side of the diff.
    base: Option<Sha>,
}

impl Place {
    /// The first line, if there are several.
    pub fn start(&self) -> Option<Line> {
        self.span?.start
    }

    /// The last line. For a whole file, GitHub names the first.
    pub fn end(&self) -> Line {
        self.span.map_or(Line { side: Side::Right, number: 1 }, |span| span.end)
    }
}

/// What a pull request changes, as of one of its commits.
pub(super) struct ReviewedDiff {
    base: Option<Sha>,
    commit: Sha,
    files: Vec<FileDiff>,
}

/// Why a comment has no place in a diff.
#[derive(Debug, Clone, Copy)]
pub(super) enum Misplaced {
    Path,
    Position,
    Line,
    StartLine,
    Reversed,
    AcrossHunks,
}

impl Misplaced {
    /// The refusal of a comment that was sent by itself, which names the field.
    pub(super) fn of_lone_comment(self) -> Error {
        let field = match self {
            Self::Path => "pull_request_review_thread.path",
            Self::Position => "pull_request_review_thread.position",
            Self::Line => "pull_request_review_thread.line",
            _ => "pull_request_review_thread.start_line",
        };
        Error::custom("PullRequestReviewComment", Some(field), self.words().1)
    }

    fn words(self) -> (&'static str, &'static str) {
        const UNRESOLVED: &str = "could not be resolved";
        match self {
            Self::Path => ("Path", UNRESOLVED),
            Self::Position => ("Position", UNRESOLVED),
            Self::Line => ("Line", UNRESOLVED),
            Self::StartLine => ("Start line", UNRESOLVED),
            Self::Reversed => ("Start line", "must precede the end line."),
            Self::AcrossHunks => ("Start line", "must be part of the same hunk as the line."),
        }
    }
}

impl From<Misplaced> for Error {
    fn from(misplaced: Misplaced) -> Self {
        let (subject, complaint) = misplaced.words();
        rejected(&format!("{subject} {complaint}"))
    }
}

impl ReviewedDiff {
    pub(super) fn locate(&self, path: &str, anchor: Anchor) -> Result<Place, Misplaced> {
        let file = self.files.iter().find(|file| file.path == path).ok_or(Misplaced::Path)?;
        let (base, commit, path) = (self.base, self.commit, path.to_owned());
        let hunks = Hunks::parse(file.patch.as_deref());
        let span = match anchor {
            Anchor::File => {
                return Ok(Place {
                    commit,
                    path,
                    span: None,
                    position: 1,
                    hunk: String::new(),
                    base,
                });
            }
            Anchor::Lines(span) => span,
            Anchor::Position(position) => {
                Span { start: None, end: hunks.line(position).ok_or(Misplaced::Position)? }
            }
        };
        let position = hunks.position(span.end).ok_or(Misplaced::Line)?;
        if let Some(start) = span.start {
            let start = hunks.position(start).ok_or(Misplaced::StartLine)?;
            if start >= position {
                return Err(Misplaced::Reversed);
            }
            if start < hunks.header(position) {
                return Err(Misplaced::AcrossHunks);
            }
        }
        Ok(Place { commit, path, span: Some(span), position, hunk: hunks.excerpt(position), base })
    }

    /// Finds in this diff a place of an earlier one, given what has changed on each side since.
    fn follow(&self, origin: &Place, left: &[FileDiff], right: &[FileDiff]) -> Option<Place> {
        let find = |files| change_to(files, &origin.path);
        let (left, right) = (find(left), find(right));
        let path = right.map_or(&origin.path, |file| &file.path);
        let Some(span) = origin.span else { return self.locate(path, Anchor::File).ok() };
        let [left, right] =
            [left, right].map(|file| Hunks::parse(file.and_then(|file| file.patch.as_deref())));
        let carry = |line: Line| {
            let hunks = if line.side == Side::Left { &left } else { &right };
            hunks.carry(line.number).map(|number| Line { number, ..line })
        };
        let end = carry(span.end)?;
        let start = match span.start {
            Some(start) => Some(carry(start)?),
            None => None,
        };
        if let Some(first) = span.start.filter(|start| start.side == end.side) {
            (first.number..span.end.number)
                .try_for_each(|number| carry(Line { number, ..first }).map(drop))?;
        }
        self.locate(path, Anchor::Lines(Span { start, end })).ok()
    }
}

fn change_to<'a>(files: &'a [FileDiff], path: &str) -> Option<&'a FileDiff> {
    files.iter().find(|file| file.previous_path.as_ref().unwrap_or(&file.path) == path)
}

impl World {
    /// The commit that a client names as reviewed: one that the pull request has, or had as its head.
    pub(super) fn reviewed_commit(&self, pull: &Pull, sha: Option<&str>) -> Result<Sha> {
        let Some(sha) = sha else { return Ok(pull.head.sha) };
        let commits = self.pull_commits(pull)?;
        let was_head = |sha| {
            self.issue_events(&self[pull.issue]).any(
                |(_, what)| matches!(what, IssueEvent::Synchronized { before, .. } if *before == sha),
            )
        };
        parse_sha(sha).filter(|sha| commits.contains(sha) || was_head(*sha)).ok_or_else(|| {
            let message = "commit_id is not part of the pull request";
            Error::custom("PullRequestReviewComment", Some("commit_id"), message)
        })
    }

    pub(super) fn diff_to_review(&self, pull: &Pull, commit: Sha) -> Result<ReviewedDiff> {
        let git = &self[pull.base.repo].git;
        let base = git.merge_base(pull.base.sha, commit);
        Ok(ReviewedDiff { base, commit, files: git.diff(base, commit)? })
    }

    /// Moves a pull request's threads to where their lines are in its diff, or makes them outdated.
    pub(crate) fn replace_threads(&mut self, id: PullId) -> Result<()> {
        let pull = &self[id];
        if pull.threads.is_empty() {
            return Ok(());
        }
        let (git, diff) = (&self[pull.base.repo].git, self.diff_to_review(pull, pull.head.sha)?);
        let (mut changes, mut places) = (HashMap::new(), Vec::new());
        for thread in &pull.threads {
            let origin = &self[*thread].origin;
            let (left, right) = match changes.entry((origin.base, origin.commit)) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(unknown) => unknown.insert((
                    diff.base
                        .map(|base| git.diff(origin.base, base))
                        .transpose()?
                        .unwrap_or_default(),
                    git.diff(Some(origin.commit), diff.commit)?,
                )),
            };
            places.push((*thread, diff.follow(origin, left, right)));
        }
        for (thread, place) in places {
            let thread = &mut self.db.review_threads[thread];
            thread.commit = place.as_ref().map_or(thread.commit, |place| place.commit);
            thread.place = place;
        }
        Ok(())
    }
}
