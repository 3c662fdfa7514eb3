//! Which paths matter to an app.
//!
//! Folders are watched and files are not, because an editor may save by putting another file in the old one's place.
//! No folder is watched with all that is below it, since that may be the repository or a plugin's build.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::Change;
use crate::files::{self, KINDS, Kind};
use crate::{CONFIG_FILE, is_hidden};

/// No link leads to any of these paths, so they are spelt as events spell them.
#[derive(Default)]
pub(super) struct Interests {
    /// They need not exist.
    paths: BTreeMap<PathBuf, Change>,
    /// The folders in which a new file of some kinds, or a new folder, is part of the app.
    pub scanned: BTreeMap<PathBuf, Vec<&'static Kind>>,
}

impl Interests {
    /// `referred_to` are the files that pages and stylesheets name, which lie in the app or in a `mapped` folder.
    pub fn of(app: &Path, referred_to: &[PathBuf], mapped: &[PathBuf]) -> Self {
        let mut interests = Self::default();
        interests.add(&app.join(CONFIG_FILE), Change::Config);
        for kind in KINDS {
            interests.scan(&app.join(kind.folder), kind);
        }
        let is_within = |path: &&Path| {
            (path.starts_with(app) && *path != app) || mapped.iter().any(|folder| path.starts_with(folder))
        };
        let leading_there: BTreeSet<_> =
            referred_to.iter().flat_map(|file| file.ancestors().filter(is_within)).collect();
        for path in leading_there {
            interests.add(path, Change::App);
        }
        interests
    }

    pub fn folders(&self) -> BTreeSet<PathBuf> {
        let parents = self.paths.keys().filter_map(|path| path.parent());
        parents.map(Path::to_owned).chain(self.scanned.keys().cloned()).collect()
    }

    pub fn change_at(&self, path: &Path) -> Option<Change> {
        self.paths.get(path).copied().or_else(|| {
            let kinds = self.scanned.get(path.parent()?)?;
            let counts = kinds.iter().any(|kind| kind.includes(path)) || path.is_dir();
            (counts && !is_hidden(path.file_name()?)).then_some(Change::App)
        })
    }

    fn scan(&mut self, root: &Path, kind: &'static Kind) {
        self.add(root, Change::App);
        for entry in files::walk(root).flatten() {
            let is_folder = entry.file_type().is_dir();
            if is_folder || (entry.path_is_symlink() && kind.includes(entry.path())) {
                self.add(entry.path(), Change::App);
            }
            if is_folder && let Ok(folder) = entry.path().canonicalize() {
                self.scanned.entry(folder).or_default().push(kind);
            }
        }
    }

    /// Adds the path, and where it leads if it is a link.
    fn add(&mut self, path: &Path, change: Change) {
        let parent = path.parent().and_then(|parent| parent.canonicalize().ok());
        let itself = parent.zip(path.file_name()).map(|(parent, name)| parent.join(name));
        self.paths.extend([itself, path.canonicalize().ok()].into_iter().flatten().map(|path| (path, change)));
    }
}
