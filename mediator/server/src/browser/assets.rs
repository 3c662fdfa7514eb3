//! `/assets/{name}`: the screens' CSS, script and icon, for anybody.

use axum::Router;
use axum::extract::RawQuery;
use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE, X_CONTENT_TYPE_OPTIONS};
use axum::response::IntoResponse;
use axum::routing::get;
use mediator_views::{Asset, assets, assets_version};

/// One route for each asset, which leaves the rest of `/assets/` to the app's pages.
pub fn routes() -> Router {
    assets().fold(Router::new(), |routes, asset| {
        routes.route(&format!("/assets/{}", asset.name), get(async move |RawQuery(query)| serve(asset, query)))
    })
}

/// Only the address that names this version is cached. While nodes are upgraded, one may be asked for another's.
fn serve(asset: Asset, query: Option<String>) -> impl IntoResponse {
    let is_current = query.is_some_and(|query| query.strip_prefix("v=") == Some(assets_version()));
    let caching = if is_current { "public, max-age=31536000, immutable" } else { "no-cache" };
    ([(CONTENT_TYPE, asset.media_type), (CACHE_CONTROL, caching), (X_CONTENT_TYPE_OPTIONS, "nosniff")], asset.content)
}
