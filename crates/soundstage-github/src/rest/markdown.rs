//! Rendering Markdown.

use serde::Deserialize;
use soundstage_world::{Prose, World};

use crate::api::{Answer, ApiError, Call, Media, Reply, Route, route};

pub(super) const ROUTES: &[Route] =
    &[route("markdown/render", render), route("markdown/render-raw", render_raw)];

const LARGEST: usize = 400 * 1024;

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Mode {
    Markdown,
    Gfm,
}

fn render(world: &mut World, call: &Call) -> Answer {
    let context = call.body.optional::<&str>("context")?.and_then(|name| name.split_once('/'));
    let repo = context.and_then(|(owner, name)| world.repo(call.actor, owner, name).ok());
    let prose = match call.body.optional("mode")? {
        Some(Mode::Gfm) => Prose::Comment(repo.map(|repo| repo.id)),
        Some(Mode::Markdown) | None => Prose::Document,
    };
    page(world, call, call.body.required("text")?, prose)
}

fn render_raw(world: &mut World, call: &Call) -> Answer {
    page(world, call, &String::from_utf8_lossy(&call.body.bytes), Prose::Document)
}

fn page(world: &World, call: &Call, markdown: &str, prose: Prose) -> Answer {
    if markdown.len() > LARGEST {
        return Err(ApiError::new(
            403,
            "This API renders Markdown text up to 400 KB in size. The requested text is too large to render via the API.",
        ));
    }
    let html = world.markdown_html(call.actor, markdown, prose);
    Ok(Reply::media(Media::Html, html).with_header("content-type", "text/html;charset=utf-8"))
}
