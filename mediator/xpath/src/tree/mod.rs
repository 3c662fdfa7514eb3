//! Documents as XPath sees them.

mod axis;
mod build;

use std::borrow::Cow;
use std::cmp::Ordering;
use std::collections::HashMap;
use std::fmt;
use std::ops::Range;

pub(crate) use axis::Axis;
use mediator_xml::ScalarType;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NodeKind {
    Root,
    Element,
    Attribute,
    Text,
    Comment,
    ProcessingInstruction,
    Namespace,
}

/// An immutable document. Its nodes lie in document order, so a subtree is a range and order is a comparison of indices.
#[derive(Debug)]
pub struct Tree {
    /// Orders the nodes of different trees.
    serial: u64,
    nodes: Vec<NodeData>,
    names: Vec<NodeName>,
    /// All text nodes end to end, so that the string-value of an element is a slice.
    text: String,
    /// The values of attributes, comments and processing instructions.
    values: String,
    /// Each set of namespaces in scope, as indices into `names`: the prefix is the local part.
    scopes: Vec<Vec<u32>>,
    /// Elements by their `xml:id`.
    ids: HashMap<Box<str>, u32>,
    document_element: u32,
}

#[derive(Debug)]
struct NodeData {
    kind: NodeKind,
    scalar: Option<ScalarType>,
    nil: bool,
    /// Of the local name. It fails most name tests without a look at the name.
    fingerprint: u32,
    name: u32,
    scope: u32,
    parent: u32,
    /// The sibling before. The root, which is nobody's sibling, stands for none.
    previous: u32,
    /// The next node that is not an attribute of this one.
    content: u32,
    /// The next node that is not inside this one.
    end: u32,
    /// The index among the children of the `Element` that this node was made from.
    origin: u32,
    value: Range<usize>,
}

#[derive(Debug)]
struct NodeName {
    prefix: Box<str>,
    local: Box<str>,
    /// Empty for none.
    namespace: Box<str>,
}

/// FNV-1a.
pub(crate) fn fingerprint(local_name: &str) -> u32 {
    local_name.bytes().fold(0x811c_9dc5, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193))
}

impl Tree {
    pub fn root(&self) -> NodeRef<'_> {
        self.node(0)
    }

    pub fn document_element(&self) -> NodeRef<'_> {
        self.node(self.document_element)
    }

    pub(crate) fn element_with_id(&self, id: &str) -> Option<NodeRef<'_>> {
        self.ids.get(id).map(|&index| self.node(index))
    }

    fn node(&self, index: u32) -> NodeRef<'_> {
        NodeRef { tree: self, index, binding: 0 }
    }
}

/// A node of a tree. Nodes compare by identity and sort in document order.
#[derive(Clone, Copy)]
pub struct NodeRef<'t> {
    tree: &'t Tree,
    index: u32,
    /// Namespace nodes are not stored: `n` means the nth namespace of the element at `index`, and 0 the node itself.
    binding: u32,
}

impl<'t> NodeRef<'t> {
    pub fn tree(self) -> &'t Tree {
        self.tree
    }

    pub fn kind(self) -> NodeKind {
        if self.binding == 0 { self.data().kind } else { NodeKind::Namespace }
    }

    /// Empty if the node has no name.
    pub fn local_name(self) -> &'t str {
        &self.name().local
    }

    /// Empty if the name is in no namespace.
    pub fn namespace_uri(self) -> &'t str {
        if self.binding == 0 { &self.name().namespace } else { "" }
    }

    /// The name with its prefix.
    pub fn qualified_name(self) -> Cow<'t, str> {
        let NodeName { prefix, local, .. } = self.name();
        if prefix.is_empty() { Cow::Borrowed(local) } else { format!("{prefix}:{local}").into() }
    }

    pub fn string_value(self) -> Cow<'t, str> {
        self.text().into()
    }

    pub fn scalar_type(self) -> Option<ScalarType> {
        self.data().scalar.filter(|_| self.binding == 0)
    }

    /// Whether this is an element with `xsi:nil="true"`.
    pub fn is_nil(self) -> bool {
        self.binding == 0 && self.data().nil
    }

    pub fn parent(self) -> Option<Self> {
        match self.kind() {
            NodeKind::Root => None,
            NodeKind::Namespace => Some(self.tree.node(self.index)),
            _ => Some(self.tree.node(self.data().parent)),
        }
    }

    /// For a tree made by `from_element`: indices into `Element::children` from the document element down to this
    /// element or text node. An attribute gives its element's.
    pub fn path(self) -> Vec<usize> {
        let mut path: Vec<usize> = (Axis::AncestorOrSelf.walk(self))
            .filter(|node| node.is_child() && node.index != self.tree.document_element)
            .map(|node| node.data().origin as usize)
            .collect();
        path.reverse();
        path
    }

    /// The string-value.
    pub(crate) fn text(self) -> &'t str {
        match self.kind() {
            NodeKind::Root | NodeKind::Element | NodeKind::Text => &self.tree.text[self.data().value.clone()],
            NodeKind::Namespace => &self.name().namespace,
            _ => &self.tree.values[self.data().value.clone()],
        }
    }

    pub(crate) fn has_local_name(self, local: &str, fingerprint: u32) -> bool {
        (self.data().fingerprint == fingerprint || self.binding != 0) && self.local_name() == local
    }

    pub(crate) fn has_child_elements(self) -> bool {
        Axis::Child.walk(self).any(|child| child.kind() == NodeKind::Element)
    }

    fn is_child(self) -> bool {
        !matches!(self.kind(), NodeKind::Root | NodeKind::Attribute | NodeKind::Namespace)
    }

    fn data(self) -> &'t NodeData {
        &self.tree.nodes[self.index as usize]
    }

    fn scope(self) -> &'t [u32] {
        &self.tree.scopes[self.data().scope as usize]
    }

    fn name(self) -> &'t NodeName {
        let name = if self.binding == 0 { self.data().name } else { self.scope()[self.binding as usize - 1] };
        &self.tree.names[name as usize]
    }

    fn order(self) -> (u64, u32, u32) {
        (self.tree.serial, self.index, self.binding)
    }
}

impl PartialEq for NodeRef<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.order() == other.order()
    }
}

impl Eq for NodeRef<'_> {}

impl PartialOrd for NodeRef<'_> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for NodeRef<'_> {
    fn cmp(&self, other: &Self) -> Ordering {
        self.order().cmp(&other.order())
    }
}

impl fmt::Debug for NodeRef<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}({} at {})", self.kind(), self.qualified_name(), self.index)
    }
}
