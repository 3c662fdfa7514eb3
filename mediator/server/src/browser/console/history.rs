//! An instance's history as a timeline.

use std::collections::{BTreeSet, HashMap};

use axum::extract::State;
use mediator_engine::graph::{Graph, Op, Process};
use mediator_engine::{Event, EventKind};
use mediator_forms::label;
use mediator_runtime::{HistoryEntry, InstanceKey};
use mediator_xml::Writer;

use super::instance::{InstancePath, start_instance, title};
use super::write_paging;
use crate::browser::Screen;
use crate::http::request::{Paging, Path};
use crate::http::{Outcome, Shared, render, workflows};

const STEPS: usize = 25;

/// One step may open thousands of activities.
const EVENTS_OF_A_STEP: usize = 100;

pub async fn show(
    State(runtime): Shared,
    screen: Screen,
    Path((wftype, wfid)): InstancePath,
    paging: Paging<i64>,
) -> Outcome {
    let (key, paging) = (InstanceKey::new(&wftype, &wfid), paging.at_most(STEPS));
    let mut steps = runtime.history(&screen.agent, &key, paging.after.unwrap_or(0), paging.limit as i64 + 1).await?;
    let inspection = runtime.inspect(&screen.agent, &key).await?;
    let conditions = inspection.internals.iter().flat_map(|it| conditions(it.definition.graph())).collect();
    let content = |xml: &mut Writer| {
        start_instance(xml, &inspection).end();
        for name in inspection.internals.iter().flat_map(|it| files(it.definition.graph(), &wftype)) {
            xml.start("file").attribute("name", name).end();
        }
        let path = render::workflow_href(&wftype, &wfid) + "/history";
        write_paging(xml, &path, &paging, &mut steps, |step| step.step);
        steps.iter().for_each(|step| write_step(xml, step, &conditions));
    };
    screen.show("history", &format!("History of {}", title(&inspection)), content).await
}

/// The names that stand for files. An event does not say which process it is from, so the started one goes first.
fn files<'g>(graph: &'g Graph, wftype: &str) -> BTreeSet<&'g str> {
    let documents = || graph.processes.iter().flat_map(|process| &process.documents);
    let is_file = |name: &&str| {
        let starts_with_it = |process: &Process| process.wftype == wftype && process.has_file(name);
        graph.processes.iter().any(starts_with_it) || documents().all(|other| other.is_file || other.name != *name)
    };
    documents().filter(|document| document.is_file).map(|document| document.name.as_str()).filter(is_file).collect()
}

/// The place and the text of each.
fn conditions(graph: &Graph) -> impl Iterator<Item = (String, &str)> {
    graph.processes.iter().flat_map(move |process| {
        process.nodes.iter().filter_map(move |node| {
            let (Op::Branch { condition, .. } | Op::Await { condition }) = &node.op else { return None };
            Some((process.place_of(node), graph.expressions[condition.expression].as_str()))
        })
    })
}

fn write_step(xml: &mut Writer, step: &HistoryEntry, conditions: &HashMap<String, &str>) {
    let condition = |event: &Event| conditions.get(event.place.as_ref().filter(|_| event.kind == EventKind::Decided)?);
    for event in step.events.iter().take(EVENTS_OF_A_STEP) {
        xml.start("entry");
        render::optional(xml, "activity", event.activity.as_ref().map(|(name, _)| label(name)));
        render::optional(xml, "condition", condition(event));
        workflows::write_event(xml, step, event);
        xml.end();
    }
    if step.events.len() > EVENTS_OF_A_STEP {
        xml.start("omitted").attribute("events", (step.events.len() - EVENTS_OF_A_STEP).to_string()).end();
    }
}
