//! The console for admins, and an instance's page, which its starter and performers see a part of.

mod copies;
mod data;
mod health;
mod history;
mod incidents;
mod instance;
mod instances;
mod processes;

use std::sync::Arc;

use axum::Router;
use axum::routing::{get, post};
use mediator_runtime::{Code, Error, Runtime};
use mediator_xml::Writer;

use crate::browser::Fields;
use crate::http::{Problem, render};

pub fn routes() -> Router<Arc<Runtime>> {
    Router::new()
        .route("/console", get(instances::search))
        .route("/console/processes", get(processes::list))
        .route("/console/processes/{wftype}", get(processes::show))
        .route("/console/health", get(health::show))
        .route("/incidents", get(incidents::list))
        .route("/incidents/{id}", get(incidents::show))
        .route("/incidents/{id}/retry", post(incidents::retry))
        .route("/incidents/{id}/confirm", post(incidents::confirm))
        .route("/workflows/{wftype}/{wfid}", get(instance::show))
        .route("/workflows/{wftype}/{wfid}/history", get(history::show))
        .route("/workflows/{wftype}/{wfid}/copies", get(copies::show))
        .route("/workflows/{wftype}/{wfid}/suspend", post(instance::suspend))
        .route("/workflows/{wftype}/{wfid}/resume", post(instance::resume))
        .route("/workflows/{wftype}/{wfid}/cancel", get(instance::ask_to_cancel).post(instance::cancel))
}

/// Where in a list the page that was asked for begins.
fn after(query: &Fields) -> Result<Option<i64>, Problem> {
    let invalid = |_| Error::new(Code::Invalid, "`after` is not a place in this list").into();
    query.get("after").map(str::parse).transpose().map_err(invalid)
}

/// Cuts `entries` down to a page, and writes `<paging>`. The links keep the rest of the query.
fn write_paging<T>(
    xml: &mut Writer,
    path: &str,
    query: &Fields,
    (entries, size): (&mut Vec<T>, usize),
    place: impl Fn(&T) -> i64,
) {
    let address = |after: Option<i64>| {
        let mut kept = form_urlencoded::Serializer::new(String::new());
        kept.extend_pairs(query.0.iter().filter(|(name, value)| name != "after" && !value.is_empty()));
        kept.extend_pairs(after.map(|after| ("after", after.to_string())));
        format!("{path}?{}", kept.finish()).trim_end_matches('?').to_owned()
    };
    xml.start("paging");
    if query.get("after").is_some() {
        xml.attribute("first", address(None));
    }
    if entries.len() > size {
        entries.truncate(size);
        xml.attribute("next", address(entries.last().map(place)));
    }
    xml.end();
}

fn flag(xml: &mut Writer, name: &str, is_set: bool) {
    render::optional(xml, name, is_set.then_some("true"));
}
