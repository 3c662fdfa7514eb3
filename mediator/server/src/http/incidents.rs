//! `/incidents`.

use axum::extract::State;
use mediator_repository::Incident;
use mediator_runtime::Repair;
use mediator_xml::Writer;

use super::request::{Caller, Paging, Path};
use super::{Outcome, Shared, detached, render, workflows};

pub async fn list(State(runtime): Shared, Caller(agent): Caller, paging: Paging<i64>) -> Outcome {
    let mut incidents = runtime.incidents(&agent, paging.after.unwrap_or(0), paging.limit as i64 + 1).await?;
    let mut xml = render::document();
    xml.start("incidents");
    render::optional(&mut xml, "next", paging.next("/incidents", &mut incidents, |incident| incident.id.to_string()));
    incidents.iter().for_each(|incident| write(&mut xml, incident));
    Ok(render::response(render::finish(xml)))
}

pub async fn show(State(runtime): Shared, Caller(agent): Caller, Path(id): Path<i64>) -> Outcome {
    let mut xml = render::document();
    write(&mut xml, &runtime.incident(&agent, id).await?);
    Ok(render::response(render::finish(xml)))
}

pub async fn retry(runtime: Shared, caller: Caller, id: Path<i64>) -> Outcome {
    repair(runtime, caller, id, Repair::Retry).await
}

pub async fn confirm(runtime: Shared, caller: Caller, id: Path<i64>) -> Outcome {
    repair(runtime, caller, id, Repair::Confirm).await
}

async fn repair(State(runtime): Shared, Caller(agent): Caller, Path(id): Path<i64>, repair: Repair) -> Outcome {
    Ok(workflows::response(&detached(async move { runtime.repair(&agent, id, repair).await }).await?))
}

pub fn write(xml: &mut Writer, incident: &Incident) {
    xml.start("incident").attribute("id", incident.id.to_string()).attribute("exception", &incident.exception);
    xml.attribute("href", render::incident_href(incident.id));
    xml.attribute("wftype", &incident.wftype).attribute("wfid", &incident.wfid);
    xml.attribute("raised", render::time(incident.raised_at));
    render::optional(xml, "place", Some(&incident.place).filter(|place| !place.is_empty()));
    xml.start("message").text(&incident.message).end().end();
}
