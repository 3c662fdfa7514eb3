//! An instance as bytes: a head that holds the root branch, and a part for each other branch and each document.
//! A step writes only the parts that it touched.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use mediator_document::{Document, Version};
use mediator_xml::Element;
use serde::Serialize;
use serde::de::IgnoredAny;

use crate::definition::Definition;
use crate::effects::{Effect, Event};
use crate::instance::Instance;
use crate::state::{Branch, BranchId, Head, ROOT};

const BRANCH: &str = "branch/";
const DOCUMENT: &str = "document/";

/// What has happened to an instance since it was loaded or last asked.
pub struct Changes {
    pub head: Vec<u8>,
    /// A part without a body is gone.
    pub parts: Vec<(String, Option<Vec<u8>>)>,
    pub effects: Vec<Effect>,
    pub events: Vec<Event>,
}

#[derive(Debug, thiserror::Error)]
#[error("the stored instance cannot be read: {0}")]
pub struct Unreadable(String);

fn unreadable(cause: impl ToString) -> Unreadable {
    Unreadable(cause.to_string())
}

/// How everything in the repository is written: with field names, so that later releases can add fields.
pub fn encode(value: &impl Serialize) -> Vec<u8> {
    rmp_serde::to_vec_named(value).expect("plain data always serializes")
}

/// Who started an instance, from its stored head alone.
pub fn stored_starter(head: &[u8]) -> Result<String, Unreadable> {
    rmp_serde::from_slice(head).map(|(head, IgnoredAny): (Head, _)| head.starter).map_err(unreadable)
}

/// Which stored branches refer to which stored documents.
#[derive(Default)]
pub(crate) struct Contents {
    by_branch: HashMap<BranchId, BTreeSet<Version>>,
    references: HashMap<Version, usize>,
}

impl Contents {
    /// Records what a branch refers to now. Returns the documents that nothing referred to before.
    fn acquire(&mut self, id: BranchId, branch: &mut Branch) -> Vec<Document> {
        let (mut versions, mut new) = (BTreeSet::new(), Vec::new());
        for document in branch.documents_mut() {
            if versions.insert(document.version().clone()) {
                let count = self.references.entry(document.version().clone()).or_default();
                if *count == 0 {
                    new.push(document.clone());
                }
                *count += 1;
            }
        }
        self.by_branch.insert(id, versions);
        new
    }

    /// Returns whether that was the last reference.
    fn release(&mut self, version: &Version) -> bool {
        let unused = self.references.get_mut(version).is_some_and(|count| {
            *count -= 1;
            *count == 0
        });
        unused && self.references.remove(version).is_some()
    }
}

impl Instance {
    pub fn load(definition: Arc<Definition>, head: &[u8], parts: &[(String, Vec<u8>)]) -> Result<Self, Unreadable> {
        let (head, root): (Head, Branch) = rmp_serde::from_slice(head).map_err(unreadable)?;
        let mut branches = vec![(ROOT, root)];
        let mut texts = HashMap::new();
        for (key, body) in parts {
            if let Some(id) = key.strip_prefix(BRANCH) {
                branches.push((id.parse().map_err(unreadable)?, rmp_serde::from_slice(body).map_err(unreadable)?));
            } else if let Some(version) = key.strip_prefix(DOCUMENT) {
                texts.insert(version, str::from_utf8(body).map_err(unreadable)?);
            }
        }
        let mut instance = Self::empty(definition, head);
        let mut documents = HashMap::new();
        for (id, mut branch) in branches {
            for reference in branch.documents_mut() {
                let version = reference.version().clone();
                if let Some(text) = texts.remove(version.as_str()) {
                    let root = Element::parse(text).map_err(unreadable)?;
                    documents.insert(version.clone(), Document::stored(root, version.clone()));
                }
                *reference = documents.get(&version).ok_or_else(|| unreadable("a document is missing"))?.clone();
            }
            instance.contents.acquire(id, &mut branch);
            instance.index.mark_branch(id, &branch, true);
            instance.branches.insert(id, branch);
        }
        Ok(instance)
    }

    pub fn has_changes(&self) -> bool {
        !self.unsaved.branches.is_empty() || !self.unsaved.events.is_empty()
    }

    /// From here on the instance counts these as stored. If storing them fails, it must be loaded again.
    pub fn take_changes(&mut self) -> Changes {
        let unsaved = std::mem::take(&mut self.unsaved);
        let mut parts = Vec::new();
        let mut released = Vec::new();
        for id in unsaved.branches {
            let stored = self.contents.by_branch.remove(&id);
            match self.branches.get_mut(&id) {
                Some(branch) => {
                    for document in self.contents.acquire(id, branch) {
                        parts
                            .push((format!("{DOCUMENT}{}", document.version()), Some(document.root().to_xml().into())));
                    }
                    if id != ROOT {
                        parts.push((format!("{BRANCH}{id}"), Some(encode(branch))));
                    }
                }
                None if stored.is_some() => parts.push((format!("{BRANCH}{id}"), None)),
                None => {}
            }
            released.extend(stored.into_iter().flatten());
        }
        released.retain(|version| self.contents.release(version));
        parts.extend(released.iter().map(|version| (format!("{DOCUMENT}{version}"), None)));
        let head = encode(&(&self.head, self.branch(ROOT)));
        Changes { head, parts, effects: unsaved.effects, events: unsaved.events }
    }
}
