//! The thirteen axes.

use super::{NodeKind, NodeRef};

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

    #[inline(always)]
    fn first(self, origin: NodeRef<'_>) -> Option<NodeRef<'_>> {
        let data = origin.data();
        let is_element = origin.kind() == NodeKind::Element;
        match self {
            Self::Itself | Self::AncestorOrSelf | Self::DescendantOrSelf => Some(origin),
            Self::Child | Self::Descendant => Self::Descendant.next(origin, origin),
            Self::Parent | Self::Ancestor => origin.parent(),
            Self::Attribute | Self::Namespace if !is_element => None,
            Self::FollowingSibling | Self::PrecedingSibling if !origin.is_child() => None,
            Self::Following if origin.binding == 0 && origin.kind() != NodeKind::Attribute => {
                origin.before(data.end, origin.tree.root().data().end)
            }
            Self::Following => self.next(origin, origin.parent()?),
            _ => self.next(origin, origin),
        }
    }

    #[inline(always)]
    fn next<'t>(self, origin: NodeRef<'t>, current: NodeRef<'t>) -> Option<NodeRef<'t>> {
        let (tree, data) = (current.tree, current.data());
        match self {
            Self::Itself | Self::Parent => None,
            Self::Child => current.before(data.end, origin.data().end),
            Self::Attribute => current.before(current.index + 1, origin.data().content),
            Self::Descendant | Self::DescendantOrSelf if origin.binding != 0 => None,
            Self::Descendant | Self::DescendantOrSelf => current.before(data.content, origin.data().end),
            Self::Ancestor | Self::AncestorOrSelf => current.parent(),
            Self::Following => current.before(data.content, tree.root().data().end),
            Self::FollowingSibling => current.before(data.end, tree.node(data.parent).data().end),
            Self::PrecedingSibling => (data.previous != 0).then(|| tree.node(data.previous)),
            Self::Preceding => preceding(origin, current),
            Self::Namespace => ((current.binding as usize) <= current.scope().len())
                .then_some(NodeRef { binding: current.binding + 1, ..current }),
        }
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
        let mut next = axis.first(self);
        std::iter::from_fn(
            #[inline(always)]
            move || {
                let current = next?;
                next = axis.next(self, current);
                Some(current)
            },
        )
    }

    /// This node and its descendants, in the order in which they would be written.
    pub fn traverse(self) -> impl Iterator<Item = Edge<'t>> {
        let is_element = |node: &Self| node.kind() == NodeKind::Element;
        let after = move |node: Self| match Axis::FollowingSibling.first(node) {
            _ if node == self => None,
            Some(sibling) => Some(Edge::Open(sibling)),
            None => node.parent().filter(is_element).map(Edge::Close),
        };
        std::iter::successors(Some(Edge::Open(self)), move |&edge| match edge {
            Edge::Open(node) => match Axis::Child.first(node) {
                Some(child) => Some(Edge::Open(child)),
                None if is_element(&node) => Some(Edge::Close(node)),
                None => after(node),
            },
            Edge::Close(node) => after(node),
        })
    }

    /// The node of this tree at `index`, if that lies before `end`.
    #[inline]
    fn before(self, index: u32, end: u32) -> Option<Self> {
        (index < end).then(|| self.tree.node(index))
    }
}
