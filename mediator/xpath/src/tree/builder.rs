use std::sync::atomic::{AtomicU64, Ordering};

use foldhash::HashMap;
use mediator_xml::output::QName;
use mediator_xml::{XML, XSI};

use super::names::{BARE_SCOPE, Interner, NO_NAME, Names};
use super::{NodeData, NodeKind, Tree};
use crate::is_space;

/// Makes a tree from events. An element's namespaces and attributes come before its content, and no attribute twice.
pub struct Builder {
    pub(super) tree: Tree,
    interner: Interner,
    /// The node that is being filled, and its last child so far.
    parent: u32,
    previous: u32,
}

impl Default for Builder {
    fn default() -> Self {
        Self::new()
    }
}

impl Builder {
    pub fn new() -> Self {
        Self::with_capacity(4)
    }

    pub(super) fn with_capacity(nodes: usize) -> Self {
        static SERIAL: AtomicU64 = AtomicU64::new(0);
        let tree = Tree {
            serial: SERIAL.fetch_add(1, Ordering::Relaxed),
            nodes: Vec::with_capacity(nodes),
            names: Names::new(),
            text: String::new(),
            values: String::new(),
            unescaped: Vec::new(),
            origins: Vec::new(),
            ids: HashMap::default(),
            bases: Vec::new(),
            unparsed_entities: HashMap::default(),
        };
        let mut builder = Self { tree, interner: Interner::default(), parent: 0, previous: 0 };
        builder.push(NodeKind::Root, NO_NAME);
        builder
    }

    pub fn finish(mut self) -> Tree {
        self.end_element();
        self.tree
    }

    /// Roughly the memory that the tree takes so far.
    pub fn bytes(&self) -> usize {
        self.tree.bytes()
    }

    /// The base location of the nodes that follow, and of the root if it has no children yet.
    pub fn set_base(&mut self, location: &str) {
        let next = self.tree.nodes.len() as u32;
        self.tree.bases.push((if next == 1 && self.tree.bases.is_empty() { 0 } else { next }, location.into()));
    }

    /// The element inherits the namespaces of its parent.
    #[inline]
    pub fn start_element(&mut self, name: QName<'_>) {
        let (name, start, scope) = (self.intern(name), self.tree.text.len(), self.open().scope);
        let data = self.push_child(NodeKind::Element, name);
        (data.value, data.scope) = (start..start, scope);
        (self.parent, self.previous) = (self.previous, 0);
    }

    #[inline]
    pub fn end_element(&mut self) {
        let (index, end, text_end) = (self.parent, self.tree.nodes.len() as u32, self.tree.text.len());
        let data = self.open();
        (data.end, data.value.end) = (end, text_end);
        (self.parent, self.previous) = (data.parent, index);
    }

    /// An empty namespace undeclares the prefix.
    pub fn namespace(&mut self, prefix: &str, namespace: &str) {
        let scope = self.open().scope;
        self.open().scope = self.interner.declare(&mut self.tree.names, scope, prefix, namespace);
    }

    pub fn attribute(&mut self, name: QName<'_>, value: &str) {
        let id = self.intern(name);
        self.push(NodeKind::Attribute, id);
        self.set_value(value);
        self.open().content += 1;
        match (name.local, name.namespace) {
            ("nil", XSI) => self.open().nil = matches!(value.trim_matches(is_space), "true" | "1"),
            ("id", XML) => self.identify(value),
            _ => {}
        }
    }

    /// XPath has no empty text nodes, and none next to each other.
    #[inline]
    pub fn text(&mut self, text: &str) {
        let start = self.tree.text.len();
        self.tree.text.push_str(text);
        let previous = &mut self.tree.nodes[self.previous as usize];
        if previous.kind == NodeKind::Text {
            previous.value.end += text.len();
        } else if !text.is_empty() {
            self.push_child(NodeKind::Text, NO_NAME).value = start..start + text.len();
        }
    }

    /// Text that is to be written without escaping.
    pub fn raw(&mut self, text: &str) {
        let start = self.tree.text.len();
        self.tree.unescaped.extend((!text.is_empty()).then_some(start..start + text.len()));
        self.text(text);
    }

    pub fn comment(&mut self, text: &str) {
        self.push_child(NodeKind::Comment, NO_NAME);
        self.set_value(text);
    }

    pub fn instruction(&mut self, target: &str, text: &str) {
        let name = self.intern(QName { prefix: "", local: target, namespace: "" });
        self.push_child(NodeKind::ProcessingInstruction, name);
        self.set_value(text);
    }

    /// Gives the open element an ID, unless an earlier one has it.
    pub(super) fn identify(&mut self, id: &str) {
        self.tree.ids.entry(id.trim_matches(is_space).into()).or_insert(self.parent);
    }

    /// The node that is being filled.
    pub(super) fn open_index(&self) -> u32 {
        self.parent
    }

    #[inline]
    fn open(&mut self) -> &mut NodeData {
        &mut self.tree.nodes[self.parent as usize]
    }

    #[inline]
    pub(super) fn latest(&mut self) -> &mut NodeData {
        let index = self.tree.nodes.len() - 1;
        &mut self.tree.nodes[index]
    }

    fn set_value(&mut self, value: &str) {
        let start = self.tree.values.len();
        self.tree.values.push_str(value);
        self.latest().value = start..start + value.len();
    }

    #[inline]
    fn intern(&mut self, name: QName<'_>) -> u32 {
        self.interner.name(&mut self.tree.names, name)
    }

    #[inline]
    fn push_child(&mut self, kind: NodeKind, name: u32) -> &mut NodeData {
        let parent = self.open();
        parent.children = parent.children.saturating_add(1);
        self.previous = self.push(kind, name);
        self.latest()
    }

    #[inline]
    fn push(&mut self, kind: NodeKind, name: u32) -> u32 {
        let index = self.tree.nodes.len() as u32;
        self.tree.nodes.push(NodeData {
            kind,
            scalar: None,
            nil: false,
            children: 0,
            name,
            name_hash: self.tree.names.hash(name),
            scope: BARE_SCOPE,
            parent: self.parent,
            previous: self.previous,
            content: index + 1,
            end: index + 1,
            value: 0..0,
        });
        index
    }
}
