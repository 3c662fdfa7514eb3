//! The command line.

mod accounts;
mod bundle;
mod check;
mod demo;
mod graph;
mod new;
mod page;
mod reload;
mod serve;
mod transform;
mod view;

use std::env;
use std::error::Error;
use std::io::{self, Write};
use std::net::{SocketAddr, ToSocketAddrs};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{Args, Parser, Subcommand};
use tracing::level_filters::LevelFilter;

type Result<T> = std::result::Result<T, Box<dyn Error + Send + Sync>>;

const DEFAULT_ADDRESS: &str = "127.0.0.1:8080";

#[derive(Parser)]
#[command(name = "mediator", version, about)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Copy a built-in example to a folder, seed its database and serve it
    Demo {
        #[arg(value_enum, default_value_t)]
        name: demo::Example,
        #[command(flatten)]
        server: Server,
        /// Where the copy is kept [default: ./mediator-demo-NAME]
        #[arg(long)]
        dir: Option<PathBuf>,
    },
    /// Write a small working app
    New {
        /// A folder that is empty or does not exist yet
        dir: PathBuf,
    },
    /// Check an app without touching its sources
    Check {
        /// The folder that holds mediator.toml
        app: PathBuf,
    },
    /// Draw a process as SVG to standard output
    Graph {
        /// The folder that holds mediator.toml
        app: PathBuf,
        /// Its name or wftype, unless the app has only one
        process: Option<String>,
    },
    /// Run one page of an app to standard output
    Page(page::Arguments),
    /// Set an agent's password, from the keyboard or standard input
    Password(accounts::PasswordArguments),
    /// Serve an app over HTTP
    #[command(after_help = "MEDIATOR_LOG sets the log level: off, error, warn, info (the default), debug or trace.")]
    Serve {
        /// The folder that holds mediator.toml
        app: PathBuf,
        #[command(flatten)]
        server: Server,
    },
    /// Issue, list and revoke bearer tokens
    #[command(subcommand)]
    Token(accounts::TokenCommand),
    /// Apply an XSLT 1.0 stylesheet to a document; reads local files and never the network
    Transform(transform::Arguments),
    /// Print a built-in stylesheet of the browser's screens, to replace it in an app's xsl/mediator/
    View {
        /// Such as layout.xsl; without one, all are listed
        name: Option<String>,
    },
}

#[derive(Args)]
struct Server {
    /// The host and port to listen on; port 0 takes a free one
    #[arg(long, value_name = "ADDR", default_value = DEFAULT_ADDRESS, value_parser = resolve)]
    listen: SocketAddr,
}

pub fn run() -> ExitCode {
    let outcome = match Arguments::parse().command {
        Command::Check { app } => return check::run(&app),
        Command::Demo { name, server, dir } => demo::run(name, server.listen, dir),
        Command::Graph { app, process } => graph::run(&app, process.as_deref()),
        Command::New { dir } => new::run(&dir),
        Command::Page(arguments) => page::run(arguments),
        Command::Password(arguments) => accounts::password(arguments),
        Command::Serve { app, server } => serve::run(&app, server.listen, |_| String::new()),
        Command::Token(command) => accounts::token(command),
        Command::Transform(arguments) => return transform::run(arguments),
        Command::View { name } => view::run(name.as_deref()),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            show(io::stderr(), &format!("error: {error}\n"));
            ExitCode::FAILURE
        }
    }
}

fn resolve(address: &str) -> Result<SocketAddr> {
    let found = address.to_socket_addrs().ok().and_then(|mut addresses| addresses.next());
    found.ok_or_else(|| format!("expected a known host and a port, such as {DEFAULT_ADDRESS}").into())
}

fn parameter(argument: &str) -> std::result::Result<(String, String), &'static str> {
    match argument.split_once('=') {
        Some((name, value)) if !name.is_empty() => Ok((name.to_owned(), value.to_owned())),
        _ => Err("expected a name, `=` and a value"),
    }
}

fn start_logging() -> Result<()> {
    let level = match env::var("MEDIATOR_LOG").unwrap_or_default().as_str() {
        "" => LevelFilter::INFO,
        level => level.parse().map_err(|_| "MEDIATOR_LOG must be off, error, warn, info, debug or trace")?,
    };
    // The subscriber reports its own errors with `eprintln!`, which panics if standard error is closed.
    let subscriber = tracing_subscriber::fmt().log_internal_errors(false);
    subscriber.with_writer(io::stderr).with_max_level(level).with_target(false).try_init()
}

fn write_out(bytes: &[u8]) -> io::Result<()> {
    let mut stdout = io::stdout();
    stdout.write_all(bytes).and_then(|()| stdout.flush())
}

/// A reader that stops early, as `head` does, has what it wanted.
fn unless_pipe_closed(error: io::Error) -> io::Result<()> {
    if error.kind() == io::ErrorKind::BrokenPipe { Ok(()) } else { Err(error) }
}

/// Unlike `print!`, carries on when nobody reads the stream any more, as in `mediator check . | head`.
fn show(mut stream: impl Write, text: &str) {
    let _ = stream.write_all(text.as_bytes());
}

/// `path` as one word of a shell command.
fn shell_word(path: &Path) -> String {
    let text = path.to_string_lossy();
    if text.chars().all(|character| character.is_alphanumeric() || "_-./".contains(character)) {
        return text.into_owned();
    }
    format!("'{}'", text.replace('\'', r"'\''"))
}
