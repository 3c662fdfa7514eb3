//! Evaluating a formula on a branch's variables, documents and items.

use std::cell::Cell;
use std::sync::Arc;

use mediator_document::Document;
use mediator_xml::{Attribute, Element, Node, ScalarType, Shape};
use mediator_xpath::{Environment, EvalError, NodeKind, NodeRef, Tree, Value};

use crate::definition::Definition;
use crate::exceptions::Fault;
use crate::graph::{Formula, Slot};
use crate::instance::Instance;
use crate::state::BranchId;
use crate::work::Work;

/// How much of an expression's work counts as one statement.
const UNITS_PER_STATEMENT: u64 = 1_000;

/// A document or a loop's item, with its type.
#[derive(Clone)]
pub(crate) struct Typed {
    pub document: Document,
    /// The name of a type, and then of each field down to this element. Unlike a shape, it can be stored.
    pub type_path: Option<String>,
    pub shape: Option<Shape>,
}

impl Typed {
    /// An entry of a loop's snapshot.
    pub fn into_entry(self) -> Node {
        let mut entry = Element::new("entry");
        entry.attributes.extend(self.type_path.map(|value| Attribute { name: "type".into(), value }));
        entry.children.push(Node::Element(self.document.root().clone()));
        Node::Element(entry)
    }

    fn from_entry(definition: &Definition, entry: &Node) -> Option<Self> {
        let Node::Element(entry) = entry else { return None };
        let type_path = entry.attribute("type");
        let shape = type_path.and_then(|path| {
            let mut names = path.split('/');
            let root = definition.shape_named(names.next()?)?;
            names.try_fold(root, |shape, name| child_shape(&shape, name))
        });
        Some(Self {
            document: Document::new(entry.elements().next()?.clone()),
            type_path: type_path.map(Into::into),
            shape,
        })
    }
}

/// The type of a child element, or of an `@attribute`.
pub(crate) fn child_shape(shape: &Shape, name: &str) -> Option<Shape> {
    name.strip_prefix('@').map_or_else(|| shape.field(name), |name| shape.attribute(name)).map(|field| field.shape)
}

enum Operand<'i> {
    Scalar(ScalarType, &'i str),
    Tree(Typed, Arc<Tree>),
    /// Reported only if evaluation gets to it.
    Unreadable(Fault),
}

/// The values of a formula's `$names`.
pub(crate) struct Operands<'i> {
    named: Vec<(&'i str, Operand<'i>)>,
    now: i64,
    work: &'i Work,
    fault: Cell<Option<Fault>>,
    read_clock: Cell<bool>,
}

impl<'t> Environment<'t> for &'t Operands<'_> {
    fn variable(&self, name: &str) -> Result<Value<'t>, EvalError> {
        let operands: &'t Operands = self;
        match operands.named.iter().find(|(known, _)| *known == name).map(|(_, operand)| operand) {
            Some(Operand::Scalar(scalar, text)) => Value::parse(*scalar, text),
            Some(Operand::Tree(_, tree)) => Ok(Value::Nodes(tree.document_element().into())),
            Some(Operand::Unreadable(fault)) => {
                self.fault.set(Some(fault.clone()));
                Err(EvalError::new(fault.message.as_str()))
            }
            None => Err(EvalError::new(format!("${name} is not declared"))),
        }
    }

    fn now_milliseconds(&self) -> i64 {
        self.read_clock.set(true);
        self.now
    }

    fn charge(&self, work: u64) {
        self.work.add(work / UNITS_PER_STATEMENT);
    }
}

impl Operands<'_> {
    pub fn evaluate(&self, definition: &Definition, formula: &Formula) -> Result<Value<'_>, Fault> {
        let value = definition.expression(formula.expression).evaluate(None, &self);
        value.map_err(|error| self.fault.take().unwrap_or_else(|| error.into()))
    }

    pub fn read_clock(&self) -> bool {
        self.read_clock.get()
    }

    /// The document that a node of a result lies in.
    pub fn origin(&self, node: NodeRef) -> Option<&Typed> {
        self.named.iter().find_map(|(_, operand)| match operand {
            Operand::Tree(typed, tree) if std::ptr::eq(Arc::as_ptr(tree), node.tree()) => Some(typed),
            _ => None,
        })
    }

    /// A node as a document of its own. An attribute or text becomes an element that holds its value.
    pub fn extract(&self, node: NodeRef) -> Typed {
        let origin = self.origin(node);
        let mut element = origin.map(|origin| origin.document.root());
        let mut names = Vec::new();
        for index in node.path() {
            if let Some(Node::Element(child)) = element.and_then(|parent| parent.children.get(index)) {
                names.push(child.name.local.clone());
                element = Some(child);
            }
        }
        if node.kind() == NodeKind::Attribute {
            names.push(format!("@{}", node.local_name()));
        }
        let root = match (node.kind(), element) {
            (NodeKind::Element | NodeKind::Root, Some(element)) => element.clone(),
            _ => Element::with_text("value", node.text()),
        };
        let shape = origin.and_then(|origin| origin.shape.clone());
        let type_path = origin.and_then(|origin| origin.type_path.clone());
        Typed {
            document: Document::new(root),
            type_path: type_path.map(|path| names.iter().fold(path, |path, name| path + "/" + name)),
            shape: shape.and_then(|shape| names.iter().try_fold(shape, |shape, name| child_shape(&shape, name))),
        }
    }
}

impl Instance {
    /// `target` is a document that the statement writes: naming it is not a read, so it need not have an original.
    pub(crate) fn operands(&self, id: BranchId, formula: &Formula, target: Option<usize>, now: i64) -> Operands<'_> {
        let process = self.process(&self.definition, id);
        let operand = |slot: Slot| match slot {
            Slot::Variable(index) => {
                self.read_variable(id, index).map(|text| Operand::Scalar(process.variables[index].scalar_type, text))
            }
            _ => {
                let is_target = target.map(Slot::Document) == Some(slot);
                let typed = if is_target { self.peek(id, slot)? } else { self.read(id, slot)? };
                let tree = typed.document.tree(typed.shape.as_ref());
                Ok(Operand::Tree(typed, tree))
            }
        };
        let named = formula
            .reads
            .iter()
            .map(|slot| (process.name_of(*slot), operand(*slot).unwrap_or_else(Operand::Unreadable)));
        Operands {
            named: named.collect(),
            now,
            work: &self.head.work,
            fault: Cell::new(None),
            read_clock: Cell::new(false),
        }
    }

    pub(crate) fn scalar(
        &self,
        id: BranchId,
        formula: &Formula,
        scalar: ScalarType,
        now: i64,
    ) -> Result<String, Fault> {
        Ok(self.operands(id, formula, None, now).evaluate(&self.definition, formula)?.to_lexical(scalar)?)
    }

    pub(crate) fn read_variable(&self, id: BranchId, variable: usize) -> Result<&str, Fault> {
        self.value(id, variable).ok_or_else(|| {
            let name = &self.process(&self.definition, id).variables[variable].name;
            Fault::expression(format!("the variable `{name}` is read before it is set"))
        })
    }

    /// Reads a document or an item. Any pull that its policy asks for has been made.
    pub(crate) fn read(&self, id: BranchId, slot: Slot) -> Result<Typed, Fault> {
        let typed = self.peek(id, slot)?;
        if let Slot::Document(document) = slot {
            let (address, declared) = self.locate(&self.definition, id, document);
            if declared.refreshes() && self.copy(address).base.is_none() {
                return Err(Fault::never_pushed(declared.name));
            }
        }
        Ok(typed)
    }

    pub(crate) fn peek(&self, id: BranchId, slot: Slot) -> Result<Typed, Fault> {
        let found = match slot {
            Slot::Document(document) => {
                let (address, declared) = self.locate(&self.definition, id, document);
                let (type_path, shape) = (declared.type_name.map(Into::into), declared.shape.cloned());
                self.copy(address).current.clone().map(|document| Typed { document, type_path, shape })
            }
            Slot::Item(item) => self.branch(id).cursors.get(&item).and_then(|cursor| {
                Typed::from_entry(&self.definition, cursor.list.root().children.get(cursor.taken.checked_sub(1)?)?)
            }),
            Slot::Variable(_) => None,
        };
        found.ok_or_else(|| Fault::unbound(self.process(&self.definition, id).name_of(slot)))
    }
}
