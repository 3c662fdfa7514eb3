//! Keeps other sites from writing in the name of a browser's user. Browsers say where a request comes from, in headers
//! that no page can set, so forms need no token.

use axum::extract::Request;
use axum::http::header::{AUTHORIZATION, COOKIE, HOST, ORIGIN};
use axum::http::{HeaderMap, HeaderValue};
use mediator_app::ServerSettings;
use mediator_runtime::Runtime;

use super::cookies::{Cookies, OwnCookie};
use super::{Problem, pages};

enum Sender {
    Trusted,
    Foreign,
    /// No browser, or one that is too old to say.
    Unknown,
}

/// Every request passes here first. It may lose its credentials.
pub fn admit(runtime: &Runtime, request: &mut Request) -> Result<(), Problem> {
    if request.method().is_safe() {
        return Ok(());
    }
    let headers = request.headers();
    let has_token = headers.contains_key(AUTHORIZATION);
    let is_signed_in = || Cookies::of(runtime.config(), headers).get(OwnCookie::SignIn).is_some();
    let refusal = match sender(&runtime.config().server, headers) {
        Sender::Foreign if has_token && may_set_headers(headers) => return Ok(()),
        Sender::Foreign => "this was sent from another site's page",
        Sender::Unknown if !has_token && is_signed_in() => {
            "a signed-in browser must say where it sends from, with the header Origin"
        }
        Sender::Trusted | Sender::Unknown => return Ok(()),
    };
    if !pages::is_public(runtime, request.uri()) {
        return Err(Problem::cross_origin(refusal));
    }
    // Another site's form may do what any stranger may.
    if has_token || is_signed_in() {
        request.headers_mut().remove(AUTHORIZATION);
        request.headers_mut().remove(COOKIE);
    }
    Ok(())
}

/// Only a script's CORS request can bring a token of its own. On any other, a proxy has added it.
fn may_set_headers(headers: &HeaderMap) -> bool {
    headers.get("sec-fetch-mode").is_none_or(|mode| mode == "cors")
}

fn sender(settings: &ServerSettings, headers: &HeaderMap) -> Sender {
    let origin = headers.get(ORIGIN).map(HeaderValue::as_bytes);
    let is_listed = settings.url.iter().chain(&settings.trusted_origins).any(|known| origin == Some(known.as_bytes()));
    let is_own = match (headers.get("sec-fetch-site"), origin) {
        (Some(site), _) => site == "same-origin" || site == "none",
        // Browsers send no Sec-Fetch-Site over plain HTTP, except on loopback.
        (None, Some(origin)) => headers.get(HOST).is_some_and(|host| {
            origin.strip_prefix(b"http://").or(origin.strip_prefix(b"https://")) == Some(host.as_bytes())
        }),
        (None, None) => return Sender::Unknown,
    };
    if is_listed || is_own { Sender::Trusted } else { Sender::Foreign }
}
