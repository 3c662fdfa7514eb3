//! Accepting connections, and letting them go at shutdown.

use std::io;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use axum::body::Body;
use hyper::Request;
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::watch;

use super::client::Peer;
use crate::browser::Bindings;

pub const SHUTDOWN_WAIT: Duration = Duration::from_secs(5);

/// Not `axum::serve`, which has no limit on how long a client may take over its headers.
pub async fn serve(
    listener: TcpListener,
    bindings: Arc<Bindings>,
    slow_client: Duration,
    stop: impl Future<Output = ()>,
) {
    let mut builder = http1::Builder::new();
    builder.timer(TokioTimer::new()).header_read_timeout(slow_client);
    let (stopping, mut stop) = (watch::Sender::new(()), pin!(stop));
    loop {
        let accepted = tokio::select! {
            accepted = listener.accept() => accepted,
            () = &mut stop => break,
        };
        match accepted {
            Ok((stream, peer)) => {
                let socket = Socket::new(stream, Peer(peer.ip()), slow_client);
                tokio::spawn(socket.serve(builder.clone(), bindings.clone(), stopping.subscribe()));
            }
            // Most likely out of file descriptors, which closing connections will free.
            Err(error) => {
                tracing::warn!("cannot accept a connection: {error}");
                tokio::time::sleep(Duration::from_millis(100)).await;
            }
        }
    }
    drop(listener);
    stopping.send_replace(());
    tokio::time::timeout(SHUTDOWN_WAIT, stopping.closed()).await.ok();
}

/// It ends with a reset if an answer is cut short, by a failure or by the shutdown. To a client or proxy that speaks
/// HTTP/1.0, which has no chunks, an orderly close would say that the answer is complete.
struct Socket {
    stream: TcpStream,
    peer: Peer,
    resets: bool,
}

impl Socket {
    fn new(stream: TcpStream, peer: Peer, slow_client: Duration) -> Self {
        stream.set_nodelay(true).ok();
        limit_stalls(&stream, slow_client);
        Self { stream, peer, resets: true }
    }

    /// The shutdown waits until every `stopping` is dropped.
    async fn serve(mut self, builder: http1::Builder, bindings: Arc<Bindings>, mut stopping: watch::Receiver<()>) {
        let peer = self.peer;
        let service = service_fn(move |mut request: Request<Incoming>| {
            request.extensions_mut().insert(peer);
            bindings.clone().answer(request.map(Body::new))
        });
        let mut connection = pin!(builder.serve_connection(TokioIo::new(&mut self.stream), service));
        let outcome = tokio::select! {
            outcome = &mut connection => outcome,
            _ = stopping.changed() => {
                connection.as_mut().graceful_shutdown();
                connection.await
            }
        };
        // To hyper, the user is whoever gives it a response's body.
        self.resets = outcome.is_err_and(|error| error.is_user());
    }
}

impl Drop for Socket {
    fn drop(&mut self) {
        if self.resets {
            self.stream.set_zero_linger().ok();
        }
    }
}

/// A client that stops reading would keep its connection, and the answer in memory, for ever.
#[cfg(target_os = "linux")]
fn limit_stalls(stream: &TcpStream, limit: Duration) {
    socket2::SockRef::from(stream).set_tcp_user_timeout(Some(limit)).ok();
}

#[cfg(not(target_os = "linux"))]
fn limit_stalls(_: &TcpStream, _: Duration) {}

/// Listens from the moment it is called.
#[cfg(unix)]
pub fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut interrupt, mut terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

#[cfg(windows)]
pub fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move { interrupt.recv().await.unwrap_or_default() })
}
