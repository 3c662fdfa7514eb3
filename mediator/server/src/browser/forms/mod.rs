//! Start forms and activity forms.

mod activity;
mod lookups;
mod parameters;
mod posted;
mod sheet;
mod start;
mod unsent;
mod uploads;

use std::sync::Arc;

use axum::Router;
use axum::extract::{Request, State};
use axum::response::Response;
use axum::routing::get;
use mediator_app::Agent;
use mediator_forms::label;
use mediator_runtime::{ActivityKey, InstanceKey, Runtime, Workflow};

use super::{Notice, OpenScreen, Screen, guests, see_other};
use crate::http::activities::ActivityPath;
use crate::http::client::ClientAddress;
use crate::http::request::{Caller, Path};
use crate::http::{Outcome, Problem, Shared, render};

/// The query with which somebody who is signed in posts a public start form. It is no hidden field, since the post
/// must be told from a guest's before it is counted as one and its files are stored.
const SIGNED_IN: &str = "signed-in";

/// Somebody at a form.
pub struct Visit<'a> {
    pub runtime: &'a Arc<Runtime>,
    pub screen: &'a OpenScreen,
    /// Who acts. A guest is an agent here, and nobody to the screen.
    pub agent: &'a Arc<Agent>,
    /// Where the form is posted to.
    pub address: &'a str,
}

/// What came of posting a form.
pub enum Sent {
    /// Nothing has taken effect, and this screen says why.
    Again(Response),
    /// It has taken effect, now or when it was first sent.
    Done(Done),
}

pub struct Done {
    /// Of the activity or the process.
    pub name: String,
    pub workflow: Workflow,
}

pub fn routes() -> Router<Arc<Runtime>> {
    Router::new()
        .route("/workflows/{wftype}", get(start_form).post(start))
        .route("/activities/{wftype}/{wfid}/{pid}", get(activity_form).post(submit))
}

fn start_address(wftype: &str, bars_guests: bool) -> String {
    let address = render::start_href(wftype);
    if bars_guests { format!("{address}?{SIGNED_IN}") } else { address }
}

async fn start_form(State(runtime): Shared, screen: OpenScreen, Path(wftype): Path<String>) -> Outcome {
    let address = &start_address(&wftype, screen.viewer.is_some() && runtime.is_public(&wftype));
    let guest = || runtime.is_public(&wftype).then(Agent::guest_starter);
    let agent = &screen.viewer.clone().or_else(guest).ok_or_else(Caller::missing)?;
    Visit { runtime: &runtime, screen: &screen, agent, address }.show_start(&wftype).await
}

async fn start(
    State(runtime): Shared,
    screen: OpenScreen,
    ClientAddress(client): ClientAddress,
    Path(wftype): Path<String>,
    request: Request,
) -> Outcome {
    let was_signed_in = screen.viewer.is_some() || request.uri().query() == Some(SIGNED_IN);
    let is_public = runtime.is_public(&wftype);
    let address = &start_address(&wftype, was_signed_in && is_public);
    let agent = &match &screen.viewer {
        Some(agent) => agent.clone(),
        None if is_public && !was_signed_in => runtime.admit_guest(client).map_err(Problem::too_many_requests)?,
        None => return unsent::signed_out(&runtime, &screen, address, request).await,
    };
    let visit = Visit { runtime: &runtime, screen: &screen, agent, address };
    visit.move_on(visit.post_start(&wftype, request).await?, "has started").await
}

async fn activity_form(State(runtime): Shared, screen: Screen, Path((wftype, wfid, pid)): ActivityPath) -> Outcome {
    let address = &render::activity_href(&wftype, &wfid, pid);
    let key = ActivityKey { instance: InstanceKey::new(wftype, wfid), pid };
    Visit { runtime: &runtime, screen: &screen, agent: &screen.agent, address }.show_activity(&key).await
}

async fn submit(
    State(runtime): Shared,
    screen: OpenScreen,
    Path((wftype, wfid, pid)): ActivityPath,
    request: Request,
) -> Outcome {
    let address = &render::activity_href(&wftype, &wfid, pid);
    let Some(agent) = &screen.viewer else { return unsent::signed_out(&runtime, &screen, address, request).await };
    let key = ActivityKey { instance: InstanceKey::new(wftype, wfid), pid };
    let visit = Visit { runtime: &runtime, screen: &screen, agent, address };
    visit.move_on(visit.post_activity(&key, request).await?, "is done").await
}

impl Visit<'_> {
    /// After a success, leads to the agent's next activity in the same instance, or else to the worklist.
    async fn move_on(&self, sent: Sent, achieved: &str) -> Outcome {
        let Done { name, workflow } = match sent {
            Sent::Again(response) => return Ok(response),
            Sent::Done(done) => done,
        };
        if self.agent.is_guest() {
            return guests::lead_on(&workflow, self.address);
        }
        let (key, achieved) = (&workflow.key, format!("“{}” {achieved}.", label(&name)));
        // The form has taken effect, and a failure to look ahead must not suggest otherwise.
        match self.runtime.next_activity(self.agent, key).await.unwrap_or_default() {
            Some(pid) => see_other(
                &render::activity_href(&key.wftype, &key.wfid, pid),
                Notice::success(format!("{achieved} The next step is yours too.")),
            ),
            None if workflow.incidents.is_empty() => see_other("/worklist", Notice::success(achieved)),
            None => see_other(
                "/worklist",
                Notice::warning(format!("{achieved} Another step has failed, and waits for an admin.")),
            ),
        }
    }
}
