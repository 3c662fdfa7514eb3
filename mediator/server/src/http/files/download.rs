//! Sending a file so that a browser saves it and never runs it.

use std::io;

use axum::body::Body;
use axum::extract::State;
use axum::http::HeaderName;
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_LENGTH, CONTENT_SECURITY_POLICY, CONTENT_TYPE};
use axum::response::{IntoResponse, Response};
use futures_util::stream::try_unfold;
use mediator_runtime::{ActivityKey, Download, InstanceKey};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};

use crate::http::request::{Caller, Path};
use crate::http::{Outcome, Shared, render};

/// Any other type is not repeated. A page of this server could load a script or a stylesheet that says it is one.
const INERT_TYPES: [&str; 7] =
    ["application/pdf", "image/gif", "image/jpeg", "image/png", "image/webp", "text/csv", "text/plain"];

pub async fn from_activity(
    State(runtime): Shared,
    Caller(agent): Caller,
    Path((wftype, wfid, pid, name)): Path<(String, String, i64, String)>,
) -> Outcome {
    let key = ActivityKey { instance: InstanceKey::new(wftype, wfid), pid };
    Ok(response(runtime.activity_file(&agent, &key, &name).await?))
}

pub async fn from_instance(
    State(runtime): Shared,
    Caller(agent): Caller,
    Path((wftype, wfid, name)): Path<(String, String, String)>,
) -> Outcome {
    Ok(response(runtime.instance_file(&agent, &InstanceKey::new(wftype, wfid), &name).await?))
}

pub fn response(file: Download) -> Response {
    let is_inert = INERT_TYPES.contains(&file.media_type.as_str());
    let headers = [
        (CONTENT_TYPE, if is_inert { &file.media_type } else { "application/octet-stream" }.to_owned()),
        (CONTENT_LENGTH, file.size.to_string()),
        (CONTENT_DISPOSITION, disposition(&file.name)),
        (CONTENT_SECURITY_POLICY, "default-src 'none'; sandbox".to_owned()),
        (HeaderName::from_static("cross-origin-resource-policy"), "same-origin".to_owned()),
    ];
    let chunks = try_unfold(file, |mut file| async move {
        let chunk = file.next_chunk().await.map_err(|error| io::Error::other(error.message))?;
        io::Result::Ok(chunk.map(|chunk| (chunk, file)))
    });
    (headers, render::response(Body::from_stream(chunks))).into_response()
}

/// As RFC 6266 advises: the name in UTF-8, after a plain one for clients that do not read that.
fn disposition(name: &str) -> String {
    let name = name.replace(['/', '\\'], "_");
    let plain = name.replace(|character: char| !character.is_ascii_alphanumeric() && !" ()-.".contains(character), "_");
    format!("attachment; filename=\"{plain}\"; filename*=UTF-8''{}", utf8_percent_encode(&name, NON_ALPHANUMERIC))
}
