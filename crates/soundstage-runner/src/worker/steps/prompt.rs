//! `prompt`: one turn of the agent.

use std::fs;

use soundstage_agents::{Tap, Turn};
use soundstage_core::audit::Source;
use soundstage_core::failure::Failure;
use soundstage_core::matchers::Matcher;
use soundstage_core::position::Position;
use soundstage_core::template::Template;
use soundstage_core::text::decode;
use soundstage_core::variables::Variables;
use soundstage_scenario::{Prompt, PromptText};

use super::action::Context;
use crate::worker::judge::Output;
use crate::worker::stage::{Stage, cannot};

/// The evidence that holds the prompt.
pub(crate) const PROMPT_FILE: &str = "prompt.txt";

pub(super) async fn perform(
    prompt: &Prompt,
    stage: &mut Stage,
    context: &Context<'_>,
) -> Result<Output, Failure> {
    let Context { scope, variables, deadline, evidence, .. } = *context;
    let text = text(&prompt.text, stage, variables)?;
    context.save(PROMPT_FILE, &text)?;
    let session = prompt.session.as_ref().map(|session| session.render(variables)).transpose()?;
    let handed =
        stage.credentials.hand_over(variables, &scope.locals, Some(&scope.actor), Source::Agent)?;
    let env = stage.environment(&handed, Some(&scope.actor), Source::Agent)?;
    let needs_until = stage.cast.agent()?.info().needs_until;
    let mark = stage.cast.tap.as_ref().map_or(0, Tap::mark);
    let turn = Turn {
        prompt: &text,
        session: session.as_deref().unwrap_or("main"),
        script: &prompt.script,
        until: prompt.until.as_ref().filter(|_| needs_until),
        variables: &handed,
        env: &env,
        cwd: &scope.cwd,
        scenario_folder: &stage.scenario_folder,
        evidence,
    };
    let reply = stage.cast.agent()?.turn(turn, &deadline.limit).await;
    let reply = reply.map_err(|failure| deadline.explain(failure))?;
    context.check_exit(
        reply.exit,
        &format!("the agent exited with code {}", reply.exit),
        || reply.stderr.clone(),
    )?;
    if let Some(until) = prompt.until.clone().filter(|_| !needs_until) {
        let calls = serde_json::json!(stage.cast.tap()?.calls(mark)).to_string();
        let check = move || Matcher::Jq(until).check("the turn's MCP calls", &calls, &handed);
        let checked =
            deadline.bound(tokio::task::spawn_blocking(check), "checking `until`").await?;
        checked.map_err(cannot("check `until`"))??;
    }
    Ok(Output { subject: "the agent's message", text: reply.message, stderr: reply.stderr })
}

fn text(source: &PromptText, stage: &Stage, variables: &Variables) -> Result<String, Failure> {
    let name = match source {
        PromptText::Inline(text) => return Ok(text.render(variables)?),
        PromptText::File(name) => name,
    };
    let file = stage.scenario_folder.join(name.render(variables)?);
    let bytes = fs::read(&file).map_err(|error| {
        Failure::setup(format!("cannot read {}: {error}", file.display())).at(&name.at)
    })?;
    let rendered =
        Template::parse(&decode(&file, &bytes)?).and_then(|template| template.render(variables));
    Ok(rendered.map_err(|problem| problem.at(&Position::new(file, 1)))?)
}
