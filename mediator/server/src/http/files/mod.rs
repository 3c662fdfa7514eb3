//! Attachments: uploads, whether a request's whole body or part of a form, and downloads.

mod download;
mod form;
mod incoming;

use std::pin::pin;
use std::sync::Arc;

use axum::Router;
use axum::body::HttpBody;
use axum::extract::{Request, State};
use axum::http::header::{CONNECTION, CONTENT_TYPE};
use axum::http::{HeaderValue, StatusCode};
use axum::middleware::map_response;
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use futures_util::TryStreamExt;
use mediator_app::Agent;
use mediator_runtime::{Destination, Runtime};
use mime::Mime;

pub use self::download::response as download;
pub use self::form::{FormWithFiles, read_form, upload_field};
use super::activities::{ActivityPath, key_of};
use super::client::ClientAddress;
use super::guests::Starter;
use super::multipart::MultipartForm;
use super::pages::form::fields;
use super::request::Caller;
use super::{Outcome, Problem, Shared, render};

const MAX_MEDIA_TYPE_BYTES: usize = 255;

pub fn routes() -> Router<Arc<Runtime>> {
    Router::new()
        .route("/files", post(upload_for_start))
        .route("/activities/{wftype}/{wfid}/{pid}/files", post(upload_for_activity))
        .route_layer(map_response(close_if_refused))
        .route("/activities/{wftype}/{wfid}/{pid}/files/{name}", get(download::from_activity))
        .route("/workflows/{wftype}/{wfid}/files/{name}", get(download::from_instance))
}

/// The rest of a refused upload is not read, so the client must not send its next request after it.
pub(super) async fn close_if_refused(mut response: Response) -> Response {
    if !response.status().is_success() {
        response.headers_mut().insert(CONNECTION, HeaderValue::from_static("close"));
    }
    response
}

async fn upload_for_start(State(runtime): Shared, request: Request) -> Outcome {
    let ([wftype, name], (mut parts, body)) = (query(&request, ["wftype", "name"])?, request.into_parts());
    let Starter(agent) = Starter::of(&runtime, &mut parts, &wftype).await?;
    upload(&runtime, &agent, &Destination::Start(wftype), &name, Request::from_parts(parts, body)).await
}

async fn upload_for_activity(
    State(runtime): Shared,
    Caller(agent): Caller,
    path: ActivityPath,
    request: Request,
) -> Outcome {
    let [name] = query(&request, ["name"])?;
    upload(&runtime, &agent, &Destination::Activity(key_of(path)), &name, request).await
}

pub(super) async fn upload(
    runtime: &Arc<Runtime>,
    agent: &Agent,
    destination: &Destination,
    name: &str,
    request: Request,
) -> Outcome {
    let ClientAddress(client) = ClientAddress::of(runtime.config(), request.headers(), request.extensions())?;
    let permit = runtime.permit_upload(agent, destination, client).await?;
    let declared = declared_type(&request);
    if declared.as_ref().is_some_and(MultipartForm::is) {
        return Err(Problem::unreadable("send the file itself as the body, and not a form"));
    }
    let mut upload = permit.begin(name, media_type(declared.as_ref()), request.body().size_hint().lower()).await?;
    let mut body = pin!(incoming::paced(request.into_body(), runtime.config().limits.slow_client));
    while let Some(bytes) = body.try_next().await? {
        upload.write(&bytes).await?;
    }
    let mut xml = render::document();
    xml.element(&upload.finish().await?.to_element("file"));
    Ok((StatusCode::CREATED, render::response(render::finish(xml))).into_response())
}

/// The values of these parameters, which must be all that the query string has.
pub(super) fn query<const N: usize>(request: &Request, names: [&str; N]) -> Result<[String; N], Problem> {
    let sent = fields(request.uri().query().unwrap_or_default().as_bytes(), None)?;
    let value = |name: &&str| sent.iter().find(|(known, _)| known == name).map(|(_, value)| value.clone());
    let values = names.iter().filter_map(value).collect::<Vec<_>>().try_into().ok().filter(|_| sent.len() == N);
    values.ok_or_else(|| {
        Problem::invalid(format!("this address needs `{}` in its query, and no more", names.join("` and `")))
    })
}

fn declared_type(request: &Request) -> Option<Mime> {
    request.headers().get(CONTENT_TYPE)?.to_str().ok()?.parse().ok()
}

/// curl declares whatever it posts to be a form.
fn media_type(declared: Option<&Mime>) -> &str {
    let is_telling = |sent: &&str| sent.len() <= MAX_MEDIA_TYPE_BYTES && *sent != "application/x-www-form-urlencoded";
    declared.map(Mime::essence_str).filter(is_telling).unwrap_or("application/octet-stream")
}
