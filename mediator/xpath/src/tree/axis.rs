//! The thirteen axes.

use super::{NodeKind, NodeRef};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Axis {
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
    pub const NAMED: [(&str, Self); 13] = [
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

    pub fn is_reverse(self) -> bool {
        matches!(self, Self::Ancestor | Self::AncestorOrSelf | Self::Preceding | Self::PrecedingSibling)
    }

    /// The kind of node that a name test selects.
    pub fn principal_kind(self) -> NodeKind {
        match self {
            Self::Attribute => NodeKind::Attribute,
            Self::Namespace => NodeKind::Namespace,
            _ => NodeKind::Element,
        }
    }

    /// The nodes on this axis, nearest first.
    pub fn walk(self, origin: NodeRef<'_>) -> impl Iterator<Item = NodeRef<'_>> {
        std::iter::successors(self.first(origin), move |&current| self.next(origin, current))
    }

    /// True only if the walk from `wide` passes every node that the walk from `narrow` does.
    pub fn covers(self, wide: NodeRef<'_>, narrow: NodeRef<'_>) -> bool {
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

    fn first(self, origin: NodeRef<'_>) -> Option<NodeRef<'_>> {
        let data = origin.data();
        let is_element = origin.kind() == NodeKind::Element;
        match self {
            Self::Itself | Self::AncestorOrSelf | Self::DescendantOrSelf => Some(origin),
            Self::Child | Self::Descendant => Self::Descendant.next(origin, origin),
            Self::Parent | Self::Ancestor => origin.parent(),
            Self::Attribute | Self::Namespace if !is_element => None,
            Self::FollowingSibling | Self::PrecedingSibling if !origin.is_child() => None,
            Self::Following => match origin.kind() {
                NodeKind::Attribute => self.next(origin, origin.parent()?),
                NodeKind::Namespace => self.next(origin, origin),
                _ => origin.before(data.end, origin.tree.root().data().end),
            },
            _ => self.next(origin, origin),
        }
    }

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
            Self::Namespace => ((current.binding as usize) < current.scope().len())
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

impl NodeRef<'_> {
    /// The node of this tree at `index`, if that lies before `end`.
    fn before(self, index: u32, end: u32) -> Option<Self> {
        (index < end).then(|| self.tree.node(index))
    }
}
