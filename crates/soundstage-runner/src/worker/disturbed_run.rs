//! One run of a sweep: the steps meet a disturbance, and only the invariants decide.

use std::future;

use soundstage_core::event::Section;
use soundstage_core::failure::{Failure, Kind};
use soundstage_core::sweep::Disturbance;
use soundstage_core::variables::as_text;

use super::entry::report;
use super::lifecycle::{Allowance, play_steps, set_up};
use super::local_http::Url;
use super::player::Player;
use super::scope::Scope;
use super::settle::{settle, unprobed};
use super::stage::Stage;
use crate::part::Finding;
use crate::protocol::{Job, Report};

pub(super) async fn act(
    job: &Job,
    disturbance: &Disturbance,
    stage: &mut Stage,
    allowance: Allowance<'_>,
) -> Result<(), Failure> {
    let github = stage.github.require_local()?.clone();
    let api = Url::parse(&stage.variables.get("GITHUB_API_URL").map(as_text).unwrap_or_default())?;
    let order = github.begin_sweep(Some(disturbance.clone()));
    let restart = stage.services.kill_and_restart([api.port(), 443], allowance.fresh());
    let mut comeback = Ok(());
    let killer = async {
        if let Ok(_outage) = order.await {
            comeback = restart.await;
        }
        future::pending().await
    };
    let steps = async {
        let deadline = allowance.fresh();
        let played = match set_up(job, stage, &deadline).await {
            Ok(()) => play_steps(job, stage, deadline).await,
            failed => failed,
        };
        stage.review.disturb();
        (played, settle(stage, &allowance.fresh()).await)
    };
    let (played, settled) = tokio::select! {
        ended = steps => ended,
        never = killer => never,
    };
    let has_fired = github.end_sweep().fired.is_some();
    if allowance.interrupt.is_cancelled() {
        return Err(Failure::setup("interrupted"));
    }

    // A service that the disturbance crashed, or a script that it threw off, is for the invariants to judge.
    stage.services.stop_watching();
    stage.review.overlook_webhooks();
    stage.cast.overlook_troubles();
    let scope = Scope::new(Section::Invariants, stage, allowance.fresh());
    let mut player = Player::new(stage);
    let kept = player.steps(&job.case.invariants, &scope).await;
    let has_judged = player.performed_any();
    stage.review.forget_gaps();
    report(Report::Finding(Finding::Fired(has_fired)));
    if let Some(gap) = stage.review.new_gap(&stage.github) {
        return Err(gap);
    }
    kept.map_err(|failure| explain(failure, played.as_ref().err(), unprobed(stage)))?;
    if !has_fired {
        let cause = played.err().map(|failure| format!(", as the steps ended early: {failure}"));
        return Err(Failure::setup(format!("it never fired{}", cause.unwrap_or_default())));
    }
    comeback.and(settled).map_err(|failure| Failure { kind: Kind::Setup, ..failure })?;
    if has_judged { Ok(()) } else { Err(Failure::setup("no invariant ran, so nothing was judged")) }
}

/// Adds what may be the real cause of an invariant's failure.
fn explain(mut failure: Failure, steps: Option<&Failure>, unprobed: Option<String>) -> Failure {
    let note = match (failure.kind, steps.and_then(|it| it.at.as_ref()), unprobed) {
        (Kind::Setup, Some(at), _) => {
            format!("the steps ended at {at}, so what later ones capture is not set")
        }
        (Kind::Assertion, _, Some(service)) => {
            format!(
                "if the service {service} was still waiting to try again, give it an `idle` probe"
            )
        }
        _ => return failure,
    };
    failure.message.push_str(&format!(" ({note})"));
    failure
}
