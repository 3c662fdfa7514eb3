//! `/workflows/{wftype}/{wfid}`: an instance as its viewer may see it, and the buttons that control it.

use axum::extract::State;
use axum::http::header::IF_NONE_MATCH;
use axum::http::{HeaderMap, StatusCode};
use axum::response::IntoResponse;
use mediator_document::Version;
use mediator_engine::Status;
use mediator_forms::label;
use mediator_runtime::{Assignment, Control, InspectedActivity, Inspection, InstanceKey, Internals, Workflow};
use mediator_xml::Writer;

use super::data::DataWriter;
use super::processes;
use crate::browser::guests::{Origin, write_link};
use crate::browser::{Notice, Screen, see_other};
use crate::http::request::Path;
use crate::http::{Outcome, Shared, detached, incidents, render, workflows};

const MAX_INCIDENTS: usize = 10;
const MAX_CANDIDATES: usize = 8;

pub(super) type InstancePath = Path<(String, String)>;

pub async fn show(
    State(runtime): Shared,
    screen: Screen,
    origin: Origin,
    Path((wftype, wfid)): InstancePath,
    headers: HeaderMap,
) -> Outcome {
    let inspection = runtime.inspect(&screen.agent, &InstanceKey::new(wftype, wfid)).await?;
    let instance = describe(&inspection, &origin, runtime.app().definition.version());
    // The page's script asks with this whether there is news. Being made of what the viewer sees, it tells no more.
    let stamp = format!("\"{}\"", Version::of(instance.as_bytes()));
    if headers.get(IF_NONE_MATCH).is_some_and(|known| *known == stamp) {
        return Ok(StatusCode::NOT_MODIFIED.into_response());
    }
    let content = |xml: &mut Writer| _ = xml.raw(&instance).start("stamp").text(&stamp).end();
    screen.show("instance", &title(&inspection), content).await
}

fn describe(inspection: &Inspection, origin: &Origin, current_version: &str) -> String {
    let (Inspection { workflow, activities, internals, .. }, xml) = (inspection, &mut Writer::new());
    render::flag(start_instance(xml, inspection), "more-activities", activities.has_more);
    xml.attribute("incidents", workflow.incidents.len().to_string());
    if let Some(internals) = internals {
        render::flag(xml, "earlier-version", internals.definition.version() != current_version);
        write_internals(xml, &workflow.key, internals);
        workflow.incidents.iter().take(MAX_INCIDENTS).for_each(|incident| incidents::write(xml, incident));
    } else {
        DataWriter::new(xml).results(workflow);
    }
    activities.items.iter().for_each(|activity| write_activity(xml, workflow, origin, activity));
    xml.finish()
}

pub(super) fn title(inspection: &Inspection) -> String {
    format!("{} {}", label(&inspection.process), inspection.workflow.key.wfid)
}

/// Opens `<instance>`, with what the heading of each of its screens shows.
pub(super) fn start_instance<'x>(xml: &'x mut Writer, inspection: &Inspection) -> &'x mut Writer {
    let InstanceKey { wftype, wfid } = &inspection.workflow.key;
    xml.start("instance").attribute("wftype", wftype).attribute("wfid", wfid);
    xml.attribute("label", label(&inspection.process)).attribute("href", render::workflow_href(wftype, wfid));
    render::flag(xml, "may-cancel", can_cancel(inspection));
    if let Some(internals) = &inspection.internals {
        xml.attribute("starter", &internals.starter);
        render::optional(xml, "started", internals.started_at.map(render::time));
    }
    xml.attribute("state", workflows::state_name(inspection.workflow.status))
}

fn can_cancel(inspection: &Inspection) -> bool {
    inspection.may_cancel && matches!(inspection.workflow.status, Status::Running | Status::Suspended)
}

fn write_internals(xml: &mut Writer, key: &InstanceKey, internals: &Internals) {
    let Internals { definition, progress, scopes, .. } = internals;
    render::optional(xml, "timer", internals.next_timer.map(render::time));
    render::flag(xml, "more-scopes", scopes.has_more);
    let (graph, started) = (definition.graph(), definition.find(&key.wftype));
    let called = (0..graph.processes.len()).filter(|process| Some(*process) != started && progress.entered(*process));
    for process in started.into_iter().chain(called) {
        processes::write_diagram(xml, graph, process, Some(progress));
    }
    let mut data = DataWriter::new(xml);
    scopes.items.iter().for_each(|scope| data.scope(scope));
}

fn write_activity(xml: &mut Writer, workflow: &Workflow, origin: &Origin, activity: &InspectedActivity) {
    let key = &workflow.key;
    xml.start("activity").attribute("label", label(&activity.name)).attribute("pid", activity.pid.to_string());
    xml.attribute("href", render::activity_href(&key.wftype, &key.wfid, activity.pid));
    write_link(xml, origin, workflow.link(activity.pid).map(|link| link.token.as_str()));
    render::flag(xml, "mine", activity.is_mine);
    activity.assignment.iter().for_each(|assignment| write_assignment(xml, assignment));
    xml.end();
}

fn write_assignment(xml: &mut Writer, assignment: &Assignment) {
    render::optional(xml, "subject", assignment.subject.as_ref());
    render::optional(xml, "due", assignment.due.map(render::time));
    render::optional(xml, "holder", assignment.holder.as_ref());
    xml.attribute("candidates", assignment.candidates.len().to_string());
    processes::write_who(xml, &assignment.who);
    for activity in &assignment.except {
        xml.start("except").attribute("label", label(activity)).end();
    }
    for name in assignment.candidates.iter().take(MAX_CANDIDATES) {
        xml.start("candidate").attribute("name", name).end();
    }
}

pub async fn ask_to_cancel(State(runtime): Shared, screen: Screen, Path((wftype, wfid)): InstancePath) -> Outcome {
    let inspection = runtime.inspect(&screen.agent, &InstanceKey::new(&wftype, &wfid)).await?;
    if !can_cancel(&inspection) {
        return see_other(&render::workflow_href(&wftype, &wfid), None);
    }
    screen.show("cancel", "Cancel this workflow?", |xml| _ = start_instance(xml, &inspection).end()).await
}

pub async fn suspend(runtime: Shared, screen: Screen, path: InstancePath) -> Outcome {
    control(runtime, screen, path, Control::Suspend, "The workflow is suspended.").await
}

pub async fn resume(runtime: Shared, screen: Screen, path: InstancePath) -> Outcome {
    control(runtime, screen, path, Control::Resume, "The workflow is resumed.").await
}

pub async fn cancel(runtime: Shared, screen: Screen, path: InstancePath) -> Outcome {
    control(runtime, screen, path, Control::Cancel, "The workflow is cancelled.").await
}

async fn control(
    State(runtime): Shared,
    screen: Screen,
    Path((wftype, wfid)): InstancePath,
    control: Control,
    notice: &str,
) -> Outcome {
    let (agent, address) = (screen.agent.clone(), render::workflow_href(&wftype, &wfid));
    detached(async move { runtime.control(&agent, &InstanceKey::new(wftype, wfid), control).await }).await?;
    see_other(&address, Notice::success(notice))
}
