//! The screen of what somebody may start, and of what they have started.

use std::sync::Arc;

use axum::Router;
use axum::extract::State;
use axum::routing::get;
use mediator_forms::label;
use mediator_runtime::{Assignee, Runtime, Waiting, may_start};
use mediator_xml::Writer;

use super::{ROWS, Screen, workflow_label};
use crate::http::request::Paging;
use crate::http::started::{page, start_process, write_instance};
use crate::http::{Outcome, Shared, render};

pub fn routes() -> Router<Arc<Runtime>> {
    Router::new().route("/workflows", get(show))
}

async fn show(State(runtime): Shared, screen: Screen, paging: Paging<i64>) -> Outcome {
    let paging = paging.at_most(ROWS);
    let (started, next) = page(&runtime, &screen.agent, &paging).await?;
    let (app, own) = (runtime.app(), Assignee::Agent(screen.agent.name.clone()));
    let is_own = |open: &Waiting| open.assignee == own || open.holder.as_ref() == Some(&screen.agent.name);
    let content = |xml: &mut Writer| {
        xml.start("workflows");
        render::optional(xml, "next", next);
        render::optional(xml, "first", paging.after.map(|_| "/workflows"));
        for process in app.definition.graph().processes.iter().filter(|process| may_start(&screen.agent, process)) {
            start_process(xml, process).attribute("label", label(&process.name)).end();
        }
        for instance in &started {
            write_instance(xml, instance, |xml, activity| {
                xml.attribute(
                    "label",
                    activity.map_or_else(|| workflow_label(&app, &instance.wftype), |open| label(&open.name)),
                );
                render::flag(xml, "own", activity.is_some_and(is_own));
            });
        }
        xml.end();
    };
    screen.show("workflows", "Workflows", content).await
}
