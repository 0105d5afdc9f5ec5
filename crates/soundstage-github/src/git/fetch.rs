//! Clones and fetches. `git upload-pack` answers them, with the world unlocked.

use std::io::{self, Cursor, Read};
use std::pin::Pin;
use std::process::Stdio;
use std::task::{Context, Poll, ready};

use bytes::Bytes;
use http::StatusCode;
use http::request::Parts;
use http_body_util::{BodyExt, Limited};
use hyper::body::{Frame, Incoming};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWriteExt, Chain, ReadBuf};
use tokio::process::{Child, ChildStdout, Command};

use super::gate::{Admission, Refusal, Target, decoded, is_gzip};
use super::{packet, program};
use crate::net::body::Body;
use crate::state::State;

/// The most that a list of wanted and held commits may take, in bytes.
const MAX_REQUEST: usize = 32 << 20;

pub(super) fn advertise(
    state: &State,
    admission: &Admission,
    head: &Parts,
) -> Result<Body, Refusal> {
    if let Target::Repo(repo) = admission.target {
        state.world.lock().refresh_merge_refs(repo)?;
    }
    let mut preamble = Vec::new();
    packet::write(&mut preamble, "# service=git-upload-pack\n");
    preamble.extend(packet::FLUSH);
    stream(preamble, upload_pack(admission, head, &["--advertise-refs"])?)
}

pub(super) async fn upload(
    admission: &Admission,
    head: &Parts,
    body: Incoming,
) -> Result<Body, Refusal> {
    let sent =
        Limited::new(body, MAX_REQUEST).collect().await.map_err(Refusal::malformed)?.to_bytes();
    let mut request = Vec::new();
    decoded(&*sent, is_gzip(head))
        .take(MAX_REQUEST as u64)
        .read_to_end(&mut request)
        .map_err(Refusal::malformed)?;
    if request.len() == MAX_REQUEST {
        return Err(Refusal::new(StatusCode::PAYLOAD_TOO_LARGE, "The request is too large."));
    }
    let mut child = upload_pack(admission, head, &[])?;
    if let Some(mut input) = child.stdin.take() {
        // Git may answer before it has read everything, or stop reading at an error that it reports itself.
        tokio::spawn(async move { input.write_all(&request).await });
    }
    stream(Vec::new(), child)
}

fn upload_pack(admission: &Admission, head: &Parts, options: &[&str]) -> io::Result<Child> {
    let protocol = head.headers.get("git-protocol").and_then(|protocol| protocol.to_str().ok());
    Command::from(program::git(&admission.folder))
        .args(["-c", "uploadpack.allowFilter=true", "-c", "uploadpack.allowAnySHA1InWant=true"])
        // On loopback, making a pack smaller takes far longer than sending it.
        .args(["-c", "pack.window=0", "-c", "pack.compression=0"])
        .args(["upload-pack", "--strict", "--stateless-rpc"])
        .args(options)
        .arg(".")
        .envs(protocol.map(|protocol| ("GIT_PROTOCOL", protocol)))
        .stdout(Stdio::piped())
        .kill_on_drop(true)
        .spawn()
        .map_err(program::not_started)
}

fn stream(preamble: Vec<u8>, mut child: Child) -> Result<Body, Refusal> {
    let stdout = child.stdout.take().ok_or_else(|| io::Error::other("git has no output"))?;
    let source = AsyncReadExt::chain(Cursor::new(preamble), stdout);
    Ok(Output { source, buffer: vec![0; 64 << 10], _child: child }.boxed_unsync())
}

/// A program's output as a response body. Dropping it, as a lost connection does, ends the program.
struct Output {
    source: Chain<Cursor<Vec<u8>>, ChildStdout>,
    buffer: Vec<u8>,
    _child: Child,
}

impl hyper::body::Body for Output {
    type Data = Bytes;
    type Error = io::Error;

    fn poll_frame(
        self: Pin<&mut Self>,
        context: &mut Context<'_>,
    ) -> Poll<Option<io::Result<Frame<Bytes>>>> {
        let Output { source, buffer, .. } = self.get_mut();
        let mut buffer = ReadBuf::new(buffer);
        ready!(Pin::new(source).poll_read(context, &mut buffer))?;
        let read = buffer.filled();
        Poll::Ready((!read.is_empty()).then(|| Ok(Frame::data(Bytes::copy_from_slice(read)))))
    }
}
