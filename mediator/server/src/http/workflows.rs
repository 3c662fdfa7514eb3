//! `/workflows`: starting, showing and controlling instances.

use axum::extract::State;
use axum::http::StatusCode;
use axum::http::header::LOCATION;
use axum::response::{IntoResponse, Response};
use mediator_engine::{Event, EventKind, Status};
use mediator_runtime::{Control, HistoryEntry, InstanceKey, Message, Workflow};
use mediator_xml::{Element, Writer};

use super::guests::Starter;
use super::request::{Caller, NoQuery, Paging, Path, Posted};
use super::{Outcome, Shared, detached, render};

type InstancePath = Path<(String, String)>;

pub async fn start(
    State(runtime): Shared,
    Starter(agent): Starter,
    Path(wftype): Path<String>,
    _: NoQuery,
    posted: Posted,
) -> Outcome {
    let message = Message::start(posted.xml()?.unwrap_or_else(|| Element::new("start")))?;
    let (workflow, is_new) = detached(async move { runtime.start_instance(&agent, &wftype, &message).await }).await?;
    let status = if is_new { StatusCode::CREATED } else { StatusCode::OK };
    let location = match &workflow.home {
        Some(token) => render::guest_href(token),
        None => render::workflow_href(&workflow.key.wftype, &workflow.key.wfid),
    };
    Ok((status, [(LOCATION, location)], response(&workflow)).into_response())
}

pub async fn show(State(runtime): Shared, Caller(agent): Caller, Path((wftype, wfid)): InstancePath) -> Outcome {
    Ok(response(&runtime.workflow(&agent, &InstanceKey::new(wftype, wfid)).await?))
}

pub async fn suspend(runtime: Shared, caller: Caller, path: InstancePath) -> Outcome {
    control(runtime, caller, path, Control::Suspend).await
}

pub async fn resume(runtime: Shared, caller: Caller, path: InstancePath) -> Outcome {
    control(runtime, caller, path, Control::Resume).await
}

pub async fn cancel(runtime: Shared, caller: Caller, path: InstancePath) -> Outcome {
    control(runtime, caller, path, Control::Cancel).await
}

async fn control(
    State(runtime): Shared,
    Caller(agent): Caller,
    Path((wftype, wfid)): InstancePath,
    control: Control,
) -> Outcome {
    Ok(response(
        &detached(async move { runtime.control(&agent, &InstanceKey::new(wftype, wfid), control).await }).await?,
    ))
}

pub fn state_name(status: Status) -> &'static str {
    match status {
        Status::Running => "running",
        Status::Suspended => "suspended",
        Status::Completed => "completed",
        Status::Cancelled => "cancelled",
    }
}

pub fn response(workflow: &Workflow) -> Response {
    let InstanceKey { wftype, wfid } = &workflow.key;
    let state = state_name(workflow.status);
    let mut xml = render::document();
    xml.start("workflow").attribute("wftype", wftype).attribute("wfid", wfid).attribute("state", state);
    render::flag(&mut xml, "truncated", workflow.truncated);
    render::optional(&mut xml, "link", workflow.home.as_deref().map(render::guest_href));
    for (name, pid) in &workflow.activities {
        xml.start("activity").attribute("name", name).attribute("pid", pid.to_string());
        render::optional(&mut xml, "link", workflow.link(*pid).map(|link| render::guest_href(&link.token)));
        xml.attribute("href", render::activity_href(wftype, wfid, *pid)).end();
    }
    for incident in &workflow.incidents {
        xml.start("incident").attribute("id", incident.id.to_string()).attribute("exception", &incident.exception);
        xml.attribute("href", render::incident_href(incident.id)).end();
    }
    render::data(&mut xml, &workflow.data);
    render::response(render::finish(xml))
}

pub async fn history(
    State(runtime): Shared,
    Caller(agent): Caller,
    Path((wftype, wfid)): InstancePath,
    paging: Paging<i64>,
) -> Outcome {
    let key = InstanceKey::new(wftype, wfid);
    let mut entries = runtime.history(&agent, &key, paging.after.unwrap_or(0), paging.limit as i64 + 1).await?;
    let path = render::workflow_href(&key.wftype, &key.wfid) + "/history";
    let mut xml = render::document();
    xml.start("history").attribute("wftype", &key.wftype).attribute("wfid", &key.wfid);
    render::optional(&mut xml, "next", paging.next(&path, &mut entries, |entry| entry.step.to_string()));
    for entry in &entries {
        entry.events.iter().for_each(|event| write_event(&mut xml, entry, event));
    }
    Ok(render::response(render::finish(xml)))
}

pub fn write_event(xml: &mut Writer, entry: &HistoryEntry, event: &Event) {
    xml.start("event").attribute("kind", kind_name(event.kind));
    xml.attribute("step", entry.step.to_string()).attribute("at", render::time(entry.at));
    render::optional(xml, "agent", event.agent.as_ref());
    if let Some((name, pid)) = &event.activity {
        xml.attribute("activity", name).attribute("pid", pid.to_string());
    }
    render::optional(xml, "place", event.place.as_ref());
    render::optional(xml, "outcome", event.outcome.map(|outcome| outcome.to_string()));
    render::flag(xml, "truncated", event.changes.truncated);
    if let Some((exception, message)) = &event.exception {
        xml.attribute("exception", exception).start("message").text(message).end();
    }
    for (name, version) in &event.documents {
        xml.start("document").attribute("name", name).attribute("version", version.as_str()).end();
    }
    render::variables(xml, &event.variables);
    render::changes(xml, &event.changes);
    xml.end();
}

fn kind_name(kind: EventKind) -> &'static str {
    match kind {
        EventKind::Started => "started",
        EventKind::ActivityOpened => "activity-opened",
        EventKind::ActivityCompleted => "activity-completed",
        EventKind::ActivityWithdrawn => "activity-withdrawn",
        EventKind::Claimed => "claimed",
        EventKind::Released => "released",
        EventKind::Decided => "decided",
        EventKind::Changed => "changed",
        EventKind::Pulled => "pulled",
        EventKind::Pushed => "pushed",
        EventKind::Deleted => "deleted",
        EventKind::Caught => "caught",
        EventKind::Incident => "incident",
        EventKind::Retried => "retried",
        EventKind::Confirmed => "confirmed",
        EventKind::Suspended => "suspended",
        EventKind::Resumed => "resumed",
        EventKind::Cancelled => "cancelled",
        EventKind::Completed => "completed",
        EventKind::LinkRenewed => "link-renewed",
    }
}
