//! `mediator demo`.

use std::fs;
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};
use std::path::{Path, PathBuf};

use clap::ValueEnum;
use mediator_credentials::password;

use super::bundle::{self, CREDIT, SHOP};
use super::{Result, accounts, serve, shell_word};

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
    let way_in = way_in(&folder)?;
    serve::run(&folder, listen, |address| {
        let address = reachable(address).to_string();
        // The app has just been loaded from this file, and its problems were reported then.
        let tokens = bundle::read_tokens(&folder).unwrap_or_default();
        format!(
            "\nThe {name} example is in {folder}, {state}.\nCtrl-C stops the server.\n\n\
             Open http://{address} in a browser, and sign in.\n\n{way_in}\n\
             Programs send the agents' tokens:\n\n{exports}\n\
             Try these in another terminal:\n\n{steps}\n{readme} takes the workflow to its end.\n",
            name = bundle.name,
            folder = folder.display(),
            exports = bundle::exports(&tokens),
            steps = bundle.first_steps(&address, &tokens),
            readme = folder.join("README.md").display(),
        )
    })
}

/// Gives the copy's own password to each agent who has none, and says whose it is.
fn way_in(folder: &Path) -> Result<String> {
    let config = accounts::load_config(folder)?;
    accounts::with_accounts(&config, async |accounts| {
        let (password, mut names) = (own_password(folder)?, Vec::new());
        for agent in config.agents.iter() {
            if accounts.offer_password(&agent.name, &password).await? {
                names.push(agent.name.as_str());
            }
        }
        let change = format!("`mediator password {} NAME` sets a new password.\n", shell_word(folder));
        let known = format!("  Names:    {}\n  Password: {password}\n\n", names.join(", "));
        Ok(if names.is_empty() { change } else { known + &change })
    })
}

/// Made at the first run and kept beside the repository, since a hash could not be printed again.
fn own_password(folder: &Path) -> Result<String> {
    let file = folder.join(".mediator/demo-password");
    if !file.exists() {
        fs::create_dir_all(file.parent().unwrap_or(folder))?;
        bundle::write_private(&file, &password::generate())?;
    }
    Ok(fs::read_to_string(file)?.trim_end().to_owned())
}

/// A server that listens on every interface is reached on loopback.
fn reachable(mut address: SocketAddr) -> SocketAddr {
    if address.ip().is_unspecified() {
        address.set_ip(if address.is_ipv4() { Ipv4Addr::LOCALHOST.into() } else { Ipv6Addr::LOCALHOST.into() });
    }
    address
}
