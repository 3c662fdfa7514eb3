//! An instance's copies beside their originals.

use axum::extract::State;
use mediator_document::Differences;
use mediator_forms::label;
use mediator_runtime::{Comparison, InstanceKey, Original, Runtime};
use mediator_xml::Writer;

use super::instance::{InstancePath, start_instance, title};
use crate::browser::Screen;
use crate::browser::copy::start_copy;
use crate::http::request::Path;
use crate::http::{Outcome, Shared, render};

pub async fn show(State(runtime): Shared, screen: Screen, Path((wftype, wfid)): InstancePath) -> Outcome {
    let key = InstanceKey::new(wftype, wfid);
    let copies = runtime.compare_copies(&screen.agent, &key).await?;
    let inspection = runtime.inspect(&screen.agent, &key).await?;
    let content = |xml: &mut Writer| {
        render::flag(start_instance(xml, &inspection), "more-copies", copies.has_more);
        xml.end();
        copies.items.iter().for_each(|comparison| write_copy(xml, &runtime, comparison));
    };
    screen.show("copies", &format!("Copies of {}", title(&inspection)), content).await
}

fn write_copy(xml: &mut Writer, runtime: &Runtime, Comparison { process, copy, original }: &Comparison) {
    let Some(binding) = &copy.binding else { return };
    start_copy(xml, runtime, binding).attribute("label", label(&copy.name)).attribute("process", label(process));
    render::optional(xml, "key", copy.key.as_ref());
    render::optional(xml, "pulled", copy.transfers.pulled_at.map(render::time));
    render::optional(xml, "pushed", copy.transfers.pushed_at.map(render::time));
    write_differences(xml.start("unpushed"), &copy.unpushed());
    xml.end().start("original");
    match original {
        Original::NotCreated => xml.attribute("state", "not-created"),
        Original::Gone => xml.attribute("state", "gone"),
        Original::Unreadable(cause) => xml.attribute("state", "unreadable").attribute("cause", cause),
        Original::Read(differences) if differences.is_empty() => xml.attribute("state", "same"),
        Original::Read(differences) => write_differences(xml.attribute("state", "differs"), differences),
    };
    xml.end().end();
}

fn write_differences<'x>(xml: &'x mut Writer, differences: &Differences) -> &'x mut Writer {
    render::flag(xml, "truncated", differences.truncated);
    render::changes(xml, differences);
    xml
}
