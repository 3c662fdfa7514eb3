//! `/guest/~{token}`, where people without an account work, and the addresses at which staff get and replace the links.

use std::sync::Arc;

use axum::Router;
use axum::extract::{FromRequestParts, Request, State};
use axum::http::request::Parts;
use axum::middleware::map_response;
use axum::routing::{get, post};
use mediator_app::Agent;
use mediator_runtime::{ActivityKey, Code, Destination, Error, GuestPass, InstanceKey, Runtime, Standing, Workflow};

use super::activities::{self, ActivityPath};
use super::client::ClientAddress;
use super::request::{Caller, NoQuery, Paging, Path, Posted, nothing_here};
use super::{Outcome, Problem, Shared, detached, files, render, workflows, worklist};

pub fn routes() -> Router<Arc<Runtime>> {
    Router::new()
        .route("/guest/~{token}", get(show).post(submit))
        .route("/guest/~{token}/files", post(upload).layer(map_response(files::close_if_refused)))
        .route("/guest/~{token}/files/{name}", get(download))
        .route("/guests", get(list))
        .route("/activities/{wftype}/{wfid}/{pid}/link", post(renew))
}

/// Who starts the process in the path: the caller, or else a guest, whose post this counts against the limits.
pub struct Starter(pub Arc<Agent>);

impl Starter {
    pub async fn of(runtime: &Arc<Runtime>, parts: &mut Parts, wftype: &str) -> Result<Self, Problem> {
        match Caller::identify(runtime, &parts.headers).await? {
            Some(agent) => Ok(Self(agent)),
            None if runtime.is_public(wftype) => {
                let ClientAddress(address) = ClientAddress::from_request_parts(parts, runtime).await?;
                runtime.admit_guest(address).map(Self).map_err(Problem::too_many_requests)
            }
            None => Err(Caller::missing()),
        }
    }
}

impl FromRequestParts<Arc<Runtime>> for Starter {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, runtime: &Arc<Runtime>) -> Result<Self, Problem> {
        let wftype = Path::<String>::from_request_parts(parts, runtime).await.map(|Path(wftype)| wftype);
        Self::of(runtime, parts, &wftype.unwrap_or_default()).await
    }
}

async fn show(State(runtime): Shared, Path(token): Path<String>) -> Outcome {
    let GuestPass { agent, instance, activity, .. } = runtime.follow_link(&token).await?;
    match activity {
        None => Ok(workflows::response(&runtime.workflow(&agent, &instance).await?)),
        Some((key, standing)) => activities::invocation(&runtime, &agent, unless_lapsed(&key, standing)?).await,
    }
}

async fn submit(State(runtime): Shared, Path(token): Path<String>, _: NoQuery, posted: Posted) -> Outcome {
    let pass = runtime.follow_link(&token).await?;
    let (ActivityKey { instance: InstanceKey { wftype, wfid }, pid }, _) =
        pass.activity.ok_or_else(Problem::method_not_allowed)?;
    let address = [("wftype".to_owned(), wftype), ("wfid".to_owned(), wfid), ("pid".to_owned(), pid.to_string())];
    activities::take_result(runtime, pass.agent, posted.xml()?, &address, None).await
}

async fn upload(State(runtime): Shared, Path(token): Path<String>, request: Request) -> Outcome {
    let GuestPass { agent, activity, .. } = runtime.follow_link(&token).await?;
    let (key, standing) = activity.ok_or_else(nothing_here)?;
    unless_lapsed(&key, standing)?;
    let [name] = files::query(&request, ["name"])?;
    files::upload(&runtime, &agent, &Destination::Activity(key), &name, request).await
}

async fn download(State(runtime): Shared, Path((token, name)): Path<(String, String)>) -> Outcome {
    let GuestPass { agent, instance, activity, .. } = runtime.follow_link(&token).await?;
    Ok(files::download(match activity {
        None => runtime.instance_file(&agent, &instance, &name).await?,
        Some((key, standing)) => runtime.activity_file(&agent, unless_lapsed(&key, standing)?, &name).await?,
    }))
}

/// A suspended instance keeps an activity open beyond its time, and its link must not outlast that time.
fn unless_lapsed(key: &ActivityKey, standing: Standing) -> Result<&ActivityKey, Error> {
    match standing {
        Standing::Lapsed => Err(Error::new(Code::ActivityFinished, "the activity has expired, or has been withdrawn")),
        Standing::Open | Standing::Completed => Ok(key),
    }
}

async fn list(State(runtime): Shared, Caller(agent): Caller, paging: Paging<String>) -> Outcome {
    let mut waiting = runtime.guest_activities(&agent, paging.after.as_deref(), paging.limit + 1).await?;
    let mut xml = render::document();
    xml.start("worklist");
    render::optional(&mut xml, "next", paging.next("/guests", &mut waiting, |(item, _)| item.cursor.clone()));
    for (item, token) in &waiting {
        worklist::start_item(&mut xml, item).attribute("link", render::guest_href(token)).end();
    }
    Ok(render::response(render::finish(xml)))
}

async fn renew(State(runtime): Shared, Caller(agent): Caller, path: ActivityPath, _: NoQuery) -> Outcome {
    Ok(workflows::response(&renew_link(runtime, agent, path).await?))
}

pub async fn renew_link(runtime: Arc<Runtime>, agent: Arc<Agent>, path: ActivityPath) -> Result<Workflow, Error> {
    detached(async move { runtime.renew_link(&agent, &activities::key_of(path)).await }).await
}
