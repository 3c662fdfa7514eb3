//! `/console/processes`: what the app defines, as diagrams.

use axum::extract::State;
use mediator_engine::Progress;
use mediator_engine::graph::{Graph, Op, Process, Who};
use mediator_forms::label;
use mediator_runtime::{Code, Error};
use mediator_xml::Writer;

use crate::browser::Screen;
use crate::http::request::Path;
use crate::http::{Outcome, Shared, render};

pub async fn list(State(runtime): Shared, screen: Screen) -> Outcome {
    let definition = runtime.processes(&screen.agent)?;
    let content =
        |xml: &mut Writer| definition.graph().processes.iter().for_each(|process| write_process(xml, process));
    screen.show("processes", "Processes", content).await
}

pub async fn show(State(runtime): Shared, screen: Screen, Path(wftype): Path<String>) -> Outcome {
    let definition = runtime.processes(&screen.agent)?;
    let missing = || Error::new(Code::NotFound, format!("there is no workflow `{wftype}`"));
    let (graph, index) = (definition.graph(), definition.find(&wftype).ok_or_else(missing)?);
    let content = |xml: &mut Writer| {
        write_process(xml, &graph.processes[index]);
        write_diagram(xml, graph, index, None);
    };
    screen.show("process", &label(&graph.processes[index].name), content).await
}

pub(super) fn start_process<'x>(xml: &'x mut Writer, process: &Process) -> &'x mut Writer {
    xml.start("process").attribute("wftype", &process.wftype).attribute("label", label(&process.name))
}

fn write_process(xml: &mut Writer, process: &Process) {
    let activities = process.nodes.iter().filter(|node| matches!(node.op, Op::Activity(_))).count();
    start_process(xml, process).attribute("file", &process.file).attribute("activities", activities.to_string());
    xml.attribute("href", render::process_href(&process.wftype));
    xml.attribute("instances", render::with_query("/console", [("wftype", &*process.wftype)]));
    process.started_by.iter().for_each(|who| write_who(xml, who));
    xml.end();
}

pub(super) fn write_who(xml: &mut Writer, who: &Who) {
    let (kind, name) = match who {
        Who::Role(role) => ("role", Some(role)),
        Who::Agent(agent) => ("agent", Some(agent)),
        Who::Starter => ("starter", None),
        Who::Guest => ("guest", None),
        Who::Anyone => ("anyone", None),
    };
    render::optional(xml.start("who").attribute("kind", kind), "name", name);
    xml.end();
}

pub(super) fn write_diagram(xml: &mut Writer, graph: &Graph, process: usize, progress: Option<&Progress>) {
    xml.start("diagram").attribute("label", label(&graph.processes[process].name));
    xml.raw(mediator_diagram::svg(graph, process, progress)).end();
}
