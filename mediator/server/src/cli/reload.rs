//! Picks up changes to the app while it is served.

use std::path::Path;
use std::sync::Arc;
use std::{io, thread};

use mediator_app::{App, CONFIG_FILE, Change, Config, Watcher};
use mediator_runtime::Runtime;
use tokio::sync::mpsc;

use super::{check, show};

const STILL_SERVING: &str = "The last good version keeps serving";

/// Compiling has a thread of its own, which holds up neither requests nor the shutdown.
pub fn start(watcher: Watcher, runtime: Arc<Runtime>) {
    let (sender, mut versions) = mpsc::channel(1);
    let (folder, config) = (runtime.app().folder.clone(), runtime.config().clone());
    thread::spawn(move || compile_changes(watcher, &folder, &config, &sender));
    tokio::spawn(async move {
        while let Some(app) = versions.recv().await {
            match runtime.reload(app).await {
                Ok(()) => tracing::info!("reloaded the app"),
                Err(cause) => tracing::error!("cannot reload the app: {cause}\n{STILL_SERVING}"),
            }
        }
    });
}

fn compile_changes(mut watcher: Watcher, folder: &Path, config: &Config, versions: &mpsc::Sender<App>) {
    while !versions.is_closed() {
        let changes = watcher.wait();
        if changes.contains(&Change::Config) {
            tracing::warn!("{CONFIG_FILE} has changed, which needs a restart. The old configuration stays until then");
        }
        if changes.contains(&Change::App) {
            let (app, diagnostics) = watcher.reload(config);
            show(io::stderr(), &check::report(folder, &diagnostics));
            match app {
                Some(app) => drop(versions.blocking_send(app)),
                None => tracing::error!("cannot reload the app: {}. {STILL_SERVING}", check::summary(&diagnostics)),
            }
        }
    }
}
