//! Documents as XPath sees them.

mod axis;
mod builder;
mod load;
mod names;
mod node;

use std::ops::Range;

pub use axis::{Axis, Edge};
pub use builder::Builder;
use foldhash::HashMap;
pub use load::Strip;
use mediator_xml::ScalarType;
use names::Names;
pub use names::name_hash;
pub use node::NodeRef;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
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
    serial: u64,
    nodes: Vec<NodeData>,
    names: Names,
    /// All text nodes end to end, so that the string-value of an element is a slice.
    text: String,
    /// The values of attributes, comments and processing instructions.
    values: String,
    /// The parts of `text` that are to be written without escaping, in order.
    unescaped: Vec<Range<usize>>,
    /// For a tree made from an `Element`: each node's index among the children there.
    origins: Vec<u32>,
    ids: HashMap<Box<str>, u32>,
    /// Each base location, with the first node that has it.
    bases: Vec<(u32, Box<str>)>,
    unparsed_entities: HashMap<Box<str>, Box<str>>,
}

#[derive(Debug)]
struct NodeData {
    kind: NodeKind,
    scalar: Option<ScalarType>,
    nil: bool,
    /// Counted as far as the type goes.
    children: u8,
    name: u32,
    /// Of the local name. It fails most name tests without a look at the name.
    name_hash: u32,
    scope: u32,
    parent: u32,
    /// The sibling before. The root, which is nobody's sibling, stands for none.
    previous: u32,
    /// The next node that is not an attribute of this one.
    content: u32,
    /// The next node that is not inside this one.
    end: u32,
    value: Range<usize>,
}

impl Tree {
    #[inline]
    pub fn root(&self) -> NodeRef<'_> {
        self.node(0)
    }

    /// The root, for a fragment without elements.
    pub fn document_element(&self) -> NodeRef<'_> {
        self.root().children().find(|child| child.kind() == NodeKind::Element).unwrap_or(self.root())
    }

    /// Unique in this process. It orders the nodes of different trees.
    pub fn serial(&self) -> u64 {
        self.serial
    }

    /// Puts it after all trees that this is not done to. A tree that is kept would otherwise come after the trees of
    /// its first use, and before those of the next.
    pub fn ordered_last(self) -> Self {
        Self { serial: self.serial | 1 << 63, ..self }
    }

    /// All nodes but those of namespaces, in document order.
    pub fn nodes(&self) -> impl Iterator<Item = NodeRef<'_>> {
        (0..self.nodes.len() as u32).map(|index| self.node(index))
    }

    /// More than any [`NodeRef::index`].
    pub fn node_count(&self) -> usize {
        self.nodes.len()
    }

    /// More than any [`NodeRef::name_id`].
    pub fn name_count(&self) -> usize {
        self.names.count()
    }

    /// Roughly the memory that it takes.
    pub fn bytes(&self) -> usize {
        let nodes = size_of_val(&*self.nodes);
        size_of::<Self>() + nodes + self.names.bytes() + self.text.len() + self.values.len()
    }

    /// By `xml:id`, or by an attribute that the DTD declares as an ID.
    pub fn element_with_id(&self, id: &str) -> Option<NodeRef<'_>> {
        self.ids.get(id).map(|&index| self.node(index))
    }

    /// The entity's URI.
    pub fn unparsed_entity(&self, name: &str) -> Option<&str> {
        self.unparsed_entities.get(name).map(|uri| &**uri)
    }

    #[inline]
    fn node(&self, index: u32) -> NodeRef<'_> {
        NodeRef { tree: self, index, binding: 0 }
    }
}
