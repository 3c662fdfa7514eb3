//! The fields of a posted form, and those of a query string.

use std::sync::Arc;

use axum::extract::{FromRequest, FromRequestParts, Request};
use axum::http::request::Parts;
use mediator_runtime::Runtime;

use crate::http::Problem;
use crate::http::pages::form;
use crate::http::request::Posted;

/// Names and values, in the order in which they came. As an extractor, those of the body.
pub struct Fields(pub Vec<(String, String)>);

impl Fields {
    /// The first of that name.
    pub fn get(&self, name: &str) -> Option<&str> {
        self.0.iter().find(|(field, _)| field == name).map(|(_, value)| value.as_str())
    }
}

impl FromRequest<Arc<Runtime>> for Fields {
    type Rejection = Problem;

    async fn from_request(request: Request, runtime: &Arc<Runtime>) -> Result<Self, Problem> {
        let posted = Posted::from_request(request, runtime).await?;
        match posted.fields().await? {
            Some(fields) => Ok(Self(fields)),
            None if posted.is_empty() => Ok(Self(Vec::new())),
            None => Err(Problem::bad_request("the body is not a form; to send XML, declare it in `Content-Type`")),
        }
    }
}

pub struct Query(pub Fields);

impl<S: Send + Sync> FromRequestParts<S> for Query {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Problem> {
        Ok(Self(Fields(form::fields(parts.uri.query().unwrap_or_default().as_bytes(), None)?)))
    }
}
