//! `file`: a file of the working folder, or of a repository on GitHub.

use soundstage_core::failure::Failure;
use soundstage_scenario::File;

use super::action::{Context, read_output};
use crate::worker::judge::Output;
use crate::worker::stage::Stage;

pub(super) async fn perform(
    file: &File,
    stage: &Stage,
    context: &Context<'_>,
) -> Result<Output, Failure> {
    let Context { step, scope, variables, .. } = *context;
    let path = file.path.render(variables)?;
    let (text, place) = match &file.reference {
        Some(reference) => {
            let repo = file
                .repo
                .as_ref()
                .map(|repo| repo.render(variables))
                .transpose()?
                .or_else(|| stage.repo.clone());
            let repo =
                repo.ok_or_else(|| Failure::setup("`ref` needs `repo`, as there is no workspace"))?;
            let name = reference.render(variables)?;
            let reading =
                stage.github.read_file(&scope.actor, &repo, &name, path.trim_start_matches("./"));
            let bytes =
                context.deadline.bound(reading, "waiting for GitHub").await??.map_err(|error| {
                    Failure::assertion(format!(
                        "expected to read {path} at `{name}` in {repo}: {error}"
                    ))
                    .at(&reference.at)
                })?;
            (
                bytes.map(|bytes| String::from_utf8_lossy(&bytes).into_owned()),
                format!("at `{name}` in {repo}"),
            )
        }
        None => (read_local(&path, context)?, "in the working folder".to_owned()),
    };
    let setting = step.expect.exists.as_ref();
    let wanted = setting.map(|exists| exists.resolve(variables)).transpose()?.unwrap_or(true);
    let at = setting.map_or(&step.at, |exists| &exists.text.at);
    match text {
        Some(text) if wanted => {
            context.save("file.txt", &text)?;
            Ok(Output::new("the file", text))
        }
        Some(text) => Err(Failure::assertion(format!("expected no {path} {place}, but it exists"))
            .at(at)
            .seen(&text)),
        None if wanted => {
            Err(Failure::assertion(format!("expected {path} {place}, but it does not exist"))
                .at(at))
        }
        None => Ok(Output::new("the file", String::new())),
    }
}

/// A folder exists, but has no text to judge.
fn read_local(name: &str, context: &Context<'_>) -> Result<Option<String>, Failure> {
    let cwd = &context.scope.cwd;
    let path = cwd.join(name);
    if !cwd.is_dir() {
        Err(Failure::assertion(format!(
            "expected to look in {}, but there is no such folder",
            cwd.display()
        )))
    } else if !path.exists() {
        Ok(None)
    } else if !context.judges_output() {
        Ok(Some(String::new()))
    } else if path.is_file() {
        read_output(&path, name).map(Some)
    } else {
        Err(Failure::assertion(format!(
            "expected {name} to be a file, but it is a folder or a device"
        )))
    }
}
