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
use mediator_runtime::Runtime;
use mediator_xml::Writer;

use crate::http::render;
use crate::http::request::Paging;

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

/// Cuts `entries`, fetched with one to spare, down to a page, and writes `<paging>`.
fn write_paging<T>(xml: &mut Writer, first: &str, paging: &Paging<i64>, entries: &mut Vec<T>, place: fn(&T) -> i64) {
    render::optional(xml.start("paging"), "first", paging.after.map(|_| first));
    render::optional(xml, "next", paging.next(first, entries, |entry| place(entry).to_string()));
    xml.end();
}
