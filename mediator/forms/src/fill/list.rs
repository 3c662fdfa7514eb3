//! Repeating rows. An optional group is a list of at most one.

use mediator_xml::{Element, Field};

use super::content::Part;
use super::rebuild::{Change, Edit};
use super::{Effort, Filler};
use crate::node::{Kind, Node};

/// However many rows a type requires, a form starts with no more blank ones.
const MAX_BLANK_ROWS: usize = 20;

impl Filler<'_> {
    pub(super) fn list(
        &mut self,
        mut list: Node,
        field: &Field,
        existing: &[&Element],
        (min, max): (usize, Option<usize>),
        blank_rows: usize,
    ) -> Part {
        let is_single = max == Some(1);
        let has_room = |rows: usize| max.is_none_or(|max| rows < max);
        let mut keys = self.posted.rows(&list.name, existing.len(), blank_rows.min(MAX_BLANK_ROWS));
        let next = |keys: &[usize]| keys.last().map_or(0, |last| *last).max(existing.len()) + 1;
        if self.posted.adds_to(&list.name) && has_room(keys.len()) {
            let key = next(&keys);
            self.added = Some(Node::row_of(&list, key, None).name);
            keys.push(key);
        }
        let mut change = Change { existing: existing.iter().map(|_| Edit::Remove).collect(), ..Change::new(field) };
        let (mut effort, mut shown_keys) = (Effort::default(), Vec::new());
        for key in keys {
            let row = Node::row_of(&list, key, (!is_single).then_some(shown_keys.len() + 1));
            let is_removed = self.posted.removes(&row.name);
            let (row, edit, in_row) = self.row(row, field, existing.get(key - 1).copied());
            if is_removed {
                continue;
            }
            let kind = Kind::Row { can_remove: true, is_kept: !matches!(edit, Edit::Remove) };
            list.children.push(Node { kind, children: vec![row], ..Node::default() });
            match change.existing.get_mut(key - 1) {
                Some(place) => *place = edit,
                None => change.push(edit, false),
            }
            effort.add(in_row);
            shown_keys.push(key);
        }
        let kept = change.existing.iter().filter(|edit| !matches!(edit, Edit::Remove)).count();
        effort.touched |= kept < existing.len();
        list.fault = count_fault(kept + change.added.len(), min, max);
        if shown_keys.len() <= min {
            list.children.iter_mut().for_each(forbid_removal);
        }
        let blank = self.blank(Node::row_of(&list, 0, (!is_single).then_some(shown_keys.len() + 1)), field);
        let kind = Kind::Blank { next: next(&shown_keys) };
        list.children.extend(blank.map(|row| Node { kind, children: vec![row], ..Node::default() }));
        list.kind = Kind::List { can_add: has_room(shown_keys.len()), keys: shown_keys, is_single };
        Part { nodes: vec![list], changes: vec![change], effort }
    }

    /// A list inside a blank row gets none, or a recursive type would have no end.
    fn blank(&mut self, row: Node, field: &Field) -> Option<Node> {
        (row.name.matches("[0]").count() == 1).then(|| {
            let (mut row, ..) = self.row(row, field, None);
            row.excuse();
            Node { kind: Kind::Row { can_remove: true, is_kept: false }, children: vec![row], ..Node::default() }
        })
    }

    fn row(&mut self, row: Node, field: &Field, current: Option<&Element>) -> (Node, Edit, Effort) {
        let shape = &field.shape;
        // An element with nothing to fill in says something by being there.
        let is_marker = shape.scalar().is_none()
            && !shape.has_attributes()
            && self.layout(shape).is_some_and(|layout| layout.slots.is_empty());
        let (row, edit, mut effort) = self.occurrence(Node { required: is_marker, ..row }, field, current);
        effort.add(Effort { touched: is_marker && current.is_none(), filled: is_marker });
        (row, edit, effort)
    }
}

fn forbid_removal(row: &mut Node) {
    if let Kind::Row { can_remove, .. } = &mut row.kind {
        *can_remove = false;
    }
}

fn count_fault(rows: usize, min: usize, max: Option<usize>) -> Option<String> {
    match (min, max) {
        (1, Some(1)) if rows == 0 => Some("Fill this in".into()),
        (1, _) if rows == 0 => Some("Fill in at least one".into()),
        _ if rows < min => Some(format!("Fill in at least {min}; this has {rows}")),
        (_, Some(max)) if rows > max => Some(format!("Keep at most {max}; this has {rows}")),
        _ => None,
    }
}
