//! The names and the namespace scopes of a tree, each stored once.

use std::hash::BuildHasher;
use std::ops::Range;

use foldhash::HashMap;
use foldhash::fast::RandomState;
use hashbrown::HashTable;
use mediator_xml::output::QName;

pub(super) const NO_NAME: u32 = 0;
/// The scope in which only `xml` is declared.
pub(super) const BARE_SCOPE: u32 = 0;

/// Of a local name, and the same in every tree. It is FNV-1a.
pub fn name_hash(local: &str) -> u32 {
    local.bytes().fold(0x811c_9dc5, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193))
}

#[derive(Debug)]
pub(super) struct Names {
    /// Each name as `prefix:local` and then its namespace, end to end.
    spellings: String,
    entries: Vec<Entry>,
    /// The namespaces of each scope after the bare one, `xml` aside. They are names whose local part is the prefix.
    scopes: Vec<Box<[u32]>>,
    bindings: usize,
}

/// Offsets into the spellings.
#[derive(Debug, Default)]
struct Entry {
    start: usize,
    local: usize,
    namespace: usize,
    end: usize,
    hash: u32,
}

impl Names {
    pub fn new() -> Self {
        let mut entries = Vec::with_capacity(4);
        entries.push(Entry { hash: name_hash(""), ..Entry::default() });
        Self { spellings: String::new(), entries, scopes: Vec::new(), bindings: 0 }
    }

    pub fn count(&self) -> usize {
        self.entries.len()
    }

    pub fn bytes(&self) -> usize {
        self.spellings.len() + size_of_val(&*self.entries) + self.bindings * size_of::<u32>()
    }

    #[inline]
    pub fn get(&self, id: u32) -> QName<'_> {
        QName { prefix: self.prefix(id), local: self.local(id), namespace: self.namespace(id) }
    }

    #[inline]
    pub fn prefix(&self, id: u32) -> &str {
        let entry = &self.entries[id as usize];
        if entry.local == entry.start { "" } else { &self.spellings[entry.start..entry.local - 1] }
    }

    #[inline]
    pub fn local(&self, id: u32) -> &str {
        let entry = &self.entries[id as usize];
        &self.spellings[entry.local..entry.namespace]
    }

    #[inline]
    pub fn qualified(&self, id: u32) -> &str {
        let entry = &self.entries[id as usize];
        &self.spellings[entry.start..entry.namespace]
    }

    #[inline]
    pub fn namespace(&self, id: u32) -> &str {
        let entry = &self.entries[id as usize];
        &self.spellings[entry.namespace..entry.end]
    }

    #[inline]
    pub fn hash(&self, id: u32) -> u32 {
        self.entries[id as usize].hash
    }

    pub fn scope(&self, scope: u32) -> &[u32] {
        scope.checked_sub(1).map_or(&[], |index| &self.scopes[index as usize])
    }

    /// A part that is not given can be anything.
    #[inline(always)]
    pub fn fits(&self, id: u32, local: Option<&str>, namespace: Option<&str>) -> bool {
        let entry = &self.entries[id as usize];
        local.is_none_or(|local| self.spells(entry.local..entry.namespace, local))
            && namespace.is_none_or(|namespace| self.spells(entry.namespace..entry.end, namespace))
    }

    #[inline(always)]
    fn spells(&self, range: Range<usize>, text: &str) -> bool {
        range.end - range.start == text.len()
            && (text.is_empty() || self.spellings.as_bytes()[range] == *text.as_bytes())
    }

    #[inline]
    fn is(&self, id: u32, name: QName<'_>) -> bool {
        self.fits(id, Some(name.local), Some(name.namespace))
            && (name.namespace.is_empty() || self.prefix(id) == name.prefix)
    }

    fn add(&mut self, name: QName<'_>) -> u32 {
        let start = self.spellings.len();
        self.spellings.reserve(32);
        if !name.prefix.is_empty() {
            self.spellings.extend([name.prefix, ":"]);
        }
        let local = self.spellings.len();
        self.spellings.extend([name.local, name.namespace]);
        let (namespace, end) = (local + name.local.len(), self.spellings.len());
        self.entries.push(Entry { start, local, namespace, end, hash: name_hash(name.local) });
        self.entries.len() as u32 - 1
    }
}

/// Finds names and scopes again while a tree is built.
#[derive(Default)]
pub(super) struct Interner {
    hasher: RandomState,
    ids: HashTable<u32>,
    /// The scope that a scope becomes with one more declaration.
    extended: HashMap<(u32, u32), u32>,
}

impl Interner {
    #[inline]
    pub fn name(&mut self, names: &mut Names, name: QName<'_>) -> u32 {
        let hash_of = |name: QName<'_>| match name.namespace {
            "" => self.hasher.hash_one(name.local),
            namespace => self.hasher.hash_one((name.prefix, name.local, namespace)),
        };
        let hash = hash_of(name);
        if let Some(&id) = self.ids.find(hash, |&id| names.is(id, name)) {
            return id;
        }
        let id = names.add(name);
        self.ids.insert_unique(hash, id, |&id| hash_of(names.get(id)));
        id
    }

    /// `scope` with the prefix bound to the namespace, or to nothing if that is empty.
    pub fn declare(&mut self, names: &mut Names, scope: u32, prefix: &str, namespace: &str) -> u32 {
        let bound = names.scope(scope).iter().copied().find(|&id| names.local(id) == prefix);
        if prefix == "xml" || bound.map_or("", |id| names.namespace(id)) == namespace {
            return scope;
        }
        let binding = self.name(names, QName { prefix: "", local: prefix, namespace });
        *self.extended.entry((scope, binding)).or_insert_with(|| {
            let others = names.scope(scope).iter().copied().filter(|&id| Some(id) != bound);
            let bindings: Box<[u32]> = others.chain((!namespace.is_empty()).then_some(binding)).collect();
            names.bindings += bindings.len();
            names.scopes.push(bindings);
            names.scopes.len() as u32
        })
    }
}
