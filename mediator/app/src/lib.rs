//! Loads an app folder: its configuration, schemas, pages and workflows, each checked against the others.

mod agents;
mod config;
mod excerpt;
mod files;
mod load;
mod loaded_files;
mod pages;
mod strays;
mod stylesheets;
#[cfg(test)]
mod tests;
mod watch;
mod writes;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use mediator_diagnostic::Diagnostic;
use mediator_engine::Definition;
use mediator_pages::Page;
use mediator_views::Views;

pub use agents::{Agent, Agents};
pub use config::{
    CONFIG_FILE, CollectionSettings, Config, GuestSettings, Limits, ProviderSettings, ServerSettings, SignInSettings,
    is_plain_name, parse_duration,
};
pub use excerpt::Excerpts;
pub use files::is_hidden;
pub use loaded_files::LoadedFiles;
pub use pages::named_by_activities;
pub use watch::{Change, Watcher};

/// An app without errors.
#[derive(Clone)]
pub struct App {
    /// Absolute.
    pub folder: PathBuf,
    pub config: Config,
    /// What stylesheets and pages may read.
    pub files: Arc<LoadedFiles>,
    /// The stylesheets of the browser's screens.
    pub views: Arc<Views>,
    pub definition: Arc<Definition>,
    /// By path under `pages/`, such as `a/b.xsql`.
    pub pages: BTreeMap<String, Arc<Page>>,
    /// The pages that an activity names.
    pub activity_pages: BTreeSet<String>,
}

/// Reads and checks the app in `folder` without touching a source. There is an app unless a diagnostic is an error.
/// The diagnostics are sorted by place.
pub fn load(folder: &Path) -> (Option<App>, Vec<Diagnostic>) {
    load::load(folder, &|name| std::env::var(name))
}

/// Reads only `mediator.toml`.
pub fn load_config(folder: &Path) -> Result<Config, Vec<Diagnostic>> {
    load::config_alone(folder, &|name| std::env::var(name))
}
