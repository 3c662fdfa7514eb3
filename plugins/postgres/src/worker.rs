//! Each connection is a task that takes the host's calls from a channel.

use std::collections::VecDeque;
use std::sync::{Arc, LazyLock};

use mediator_plugin_sdk::nonblocking::{self, Call, Operation, Reply};
use mediator_plugin_sdk::{Error, Result};
use tokio::runtime::{Builder, Handle, Runtime};
use tokio::sync::mpsc::{self, UnboundedReceiver, UnboundedSender};

use crate::Postgres;
use crate::session::Session;
use crate::shared::Waiting;

/// A shared library has its own copy of tokio, which cannot see the host's runtime.
static OWN_RUNTIME: LazyLock<Runtime> = LazyLock::new(|| {
    let runtime = Builder::new_multi_thread().worker_threads(1).thread_name("postgres").enable_all().build();
    runtime.expect("the system has no room for a thread")
});

pub struct Connection {
    calls: UnboundedSender<Call>,
    /// These overtake the calls.
    stops: UnboundedSender<Stop>,
}

enum Stop {
    Cancel,
    Disconnect(Call),
}

impl Connection {
    pub(crate) fn spawn(source: Arc<Postgres>, shared: bool) -> Connection {
        let ((calls, call_receiver), (stops, stop_receiver)) = (mpsc::unbounded_channel(), mpsc::unbounded_channel());
        let runtime = Handle::try_current().unwrap_or_else(|_| OWN_RUNTIME.handle().clone());
        runtime.spawn(live(source, shared, call_receiver, stop_receiver));
        Connection { calls, stops }
    }
}

impl nonblocking::Connection for Connection {
    fn submit(&self, call: Call) {
        if matches!(call.operation(), Operation::Disconnect) {
            let _ = self.stops.send(Stop::Disconnect(call));
        } else if let Err(unsent) = self.calls.send(call) {
            unsent.0.finish(Err(Error { in_doubt: false, ..Error::lost("the server had closed the connection") }));
        }
    }

    fn cancel(&self) {
        let _ = self.stops.send(Stop::Cancel);
    }
}

async fn live(source: Arc<Postgres>, shared: bool, calls: UnboundedReceiver<Call>, mut stops: UnboundedReceiver<Stop>) {
    let mut session = None;
    // Dropping the work drops its calls, which tells the host that they are lost.
    let mut stop = tokio::select! {
        biased;
        stop = stops.recv() => stop,
        _ = work(&source, shared, &mut session, calls) => Some(Stop::Cancel),
    };
    if let Some(session) = session {
        session.close().await;
    }
    while let Some(Stop::Cancel) = stop {
        stop = stops.recv().await;
    }
    if let Some(Stop::Disconnect(call)) = stop {
        call.finish(Ok(Reply::Done));
    }
}

/// Ends when the connection is of no more use. The call that found out has been told why.
async fn work(
    source: &Arc<Postgres>,
    shared: bool,
    session: &mut Option<Session>,
    mut calls: UnboundedReceiver<Call>,
) -> Option<()> {
    let connect = calls.recv().await?;
    let opened = Box::pin(Session::open(source, shared)).await;
    connect.finish(opened.as_ref().map(|_| Reply::Done).map_err(Clone::clone));
    let session = session.insert(opened.ok()?);
    if shared { serve_together(session, calls).await.ok() } else { serve_in_turn(session, calls).await.ok() }
}

async fn serve_in_turn(session: &mut Session, mut calls: UnboundedReceiver<Call>) -> Result<()> {
    loop {
        let call = next_call(session, &mut calls).await?;
        let result = session.perform(call.operation()).await;
        let broken = result.as_ref().is_err_and(|error| error.broken);
        call.finish(result);
        if broken {
            return Ok(());
        }
    }
}

async fn serve_together(session: &mut Session, mut calls: UnboundedReceiver<Call>) -> Result<()> {
    let mut queue = VecDeque::new();
    loop {
        if queue.is_empty() {
            queue.push_back(Waiting::new(next_call(session, &mut calls).await?));
        }
        queue.extend(std::iter::from_fn(|| calls.try_recv().ok().map(Waiting::new)));
        session.serve_round(&mut queue).await?;
    }
}

/// Watches the socket meanwhile, so that a COMMIT on a connection that the server has closed is known to have
/// failed. Rows that wait there are left alone, which holds the server back.
async fn next_call(session: &mut Session, calls: &mut UnboundedReceiver<Call>) -> Result<Call> {
    let idle = session.unfetched.is_none();
    if idle {
        session.settle().await?;
    }
    tokio::select! {
        biased;
        call = calls.recv() => call.ok_or_else(|| Error::lost("the host has let go")),
        received = session.wire.receive(), if idle => received.and(Err(Error::lost("a stray message"))),
    }
}
