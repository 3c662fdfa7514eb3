//! Errors as pages, whichever route they come from.

use std::sync::Arc;

use axum::http::header::{ALLOW, AUTHORIZATION, REFERER, RETRY_AFTER, SET_COOKIE, WWW_AUTHENTICATE};
use axum::http::request::Parts;
use axum::http::uri::PathAndQuery;
use axum::http::{StatusCode, Uri};
use axum::response::Response;
use mediator_runtime::Runtime;

use super::{OpenScreen, local_address, see_other};
use crate::http::request::Caller;
use crate::http::{Outcome, Problem, render};

/// Characters. A message may quote the request.
const MAX_DETAIL: usize = 2_000;

/// Replaces a problem document by a page. If that cannot be rendered, the document stays.
pub async fn as_page(mut response: Response, request: &Parts, runtime: &Arc<Runtime>) -> Response {
    let Some(problem) = response.extensions_mut().remove::<Arc<Problem>>() else { return response };
    if problem.status() == StatusCode::UNAUTHORIZED && !request.headers.contains_key(AUTHORIZATION) {
        return to_sign_in(request).unwrap_or(response);
    }
    let Ok(mut page) = show(&problem, request, runtime).await else { return response };
    for name in [ALLOW, RETRY_AFTER, SET_COOKIE, WWW_AUTHENTICATE] {
        for value in response.headers().get_all(&name) {
            page.headers_mut().append(&name, value.clone());
        }
    }
    page
}

async fn show(problem: &Problem, request: &Parts, runtime: &Arc<Runtime>) -> Outcome {
    let viewer = Caller::identify(runtime, &request.headers).await.ok().flatten();
    let shown = OpenScreen::new(request, runtime, viewer).show("problem", title(problem.status()), |xml| {
        xml.start("problem").attribute("status", problem.status().as_str()).attribute("code", problem.code());
        xml.attribute("method", request.method.as_str()).text(format!("{:.MAX_DETAIL$}", problem.detail())).end();
    });
    shown.status(problem.status()).await
}

fn title(status: StatusCode) -> &'static str {
    match status {
        StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN => "You do not have access to this",
        StatusCode::NOT_FOUND => "Page not found",
        StatusCode::CONFLICT | StatusCode::GONE => "This cannot be done now",
        StatusCode::TOO_MANY_REQUESTS => "Too many requests",
        StatusCode::SERVICE_UNAVAILABLE => "Not available at the moment",
        _ if status.is_server_error() => "Something went wrong",
        _ => "This was not accepted",
    }
}

/// A post cannot be repeated after signing in, so the way leads back to the screen that held its form.
fn to_sign_in(request: &Parts) -> Outcome {
    let referrer = || Uri::try_from(request.headers.get(REFERER)?.as_bytes()).ok();
    let wanted = if request.method.is_safe() { Some(request.uri.clone()) } else { referrer() };
    let next = wanted.as_ref().and_then(Uri::path_and_query).map(PathAndQuery::as_str).and_then(local_address);
    see_other(&render::with_query("/sign-in", next.map(|next| ("next", next))), None)
}
