//! `/assets/`: the screens' CSS, script and icon, for anybody.

use std::sync::Arc;

use axum::Router;
use axum::extract::Path;
use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE, X_CONTENT_TYPE_OPTIONS};
use axum::response::IntoResponse;
use axum::routing::get;
use mediator_runtime::Runtime;
use mediator_views::{Asset, assets, assets_version};

/// Routes for each asset, which leaves the rest of `/assets/` to the app's pages. The version is a folder, so that it
/// also holds for what a script imports.
pub fn routes() -> Router<Arc<Runtime>> {
    assets().fold(Router::new(), |routes, asset| {
        let versioned = async move |Path(version): Path<String>| serve(asset, version == assets_version());
        routes
            .route(&format!("/assets/{}", asset.name), get(async move || serve(asset, false)))
            .route(&format!("/assets/{{version}}/{}", asset.name), get(versioned))
    })
}

/// Only the address that names this version is cached. While nodes are upgraded, one may be asked for another's.
fn serve(asset: Asset, is_current: bool) -> impl IntoResponse {
    let caching = if is_current { "public, max-age=31536000, immutable" } else { "no-cache" };
    ([(CONTENT_TYPE, asset.media_type), (CACHE_CONTROL, caching), (X_CONTENT_TYPE_OPTIONS, "nosniff")], asset.content)
}
