//! Feeding an element to the library's validator, up to the first fault.

use std::cell::Cell;

use xsd_schema::SchemaSet;
use xsd_schema::namespace::NamespaceContextSnapshot;
use xsd_schema::validation::{ValidationError, ValidationRoot, ValidationRuntime, ValidationSink, ValidationWarning};

use super::Shape;
use super::explain::{self, Fault};
use super::extract::name_of;
use super::shape::Type;
use super::validators::with_validator;
use crate::names::split_expanded;
use crate::{Element, Name, Node, XSI};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{path}: {message}")]
pub struct Invalid {
    /// From the validated element down, as `order/line[2]/@unit`. A position is given where the name repeats.
    pub path: String,
    pub message: String,
}

pub(super) fn validate(shape: &Shape, element: &Element) -> Result<(), Invalid> {
    let types = &shape.model.types;
    let outcome = with_validator(&shape.model, |validator| {
        let set = validator.set();
        let declaration = shape.element_index.map(|index| validator.keys.elements[index]);
        let root =
            declaration.map_or(ValidationRoot::Type(validator.keys.types[shape.type_index]), ValidationRoot::Element);
        // Against a declaration, the library wants the declared name.
        let declared = declaration.map(|key| &set.arenas.elements[key]);
        let declared = declared.and_then(|found| Some(name_of(set, found.name?, found.target_namespace)));
        validator.run(|validator| {
            let error = Cell::new(None);
            let mut walk = Walk { set, types, error: &error, runtime: validator.start_run(FirstError(&error)) };
            walk.runtime.set_validation_root(root);
            walk.root(declared.as_ref().unwrap_or(&element.name), element, &types[shape.type_index])
        })
    });
    outcome.map_err(|Fault { path, message }| Invalid { path: format!("{}{path}", element.name.local), message })
}

struct FirstError<'a>(&'a Cell<Option<ValidationError>>);

impl ValidationSink for FirstError<'_> {
    fn on_error(&mut self, error: ValidationError) {
        self.0.set(self.0.take().or(Some(error)));
    }

    fn on_warning(&mut self, _warning: ValidationWarning) {}
}

/// The types that are passed along serve only to explain a fault, and are `None` where they are not known.
struct Walk<'a> {
    set: &'a SchemaSet,
    types: &'a [Type],
    error: &'a Cell<Option<ValidationError>>,
    runtime: ValidationRuntime<'a, FirstError<'a>>,
}

impl<'a> Walk<'a> {
    fn root(&mut self, name: &Name, element: &Element, declared: &'a Type) -> Result<(), Fault> {
        self.start(name, element).map_err(|error| explain::general(&error))?;
        self.finish(element, Some(declared))?;
        self.runtime.end_validation().and_then(|()| self.check()).map_err(|error| explain::general(&error))
    }

    fn check(&self) -> Result<(), ValidationError> {
        self.error.take().or_else(|| self.runtime.operational_failure().cloned()).map_or(Ok(()), Err)
    }

    fn start(&mut self, name: &Name, element: &Element) -> Result<(), ValidationError> {
        let xsi_type = element.attribute_in("type", Some(XSI)).map(split_expanded);
        // The type's local name resolves by way of the default namespace.
        let default_ns = xsi_type.and_then(|(namespace, _)| namespace).map(|uri| self.set.name_table.add(uri));
        self.runtime.validate_element_novalue(
            &name.local,
            name.namespace.as_deref().unwrap_or_default(),
            xsi_type.map(|(_, local)| local),
            element.attribute_in("nil", Some(XSI)),
            &NamespaceContextSnapshot { default_ns, bindings: Vec::new() },
        );
        self.check()
    }

    fn finish(&mut self, element: &Element, declared: Option<&'a Type>) -> Result<(), Fault> {
        let declared = declared.filter(|_| element.attribute_in("type", Some(XSI)).is_none());
        self.attributes(element, declared)?;
        for child in &element.children {
            match child {
                Node::Element(child) => self.child(element, declared, child)?,
                Node::Text(text) if text.trim_ascii().is_empty() => self.runtime.validate_whitespace(text),
                Node::Text(text) => self.runtime.validate_text(text),
            }
            self.check().map_err(|error| explain::general(&error))?;
        }
        let expected = self.runtime.get_expected_elements();
        self.runtime.validate_end_element_novalue();
        self.check().map_err(|error| {
            let names: Vec<_> = expected.iter().map(|next| self.set.name_table.resolve_ref(next.local_name)).collect();
            explain::end(&error, element, declared, &names)
        })
    }

    fn attributes(&mut self, element: &Element, declared: Option<&Type>) -> Result<(), Fault> {
        for attribute in &element.attributes {
            let name = &attribute.name;
            let value = if name.is("type", Some(XSI)) { split_expanded(&attribute.value).1 } else { &attribute.value };
            self.runtime.validate_attribute(&name.local, name.namespace.as_deref().unwrap_or_default(), value);
            self.check().map_err(|error| {
                let member = declared.and_then(|owner| owner.attributes.iter().find(|found| found.name == *name));
                let member_type = member.map(|member| &self.types[member.type_index]);
                explain::value(&error, value, member_type).under(&format!("@{}", name.local))
            })?;
        }
        self.runtime.validate_end_of_attributes_novalue();
        self.check().map_err(|error| explain::attributes(&error, element, declared))
    }

    fn child(&mut self, parent: &Element, declared: Option<&Type>, child: &Element) -> Result<(), Fault> {
        self.start(&child.name, child).map_err(|error| explain::start(&error, parent, declared, child))?;
        let field =
            declared.and_then(|parent| parent.field(&child.name.local)).filter(|field| field.name == child.name);
        let types = self.types;
        self.finish(child, field.map(|field| &types[field.type_index])).map_err(|fault| fault.within(parent, child))
    }
}
