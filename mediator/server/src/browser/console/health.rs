//! `/console/health`.

use axum::extract::State;
use mediator_runtime::Probe;
use mediator_xml::Writer;

use crate::browser::Screen;
use crate::http::{Outcome, Shared, render};

pub async fn show(State(runtime): Shared, screen: Screen) -> Outcome {
    let health = runtime.health(&screen.agent).await?;
    let content = |xml: &mut Writer| {
        write_probe(xml.start("repository"), &health.repository).end();
        for (name, probe) in &health.sources {
            write_probe(xml.start("source").attribute("name", name), probe);
            for (collection, _) in runtime.config().collections.iter().filter(|(_, it)| it.source == *name) {
                xml.start("collection").attribute("name", collection).end();
            }
            xml.end();
        }
    };
    screen.show("health", "Health", content).await
}

fn write_probe<'x>(xml: &'x mut Writer, probe: &Probe) -> &'x mut Writer {
    render::optional(xml, "failure", probe.failure.as_ref());
    xml.attribute("milliseconds", format!("{:.1}", probe.took.as_secs_f64() * 1e3))
}
