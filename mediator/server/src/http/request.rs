//! Reading a request: who sends it, its path and query, and its body.

use std::borrow::Cow;
use std::str::FromStr;
use std::sync::Arc;

use axum::body::{Bytes, HttpBody};
use axum::extract::{FromRequest, FromRequestParts, Request};
use axum::http::HeaderMap;
use axum::http::header::{AUTHORIZATION, CONTENT_TYPE, IF_NONE_MATCH};
use axum::http::request::Parts;
use http_body_util::{BodyExt, LengthLimitError, Limited};
use mediator_app::Agent;
use mediator_runtime::Runtime;
use mediator_xml::Element;
use mime::Mime;
use serde::de::DeserializeOwned;

use super::cookies::{Cookies, OwnCookie};
use super::multipart::MultipartForm;
use super::pages::form;
use super::{Problem, render};

/// Entries on a page of a list, unless `limit` asks for another number.
const PAGE_SIZE: usize = 100;
const MAX_PAGE_SIZE: usize = 1_000;

/// A signed-in agent.
pub struct Caller(pub Arc<Agent>);

impl Caller {
    /// `None` without credentials. A wrong token is refused even where none is needed; a sign-in that has ended is not.
    pub async fn identify(runtime: &Runtime, headers: &HeaderMap) -> Result<Option<Arc<Agent>>, Problem> {
        let Some(credentials) = headers.get(AUTHORIZATION) else {
            let Some(secret) = Cookies::of(runtime.config(), headers).get(OwnCookie::SignIn) else { return Ok(None) };
            // A script that keeps a screen fresh must not keep an empty desk signed in.
            let is_activity = !is_from_script(headers);
            return Ok(Box::pin(runtime.signed_in_agent(&secret, is_activity)).await?);
        };
        let credentials = str::from_utf8(credentials.as_bytes()).unwrap_or_default();
        let (_, token) = credentials
            .split_once(' ')
            .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"))
            .ok_or_else(Self::missing)?;
        let agent = runtime.agent_with_token(token.trim()).await?;
        agent.map(Some).ok_or_else(|| Problem::unauthenticated("no agent has this token"))
    }

    pub fn missing() -> Problem {
        Problem::unauthenticated("send a token as `Authorization: Bearer …`")
    }
}

impl FromRequestParts<Arc<Runtime>> for Caller {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, runtime: &Arc<Runtime>) -> Result<Self, Problem> {
        Self::identify(runtime, &parts.headers).await?.map(Self).ok_or_else(Self::missing)
    }
}

/// The parameters in a path. Where one has the wrong type, nothing is at that address.
pub struct Path<T>(pub T);

impl<T: DeserializeOwned + Send, S: Send + Sync> FromRequestParts<S> for Path<T> {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self, Problem> {
        match axum::extract::Path::from_request_parts(parts, state).await {
            Ok(axum::extract::Path(parameters)) if !parts.uri.path().contains("%00") => Ok(Self(parameters)),
            _ => Err(nothing_here()),
        }
    }
}

pub fn nothing_here() -> Problem {
    Problem::not_found("there is nothing at this address")
}

/// The names and values of a query string.
pub fn parameters(encoded: &[u8]) -> Vec<(String, String)> {
    form_urlencoded::parse(encoded).into_owned().collect()
}

/// Refuses a query string. A `wfid` or `version` that was ignored there would let a command run twice, or overwrite.
pub struct NoQuery;

impl<S: Send + Sync> FromRequestParts<S> for NoQuery {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Problem> {
        match parameters(parts.uri.query().unwrap_or_default().as_bytes()).first() {
            Some((name, _)) => Err(Problem::invalid(format!(
                "this address takes no parameter `{name}`; the posted document's attributes say such things"
            ))),
            None => Ok(Self),
        }
    }
}

/// Which part of a list to show.
pub struct Paging<T> {
    pub after: Option<T>,
    pub limit: usize,
}

impl<T: FromStr + Send, S: Send + Sync> FromRequestParts<S> for Paging<T> {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Problem> {
        Self::among(parts, &[])
    }
}

impl<T: FromStr> Paging<T> {
    /// For a list that also takes the parameters `others`.
    pub fn among(parts: &Parts, others: &[&str]) -> Result<Self, Problem> {
        let mut paging = Self { after: None, limit: PAGE_SIZE };
        for (name, value) in parameters(parts.uri.query().unwrap_or_default().as_bytes()) {
            match name.as_str() {
                "after" => {
                    paging.after =
                        Some(value.parse().map_err(|_| Problem::invalid("`after` is not a place in this list"))?)
                }
                "limit" => {
                    let limit = value.parse().ok().filter(|limit| (1..=MAX_PAGE_SIZE).contains(limit));
                    paging.limit = limit
                        .ok_or_else(|| Problem::invalid(format!("`limit` is a number from 1 to {MAX_PAGE_SIZE}")))?;
                }
                _ if others.contains(&name.as_str()) => {}
                _ => {
                    let others: String = others.iter().map(|other| format!("`{other}`, ")).collect();
                    return Err(Problem::invalid(format!(
                        "this list takes {others}`after` and `limit`, and not `{name}`"
                    )));
                }
            }
        }
        Ok(paging)
    }
}

impl<T> Paging<T> {
    /// For a screen, which has room for fewer entries.
    pub fn at_most(self, limit: usize) -> Self {
        Self { limit: self.limit.min(limit), ..self }
    }

    /// Cuts a list that was fetched with one entry to spare. If that one is there, returns the next page's address.
    pub fn next<E>(&self, first: &str, entries: &mut Vec<E>, place: impl Fn(&E) -> String) -> Option<String> {
        let has_more = entries.len() > self.limit;
        entries.truncate(self.limit);
        let after = place(entries.last().filter(|_| has_more)?);
        Some(render::with_query(first, [("after", &*after), ("limit", &self.limit.to_string())]))
    }
}

/// Over plain HTTP a browser does not say what it fetches for, but only a script asks whether a screen has changed.
pub fn is_from_script(headers: &HeaderMap) -> bool {
    headers.get("sec-fetch-dest").is_some_and(|destination| destination == "empty")
        || headers.contains_key(IF_NONE_MATCH)
}

pub fn declares_xml(headers: &HeaderMap) -> bool {
    let media_type = headers.get(CONTENT_TYPE).and_then(|value| value.to_str().ok()?.parse::<Mime>().ok());
    media_type.is_some_and(|sent| sent.subtype() == mime::XML || sent.suffix() == Some(mime::XML))
}

/// A request's body, within the limits on its size and time.
pub struct Posted {
    bytes: Bytes,
    media_type: Option<Mime>,
}

impl FromRequest<Arc<Runtime>> for Posted {
    type Rejection = Problem;

    async fn from_request(request: Request, runtime: &Arc<Runtime>) -> Result<Self, Problem> {
        let limits = &runtime.config().limits;
        let media_type = request.headers().get(CONTENT_TYPE).and_then(|value| value.to_str().ok()?.parse().ok());
        if request.body().size_hint().lower() > limits.body_bytes as u64 {
            return Err(Problem::too_large(limits.body_bytes));
        }
        let reading = Limited::new(request.into_body(), limits.body_bytes).collect();
        match tokio::time::timeout(limits.slow_client, reading).await {
            Ok(Ok(body)) => Ok(Self { bytes: body.to_bytes(), media_type }),
            Ok(Err(error)) if error.is::<LengthLimitError>() => Err(Problem::too_large(limits.body_bytes)),
            Ok(Err(_)) => Err(Problem::bad_request("the body broke off")),
            Err(_) => Err(Problem::too_slow()),
        }
    }
}

impl Posted {
    /// A form's encoded fields. curl declares whatever it posts to be a form, so a body that starts like XML is none.
    fn form(&self) -> Option<&[u8]> {
        let declared = self.media_type.as_ref()?.essence_str() == mime::APPLICATION_WWW_FORM_URLENCODED.essence_str();
        let is_xml = || mediator_xml::decode(&self.bytes, None).is_ok_and(|text| text.trim_start().starts_with('<'));
        let body = self.bytes.trim_ascii_start();
        (declared && !body.is_empty() && !body.starts_with(b"<") && !is_xml()).then_some(&self.bytes)
    }

    pub fn is_empty(&self) -> bool {
        self.bytes.trim_ascii().is_empty()
    }

    /// The fields of a form of either encoding, which must have no files. `None` if the body is not a form.
    pub async fn fields(&self) -> Result<Option<Vec<(String, String)>>, Problem> {
        let Some(declared) = self.media_type.as_ref().filter(|declared| MultipartForm::is(declared)) else {
            return self.form().map(|encoded| form::fields(encoded, self.charset())).transpose();
        };
        let mut form = MultipartForm::new(declared, futures_util::stream::iter([Ok(self.bytes.clone())]))?;
        match Box::pin(form.next_file()).await? {
            Some(file) => Err(Problem::unreadable(format!(
                "`{:.80}` is a file, which only a start or an activity takes",
                file.field
            ))),
            None => form.into_fields().map(Some),
        }
    }

    fn charset(&self) -> Option<&str> {
        Some(self.media_type.as_ref()?.get_param(mime::CHARSET)?.as_str())
    }

    /// The text of an XML document, or `None` if the body is empty.
    pub fn text(&self) -> Result<Option<Cow<'_, str>>, Problem> {
        if self.is_empty() {
            return Ok(None);
        }
        match &self.media_type {
            Some(sent) if sent.subtype() == mime::JSON || sent.type_() == mime::MULTIPART => {
                Err(Problem::unsupported_media_type(sent.essence_str()))
            }
            _ => Ok(Some(mediator_xml::decode(&self.bytes, self.charset())?)),
        }
    }

    pub fn xml(&self) -> Result<Option<Element>, Problem> {
        Ok(self.text()?.map(|text| Element::parse(&text)).transpose()?)
    }
}
