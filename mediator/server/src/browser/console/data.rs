//! Variables and documents as labelled fields, cut short where a screen would be swamped.

use mediator_engine::{Scope, ScopeKind};
use mediator_forms::label;
use mediator_runtime::Workflow;
use mediator_xml::{Element, Node, Writer};

use crate::http::render::flag;

const MAX_FIELDS: usize = 500;
const MAX_CHARACTERS: usize = 2_000;

pub struct DataWriter<'x> {
    xml: &'x mut Writer,
    /// How many more fields the document at hand may show.
    room: usize,
}

impl<'x> DataWriter<'x> {
    pub fn new(xml: &'x mut Writer) -> Self {
        Self { xml, room: 0 }
    }

    pub fn scope(&mut self, scope: &Scope) {
        self.xml.start("scope").attribute("label", label(&scope.process));
        flag(self.xml, "started", scope.kind == ScopeKind::Started);
        flag(self.xml, "branch", scope.kind == ScopeKind::Branch);
        self.variables(&scope.variables);
        for document in &scope.documents {
            self.start_document(&document.name);
            flag(self.xml, "copy", document.binding.is_some());
            flag(self.xml, "file", document.is_file);
            self.end_document(document.content.root());
        }
        self.xml.end();
    }

    pub fn results(&mut self, Workflow { data, files, .. }: &Workflow) {
        self.xml.start("results");
        self.variables(&data.variables);
        for (name, document) in &data.documents {
            self.start_document(name);
            flag(self.xml, "file", files.contains(name));
            self.end_document(document.root());
        }
        self.xml.end();
    }

    fn variables(&mut self, variables: &[(String, String)]) {
        variables.iter().for_each(|(name, value)| self.value(name, value));
    }

    fn start_document(&mut self, name: &str) {
        self.xml.start("document").attribute("name", name).attribute("label", label(name));
    }

    fn end_document(&mut self, root: &Element) {
        self.room = MAX_FIELDS;
        if !self.content(root) {
            self.xml.start("truncated").end();
        }
        self.xml.end();
    }

    /// Returns whether there was room for all of it.
    fn content(&mut self, element: &Element) -> bool {
        let mut attributes = element.attributes.iter().map(|attribute| (&attribute.name.local, &attribute.value));
        attributes.all(|(name, value)| self.field(name, value))
            && element.children.iter().all(|node| match node {
                Node::Text(text) => self.field("value", text),
                Node::Element(child) if child.is_nil() => true,
                Node::Element(child) if child.attributes.is_empty() && child.elements().next().is_none() => {
                    self.field(&child.name.local, &child.text())
                }
                Node::Element(child) => self.group(child),
            })
    }

    fn group(&mut self, element: &Element) -> bool {
        if !self.take_room() {
            return false;
        }
        self.xml.start("group").attribute("label", label(&element.name.local));
        let is_whole = self.content(element);
        self.xml.end();
        is_whole
    }

    fn field(&mut self, name: &str, value: &str) -> bool {
        let has_room = self.take_room();
        if has_room {
            self.value(name, value);
        }
        has_room
    }

    fn take_room(&mut self) -> bool {
        self.room.checked_sub(1).map(|rest| self.room = rest).is_some()
    }

    fn value(&mut self, name: &str, value: &str) {
        self.xml.start("field").attribute("name", name).attribute("label", label(name));
        match value.char_indices().nth(MAX_CHARACTERS) {
            Some((cut, _)) => self.xml.text(&value[..cut]).text("…").end(),
            None => self.xml.text(value).end(),
        };
    }
}
