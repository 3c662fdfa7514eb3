//! Checks what a schema says in Mediator's namespace.

use std::collections::BTreeMap;

use mediator_diagnostic::{Diagnostic, Place, suggest};
use mediator_xml::roxmltree::{Attribute, Node};
use mediator_xml::{MEDIATOR, SchemaFile, XS};

use crate::lookup::Address;

const FOR_FIELDS: [&str; 7] = ["label", "help", "control", "options", "check", "value", "text"];
const CONTROLS: [&str; 8] = ["text", "textarea", "email", "url", "tel", "radio", "select", "readonly"];

/// Whether a form may run a page.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PageUse {
    Reads,
    /// It writes, or runs only for an activity's results.
    Unfit,
}

/// A message and a hint.
type Mistake = (String, String);

/// `pages` are by their paths under `pages/`.
pub fn check_annotations(file: &SchemaFile, pages: &BTreeMap<String, PageUse>) -> Vec<Diagnostic> {
    let Ok(document) = mediator_xml::parse(&file.text) else { return Vec::new() };
    let error =
        |offset, (message, hint): Mistake| Diagnostic::error(Place::at(&file.path, &file.text, offset), message, hint);
    let mut errors = Vec::new();
    for node in document.descendants().filter(Node::is_element) {
        if node.tag_name().namespace() == Some(MEDIATOR) {
            let message = format!("there is no annotation element `{}`", node.tag_name().name());
            let hint = "annotations are attributes, as in `<xs:element name=\"zip\" m:label=\"Postcode\">`";
            errors.push(error(node.range().start, (message, hint.into())));
        }
        for attribute in node.attributes().filter(|attribute| attribute.namespace() == Some(MEDIATOR)) {
            errors.extend(check(node, attribute, pages).err().map(|mistake| error(attribute.range().start, mistake)));
        }
    }
    errors
}

fn check(node: Node, attribute: Attribute, pages: &BTreeMap<String, PageUse>) -> Result<(), Mistake> {
    let (name, value) = (attribute.name(), attribute.value());
    if !FOR_FIELDS.contains(&name) {
        let all = format!("the annotations are {}", FOR_FIELDS.join(", "));
        return Err((format!("there is no annotation `{name}`"), suggest(name, FOR_FIELDS, &all)));
    }
    if !allowed_on(node).contains(&name) {
        let message = format!("`{name}` has no meaning on `{}`", node.tag_name().name());
        return Err((message, "move it to an xs:element, an xs:attribute or their type".into()));
    }
    let has = |other| node.has_attribute((MEDIATOR, other));
    match name {
        "control" if !CONTROLS.contains(&value) => {
            let all = format!("the controls are {}", CONTROLS.join(", "));
            Err((format!("there is no control `{value}`"), suggest(value, CONTROLS, &all)))
        }
        "check" if !value.contains("={.}") => {
            Err(("this check does not pass the field's value".into(), "write it as `customer.xsql?id={.}`".into()))
        }
        "options" | "check" => check_address(value, pages),
        "value" if !has("options") => {
            Err(("`value` needs `options`".into(), "add `options` here, or remove it".into()))
        }
        "text" if !has("options") && !has("check") => Err((
            "`text` needs `options` or `check`".into(),
            "for a text beside the field, use `label` or `help`".into(),
        )),
        _ => Ok(()),
    }
}

fn allowed_on(node: Node) -> &'static [&'static str] {
    match node.tag_name().name() {
        _ if node.tag_name().namespace() != Some(XS) => &[],
        "element" | "attribute" | "simpleType" | "complexType" => &FOR_FIELDS,
        "choice" => &["label", "help"],
        "sequence" | "enumeration" => &["label"],
        _ => &[],
    }
}

fn check_address(value: &str, pages: &BTreeMap<String, PageUse>) -> Result<(), Mistake> {
    let Some(Address { page, .. }) = Address::parse(value) else {
        let hint = "write each parameter as `name=text` or `name={field}`, joined by `&amp;`";
        return Err((format!("`{value}` is not the address of a look-up"), hint.into()));
    };
    match pages.get(page) {
        Some(PageUse::Reads) => Ok(()),
        Some(PageUse::Unfit) => {
            let message = format!("`{page}` writes or belongs to an activity, so it cannot be a look-up");
            Err((message, "name a page that only reads".into()))
        }
        None => {
            let hint = suggest(page, pages.keys().map(String::as_str), "give the page's path under `pages/`");
            Err((format!("there is no page `{page}`"), hint))
        }
    }
}
