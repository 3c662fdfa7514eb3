//! `mediator serve`.

use std::net::SocketAddr;
use std::path::Path;
use std::{env, io};

use tracing::level_filters::LevelFilter;

use super::{Result, check, show};

/// Serves until a signal comes. What `greeting` gives is printed after the address, once the server is ready.
pub fn run(folder: &Path, listen: SocketAddr, greeting: impl FnOnce(SocketAddr) -> String) -> Result<()> {
    start_logging()?;
    let (app, diagnostics) = mediator_app::load(folder);
    show(io::stderr(), &check::report(folder, &diagnostics));
    let app = app.ok_or_else(|| format!("cannot serve {}: {}", folder.display(), check::summary(&diagnostics)))?;
    let ready = |address| show(io::stdout(), &format!("Listening on http://{address}\n{}", greeting(address)));
    tokio::runtime::Runtime::new()?.block_on(crate::http::serve(app, listen, ready))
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
