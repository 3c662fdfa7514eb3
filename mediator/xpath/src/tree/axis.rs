//! The thirteen axes.

use super::{NodeKind, NodeRef, Tree};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Axis {
    Ancestor,
    AncestorOrSelf,
    Attribute,
    Child,
    Descendant,
    DescendantOrSelf,
    Following,
    FollowingSibling,
    Namespace,
    Parent,
    Preceding,
    PrecedingSibling,
    Itself,
}

impl Axis {
    pub(crate) const NAMED: [(&str, Self); 13] = [
        ("ancestor", Self::Ancestor),
        ("ancestor-or-self", Self::AncestorOrSelf),
        ("attribute", Self::Attribute),
        ("child", Self::Child),
        ("descendant", Self::Descendant),
        ("descendant-or-self", Self::DescendantOrSelf),
        ("following", Self::Following),
        ("following-sibling", Self::FollowingSibling),
        ("namespace", Self::Namespace),
        ("parent", Self::Parent),
        ("preceding", Self::Preceding),
        ("preceding-sibling", Self::PrecedingSibling),
        ("self", Self::Itself),
    ];

    pub(crate) fn is_reverse(self) -> bool {
        matches!(self, Self::Ancestor | Self::AncestorOrSelf | Self::Preceding | Self::PrecedingSibling)
    }

    /// The kind of node that a name test selects.
    pub(crate) fn principal_kind(self) -> NodeKind {
        match self {
            Self::Attribute => NodeKind::Attribute,
            Self::Namespace => NodeKind::Namespace,
            _ => NodeKind::Element,
        }
    }

    /// Whether it stays inside the subtree of its origin.
    pub(crate) fn is_downward(self) -> bool {
        matches!(self, Self::Itself | Self::Attribute | Self::Child | Self::Descendant | Self::DescendantOrSelf)
    }

    /// True only if the walk from `wide` passes every node that the walk from `narrow` does.
    pub(crate) fn covers(self, wide: NodeRef<'_>, narrow: NodeRef<'_>) -> bool {
        if wide.tree.serial != narrow.tree.serial || !narrow.is_child() || wide.binding != 0 {
            return false;
        }
        let siblings = || wide.is_child() && wide.data().parent == narrow.data().parent;
        match self {
            Self::Descendant | Self::DescendantOrSelf => (wide.index..wide.data().end).contains(&narrow.index),
            Self::Following => wide.data().end <= narrow.data().end,
            Self::Preceding => wide.index >= narrow.index,
            Self::FollowingSibling => siblings() && wide.index <= narrow.index,
            Self::PrecedingSibling => siblings() && wide.index >= narrow.index,
            _ => false,
        }
    }

    /// Where the part of the axis starts that has to be followed from node to node.
    #[inline(always)]
    fn first_link(self, origin: NodeRef<'_>) -> Option<NodeRef<'_>> {
        match self {
            Self::Itself | Self::AncestorOrSelf | Self::DescendantOrSelf => Some(origin),
            Self::Parent => origin.parent(),
            Self::Namespace if origin.kind() != NodeKind::Element => None,
            Self::PrecedingSibling if !origin.is_child() => None,
            _ => self.next_link(origin, origin),
        }
    }

    #[inline(always)]
    fn next_link<'t>(self, origin: NodeRef<'t>, current: NodeRef<'t>) -> Option<NodeRef<'t>> {
        match self {
            Self::Ancestor | Self::AncestorOrSelf => current.parent(),
            Self::PrecedingSibling => Some(current.tree.node(current.data().previous)).filter(|node| node.index != 0),
            Self::Preceding => preceding(origin, current),
            Self::Namespace => ((current.binding as usize) <= current.scope().len())
                .then_some(NodeRef { binding: current.binding + 1, ..current }),
            _ => None,
        }
    }

    /// The part of the axis that lies in a range of the tree's nodes.
    #[inline(always)]
    fn stretch(self, origin: NodeRef<'_>) -> Stretch<'_> {
        let (tree, data) = (origin.tree, origin.data());
        let (next, end) = match self {
            Self::Following if origin.binding != 0 => (data.content, tree.root().data().end),
            Self::Following if data.kind == NodeKind::Attribute => {
                (tree.node(data.parent).data().content, tree.root().data().end)
            }
            Self::Following => (data.end, tree.root().data().end),
            _ if origin.binding != 0 => (0, 0),
            Self::Child | Self::Descendant | Self::DescendantOrSelf => (data.content, data.end),
            Self::Attribute => (origin.index + 1, data.content),
            Self::FollowingSibling if origin.is_child() => (data.end, tree.node(data.parent).data().end),
            _ => (0, 0),
        };
        Stretch {
            tree,
            next,
            end,
            descends: matches!(self, Self::Descendant | Self::DescendantOrSelf | Self::Following),
        }
    }
}

struct Stretch<'t> {
    tree: &'t Tree,
    next: u32,
    end: u32,
    descends: bool,
}

impl<'t> Iterator for Stretch<'t> {
    type Item = NodeRef<'t>;

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        let node = (self.next < self.end).then(|| self.tree.node(self.next))?;
        self.next = if self.descends { node.data().content } else { node.data().end };
        Some(node)
    }
}

/// The nearest node before `current` that is neither an attribute nor an ancestor of `origin`.
fn preceding<'t>(origin: NodeRef<'t>, mut current: NodeRef<'t>) -> Option<NodeRef<'t>> {
    loop {
        current = current.tree.node(current.index.checked_sub(1)?);
        if current.kind() == NodeKind::Attribute {
            current = current.parent()?;
        }
        if current.data().end <= origin.index {
            return Some(current);
        }
    }
}

/// A step of [`NodeRef::traverse`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Edge<'t> {
    Open(NodeRef<'t>),
    /// Only elements are closed.
    Close(NodeRef<'t>),
}

impl<'t> NodeRef<'t> {
    /// The nodes on an axis, nearest first.
    #[inline(always)]
    pub fn axis(self, axis: Axis) -> impl Iterator<Item = Self> {
        let (mut link, mut stretch) = (axis.first_link(self), axis.stretch(self));
        std::iter::from_fn(
            #[inline(always)]
            move || match link {
                Some(current) => std::mem::replace(&mut link, axis.next_link(self, current)),
                None => stretch.next(),
            },
        )
    }

    #[inline]
    pub fn children(self) -> impl Iterator<Item = Self> {
        Axis::Child.stretch(self)
    }

    #[inline]
    pub fn attributes(self) -> impl Iterator<Item = Self> {
        Axis::Attribute.stretch(self)
    }

    /// This node and its descendants, in the order in which they would be written.
    pub fn traverse(self) -> impl Iterator<Item = Edge<'t>> {
        let is_element = |node: &Self| node.kind() == NodeKind::Element;
        let after = move |node: Self| match Axis::FollowingSibling.stretch(node).next() {
            _ if node == self => None,
            Some(sibling) => Some(Edge::Open(sibling)),
            None => node.parent().filter(is_element).map(Edge::Close),
        };
        std::iter::successors(Some(Edge::Open(self)), move |&edge| match edge {
            Edge::Open(node) => match node.children().next() {
                Some(child) => Some(Edge::Open(child)),
                None if is_element(&node) => Some(Edge::Close(node)),
                None => after(node),
            },
            Edge::Close(node) => after(node),
        })
    }
}
