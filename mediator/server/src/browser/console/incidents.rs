//! `/incidents`: what nobody handled, and its repair.

use axum::extract::State;
use mediator_app::Excerpts;
use mediator_runtime::{Error, InstanceKey, Repair};
use mediator_xml::Writer;

use super::{instance, write_paging};
use crate::browser::{Notice, ROWS, Screen, see_other, workflow_label};
use crate::http::request::{Paging, Path};
use crate::http::{Outcome, Shared, detached, incidents, render};

/// Lines of the script that are shown on either side of the one that failed.
const CONTEXT_LINES: u32 = 3;

pub async fn list(State(runtime): Shared, screen: Screen, paging: Paging<i64>) -> Outcome {
    let paging = paging.at_most(ROWS);
    let mut open = runtime.incidents(&screen.agent, paging.after.unwrap_or(0), paging.limit as i64 + 1).await?;
    let content = |xml: &mut Writer| {
        write_paging(xml, "/incidents", &paging, &mut open, |incident| incident.id);
        for incident in &open {
            xml.start("entry").attribute("instance", render::workflow_href(&incident.wftype, &incident.wfid));
            xml.attribute("workflow", workflow_label(&runtime.app(), &incident.wftype));
            incidents::write(xml, incident);
            xml.end();
        }
    };
    screen.show("incidents", "Incidents", content).await
}

pub async fn show(State(runtime): Shared, screen: Screen, Path(id): Path<i64>) -> Outcome {
    let incident = runtime.incident(&screen.agent, id).await?;
    let inspection = runtime.inspect(&screen.agent, &InstanceKey::new(&incident.wftype, &incident.wfid)).await?;
    let app = runtime.app();
    // The script's text is not stored with an instance, so the file's lines fit only one of the current version.
    let is_current =
        inspection.internals.as_ref().is_some_and(|it| it.definition.version() == app.definition.version());
    let mut script = None;
    if let Some((file, line)) = file_and_line(&incident.place).filter(|_| is_current) {
        let reading = tokio::task::spawn_blocking(move || Excerpts::read(&app.folder, &file));
        script = Some((reading.await.map_err(Error::internal)?, line));
    }
    let content = |xml: &mut Writer| {
        instance::start_instance(xml, &inspection).end();
        incidents::write(xml, &incident);
        script.iter().for_each(|(script, line)| write_excerpt(xml, script, *line));
    };
    screen.show("incident", &format!("Incident {id}"), content).await
}

fn file_and_line(place: &str) -> Option<(String, u32)> {
    let (file, line) = place.rsplit_once(':')?.0.rsplit_once(':')?;
    Some((file.to_owned(), line.parse().ok()?))
}

fn write_excerpt(xml: &mut Writer, script: &Excerpts, failed: u32) {
    for number in failed.saturating_sub(CONTEXT_LINES)..=failed + CONTEXT_LINES {
        let Some(text) = script.line(number) else { continue };
        render::flag(xml.start("line").attribute("number", number.to_string()), "failed", number == failed);
        xml.text(text).end();
    }
}

pub async fn retry(runtime: Shared, screen: Screen, id: Path<i64>) -> Outcome {
    repair(runtime, screen, id, Repair::Retry).await
}

pub async fn confirm(runtime: Shared, screen: Screen, id: Path<i64>) -> Outcome {
    repair(runtime, screen, id, Repair::Confirm).await
}

async fn repair(State(runtime): Shared, screen: Screen, Path(id): Path<i64>, repair: Repair) -> Outcome {
    let agent = screen.agent.clone();
    let workflow = detached(async move { runtime.repair(&agent, id, repair).await }).await?;
    if workflow.incidents.iter().any(|incident| incident.id == id) {
        return see_other(
            &render::incident_href(id),
            Notice::warning("The step was tried again, and the incident is still open."),
        );
    }
    let address = render::workflow_href(&workflow.key.wftype, &workflow.key.wfid);
    see_other(&address, Notice::success(format!("Incident {id} is resolved.")))
}
