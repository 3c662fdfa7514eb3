//! Mine and theirs. The form goes on editing the document as it was first shown, and a field that others have changed
//! since is sent only if the person chooses so.

use mediator_document::{Conflict, Version, changed_fields, conflicts};
use mediator_xml::{Element, Field, Shape};

use super::Filler;
use super::document::Fields;
use crate::node::{Alternative, Kind, Node};
use crate::posted::KEEP;
use crate::{display, label};

impl Filler<'_> {
    /// Returns the fields that others have changed. Of those, `changed` is left with the ones to overwrite.
    pub(super) fn conflicts(
        &mut self,
        root: &mut Node,
        shape: Option<&Shape>,
        [shown, mine, latest]: [&Element; 3],
        changed: &mut Fields,
    ) -> Fields {
        let moved = changed_fields(shown, latest, shape);
        let mut nodes = Vec::new();
        for conflict in conflicts(&moved, mine, latest) {
            let (node, keeps_mine) = self.conflict(&root.name, shape, &conflict, changed.remove(&conflict.field));
            nodes.push((format!("{}/{}", root.name, conflict.field), node));
            changed.extend(keeps_mine.then_some(conflict.field));
        }
        if root.input().is_some() && !nodes.is_empty() {
            let field = std::mem::take(root);
            *root =
                Node { name: field.name.clone(), label: field.label.clone(), children: vec![field], ..Node::default() };
        }
        for (name, node) in nodes {
            let after = root.children.iter().position(|child| child.name == name).map(|at| at + 1);
            root.children.insert(after.unwrap_or(root.children.len()), node);
        }
        moved
    }

    fn conflict(&mut self, root: &str, shape: Option<&Shape>, conflict: &Conflict, is_changed: bool) -> (Node, bool) {
        let local = conflict.field.trim_start_matches(['@', '#']);
        let field =
            shape.and_then(
                |shape| if conflict.field.starts_with('@') { shape.attribute(local) } else { shape.field(local) },
            );
        let side = |side: &str, occurrences: &[Element]| {
            (!is_empty(occurrences, field.as_ref())).then(|| {
                display::field(&format!("m:{side}:{root}"), local, field.as_ref(), &Vec::from_iter(occurrences))
            })
        };
        let label = field
            .as_ref()
            .and_then(|field| field.details.notes.get("label"))
            .map_or_else(|| label(local), str::to_owned);
        let node = Node { name: format!("{KEEP}{root}/{}", conflict.field), label, ..Node::default() };
        let seen = Version::of(conflict.theirs.iter().map(Element::to_xml).collect::<String>().as_bytes());
        self.choose(node, &seen, [side("mine", &conflict.mine), side("theirs", &conflict.theirs)], is_changed)
    }

    /// Makes `node` the choice between two sides, and says whether the first was chosen. An answer holds only for the
    /// second as the person has `seen` it.
    pub(super) fn choose(
        &mut self,
        node: Node,
        seen: &Version,
        [mine, theirs]: [Option<Node>; 2],
        is_changed: bool,
    ) -> (Node, bool) {
        let answer = self.posted.take(&node.name);
        let both_emptied = is_changed && mine.is_none() && theirs.is_none();
        let side = |side: &str, kind: fn(Alternative) -> Kind, shown: Option<Node>| {
            let value = format!("{side}:{seen}");
            let selected = answer == Some(&value);
            let kind = kind(Alternative { value, selected });
            (Node { kind, children: shown.into_iter().collect(), ..Node::default() }, selected)
        };
        let ((mine, keeps_mine), (theirs, takes_theirs)) =
            (side("mine", Kind::Mine, mine), side("theirs", Kind::Theirs, theirs));
        let node = Node { kind: Kind::Conflict, ..node };
        if !is_changed && answer.is_none() {
            return (Node { readonly: true, children: vec![theirs], ..node }, false);
        }
        // There is nothing to choose between, so the person is only told.
        if both_emptied {
            return (Node { readonly: true, children: vec![mine, theirs], ..node }, false);
        }
        let fault =
            (!keeps_mine && !takes_theirs).then(|| "Somebody else changed this meanwhile. Choose which to keep".into());
        (Node { required: true, fault, children: vec![mine, theirs], ..node }, keeps_mine)
    }
}

/// Absent, nil and empty text all look the same in a form.
fn is_empty(occurrences: &[Element], field: Option<&Field>) -> bool {
    let [only] = occurrences else { return occurrences.is_empty() };
    let is_text = field.is_some_and(|field| field.shape.scalar().is_some());
    display::data_attributes(only).next().is_none() && (only.is_nil() || (is_text && only.text().is_empty()))
}
