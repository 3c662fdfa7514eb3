//! The way to an OpenID provider, and back. It starts from a link, because the screens' policy lets a form lead
//! nowhere but to this server.

use axum::extract::State;
use axum::http::HeaderMap;
use mediator_runtime::Return;

use super::{Form, HOME, enter, next};
use crate::browser::{OpenScreen, Query, see_other};
use crate::http::client::{self, ClientAddress};
use crate::http::cookies::{Cookies, OwnCookie};
use crate::http::request::Path;
use crate::http::{Outcome, Shared};

pub async fn leave(
    State(runtime): Shared,
    screen: OpenScreen,
    ClientAddress(address): ClientAddress,
    Path(provider): Path<String>,
    Query(query): Query,
    headers: HeaderMap,
) -> Outcome {
    let callback = format!("{}/sign-in/{provider}/callback", client::origin(runtime.config(), &headers));
    match runtime.leave_for_provider(&provider, address, callback, next(&query)).await {
        Ok(departure) => {
            let mut response = see_other(&departure.address, None)?;
            Cookies::of(runtime.config(), &headers).set(&mut response, OwnCookie::Trip, &departure.ticket)?;
            Ok(response)
        }
        Err(failure) => Form::new(&runtime, &screen, next(&query)).refuse(failure).await,
    }
}

pub async fn come_back(
    State(runtime): Shared,
    screen: OpenScreen,
    ClientAddress(address): ClientAddress,
    Path(provider): Path<String>,
    Query(query): Query,
    headers: HeaderMap,
) -> Outcome {
    let cookies = Cookies::of(runtime.config(), &headers);
    let back = Return {
        provider: &provider,
        address,
        ticket: &cookies.get(OwnCookie::Trip).unwrap_or_default(),
        state: query.get("state").unwrap_or_default(),
        outcome: query.get("code").ok_or(query.get("error").unwrap_or_default()),
    };
    match runtime.return_from_provider(back).await {
        Ok((signed_in, next)) => {
            let mut response = enter(&runtime, &cookies, &signed_in, &next).await?;
            cookies.clear(&mut response, OwnCookie::Trip)?;
            Ok(response)
        }
        Err(failure) => Form::new(&runtime, &screen, HOME).refuse(failure).await,
    }
}
