//! Signing in with a password, and signing out.

mod form;
mod provider;

use std::sync::Arc;

use axum::Router;
use axum::extract::State;
use axum::http::HeaderMap;
use axum::response::Response;
use axum::routing::{get, post};
use mediator_runtime::{PasswordAttempt, Runtime, SignedIn};

use self::form::Form;
use super::{Fields, Notice, OpenScreen, Query, local_address, see_other};
use crate::http::client::ClientAddress;
use crate::http::cookies::{Cookies, OwnCookie};
use crate::http::{Outcome, Problem, Shared};

const HOME: &str = "/worklist";
/// It has to fit into a cookie while the browser is at a provider.
const LONGEST_NEXT: usize = 2000;

/// For every client, since these addresses have no XML to offer in place of a screen.
pub fn routes() -> Router<Arc<Runtime>> {
    Router::new()
        .route("/sign-in", get(show).post(sign_in))
        .route("/sign-in/{provider}/start", get(provider::leave))
        .route("/sign-in/{provider}/callback", get(provider::come_back))
        .route("/sign-out", post(sign_out))
}

async fn show(State(runtime): Shared, screen: OpenScreen, Query(query): Query) -> Outcome {
    Form::new(&runtime, &screen, next(&query)).show().await
}

async fn sign_in(
    State(runtime): Shared,
    screen: OpenScreen,
    ClientAddress(address): ClientAddress,
    headers: HeaderMap,
    fields: Fields,
) -> Outcome {
    let cookies = Cookies::of(runtime.config(), &headers);
    let (name, mark) = (fields.get("name").unwrap_or_default().trim(), cookies.get(OwnCookie::Familiar));
    let password = fields.get("password").unwrap_or_default();
    let attempt = PasswordAttempt { name, password, address, familiar_mark: mark.as_deref() };
    match runtime.sign_in_with_password(attempt).await {
        Ok(signed_in) => {
            let mut response = enter(&runtime, &cookies, &signed_in, next(&fields)).await?;
            cookies.set(&mut response, OwnCookie::Familiar, &runtime.familiar_mark(name))?;
            Ok(response)
        }
        Err(failure) => Form::new(&runtime, &screen, next(&fields)).with_name(name).refuse(failure).await,
    }
}

async fn sign_out(State(runtime): Shared, headers: HeaderMap) -> Outcome {
    let cookies = Cookies::of(runtime.config(), &headers);
    let mut response = see_other("/sign-in", Notice::success("You have signed out."))?;
    forget_previous_person(&runtime, &cookies, &mut response).await?;
    cookies.clear(&mut response, OwnCookie::SignIn)?;
    Ok(response)
}

async fn enter(runtime: &Runtime, cookies: &Cookies<'_>, signed_in: &SignedIn, next: &str) -> Outcome {
    let mut response = see_other(next, None)?;
    forget_previous_person(runtime, cookies, &mut response).await?;
    cookies.set(&mut response, OwnCookie::SignIn, &signed_in.secret)?;
    Ok(response)
}

async fn forget_previous_person(
    runtime: &Runtime,
    cookies: &Cookies<'_>,
    response: &mut Response,
) -> Result<(), Problem> {
    if let Some(secret) = cookies.get(OwnCookie::SignIn) {
        runtime.sign_out(&secret).await?;
    }
    cookies.clear_page_session(response)
}

/// Where to go after signing in. It comes from a link, so it may only be a path on this server.
fn next(fields: &Fields) -> &str {
    fields.get("next").and_then(local_address).filter(|next| next.len() <= LONGEST_NEXT).unwrap_or(HOME)
}
