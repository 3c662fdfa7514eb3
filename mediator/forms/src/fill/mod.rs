//! The walk over parameters and their types that makes the nodes and the result.
//!
//! It edits the documents that were shown and never rebuilds them from the fields, so what nobody touched stays as it is.

mod choice;
mod conflict;
mod content;
mod document;
mod element;
mod file;
mod list;
mod rebuild;
mod xml_text;

use std::collections::HashMap;
use std::rc::Rc;

use mediator_xml::{Field, ScalarType, Schemas, Shape};

use crate::layout::Layout;
use crate::node::{Kind, Node};
use crate::posted::{KEEP, Posted};
use crate::value::Rules;
use crate::{Filled, Mode, Parameter, Value, display};

pub(crate) struct Filler<'p> {
    pub posted: Posted<'p>,
    pub result: Filled,
    /// The row that was just added.
    pub added: Option<String>,
    layouts: HashMap<Shape, Option<Rc<Layout>>>,
    /// The types of the elements that the walk is inside.
    ancestors: Vec<Shape>,
    /// How many choices the walk is inside.
    choices: usize,
}

/// What the person did to a part of the form.
#[derive(Clone, Copy, Default)]
struct Effort {
    touched: bool,
    /// It holds something. Defaults and fixed values do not count.
    filled: bool,
}

impl Effort {
    fn add(&mut self, other: Self) {
        self.touched |= other.touched;
        self.filled |= other.filled;
    }
}

/// A single value after the post.
struct Entry {
    node: Node,
    /// `None` if it is blank or faulty.
    text: Option<String>,
    effort: Effort,
}

impl<'p> Filler<'p> {
    pub fn new(posted: Posted<'p>) -> Self {
        Self {
            posted,
            result: Filled::default(),
            added: None,
            layouts: HashMap::new(),
            ancestors: Vec::new(),
            choices: 0,
        }
    }

    pub fn parameter(&mut self, schemas: &Schemas, parameter: &Parameter) -> Node {
        let namesake = schemas.element(parameter.name);
        let notes = match (&namesake, &parameter.value) {
            (Some(field), _) => field.details.notes.clone(),
            (None, Value::Document(document)) => document.shape.as_ref().map(Shape::notes).cloned().unwrap_or_default(),
            _ => Default::default(),
        };
        let node =
            Node { required: !parameter.optional, ..Node::new(parameter.name.to_owned(), parameter.name, &notes) };
        match parameter.value {
            Value::Variable(scalar, current) => self.variable(node, parameter.mode, scalar, current, namesake),
            Value::Document(ref document) => {
                let node = self.document(node, parameter, document);
                // An answer may outlive its conflict, as when others have changed the field back.
                if document.latest.is_some() {
                    self.posted.discard_all(&format!("{KEEP}{}/", parameter.name));
                }
                node
            }
            Value::File(file) => self.file(node, parameter.mode, file),
        }
    }

    fn variable(
        &mut self,
        mut node: Node,
        mode: Mode,
        scalar: ScalarType,
        current: Option<&str>,
        namesake: Option<Field>,
    ) -> Node {
        let (name, namesake) = (node.name.clone(), namesake.filter(|field| field.shape.scalar().is_some()));
        let details = namesake.as_ref().map(|field| field.details.clone()).unwrap_or_default();
        let shape = namesake.as_ref().map(|field| &field.shape).filter(|shape| shape.scalar() == Some(scalar));
        let rules = Rules { scalar, ..Rules::new(&name, shape, &details) };
        let current = current.filter(|_| mode != Mode::Out);
        if mode == Mode::In {
            return display::value(node, &rules, current);
        }
        // A variable cannot be unset, but a text can be empty.
        if current.is_some() {
            node.required = scalar != ScalarType::String;
        }
        let entry = self.entry(node, &rules, current);
        self.result.variables.extend(entry.text.or(current.map(|_| String::new())).map(|text| (name, text)));
        entry.node
    }

    fn entry(&mut self, mut node: Node, rules: &Rules, stored: Option<&str>) -> Entry {
        if rules.is_readonly() {
            let fixed = rules.details.fixed.as_deref();
            let text = stored.or(fixed.or(rules.default()).filter(|_| node.required));
            let effort = Effort { touched: false, filled: stored.is_some() && fixed.is_none() };
            return Entry { node: display::value(node, rules, text), text: text.map(str::to_owned), effort };
        }
        let mut input = rules.show(stored);
        if let Some(typed) = self.posted.take(&node.name) {
            node.fault = rules.enter(&mut input, stored, typed).err();
        }
        rules.equip(&mut input, node.required);
        let effort = Effort { touched: input.touched, filled: !input.value.trim().is_empty() };
        let mut text = if input.touched { input.clean.clone() } else { stored.map(str::to_owned) };
        if node.required && text.is_none() && node.fault.is_none() {
            text = rules.default().map(str::to_owned);
            node.fault = text.is_none().then(|| rules.request().into());
        }
        input.default.take_if(|_| !node.required);
        Entry { node: Node { kind: Kind::Field(Box::new(input)), ..node }, text, effort }
    }

    fn layout(&mut self, shape: &Shape) -> Option<Rc<Layout>> {
        self.layouts.entry(shape.clone()).or_insert_with(|| Layout::of(shape).map(Rc::new)).clone()
    }
}
