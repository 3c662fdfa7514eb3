//! `xs:choice`. Every branch is in the form, and only the selected one in the result.

use mediator_xml::Notes;

use super::content::{Parent, Part};
use super::{Effort, Filler};
use crate::layout::{Branch, fields_in};
use crate::node::{Alternative, Kind, Node};
use crate::posted::CHOICE;

impl Filler<'_> {
    pub(super) fn choice(&mut self, parent: &Parent, branches: &[Branch], required: bool, notes: &Notes) -> Part {
        let current = branches.iter().position(|branch| parent.has_any(&branch.slots));
        if !branches.iter().all(|branch| parent.may_change_all(&branch.slots)) {
            return self.restricted_choice(parent, branches, current);
        }
        // No other choice of the element starts with the same field.
        let position = fields_in(&branches[0].slots).first().map_or(0, |field| field.position);
        let mut node = Node {
            required,
            kind: Kind::Choice,
            ..Node::new(format!("{CHOICE}{}:{}", parent.name, position + 1), "Choose one", notes)
        };
        self.choices += 1;
        let parts: Vec<Part> = branches.iter().map(|branch| self.slots(parent, &branch.slots)).collect();
        self.choices -= 1;
        let selected = self.selection(&mut node, &parts, current);
        let mut all =
            Part { effort: Effort { touched: selected != current, filled: selected.is_some() }, ..Part::default() };
        for (index, (branch, mut part)) in branches.iter().zip(parts).enumerate() {
            if selected == Some(index) {
                all.effort.add(part.effort);
            } else {
                part.discard(parent, &branch.slots);
            }
            all.changes.extend(part.changes);
            let kind = Kind::Branch(Alternative { value: (index + 1).to_string(), selected: selected == Some(index) });
            let first = part.nodes.first().map_or("", |node| &node.label);
            let label = branch.notes.get("label").unwrap_or(first).to_owned();
            node.children.push(Node { label, kind, children: part.nodes, ..Node::default() });
        }
        if !required {
            let kind = Kind::Branch(Alternative { value: String::new(), selected: selected.is_none() });
            node.children.push(Node { label: "None".into(), kind, ..Node::default() });
        } else if selected.is_none() {
            node.fault.get_or_insert_with(|| "Choose one".into());
        }
        Part { nodes: vec![node], ..all }
    }

    /// A post that does not say which branch it means has chosen the one that it fills in.
    fn selection(&mut self, node: &mut Node, parts: &[Part], current: Option<usize>) -> Option<usize> {
        match self.posted.take(&node.name) {
            Some("") => None,
            Some(number) => {
                let index = (0..parts.len()).find(|index| (index + 1).to_string() == number);
                if index.is_none() {
                    self.posted.misfit(&node.name);
                }
                index
            }
            None => {
                let mut used =
                    (0..parts.len()).filter(|&index| parts[index].effort.touched && parts[index].effort.filled);
                let first = used.next();
                node.fault = used.next().map(|_| "Fill in only one of these".into());
                first.or(current)
            }
        }
    }

    /// With a field that may not change in it, the choice stays as it is.
    fn restricted_choice(&mut self, parent: &Parent, branches: &[Branch], current: Option<usize>) -> Part {
        let open: Vec<&Branch> = branches.iter().filter(|branch| parent.may_change_all(&branch.slots)).collect();
        match (current, open.first()) {
            (Some(current), _) => self.slots(parent, &branches[current].slots),
            (None, Some(branch)) => self.together(parent, &branch.slots),
            (None, None) => Part::default(),
        }
    }
}
