//! A file parameter: kept, replaced or removed, always as a whole.

use mediator_document::Version;
use mediator_xml::Element;

use super::Filler;
use crate::display::{self, file_id};
use crate::node::{Input, Kind, Node};
use crate::posted::{CLEAR, KEEP};
use crate::value::Control;
use crate::{FileValue, Mode};

impl Filler<'_> {
    pub(super) fn file(&mut self, mut node: Node, mode: Mode, FileValue { shown, latest, upload }: FileValue) -> Node {
        if mode == Mode::In {
            return display::file(node, shown);
        }
        let present = shown.filter(|file| mode == Mode::InOut && file_id(file).is_some());
        let may_remove = present.is_some() && !node.required;
        let is_removed = may_remove && self.posted.take(&format!("{CLEAR}{}", node.name)).is_some() && upload.is_none();
        let mut change = match upload {
            Some(upload) => Some(Element { name: node.name.as_str().into(), ..upload.clone() }),
            None => is_removed.then(|| Element::nil(node.name.as_str())),
        };
        let conflict = latest.and_then(|latest| self.file_conflict(&node, mode, shown, latest, &mut change));
        self.result.documents.extend(change);

        let (value, file) = (upload.and_then(file_id).unwrap_or_default(), upload.or(present).cloned());
        node.fault = (node.required && file.is_none()).then(|| "Choose a file".into());
        let removal = may_remove.then_some(is_removed);
        node.kind = Kind::Field(Box::new(Input { control: Control::File, value, file, removal, ..Input::default() }));
        match conflict {
            Some(conflict) => Node {
                name: node.name.clone(),
                label: node.label.clone(),
                children: vec![node, conflict],
                ..Node::default()
            },
            None => node,
        }
    }

    /// If somebody else has changed the file, makes `change` what the person has chosen.
    fn file_conflict(
        &mut self,
        node: &Node,
        mode: Mode,
        shown: Option<&Element>,
        latest: &Element,
        change: &mut Option<Element>,
    ) -> Option<Node> {
        let name = format!("{KEEP}{}", node.name);
        let must_send = mode == Mode::Out && node.required;
        if shown.and_then(file_id) == file_id(latest) || (must_send && file_id(latest).is_none()) {
            self.posted.take(&name);
            return None;
        }
        let side = |side: &str, file: Option<&Element>| {
            let node = Node { name: format!("m:{side}:{}", node.name), label: node.label.clone(), ..Node::default() };
            file.and_then(file_id).map(|_| display::file(node, file))
        };
        let untouched = || shown.filter(|file| mode == Mode::InOut && file_id(file).is_some()).cloned();
        let mine = change.clone().or_else(untouched).unwrap_or_else(|| Element::nil(node.name.as_str()));
        let sides = [side("mine", Some(&mine)), side("theirs", Some(latest))];
        let seen = Version::of(latest.to_xml().as_bytes());
        let (conflict, keeps_mine) =
            self.choose(Node { name, label: node.label.clone(), ..Node::default() }, &seen, sides, change.is_some());
        *change = if keeps_mine { Some(mine) } else { must_send.then(|| latest.clone()) };
        Some(conflict)
    }
}
