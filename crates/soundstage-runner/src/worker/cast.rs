//! A case's agent, the tap in front of its MCP servers, and the models that it serves.

use std::{env, fs};

use soundstage_agents::{
    Agent, Caps, Desktop, McpServer, McpSource, ModelSource, ServedModel, ServedScript, Setup, Tap,
    TapSetup, recording_file,
};
use soundstage_core::audit::Source;
use soundstage_core::event::{Role, Version};
use soundstage_core::failure::Failure;
use soundstage_core::model::{ModelMode, TurnUsage};
use soundstage_core::variables::{Variables, given_name};
use soundstage_scenario as scenario;

use super::entry::{doing, report};
use super::routes;
use super::scope::Deadline;
use super::stage::{Environment, Stage, cannot};
use crate::protocol::{Folders, Job, MCP_BRIDGE, Report};

#[derive(Default)]
pub(super) struct Cast {
    pub(super) agent: Option<Agent>,
    pub(super) tap: Option<Tap>,
    pub(super) models: Vec<ServedModel>,
    desktop: Option<Desktop>,
    /// Each `<MODEL>_MODEL_URL`, and each command server's `<SERVER>_DIR`.
    pub(super) variables: Variables,
    /// A trouble lasts, and is one step's failure only.
    has_told_trouble: bool,
}

impl Cast {
    /// Claims what the stage's variables are made from. A desktop has a working folder of its own.
    pub(super) async fn gather(
        job: &Job,
        folders: &mut Folders,
        deadline: &Deadline,
    ) -> Result<Self, Failure> {
        let mut cast = Self::default();
        if let Some(caller_env) = &job.caller_env {
            doing("waiting for the desktop");
            let desktop = Desktop::claim(caller_env, &deadline.limit).await?;
            folders.workspace = desktop.workspace().to_owned();
            cast.desktop = Some(desktop);
        }
        for model in &job.case.models {
            let served = ServedModel::bind(&model.name).await?;
            cast.variables.set(given_name(&model.name, "MODEL_URL"), served.url());
            cast.models.push(served);
        }
        for server in &job.case.mcp {
            if let scenario::McpSource::Command { .. } = server.source {
                let folder = folders.root.join("services").join(&server.name);
                fs::create_dir_all(&folder).map_err(cannot("make an MCP server's folder"))?;
                cast.variables.set(given_name(&server.name, "DIR"), folder.to_string_lossy());
            }
        }
        Ok(cast)
    }

    pub(super) fn agent(&mut self) -> Result<&mut Agent, Failure> {
        self.agent.as_mut().ok_or_else(|| Failure::setup("there is no agent"))
    }

    pub(super) fn tap(&self) -> Result<&Tap, Failure> {
        self.tap.as_ref().ok_or_else(|| Failure::setup("there is no MCP server under `agent.mcp`"))
    }

    /// The death of an MCP server, or a served script's failure, once.
    pub(super) fn news(&mut self) -> Option<Failure> {
        let death = self.tap.as_ref().and_then(|tap| tap.check().err());
        let trouble = death.or_else(|| self.models.iter().find_map(ServedModel::failure))?;
        (!std::mem::replace(&mut self.has_told_trouble, true)).then_some(trouble)
    }

    /// From here on neither is any step's failure.
    pub(super) fn overlook_troubles(&mut self) {
        self.has_told_trouble = true;
    }

    /// Fails if a served script was not played out.
    pub(super) async fn end_models(&mut self) -> Result<(), Failure> {
        let mut result = Ok(());
        for model in &mut self.models {
            result = result.and(model.end().await);
        }
        result
    }

    /// Ends the agent and the MCP servers, some of whose versions are known only now.
    pub(super) async fn end(&mut self, has_passed: bool) -> Result<(), Failure> {
        let (mut result, mut versions) = (Ok(()), Vec::new());
        if let Some(agent) = &mut self.agent {
            result = agent.end(has_passed).await;
            versions = agent.versions();
        }
        if let Some(tap) = self.tap.take() {
            versions.extend(tap.versions().into_iter().map(|(name, it)| (Role::Mcp, name, it)));
            tap.end().await;
        }
        for (role, name, version) in versions {
            report(Report::Version(Version { role, name, version }));
        }
        result
    }

    pub(super) fn usage(&self) -> Vec<TurnUsage> {
        self.agent.iter().flat_map(Agent::turns).map(|turn| turn.usage.clone()).collect()
    }
}

/// The variables and the environment of an agent's program that is signed in as nobody.
fn unsigned(stage: &Stage) -> Result<(Variables, Environment), Failure> {
    let none = Variables::default();
    let variables = stage.credentials.hand_over(&stage.variables, &none, None, Source::Agent)?;
    let env = stage.environment(&variables, None, Source::Agent)?;
    Ok((variables, env))
}

pub(super) fn serve_models(job: &Job, stage: &mut Stage) -> Result<(), Failure> {
    for (index, model) in job.case.models.iter().enumerate() {
        let (variables, env) = unsigned(stage)?;
        let script = ServedScript {
            script: model.script.clone(),
            variables,
            env,
            scenario_folder: job.case.folder.clone(),
            folder: stage.folders.root.join("models").join(&model.name),
            evidence: stage.folders.evidence.join("models").join(&model.name),
        };
        stage.cast.models[index].serve(script).map_err(|failure| failure.at(&model.at))?;
    }
    Ok(())
}

/// Lets the served scripts use what has been captured.
pub(super) fn share_variables(stage: &Stage) -> Result<(), Failure> {
    for model in &stage.cast.models {
        model.set_variables(&unsigned(stage)?.0);
    }
    Ok(())
}

pub(super) async fn start_tap(
    job: &Job,
    stage: &mut Stage,
    deadline: &Deadline,
) -> Result<(), Failure> {
    if job.case.mcp.is_empty() {
        return Ok(());
    }
    doing("starting the MCP servers");
    let program = env::current_exe().map_err(cannot("find this program"))?;
    let setup = TapSetup {
        servers: job.case.mcp.iter().map(|it| server(it, stage)).collect::<Result<_, _>>()?,
        env: unsigned(stage)?.1,
        cwd: stage.folders.workspace.clone(),
        folder: stage.folders.root.join("mcp"),
        evidence: stage.folders.evidence.join("mcp"),
        port: stage.cast.desktop.as_ref().map(Desktop::port),
        outside: routes::to_servers(job, stage),
        bridge: vec![program.into(), MCP_BRIDGE.into()],
    };
    for folder in [&setup.folder, &setup.evidence] {
        fs::create_dir_all(folder).map_err(cannot("make the tap's folders"))?;
    }
    let tap = Tap::start(setup, &deadline.limit).await;
    stage.cast.tap = Some(tap.map_err(|failure| deadline.explain(failure))?);
    Ok(())
}

/// A server gets a token only if its own keys name one. Its calls to GitHub count as the agent's.
fn server(declared: &scenario::McpServer, stage: &Stage) -> Result<McpServer, Failure> {
    let hand_over =
        |named: &Variables| stage.credentials.hand_over(named, named, None, Source::Agent);
    let mut variables = stage.variables.clone();
    let mut named = Variables::default();
    let source = match &declared.source {
        scenario::McpSource::Command { command, env } => {
            for (name, value) in env {
                let value = value.render(&variables)?;
                variables.set(name, value.clone());
                named.set(name, value);
            }
            let env = hand_over(&named)?;
            let env = env.texts().map(|(name, text)| (name.into(), text.into_owned().into()));
            McpSource::Command { run: command.render(&variables)?, env: env.collect() }
        }
        scenario::McpSource::Url { url, headers } => {
            for (name, value) in headers {
                named.set(name, value.render(&variables)?);
            }
            let headers = hand_over(&named)?;
            let headers = headers.texts().map(|(name, text)| (name.to_owned(), text.into_owned()));
            McpSource::Url { url: url.render(&variables)?, headers: headers.collect() }
        }
    };
    Ok(McpServer { name: declared.name.clone(), source })
}

/// Finds a missing agent before any step runs.
pub(super) async fn start_agent(
    job: &Job,
    stage: &mut Stage,
    deadline: &Deadline,
) -> Result<(), Failure> {
    let (Some(agent), variables) = (&job.case.agent, &stage.variables) else {
        return Ok(());
    };
    doing(format!("checking the agent {}", agent.driver));
    fs::create_dir_all(&job.cache).map_err(cannot("make the agents' cache"))?;
    let max_turns = agent.max_turns.as_ref().map(|cap| cap.resolve(variables)).transpose()?;
    let max_tokens = agent.max_tokens.as_ref().map(|cap| cap.resolve(variables)).transpose()?;
    let setup = Setup {
        driver: agent.driver.clone(),
        model: agent.model.as_ref().map(|model| model.render(variables)).transpose()?,
        args: agent.args.iter().map(|arg| arg.render(variables)).collect::<Result<_, _>>()?,
        command: agent.command.as_ref().map(|command| command.render(variables)).transpose()?,
        env: unsigned(stage)?.1,
        caller_env: job.caller_env.clone().unwrap_or_default(),
        folder: stage.folders.root.join("agent"),
        cache: job.cache.clone(),
        tap: stage.cast.tap.clone(),
        source: model_source(job, stage, &agent.driver),
        caps: Caps {
            max_turns: max_turns.map(|cap| cap.get().into()),
            max_tokens: max_tokens.map(Into::into),
        },
    };
    let started = Agent::start(setup, &deadline.limit).await;
    stage.cast.agent = Some(started.map_err(|failure| deadline.explain(failure))?);
    Ok(())
}

fn model_source(job: &Job, stage: &Stage, driver: &str) -> ModelSource {
    let file = recording_file(&job.case.file, &job.case.row, driver);
    let outside = routes::gateway(job, stage);
    match (job.model, job.provider.clone()) {
        (ModelMode::Live, Some(provider)) => ModelSource::Live { provider, outside },
        (ModelMode::Record, Some(provider)) => {
            ModelSource::Record { provider, outside, file, secrets: stage.secrets(job) }
        }
        (ModelMode::Replay, _) => ModelSource::Replay { file },
        _ => ModelSource::Script,
    }
}
