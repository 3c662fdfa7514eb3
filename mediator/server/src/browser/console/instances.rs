//! `/console`: the instances, with a search.

use axum::extract::State;
use axum::http::request::Parts;
use mediator_forms::label;
use mediator_runtime::{Code, Error, InstanceFilter, InstanceStatus, InstanceSummary};
use mediator_xml::Writer;

use super::{processes, write_paging};
use crate::browser::{Fields, Query, ROWS, Screen};
use crate::http::request::Paging;
use crate::http::{Outcome, Shared, render};

const FILTERS: [&str; 5] = ["q", "wftype", "state", "starter", "incidents"];

pub async fn search(State(runtime): Shared, screen: Screen, Query(query): Query, request: Parts) -> Outcome {
    let definition = runtime.processes(&screen.agent)?;
    let (filter, paging) = (filter(&query)?, Paging::among(&request, &FILTERS)?.at_most(ROWS));
    let chosen = FILTERS.into_iter().filter_map(|name| Some((name, query.get(name).filter(|it| !it.is_empty())?)));
    let first = render::with_query("/console", chosen);
    let mut instances = runtime.instances(&screen.agent, &filter, paging.after, paging.limit + 1).await?;
    let content = |xml: &mut Writer| {
        xml.start("filter");
        render::optional(xml, "q", filter.text.as_ref());
        render::optional(xml, "wftype", filter.wftype.as_ref());
        render::optional(xml, "state", filter.status.map(InstanceStatus::name));
        render::optional(xml, "starter", filter.starter.as_ref());
        render::flag(xml, "incidents", filter.with_incidents);
        xml.end();
        for process in &definition.graph().processes {
            processes::start_process(xml, process).end();
        }
        write_paging(xml, &first, &paging, &mut instances, |instance| instance.id);
        instances.iter().for_each(|instance| write_instance(xml, instance));
    };
    screen.show("instances", "Instances", content).await
}

fn filter(query: &Fields) -> Result<InstanceFilter, Error> {
    let text = |name| query.get(name).map(str::trim).filter(|text| !text.is_empty()).map(str::to_owned);
    let unknown = || Error::new(Code::Invalid, "`state` is one of running, suspended, completed and cancelled");
    Ok(InstanceFilter {
        wftype: text("wftype"),
        status: text("state").map(|name| InstanceStatus::named(&name).ok_or_else(unknown)).transpose()?,
        starter: text("starter"),
        text: text("q"),
        with_incidents: text("incidents").is_some(),
    })
}

fn write_instance(xml: &mut Writer, instance: &InstanceSummary) {
    xml.start("instance").attribute("wftype", &instance.wftype).attribute("wfid", &instance.wfid);
    xml.attribute("href", render::workflow_href(&instance.wftype, &instance.wfid));
    xml.attribute("state", instance.status.name()).attribute("starter", &instance.starter);
    xml.attribute("started", render::time(instance.started_at));
    render::optional(xml, "timer", instance.wake_at.map(render::time));
    render::flag(xml, "incidents", instance.has_incidents);
    for activity in &instance.activities {
        xml.start("activity").attribute("label", label(&activity.name)).end();
    }
    xml.end();
}
