//! The worker's end of the parent's way out of the network namespace.

use std::io;
use std::path::Path;
use std::sync::Arc;

use soundstage_github::harness::{Dial, Stream};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::UnixStream;

/// Connects to outside hosts through the parent's socket.
pub(super) fn dial(socket: &Path, password: &str) -> Dial {
    let (socket, password) = (socket.to_owned(), password.to_owned());
    Arc::new(move |host, port| {
        let (socket, request) = (socket.clone(), format!("{password} {port} {host}\n"));
        Box::pin(async move {
            let mut stream = BufReader::new(UnixStream::connect(socket).await?);
            stream.write_all(request.as_bytes()).await?;
            let mut answer = String::new();
            stream.read_line(&mut answer).await?;
            if answer != "\n" {
                return Err(io::Error::other(answer.trim()));
            }
            Ok(Box::new(stream) as Box<dyn Stream>)
        })
    })
}
