//! The way out of a network namespace: the proxy inside asks, and a process outside connects.

use std::io;
use std::path::Path;
use std::sync::Arc;

use soundstage_github::harness::{Dial, Stream};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader, copy_bidirectional};
use tokio::net::{TcpStream, UnixListener, UnixStream};
use tokio::task::JoinSet;

/// Takes lines of `PASSWORD PORT HOST`, answers with an empty line or an error, then relays. It ends when dropped.
pub(crate) fn serve(socket: &Path, password: &str) -> io::Result<JoinSet<()>> {
    let listener = UnixListener::bind(socket)?;
    let password = password.to_owned();
    let mut server = JoinSet::new();
    server.spawn(async move {
        let mut relays = JoinSet::new();
        while let Ok((stream, _)) = listener.accept().await {
            while relays.try_join_next().is_some() {}
            relays.spawn(relay(stream, password.clone()));
        }
    });
    Ok(server)
}

async fn relay(stream: UnixStream, password: String) -> io::Result<()> {
    let mut inside = BufReader::new(stream);
    let mut request = String::new();
    (&mut inside).take(1024).read_line(&mut request).await?;
    // The proxy has checked `network.allow`. The password keeps the rest of the case from going around it.
    let target = request.strip_prefix(&password).and_then(|target| target.trim().split_once(' '));
    let (port, host) = target.ok_or(io::ErrorKind::PermissionDenied)?;
    match TcpStream::connect((host, port.parse().map_err(io::Error::other)?)).await {
        Ok(mut outside) => {
            inside.write_all(b"\n").await?;
            copy_bidirectional(&mut inside, &mut outside).await.map(drop)
        }
        Err(error) => inside.write_all(format!("{error}\n").as_bytes()).await,
    }
}

/// Connects to outside hosts through the socket that [`serve`] listens on.
pub(crate) fn dial(socket: &Path, password: &str) -> Dial {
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
