//! The files that `document()` has read, kept from one transformation to the next.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::SystemTime;

use foldhash::HashMap;
use mediator_diagnostic::Diagnostic;
use mediator_xml::{Files, Flattened};
use mediator_xpath::Tree;

use crate::program::Program;

/// The most that one stylesheet keeps.
const MAX_BYTES: usize = 64 << 20;

pub struct Documents {
    pub files: Arc<dyn Files>,
    cache: Mutex<Cache>,
}

#[derive(Default)]
struct Cache {
    entries: HashMap<String, Arc<Entry>>,
    bytes: usize,
}

struct Entry {
    tree: Arc<Tree>,
    /// The document and its external entities, with the times at which they had last changed.
    sources: Vec<(String, Option<SystemTime>)>,
}

impl Documents {
    pub fn new(files: Arc<dyn Files>) -> Self {
        Self { files, cache: Mutex::default() }
    }

    /// `None` if there is no such file.
    pub fn load(&self, location: &str, program: &Program) -> Result<Option<Arc<Tree>>, Diagnostic> {
        let cached = self.lock().entries.get(location).cloned();
        let is_fresh = |entry: &Arc<Entry>| entry.sources.iter().all(|(file, time)| self.files.modified(file) == *time);
        let Some(entry) = cached.filter(is_fresh) else { return self.read(location, program) };
        Ok(Some(entry.tree.clone()))
    }

    fn read(&self, location: &str, program: &Program) -> Result<Option<Arc<Tree>>, Diagnostic> {
        let mut sources = Vec::new();
        // A stylesheet that reads itself sees the version that is running, whatever has become of the file.
        let tree = if let Some(module) = program.modules.iter().find(|module| module.location == location) {
            program.spaces.tree(&module.text)?
        } else {
            // The time is taken first, so that a change during the reading is noticed later.
            let Some(modified) = self.files.modified(location) else { return Ok(None) };
            let text = Flattened::read(location, &*self.files)?;
            let entities = text.bases().map(|(_, base)| base).filter(|base| *base != location);
            sources.extend(entities.map(|entity| (entity.to_owned(), self.files.modified(entity))));
            sources.push((location.to_owned(), Some(modified)));
            program.spaces.tree(&text)?
        };
        let tree = Arc::new(tree);
        self.lock().insert(location, Entry { tree: tree.clone(), sources });
        Ok(Some(tree))
    }

    fn lock(&self) -> MutexGuard<'_, Cache> {
        self.cache.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Cache {
    /// A full cache starts afresh: what is still in use comes back with one reading.
    fn insert(&mut self, location: &str, entry: Entry) {
        if let Some(stale) = self.entries.remove(location) {
            self.bytes -= stale.tree.bytes();
        }
        let bytes = entry.tree.bytes();
        if bytes > MAX_BYTES {
            return;
        }
        if self.bytes + bytes > MAX_BYTES {
            *self = Self::default();
        }
        self.bytes += bytes;
        self.entries.insert(location.to_owned(), Arc::new(entry));
    }
}
