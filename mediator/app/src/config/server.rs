//! `[server]`: what stands between this server and its callers.

use std::net::IpAddr;

use ipnet::IpNet;
use url::Url;

use super::section::Section;
use super::values::Refusal;

#[derive(Clone, Debug, Default)]
pub struct ServerSettings {
    /// The origin that browsers see, such as `https://work.example.com`.
    pub url: Option<String>,
    /// Other origins whose pages may write here.
    pub trusted_origins: Vec<String>,
    trusted_proxies: Vec<IpNet>,
}

impl ServerSettings {
    /// Whether the peer at this address is believed about whom it forwards for.
    pub fn is_trusted_proxy(&self, address: IpAddr) -> bool {
        self.trusted_proxies.iter().any(|network| network.contains(&address))
    }
}

pub(super) fn read(mut section: Section) -> ServerSettings {
    let settings = ServerSettings {
        url: section.optional("url", origin),
        trusted_origins: section.list("trusted_origins", origin),
        trusted_proxies: section.list("trusted_proxies", network),
    };
    section.finish();
    settings
}

/// As a browser writes it in the header `Origin`.
fn origin(text: String) -> Result<String, Refusal> {
    let url = Url::parse(&text).ok().filter(|url| matches!(url.scheme(), "http" | "https") && !text.contains('*'));
    let origin = url.and_then(|url| {
        let origin = url.origin().ascii_serialization();
        (url.as_str().strip_suffix('/') == Some(&origin)).then_some(origin)
    });
    origin.ok_or_else(|| {
        Refusal::new("is not an origin", "write a scheme and a host without a path, such as \"https://example.com\"")
    })
}

fn network(text: String) -> Result<IpNet, Refusal> {
    text.parse().or_else(|_| text.parse::<IpAddr>().map(IpNet::from)).map_err(|_| {
        Refusal::new("is not an IP address or a network", "write one such as \"127.0.0.1\" or \"10.0.0.0/8\"")
    })
}
