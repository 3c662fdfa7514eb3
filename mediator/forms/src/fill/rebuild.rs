//! Applying changes to an element's children. All others keep their places.

use std::collections::HashMap;

use mediator_xml::{Element, Field, Name, Node};

use crate::layout::Layout;

pub(super) enum Edit {
    Keep,
    Set(Element),
    Remove,
}

/// What becomes of one field.
pub(super) struct Change {
    pub name: Name,
    /// For its occurrences, in order.
    pub existing: Vec<Edit>,
    pub added: Vec<Element>,
}

impl Change {
    pub fn new(field: &Field) -> Self {
        Self { name: field.name.clone(), existing: Vec::new(), added: Vec::new() }
    }

    pub fn push(&mut self, edit: Edit, exists: bool) {
        match edit {
            _ if exists => self.existing.push(edit),
            Edit::Set(element) => self.added.push(element),
            Edit::Keep | Edit::Remove => {}
        }
    }
}

pub(super) fn rebuild(children: &[Node], changes: Vec<Change>, layout: &Layout) -> Vec<Node> {
    let (mut edits, mut additions) = (HashMap::new(), Vec::new());
    for Change { name, existing, added } in changes {
        additions.extend((!added.is_empty()).then(|| (layout.ranks[&name], added)));
        edits.insert(name, existing.into_iter());
    }
    let mut ranked: Vec<(usize, Node)> = Vec::with_capacity(children.len());
    let mut rank = 0;
    for child in children {
        let mut edit = None;
        if let Node::Element(element) = child {
            // What the type does not name belongs to the next wildcard, or to a derived type.
            let wildcard = || layout.wildcard_ranks.iter().find(|wildcard| **wildcard >= rank);
            rank = layout.ranks.get(&element.name).or_else(wildcard).copied().unwrap_or(usize::MAX);
            edit = edits.get_mut(&element.name).and_then(Iterator::next);
        }
        match edit {
            None | Some(Edit::Keep) => ranked.push((rank, child.clone())),
            Some(Edit::Set(element)) => ranked.push((rank, Node::Element(element))),
            Some(Edit::Remove) => {}
        }
    }
    for (rank, added) in additions {
        let at = ranked.iter().rposition(|(other, _)| *other <= rank).map_or(0, |last| last + 1);
        ranked.splice(at..at, added.into_iter().map(|element| (rank, Node::Element(element))));
    }
    ranked.into_iter().map(|(_, node)| node).collect()
}
