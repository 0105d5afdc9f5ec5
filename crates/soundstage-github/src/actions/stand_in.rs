//! Runs the seed's command in place of a workflow's jobs.

use std::collections::BTreeMap;

use soundstage_core::variables::as_text;
use soundstage_process::Command;
use soundstage_world::{Conclusion, JobOrder, StandInSeed};

use super::job::{Ending, Place, Played, Taken, Trouble};
use super::log::Log;
use crate::harness::identity;

/// Puts the clone on the run's commit, as `actions/checkout` would, and then runs `$1`.
const PRELUDE: &str = r#"case $GITHUB_REF in
  refs/heads/*) git checkout -q -B "$GITHUB_REF_NAME" "$GITHUB_SHA" ;;
  *) git checkout -q --detach "$GITHUB_SHA" ;;
esac
exec bash --noprofile --norc -eu -o pipefail -c -- "$1" bash"#;

pub(super) async fn play(
    job: &Taken,
    order: &JobOrder,
    stand_in: &StandInSeed,
    mut place: Place,
    log: &mut Log,
) -> Result<Played, Trouble> {
    let workspace = place.folder.join("workspace");
    let (now, bot) = {
        let world = job.state.world.lock();
        world.clone_into(job.repo, &workspace)?;
        let bot = &world[world.authenticate(&order.token)?.account];
        (world.now(), identity(&place.folder, &bot.login, &bot.email(), &order.token)?)
    };
    let inputs = order.github["event"]["inputs"].as_object().into_iter().flatten();
    let inputs = inputs.map(|(name, value)| {
        (format!("INPUT_{}", name.to_uppercase().replace('-', "_")), as_text(value).into_owned())
    });
    for (name, value) in
        order.variables.clone().into_iter().chain(order.secrets.clone()).chain(inputs).chain(bot)
    {
        place.set(&name, value);
    }
    for name in ["GITHUB_ENV", "GITHUB_OUTPUT", "GITHUB_PATH", "GITHUB_STEP_SUMMARY"] {
        place.set(name, place.write(name, "")?);
    }
    place.set("CI", "true");
    place.set("GITHUB_ACTIONS", "true");
    place.set("GITHUB_EVENT_PATH", place.folder.join("event.json"));
    place.set("GITHUB_WORKSPACE", &workspace);
    place.set("RUNNER_TEMP", place.get("TMPDIR").to_owned());
    place.set("STAND_IN_DIR", std::path::absolute(stand_in.folder.join("."))?);

    let text = stand_in.run.trim_start();
    let is_beside_the_seed = text.starts_with("./") || text.starts_with("../");
    let script =
        if is_beside_the_seed { format!("\"$STAND_IN_DIR\"/{text}") } else { text.to_owned() };
    let output = place.folder.join("output.txt");
    let command = Command {
        program: "bash".into(),
        args: ["--noprofile", "--norc", "-ec", PRELUDE, "bash", &script].map(Into::into).into(),
        env: place.env,
        cwd: workspace,
        stdout: output.clone(),
        stderr: output.clone(),
    };
    log.end(0, Conclusion::Success, now);
    let step = log.begin(&format!("Run {}", text.lines().next().unwrap_or_default()), now);
    log.attach(step, output);
    job.report(log);

    let ending = job.watch(order, &command, || Ok(true)).await?;
    if let Some(played) = ending.cut_short(log) {
        return Ok(played);
    }
    let conclusion = match ending {
        Ending::Exited(exit) if !exit.success() => {
            log.fail(&format!("Process completed with exit code {}.", exit.code()));
            Conclusion::Failure
        }
        _ => Conclusion::Success,
    };
    Ok((conclusion, BTreeMap::new()))
}
