//! What a step inherits from the case and the phases around it.

use std::path::PathBuf;
use std::time::Duration;

use soundstage_core::duration::Period;
use soundstage_core::event::Section;
use soundstage_core::failure::{Failure, Kind};
use soundstage_core::variables::Variables;
use soundstage_process::{Limit, Stop};
use soundstage_scenario::{Assignments, Step};
use tokio_util::sync::CancellationToken;

use super::stage::Stage;

const CASE_TIMEOUT: Period = Period(Duration::from_secs(600));
const TEARDOWN_STEP_TIMEOUT: Period = Period(Duration::from_secs(60));

#[derive(Debug, Clone)]
pub(super) struct Scope {
    pub(super) section: Section,
    pub(super) phases: Vec<String>,
    pub(super) actor: String,
    pub(super) cwd: PathBuf,
    /// The variables of `each` and `env`, which hide the case's.
    pub(super) locals: Variables,
    pub(super) within: Option<Period>,
    pub(super) deadline: Deadline,
}

impl Scope {
    pub(super) fn new(section: Section, stage: &Stage, deadline: Deadline) -> Self {
        Self {
            section,
            phases: Vec::new(),
            actor: stage.credentials.default_user().to_owned(),
            cwd: stage.folders.workspace.clone(),
            locals: Variables::default(),
            within: None,
            deadline,
        }
    }

    /// Everything that is visible here.
    pub(super) fn variables(&self, stage: &Stage) -> Variables {
        let mut variables = stage.variables.clone();
        variables.set_all(&self.locals);
        variables
    }

    /// Sets local variables, and returns just those.
    pub(super) fn assign(
        &mut self,
        assignments: &Assignments,
        stage: &Stage,
    ) -> Result<Variables, Failure> {
        let mut assigned = Variables::default();
        for (name, value) in assignments {
            let value = value.render(&self.variables(stage))?;
            self.locals.set(name, value.clone());
            assigned.set(name, value);
        }
        Ok(assigned)
    }

    /// Takes on a step's `as`, `cwd` and `within`. Its `env` is already assigned.
    pub(super) fn enter(&mut self, step: &Step, stage: &Stage) -> Result<(), Failure> {
        let variables = self.variables(stage);
        if let Some(actor) = &step.actor {
            let (login, token) = stage
                .credentials
                .user(&actor.render(&variables)?)
                .map_err(|failure| failure.at(&actor.at))?;
            self.actor = login.to_owned();
            for name in ["GH_TOKEN", "GITHUB_TOKEN"] {
                if !step.env.iter().any(|(assigned, _)| assigned == name) {
                    self.locals.set(name, token);
                }
            }
        }
        if let Some(cwd) = &step.cwd {
            self.cwd = self.cwd.join(cwd.render(&variables)?);
        }
        if let Some(within) = &step.within {
            self.within = Some(within.resolve(&variables)?);
        }
        Ok(())
    }
}

/// A limit that can say which timeout it comes from.
#[derive(Debug, Clone)]
pub(super) struct Deadline {
    pub(super) limit: Limit,
    /// Such as "the step's timeout of 30s". With none there is no limit yet.
    origin: Option<String>,
    /// Whether the scenario set it.
    is_chosen: bool,
}

impl Deadline {
    /// For teardown, which no interrupt and no earlier timeout holds back.
    pub(super) fn none() -> Self {
        Self {
            limit: Limit::new(Duration::from_secs(u32::MAX.into()), CancellationToken::new()),
            origin: None,
            is_chosen: false,
        }
    }

    pub(super) fn for_case(timeout: Option<Period>, interrupt: &CancellationToken) -> Self {
        let (is_chosen, timeout) = (timeout.is_some(), timeout.unwrap_or(CASE_TIMEOUT));
        Self {
            is_chosen,
            limit: Limit::new(timeout.0, interrupt.clone()),
            origin: Some(format!("the case's timeout of {timeout}")),
        }
    }

    /// For a wait that is usually short. It gets all of a timeout that the scenario chose, so a slow one can ask for more.
    pub(super) fn unless_chosen(&self, usual: Duration, origin: &str) -> Self {
        if self.is_chosen { self.clone() } else { self.narrowed(Period(usual), origin) }
    }

    /// For one try of a step.
    pub(super) fn for_step(&self, timeout: Option<Period>) -> Self {
        match (timeout, &self.origin) {
            (Some(timeout), _) => self.narrowed(timeout, "the step's timeout"),
            (None, None) => {
                self.narrowed(TEARDOWN_STEP_TIMEOUT, "a teardown step's default timeout")
            }
            (None, Some(_)) => self.clone(),
        }
    }

    /// The earlier of this and `period` from now.
    pub(super) fn narrowed(&self, period: Period, origin: &str) -> Self {
        if self.limit.remaining() <= period.0 {
            return self.clone();
        }
        Self {
            limit: self.limit.within(period.0),
            origin: Some(format!("{origin} of {period}")),
            is_chosen: true,
        }
    }

    /// Awaits something that has no processes of its own to end.
    pub(super) async fn bound<T>(
        &self,
        work: impl Future<Output = T>,
        what: &str,
    ) -> Result<T, Failure> {
        tokio::select! {
            biased;
            done = work => Ok(done),
            stop = self.limit.reached() => Err(self.failure(stop, what)),
        }
    }

    /// The failure of being stopped while doing `what`.
    pub(super) fn failure(&self, stop: Stop, what: &str) -> Failure {
        match stop {
            Stop::TimedOut => {
                self.explain(Failure::new(Kind::Timeout, format!("timed out {what}")))
            }
            Stop::Cancelled => Failure::setup(format!("interrupted {what}")),
        }
    }

    /// Adds to a timeout which limit it was.
    pub(super) fn explain(&self, mut failure: Failure) -> Failure {
        if let (Kind::Timeout, Some(origin)) = (failure.kind, &self.origin) {
            failure.message.push_str(&format!(" ({origin})"));
        }
        failure
    }
}
