use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};

use mediator_xml::output::QName;
use mediator_xml::{ScalarType, XML};

use super::names::NO_NAME;
use super::{Axis, NodeData, NodeKind, Tree, name_hash};

/// A node of a tree. Nodes compare by identity and sort in document order.
#[derive(Clone, Copy)]
pub struct NodeRef<'t> {
    pub(super) tree: &'t Tree,
    pub(super) index: u32,
    /// Namespace nodes are not stored: `n` means the nth namespace of the element at `index`, and 0 the node itself.
    /// The first is always `xml`.
    pub(super) binding: u32,
}

impl<'t> NodeRef<'t> {
    #[inline]
    pub fn tree(self) -> &'t Tree {
        self.tree
    }

    #[inline]
    pub fn kind(self) -> NodeKind {
        if self.binding == 0 { self.data().kind } else { NodeKind::Namespace }
    }

    /// A part that the node lacks is empty.
    #[inline]
    pub fn name(self) -> QName<'t> {
        if self.binding == 0 {
            self.tree.names.get(self.data().name)
        } else {
            QName { prefix: "", local: self.bound().0, namespace: "" }
        }
    }

    pub fn prefix(self) -> &'t str {
        self.name().prefix
    }

    #[inline]
    pub fn local_name(self) -> &'t str {
        if self.binding == 0 { self.tree.names.local(self.data().name) } else { self.bound().0 }
    }

    #[inline]
    pub fn namespace_uri(self) -> &'t str {
        if self.binding == 0 { self.tree.names.namespace(self.data().name) } else { "" }
    }

    /// The name with its prefix.
    pub fn qualified_name(self) -> &'t str {
        if self.binding == 0 { self.tree.names.qualified(self.data().name) } else { self.bound().0 }
    }

    /// Within a tree, the same for nodes with the same name and prefix. It is 0 for nameless and namespace nodes.
    #[inline]
    pub fn name_id(self) -> usize {
        (if self.binding == 0 { self.data().name } else { NO_NAME }) as usize
    }

    /// The [`name_hash`] of the local name.
    #[inline]
    pub fn name_hash(self) -> u32 {
        if self.binding == 0 { self.data().name_hash } else { name_hash(self.bound().0) }
    }

    /// The string-value.
    #[inline(always)]
    pub fn text(self) -> &'t str {
        match self.kind() {
            NodeKind::Root | NodeKind::Element | NodeKind::Text => &self.tree.text[self.data().value.clone()],
            NodeKind::Namespace => self.bound().1,
            _ => &self.tree.values[self.data().value.clone()],
        }
    }

    /// The pieces of a text node, each with whether it is to be written without escaping.
    pub fn text_parts(self) -> impl Iterator<Item = (&'t str, bool)> {
        let (tree, mut left) = (self.tree, self.data().value.clone());
        std::iter::from_fn(move || {
            let start = left.clone().next()?;
            let (end, unescaped) = match tree.unescaped.get(tree.unescaped.partition_point(|part| part.end <= start)) {
                Some(part) if part.start <= start => (part.end, true),
                next => (next.map_or(left.end, |part| part.start), false),
            };
            left.start = end.min(left.end);
            Some((&tree.text[start..left.start], unescaped))
        })
    }

    /// The place in its tree's document order. A namespace node has its element's.
    #[inline]
    pub fn index(self) -> usize {
        self.index as usize
    }

    /// Unique within its tree.
    pub fn number(self) -> u64 {
        u64::from(self.binding) << 32 | u64::from(self.index)
    }

    /// The location of the document or entity that the node was read from. Empty if there is none.
    pub fn base(self) -> &'t str {
        let bases = &self.tree.bases;
        bases[..bases.partition_point(|(first, _)| *first <= self.index)].last().map_or("", |(_, location)| location)
    }

    pub fn scalar_type(self) -> Option<ScalarType> {
        self.data().scalar.filter(|_| self.binding == 0)
    }

    /// Whether this is an element with `xsi:nil="true"`.
    pub fn is_nil(self) -> bool {
        self.binding == 0 && self.data().nil
    }

    #[inline]
    pub fn parent(self) -> Option<Self> {
        match self.kind() {
            NodeKind::Root => None,
            NodeKind::Namespace => Some(self.tree.node(self.index)),
            _ => Some(self.tree.node(self.data().parent)),
        }
    }

    /// The prefixes in scope on an element, each with its namespace, `xml` aside.
    pub fn namespaces(self) -> impl Iterator<Item = (&'t str, &'t str)> {
        let names = &self.tree.names;
        self.scope().iter().map(|&id| (names.local(id), names.namespace(id)))
    }

    /// True only if an element has the same namespaces as its parent.
    pub fn inherits_namespaces(self) -> bool {
        self.data().scope == self.tree.node(self.data().parent).data().scope
    }

    /// For a tree made by `from_element`: indices into `Element::children` from the document element down to this
    /// element or text node. An attribute gives its element's.
    pub fn path(self) -> Vec<usize> {
        let mut path: Vec<usize> = (self.axis(Axis::AncestorOrSelf))
            .filter(|node| node.is_child() && node.data().parent != 0)
            .filter_map(|node| self.tree.origins.get(node.index()).map(|&origin| origin as usize))
            .collect();
        path.reverse();
        path
    }

    /// A part that is not given can be anything.
    #[inline]
    pub(crate) fn has_name(self, local: Option<&str>, namespace: Option<&str>) -> bool {
        if self.binding == 0 {
            return self.tree.names.fits(self.data().name, local, namespace);
        }
        local.is_none_or(|local| local == self.bound().0) && namespace.is_none_or(str::is_empty)
    }

    pub(crate) fn has_child_elements(self) -> bool {
        self.children().any(|child| child.kind() == NodeKind::Element)
    }

    /// At most 255, however many there are.
    #[inline]
    pub(crate) fn child_count(self) -> u8 {
        if self.binding == 0 { self.data().children } else { 0 }
    }

    /// How many nodes its subtree has, with attributes and itself.
    #[inline]
    pub(crate) fn extent(self) -> usize {
        if self.binding == 0 { (self.data().end - self.index) as usize } else { 1 }
    }

    #[inline]
    pub(crate) fn is_child(self) -> bool {
        !matches!(self.kind(), NodeKind::Root | NodeKind::Attribute | NodeKind::Namespace)
    }

    #[inline]
    pub(super) fn data(self) -> &'t NodeData {
        &self.tree.nodes[self.index as usize]
    }

    pub(super) fn scope(self) -> &'t [u32] {
        self.tree.names.scope(self.data().scope)
    }

    /// The prefix and the namespace of a namespace node.
    #[cold]
    fn bound(self) -> (&'t str, &'t str) {
        self.binding.checked_sub(2).and_then(|nth| self.namespaces().nth(nth as usize)).unwrap_or(("xml", XML))
    }

    #[inline]
    fn order(self) -> (u64, u32, u32) {
        (self.tree.serial, self.index, self.binding)
    }
}

impl PartialEq for NodeRef<'_> {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.order() == other.order()
    }
}

impl Eq for NodeRef<'_> {}

impl PartialOrd for NodeRef<'_> {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for NodeRef<'_> {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        self.order().cmp(&other.order())
    }
}

impl Hash for NodeRef<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.order().hash(state);
    }
}

impl fmt::Debug for NodeRef<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}({} at {})", self.kind(), self.qualified_name(), self.index)
    }
}
