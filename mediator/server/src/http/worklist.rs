//! `/worklist`: finding work, claiming it and giving it back.

use std::sync::Arc;

use axum::extract::{FromRequestParts, State};
use axum::http::StatusCode;
use axum::http::request::Parts;
use axum::response::IntoResponse;
use jiff::SignedDuration;
use mediator_runtime::{Ownership, Runtime, WorkFilter, WorkItem, WorkOrder};
use mediator_xml::Writer;

use super::activities::{ActivityPath, key_of};
use super::request::{Caller, NoQuery, Paging, parameters};
use super::{Outcome, Problem, Shared, detached, render};

const FILTERS: [&str; 6] = ["q", "wftype", "activity", "claim", "due", "sort"];
const MAX_SEARCH_CHARACTERS: usize = 200;

const CLAIMS: [(&str, Ownership); 2] = [("mine", Ownership::Mine), ("unclaimed", Ownership::Unclaimed)];
const DUE_WITHIN_HOURS: [(&str, i64); 4] = [("overdue", 0), ("hour", 1), ("day", 24), ("week", 7 * 24)];
const ORDERS: [(&str, WorkOrder); 4] = [
    ("oldest", WorkOrder::Oldest),
    ("newest", WorkOrder::Newest),
    ("priority", WorkOrder::Priority),
    ("due", WorkOrder::Due),
];

/// Which work to show, and which page of it.
pub struct WorkQuery {
    /// The parameters that filter or sort. An empty one, as a form sends it, is left out.
    pub chosen: Vec<(String, String)>,
    pub paging: Paging<String>,
}

impl FromRequestParts<Arc<Runtime>> for WorkQuery {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, _: &Arc<Runtime>) -> Result<Self, Problem> {
        let paging = Paging::among(parts, &FILTERS)?;
        let mut chosen = parameters(parts.uri.query().unwrap_or_default().as_bytes());
        chosen.retain(|(name, value)| FILTERS.contains(&name.as_str()) && !value.trim().is_empty());
        match FILTERS.iter().find(|filter| chosen.iter().filter(|(name, _)| name == *filter).count() > 1) {
            Some(repeated) => Err(Problem::invalid(format!("`{repeated}` takes one value"))),
            None => Ok(Self { chosen, paging }),
        }
    }
}

impl WorkQuery {
    pub fn filter(&self, default_order: WorkOrder) -> Result<WorkFilter, Problem> {
        if self.get("q").is_some_and(|text| text.chars().count() > MAX_SEARCH_CHARACTERS) {
            return Err(Problem::invalid(format!("a search has at most {MAX_SEARCH_CHARACTERS} characters")));
        }
        let from_now = |hours| (jiff::Timestamp::now() + SignedDuration::from_hours(hours)).as_millisecond();
        Ok(WorkFilter {
            text: self.get("q").map(str::to_owned),
            wftype: self.get("wftype").map(str::to_owned),
            activity: self.get("activity").map(str::to_owned),
            ownership: self.choice("claim", &CLAIMS)?,
            due_by: self.choice("due", &DUE_WITHIN_HOURS)?.map(from_now),
            order: self.choice("sort", &ORDERS)?.unwrap_or(default_order),
        })
    }

    fn get(&self, name: &str) -> Option<&str> {
        self.chosen.iter().find(|(known, _)| known == name).map(|(_, value)| value.as_str())
    }

    fn choice<T: Copy>(&self, name: &str, choices: &[(&str, T)]) -> Result<Option<T>, Problem> {
        let Some(value) = self.get(name) else { return Ok(None) };
        let chosen = choices.iter().find(|(known, _)| *known == value).map(|(_, choice)| Some(*choice));
        chosen.ok_or_else(|| {
            let known: Vec<_> = choices.iter().map(|(known, _)| *known).collect();
            Problem::invalid(format!("`{name}` is one of {}", known.join(", ")))
        })
    }

    /// The address of the first page.
    pub fn first(&self) -> String {
        address(self.chosen.iter())
    }

    /// The same, with another value for one parameter. An empty one leaves it out.
    pub fn first_with(&self, name: &str, value: &str) -> String {
        let changed = (!value.is_empty()).then(|| (name.to_owned(), value.to_owned()));
        address(self.chosen.iter().filter(|(known, _)| known != name).chain(&changed))
    }

    /// As [`Paging::next`].
    pub fn next(&self, items: &mut Vec<WorkItem>) -> Option<String> {
        self.paging.next(&self.first(), items, |item| item.cursor.clone())
    }
}

fn address<'p>(parameters: impl Iterator<Item = &'p (String, String)>) -> String {
    render::with_query("/worklist", parameters.map(|(name, value)| (name.as_str(), value.as_str())))
}

pub async fn list(State(runtime): Shared, Caller(agent): Caller, query: WorkQuery) -> Outcome {
    let filter = query.filter(WorkOrder::Oldest)?;
    let (after, limit) = (query.paging.after.as_deref(), query.paging.limit + 1);
    let mut items = if filter == WorkFilter::default() {
        runtime.worklist(&agent, after, limit).await?
    } else {
        runtime.search_work(&agent, &filter, after, limit).await?.items
    };
    let mut xml = render::document();
    xml.start("worklist");
    render::optional(&mut xml, "next", query.next(&mut items));
    for item in &items {
        start_item(&mut xml, item).end();
    }
    Ok(render::response(render::finish(xml)))
}

/// Leaves the element open for further attributes.
pub fn start_item<'x>(xml: &'x mut Writer, item: &WorkItem) -> &'x mut Writer {
    xml.start("activity").attribute("name", &item.name).attribute("wftype", &item.wftype);
    xml.attribute("wfid", &item.wfid).attribute("pid", item.pid.to_string());
    xml.attribute("href", render::activity_href(&item.wftype, &item.wfid, item.pid));
    xml.attribute("opened", render::time(item.opened_at));
    render::optional(xml, "due", item.due_at.map(render::time));
    render::optional(xml, "subject", item.subject.as_ref());
    render::optional(xml, "priority", (item.priority != 0).then(|| item.priority.to_string()));
    render::optional(xml, "holder", item.holder.as_ref());
    xml
}

pub async fn claim(State(runtime): Shared, Caller(agent): Caller, path: ActivityPath, _: NoQuery) -> Outcome {
    detached(async move { runtime.claim(&agent, &key_of(path)).await }).await?;
    Ok(StatusCode::NO_CONTENT.into_response())
}

pub async fn release(State(runtime): Shared, Caller(agent): Caller, path: ActivityPath, _: NoQuery) -> Outcome {
    detached(async move { runtime.release(&agent, &key_of(path)).await }).await?;
    Ok(StatusCode::NO_CONTENT.into_response())
}
