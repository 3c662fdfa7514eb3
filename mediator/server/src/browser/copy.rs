//! What forms and the console both say about a copy.

use mediator_document::OnConflict;
use mediator_engine::graph::{Binding, Push, Refresh};
use mediator_runtime::Runtime;
use mediator_xml::Writer;

use crate::http::render;

/// Opens `<copy>`. The policies go by their names in the script.
pub fn start_copy<'x>(xml: &'x mut Writer, runtime: &Runtime, binding: &Binding) -> &'x mut Writer {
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
    xml.start("copy").attribute("collection", &binding.collection);
    render::optional(xml, "source", runtime.config().collections.get(&binding.collection).map(|it| &it.source));
    render::flag(xml, "direct", binding.policies.is_none());
    xml.attribute("refresh", refresh).attribute("push", push).attribute("on-conflict", on_conflict)
}
