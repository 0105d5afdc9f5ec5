//! Accepts connections and speaks HTTP/1.1 on them.

use std::io;
use std::net::SocketAddr;
use std::pin::Pin;
use std::sync::Arc;
use std::time::Duration;

use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use tokio::net::TcpListener;

use super::outside::Stream;
use super::proxy;
use crate::faults;
use crate::state::State;

/// How a connection reached the server.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Door {
    pub(crate) tls: bool,
    /// The listener's address.
    pub(crate) address: SocketAddr,
}

/// Serves `listener` on the current runtime, for as long as that runs.
pub(crate) fn spawn(
    state: Arc<State>,
    listener: std::net::TcpListener,
    tls: bool,
) -> io::Result<()> {
    let runtime = tokio::runtime::Handle::try_current().map_err(io::Error::other)?;
    state.outbox.send_on(&runtime);
    let door = Door { tls, address: listener.local_addr()? };
    listener.set_nonblocking(true)?;
    let listener = TcpListener::from_std(listener)?;
    runtime.spawn(async move {
        loop {
            match listener.accept().await {
                Ok((stream, _)) => {
                    // Without it, a response in two segments waits 40 ms for a delayed acknowledgement.
                    let _ = stream.set_nodelay(true);
                    tokio::spawn(serve(state.clone(), Box::new(stream), door));
                }
                // Most likely out of descriptors, which mends itself as connections close.
                Err(_) => tokio::time::sleep(Duration::from_millis(50)).await,
            }
        }
    });
    Ok(())
}

/// Serves one connection until it closes. The future is boxed because a tunnel is served by this function too.
pub(super) fn serve(
    state: Arc<State>,
    mut stream: Box<dyn Stream>,
    door: Door,
) -> Pin<Box<dyn Future<Output = io::Result<()>> + Send>> {
    Box::pin(async move {
        if door.tls {
            stream = Box::new(state.tls.acceptor()?.accept(stream).await?);
        }
        let service = service_fn(move |request| {
            let state = state.clone();
            async move {
                let response = proxy::receive(state, request, door).await;
                // On an error, hyper closes the connection without a word.
                if faults::is_dropped(&response) {
                    return Err(io::Error::from(io::ErrorKind::ConnectionAborted));
                }
                Ok(response)
            }
        });
        let connection = http1::Builder::new().serve_connection(TokioIo::new(stream), service);
        connection.with_upgrades().await.map_err(io::Error::other)
    })
}
