//! `mediator serve`.

use std::io;
use std::net::SocketAddr;
use std::path::Path;
use std::sync::Arc;

use mediator_app::Watcher;
use mediator_runtime::Runtime;

use super::{Result, check, reload, show, start_logging};

/// Serves until a signal comes. What `greeting` gives is printed after the address, once the server is ready.
pub fn run(folder: &Path, listen: SocketAddr, greeting: impl FnOnce(SocketAddr) -> String) -> Result<()> {
    // Huge pages take a third off the time of `mediator transform`, but would double the memory of an idle server.
    #[cfg(target_os = "linux")]
    rustix::thread::disable_transparent_huge_pages(true).ok();
    start_logging()?;
    // The system allows only so many watchers, and serving matters more than reloading.
    let mut watcher =
        Watcher::new(folder).inspect_err(|error| tracing::warn!("changes will need a restart: {error}")).ok();
    let (app, diagnostics) = watcher.as_mut().map_or_else(|| mediator_app::load(folder), Watcher::load);
    show(io::stderr(), &check::report(folder, &diagnostics));
    let app = app.ok_or_else(|| format!("cannot serve {}: {}", folder.display(), check::summary(&diagnostics)))?;
    let ready = |address, runtime: &Arc<Runtime>| {
        if let Some(watcher) = watcher {
            reload::start(watcher, runtime.clone());
        }
        show(io::stdout(), &format!("Listening on http://{address}\n{}", greeting(address)));
    };
    tokio::runtime::Runtime::new()?.block_on(crate::http::serve(app, listen, ready))
}
