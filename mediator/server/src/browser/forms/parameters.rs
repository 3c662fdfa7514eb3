//! The engine's parameters and their values, in the terms of a form.

use mediator_document::Document;
use mediator_engine::graph;
use mediator_engine::{Data, ParameterDescription, ParameterKind};
use mediator_forms::{DocumentValue, FileValue, Mode, Parameter, Value};
use mediator_runtime::Runtime;
use mediator_xml::{Element, Writer};

use crate::browser::copy::start_copy;
use crate::http::render;

pub fn of_start(inputs: &[ParameterDescription]) -> Vec<Parameter<'_>> {
    const NOTHING: &Data = &Data { documents: Vec::new(), variables: Vec::new() };
    inputs.iter().map(|input| Parameter { mode: Mode::InOut, ..parameter(input, NOTHING, &[]) }).collect()
}

/// `latest` is empty until there has been a conflict.
pub fn of_activity<'a>(
    arguments: &'a [ParameterDescription],
    shown: &'a Data,
    latest: &'a [(String, Document)],
) -> Vec<Parameter<'a>> {
    arguments.iter().map(|argument| parameter(argument, shown, latest)).collect()
}

fn parameter<'a>(
    described: &'a ParameterDescription,
    shown: &'a Data,
    latest: &'a [(String, Document)],
) -> Parameter<'a> {
    let name = described.name.as_str();
    let value = match &described.kind {
        ParameterKind::Variable(scalar) => Value::Variable(*scalar, named(&shown.variables, name).map(String::as_str)),
        ParameterKind::File => {
            Value::File(FileValue { shown: root(&shown.documents, name), latest: root(latest, name), upload: None })
        }
        ParameterKind::Document(document) => Value::Document(DocumentValue {
            shape: document.shape.clone(),
            shown: root(&shown.documents, name),
            latest: root(latest, name),
            allowed: described.fields.as_deref(),
            key: document.key_field.as_deref(),
            has_original: document.has_original,
        }),
    };
    let mode = match described.mode {
        graph::Mode::In => Mode::In,
        graph::Mode::InOut => Mode::InOut,
        graph::Mode::Out => Mode::Out,
    };
    Parameter { name, mode, optional: described.optional, value }
}

fn named<'a, T>(entries: &'a [(String, T)], name: &str) -> Option<&'a T> {
    entries.iter().find(|(known, _)| known == name).map(|(_, value)| value)
}

fn root<'a>(documents: &'a [(String, Document)], name: &str) -> Option<&'a Element> {
    named(documents, name).map(Document::root)
}

/// A `<copy>` for each argument that has a collection.
pub fn write_copies(xml: &mut Writer, runtime: &Runtime, arguments: &[ParameterDescription]) {
    for argument in arguments {
        let ParameterKind::Document(document) = &argument.kind else { continue };
        let Some(binding) = &document.binding else { continue };
        start_copy(xml, runtime, binding).attribute("document", &argument.name);
        render::flag(xml, "writable", argument.mode.writes());
        render::flag(xml, "new", !document.has_original);
        render::optional(xml, "pulled", document.pulled_at.map(render::time));
        render::optional(xml, "pushed", document.pushed_at.map(render::time));
        xml.end();
    }
}
