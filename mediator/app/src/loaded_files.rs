//! The files that stylesheets and pages refer to, as one version of the app saw them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::SystemTime;

use mediator_views::Overlay;
use mediator_xml::{AppFiles, Files};

use crate::Config;

/// Keeps what was read while the app was loaded. So a stylesheet that reads itself with `document('')` sees the
/// version that runs, and not a broken edit. Any other file is read as it is now.
pub struct LoadedFiles {
    disk: Overlay,
    mapped_folders: Vec<PathBuf>,
    kept: Mutex<BTreeMap<String, Kept>>,
    is_loading: AtomicBool,
}

struct Kept {
    content: Result<Vec<u8>, String>,
    modified: Option<SystemTime>,
}

impl LoadedFiles {
    pub(crate) fn new(folder: &Path, config: &Config) -> Self {
        let disk = Overlay::new(AppFiles::new(folder.to_owned(), config.stylesheet_urls.clone()));
        let mapped_folders = config.stylesheet_urls.iter().map(|(_, folder)| folder.clone()).collect();
        Self { disk, mapped_folders, kept: Mutex::default(), is_loading: AtomicBool::new(true) }
    }

    /// Whether the app replaces a built-in stylesheet.
    pub fn has_overrides(&self) -> bool {
        self.disk.has_overrides()
    }

    pub(crate) fn finish_loading(&self) {
        self.is_loading.store(false, Ordering::Relaxed);
    }

    /// Where the files that the load asked for lie, or would lie if they existed.
    pub(crate) fn paths(&self) -> Vec<PathBuf> {
        self.kept().keys().filter_map(|location| self.disk.app().written_path(location).ok()).collect()
    }

    pub(crate) fn has_read(&self, location: &str) -> bool {
        self.kept().contains_key(location)
    }

    /// For reading without keeping.
    pub(crate) fn disk(&self) -> &Overlay {
        &self.disk
    }

    pub(crate) fn mapped_folders(&self) -> &[PathBuf] {
        &self.mapped_folders
    }

    pub(crate) fn have_changed(&self) -> bool {
        let locations: Vec<_> = self.kept().keys().cloned().collect();
        locations.iter().any(|location| self.disk.read(location) != self.read(location))
    }

    fn kept(&self) -> MutexGuard<'_, BTreeMap<String, Kept>> {
        self.kept.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Files for LoadedFiles {
    fn locate(&self, reference: &str, base: &str) -> Result<String, String> {
        self.disk.locate(reference, base)
    }

    fn read(&self, location: &str) -> Result<Vec<u8>, String> {
        if let Some(kept) = self.kept().get(location) {
            return kept.content.clone();
        }
        let content = self.disk.read(location);
        if self.is_loading.load(Ordering::Relaxed) {
            let kept = Kept { content: content.clone(), modified: self.disk.modified(location) };
            self.kept().insert(location.to_owned(), kept);
        }
        content
    }

    fn modified(&self, location: &str) -> Option<SystemTime> {
        let kept = self.kept().get(location).map(|kept| kept.modified);
        kept.unwrap_or_else(|| self.disk.modified(location))
    }
}
