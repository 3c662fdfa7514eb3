//! What a guest sees at a link. The forms are those of agents; only the way on from them differs.

mod links;
mod status;

use std::sync::Arc;

use axum::Router;
use axum::extract::{Request, State};
use axum::routing::{get, post};
use mediator_runtime::{Runtime, Standing, Workflow};

pub use self::links::{Origin, write_link};
use super::forms::{Sent, Visit};
use super::{Notice, OpenScreen, see_other};
use crate::http::request::Path;
use crate::http::{Outcome, Problem, Shared, render};

pub fn routes() -> Router<Arc<Runtime>> {
    Router::new()
        .route("/guest/~{token}", get(show).post(submit))
        .route("/guests", get(links::list))
        .route("/activities/{wftype}/{wfid}/{pid}/link", post(links::renew))
}

async fn show(State(runtime): Shared, screen: OpenScreen, Path(token): Path<String>) -> Outcome {
    let pass = match runtime.follow_link(&token).await {
        Ok(pass) => pass,
        Err(error) => return status::refused(&screen, error).await,
    };
    match (&pass.activity, &pass.home) {
        (None, _) => status::instance(&screen, &pass, &runtime.workflow(&pass.agent, &pass.instance).await?).await,
        (Some((key, Standing::Open)), _) => {
            let address = &render::guest_href(&token);
            Visit { runtime: &runtime, screen: &screen, agent: &pass.agent, address }.show_activity(key).await
        }
        (Some((_, Standing::Completed)), Some(home)) => see_other(&render::guest_href(home), None),
        (Some((_, Standing::Completed)), None) => status::completed(&screen).await,
        (Some((_, Standing::Lapsed)), home) => status::lapsed(&screen, home.as_deref()).await,
    }
}

async fn submit(State(runtime): Shared, screen: OpenScreen, Path(token): Path<String>, request: Request) -> Outcome {
    let pass = match runtime.follow_link(&token).await {
        Ok(pass) => pass,
        Err(error) => return status::refused(&screen, error).await,
    };
    let (key, standing) = pass.activity.as_ref().ok_or_else(Problem::method_not_allowed)?;
    if *standing == Standing::Lapsed {
        return status::lapsed(&screen, pass.home.as_deref()).await;
    }
    let address = &render::guest_href(&token);
    let visit = Visit { runtime: &runtime, screen: &screen, agent: &pass.agent, address };
    match visit.post_activity(key, request).await? {
        Sent::Again(response) => Ok(response),
        Sent::Done(done) => lead_on(&done.workflow, address),
    }
}

/// Leads a guest whose form has taken effect to their next activity, or else to a confirmation.
pub(super) fn lead_on(workflow: &Workflow, form_address: &str) -> Outcome {
    match (workflow.links.first(), &workflow.home) {
        (Some(next), _) => {
            see_other(&render::guest_href(&next.token), Notice::success("Thank you. There is one more step."))
        }
        (None, Some(home)) => {
            see_other(&render::guest_href(home), Notice::success("Thank you. We have received your entries."))
        }
        (None, None) => see_other(form_address, None),
    }
}
