//! The redirect after a form, and the line that the next screen shows about it.
//!
//! The line travels in a cookie, since a link could put any words into a query string.

use axum::http::header::{CACHE_CONTROL, COOKIE, LOCATION, SET_COOKIE};
use axum::http::{HeaderMap, HeaderValue, StatusCode};
use axum::response::{AppendHeaders, IntoResponse, Response};
use mediator_pages::parse_cookies;
use mediator_xml::Writer;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};

use crate::http::Outcome;
use crate::http::request::is_from_script;

const NAME: &str = "mediator-notice";
const KINDS: [&str; 2] = ["success", "warning"];

/// Encoded, this many characters still fit into a cookie.
const MAX_CHARACTERS: usize = 300;

pub struct Notice {
    kind: &'static str,
    text: String,
}

impl Notice {
    pub fn success(text: impl Into<String>) -> Self {
        Self { kind: "success", text: text.into() }
    }

    pub fn warning(text: impl Into<String>) -> Self {
        Self { kind: "warning", text: text.into() }
    }

    /// The notice that waits for this request. What a script fetches in the background does not take it.
    pub(super) fn waiting(headers: &HeaderMap) -> Option<Self> {
        if is_from_script(headers) {
            return None;
        }
        let lines = headers.get_all(COOKIE).iter().filter_map(|line| line.to_str().ok());
        let (_, value) = lines.flat_map(parse_cookies).find(|(name, _)| name == NAME)?;
        let (kind, text) = value.split_once(':')?;
        Some(Self { kind: KINDS.into_iter().find(|known| *known == kind)?, text: text.to_owned() })
    }

    pub(super) fn write(&self, xml: &mut Writer) {
        xml.start("notice").attribute("kind", self.kind).text(&self.text).end();
    }

    pub(super) fn mark_as_shown(response: &mut Response) {
        let expired = HeaderValue::try_from(cookie("", 0)).expect("an empty cookie is a valid header");
        response.headers_mut().append(SET_COOKIE, expired);
    }

    fn to_cookie(&self) -> String {
        let text = format!("{:.MAX_CHARACTERS$}", self.text);
        cookie(&format!("{}:{}", self.kind, utf8_percent_encode(&text, NON_ALPHANUMERIC)), 60)
    }
}

fn cookie(value: &str, seconds: u32) -> String {
    format!("{NAME}={value}; Max-Age={seconds}; Path=/; HttpOnly; SameSite=Lax")
}

/// Answers a form, so that reloading what follows does not post it again.
pub fn see_other(address: &str, notice: impl Into<Option<Notice>>) -> Outcome {
    let cookie = AppendHeaders(notice.into().map(|notice| (SET_COOKIE, notice.to_cookie())));
    Ok((StatusCode::SEE_OTHER, [(LOCATION, address), (CACHE_CONTROL, "no-store")], cookie).into_response())
}

/// `address` if it is a path on this server. Browsers read `//host` and `/\host` as another one, and skip tabs in them.
pub fn local_address(address: &str) -> Option<&str> {
    let rest = address.strip_prefix('/')?;
    (!rest.starts_with(['/', '\\']) && rest.bytes().all(|byte| byte.is_ascii_graphic())).then_some(address)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_paths_on_this_server_are_local() {
        for address in ["/", "/worklist?q=a%20b", "/a//b"] {
            assert_eq!(local_address(address), Some(address));
        }
        for address in ["", "worklist", "//a.example", "/\\a.example", "/\t/a.example", "https://a.example/", "/a\r\nb"]
        {
            assert_eq!(local_address(address), None, "{address}");
        }
    }

    #[test]
    fn any_text_comes_back_from_a_cookie_that_browsers_keep() {
        for seed in 0..200 {
            let mut random = fastrand::Rng::with_seed(seed);
            let mut character = || if seed % 2 == 0 { random.char(..) } else { random.char(..'\u{80}') };
            let text: String = (0..seed * 2).map(|_| character()).collect();
            let cookie = Notice::warning(&text).to_cookie();
            assert!(cookie.len() < 4000);
            let sent = HeaderValue::try_from(cookie.split(';').next().unwrap()).unwrap();
            let notice = Notice::waiting(&HeaderMap::from_iter([(COOKIE, sent)])).unwrap();
            assert_eq!((notice.kind, notice.text), ("warning", text.chars().take(MAX_CHARACTERS).collect()));
        }
    }
}
