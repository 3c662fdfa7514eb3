//! `mediator password` and `mediator token`.

use std::io::{self, IsTerminal, Read};
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::{Args, Subcommand};
use mediator_app::Config;
use mediator_runtime::{Accounts, TokenSummary};

use super::{Result, check, show, write_out};

/// Far more than any password, so that a wrong pipe cannot fill the memory.
const MOST_INPUT_BYTES: u64 = 1 << 16;

#[derive(Args)]
pub struct PasswordArguments {
    /// The folder that holds mediator.toml
    app: PathBuf,
    /// One of its agents
    agent: String,
    /// Take the agent's password away
    #[arg(long)]
    remove: bool,
}

#[derive(Subcommand)]
pub enum TokenCommand {
    /// Print a new token for an agent; it cannot be shown again
    Issue {
        /// The folder that holds mediator.toml
        app: PathBuf,
        /// One of its agents
        agent: String,
        /// What the token is for
        #[arg(long, value_name = "TEXT")]
        label: Option<String>,
        /// How long it is good for, such as 90d or 12h [default: until it is revoked]
        #[arg(long, value_name = "DURATION", value_parser = duration)]
        expires: Option<Duration>,
    },
    /// List the issued tokens
    List {
        /// The folder that holds mediator.toml
        app: PathBuf,
    },
    /// End an issued token at once
    Revoke {
        /// The folder that holds mediator.toml
        app: PathBuf,
        /// As the list shows it
        id: String,
    },
}

pub fn password(PasswordArguments { app, agent, remove }: PasswordArguments) -> Result<()> {
    let config = load_config(&app)?;
    if remove {
        with_accounts(&config, async |accounts| accounts.remove_password(&agent).await)?;
    } else {
        config.agents.named(&agent)?;
        let password = if io::stdin().is_terminal() { ask_twice(&agent) } else { read_piped() }?;
        with_accounts(&config, async |accounts| accounts.set_password(&agent, &password).await)?;
    }
    let done = if remove { "Removed" } else { "Set" };
    show(io::stdout(), &format!("{done} the password of {agent}, who is now signed out everywhere.\n"));
    Ok(())
}

pub fn token(command: TokenCommand) -> Result<()> {
    let (TokenCommand::Issue { app, .. } | TokenCommand::List { app } | TokenCommand::Revoke { app, .. }) = &command;
    with_accounts(&load_config(app)?, async |accounts| {
        match &command {
            TokenCommand::Issue { agent, label, expires, .. } => {
                let (token, issued) =
                    accounts.issue_token(agent, label.as_deref().unwrap_or_default(), *expires).await?;
                show(io::stderr(), &format!("Issued the token {} for {agent}. It is shown only now:\n", issued.id));
                write_out(format!("{token}\n").as_bytes())?;
            }
            TokenCommand::List { .. } => show(io::stdout(), &table(&accounts.tokens().await?)),
            TokenCommand::Revoke { id, .. } => {
                let revoked = accounts.revoke_token(id).await?;
                show(io::stdout(), &format!("Revoked the token {id} of {}.\n", revoked.agent));
            }
        }
        Ok(())
    })
}

/// An error in a script or a page must not stand in the way of revoking a token.
pub fn load_config(folder: &Path) -> Result<Config> {
    mediator_app::load_config(folder).map_err(|diagnostics| {
        show(io::stderr(), &check::report(folder, &diagnostics));
        format!("cannot read the configuration of {}: {}", folder.display(), check::summary(&diagnostics)).into()
    })
}

pub fn with_accounts<T>(config: &Config, work: impl AsyncFnOnce(&Accounts) -> Result<T>) -> Result<T> {
    tokio::runtime::Runtime::new()?.block_on(async { work(&Accounts::open(config).await?).await })
}

fn ask_twice(agent: &str) -> Result<String> {
    let password = rpassword::prompt_password(format!("New password for {agent}: "))?;
    let is_confirmed = password == rpassword::prompt_password("Once more: ")?;
    if is_confirmed { Ok(password) } else { Err("the two passwords differ; nothing was changed".into()) }
}

fn read_piped() -> Result<String> {
    let text = io::read_to_string(io::stdin().take(MOST_INPUT_BYTES));
    let text = text.map_err(|error| format!("cannot read a password from standard input: {error}"))?;
    Ok(text.trim_end_matches(['\r', '\n']).to_owned())
}

fn duration(text: &str) -> std::result::Result<Duration, &'static str> {
    let duration = mediator_app::parse_duration(text).filter(|duration| !duration.is_zero());
    duration.ok_or("expected a whole number above 0 and one of ms, s, m, h or d, such as 90d")
}

fn table(tokens: &[TokenSummary]) -> String {
    let width = tokens.iter().map(|token| token.agent.chars().count()).fold("AGENT".len(), usize::max);
    let line = |[id, agent, issued, expires, label]: [&str; 5]| {
        format!("{id:12}  {agent:width$}  {issued:20}  {expires:20}  {label}").trim_end().to_owned() + "\n"
    };
    let time = |at| format!("{:.0}", jiff::Timestamp::from_millisecond(at).unwrap_or(jiff::Timestamp::MAX));
    let rows = tokens.iter().map(|token| {
        let expires = token.expires_at.map_or_else(|| "never".to_owned(), time);
        line([&token.id, &token.agent, &time(token.issued_at), &expires, &token.label])
    });
    line(["ID", "AGENT", "ISSUED", "EXPIRES", "LABEL"]) + &rows.collect::<String>()
}
