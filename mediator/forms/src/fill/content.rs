//! The children of an element.

use std::collections::HashMap;

use mediator_xml::{Element, Field, Name};

use super::element::{Draft, Target};
use super::rebuild::{Change, Edit, rebuild};
use super::{Effort, Filler};
use crate::display;
use crate::layout::{Layout, Slot, fields_in};
use crate::node::Node;
use crate::posted::MAX_LEVELS;

/// Inside this many choices a group is opened by a button, since every branch is laid out.
const MAX_OPEN_CHOICES: usize = 2;

pub(super) struct Parent<'s> {
    pub name: &'s str,
    pub target: Target<'s>,
    children: HashMap<&'s Name, Vec<&'s Element>>,
}

impl<'s> Parent<'s> {
    pub fn occurrences(&self, field: &Field) -> &[&'s Element] {
        self.children.get(&field.name).map_or(&[], Vec::as_slice)
    }

    pub fn has_any(&self, slots: &[Slot]) -> bool {
        fields_in(slots).iter().any(|field| !self.occurrences(field).is_empty())
    }

    pub fn may_change_all(&self, slots: &[Slot]) -> bool {
        fields_in(slots).iter().all(|field| self.target.may_change(&field.name.local))
    }
}

/// Some of an element's fields after the post.
#[derive(Default)]
pub(super) struct Part {
    pub nodes: Vec<Node>,
    pub changes: Vec<Change>,
    pub effort: Effort,
}

impl Part {
    fn append(&mut self, other: Self) {
        self.nodes.extend(other.nodes);
        self.changes.extend(other.changes);
        self.effort.add(other.effort);
    }

    /// Takes the fields of `slots`, which this is the part for, out of the document.
    pub fn discard(&mut self, parent: &Parent, slots: &[Slot]) {
        self.nodes.iter_mut().for_each(Node::discard);
        let removal = |field: &Field| Change {
            name: field.name.clone(),
            existing: parent.occurrences(field).iter().map(|_| Edit::Remove).collect(),
            added: Vec::new(),
        };
        self.changes = fields_in(slots).into_iter().map(removal).collect();
    }
}

impl Filler<'_> {
    pub(super) fn content(&mut self, draft: &mut Draft, target: Target, layout: &Layout) {
        let elements = || target.current.into_iter().flat_map(Element::elements);
        let mut parent = Parent { name: &draft.node.name, target, children: HashMap::new() };
        elements().for_each(|child| parent.children.entry(&child.name).or_default().push(child));
        let part = self.slots(&parent, &layout.slots);
        let unknown = elements().filter(|child| !layout.ranks.contains_key(&child.name));
        let unknown = display::fields(parent.name, unknown, None);
        draft.effort.add(part.effort);
        draft.effort.filled |= !unknown.is_empty();
        draft.node.children.extend(part.nodes.into_iter().chain(unknown));
        draft.element.children = rebuild(target.current.map_or(&[], |current| &current.children), part.changes, layout);
    }

    pub(super) fn slots(&mut self, parent: &Parent, slots: &[Slot]) -> Part {
        let mut all = Part::default();
        for slot in slots {
            all.append(match slot {
                Slot::Field { field, min, max } => self.field(parent, field, *min, *max),
                Slot::Together(slots) => self.together(parent, slots),
                Slot::Choice(choice) => self.choice(parent, choice),
            });
        }
        all
    }

    fn together(&mut self, parent: &Parent, slots: &[Slot]) -> Part {
        let mut part = self.slots(parent, slots);
        if !part.effort.filled && (part.effort.touched || !parent.has_any(slots)) {
            part.discard(parent, slots);
            part.nodes.iter_mut().for_each(|node| node.required = false);
        }
        part
    }

    fn field(&mut self, parent: &Parent, field: &Field, mut min: usize, max: Option<usize>) -> Part {
        let (local, occurrences) = (&field.name.local, parent.occurrences(field));
        let is_simple = field.shape.scalar().is_some();
        let is_locked = (!is_simple || max != Some(1)) && field.details.notes.get("control") == Some("readonly");
        if is_locked || !parent.target.may_change(local) || self.ancestors.len() > MAX_LEVELS {
            let nodes = vec![display::field(parent.name, local, Some(field), occurrences)];
            return Part {
                nodes,
                effort: Effort { touched: false, filled: !occurrences.is_empty() },
                ..Part::default()
            };
        }
        // At the top, absent counts as nil, and a source generates a key that is left out.
        if parent.target.document.is_some_and(|document| field.nillable && max == Some(1) || document.is_key(local)) {
            min = 0;
        }
        let node =
            Node { required: min > 0, ..Node::new(format!("{}/{local}", parent.name), local, &field.details.notes) };
        let is_group = !is_simple && self.layout(&field.shape).is_some();
        let is_closed = is_group && (self.ancestors.contains(&field.shape) || self.choices >= MAX_OPEN_CHOICES);
        if max != Some(1) || is_group && (min == 0 || is_closed) {
            let blank_rows = if is_closed { 0 } else { min.max(usize::from(!is_group)) };
            return self.list(node, field, occurrences, (min, max), blank_rows);
        }
        let (node, edit, effort) = self.occurrence(node, field, occurrences.first().copied());
        let mut change = Change::new(field);
        change.push(edit, !occurrences.is_empty());
        Part { nodes: vec![node], changes: vec![change], effort }
    }
}
