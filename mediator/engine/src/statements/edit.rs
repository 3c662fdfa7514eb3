//! `set`, `append` and `remove` on a document.
//!
//! An edit is worked out in full first and then cannot fail, so it can be made in place.

use std::collections::BTreeSet;

use mediator_document::{Document, changed_fields, insert_child, weight};
use mediator_xml::{Attribute, Element, Invalid, MAX_DEPTH, Name, Node, ScalarType, Shape};
use mediator_xpath::{EvalError, NodeKind, NodeRef, Value};

use super::Flow;
use super::documents::push;
use crate::copy::Declared;
use crate::evaluate::{Operands, child_shape};
use crate::exceptions::Fault;
use crate::graph::{Edit, EditAction, Formula};
use crate::instance::Instance;
use crate::state::BranchId;

/// A document must still parse inside the two elements of a message or a loop's snapshot.
const MAX_DOCUMENT_DEPTH: usize = MAX_DEPTH - 2;

/// Indices of children, from the root down.
type Path = Vec<usize>;

/// An element that an edit names: the nearest that exists, and the names that lead on from there.
struct Target<'n> {
    existing: Path,
    missing: &'n [String],
    shape: Option<Shape>,
    /// For messages.
    name: String,
}

enum Planned<'n> {
    /// Gives the element the content and attributes of the value.
    Replace(Target<'n>, Element),
    SetAttribute(Target<'n>, Attribute),
    Append(Target<'n>, Vec<Element>),
    /// Elements, or with a name that attribute of each.
    Remove(BTreeSet<Path>, Option<&'n str>),
}

impl Instance {
    pub(super) fn edit(&mut self, id: BranchId, edit: &Edit, now: i64) -> Result<Flow, Fault> {
        let definition = &*self.definition.clone();
        let address = self.address(id, edit.document);
        let declared = self.declared(definition, address);
        let empty = declared.empty();
        let current = self.copy(address).current.as_ref();
        let editor = Editor { instance: self, id, edit, now, declared, root: current.map_or(&empty, Document::root) };
        let planned = editor.plan()?;
        // Reading the document again will cost as much as it is large.
        let rereading =
            current.filter(|document| document.has_tree()).map_or(0, |document| weight(document.root()) / 64);
        let removes_nothing = matches!(&planned, Planned::Remove(paths, _) if paths.is_empty());
        if removes_nothing && current.is_none() {
            return Err(Fault::unbound(declared.name));
        }
        self.head.work.add(rereading + planned.weight());

        if self.copy(address).base.is_none() && !declared.pushes_at_once() {
            let document = self.copy_mut(address).current.get_or_insert_with(|| Document::new(empty));
            planned.apply(document.edit(), declared.shape);
            return Ok(Flow::Next);
        }
        let mut copy = self.copy(address).clone();
        let root = copy.current.get_or_insert_with(|| Document::new(empty)).edit();
        planned.apply(root, declared.shape);
        if let Some(base) = &copy.base
            && let Some(key) =
                changed_fields(base.root(), root, declared.shape).iter().find(|field| declared.is_key(field))
        {
            return Err(Fault::invalid_document(format!("{}/{key}: the key cannot be changed", declared.name)));
        }
        if declared.pushes_at_once()
            && let Some(flow) = push(declared, address, &copy)?
        {
            return Ok(flow);
        }
        self.set_copy(address, copy);
        Ok(Flow::Next)
    }
}

struct Editor<'a, 'n> {
    instance: &'a Instance,
    id: BranchId,
    edit: &'n Edit,
    now: i64,
    declared: Declared<'a>,
    root: &'a Element,
}

impl<'n> Editor<'_, 'n> {
    fn plan(&self) -> Result<Planned<'n>, Fault> {
        let path = self.edit.path.as_slice();
        let attribute = path.split_last().and_then(|(last, parents)| Some((last.strip_prefix('@')?, parents)));
        let anchors = self.anchors()?;
        match (&self.edit.action, attribute) {
            (EditAction::Remove, _) => self.removal(anchors, attribute),
            (EditAction::Set(formula), _) => {
                let target = self.target(&anchors, attribute.map_or(path, |(_, parents)| parents))?;
                let place = match attribute {
                    Some(_) => target.child(&path[path.len() - 1])?,
                    None => (target.name.clone(), target.shape.clone()),
                };
                let mut values = self.values(formula, &place, target.depth())?;
                match (values.pop(), attribute) {
                    (None, _) => self.removal(anchors, attribute),
                    (Some(_), _) if !values.is_empty() => {
                        Err(Fault::expression(format!("{} takes one value, and got {}", place.0, values.len() + 1)))
                    }
                    (Some(value), None) => Ok(Planned::Replace(target, value)),
                    (Some(value), Some((name, _))) => {
                        let declared = target.shape.as_ref().and_then(|shape| shape.attribute(name));
                        let name = declared.map_or_else(|| name.into(), |field| field.name);
                        Ok(Planned::SetAttribute(target, Attribute { name, value: value.text().into_owned() }))
                    }
                }
            }
            (EditAction::Append(formula), _) => {
                let (last, parents) = path
                    .split_last()
                    .filter(|_| attribute.is_none())
                    .ok_or_else(|| Fault::expression("the target of `append` must end in the name of an element"))?;
                let parent = self.target(&anchors, parents)?;
                let place = parent.child(last)?;
                let mut values = match formula {
                    Some(formula) => self.values(formula, &place, parent.depth() + 1)?,
                    None if parent.depth() < MAX_DOCUMENT_DEPTH => vec![Element::new("")],
                    None => return Err(too_deep(&place.0)),
                };
                values.iter_mut().for_each(|value| value.name = child_name(parent.shape.as_ref(), last));
                Ok(Planned::Append(parent, values))
            }
        }
    }

    fn anchors(&self) -> Result<Vec<Path>, Fault> {
        let Some(formula) = &self.edit.anchor else { return Ok(vec![Path::new()]) };
        let operands = self.instance.operands(self.id, formula, Some(self.edit.document), self.now);
        let inside = |node: NodeRef| {
            let is_ours = operands.origin(node).is_some_and(|origin| std::ptr::eq(origin.document.root(), self.root));
            (is_ours && node.kind() == NodeKind::Element).then(|| node.path())
        };
        match operands.evaluate(&self.instance.definition, formula)? {
            Value::Nodes(nodes) => nodes.into_iter().map(inside).collect(),
            _ => None,
        }
        .ok_or_else(|| Fault::expression(format!("the target must be an element of `{}`", self.declared.name)))
    }

    fn target(&self, anchors: &[Path], names: &'n [String]) -> Result<Target<'n>, Fault> {
        let [anchor] = anchors else {
            return Err(Fault::expression(format!("the target must be one element, and {} match", anchors.len())));
        };
        let (name, shape) = (self.declared.name.to_owned(), self.declared.shape.cloned());
        let mut target = Target { existing: anchor.clone(), missing: names, shape, name };
        let mut element = self.root;
        for index in anchor {
            element = descend(element, &[*index]);
            target.name = format!("{}/{}", target.name, element.name.local);
            target.shape = target.shape.and_then(|shape| child_shape(&shape, &element.name.local));
        }
        let mut found = Some(element);
        for name in names {
            (target.name, target.shape) = target.child(name)?;
            let mut matches = found.into_iter().flat_map(|parent| children_named(parent, name));
            let first = matches.next();
            if matches.next().is_some() {
                return Err(Fault::expression(format!("{} occurs several times; choose one with [ ]", target.name)));
            }
            found = first.map(|(index, child)| {
                target.existing.push(index);
                target.missing = &target.missing[1..];
                child
            });
        }
        Ok(target)
    }

    fn removal(&self, mut paths: Vec<Path>, attribute: Option<(&'n str, &[String])>) -> Result<Planned<'n>, Fault> {
        for name in attribute.map_or(self.edit.path.as_slice(), |(_, parents)| parents) {
            let children = |path: Path| {
                children_named(descend(self.root, &path), name).map(move |(index, _)| [&path[..], &[index]].concat())
            };
            paths = paths.into_iter().flat_map(children).collect();
        }
        if attribute.is_none() && paths.contains(&Path::new()) {
            return Err(Fault::expression(format!("`{}` itself cannot be removed or left absent", self.declared.name)));
        }
        Ok(Planned::Remove(paths.into_iter().collect(), attribute.map(|(name, _)| name)))
    }

    /// The formula's value as elements for a place in the document, which lies at `depth`.
    fn values(&self, formula: &Formula, place: &(String, Option<Shape>), depth: usize) -> Result<Vec<Element>, Fault> {
        let (name, shape) = place;
        let operands = self.instance.operands(self.id, formula, None, self.now);
        let scalar = shape.as_ref().and_then(Shape::scalar);
        let values: Vec<_> = match operands.evaluate(&self.instance.definition, formula)? {
            Value::Nodes(nodes) => {
                let present = nodes.into_iter().filter(|node| !node.is_nil());
                present.map(|node| copied(&operands, node, shape.as_ref())).collect()
            }
            atom => {
                atom.to_lexical(scalar.unwrap_or(ScalarType::String)).map(|text| vec![Element::with_text("", text)])
            }
        }
        .map_err(|error| Fault::invalid_document(format!("{name}: {error}")))?;
        for value in &values {
            if depth + value.depth() - 1 > MAX_DOCUMENT_DEPTH {
                return Err(too_deep(name));
            }
            // A group may be filled in over several statements, so only single values are checked now.
            if let Some(shape) = shape.as_ref().filter(|shape| scalar.is_some() && !shape.has_attributes()) {
                shape.validate(value).map_err(|invalid| Invalid { path: name.clone(), ..invalid })?;
            }
        }
        Ok(values)
    }
}

/// A node's content for a place of this type. A single value keeps the attributes that fit there, and its spelling
/// unless it must be converted.
fn copied(operands: &Operands, node: NodeRef, shape: Option<&Shape>) -> Result<Element, EvalError> {
    let mut element = operands.extract(node).document.root().clone();
    if let Some(shape) = shape
        && let Some(scalar) = shape.scalar()
        && element.elements().next().is_none()
    {
        element.attributes.retain(|attribute| shape.attribute(&attribute.name.local).is_some());
        if shape.validate(&element).is_err() {
            element.children = Element::with_text("", Value::Nodes(vec![node]).to_lexical(scalar)?).children;
        }
    }
    Ok(element)
}

fn too_deep(name: &str) -> Fault {
    Fault::limit(format!("{name} would nest elements more than {MAX_DOCUMENT_DEPTH} deep"))
}

impl Target<'_> {
    fn depth(&self) -> usize {
        1 + self.existing.len() + self.missing.len()
    }

    /// The name and type of a child or `@attribute`, which the type must allow.
    fn child(&self, name: &str) -> Result<(String, Option<Shape>), Fault> {
        let path = format!("{}/{name}", self.name);
        let shape = self.shape.as_ref().and_then(|shape| child_shape(shape, name));
        if shape.is_none() && self.shape.as_ref().is_some_and(|shape| !shape.is_open()) {
            return Err(Fault::invalid_document(format!("{path}: no such field")));
        }
        Ok((path, shape))
    }

    /// Finds the element, creating what is missing.
    fn reach<'e>(&self, root: &'e mut Element, shape: Option<&Shape>) -> &'e mut Element {
        let (mut element, mut shape) = (root, shape.cloned());
        let steps = self.existing.iter().map(Ok).chain(self.missing.iter().map(Err));
        for step in steps {
            let index = step.copied().unwrap_or_else(|name| {
                insert_child(element, Element::new(child_name(shape.as_ref(), name)), shape.as_ref())
            });
            element = descend_mut(element, &[index]);
            shape = shape.and_then(|shape| child_shape(&shape, &element.name.local));
        }
        element
    }
}

impl Planned<'_> {
    fn weight(&self) -> u64 {
        match self {
            Planned::Replace(_, value) => weight(value),
            Planned::Append(_, values) => values.iter().map(weight).sum(),
            Planned::SetAttribute(..) | Planned::Remove(..) => 0,
        }
    }

    fn apply(self, root: &mut Element, shape: Option<&Shape>) {
        match self {
            Planned::Replace(target, value) => {
                let element = target.reach(root, shape);
                let is_group = value.elements().next().is_some();
                if is_group || !value.attributes.is_empty() || element.is_nil() {
                    element.attributes = value.attributes;
                }
                element.children = value.children;
            }
            Planned::SetAttribute(target, attribute) => {
                let attributes = &mut target.reach(root, shape).attributes;
                attributes.retain(|other| other.name != attribute.name);
                attributes.push(attribute);
            }
            Planned::Append(target, values) => {
                let parent = target.reach(root, shape);
                for value in values {
                    insert_child(parent, value, target.shape.as_ref());
                }
            }
            Planned::Remove(paths, Some(attribute)) => {
                for path in paths {
                    descend_mut(root, &path).attributes.retain(|other| other.name.local != attribute);
                }
            }
            Planned::Remove(paths, None) => prune(root, &mut Path::new(), &paths),
        }
    }
}

fn prune(element: &mut Element, here: &mut Path, doomed: &BTreeSet<Path>) {
    let mut index = 0;
    element.children.retain_mut(|node| {
        here.push(index);
        index += 1;
        let nearest = doomed.range(here.clone()..).next().filter(|path| path.starts_with(here));
        let keep = nearest.is_none_or(|path| path != here);
        if let (true, Some(_), Node::Element(child)) = (keep, nearest, node) {
            prune(child, here, doomed);
        }
        here.pop();
        keep
    });
}

/// With the namespace that the schema gives it.
fn child_name(parent: Option<&Shape>, name: &str) -> Name {
    parent.and_then(|shape| shape.field(name)).map_or_else(|| name.into(), |field| field.name)
}

fn children_named<'e>(parent: &'e Element, name: &'e str) -> impl Iterator<Item = (usize, &'e Element)> + use<'e> {
    parent.children.iter().enumerate().filter_map(move |(index, node)| match node {
        Node::Element(child) if child.name.local == name => Some((index, child)),
        _ => None,
    })
}

fn descend<'e>(root: &'e Element, path: &[usize]) -> &'e Element {
    path.iter().fold(root, |element, index| match &element.children[*index] {
        Node::Element(child) => child,
        Node::Text(_) => unreachable!("paths are made of elements"),
    })
}

fn descend_mut<'e>(root: &'e mut Element, path: &[usize]) -> &'e mut Element {
    path.iter().fold(root, |element, index| match &mut element.children[*index] {
        Node::Element(child) => child,
        Node::Text(_) => unreachable!("paths are made of elements"),
    })
}
