//! One connection to a server, on any transport. It ends with the server's process or session.

use std::sync::Arc;

use serde_json::{Value, json};
use tokio::sync::mpsc;
use tokio_util::sync::{CancellationToken, DropGuard};

use super::audience::{Audience, Route};
use super::fault::Fault;
use super::legacy::Legacy;
use super::streamable::Streamable;
use super::switchboard::{Answer, Switchboard};
use crate::mcp::message::{self, CANCELLED, INITIALIZE, Shape};

#[derive(Debug)]
pub(super) enum Transport {
    /// Lines for a process's standard input.
    Stdio(mpsc::UnboundedSender<String>),
    Streamable(Streamable),
    Legacy(Legacy),
}

/// What a transport is built on.
#[derive(Debug, Clone)]
pub(super) struct Socket {
    pub board: Arc<Switchboard>,
    dropped: CancellationToken,
}

/// A connection that still lacks its transport.
pub(super) struct Opening {
    pub socket: Socket,
    asides: mpsc::UnboundedReceiver<Value>,
    tasks: DropGuard,
}

#[derive(Debug)]
pub(super) struct Connection {
    board: Arc<Switchboard>,
    transport: Arc<Transport>,
    _tasks: DropGuard,
}

/// Tells the server when nobody waits for a request any longer.
struct Interest<'a> {
    board: &'a Switchboard,
    number: u64,
    cancellable: bool,
}

impl Socket {
    /// Runs a task for no longer than the connection lives.
    pub(super) fn spawn(&self, task: impl Future<Output = ()> + Send + 'static) {
        tokio::spawn(self.dropped.clone().run_until_cancelled_owned(task));
    }
}

impl Opening {
    pub(super) fn new(audience: &Arc<Audience>) -> Self {
        let (sender, asides) = mpsc::unbounded_channel();
        let board = Arc::new(Switchboard::new(Arc::clone(audience), sender));
        let dropped = CancellationToken::new();
        Self { tasks: dropped.clone().drop_guard(), socket: Socket { board, dropped }, asides }
    }

    pub(super) fn over(self, transport: Transport) -> Arc<Connection> {
        let Self { socket, mut asides, tasks } = self;
        let transport = Arc::new(transport);
        let sender = Arc::clone(&transport);
        socket.spawn(async move {
            while let Some(aside) = asides.recv().await {
                // The next request finds out if the server has gone.
                drop(sender.send(&aside).await);
            }
        });
        Arc::new(Connection { board: socket.board, transport, _tasks: tasks })
    }
}

impl Transport {
    async fn send(&self, message: &Value) -> Result<(), Fault> {
        match self {
            Self::Stdio(input) => input
                .send(format!("{message}\n"))
                .map_err(|_| Fault::Unsent("has closed its standard input".to_owned())),
            Self::Streamable(streamable) => streamable.send(message).await,
            Self::Legacy(legacy) => legacy.send(message).await,
        }
    }
}

impl Connection {
    /// The response, under the request's own id. Dropping the future cancels the request.
    pub(super) async fn request(&self, mut request: Value, route: Option<Route>) -> Answer {
        let (number, answered) = self.board.enrol(&mut request, route)?;
        // Over HTTP, a stateless request is cancelled by hanging up.
        let hangs_up = message::stateless_revision(&request).is_some()
            && matches!(*self.transport, Transport::Streamable(_));
        let cancellable = !hangs_up && message::method(&request) != INITIALIZE;
        let mut interest = Interest { board: &self.board, number, cancellable };
        let answer = tokio::select! {
            biased;
            Ok(answer) = answered => answer,
            Err(fault) = self.transport.send(&request) => Err(fault),
            else => Err(Fault::Lost("was disconnected".to_owned())),
        };
        interest.cancellable = false;
        if let (Ok(response), Transport::Streamable(streamable)) = (&answer, &*self.transport) {
            streamable.learn(&request, response);
        }
        answer
    }

    /// Sends a notification, or a response to a request of the server's.
    pub(super) async fn send(&self, message: &Value) -> Result<(), Fault> {
        if message::shape(message) == Some(Shape::Response) && !self.board.claim(message) {
            return Ok(());
        }
        self.transport.send(message).await
    }

    pub(super) async fn close(&self) {
        self.board.close("was disconnected");
        if let Transport::Streamable(streamable) = &*self.transport {
            streamable.leave().await;
        }
    }
}

impl Drop for Interest<'_> {
    fn drop(&mut self) {
        if self.board.withdraw(self.number) && self.cancellable {
            self.board.aside(message::notification(CANCELLED, json!({"requestId": self.number})));
        }
    }
}
