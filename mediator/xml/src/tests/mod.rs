mod dtds;
mod files;
mod html_output;
mod notes;
mod output;
mod reading;
mod round_trip;
mod schemas;
mod shapes;
mod stream;
mod validation;
mod writing;

use crate::{Element, SchemaFile, Schemas};

fn element(text: &str) -> Element {
    Element::parse(text).unwrap()
}

/// `body` starts on line 2.
fn schema_file(name: &str, attributes: &str, body: &str) -> SchemaFile {
    let text = format!("<xs:schema xmlns:xs='http://www.w3.org/2001/XMLSchema' {attributes}>\n{body}</xs:schema>");
    SchemaFile { path: format!("schemas/{name}"), text }
}

fn schemas(body: &str) -> Schemas {
    Schemas::compile(&[schema_file("a.xsd", "", body)]).unwrap()
}

const IN_A: &str = "targetNamespace='urn:a' xmlns='urn:a' elementFormDefault='qualified'";
const WITH_XSI: &str = "xmlns:xsi='http://www.w3.org/2001/XMLSchema-instance'";
