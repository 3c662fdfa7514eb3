//! Checks what a schema says in Mediator's namespace.

use std::collections::{BTreeMap, BTreeSet};

use mediator_diagnostic::{Diagnostic, Place, nearest, suggest};
use mediator_xml::roxmltree::{Attribute, Document, Node};
use mediator_xml::{MEDIATOR, SchemaFile, XS};

use crate::lineage::Lineages;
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

/// What annotations are checked against.
struct Known<'a> {
    pages: &'a BTreeMap<String, PageUse>,
    /// The steps of paths: parameters, elements, and attributes with their `@`.
    steps: BTreeSet<String>,
    lineages: Lineages<'a>,
}

/// `pages` are by their paths under `pages/`. `parameters` has every name that a form's parameter could have.
pub fn check_annotations(
    files: &[SchemaFile],
    pages: &BTreeMap<String, PageUse>,
    parameters: BTreeSet<String>,
) -> Vec<Diagnostic> {
    let parsed: Vec<_> = files.iter().filter_map(|file| Some((file, mediator_xml::parse(&file.text).ok()?))).collect();
    let lineages = Lineages::new(parsed.iter().map(|(_, document)| document));
    let mut known = Known { pages, steps: parameters, lineages };
    known.steps.extend(parsed.iter().flat_map(|(_, document)| document.descendants()).filter_map(declared_step));
    parsed.iter().flat_map(|(file, document)| check_file(file, document, &known)).collect()
}

fn declared_step(node: Node) -> Option<String> {
    let name = node.attribute("name")?;
    let attribute = node.has_tag_name((XS, "attribute")).then(|| format!("@{name}"));
    attribute.or_else(|| node.has_tag_name((XS, "element")).then(|| name.to_owned()))
}

fn check_file<'a>(file: &SchemaFile, document: &'a Document<'a>, known: &Known<'a>) -> Vec<Diagnostic> {
    let place = |offset| Place::at(&file.path, &file.text, offset);
    let error = |offset, (message, hint): Mistake| Diagnostic::error(place(offset), message, hint);
    let mut found = Vec::new();
    for node in document.descendants().filter(Node::is_element) {
        if node.tag_name().namespace() == Some(MEDIATOR) {
            let message = format!("there is no annotation element `{}`", node.tag_name().name());
            let hint = "annotations are attributes, as in `<xs:element name=\"zip\" m:label=\"Postcode\">`";
            found.push(error(node.range().start, (message, hint.into())));
        }
        for attribute in node.attributes().filter(|attribute| attribute.namespace() == Some(MEDIATOR)) {
            found.extend(check(node, attribute, known).err().map(|mistake| error(attribute.range().start, mistake)));
        }
    }
    // One declaration is at fault, however many attributes use it.
    if let Some(attribute) = document.descendants().flat_map(|node| node.attributes()).find(is_nearly_ours) {
        let message = format!("forms ignore annotations in `{}`", attribute.namespace().unwrap_or_default());
        found.push(Diagnostic::warning(place(attribute.range().start), message, format!("declare `{MEDIATOR}`")));
    }
    found
}

fn is_nearly_ours(attribute: &Attribute) -> bool {
    let is_near = |uri: &str| uri.to_lowercase().contains("mediator") || nearest(uri, [MEDIATOR]).is_some();
    FOR_FIELDS.contains(&attribute.name()) && attribute.namespace().is_some_and(|uri| uri != MEDIATOR && is_near(uri))
}

fn check<'a>(node: Node<'a, 'a>, attribute: Attribute, known: &Known<'a>) -> Result<(), Mistake> {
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
        "control" if matches!(value, "select" | "radio") && known.lineages.lacks_options(node) => Err((
            format!("this `{value}` has nothing to choose from"),
            "add `options` or an xs:enumeration, or remove `control`".into(),
        )),
        "options" | "check" if known.lineages.is_group(node) => {
            Err((format!("`{name}` has no meaning on a group"), "move it to the field that holds the value".into()))
        }
        "check" if !value.contains("={.}") => {
            Err(("this check does not pass the field's value".into(), "write it as `customer.xsql?id={.}`".into()))
        }
        "options" | "check" => check_address(value, known),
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

fn check_address(value: &str, Known { pages, steps, .. }: &Known) -> Result<(), Mistake> {
    let Some(address @ Address { page, .. }) = Address::parse(value) else {
        let hint = "write each parameter as `name=text` or `name={field}`, joined by `&amp;`";
        return Err((format!("`{value}` is not the address of a look-up"), hint.into()));
    };
    let mut named = address.paths().flat_map(|path| path.split('/')).map(|step| step.split('[').next().unwrap_or(step));
    if let Some(step) = named.find(|step| !steps.contains(*step)) {
        let advice = "name a field beside this one or in a group around it, or a parameter";
        let hint = suggest(step, steps.iter().map(String::as_str), advice);
        return Err((format!("there is no field or parameter `{step}`"), hint));
    }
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
