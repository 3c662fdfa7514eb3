//! The staff's side: seeing guests' links, and replacing one.

use std::convert::Infallible;
use std::sync::Arc;

use axum::extract::{FromRequestParts, State};
use axum::http::request::Parts;
use mediator_forms::label;
use mediator_runtime::Runtime;
use mediator_xml::Writer;

use crate::browser::{Fields, Notice, Screen, local_address, see_other, workflow_label};
use crate::http::activities::ActivityPath;
use crate::http::request::Paging;
use crate::http::{Outcome, Shared, client, guests, render, worklist};

/// What makes a link whole, so that it can be sent to somebody.
pub struct Origin(String);

impl FromRequestParts<Arc<Runtime>> for Origin {
    type Rejection = Infallible;

    async fn from_request_parts(parts: &mut Parts, runtime: &Arc<Runtime>) -> Result<Self, Infallible> {
        Ok(Self(client::origin(runtime.config(), &parts.headers)))
    }
}

/// Adds the attribute that `xsl/guest-link.xsl` shows to an `<activity>`.
pub fn write_link(xml: &mut Writer, origin: &Origin, token: Option<&str>) {
    render::optional(xml, "link", token.map(|token| origin.0.clone() + &render::guest_href(token)));
}

pub async fn list(State(runtime): Shared, screen: Screen, origin: Origin, paging: Paging<String>) -> Outcome {
    let mut waiting = runtime.guest_activities(&screen.agent, paging.after.as_deref(), paging.limit + 1).await?;
    let next = paging.next("/guests", &mut waiting, |(item, _)| item.cursor.clone());
    let shown = screen.show("guests", "Guests", |xml| {
        render::optional(xml.start("guests"), "next", next);
        render::optional(xml, "first", paging.after.as_ref().map(|_| "/guests"));
        for (item, token) in &waiting {
            worklist::start_item(xml, item).attribute("label", label(&item.name));
            xml.attribute("workflow", workflow_label(&runtime.app(), &item.wftype));
            xml.attribute("workflow-href", render::workflow_href(&item.wftype, &item.wfid));
            write_link(xml, &origin, Some(token));
            xml.end();
        }
        xml.end();
    });
    shown.await
}

pub async fn renew(State(runtime): Shared, screen: Screen, path: ActivityPath, fields: Fields) -> Outcome {
    let key = guests::renew_link(runtime, screen.agent, path).await?.key;
    let instance = render::workflow_href(&key.wftype, &key.wfid);
    let back = fields.get("back").and_then(local_address).unwrap_or(&instance);
    see_other(back, Notice::success("The activity has a new link. The old one no longer works."))
}
