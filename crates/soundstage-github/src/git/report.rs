//! The outcome of a push, as git and the audit trail are told it.

use serde_json::{Value, json};
use soundstage_core::audit::AuditEntry;
use soundstage_world::{Error, RefRefusal, RefUpdate, RepoId, Sha, Violations, World};

use super::packet::{self, Band};
use crate::urls::{WEB, segment};

pub(super) struct Report<'a> {
    unpacked: bool,
    /// Each update, with the reason if it was refused.
    refs: Vec<(&'a RefUpdate, Option<String>)>,
    /// What git prints after `remote:`.
    message: String,
    /// REST's status for the first refusal.
    status: u16,
}

/// The body of a push's audit entry: each update, with the reason if it was refused.
pub(super) fn describe<'a>(refs: impl Iterator<Item = (&'a RefUpdate, Option<&'a str>)>) -> Value {
    let spell = |sha: Option<Sha>| sha.unwrap_or(Sha::ZERO_SHA1).to_string();
    let refs = refs.map(|(update, reason)| {
        let mut described =
            json!({"ref": update.name, "before": spell(update.old), "after": spell(update.new)});
        if let Some(reason) = reason {
            described["error"] = reason.into();
        }
        described
    });
    json!({"refs": refs.collect::<Value>()})
}

impl<'a> Report<'a> {
    pub(super) fn of_bad_pack(updates: &'a [RefUpdate], complaint: String) -> Report<'a> {
        let refs = updates.iter().map(|update| (update, Some("failed".to_owned()))).collect();
        Report { unpacked: false, refs, message: complaint, status: 422 }
    }

    /// A report with no message.
    pub(super) fn of_outcomes(
        updates: &'a [RefUpdate],
        outcomes: &[Result<(), RefRefusal>],
    ) -> Report<'a> {
        let mut refusals = outcomes.iter().filter_map(|outcome| outcome.clone().err());
        let status = refusals
            .find(|refusal| *refusal != RefRefusal::Atomic)
            .map_or(200, |it| Error::Ref(it).status());
        let refs = updates.iter().zip(outcomes).map(|(update, outcome)| {
            (update, outcome.as_ref().err().map(|refusal| reason(&update.name, refusal)))
        });
        Report { unpacked: true, refs: refs.collect(), message: String::new(), status }
    }

    pub(super) fn of_refs(
        world: &World,
        repo: RepoId,
        updates: &'a [RefUpdate],
        outcomes: Vec<Result<(), RefRefusal>>,
        bypassed: Vec<Option<Violations>>,
    ) -> Report<'a> {
        let mut report = Report::of_outcomes(updates, &outcomes);
        for ((update, outcome), bypassed) in updates.iter().zip(outcomes).zip(bypassed) {
            let name = &update.name;
            match &outcome {
                Ok(()) => {
                    let heading = format!("Bypassed rule violations for {name}:");
                    report.message.extend(bypassed.map(|broken| itemized(&heading, &broken)));
                    report.message.extend(invitation(world, repo, update));
                }
                Err(RefRefusal::Rules(broken)) => {
                    report.message += &itemized(&rules_heading(world, repo, name, broken), broken);
                }
                Err(_) => {}
            }
        }
        report
    }

    pub(super) fn audit(&self, entry: AuditEntry) -> AuditEntry {
        let body = describe(self.refs.iter().map(|(update, reason)| (*update, reason.as_deref())));
        AuditEntry { status: self.status, body, ..entry }
    }

    pub(super) fn encode(&self, with_status: bool, side_band: bool) -> Vec<u8> {
        let mut status = Vec::new();
        if with_status {
            packet::write(
                &mut status,
                if self.unpacked { "unpack ok\n" } else { "unpack index-pack failed\n" },
            );
            for (RefUpdate { name, .. }, reason) in &self.refs {
                let line = reason.as_ref().map_or_else(
                    || format!("ok {name}\n"),
                    |reason| format!("ng {name} {reason}\n"),
                );
                packet::write(&mut status, line);
            }
            status.extend(packet::FLUSH);
        }
        if !side_band {
            return status;
        }
        let mut out = Vec::new();
        packet::write_band(&mut out, Band::Message, self.message.as_bytes());
        packet::write_band(&mut out, Band::Data, &status);
        out.extend(packet::FLUSH);
        out
    }
}

/// What git shows in brackets after `[remote rejected]`.
fn reason(name: &str, refusal: &RefRefusal) -> String {
    match refusal {
        RefRefusal::BadName(_) => "funny refname".to_owned(),
        RefRefusal::Denied
        | RefRefusal::GistFolder
        | RefRefusal::NestedRefs
        | RefRefusal::Workflow(_) => refusal.to_string(),
        RefRefusal::Hidden => "deny updating a hidden ref".to_owned(),
        RefRefusal::Stale { .. } => format!("cannot lock ref '{name}': {refusal}"),
        RefRefusal::Clash(other) => {
            format!("cannot lock ref '{name}': '{other}' exists; cannot create '{name}'")
        }
        RefRefusal::MissingObject => "missing necessary objects".to_owned(),
        RefRefusal::NotACommit => format!("cannot write a non-commit object to branch '{name}'"),
        RefRefusal::DefaultBranch => format!("refusing to delete the current branch: {name}"),
        RefRefusal::Rules(Violations { of_ruleset: true, .. }) => {
            "push declined due to repository rule violations".to_owned()
        }
        RefRefusal::Rules(_) => "protected branch hook declined".to_owned(),
        RefRefusal::Atomic => "atomic transaction failed".to_owned(),
    }
}

fn rules_heading(world: &World, repo: RepoId, name: &str, broken: &Violations) -> String {
    if !broken.of_ruleset {
        return format!("error: GH006: Protected branch update failed for {name}.");
    }
    let page = format!("{WEB}/{}/rules?ref={}", world.full_name(repo), segment(name));
    format!(
        "error: GH013: Repository rule violations found for {name}.\nReview all repository rules at {page}"
    )
}

fn itemized(heading: &str, broken: &Violations) -> String {
    format!("{heading}\n\n- {}\n\n", broken.complaints.join("\n\n- "))
}

/// GitHub's note under the push of a new branch.
fn invitation(world: &World, repo: RepoId, update: &RefUpdate) -> Option<String> {
    let is_new = update.old.is_none() && update.new.is_some();
    let branch = update
        .branch()
        .filter(|branch| is_new && *branch != world[repo].settings.default_branch)?;
    let url = format!("https://github.com/{}/pull/new/{branch}", world.full_name(repo));
    Some(format!("\nCreate a pull request for '{branch}' on GitHub by visiting:\n     {url}\n\n"))
}
