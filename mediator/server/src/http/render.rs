//! What the messages in `schemas/` have in common: the envelope, addresses, times and the two kinds of data.

use axum::body::Body;
use axum::http::HeaderValue;
use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE, X_CONTENT_TYPE_OPTIONS};
use axum::response::Response;
use mediator_document::Differences;
use mediator_engine::Data;
use mediator_xml::Writer;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

const SEGMENT: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');

pub fn document() -> Writer {
    let mut xml = Writer::new();
    xml.raw("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n");
    xml
}

pub fn finish(mut xml: Writer) -> String {
    xml.finish() + "\n"
}

pub fn response(body: impl Into<Body>) -> Response {
    let mut response = Response::new(body.into());
    let headers = response.headers_mut();
    headers.insert(CONTENT_TYPE, HeaderValue::from_static("application/xml; charset=utf-8"));
    headers.insert(CACHE_CONTROL, HeaderValue::from_static("no-store"));
    headers.insert(X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    response
}

fn instance_path(wftype: &str, wfid: &str) -> String {
    format!("{}/{}", utf8_percent_encode(wftype, SEGMENT), utf8_percent_encode(wfid, SEGMENT))
}

pub fn process_href(wftype: &str) -> String {
    format!("/console/processes/{}", utf8_percent_encode(wftype, SEGMENT))
}

pub fn start_href(wftype: &str) -> String {
    format!("/workflows/{}", utf8_percent_encode(wftype, SEGMENT))
}

pub fn workflow_href(wftype: &str, wfid: &str) -> String {
    format!("/workflows/{}", instance_path(wftype, wfid))
}

pub fn activity_href(wftype: &str, wfid: &str, pid: i64) -> String {
    format!("/activities/{}/{pid}", instance_path(wftype, wfid))
}

/// No page's name starts with `~`, so these addresses hide none.
pub fn guest_href(token: &str) -> String {
    format!("/guest/~{token}")
}

pub fn incident_href(id: i64) -> String {
    format!("/incidents/{id}")
}

/// `address` with further parameters in its query.
pub fn with_query<'p>(address: &str, parameters: impl IntoIterator<Item = (&'p str, &'p str)>) -> String {
    let query = form_urlencoded::Serializer::new(String::new()).extend_pairs(parameters).finish();
    if query.is_empty() {
        return address.to_owned();
    }
    format!("{address}{}{query}", if address.contains('?') { '&' } else { '?' })
}

/// In UTC. A time beyond the calendar is written as its end.
pub fn time(milliseconds: i64) -> String {
    format!("{:.3}", jiff::Timestamp::from_millisecond(milliseconds).unwrap_or(jiff::Timestamp::MAX))
}

pub fn optional(xml: &mut Writer, name: &str, value: Option<impl AsRef<str>>) {
    if let Some(value) = value {
        xml.attribute(name, value);
    }
}

pub fn flag(xml: &mut Writer, name: &str, is_set: bool) {
    optional(xml, name, is_set.then_some("true"));
}

pub fn data(xml: &mut Writer, data: &Data) {
    xml.start("business-data");
    for (name, document) in &data.documents {
        xml.element_as(name, document.root());
    }
    xml.end().start("workflow-ctrl");
    variables(xml, &data.variables);
    xml.end();
}

pub fn changes(xml: &mut Writer, changes: &Differences) {
    for change in &changes.list {
        xml.start("change").attribute("path", &change.path);
        optional(xml, "before", change.before.as_ref());
        optional(xml, "after", change.after.as_ref());
        xml.end();
    }
}

pub fn variables(xml: &mut Writer, variables: &[(String, String)]) {
    for (name, value) in variables {
        xml.start("variable").attribute("name", name).attribute("value", value).end();
    }
}
