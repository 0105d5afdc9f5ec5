//! The routes through which our stand-in actions keep artifacts and caches.
//!
//! Like GitHub's own service for runners, they are no part of the API: they are not recorded, disturbed or metered.

use std::io::{self, Cursor, Read, Write};
use std::sync::Arc;

use bytes::{Buf, Bytes};
use http::request::Parts;
use http::{Method, Response};
use soundstage_world::{Actor, ArtifactId, Error, NewArtifact, Result};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use crate::api::{ApiError, Query, Reply};
use crate::json::{Json, object};
use crate::net::body::{Body, whole};
use crate::state::State;
use crate::urls;

pub(crate) const PREFIX: &str = "/_runner/";

pub(crate) async fn serve(
    state: &Arc<State>,
    actor: Actor,
    head: Parts,
    body: Result<Bytes, ApiError>,
) -> Response<Body> {
    let state = Arc::clone(state);
    let work = move || Ok(answer(&state, &actor, &head, body?)?);
    let done = tokio::task::spawn_blocking(work).await;
    let answer = done.unwrap_or_else(|error| Err(ApiError::new(500, error.to_string())));
    answer.unwrap_or_else(|error| error.into_reply(None)).0.map(whole)
}

fn answer(state: &State, actor: &Actor, head: &Parts, body: Bytes) -> Result<Reply> {
    let query = Query::parse(head.uri.query().unwrap_or_default());
    let text = |name| query.get(name).unwrap_or_default();
    match (&head.method, head.uri.path().trim_start_matches(PREFIX)) {
        (&Method::GET, "artifacts") => {
            let world = state.world.lock();
            let all = world.own_artifacts(actor)?.into_iter();
            Ok(Reply::ok(Json::array(all.map(|it| object! { "id": it.id, "name": it.name }))))
        }
        (&Method::GET, "artifact") => {
            let id = ArtifactId(query.number("id").ok_or(Error::NotFound)?);
            let file = state.world.lock().download_artifact(actor, id)?;
            Ok(Reply(Response::new(unzipped(std::fs::File::open(file)?)?.into())))
        }
        (&Method::POST, "artifacts") => {
            let zip = zipped(body, query.number("level").unwrap_or(6).min(9).cast_signed())?;
            let days = query.number("days").unwrap_or(0).try_into().unwrap_or(u16::MAX);
            let overwrites = text("overwrite") == "true";
            let mut world = state.world.lock();
            let new = NewArtifact { name: text("name"), zip: &zip, days, overwrites };
            let id = world.upload_artifact(actor, new)?;
            Ok(Reply::ok(object! { "id": id, "digest": world[id].digest }))
        }
        (&Method::GET, "cache") => {
            let keys: Vec<_> = text("keys").split('\n').collect();
            let mut world = state.world.lock();
            let Some((cache, file)) = world.restore_cache(actor, &keys, text("version"))? else {
                return Ok(Reply::no_content());
            };
            let key = urls::segment(&cache.key).to_string();
            drop(world);
            let bytes = if text("lookup") == "true" { Vec::new() } else { std::fs::read(file)? };
            Ok(Reply(Response::new(bytes.into())).with_header("x-cache-key", &key))
        }
        (&Method::POST, "cache") => {
            state.world.lock().save_cache(actor, text("key"), text("version"), &body)?;
            Ok(Reply::no_content())
        }
        _ => Err(Error::NotFound),
    }
}

/// Files travel as a name and then a content, each after its length in four bytes, so that no action needs a zip library.
fn zipped(mut files: Bytes, level: i64) -> Result<Vec<u8>> {
    let options = match level {
        0 => SimpleFileOptions::default().compression_method(CompressionMethod::Stored),
        _ => SimpleFileOptions::default().compression_level(Some(level)),
    };
    let bad =
        |why: &dyn std::fmt::Display| Error::BadRequest(format!("The files cannot be read: {why}"));
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    while !files.is_empty() {
        let (name, content) =
            part(&mut files).zip(part(&mut files)).ok_or_else(|| bad(&"they are cut short"))?;
        let name = String::from_utf8_lossy(&name);
        if name.split('/').any(|it| matches!(it, "" | "." | "..")) {
            return Err(bad(&format!("{name} is no path inside an artifact")));
        }
        zip.start_file(name, options).map_err(|error| bad(&error))?;
        zip.write_all(&content)?;
    }
    Ok(zip.finish().map_err(io::Error::from)?.into_inner())
}

fn part(bytes: &mut Bytes) -> Option<Bytes> {
    let length = bytes.try_get_u32().ok()? as usize;
    (length <= bytes.len()).then(|| bytes.split_to(length))
}

fn unzipped(file: std::fs::File) -> io::Result<Vec<u8>> {
    let (mut zip, mut files) = (ZipArchive::new(io::BufReader::new(file))?, Vec::new());
    for index in 0..zip.len() {
        let (mut entry, mut content) = (zip.by_index(index)?, Vec::new());
        entry.read_to_end(&mut content)?;
        for part in [entry.name_raw(), &content] {
            files.extend(u32::try_from(part.len()).map_err(io::Error::other)?.to_be_bytes());
            files.extend_from_slice(part);
        }
    }
    Ok(files)
}
