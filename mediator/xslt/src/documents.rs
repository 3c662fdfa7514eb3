//! The files that `document()` has read, kept from one transformation to the next.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::SystemTime;

use foldhash::HashMap;
use mediator_diagnostic::Diagnostic;
use mediator_xml::{Files, Flattened};
use mediator_xpath::Tree;

use crate::program::Program;

/// The most that one stylesheet keeps.
const MAX_BYTES: usize = if cfg!(test) { 1 << 20 } else { 64 << 20 };

pub struct Documents {
    pub files: Arc<dyn Files>,
    cache: Mutex<Cache>,
}

#[derive(Default)]
struct Cache {
    entries: HashMap<String, Arc<Entry>>,
    bytes: usize,
}

pub struct Entry {
    pub tree: Arc<Tree>,
    /// About a part of its DTD that could not be read.
    pub warnings: Vec<Diagnostic>,
    /// The files that it was made of, with the times at which they had last changed.
    sources: Vec<(String, Option<SystemTime>)>,
}

impl Documents {
    pub fn new(files: Arc<dyn Files>) -> Self {
        Self { files, cache: Mutex::default() }
    }

    /// `None` if there is no such file.
    pub fn load(&self, location: &str, program: &Program) -> Result<Option<Arc<Entry>>, Diagnostic> {
        let cached = self.lock().entries.get(location).cloned();
        let is_fresh = |entry: &Arc<Entry>| entry.sources.iter().all(|(file, time)| self.files.modified(file) == *time);
        if let Some(entry) = cached.filter(is_fresh) {
            return Ok(Some(entry));
        }
        let Some(entry) = self.read(location, program)?.map(Arc::new) else { return Ok(None) };
        // One that lacks a part is not kept, so that supplying the part has an effect.
        if entry.warnings.is_empty() {
            self.lock().insert(location, entry.clone());
        }
        Ok(Some(entry))
    }

    fn read(&self, location: &str, program: &Program) -> Result<Option<Entry>, Diagnostic> {
        // A stylesheet that reads itself sees the version that is running, whatever has become of the file.
        if let Some(module) = program.modules.iter().find(|module| module.location == location) {
            let tree = program.spaces.tree(&module.text)?.ordered_last().into();
            return Ok(Some(Entry { tree, warnings: Vec::new(), sources: Vec::new() }));
        }
        // The time is taken first, so that a change during the reading is noticed later.
        let Some(modified) = self.files.modified(location) else { return Ok(None) };
        let text = Flattened::read(location, &*self.files)?;
        let parts = text.locations().skip(1).map(|part| (part.to_owned(), self.files.modified(part)));
        let sources = parts.chain([(location.to_owned(), Some(modified))]).collect();
        let tree = program.spaces.tree(&text)?.ordered_last().into();
        Ok(Some(Entry { tree, warnings: text.warnings().to_vec(), sources }))
    }

    fn lock(&self) -> MutexGuard<'_, Cache> {
        self.cache.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Cache {
    /// A full cache starts afresh: what is still in use comes back with one reading.
    fn insert(&mut self, location: &str, entry: Arc<Entry>) {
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
        self.entries.insert(location.to_owned(), entry);
    }
}
