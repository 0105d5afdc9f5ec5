//! What a case's attempts add up to.

use soundstage_core::event::{Outcome, Status};

/// The case's status and reason. `outcomes` has at least one; attempts that were never made count as undecided.
///
/// It fails only if too many failed for `min_pass` to be reached, whatever the undecided ones would have done.
pub(super) fn judge(outcomes: &[Outcome], repeat: u32, min_pass: u32) -> (Status, Option<String>) {
    let count = |status| outcomes.iter().filter(|it| it.status == status).count() as u32;
    let passes = count(Status::Pass);
    if passes >= min_pass {
        return (Status::Pass, None);
    }
    let is_lost = repeat - count(Status::Fail) < min_pass;
    let order =
        if is_lost { &[Status::Fail][..] } else { &[Status::Error, Status::Skip, Status::Na] };
    let first = |status: &Status| outcomes.iter().zip(1..).find(|(it, _)| it.status == *status);
    let tally = format!("{passes} of {repeat} attempts passed, and {min_pass} must");
    match order.iter().find_map(first) {
        Some((outcome, number)) if repeat > 1 && outcome.status.went_wrong() => {
            let reason = outcome.reason.as_deref().unwrap_or_default();
            (outcome.status, Some(format!("{tally}. Attempt {number}: {reason}")))
        }
        Some((outcome, _)) => (outcome.status, outcome.reason.clone()),
        None => {
            (Status::Error, Some(format!("{tally}. The run ended before the others were made")))
        }
    }
}

#[cfg(test)]
mod tests {
    use Status::{Error, Fail, Na, Pass};

    use super::*;

    #[test]
    fn an_error_decides_only_where_a_pass_in_its_place_would_have() {
        for (statuses, min_pass, expected) in [
            (&[Pass, Fail, Pass][..], 2, Pass),
            (&[Pass, Error, Pass], 2, Pass),
            (&[Pass, Fail, Pass], 3, Fail),
            (&[Pass, Error, Pass], 3, Error),
            (&[Pass, Error, Fail], 3, Fail),
            (&[Pass, Error, Fail], 2, Error),
            (&[Fail, Error, Fail], 2, Fail),
            (&[Pass], 3, Error),
            (&[Na], 3, Na),
        ] {
            let outcomes: Vec<_> = statuses.iter().map(|it| Outcome::new(*it, None)).collect();
            assert_eq!(judge(&outcomes, 3, min_pass).0, expected, "{statuses:?}, {min_pass}");
        }
    }
}
