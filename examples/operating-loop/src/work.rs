//! The operating loop: what the bot does about a job.

use crate::agent;
use crate::bot::Bot;
use crate::contract::Brief;
use crate::error::{Error, Result};
use crate::github::{Repo, Scope};
use crate::job::{Job, Request};
use crate::status::{self, StatusComment};
use crate::store::Claim;
use crate::task::{State, Task};

struct Work<'a> {
    bot: &'a Bot,
    job: &'a Job,
    repo: &'a Repo<'a>,
    comment: StatusComment<'a>,
}

pub(crate) async fn perform(bot: &Bot, claim: &Claim) -> Result<()> {
    let job = &claim.job;
    let repo = &bot.github.repo(claim);
    let comment = StatusComment::new(repo, job.issue.number, bot.config.login());
    let mut work = Work { bot, job, repo, comment };
    // A task that a restart cut short was permitted when it began.
    if let Some(task) = bot.store.task_of(job)? {
        return work.carry_out(task).await;
    }
    let latest = bot.store.latest_task(job)?;
    let answer = match &job.request {
        // GitHub has already checked who may assign.
        Request::Assigned => return work.begin(latest).await,
        Request::Retry => match repo.may_write(&job.sender).await {
            Ok(true) => return work.begin(latest).await,
            Ok(false) => status::declined(&job.sender),
            Err(error) => status::failed("The permission check", &error.to_string()),
        },
        Request::Status => status::of(latest.as_ref()),
        Request::Unknown(verb) => status::commands(&bot.config.slug, verb),
    };
    work.comment.show(&answer).await
}

/// What to send in place of a report that GitHub refused as too long or as spam. Without it a task would seem to run for ever.
fn shortened<'a>(report: &'a str, sent: &Result<()>) -> Option<&'a str> {
    report.lines().next().filter(|_| matches!(sent, Err(Error::Refused { status: 422, .. })))
}

impl Work<'_> {
    async fn begin(&mut self, latest: Option<Task>) -> Result<()> {
        let Self { bot, job, .. } = *self;
        let task = Task {
            repository: job.repository.full_name.clone(),
            issue: job.issue.number,
            attempt: latest.map_or(1, |latest| latest.attempt + 1),
            requested_by: job.sender.clone(),
            branch: format!("{}/issue-{}-{}", bot.config.slug, job.issue.number, job.key()),
            check_run: None,
            summary: None,
            state: State::Running,
        };
        bot.store.save(job, &task)?;
        self.carry_out(task).await
    }

    /// Takes the task to its end, and reports that end whatever it is.
    async fn carry_out(&mut self, mut task: Task) -> Result<()> {
        if task.state == State::Running {
            task.state = match self.produce(&mut task).await {
                Ok(pull_request) => State::Done { pull_request },
                Err(error) => State::Failed { error: error.to_string() },
            };
            self.bot.store.save(self.job, &task)?;
        }
        let report = status::of(Some(&task));
        let succeeded = matches!(task.state, State::Done { .. });
        let mut concluded = Ok(());
        if let Some(check_run) = task.check_run {
            concluded = self.repo.conclude_check(check_run, succeeded, &report).await;
            if let Some(brief) = shortened(&report, &concluded) {
                concluded = self.repo.conclude_check(check_run, succeeded, brief).await;
            }
        }
        // The comment is owed even if the check run could not be concluded.
        let mut shown = self.comment.show(&report).await;
        if let Some(brief) = shortened(&report, &shown) {
            shown = self.comment.show(brief).await;
        }
        shown.and(concluded)
    }

    /// Returns the pull request's number.
    async fn produce(&mut self, task: &mut Task) -> Result<u64> {
        let Self { bot, job, repo, .. } = *self;
        let base = &job.repository.default_branch;
        let check_run = match task.check_run {
            Some(check_run) => check_run,
            None => {
                let name = format!("{}: issue {}", bot.config.slug, task.issue);
                repo.queue_check(&name, &repo.head_of(base).await?, &job.key()).await?
            }
        };
        task.check_run = Some(check_run);
        bot.store.save(job, task)?;
        self.comment.show(&status::of(Some(task))).await?;
        repo.start_check(check_run).await?;

        let summary = match task.summary.clone() {
            Some(summary) => summary,
            None => self.delegate(&task.branch).await?,
        };
        let body = format!("{summary}\n\nCloses #{}.", task.issue);
        task.summary = Some(summary);
        bot.store.save(job, task)?;
        repo.open_draft(&task.branch, base, &job.issue.title, &body).await
    }

    async fn delegate(&self, branch: &str) -> Result<String> {
        let Self { bot, job, repo, .. } = *self;
        let brief = &Brief {
            clone_url: job.repository.clone_url.clone(),
            base: job.repository.default_branch.clone(),
            branch: branch.to_owned(),
            author: bot.config.login(),
            issue: job.issue.number,
            title: job.issue.title.clone(),
            body: job.issue.body.clone().unwrap_or_default(),
        };
        let folder = &bot.config.data.join("work").join(job.key());
        repo.with_token(Scope::AgentGit, |token, _| {
            agent::run(&bot.config.runtime, folder, brief, token)
        })
        .await
    }
}
