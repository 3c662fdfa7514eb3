//! What a request says of the way it came, which may be through proxies.

use std::net::{IpAddr, Ipv6Addr, SocketAddr};
use std::sync::Arc;

use axum::extract::FromRequestParts;
use axum::http::header::HOST;
use axum::http::request::Parts;
use axum::http::{Extensions, HeaderMap};
use mediator_app::Config;
use mediator_runtime::{Error, Runtime};

use super::Problem;

/// The other end of a request's connection.
#[derive(Clone, Copy)]
pub struct Peer(pub IpAddr);

/// Whom to count a request against. For IPv6 it is the /64, all of which one machine can use.
pub struct ClientAddress(pub IpAddr);

impl ClientAddress {
    pub fn of(config: &Config, headers: &HeaderMap, extensions: &Extensions) -> Result<Self, Problem> {
        let Peer(peer) = extensions.get().ok_or_else(|| Error::internal("a request has no peer"))?;
        Ok(Self(match behind_proxies(*peer, headers, |address| config.server.is_trusted_proxy(address)) {
            IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
            address => address,
        }))
    }
}

impl FromRequestParts<Arc<Runtime>> for ClientAddress {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, runtime: &Arc<Runtime>) -> Result<Self, Problem> {
        Self::of(runtime.config(), &parts.headers, &parts.extensions)
    }
}

/// Each proxy appends its own peer, so the list is believed from its end, and for as long as it names trusted proxies.
fn behind_proxies(peer: IpAddr, headers: &HeaderMap, is_trusted: impl Fn(IpAddr) -> bool) -> IpAddr {
    let lines = headers.get_all("x-forwarded-for").iter().rev();
    let mut hops = lines.flat_map(|line| line.as_bytes().rsplit(|byte| *byte == b','));
    let mut client = peer.to_canonical();
    while is_trusted(client)
        && let Some(previous) = hops.next().and_then(parse_hop)
    {
        client = previous.to_canonical();
    }
    client
}

fn parse_hop(hop: &[u8]) -> Option<IpAddr> {
    let hop = str::from_utf8(hop).ok()?.trim();
    hop.parse().or_else(|_| hop.parse::<SocketAddr>().map(|with_port| with_port.ip())).ok()
}

/// Whether the browser speaks TLS to a proxy. A client that lies about it only makes its own cookies stricter.
pub fn is_secure(config: &Config, headers: &HeaderMap) -> bool {
    config.server.url.as_ref().is_some_and(|url| url.starts_with("https:"))
        || headers.get("x-forwarded-proto").is_some_and(|scheme| scheme.as_bytes().starts_with(b"https"))
}

/// This server as the client sees it, such as `https://work.example.com`.
pub fn origin(config: &Config, headers: &HeaderMap) -> String {
    config.server.url.clone().unwrap_or_else(|| {
        let scheme = if is_secure(config, headers) { "https" } else { "http" };
        format!("{scheme}://{}", headers.get(HOST).and_then(|host| host.to_str().ok()).unwrap_or_default())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_trusted_proxies_are_believed() {
        for (peer, lines, client) in [
            ("192.0.2.1", &["192.0.2.9"][..], "192.0.2.1"),
            ("10.0.0.1", &[], "10.0.0.1"),
            ("::ffff:10.0.0.1", &["192.0.2.8, 192.0.2.9:4711"], "192.0.2.9"),
            ("10.0.0.1", &["192.0.2.7", "[2001:db8::1]:80 , 10.0.0.2"], "2001:db8::1"),
            ("10.0.0.1", &["192.0.2.7, unknown"], "10.0.0.1"),
        ] {
            let mut headers = HeaderMap::new();
            for line in lines {
                headers.append("x-forwarded-for", line.parse().unwrap());
            }
            let is_trusted = |address: IpAddr| address.to_string().starts_with("10.");
            assert_eq!(behind_proxies(peer.parse().unwrap(), &headers, is_trusted).to_string(), client);
        }
    }
}
