//! Sends a page's output while the page still runs.

use std::io;
use std::pin::Pin;
use std::time::Duration;

use axum::body::Body;
use futures_util::{StreamExt, stream};
use mediator_pages::{Closed, Head, Output};
use mediator_runtime::Error;
use tokio::sync::mpsc;

use super::{Responder, Visit};
use crate::http::Outcome;

struct Chunk {
    /// Only the first has it.
    head: Option<Box<Head>>,
    bytes: Vec<u8>,
    is_last: bool,
}

/// A failure before the first chunk gets its status. A later one breaks the connection, so that what has been sent
/// cannot pass for complete.
pub(super) async fn respond(visit: Visit, responder: Responder) -> Outcome {
    let (sender, mut receiver) = mpsc::channel(2);
    let mut pipe = Pipe { sender, patience: visit.runtime.config().limits.slow_client, head: None };
    let mut running = Box::pin(async move {
        let outcome = visit.runtime.read_page(&visit.page, &visit.request(), &mut pipe).await;
        (outcome, pipe, visit.call.path)
    });
    // Most pages are one chunk, and need no task of their own.
    let first = tokio::select! {
        biased;
        (outcome, ..) = &mut running => {
            let answer = outcome?;
            // The chunks of a page that never had to wait are all still here.
            let mut body = Vec::new();
            while let Ok(chunk) = receiver.try_recv() {
                body.extend(chunk.bytes);
            }
            let body = if body.is_empty() { answer.body } else { [body, answer.body].concat() };
            return responder.respond(answer.head, body);
        }
        first = receiver.recv() => first.ok_or_else(|| Error::internal("a page gave no output"))?,
    };
    tokio::spawn(async move {
        match running.await {
            (Ok(answer), mut pipe, _) => drop(pipe.pass(answer.body, true).await),
            (Err(error), _, path) => tracing::warn!("the page `{path}` broke off: {error}"),
        }
    });
    responder.respond(*first.head.unwrap_or_default(), chunked(first.bytes, receiver))
}

fn chunked(first: Vec<u8>, mut receiver: mpsc::Receiver<Chunk>) -> Body {
    let mut is_complete = false;
    let rest = stream::poll_fn(move |context| {
        receiver.poll_recv(context).map(|chunk| match chunk {
            Some(chunk) => {
                is_complete = chunk.is_last;
                Some(Ok(chunk.bytes))
            }
            None if is_complete => None,
            None => Some(Err(io::Error::other("the page failed"))),
        })
    });
    Body::from_stream(stream::iter([Ok(first)]).chain(rest))
}

struct Pipe {
    sender: mpsc::Sender<Chunk>,
    /// A reader that stalls for longer loses the page, so that it cannot hold on to a connection of the source.
    patience: Duration,
    head: Option<Head>,
}

impl Pipe {
    async fn pass(&mut self, bytes: Vec<u8>, is_last: bool) -> Result<(), Closed> {
        let chunk = Chunk { head: self.head.take().map(Box::new), bytes, is_last };
        self.sender.send_timeout(chunk, self.patience).await.map_err(|_| Closed)
    }
}

impl Output for Pipe {
    fn settle(&mut self, head: Head) {
        self.head = Some(head);
    }

    fn send(&mut self, chunk: Vec<u8>) -> Pin<Box<dyn Future<Output = Result<(), Closed>> + Send + '_>> {
        Box::pin(self.pass(chunk, false))
    }
}
