//! A response body of server-sent events, one for each message.

use std::convert::Infallible;
use std::pin::Pin;
use std::task::{Context, Poll};
use std::time::Duration;

use bytes::Bytes;
use hyper::body::{Body, Frame};
use serde_json::Value;
use tokio::sync::{mpsc, oneshot};
use tokio::time::{Instant, Interval, interval_at};

/// Clients give up on a stream that stays quiet, as during a long call.
const HEARTBEAT: Duration = Duration::from_secs(10);

/// It ends when the last sender has gone.
pub(super) struct EventStream {
    opening: Option<Bytes>,
    messages: mpsc::Receiver<Value>,
    heartbeat: Interval,
    _reading: Option<oneshot::Sender<()>>,
}

impl EventStream {
    pub(super) fn new(messages: mpsc::Receiver<Value>) -> Self {
        let heartbeat = interval_at(Instant::now() + HEARTBEAT, HEARTBEAT);
        Self { opening: None, messages, heartbeat, _reading: None }
    }

    /// The legacy transport's stream, which first says where to post. The receiver wakes at its end.
    pub(super) fn legacy(
        messages: mpsc::Receiver<Value>,
        endpoint: &str,
    ) -> (Self, oneshot::Receiver<()>) {
        let opening = Some(format!("event: endpoint\ndata: {endpoint}\n\n").into());
        let (reading, dropped) = oneshot::channel();
        (Self { opening, _reading: Some(reading), ..Self::new(messages) }, dropped)
    }
}

impl Body for EventStream {
    type Data = Bytes;
    type Error = Infallible;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, Infallible>>> {
        let event = |message| format!("event: message\ndata: {message}\n\n").into();
        let next = match self.opening.take() {
            Some(opening) => Poll::Ready(Some(opening)),
            None => match self.messages.poll_recv(context) {
                Poll::Ready(message) => Poll::Ready(message.map(event)),
                Poll::Pending => self.heartbeat.poll_tick(context).map(|_| Some(":\n\n".into())),
            },
        };
        next.map(|bytes| bytes.map(|bytes| Ok(Frame::data(bytes))))
    }
}
