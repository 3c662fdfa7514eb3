//! The cookies of signing in.

use std::time::Duration;

use axum::http::header::{COOKIE, SET_COOKIE};
use axum::http::{HeaderMap, HeaderValue};
use axum::response::Response;
use mediator_app::Config;
use mediator_pages::{SESSION_COOKIE, SIGN_IN_COOKIES, parse_cookies};
use mediator_runtime::Error;

use super::{Problem, client};

#[derive(Clone, Copy)]
pub enum OwnCookie {
    SignIn,
    /// Says under which name this browser has signed in before.
    Familiar,
    /// Kept while the browser is at an OpenID provider.
    Trip,
}

/// A request's cookies, and the way to change them.
pub struct Cookies<'a> {
    headers: &'a HeaderMap,
    is_secure: bool,
}

impl<'a> Cookies<'a> {
    pub fn of(config: &Config, headers: &'a HeaderMap) -> Self {
        Self { headers, is_secure: client::is_secure(config, headers) }
    }

    pub fn get(&self, cookie: OwnCookie) -> Option<String> {
        let name = self.name(cookie);
        all(self.headers).find(|(sent, _)| *sent == name).map(|(_, value)| value)
    }

    /// `value` is in URL-safe Base64.
    pub fn set(&self, response: &mut Response, cookie: OwnCookie, value: &str) -> Result<(), Problem> {
        let life = matches!(cookie, OwnCookie::Familiar).then_some(Duration::from_secs(365 * 24 * 60 * 60));
        self.write(response, &self.name(cookie), value, life)
    }

    pub fn clear(&self, response: &mut Response, cookie: OwnCookie) -> Result<(), Problem> {
        self.write(response, &self.name(cookie), "", Some(Duration::ZERO))
    }

    /// Forgets what pages have kept for whoever used the browser until now.
    pub fn clear_page_session(&self, response: &mut Response) -> Result<(), Problem> {
        self.write(response, SESSION_COOKIE, "", Some(Duration::ZERO))
    }

    /// With the prefix, a browser lets no other host of the domain set the cookie.
    fn name(&self, cookie: OwnCookie) -> String {
        let suffix = match cookie {
            OwnCookie::SignIn => "",
            OwnCookie::Familiar => "-familiar",
            OwnCookie::Trip => "-trip",
        };
        [if self.is_secure { "__Host-" } else { "" }, SIGN_IN_COOKIES, suffix].concat()
    }

    fn write(&self, response: &mut Response, name: &str, value: &str, life: Option<Duration>) -> Result<(), Problem> {
        let max_age = life.map(|life| format!("; Max-Age={}", life.as_secs())).unwrap_or_default();
        let secure = if self.is_secure { "; Secure" } else { "" };
        let cookie = format!("{name}={value}{max_age}; Path=/; HttpOnly; SameSite=Lax{secure}");
        response.headers_mut().append(SET_COOKIE, HeaderValue::try_from(cookie).map_err(Error::internal)?);
        Ok(())
    }
}

/// Every cookie of a request.
pub fn all(headers: &HeaderMap) -> impl Iterator<Item = (String, String)> {
    let lines = headers.get_all(COOKIE).iter();
    lines.flat_map(|line| parse_cookies(&String::from_utf8_lossy(line.as_bytes())).collect::<Vec<_>>())
}
