//! Errors as RFC 9457 problem documents. Codes are part of the interface: add new ones, and change none.

use std::sync::Arc;
use std::time::Duration;

use std::fmt;

use axum::http::header::{CONTENT_TYPE, RETRY_AFTER, WWW_AUTHENTICATE};
use axum::http::{HeaderValue, StatusCode};
use axum::response::{IntoResponse, Response};
use mediator_document::Conflict;
use mediator_runtime::{Code, Error, FieldConflicts};
use mediator_xml::{Attribute, Element, Name, Node, XmlError};

use super::render;

const NAMESPACE: &str = "urn:ietf:rfc:7807";

#[derive(Debug)]
pub struct Problem {
    status: StatusCode,
    code: &'static str,
    detail: String,
    /// Line and column in the request's body.
    position: Option<(u32, u32)>,
    conflicts: Option<Box<FieldConflicts>>,
    retry_after_seconds: u64,
}

impl Problem {
    fn new(status: StatusCode, code: &'static str, detail: impl Into<String>) -> Self {
        Self { status, code, detail: detail.into(), position: None, conflicts: None, retry_after_seconds: 1 }
    }

    pub fn bad_request(detail: impl Into<String>) -> Self {
        Self::new(StatusCode::BAD_REQUEST, "bad-request", detail)
    }

    pub fn unauthenticated(detail: &str) -> Self {
        Self::new(StatusCode::UNAUTHORIZED, "unauthenticated", detail)
    }

    pub fn cross_origin(detail: &str) -> Self {
        Self::new(StatusCode::FORBIDDEN, "cross-origin", detail)
    }

    pub fn too_many_requests(wait: Duration) -> Self {
        let problem = Self::new(StatusCode::TOO_MANY_REQUESTS, "too-many-requests", "wait a little, and try again");
        Self { retry_after_seconds: wait.as_secs() + 1, ..problem }
    }

    pub fn not_found(detail: impl Into<String>) -> Self {
        Error::new(Code::NotFound, detail).into()
    }

    pub fn invalid(detail: impl Into<String>) -> Self {
        Error::new(Code::Invalid, detail).into()
    }

    pub fn method_not_allowed() -> Self {
        Self::new(StatusCode::METHOD_NOT_ALLOWED, "method-not-allowed", "this address does not take that method")
    }

    pub fn too_slow() -> Self {
        Self::new(StatusCode::REQUEST_TIMEOUT, "too-slow", "the body did not arrive in time")
    }

    pub fn too_large(limit: usize) -> Self {
        Self::over_limit(format!("the body is over the limit of {limit} bytes"))
    }

    pub fn over_limit(detail: String) -> Self {
        Self::new(StatusCode::PAYLOAD_TOO_LARGE, "too-large", detail)
    }

    pub fn unsupported_media_type(media_type: &str) -> Self {
        Self::unreadable(format!("send XML, and not {media_type}"))
    }

    pub fn unreadable(detail: impl Into<String>) -> Self {
        Self::new(StatusCode::UNSUPPORTED_MEDIA_TYPE, "unsupported-media-type", detail)
    }

    pub fn status(&self) -> StatusCode {
        self.status
    }

    pub fn code(&self) -> &'static str {
        self.code
    }

    pub fn detail(&self) -> &str {
        &self.detail
    }

    /// Gives a response this problem's status, and the headers that go with that.
    pub fn set_status(&self, response: &mut Response) {
        *response.status_mut() = self.status;
        let headers = response.headers_mut();
        match self.status {
            StatusCode::UNAUTHORIZED => headers.insert(WWW_AUTHENTICATE, HeaderValue::from_static("Bearer")),
            StatusCode::SERVICE_UNAVAILABLE | StatusCode::TOO_MANY_REQUESTS => {
                headers.insert(RETRY_AFTER, self.retry_after_seconds.into())
            }
            _ => None,
        };
    }

    fn to_xml(&self) -> String {
        let mut members = vec![
            member("type", format!("urn:mediator:problem:{}", self.code)),
            member("title", self.status.canonical_reason().unwrap_or_default()),
            member("status", self.status.as_str()),
            member("detail", self.detail.as_str()),
            member("code", self.code),
        ];
        if let Some((line, column)) = self.position {
            members.extend([member("line", line.to_string()), member("column", column.to_string())]);
        }
        if let Some(conflicts) = &self.conflicts {
            members.push(member("version", conflicts.version.as_str()));
            members.extend(conflicts.fields.iter().map(|Conflict { field, mine, theirs }| {
                let attributes = vec![attribute("document", &conflicts.document), attribute("field", field)];
                Element { attributes, ..group("conflict", [side("mine", mine), side("theirs", theirs)]) }
            }));
        }
        let mut xml = render::document();
        xml.element(&group("problem", members));
        render::finish(xml)
    }
}

fn member(name: &str, text: impl Into<String>) -> Element {
    Element::with_text(Name::new(name, Some(NAMESPACE)), text)
}

fn group(name: &str, children: impl IntoIterator<Item = Element>) -> Element {
    Element { children: children.into_iter().map(Node::Element).collect(), ..member(name, "") }
}

fn attribute(name: &str, value: &str) -> Attribute {
    Attribute { name: name.into(), value: value.to_owned() }
}

/// One side of a conflict: a plain value as text, and anything else as the field's own elements.
fn side(name: &str, occurrences: &[Element]) -> Element {
    match occurrences {
        [] => Element { attributes: vec![attribute("absent", "true")], ..member(name, "") },
        [single] if single.elements().next().is_none() && single.attributes.is_empty() => member(name, single.text()),
        several => group(name, several.iter().cloned()),
    }
}

impl From<Error> for Problem {
    fn from(error: Error) -> Self {
        let (status, code) = match error.code {
            Code::Forbidden => (StatusCode::FORBIDDEN, "forbidden"),
            Code::NotFound => (StatusCode::NOT_FOUND, "not-found"),
            Code::AlreadyStarted => (StatusCode::CONFLICT, "already-started"),
            Code::AlreadySent => (StatusCode::CONFLICT, "already-sent"),
            Code::ActivityFinished => (StatusCode::CONFLICT, "activity-finished"),
            Code::Claimed => (StatusCode::CONFLICT, "claimed"),
            Code::Conflict => (StatusCode::CONFLICT, "conflict"),
            Code::UnknownVersion => (StatusCode::CONFLICT, "unknown-version"),
            Code::MissingOriginal => (StatusCode::CONFLICT, "missing-original"),
            Code::InstanceSuspended => (StatusCode::CONFLICT, "instance-suspended"),
            Code::InstanceEnded => (StatusCode::CONFLICT, "instance-ended"),
            Code::InstanceHeld => (StatusCode::CONFLICT, "instance-held"),
            Code::Invalid => (StatusCode::UNPROCESSABLE_ENTITY, "invalid"),
            Code::TooLarge => (StatusCode::PAYLOAD_TOO_LARGE, "too-large"),
            Code::NeedsPost => (StatusCode::METHOD_NOT_ALLOWED, "method-not-allowed"),
            Code::PageFailed => (StatusCode::INTERNAL_SERVER_ERROR, "page-failed"),
            Code::SourceRefused => (StatusCode::UNPROCESSABLE_ENTITY, "source-refused"),
            Code::SourceFailed => (StatusCode::INTERNAL_SERVER_ERROR, "source-failed"),
            Code::CommitInDoubt => (StatusCode::INTERNAL_SERVER_ERROR, "commit-in-doubt"),
            Code::Internal => (StatusCode::INTERNAL_SERVER_ERROR, "internal"),
            Code::SourceUnavailable => (StatusCode::SERVICE_UNAVAILABLE, "source-unavailable"),
            Code::RepositoryUnavailable => (StatusCode::SERVICE_UNAVAILABLE, "repository-unavailable"),
            Code::Contended => (StatusCode::SERVICE_UNAVAILABLE, "busy"),
        };
        Self { conflicts: error.conflicts, ..Self::new(status, code, error.message) }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.detail)
    }
}

impl std::error::Error for Problem {}

impl From<XmlError> for Problem {
    fn from(error: XmlError) -> Self {
        let (status, code) = if error.over_limit {
            (StatusCode::PAYLOAD_TOO_LARGE, "too-large")
        } else {
            (StatusCode::BAD_REQUEST, "ill-formed")
        };
        Self { position: Some((error.line, error.column)), ..Self::new(status, code, error.to_string()) }
    }
}

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        let mut response = render::response(self.to_xml());
        response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static("application/problem+xml; charset=utf-8"));
        self.set_status(&mut response);
        // For a browser, it is shown as a page instead.
        response.extensions_mut().insert(Arc::new(self));
        response
    }
}
