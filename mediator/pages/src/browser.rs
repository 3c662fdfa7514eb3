//! What a browser keeps between pages: cookies, and the session's parameters in one more.

use std::fmt::{self, Write};

use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};
use serde::{Deserialize, Serialize};

use crate::parameter::Settings;

/// The cookie that holds the session. No page can read or set it.
pub const SESSION_COOKIE: &str = "mediator-session";

/// How the names of the cookies of signing in start, after `__Host-` if they have that.
pub const SIGN_IN_COOKIES: &str = "mediator-sign-in";

/// No page can read or set these either.
pub fn is_sign_in_cookie(name: &str) -> bool {
    name.to_ascii_lowercase().trim_start_matches("__host-").starts_with(SIGN_IN_COOKIES)
}

/// Browsers silently drop a cookie of over 4,096 bytes.
pub(crate) const MAX_COOKIE_BYTES: usize = 4000;
/// Sealing adds about 50 bytes, and Base64 then a third.
pub(crate) const MAX_SESSION_BYTES: usize = 2900;

/// What RFC 6265 does not allow in a value, and the escape character.
const NOT_IN_VALUE: &AsciiSet = &CONTROLS.add(b' ').add(b'"').add(b',').add(b';').add(b'\\').add(b'%');

#[derive(Clone, Debug, Default)]
pub struct Browser {
    pub cookies: Vec<(String, String)>,
    pub session: Session,
}

/// The names and values in a `Cookie` header.
pub fn parse_cookies(header: &str) -> impl Iterator<Item = (String, String)> {
    header.split(';').filter_map(|pair| pair.split_once('=')).map(|(name, value)| {
        let value = value.trim();
        let value = value.strip_prefix('"').and_then(|quoted| quoted.strip_suffix('"')).unwrap_or(value);
        (name.trim().to_owned(), percent_decode_str(value).decode_utf8().unwrap_or(value.into()).into_owned())
    })
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Session(pub(crate) Settings);

impl Session {
    pub fn encode(&self) -> Vec<u8> {
        rmp_serde::to_vec(&self.0).expect("maps and lists of strings can be encoded")
    }

    pub fn decode(bytes: &[u8]) -> Option<Self> {
        rmp_serde::from_slice(bytes).ok().map(Self)
    }
}

/// Displays as the value of a `Set-Cookie` header, in visible ASCII.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Cookie {
    pub(crate) name: String,
    pub(crate) value: String,
    pub(crate) max_age: Option<u32>,
    pub(crate) domain: Option<String>,
    pub(crate) path: Option<String>,
    /// The page that sets it sees it too.
    pub(crate) immediate: bool,
}

impl Cookie {
    pub fn of_session(sealed: String) -> Self {
        Self { name: SESSION_COOKIE.to_owned(), value: sealed, path: Some("/".to_owned()), ..Self::default() }
    }
}

impl fmt::Display for Cookie {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)?;
        f.write_char('=')?;
        utf8_percent_encode(&self.value, NOT_IN_VALUE).fmt(f)?;
        let max_age = self.max_age.map(|seconds| seconds.to_string());
        for (attribute, value) in [("Max-Age", &max_age), ("Domain", &self.domain), ("Path", &self.path)] {
            value.iter().try_for_each(|value| write!(f, "; {attribute}={value}"))?;
        }
        f.write_str("; HttpOnly; SameSite=Lax")
    }
}
