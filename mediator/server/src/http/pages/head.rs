//! Cookies on their way to a page, and the status and headers of its answer.

use std::sync::Arc;

use axum::body::Body;
use axum::http::header::{CONTENT_TYPE, SET_COOKIE};
use axum::http::{HeaderMap, HeaderValue};
use mediator_app::Agent;
use mediator_pages::{Browser, Cookie, Head, SESSION_COOKIE, is_sign_in_cookie};
use mediator_runtime::{Error, Runtime};

use crate::http::{Outcome, Problem, client, cookies, render};

/// What an answer needs to know of its request.
pub struct Responder {
    runtime: Arc<Runtime>,
    agent: Option<Arc<Agent>>,
    /// A proxy has taken the request over TLS, so cookies need never travel without.
    is_secure: bool,
}

impl Responder {
    pub(super) fn new(runtime: &Arc<Runtime>, agent: Option<&Arc<Agent>>, headers: &HeaderMap) -> Self {
        let is_secure = client::is_secure(runtime.config(), headers);
        Self { runtime: runtime.clone(), agent: agent.cloned(), is_secure }
    }

    fn agent(&self) -> Option<&str> {
        self.agent.as_ref().map(|agent| agent.name.as_str())
    }

    pub(super) fn browser(&self, headers: &HeaderMap) -> Browser {
        let mut cookies: Vec<_> = cookies::all(headers).filter(|(name, _)| !is_sign_in_cookie(name)).collect();
        let sealed: Vec<_> = cookies.extract_if(.., |(name, _)| name == SESSION_COOKIE).collect();
        let session = sealed.first().and_then(|(_, sealed)| self.runtime.open_session(self.agent(), sealed));
        Browser { cookies, session: session.unwrap_or_default() }
    }

    /// As every answer, it is `no-store`, which keeps a cookie or a session out of shared caches.
    pub fn respond(&self, head: Head, body: impl Into<Body>) -> Outcome {
        let header = |value: String| HeaderValue::try_from(value).map_err(Error::internal);
        let mut response = render::response(body);
        if let Some(content_type) = head.content_type {
            response.headers_mut().insert(CONTENT_TYPE, header(content_type)?);
        }
        let session = head.session.map(|session| Cookie::of_session(self.runtime.seal_session(self.agent(), &session)));
        for cookie in head.cookies.iter().chain(&session) {
            let secure = if self.is_secure { "; Secure" } else { "" };
            response.headers_mut().append(SET_COOKIE, header(format!("{cookie}{secure}"))?);
        }
        if let Some(failure) = head.failure {
            Problem::from(Error::from(failure)).set_status(&mut response);
        }
        Ok(response)
    }
}
