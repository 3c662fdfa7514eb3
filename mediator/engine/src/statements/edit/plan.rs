//! Working out an edit: which elements it names, and with what values.

use mediator_xml::{Attribute, Element, Invalid, MAX_DEPTH, ScalarType, Shape};
use mediator_xpath::{EvalError, NodeKind, NodeRef, Value};

use super::apply::Planned;
use super::target::{Path, Target, child_name, children_named, descend};
use crate::copy::Declared;
use crate::evaluate::{Operands, child_shape};
use crate::exceptions::Fault;
use crate::graph::{Edit, EditAction, Formula};
use crate::instance::Instance;
use crate::state::BranchId;

/// A document must still parse inside the two elements of a message or a loop's snapshot.
const MAX_DOCUMENT_DEPTH: usize = MAX_DEPTH - 2;

pub(super) struct Editor<'a, 'n> {
    pub instance: &'a Instance,
    pub id: BranchId,
    pub edit: &'n Edit,
    pub now: i64,
    pub declared: Declared<'a>,
    pub root: &'a Element,
}

impl<'n> Editor<'_, 'n> {
    pub fn plan(&self) -> Result<Planned<'n>, Fault> {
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
        let mut target = Target { existing: anchor.clone(), chosen: anchor.len(), missing: names, shape, name };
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
            element.children = Element::with_text("", Value::Nodes(node.into()).to_lexical(scalar)?).children;
        }
    }
    Ok(element)
}

fn too_deep(name: &str) -> Fault {
    Fault::limit(format!("{name} would nest elements more than {MAX_DOCUMENT_DEPTH} deep"))
}
