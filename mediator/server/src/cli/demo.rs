//! `mediator demo`.

use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};
use std::path::PathBuf;

use clap::ValueEnum;

use super::bundle::{self, CREDIT, SHOP};
use super::{Result, serve};

#[derive(Clone, Copy, Default, ValueEnum)]
pub enum Example {
    /// An order, from entry through shipment to payment
    #[default]
    Shop,
    /// A credit application, with refresh and push policies
    Credit,
}

pub fn run(example: Example, listen: SocketAddr, folder: Option<PathBuf>) -> Result<()> {
    let bundle = match example {
        Example::Shop => &SHOP,
        Example::Credit => &CREDIT,
    };
    let folder = folder.unwrap_or_else(|| format!("mediator-demo-{}", bundle.name).into());
    let state = if bundle.is_installed(&folder) {
        "with the data of earlier runs; delete that folder to start afresh"
    } else {
        bundle.install(&folder)?;
        "a new copy that is yours to change"
    };
    serve::run(&folder, listen, |address| {
        // The app has just been loaded from this file, and its problems were reported then.
        let tokens = bundle::read_tokens(&folder).unwrap_or_default();
        format!(
            "\nThe {name} example is in {folder}, {state}.\nCtrl-C stops the server. The agents' tokens:\n\n{exports}\n\
             Try these in another terminal:\n\n{steps}\n{readme} takes the workflow to its end.\n",
            name = bundle.name,
            folder = folder.display(),
            exports = bundle::exports(&tokens),
            steps = bundle.first_steps(&reachable(address).to_string(), &tokens),
            readme = folder.join("README.md").display(),
        )
    })
}

/// A server that listens on every interface is reached on loopback.
fn reachable(mut address: SocketAddr) -> SocketAddr {
    if address.ip().is_unspecified() {
        address.set_ip(if address.is_ipv4() { Ipv4Addr::LOCALHOST.into() } else { Ipv6Addr::LOCALHOST.into() });
    }
    address
}
