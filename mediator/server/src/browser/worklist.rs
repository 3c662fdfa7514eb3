//! The worklist's screen, and the buttons that claim and release.

use std::collections::BTreeSet;
use std::sync::Arc;

use axum::Router;
use axum::extract::State;
use axum::http::header::IF_NONE_MATCH;
use axum::http::{HeaderMap, StatusCode};
use axum::response::IntoResponse;
use axum::routing::{get, post};
use mediator_app::App;
use mediator_forms::label;
use mediator_runtime::{Code, Error, Runtime, WorkFilter, WorkItem, WorkOrder, now};
use mediator_xml::Writer;

use super::{Fields, Notice, ROWS, Screen, local_address, see_other, workflow_label};
use crate::http::activities::{ActivityPath, key_of};
use crate::http::worklist::{WorkQuery, start_item};
use crate::http::{Outcome, Shared, detached, render};

const WORKLIST: &str = "/worklist";
const MINUTE: i64 = 60_000;
/// What is due within this time stands out.
const SOON: i64 = 60 * MINUTE;

pub fn routes() -> Router<Arc<Runtime>> {
    Router::new()
        .route(WORKLIST, get(show))
        .route("/activities/{wftype}/{wfid}/{pid}/claim", post(claim))
        .route("/activities/{wftype}/{wfid}/{pid}/release", post(release))
}

async fn show(State(runtime): Shared, screen: Screen, headers: HeaderMap, mut query: WorkQuery) -> Outcome {
    let filter = query.filter(WorkOrder::Priority)?;
    // Taken before the page, so that a change in between costs a needless refresh and is never missed. The minute is
    // part of it because time alone brings work nearer to being due.
    let stamp = format!("\"{:x}-{}\"", runtime.work_stamp(&screen.agent).await?, now() / MINUTE);
    if headers.get(IF_NONE_MATCH).is_some_and(|known| *known == stamp) {
        return Ok(StatusCode::NOT_MODIFIED.into_response());
    }
    query.paging = query.paging.at_most(ROWS);
    let (after, limit) = (query.paging.after.as_deref(), query.paging.limit + 1);
    let mut page = runtime.search_work(&screen.agent, &filter, after, limit).await?;
    let app = runtime.app();
    let content = |xml: &mut Writer| {
        xml.start("worklist").attribute("total", page.total.to_string()).attribute("stamp", &stamp);
        render::optional(xml, "next", query.next(&mut page.items));
        render::optional(xml, "first", after.map(|_| query.first()));
        write_query(xml, &query);
        write_choices(xml, &app, &filter, &page.kinds);
        page.items.iter().for_each(|item| write_item(xml, &app, item));
        xml.end();
    };
    screen.show("worklist", "Worklist", content).await
}

/// What was asked for, and the addresses of the same list with one thing changed.
fn write_query(xml: &mut Writer, query: &WorkQuery) {
    xml.start("query");
    for (name, value) in &query.chosen {
        xml.attribute(name, value);
    }
    for (name, values) in
        [("claim", &["", "mine", "unclaimed"][..]), ("sort", &["priority", "oldest", "newest", "due"])]
    {
        for value in values {
            xml.start(name).attribute("value", value).attribute("href", query.first_with(name, value)).end();
        }
    }
    xml.end();
}

/// What there is to filter by. What is chosen stays a choice when its last activity has gone.
fn write_choices(xml: &mut Writer, app: &App, filter: &WorkFilter, kinds: &BTreeSet<(String, String)>) {
    let wftypes: BTreeSet<_> = kinds.iter().map(|(wftype, _)| wftype).chain(&filter.wftype).collect();
    let names: BTreeSet<_> = kinds.iter().map(|(_, name)| name).chain(&filter.activity).collect();
    let wftypes = wftypes.into_iter().map(|wftype| ("wftype", wftype, workflow_label(app, wftype)));
    for (of, value, label) in wftypes.chain(names.into_iter().map(|name| ("activity", name, label(name)))) {
        xml.start("choice").attribute("of", of).attribute("value", value).attribute("label", label).end();
    }
}

fn write_item(xml: &mut Writer, app: &App, item: &WorkItem) {
    start_item(xml, item).attribute("label", label(&item.name));
    xml.attribute("workflow", workflow_label(app, &item.wftype));
    render::flag(xml, "shared", item.is_shared);
    let left = item.due_at.map(|due_at| due_at.saturating_sub(now())).filter(|left| *left <= SOON);
    render::optional(xml, "urgency", left.map(|left| if left <= 0 { "overdue" } else { "soon" }));
    xml.end();
}

async fn claim(State(runtime): Shared, screen: Screen, path: ActivityPath, fields: Fields) -> Outcome {
    let claimed = detached(async move { runtime.claim(&screen.agent, &key_of(path)).await }).await;
    go_back(&fields, claimed, "Claimed. It is now yours alone.", "Not claimed")
}

async fn release(State(runtime): Shared, screen: Screen, path: ActivityPath, fields: Fields) -> Outcome {
    let released = detached(async move { runtime.release(&screen.agent, &key_of(path)).await }).await;
    go_back(&fields, released, "Released. Others can take it again.", "Not released")
}

fn go_back(fields: &Fields, outcome: Result<(), Error>, success: &str, failure: &str) -> Outcome {
    let back = fields.get("back").and_then(local_address).unwrap_or(WORKLIST);
    match outcome {
        Ok(()) => see_other(back, Notice::success(success)),
        // Somebody was quicker, which is no fault. The activity's own page would have nothing to show.
        Err(error) if matches!(error.code, Code::Claimed | Code::ActivityFinished | Code::InstanceSuspended) => {
            let back = if back.starts_with("/activities/") { WORKLIST } else { back };
            see_other(back, Notice::warning(format!("{failure}: {error}.")))
        }
        Err(error) => Err(error.into()),
    }
}
