//! The local GitHub's lanes of the timeline: calls, deliveries, and runs with their jobs.

use soundstage_core::audit::{AuditEntry, TokenKind, Via};
use soundstage_core::delivery::Delivery;
use soundstage_core::text::shorten;
use soundstage_core::timeline::{LONGEST_DETAIL, Lane, Moment, both_ends, headline, laid_out};
use soundstage_process::tail;
use soundstage_world::{Conclusion, Job, RunAttempt, WorkflowRun, World};

use super::Server;
use super::ending::spelt;

const LAST_LINES: usize = 40;
/// This leaves most of a delivery's detail to its payload.
const LONGEST_ANSWER: usize = 1000;

impl Server {
    /// Both ends of each of the three lanes. `deliveries` are all that [`Server::deliveries`] gives.
    pub fn timeline(&self, deliveries: &[Delivery]) -> Vec<Moment> {
        let mut moments = both_ends(self.audit(0), "call", |entry| call(&entry));
        moments.extend(both_ends(deliveries.iter(), "webhook", delivery));
        let world = self.0.world.lock();
        let mut parts = Vec::new();
        for run in world.all_runs() {
            for attempt in &run.attempts {
                // A job that a re-run only copied took no time in it.
                let jobs = world.jobs_of(attempt).filter(|job| job.log == job.id);
                parts.push((run, attempt, None));
                parts.extend(jobs.map(|job| (run, attempt, Some(job))));
            }
        }
        moments.extend(both_ends(parts.iter(), "event", |(run, attempt, part)| match part {
            Some(part) => job(&world, run, attempt, part),
            None => whole_run(&world, run, attempt),
        }));
        moments
    }
}

fn call(entry: &AuditEntry) -> Moment {
    let actor = entry.actor.as_deref().unwrap_or("anonymous");
    let track = match &entry.token {
        None => actor.to_owned(),
        // An App may sign a new one for each call.
        Some(token) if token.kind == TokenKind::App => format!("{actor} · JWT"),
        Some(token) => format!("{actor} · {} token {}", spelt(token.kind), token.id),
    };
    let status = if entry.status == 0 { "dropped".to_owned() } else { entry.status.to_string() };
    let query = entry.query.as_ref().map_or(String::new(), |query| format!("?{query}"));
    let notes = [
        entry.operation.clone(),
        entry.query.as_ref().map(|_| query),
        entry.fault.as_ref().map(|fault| format!("fault: {fault}")),
        Some(laid_out(&entry.body)).filter(|body| !body.is_empty()),
    ];
    let detail = notes.into_iter().flatten().collect::<Vec<_>>().join("\n");
    let request = match entry.via {
        // Every such call has the same method and path, and the status of its REST twin.
        Via::Graphql => format!("GraphQL {}", entry.operation.as_deref().unwrap_or("query")),
        _ => headline(&format!("{} {}", entry.method, entry.path)),
    };
    Moment {
        title: format!("{request} → {status}"),
        bad: entry.status == 0 || entry.status >= 400 || entry.fault.is_some(),
        ..Moment::new(entry.time_ms, Lane::Github, &track, "", &detail)
    }
}

fn delivery(it: &Delivery) -> Moment {
    let action = it.action.as_ref().map_or(String::new(), |action| format!(".{action}"));
    let again = if it.redelivery { " again" } else { "" };
    let status = it.status.map_or("no answer".to_owned(), |status| status.to_string());
    let title = format!("{}{action}{again} → {status}", it.event);
    let answer = shorten(it.error.as_ref().unwrap_or(&it.response), LONGEST_ANSWER);
    let answer = if answer.is_empty() { String::new() } else { format!("answer: {answer}\n") };
    let detail = format!("delivery {}\n{answer}payload: {}", it.id, laid_out(&it.payload));
    Moment {
        duration_ms: it.duration_ms,
        bad: !matches!(it.status, Some(200..300)),
        ..Moment::new(
            it.time_ms,
            Lane::Webhook,
            it.app.as_ref().unwrap_or(&it.url),
            &title,
            &detail,
        )
    }
}

fn whole_run(world: &World, run: &WorkflowRun, attempt: &RunAttempt) -> Moment {
    let again = match attempt.number {
        1 => String::new(),
        number => format!(", attempt {number},"),
    };
    let what = format!("run {}{again} on {}", run.number, run.cause.event);
    let ended = world.jobs_of(attempt).filter_map(|job| job.real_times.ended_ms).max();
    let span = (attempt.real_start_ms, ended);
    outcome(world, run, &what, attempt.conclusion, span, &attempt.errors.join("\n"))
}

fn job(world: &World, run: &WorkflowRun, attempt: &RunAttempt, job: &Job) -> Moment {
    let (check, times) = (&world[job.id], job.real_times);
    let began = times.began_ms.or(times.ended_ms).unwrap_or(attempt.real_start_ms);
    let what = format!("job {}", check.name);
    outcome(world, run, &what, check.conclusion, (began, times.ended_ms), &log_end(world, job))
}

fn outcome(
    world: &World,
    run: &WorkflowRun,
    what: &str,
    conclusion: Option<Conclusion>,
    (began, ended): (u64, Option<u64>),
    detail: &str,
) -> Moment {
    let title = format!("{what} → {}", conclusion.map_or("not ended".to_owned(), spelt));
    Moment {
        duration_ms: ended.unwrap_or(began).saturating_sub(began),
        bad: conclusion > Some(Conclusion::Success),
        ..Moment::new(began, Lane::Workflow, world[run.workflow].file_name(), &title, detail)
    }
}

/// The last lines of a job's steps, without GitHub's times.
fn log_end(world: &World, job: &Job) -> String {
    let logs: Vec<_> = world.step_logs(job).iter().map(|(_, log)| tail(log, LAST_LINES)).collect();
    let lines: Vec<&str> = logs.iter().flat_map(|log| log.lines()).map(unstamped).collect();
    let text = lines[lines.len().saturating_sub(LAST_LINES)..].join("\n");
    match text.char_indices().nth_back(LONGEST_DETAIL - 1) {
        Some((cut, last)) => format!("…{}", &text[cut + last.len_utf8()..]),
        None => text,
    }
}

/// A line whose start was cut off has no stamp.
fn unstamped(line: &str) -> &str {
    line.split_once(' ').filter(|_| !line.starts_with('…')).map_or(line, |(_, said)| said)
}
