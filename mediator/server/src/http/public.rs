//! `/public/{path}`: the files of the app's folder `public/`, for anybody.

use std::path::{Component, Path, PathBuf};

use axum::body::Body;
use axum::extract::{Request, State};
use axum::http::HeaderValue;
use axum::http::header::{CACHE_CONTROL, X_CONTENT_TYPE_OPTIONS};
use mediator_runtime::Error;
use percent_encoding::percent_decode_str;
use tower_http::services::ServeFile;

use super::request::nothing_here;
use super::{Outcome, Shared};

pub async fn serve(State(runtime): Shared, request: Request) -> Outcome {
    let folder = runtime.app().folder.clone();
    let address = percent_decode_str(request.uri().path()).decode_utf8_lossy().into_owned();
    let found = tokio::task::spawn_blocking(move || find(&folder, address.strip_prefix("/public/")?)).await;
    let file = found.map_err(Error::internal)?.ok_or_else(nothing_here)?;
    let mut response = ServeFile::new(file).try_call(request).await.map_err(Error::internal)?;
    response.headers_mut().insert(X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    // Left to guess, a browser would go on showing a file that has been edited.
    response.headers_mut().insert(CACHE_CONTROL, HeaderValue::from_static("no-cache"));
    Ok(response.map(Body::new))
}

/// `ServeDir` would also give out hidden files, and follow links out of the folder.
fn find(app: &Path, name: &str) -> Option<PathBuf> {
    let folder = app.join("public").canonicalize().ok()?;
    let file = Some(folder.join(name)).filter(|_| is_plain(Path::new(name)))?;
    let target = file.canonicalize().ok()?;
    (is_plain(target.strip_prefix(&folder).ok()?) && target.is_file()).then_some(file)
}

fn is_plain(path: &Path) -> bool {
    path.components().all(|part| matches!(part, Component::Normal(name) if !mediator_app::is_hidden(name)))
}
