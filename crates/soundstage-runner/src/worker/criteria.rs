//! Puts a step's `judge` checks to the case's judge.

use std::fs;

use soundstage_agents::{Exhibit, Judge, JudgeApi};
use soundstage_core::event::{Judgement, Status};
use soundstage_core::failure::Failure;
use soundstage_core::mask::Masker;
use soundstage_core::variables::as_text;
use soundstage_scenario::ApiStyle;

use super::judge::Output;
use super::routes;
use super::stage::{Stage, cannot};
use super::steps::action::Context;
use super::steps::prompt::PROMPT_FILE;
use crate::protocol::Job;

/// Who decides the criteria, and what they have said.
#[derive(Default)]
pub(super) struct Bench {
    seat: Seat,
    /// Those of the latest try of a step.
    pub(super) judged: Vec<Judgement>,
    /// Why the case cannot pass, if a check was skipped for want of a judge.
    pub(super) skipped: Option<String>,
}

#[derive(Default)]
enum Seat {
    /// `--no-judge`.
    #[default]
    Waived,
    /// With the reason.
    Empty(String),
    /// With what keeps the caller's secrets from it.
    Taken(Box<(Judge, Masker)>),
}

impl Bench {
    pub(super) fn new(job: &Job, stage: &Stage) -> Result<Self, Failure> {
        let seat = if job.no_judge { Seat::Waived } else { seat(job, stage)? };
        Ok(Self { seat, ..Self::default() })
    }

    /// Why the latest step counts as skipped, if it does.
    pub(super) fn excuse(&self) -> Option<String> {
        let Seat::Empty(why) = &self.seat else { return None };
        let what = "its `judge` check was skipped";
        (!self.judged.is_empty()).then(|| format!("{what}: {why}, or pass --no-judge"))
    }

    pub(super) async fn decide(
        &mut self,
        output: &Output,
        context: &Context<'_>,
    ) -> Result<(), Failure> {
        for criterion in &context.step.expect.judge {
            let (text, at) = (criterion.text.render(context.variables)?, &criterion.text.at);
            let unasked = |why: &str| Judgement {
                criterion: text.clone(),
                status: Status::Skip,
                reasoning: why.to_owned(),
            };
            let (subject, seen) = if criterion.of_stderr {
                ("stderr", &output.stderr)
            } else {
                (output.subject, &output.text)
            };
            let judgement = match &self.seat {
                Seat::Waived => unasked("left out by --no-judge"),
                Seat::Empty(why) => unasked(why),
                Seat::Taken(taken) => {
                    let (judge, masker) = &**taken;
                    let prompt = fs::read_to_string(context.evidence.join(PROMPT_FILE)).ok();
                    let texts =
                        prompt.iter().map(|text| ("the prompt", text)).chain([(subject, seen)]);
                    let exhibits: Vec<_> = texts
                        .map(|(label, text)| Exhibit { label, text: masker.text(text) })
                        .collect();
                    let masked = masker.text(&text);
                    let asked = context
                        .deadline
                        .bound(judge.ask(&masked, &exhibits), "waiting for the judge")
                        .await;
                    // A slow judge says nothing about the subject.
                    let asked = asked.map_err(|failure| Failure::setup(failure.message));
                    asked.flatten().map_err(|failure| failure.at(at))?
                }
            };
            let message = format!(
                "the judge finds that this does not hold of {subject}: {}\n{}",
                text.trim(),
                judgement.reasoning
            );
            let has_failed = judgement.status == Status::Fail;
            self.judged.push(judgement);
            if has_failed {
                return Err(Failure::assertion(message).at(at).seen(seen));
            }
            self.skipped =
                self.skipped.take().or_else(|| Some(format!("{at}: {}", self.excuse()?)));
        }
        Ok(())
    }
}

fn seat(job: &Job, stage: &Stage) -> Result<Seat, Failure> {
    let (Some(block), variables) = (&job.case.judge, &stage.variables) else {
        return Ok(Seat::Empty("add a `judge` block".to_owned()));
    };
    let of_case = |name: &String| Some(as_text(variables.get(name)?).into_owned());
    let key = job
        .judge_key
        .clone()
        .or_else(|| of_case(block.key_env.as_ref()?))
        .filter(|key| !key.is_empty());
    let passed = block.url.value.names().chain(block.model.value.names());
    let mut unset = passed.filter(|name| variables.get(name).is_none());
    if let Some(name) = unset.next().or(block.key_env.as_deref().filter(|_| key.is_none())) {
        return Ok(Seat::Empty(format!("set {name} for the judge")));
    }
    let api = match block.api.as_ref().map(|api| api.resolve(variables)).transpose()? {
        Some(ApiStyle::Anthropic) => JudgeApi::Anthropic,
        Some(ApiStyle::OpenAi) | None => JudgeApi::OpenAi,
    };
    let masker = Masker::new(stage.secrets(job).iter().map(String::as_str))
        .map_err(cannot("mask the evidence"))?;
    let (url, model) = (block.url.render(variables)?, block.model.render(variables)?);
    let judge = Judge { url, api, model, key, outside: routes::to_judge(job, stage) };
    Ok(Seat::Taken(Box::new((judge, masker))))
}
