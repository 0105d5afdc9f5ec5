//! The command line, and the two transports.

use std::error::Error;
use std::net::SocketAddr;
use std::path::Path;
use std::process::ExitCode;
use std::sync::Arc;
use std::{env, fs};

use hyper::server::conn::http1;
use hyper_util::rt::TokioIo;
use hyper_util::service::TowerToHyperService;
use rmcp::ServiceExt;
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService, stdio};
use tokio::net::TcpListener;

use crate::memory::Memory;
use crate::tools::Chat;

const USAGE: &str = "usage: chat-rooms FOLDER [ADDRESS]
Keeps its data in FOLDER. Speaks streamable HTTP on an ADDRESS such as 127.0.0.1:8000, or else stdio.";

/// Reads the command line and serves, with the memory that `open` makes of the data folder.
pub fn run<M: Memory>(open: impl FnOnce(&Path) -> Result<M, String>) -> ExitCode {
    let mut arguments = env::args_os().skip(1);
    let folder = arguments.next().filter(|folder| !folder.to_string_lossy().starts_with('-'));
    let address = arguments.next().map(|address| address.to_string_lossy().parse()).transpose();
    let (Some(folder), Ok(address), None) = (folder, address, arguments.next()) else {
        eprintln!("{USAGE}");
        return ExitCode::from(2);
    };
    match serve(Path::new(&folder), address, open) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("chat-rooms: {error}");
            ExitCode::FAILURE
        }
    }
}

#[tokio::main(flavor = "current_thread")]
async fn serve<M: Memory>(
    folder: &Path,
    address: Option<SocketAddr>,
    open: impl FnOnce(&Path) -> Result<M, String>,
) -> Result<(), Box<dyn Error>> {
    fs::create_dir_all(folder)
        .map_err(|error| format!("cannot create {}: {error}", folder.display()))?;
    let chat = Chat::open(folder, open(folder)?)?;
    match address {
        Some(address) => serve_http(chat, address).await,
        None => Ok(chat.serve(stdio()).await?.waiting().await.map(drop)?),
    }
}

async fn serve_http(chat: Chat, address: SocketAddr) -> Result<(), Box<dyn Error>> {
    let listener = TcpListener::bind(address).await;
    let listener = listener.map_err(|error| format!("cannot listen on {address}: {error}"))?;
    let sessions = Arc::new(LocalSessionManager::default());
    let config = StreamableHttpServerConfig::default();
    let service = StreamableHttpService::new(move || Ok(chat.clone()), sessions, config);
    eprintln!("listening on http://{}/mcp", listener.local_addr()?);
    loop {
        let (stream, _) = listener.accept().await?;
        stream.set_nodelay(true)?;
        let service = TowerToHyperService::new(service.clone());
        tokio::spawn(http1::Builder::new().serve_connection(TokioIo::new(stream), service));
    }
}
