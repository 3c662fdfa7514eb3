//! How a source is configured.

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;
use std::time::Duration;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum PluginChoice {
    Linked(String),
    Library(PathBuf),
}

#[derive(Clone, PartialEq, Eq)]
pub struct SourceSettings {
    pub name: String,
    pub plugin: PluginChoice,
    /// Relative paths start here.
    pub app_folder: PathBuf,
    /// `url` and the rest, for the plugin.
    pub options: BTreeMap<String, String>,
    /// The most connections of any kind; at least 2.
    pub pool_size: usize,
    /// Bounds each call, each wait for a connection, and the time that a transaction may stay idle.
    pub timeout: Duration,
    pub receipts: bool,
    /// Pages fold the names of columns to upper case, as Oracle does.
    pub upper_cases_names: bool,
    /// Pages take an empty string for NULL, as Oracle does.
    pub empty_is_null: bool,
}

/// Leaves out the options, which hold passwords.
impl fmt::Debug for SourceSettings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SourceSettings").field("name", &self.name).field("plugin", &self.plugin).finish_non_exhaustive()
    }
}
