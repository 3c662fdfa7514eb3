//! A form, from its parameters to its XML or its result.

use std::collections::BTreeSet;

use mediator_xml::{Element, Schemas, Writer};

use crate::fill::Filler;
use crate::node::{Kind, Node, Options};
use crate::posted::Posted;
use crate::{BadPost, Lookup, Parameter, lookup, write};

/// The content of a start or a result.
#[derive(Debug, Default, PartialEq)]
pub struct Filled {
    pub documents: Vec<Element>,
    pub variables: Vec<(String, String)>,
    /// Documents, each with the fields that are [literal](mediator_document::overlay) in it.
    pub literal: Vec<(String, BTreeSet<String>)>,
}

#[derive(Debug)]
pub struct Form {
    pub(crate) nodes: Vec<Node>,
    pub(crate) shared_options: Vec<Options>,
    /// Those that belong to no field.
    pub(crate) general_faults: Vec<String>,
    /// The row that was just added.
    pub(crate) added: Option<String>,
    /// If the main button was pressed.
    submitted: Option<Filled>,
}

impl Form {
    pub fn new(schemas: &Schemas, parameters: &[Parameter]) -> Self {
        Self::fill(schemas, parameters, Posted::default(), false).0
    }

    pub fn posted(schemas: &Schemas, parameters: &[Parameter], fields: &[(String, String)]) -> Result<Self, BadPost> {
        let posted = Posted::new(fields)?;
        let is_submitted = !posted.is_interim;
        let (form, rest) = Self::fill(schemas, parameters, posted, is_submitted);
        rest.finish().map(|()| form)
    }

    fn fill<'p>(
        schemas: &Schemas,
        parameters: &[Parameter],
        posted: Posted<'p>,
        is_submitted: bool,
    ) -> (Self, Posted<'p>) {
        let mut filler = Filler::new(posted);
        let mut nodes: Vec<_> = parameters.iter().map(|parameter| filler.parameter(schemas, parameter)).collect();
        lookup::mark_references(&mut nodes);
        if !is_submitted {
            nodes.iter_mut().for_each(Node::excuse);
        }
        let submitted = is_submitted.then_some(filler.result);
        (
            Self { nodes, shared_options: Vec::new(), general_faults: Vec::new(), added: filler.added, submitted },
            filler.posted,
        )
    }

    /// The pages to run for [`Self::answer`].
    pub fn lookups(&self) -> Vec<Lookup> {
        lookup::wanted(&self.nodes)
    }

    /// Takes the root of each page's output. A field whose page is not among them stays a plain input, and so does one
    /// whose answer is of no use. Returns the reasons for that.
    pub fn answer(&mut self, answers: &[(Lookup, Element)]) -> BTreeSet<String> {
        let (options, unusable) = lookup::apply(&mut self.nodes, answers);
        self.shared_options = options;
        unusable
    }

    /// `None` if the form is to be shown again.
    pub fn result(&self) -> Option<&Filled> {
        self.submitted.as_ref().filter(|_| !self.has_faults())
    }

    pub fn has_faults(&self) -> bool {
        let mut found = !self.general_faults.is_empty();
        self.nodes.iter().for_each(|node| node.visit(&mut |node| found |= node.fault.is_some()));
        found
    }

    /// Adds why the result was refused, at the field that the message starts with if there is one.
    pub fn refuse(&mut self, message: &str) {
        let placed = message.split_once(": ").and_then(|(path, reason)| {
            let path = path.strip_prefix("variable `").and_then(|name| name.strip_suffix('`')).unwrap_or(path);
            let steps: Vec<&str> = path.split('/').collect();
            let node = locate(&mut self.nodes, &steps)?;
            // A fault below what the form has a place for keeps its path.
            let is_exact = node.name.split('/').count() == steps.len();
            node.fault = Some(if is_exact { sentence(reason) } else { format!("{}: {reason}", steps[1..].join("/")) });
            Some(())
        });
        if placed.is_none() {
            self.general_faults.push(sentence(message));
        }
    }

    pub fn write(&self, xml: &mut Writer) {
        write::form(xml, self);
    }
}

/// The deepest node on a path in the result, whose positions count only the rows that were sent.
fn locate<'n>(nodes: &'n mut [Node], steps: &[&str]) -> Option<&'n mut Node> {
    let (step, rest) = steps.split_first()?;
    let (local, position) = step.split_once('[').unwrap_or((step, "1]"));
    let mut node = child(nodes, local)?;
    let is_kept = |row: &Node| matches!(row.kind, Kind::Row { is_kept: true, .. });
    let position = position.trim_end_matches(']').parse::<usize>().ok()?.checked_sub(1)?;
    if let Some(row) = (0..node.children.len()).filter(|&row| is_kept(&node.children[row])).nth(position) {
        node = node.children[row].children.first_mut()?;
    }
    if has_first_step(&mut node.children, rest) { locate(&mut node.children, rest) } else { Some(node) }
}

fn has_first_step(nodes: &mut [Node], steps: &[&str]) -> bool {
    steps.first().and_then(|step| child(nodes, step.split('[').next()?)).is_some()
}

fn child<'n>(nodes: &'n mut [Node], local: &str) -> Option<&'n mut Node> {
    nodes.iter_mut().find_map(|node| match &node.kind {
        Kind::Choice => child(&mut node.children, local),
        Kind::Branch(branch) if branch.selected => child(&mut node.children, local),
        Kind::Field(_) | Kind::Group | Kind::List { .. } if node.name.rsplit('/').next() == Some(local) => Some(node),
        _ => None,
    })
}

fn sentence(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}
