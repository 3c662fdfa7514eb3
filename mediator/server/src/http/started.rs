//! `GET /workflows`: what the caller may start, and what they have started.

use axum::extract::State;
use mediator_app::Agent;
use mediator_engine::graph::Process;
use mediator_runtime::{Assignee, InstanceFilter, InstanceSummary, Runtime, Waiting, may_start};
use mediator_xml::Writer;

use super::request::{Caller, Paging};
use super::{Outcome, Problem, Shared, render};

/// Open activities that an entry names.
const MAX_NAMED: usize = 5;

pub async fn list(State(runtime): Shared, Caller(agent): Caller, paging: Paging<i64>) -> Outcome {
    let (started, next) = page(&runtime, &agent, &paging).await?;
    let mut xml = render::document();
    xml.start("workflows");
    render::optional(&mut xml, "next", next);
    for process in runtime.app().definition.graph().processes.iter().filter(|process| may_start(&agent, process)) {
        start_process(&mut xml, process).end();
    }
    for instance in &started {
        write_instance(&mut xml, instance, |_, _| {});
    }
    Ok(render::response(render::finish(xml)))
}

/// What the agent has started, and the address of the next page.
pub async fn page(
    runtime: &Runtime,
    agent: &Agent,
    paging: &Paging<i64>,
) -> Result<(Vec<InstanceSummary>, Option<String>), Problem> {
    let own = InstanceFilter { starter: Some(agent.name.clone()), ..InstanceFilter::default() };
    let mut started = runtime.instances(agent, &own, paging.after, paging.limit + 1).await?;
    let next = paging.next("/workflows", &mut started, |instance| instance.id.to_string());
    Ok((started, next))
}

/// Leaves the element open for further attributes.
pub fn start_process<'x>(xml: &'x mut Writer, process: &Process) -> &'x mut Writer {
    xml.start("process").attribute("name", &process.name).attribute("wftype", &process.wftype);
    xml.attribute("href", render::start_href(&process.wftype))
}

/// `annotate` may add attributes to the instance's element, and then to that of each activity.
pub fn write_instance(xml: &mut Writer, instance: &InstanceSummary, annotate: impl Fn(&mut Writer, Option<&Waiting>)) {
    let InstanceSummary { wftype, wfid, activities, .. } = instance;
    xml.start("instance").attribute("wftype", wftype).attribute("wfid", wfid);
    xml.attribute("href", render::workflow_href(wftype, wfid)).attribute("state", instance.status.name());
    xml.attribute("started", render::time(instance.started_at));
    render::optional(xml, "wakes", instance.wake_at.map(render::time));
    render::flag(xml, "incident", instance.has_incidents);
    render::flag(xml, "truncated", activities.len() > MAX_NAMED);
    annotate(xml, None);
    for activity in activities.iter().take(MAX_NAMED) {
        xml.start("activity").attribute("name", &activity.name).attribute("pid", activity.pid.to_string());
        xml.attribute("href", render::activity_href(wftype, wfid, activity.pid));
        if let Assignee::Role(role) = &activity.assignee {
            xml.attribute("role", role);
        }
        annotate(xml, Some(activity));
        xml.end();
    }
    xml.end();
}
