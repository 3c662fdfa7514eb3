//! `xs:choice`. Every branch is in the form, and only the selected one in the result.

use super::content::{Parent, Part};
use super::{Effort, Filler};
use crate::layout::{Branch, Choice};
use crate::node::{Alternative, Kind, Node};
use crate::posted::CHOICE;

impl Filler<'_> {
    pub(super) fn choice(&mut self, parent: &Parent, choice: &Choice) -> Part {
        let Choice { number, ref branches, required, ref notes } = *choice;
        let (branches, locked): (Vec<_>, Vec<_>) =
            branches.iter().partition(|branch| parent.may_change_all(&branch.slots));
        // A branch with a field that may not change can be neither left nor taken.
        if let Some(branch) = locked.iter().find(|branch| parent.has_any(&branch.slots)) {
            return self.slots(parent, &branch.slots);
        } else if branches.is_empty() {
            return Part::default();
        }
        let current = branches.iter().position(|branch| parent.has_any(&branch.slots));
        let name = format!("{CHOICE}{}:{number}", parent.name);
        let mut node = Node { required, kind: Kind::Choice, ..Node::new(name, "Choose one", notes) };
        self.choices += 1;
        let parts: Vec<Part> = branches.iter().map(|branch| self.slots(parent, &branch.slots)).collect();
        self.choices -= 1;
        let selected = self.selection(&mut node, &parts, current);
        let (mut changes, mut effort) =
            (Vec::new(), Effort { touched: selected != current, filled: selected.is_some() });
        for (index, (branch, mut part)) in branches.iter().zip(parts).enumerate() {
            if selected == Some(index) {
                effort.add(part.effort);
            } else {
                part.discard(parent, &branch.slots);
            }
            changes.extend(part.changes);
            node.children.push(branch_node(branch, index, selected, part.nodes));
        }
        if !required {
            let kind = Kind::Branch(Alternative { value: String::new(), selected: selected.is_none() });
            node.children.push(Node { label: "None".into(), kind, ..Node::default() });
        } else if selected.is_none() {
            node.fault = Some("Choose one".into());
        }
        Part { nodes: vec![node], changes, effort }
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
}

fn branch_node(branch: &Branch, index: usize, selected: Option<usize>, children: Vec<Node>) -> Node {
    let label = branch.notes.get("label").or(children.first().map(|first| first.label.as_str())).unwrap_or_default();
    let kind = Kind::Branch(Alternative { value: (index + 1).to_string(), selected: selected == Some(index) });
    Node { label: label.to_owned(), kind, children, ..Node::default() }
}
