//! One assignee's listed activities.

use std::collections::{BTreeSet, HashMap};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;
use std::time::Instant;

use crate::worklist::{Cursor, Row};
use crate::{WorkItem, columns};

pub(super) struct Queue {
    /// In no order, and side by side, since every page reads them all.
    entries: Vec<Entry>,
    positions: HashMap<Cursor, usize>,
    kinds: BTreeSet<Arc<Kind>>,
    /// The entries' fingerprints, combined so that their order does not count.
    stamp: u64,
    pub used_at: Instant,
}

/// What many activities have in common.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Kind {
    pub wftype: String,
    pub name: String,
    pub is_shared: bool,
}

pub(super) struct Entry {
    pub cursor: Cursor,
    pub kind: Arc<Kind>,
    pub priority: i64,
    pub due_at: Option<i64>,
    pub holder: Option<Box<str>>,
    pub excluded: Box<str>,
    /// All that a search looks at, folded.
    pub text: Box<str>,
    wfid: Box<str>,
    subject: Option<Box<str>>,
}

impl Queue {
    pub fn new() -> Self {
        Self {
            entries: Vec::new(),
            positions: HashMap::new(),
            kinds: BTreeSet::new(),
            stamp: 0,
            used_at: Instant::now(),
        }
    }

    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    /// Those that some entry has.
    pub fn kinds(&self) -> impl Iterator<Item = &Kind> {
        self.kinds.iter().filter(|kind| Arc::strong_count(kind) > 1).map(|kind| &**kind)
    }

    pub fn stamp(&self) -> u64 {
        self.stamp
    }

    /// Adds the activity, or replaces it.
    pub fn put(&mut self, row: Row) {
        self.remove(row.cursor);
        let text = [row.subject.as_deref().unwrap_or_default(), &row.wfid, &row.name, &row.wftype].join(" ");
        let entry = Entry {
            cursor: row.cursor,
            kind: self.kind(Kind { wftype: row.wftype, name: row.name, is_shared: columns::is_role(&row.assignee) }),
            priority: row.priority,
            due_at: row.due_at,
            holder: row.holder.map(Into::into),
            excluded: row.excluded.into(),
            text: columns::folded(&text).into(),
            wfid: row.wfid.into(),
            subject: row.subject.map(Into::into),
        };
        self.stamp ^= entry.fingerprint();
        self.positions.insert(entry.cursor, self.entries.len());
        self.entries.push(entry);
    }

    pub fn remove(&mut self, cursor: Cursor) {
        let Some(position) = self.positions.remove(&cursor) else { return };
        self.stamp ^= self.entries.swap_remove(position).fingerprint();
        if let Some(moved) = self.entries.get(position) {
            self.positions.insert(moved.cursor, position);
        }
    }

    fn kind(&mut self, kind: Kind) -> Arc<Kind> {
        let kind = self.kinds.get(&kind).cloned().unwrap_or_else(|| Arc::new(kind));
        self.kinds.insert(kind.clone());
        kind
    }
}

impl Entry {
    /// Of the activity, and of what can change while it is open.
    fn fingerprint(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        (self.cursor, &self.holder, &self.excluded).hash(&mut hasher);
        hasher.finish()
    }

    pub fn item(&self, cursor: String) -> WorkItem {
        WorkItem {
            cursor,
            name: self.kind.name.clone(),
            wftype: self.kind.wftype.clone(),
            wfid: self.wfid.to_string(),
            pid: self.cursor.pid,
            subject: self.subject.as_deref().map(str::to_owned),
            priority: self.priority,
            opened_at: self.cursor.opened_at,
            due_at: self.due_at,
            is_shared: self.kind.is_shared,
            holder: self.holder.as_deref().map(str::to_owned),
        }
    }
}
