//! An instance's copies beside their originals.

use axum::extract::State;
use mediator_document::{Differences, OnConflict};
use mediator_engine::graph::{Binding, Push, Refresh};
use mediator_forms::label;
use mediator_runtime::{Comparison, InstanceKey, Original, Runtime};
use mediator_xml::Writer;

use super::flag;
use super::instance::{InstancePath, start_instance, title};
use crate::browser::Screen;
use crate::http::request::Path;
use crate::http::{Outcome, Shared, render};

pub async fn show(State(runtime): Shared, screen: Screen, Path((wftype, wfid)): InstancePath) -> Outcome {
    let key = InstanceKey::new(wftype, wfid);
    let copies = runtime.compare_copies(&screen.agent, &key).await?;
    let inspection = runtime.inspect(&screen.agent, &key).await?;
    let content = |xml: &mut Writer| {
        flag(start_instance(xml, &inspection), "more-copies", copies.has_more);
        xml.end();
        copies.items.iter().for_each(|comparison| write_copy(xml, &runtime, comparison));
    };
    screen.show("copies", &format!("Copies of {}", title(&inspection)), content).await
}

fn write_copy(xml: &mut Writer, runtime: &Runtime, Comparison { process, copy, original }: &Comparison) {
    let Some(binding) = &copy.binding else { return };
    xml.start("copy").attribute("label", label(&copy.name)).attribute("process", label(process));
    render::optional(xml, "source", runtime.config().collections.get(&binding.collection).map(|it| &it.source));
    render::optional(xml, "key", copy.key.as_ref());
    render::optional(xml, "pulled", copy.transfers.pulled_at.map(render::time));
    render::optional(xml, "pushed", copy.transfers.pushed_at.map(render::time));
    write_binding(xml, binding);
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

/// The policies go by their names in the script.
fn write_binding(xml: &mut Writer, binding: &Binding) {
    let refresh = match binding.refresh() {
        Refresh::Always => "refresh",
        Refresh::OnDemand => "refreshOnDemand",
        Refresh::Never => "doNotRefresh",
    };
    let push = match binding.push() {
        Push::Immediate => "immediatePush",
        Push::OnDemand => "pushOnDemand",
        Push::Never => "doNotPush",
    };
    let on_conflict = match binding.on_conflict {
        OnConflict::Merge => "merge",
        OnConflict::Fail => "fail",
        OnConflict::Overwrite => "overwrite",
    };
    flag(xml, "direct", binding.policies.is_none());
    xml.attribute("collection", &binding.collection).attribute("refresh", refresh).attribute("push", push);
    xml.attribute("on-conflict", on_conflict);
}

fn write_differences<'x>(xml: &'x mut Writer, differences: &Differences) -> &'x mut Writer {
    flag(xml, "truncated", differences.truncated);
    render::changes(xml, differences);
    xml
}
