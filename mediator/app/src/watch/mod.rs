//! Loads an app, and tells when its files have changed since.

mod interests;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};
use std::{env, fs, iter};

use mediator_diagnostic::Diagnostic;
use notify::{Event, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher as _};

use crate::load::{self, Loaded};
use crate::{App, CONFIG_FILE, Config};
use interests::Interests;

/// A save or a checkout is many events. It is over once there has been none for this long.
const QUIET: Duration = Duration::from_millis(100);
const LONGEST_DELAY: Duration = Duration::from_secs(2);

/// Linux can tell when a written file is closed. That is rarer than each write to a database beside mediator.toml.
const WRITES: EventKindMask =
    if cfg!(target_os = "linux") { EventKindMask::ACCESS_CLOSE } else { EventKindMask::MODIFY_DATA };

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Change {
    /// `mediator.toml`, which a reload leaves as it was.
    Config,
    /// Anything else that the app is made of.
    App,
}

pub struct Watcher {
    folder: PathBuf,
    system: RecommendedWatcher,
    watched: BTreeSet<PathBuf>,
    interests: Arc<Mutex<Interests>>,
    changes: (Sender<Change>, Receiver<Change>),
    config_seen: Option<Vec<u8>>,
}

impl Watcher {
    pub fn new(folder: &Path) -> notify::Result<Self> {
        let folder = folder.canonicalize().unwrap_or_else(|_| folder.to_owned());
        let (interests, changes) = (Arc::<Mutex<Interests>>::default(), mpsc::channel());
        let (wanted, sender) = (interests.clone(), changes.0.clone());
        let names = EventKindMask::CREATE | EventKindMask::REMOVE | EventKindMask::MODIFY_NAME;
        let system = RecommendedWatcher::new(
            move |event| {
                for change in changes_in(event, &wanted.lock().unwrap_or_else(PoisonError::into_inner)) {
                    sender.send(change).ok();
                }
            },
            notify::Config::default().with_event_kinds(names | EventKindMask::MODIFY_META | WRITES),
        )?;
        let config_seen = fs::read(folder.join(CONFIG_FILE)).ok();
        Ok(Self { folder, system, watched: BTreeSet::new(), interests, changes, config_seen })
    }

    /// As [`crate::load`].
    pub fn load(&mut self) -> (Option<App>, Vec<Diagnostic>) {
        self.watch_while(|folder| load::from_scratch(folder, &|name| env::var(name)))
    }

    /// Reads all but the configuration again.
    pub fn reload(&mut self, config: &Config) -> (Option<App>, Vec<Diagnostic>) {
        self.watch_while(|folder| load::with_config(folder, Some(config.clone()), Vec::new()))
    }

    /// Blocks until files have changed and then been left alone. What it gives may be empty.
    pub fn wait(&mut self) -> BTreeSet<Change> {
        let receiver = &self.changes.1;
        let (first, since) = (receiver.recv().ok(), Instant::now());
        let next = || (since.elapsed() < LONGEST_DELAY).then(|| receiver.recv_timeout(QUIET).ok()).flatten();
        let mut changes: BTreeSet<_> = first.into_iter().chain(iter::from_fn(next)).collect();
        let config = fs::read(self.folder.join(CONFIG_FILE)).ok();
        if config == self.config_seen {
            changes.remove(&Change::Config);
        } else {
            changes.insert(Change::Config);
        }
        self.config_seen = config;
        changes
    }

    /// Folders are watched before they are read, so that no change falls between. What only the load itself reveals
    /// is watched afterwards, and then looked at once more.
    fn watch_while(&mut self, load: impl FnOnce(&Path) -> Loaded) -> (Option<App>, Vec<Diagnostic>) {
        // A folder may have been replaced by another of the same name.
        self.watch_only(BTreeSet::new());
        let scanned_before = self.watch(Interests::of(&self.folder, &[], &[]));
        let Loaded { app, problems, files } = load(&self.folder);
        if let Some(files) = files {
            let scanned = self.watch(Interests::of(&self.folder, &files.paths(), files.mapped_folders()));
            if scanned != scanned_before || files.have_changed() {
                self.changes.0.send(Change::App).ok();
            }
        }
        (app, problems)
    }

    /// Returns the folders that are scanned for files.
    fn watch(&mut self, interests: Interests) -> Vec<PathBuf> {
        let (folders, scanned) = (interests.folders(), interests.scanned.keys().cloned().collect());
        *self.interests.lock().unwrap_or_else(PoisonError::into_inner) = interests;
        self.watch_only(folders);
        scanned
    }

    fn watch_only(&mut self, folders: BTreeSet<PathBuf>) {
        for folder in self.watched.difference(&folders) {
            // It fails for a folder that is gone, and so no longer watched.
            self.system.unwatch(folder).ok();
        }
        for folder in folders.difference(&self.watched) {
            if let Err(error) = self.system.watch(folder, RecursiveMode::NonRecursive) {
                tracing::warn!("changes in {} will not be noticed: {error}", folder.display());
            }
        }
        self.watched = folders;
    }
}

fn changes_in(event: notify::Result<Event>, interests: &Interests) -> Vec<Change> {
    match event {
        // The system has dropped events.
        Ok(event) if event.need_rescan() => vec![Change::App],
        Ok(event) => event.paths.iter().filter_map(|path| interests.change_at(path)).collect(),
        Err(error) => {
            tracing::warn!("a change to the app may have gone unnoticed: {error}");
            Vec::new()
        }
    }
}
