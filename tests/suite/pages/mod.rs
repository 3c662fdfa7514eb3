//! Pages over HTTP. The crate `mediator-pages` tests each attribute of each action.

mod errors;
mod flow;
mod handlers;
mod reading;
mod streaming;
mod writing;

use mediator_tests::Xml;

fn query(sql: &str) -> String {
    format!("<xsql:query>{sql}</xsql:query>")
}

/// A page whose root is its only action, so that `schemas/pages.xsd` describes the whole output.
fn bare(action: &str, attributes: &str, content: &str) -> String {
    let namespaces = "xmlns:xsql='urn:oracle-xsql' xmlns:m='urn:mediator'";
    format!("<xsql:{action} {namespaces} connection='db' {attributes}>{content}</xsql:{action}>")
}

fn encoded(value: &str) -> String {
    value.bytes().map(|byte| format!("%{byte:02X}")).collect()
}

fn names(page: &Xml) -> Vec<String> {
    page.texts("//ROW/name")
}
