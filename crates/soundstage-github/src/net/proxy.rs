//! The HTTP proxy. It keeps requests for GitHub's hosts, and forwards others only to allowed hosts.

use std::io;
use std::sync::Arc;

use http::header::{CONNECTION, HOST, PROXY_AUTHORIZATION};
use http::uri::{Authority, Scheme};
use http::{HeaderValue, Method, Request, Response, StatusCode, Uri};
use http_body_util::BodyExt;
use hyper::body::Incoming;
use hyper_util::rt::TokioIo;

use super::body::{Body, text, whole};
use super::hosts::Site;
use super::listen::{self, Door};
use super::outside::{Stream, Unreachable};
use crate::dispatch;
use crate::state::State;

/// Answers any request that arrives, whether its sender takes the server for a proxy or for GitHub.
pub(super) async fn receive(
    state: Arc<State>,
    request: Request<Incoming>,
    door: Door,
) -> Response<Body> {
    let Some(target) = request.uri().authority().cloned() else {
        return dispatch::answer(state, request, door).await;
    };
    let tunnel = request.method() == Method::CONNECT;
    let secure = tunnel || request.uri().scheme() == Some(&Scheme::HTTPS);
    let port = target.port_u16().unwrap_or(if secure { 443 } else { 80 });

    if Site::of(target.host()) != Site::Local || is_own_address(&target, door) {
        if !tunnel {
            return dispatch::answer(state, request, Door { tls: secure, ..door }).await;
        }
        let door = Door { tls: port == 443, ..door };
        return open_tunnel(request, move |client| listen::serve(state, client, door));
    }
    if secure && !tunnel {
        return text(StatusCode::BAD_REQUEST, "soundstage: reach an https URL through CONNECT\n");
    }
    match state.outside.connect(target.host(), port).await {
        Ok(mut server) if tunnel => open_tunnel(request, |mut client| async move {
            tokio::io::copy_bidirectional(&mut client, &mut server).await.map(drop)
        }),
        Ok(server) => forward(request, &target, server)
            .await
            .unwrap_or_else(|error| bad_gateway(&target, &error)),
        Err(Unreachable::Failed(error)) => bad_gateway(&target, &error),
        Err(Unreachable::NotAllowed) => {
            let host = target.host();
            text(
                StatusCode::FORBIDDEN,
                format!("soundstage: {host} is not allowed; list it under `network.allow`\n"),
            )
        }
    }
}

/// A client that ignores `NO_PROXY` asks the proxy for the proxy's own address.
fn is_own_address(target: &Authority, door: Door) -> bool {
    target.port_u16() == Some(door.address.port())
        && (target.host() == "localhost" || target.as_str() == door.address.to_string())
}

fn open_tunnel<F>(
    request: Request<Incoming>,
    use_tunnel: impl FnOnce(Box<dyn Stream>) -> F + Send + 'static,
) -> Response<Body>
where
    F: Future<Output = io::Result<()>> + Send,
{
    tokio::spawn(async move {
        let client = hyper::upgrade::on(request).await.map_err(io::Error::other)?;
        use_tunnel(Box::new(TokioIo::new(client))).await
    });
    Response::new(whole(""))
}

async fn forward(
    mut request: Request<Incoming>,
    target: &Authority,
    server: Box<dyn Stream>,
) -> io::Result<Response<Body>> {
    let (mut sender, connection) = hyper::client::conn::http1::handshake(TokioIo::new(server))
        .await
        .map_err(io::Error::other)?;
    tokio::spawn(connection);

    *request.uri_mut() = request.uri().path_and_query().cloned().map(Uri::from).unwrap_or_default();
    let headers = request.headers_mut();
    headers.remove(PROXY_AUTHORIZATION);
    headers.remove("proxy-connection");
    headers.remove(CONNECTION);
    let host = target.as_str().rsplit('@').next().unwrap_or_default();
    headers.insert(HOST, HeaderValue::from_str(host).map_err(io::Error::other)?);

    let response = sender.send_request(request).await.map_err(io::Error::other)?;
    Ok(response.map(|body| body.map_err(io::Error::other).boxed_unsync()))
}

fn bad_gateway(target: &Authority, error: &io::Error) -> Response<Body> {
    text(
        StatusCode::BAD_GATEWAY,
        format!("soundstage: could not reach {}: {error}\n", target.host()),
    )
}
