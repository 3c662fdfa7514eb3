//! The HTTP binding. It turns requests into the runtime's commands and their outcomes into XML, and decides nothing.

pub mod activities;
pub mod client;
mod connections;
pub mod cookies;
pub mod cross_origin;
mod detached;
pub mod files;
pub mod guests;
pub mod incidents;
pub mod multipart;
pub mod pages;
mod problem;
mod public;
pub mod render;
pub mod request;
pub mod started;
pub mod workflows;
pub mod worklist;

use std::error::Error;
use std::net::SocketAddr;
use std::sync::Arc;

use axum::Router;
use axum::routing::{any, get, post};
use mediator_app::App;
use mediator_runtime::Runtime;
use tokio::net::TcpListener;

pub use self::detached::detached;
pub use self::problem::Problem;
use crate::browser::{Bindings, assets, sign_in};

pub type Shared = axum::extract::State<Arc<Runtime>>;
pub type Outcome = Result<axum::response::Response, Problem>;

/// Serves until a signal comes, and then finishes the requests that are under way.
pub async fn serve(
    app: App,
    listen: SocketAddr,
    ready: impl FnOnce(SocketAddr, &Arc<Runtime>),
) -> Result<(), Box<dyn Error + Send + Sync>> {
    let listener = TcpListener::bind(listen).await.map_err(|error| format!("cannot listen on {listen}: {error}"))?;
    let runtime = Runtime::start(app).await?;
    let stop = connections::stop_signal()?;
    ready(listener.local_addr()?, &runtime);
    let bindings = Arc::new(Bindings::new(router(runtime.clone()), runtime.clone()));
    connections::serve(listener, bindings, runtime.config().limits.slow_client, stop).await;
    tokio::time::timeout(connections::SHUTDOWN_WAIT, runtime.stop()).await.ok();
    Ok(())
}

fn router(runtime: Arc<Runtime>) -> Router {
    Router::new()
        .route("/health", get("ok\n"))
        .route("/workflows", get(started::list))
        .route("/workflows/{wftype}", post(workflows::start))
        .route("/workflows/{wftype}/{wfid}", get(workflows::show))
        .route("/workflows/{wftype}/{wfid}/history", get(workflows::history))
        .route("/workflows/{wftype}/{wfid}/suspend", post(workflows::suspend))
        .route("/workflows/{wftype}/{wfid}/resume", post(workflows::resume))
        .route("/workflows/{wftype}/{wfid}/cancel", post(workflows::cancel))
        .route("/worklist", get(worklist::list))
        .route("/activities", post(activities::submit))
        .route("/activities/{wftype}/{wfid}/{pid}", get(activities::fetch).post(activities::submit_to))
        .route("/activities/{wftype}/{wfid}/{pid}/claim", post(worklist::claim))
        .route("/activities/{wftype}/{wfid}/{pid}/release", post(worklist::release))
        .route("/incidents", get(incidents::list))
        .route("/incidents/{id}", get(incidents::show))
        .route("/incidents/{id}/retry", post(incidents::retry))
        .route("/incidents/{id}/confirm", post(incidents::confirm))
        .route("/public/{*path}", any(public::serve))
        .merge(assets::routes())
        .merge(sign_in::routes())
        .merge(files::routes())
        .merge(guests::routes())
        .method_not_allowed_fallback(async || Problem::method_not_allowed())
        .fallback(pages::serve)
        .with_state(runtime)
}
