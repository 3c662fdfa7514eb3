//! A form as a tree.

use std::sync::Arc;

use mediator_xml::{Details, Element, Notes};

use crate::label;
use crate::value::Control;

#[derive(Debug, Default)]
pub(crate) struct Node {
    /// As it is posted: `order/row[2]/count`.
    pub name: String,
    pub label: String,
    pub help: Option<String>,
    pub required: bool,
    pub readonly: bool,
    pub fault: Option<String>,
    pub kind: Kind,
    pub children: Vec<Node>,
}

#[derive(Debug, Default)]
pub(crate) enum Kind {
    Field(Box<Input>),
    #[default]
    Group,
    List {
        keys: Vec<usize>,
        can_add: bool,
        is_single: bool,
    },
    /// `is_kept` unless it is blank, and so no part of the result.
    Row {
        can_remove: bool,
        is_kept: bool,
    },
    /// Holds an empty row with the key 0, for a script to copy under the key `next`.
    Blank {
        next: usize,
    },
    Choice,
    Branch(Alternative),
    Conflict,
    Mine(Alternative),
    Theirs(Alternative),
}

/// A radio button.
#[derive(Debug)]
pub(crate) struct Alternative {
    pub value: String,
    pub selected: bool,
}

/// A value and its label.
pub(crate) type Options = Vec<(String, String)>;

#[derive(Debug, Default)]
pub(crate) struct Input {
    pub control: Control,
    /// What the control holds.
    pub value: String,
    /// What a read-only field shows.
    pub text: String,
    /// The value as XML spells it, unless it is blank or faulty.
    pub clean: Option<String>,
    /// It was changed, and the change counts.
    pub touched: bool,
    /// It is in a part that the result leaves out, such as a branch that is not selected.
    pub is_discarded: bool,
    pub default: Option<String>,
    pub zone: Option<String>,
    pub has_seconds: bool,
    /// Another field's look-up depends on it.
    pub refreshes: bool,
    pub options: Options,
    /// Which of the form's lists of options follows its own.
    pub shared_options: Option<usize>,
    /// What its check found, as labels and texts.
    pub found: Option<Vec<(String, String)>>,
    pub file: Option<Element>,
    /// If the present file may be removed, whether that is asked for.
    pub removal: Option<bool>,
    pub details: Arc<Details>,
}

impl Node {
    /// A group for the element or attribute `local`.
    pub fn new(name: String, local: &str, notes: &Notes) -> Self {
        let label = notes.get("label").map_or_else(|| label(local), str::to_owned);
        let help = notes.get("help").or(notes.documentation.as_deref()).filter(|help| !help.is_empty());
        Self { name, label, help: help.map(str::to_owned), ..Self::default() }
    }

    /// For the text of an element that also has attributes.
    pub fn value_of(group: &Self) -> Self {
        Self { name: group.name.clone(), label: "Value".into(), required: group.required, ..Self::default() }
    }

    pub fn row_of(list: &Self, key: usize, number: Option<usize>) -> Self {
        let label = number.map_or_else(|| list.label.clone(), |number| format!("{} {number}", list.label));
        Self { name: format!("{}[{key}]", list.name), label, ..Self::default() }
    }

    pub fn input(&self) -> Option<&Input> {
        if let Kind::Field(input) = &self.kind { Some(input) } else { None }
    }

    /// Parents come before their children.
    pub fn visit<'n>(&'n self, visitor: &mut impl FnMut(&'n Node)) {
        visitor(self);
        self.children.iter().for_each(|child| child.visit(visitor));
    }

    pub fn visit_mut(&mut self, visitor: &mut impl FnMut(&mut Node)) {
        visitor(self);
        self.children.iter_mut().for_each(|child| child.visit_mut(visitor));
    }

    pub fn discard(&mut self) {
        self.excuse();
        self.visit_mut(&mut |node| {
            if let Kind::Field(input) = &mut node.kind {
                input.is_discarded = true;
            }
        });
    }

    /// Nothing in here goes into the result, so nothing in it can be wrong.
    pub fn excuse(&mut self) {
        self.visit_mut(&mut |node| {
            node.fault = None;
            if let Kind::Field(input) = &mut node.kind {
                input.touched = false;
            }
        });
    }
}
