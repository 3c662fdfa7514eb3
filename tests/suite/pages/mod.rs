//! Pages over HTTP. The crate `mediator-pages` tests each attribute of each action.

mod changing;
mod chinook;
mod column_types;
mod dml;
mod errors;
mod flow;
mod handlers;
mod includes;
mod nested;
mod once;
mod parameters;
mod query_attributes;
mod reading;
mod round_trip;
mod shown_errors;
mod sql_parameters;
mod streaming;
mod stylesheets;
mod writing;

use mediator_tests::{Client, Reply, Server, Xml};

fn query(sql: &str) -> String {
    format!("<xsql:query>{sql}</xsql:query>")
}

/// A query that yields its columns without elements around them.
fn cells(attributes: &str, sql: &str) -> String {
    format!("<xsql:query rowset-element='' row-element='' {attributes}>{sql}</xsql:query>")
}

/// What stands in the root `<page>` of the answer.
#[track_caller]
fn content(server: &Server, path: &str) -> String {
    let page = server.admin().get(path).expect(200);
    page.body.split_once("<page>").unwrap().1.trim_end().strip_suffix("</page>").unwrap().to_owned()
}

/// A page whose root is its only action, so that `schemas/pages.xsd` describes the whole output.
fn bare(action: &str, attributes: &str, content: &str) -> String {
    let namespaces = "xmlns:xsql='urn:oracle-xsql' xmlns:m='urn:mediator'";
    format!("<xsql:{action} {namespaces} connection='db' {attributes}>{content}</xsql:{action}>")
}

/// A page as [`mediator_tests::App::page`] writes it, after an `<?xml-stylesheet?>` with these pseudo-attributes.
fn styled(instruction: &str, attributes: &str, actions: &str) -> String {
    let root = "page xmlns:xsql='urn:oracle-xsql' xmlns:m='urn:mediator' connection='db'";
    format!("<?xml-stylesheet {instruction}?><{root} {attributes}>{actions}</page>")
}

fn sheet(content: &str) -> String {
    format!("<xsl:stylesheet version='1.0' xmlns:xsl='http://www.w3.org/1999/XSL/Transform'>{content}</xsl:stylesheet>")
}

fn form(client: &Client, path: &str, fields: &str) -> Reply {
    client.request("POST", path).body("application/x-www-form-urlencoded", fields).send()
}

fn encoded(value: &str) -> String {
    value.bytes().map(|byte| format!("%{byte:02X}")).collect()
}

fn names(page: &Xml) -> Vec<String> {
    page.texts("//ROW/name")
}
