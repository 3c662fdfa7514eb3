use std::fmt;
use std::ops::{Deref, Range};
use std::sync::Arc;

use crate::NodeRef;

/// Room for the columns of most rows.
const FIRST_CAPACITY: usize = 16;

/// Nodes in document order, each once. They may be of several trees. Clones and slices copy no nodes.
#[derive(Clone, Default)]
pub struct NodeSet<'t>(Storage<'t>);

#[derive(Clone, Default)]
enum Storage<'t> {
    #[default]
    Empty,
    One(NodeRef<'t>),
    /// Two or more neighbours in a list.
    Part(Arc<Vec<NodeRef<'t>>>, Range<usize>),
}

impl<'t> NodeSet<'t> {
    fn ordered(nodes: Vec<NodeRef<'t>>) -> Self {
        match nodes.len() {
            0 | 1 => nodes.first().copied().into(),
            length => Self(Storage::Part(Arc::new(nodes), 0..length)),
        }
    }

    /// The nodes come in document order, each once.
    #[inline(always)]
    pub(crate) fn in_order(mut nodes: impl Iterator<Item = NodeRef<'t>>) -> Self {
        let Some(first) = nodes.next() else { return Self::default() };
        let Some(second) = nodes.next() else { return first.into() };
        let mut all = Vec::with_capacity(FIRST_CAPACITY);
        all.extend([first, second]);
        all.extend(nodes);
        Self::ordered(all)
    }

    pub fn slice(&self, range: Range<usize>) -> Self {
        match (&self.0, &self[range.clone()]) {
            (Storage::Part(list, own), [_, _, ..]) => {
                Self(Storage::Part(list.clone(), own.start + range.start..own.start + range.end))
            }
            (_, few) => few.first().copied().into(),
        }
    }

    pub fn union(&self, other: &Self) -> Self {
        let (small, large) = if self.len() < other.len() { (self, other) } else { (other, self) };
        if small.iter().all(|node| large.binary_search(node).is_ok()) {
            return large.clone();
        }
        [&**self, &**other].concat().into()
    }

    /// The memory that nothing but this keeps in use.
    pub fn own_bytes(&self) -> usize {
        match &self.0 {
            Storage::Part(list, _) if Arc::strong_count(list) == 1 => size_of_val(&list[..]),
            _ => 0,
        }
    }

    /// How many nodes both have.
    pub(crate) fn overlap(&self, other: &Self) -> usize {
        let (small, large) = if self.len() < other.len() { (self, other) } else { (other, self) };
        small.iter().filter(|node| large.binary_search(node).is_ok()).count()
    }

    /// The nodes that lie neither before the first node of `bounds` nor after its last.
    pub(crate) fn within(&self, bounds: &Self) -> Self {
        let (Some(first), Some(last)) = (bounds.first(), bounds.last()) else { return Self::default() };
        self.slice(self.partition_point(|node| node < first)..self.partition_point(|node| node <= last))
    }

    /// The list that this is a part of, if something else holds it too, so that it may turn up again.
    pub(crate) fn shared_list(&self) -> Option<&Arc<Vec<NodeRef<'t>>>> {
        match &self.0 {
            Storage::Part(list, _) if Arc::strong_count(list) > 1 => Some(list),
            _ => None,
        }
    }

    /// The whole list that this is a part of.
    pub(crate) fn whole(&self) -> Self {
        match &self.0 {
            Storage::Part(list, _) => Self(Storage::Part(list.clone(), 0..list.len())),
            _ => self.clone(),
        }
    }

    pub(crate) fn is_whole(&self) -> bool {
        !matches!(&self.0, Storage::Part(list, range) if range.len() < list.len())
    }
}

/// Sorts into document order and drops duplicates. Most steps give their nodes in order, and cost one pass here.
pub(crate) fn put_in_order(nodes: &mut Vec<NodeRef<'_>>) {
    if !nodes.is_sorted_by(|a, b| a < b) {
        // The stable sort merges runs that are in order, and there is one for each origin.
        nodes.sort();
        nodes.dedup();
    }
}

/// Gathers nodes that arrive in document order, or all in its reverse. It allocates only once there is a second lot.
#[derive(Default)]
pub(crate) struct Collector<'t> {
    first: NodeSet<'t>,
    all: Vec<NodeRef<'t>>,
}

impl<'t> Collector<'t> {
    #[inline]
    pub fn add(&mut self, nodes: NodeSet<'t>) {
        if self.first.is_empty() {
            self.first = nodes;
            return;
        }
        if self.all.is_empty() {
            self.all.reserve(FIRST_CAPACITY);
            self.all.extend_from_slice(&self.first);
        }
        match *nodes {
            [node] => self.all.push(node),
            _ => self.all.extend_from_slice(&nodes),
        }
    }

    #[inline]
    pub fn finish(mut self) -> NodeSet<'t> {
        match self.all[..] {
            [] => return self.first,
            [first, second, ..] if first > second => self.all.reverse(),
            _ => {}
        }
        NodeSet::ordered(self.all)
    }
}

impl<'t> Deref for NodeSet<'t> {
    type Target = [NodeRef<'t>];

    #[inline]
    fn deref(&self) -> &Self::Target {
        match &self.0 {
            Storage::Empty => &[],
            Storage::One(node) => std::slice::from_ref(node),
            Storage::Part(list, range) => &list[range.clone()],
        }
    }
}

impl<'t> From<NodeRef<'t>> for NodeSet<'t> {
    #[inline]
    fn from(node: NodeRef<'t>) -> Self {
        Self(Storage::One(node))
    }
}

impl<'t> From<Option<NodeRef<'t>>> for NodeSet<'t> {
    #[inline]
    fn from(node: Option<NodeRef<'t>>) -> Self {
        Self(node.map_or(Storage::Empty, Storage::One))
    }
}

/// The nodes may be in any order, and repeat.
impl<'t> From<Vec<NodeRef<'t>>> for NodeSet<'t> {
    fn from(mut nodes: Vec<NodeRef<'t>>) -> Self {
        put_in_order(&mut nodes);
        Self::ordered(nodes)
    }
}

impl<'t> FromIterator<NodeRef<'t>> for NodeSet<'t> {
    fn from_iter<I: IntoIterator<Item = NodeRef<'t>>>(nodes: I) -> Self {
        Vec::from_iter(nodes).into()
    }
}

impl<'a, 't> IntoIterator for &'a NodeSet<'t> {
    type Item = &'a NodeRef<'t>;
    type IntoIter = std::slice::Iter<'a, NodeRef<'t>>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl<'t> IntoIterator for NodeSet<'t> {
    type Item = NodeRef<'t>;
    type IntoIter = IntoNodes<'t>;

    fn into_iter(self) -> Self::IntoIter {
        IntoNodes { left: 0..self.len(), nodes: self }
    }
}

pub struct IntoNodes<'t> {
    nodes: NodeSet<'t>,
    left: Range<usize>,
}

impl<'t> Iterator for IntoNodes<'t> {
    type Item = NodeRef<'t>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        self.left.next().map(|index| self.nodes[index])
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.left.size_hint()
    }
}

impl PartialEq for NodeSet<'_> {
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}

impl fmt::Debug for NodeSet<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (**self).fmt(f)
    }
}
