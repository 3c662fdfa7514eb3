//! `/public/{path}`: the files of the app's folder `public/`, for anybody.

use std::path::{Component, Path, PathBuf};

use axum::body::Body;
use axum::extract::{Request, State};
use axum::http::header::{ALLOW, CACHE_CONTROL, X_CONTENT_TYPE_OPTIONS};
use axum::http::{HeaderValue, Method};
use axum::response::IntoResponse;
use mediator_runtime::Error;
use percent_encoding::percent_decode_str;
use tower_http::services::ServeFile;

use super::request::nothing_here;
use super::{Outcome, Problem, Shared, pages};

pub async fn serve(State(runtime): Shared, request: Request) -> Outcome {
    let address = percent_decode_str(request.uri().path()).decode_utf8_lossy().into_owned();
    // `pages/public/` has its addresses here too.
    if Path::new(&address).extension().is_some_and(|extension| extension.eq_ignore_ascii_case("xsql")) {
        return pages::serve(State(runtime), request).await;
    }
    if !matches!(*request.method(), Method::GET | Method::HEAD) {
        return Ok(([(ALLOW, "GET,HEAD")], Problem::method_not_allowed()).into_response());
    }
    let folder = runtime.app().folder.clone();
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
