//! Opens a socket, secures it, and lends it to tokio-postgres for signing in or cancelling.

use std::convert::Infallible;
use std::future::{Ready, ready};
use std::io;
use std::pin::Pin;
use std::task::{Context, Poll};

use bytes::BytesMut;
use mediator_plugin_sdk::Result;
use mediator_postgres_connect::Connector;
use postgres_protocol::message::frontend;
use socket2::{SockRef, TcpKeepalive};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, ReadBuf};
use tokio::net::TcpStream;
use tokio_postgres::config::{Host, SslMode, SslNegotiation};
use tokio_postgres::tls::{ChannelBinding, MakeTlsConnect, TlsConnect, TlsStream};
use tokio_postgres::{CancelToken, Config};

use crate::errors;

const DEFAULT_PORT: u16 = 5432;

pub(crate) trait Socket: AsyncRead + AsyncWrite + Unpin + Send {}
impl<T: AsyncRead + AsyncWrite + Unpin + Send> Socket for T {}

pub(crate) struct Address {
    /// What the certificate must name.
    host: Host,
    /// Where to connect instead, from `hostaddr`.
    ip: Option<String>,
    port: u16,
}

/// The servers to try, in order.
pub(crate) fn addresses(config: &Config) -> Vec<Address> {
    let (hosts, ips, ports) = (config.get_hosts(), config.get_hostaddrs(), config.get_ports());
    let address = |index: usize| {
        let ip = ips.get(index).map(ToString::to_string);
        let host = hosts.get(index).cloned().or_else(|| ip.clone().map(Host::Tcp))?;
        Some(Address { host, ip, port: ports.get(index).or(ports.first()).copied().unwrap_or(DEFAULT_PORT) })
    };
    (0..).map_while(address).collect()
}

/// A socket on which the server waits for the first query.
pub(crate) async fn sign_in(connector: &Connector, address: &Address) -> Result<(Box<dyn Socket>, CancelToken)> {
    let (mut socket, binding) = open(connector, address).await?;
    let mut config = connector.config().clone();
    // With these settings the driver goes straight to `AlreadyOpen`, and negotiates nothing itself.
    config.ssl_mode(SslMode::Require).ssl_negotiation(SslNegotiation::Direct);
    let (client, _) = config.connect_raw(&mut socket, AlreadyOpen(binding)).await.map_err(errors::sign_in)?;
    Ok((socket, client.cancel_token()))
}

/// Asks the server to cancel a statement. It never says whether it did.
pub(crate) async fn cancel(connector: &Connector, address: &Address, token: &CancelToken) {
    if let Ok((mut socket, binding)) = open(connector, address).await {
        let _ = token.cancel_query_raw(&mut socket, AlreadyOpen(binding)).await;
    }
}

async fn open(connector: &Connector, address: &Address) -> Result<(Box<dyn Socket>, ChannelBinding)> {
    let config = connector.config();
    let name = match &address.host {
        Host::Tcp(name) => name,
        #[cfg(unix)]
        Host::Unix(folder) => {
            let socket = tokio::net::UnixStream::connect(folder.join(format!(".s.PGSQL.{}", address.port))).await;
            return Ok((Box::new(socket.map_err(errors::unreachable)?), ChannelBinding::none()));
        }
    };
    let host = address.ip.as_ref().unwrap_or(name);
    let mut socket = open_tcp(config, host, address.port).await.map_err(errors::unreachable)?;
    if !agree_on_tls(config, &mut socket).await.map_err(errors::unreachable)? {
        return match config.get_ssl_mode() {
            SslMode::Require => Err(errors::tls("the server does not offer TLS")),
            _ => Ok((Box::new(socket), ChannelBinding::none())),
        };
    }
    let tls = MakeTlsConnect::<TcpStream>::make_tls_connect(&mut connector.tls(), name).map_err(errors::tls)?;
    let socket = tls.connect(socket).await.map_err(errors::tls)?;
    let binding = socket.channel_binding();
    Ok((Box::new(socket), binding))
}

async fn open_tcp(config: &Config, host: &str, port: u16) -> io::Result<TcpStream> {
    let socket = TcpStream::connect((host, port)).await?;
    socket.set_nodelay(true)?;
    if config.get_keepalives() {
        SockRef::from(&socket).set_tcp_keepalive(&TcpKeepalive::new().with_time(config.get_keepalives_idle()))?;
    }
    Ok(socket)
}

async fn agree_on_tls(config: &Config, socket: &mut TcpStream) -> io::Result<bool> {
    match (config.get_ssl_mode(), config.get_ssl_negotiation()) {
        (SslMode::Disable, _) => Ok(false),
        (_, SslNegotiation::Direct) => Ok(true),
        _ => {
            let mut request = BytesMut::new();
            frontend::ssl_request(&mut request);
            socket.write_all(&request).await?;
            Ok(socket.read_u8().await? == b'S')
        }
    }
}

/// Stands in for the driver's TLS step, and gives it what SCRAM needs to know of ours.
struct AlreadyOpen(ChannelBinding);

impl<S: Socket> TlsConnect<S> for AlreadyOpen {
    type Stream = Lent<S>;
    type Error = Infallible;
    type Future = Ready<std::result::Result<Lent<S>, Infallible>>;

    fn connect(self, socket: S) -> Self::Future {
        ready(Ok(Lent { socket, binding: Some(self.0).into() }))
    }
}

struct Lent<S> {
    socket: S,
    /// It cannot be cloned, and the driver asks once.
    binding: std::cell::Cell<Option<ChannelBinding>>,
}

impl<S: Socket> TlsStream for Lent<S> {
    fn channel_binding(&self) -> ChannelBinding {
        self.binding.take().unwrap_or_else(ChannelBinding::none)
    }
}

impl<S: Socket> AsyncRead for Lent<S> {
    fn poll_read(mut self: Pin<&mut Self>, cx: &mut Context<'_>, buffer: &mut ReadBuf<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.socket).poll_read(cx, buffer)
    }
}

impl<S: Socket> AsyncWrite for Lent<S> {
    fn poll_write(mut self: Pin<&mut Self>, cx: &mut Context<'_>, bytes: &[u8]) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.socket).poll_write(cx, bytes)
    }

    fn poll_flush(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.socket).poll_flush(cx)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.socket).poll_shutdown(cx)
    }
}
