//! Who gets screens, and who gets the XML interface.

use std::convert::Infallible;
use std::sync::Arc;

use axum::Router;
use axum::extract::Request;
use axum::http::header::{ACCEPT, VARY};
use axum::http::{HeaderMap, HeaderValue};
use axum::response::{IntoResponse, Response};
use mediator_runtime::Runtime;
use mime::Mime;
use tower::ServiceExt;

use super::problem;
use crate::http::request::declares_xml;
use crate::http::{Problem, cross_origin, pages};

/// What `HttpURLConnection` sends by default up to Java 18. Such a client is a program.
const JAVA_DEFAULT: &str = "text/html, image/gif, image/jpeg, *; q=.2, */*; q=.2";

/// Gives browsers the screens, and the XML interface where there is none. All others get that alone.
pub struct Bindings {
    runtime: Arc<Runtime>,
    browser: Router,
    api: Router,
    pages: Router,
}

impl Bindings {
    pub fn new(api: Router, runtime: Arc<Runtime>) -> Self {
        let browser = super::routes()
            .method_not_allowed_fallback(async || Problem::method_not_allowed())
            .fallback_service(api.clone())
            .with_state(runtime.clone());
        let pages = Router::new().fallback(pages::serve).with_state(runtime.clone());
        Self { runtime, browser, api, pages }
    }

    pub async fn answer(self: Arc<Self>, request: Request) -> Result<Response, Infallible> {
        let mut response = if is_browser(request.headers()) {
            Box::pin(self.answer_browser(request)).await
        } else {
            self.route(&self.api, request).await
        };
        // At any address, an error is a page for one client and XML for another.
        response.headers_mut().append(VARY, HeaderValue::from_static("Accept"));
        Ok(response)
    }

    async fn answer_browser(&self, request: Request) -> Response {
        let (parts, body) = request.into_parts();
        let response = self.route(&self.browser, Request::from_parts(parts.clone(), body)).await;
        problem::as_page(response, &parts, &self.runtime).await
    }

    async fn route(&self, routes: &Router, mut request: Request) -> Response {
        if let Err(problem) = cross_origin::admit(&self.runtime, &mut request) {
            return problem.into_response();
        }
        // A parameter of a route would take the last part of a page's address, as in `/console/processes/a.xsql`.
        let routes = if pages::exists(&self.runtime, request.uri()) { &self.pages } else { routes };
        let Ok(response) = routes.clone().oneshot(request).await;
        response
    }
}

/// No form posts XML, so whoever does is a program.
fn is_browser(headers: &HeaderMap) -> bool {
    headers.get(ACCEPT).is_some_and(|accept| accept.to_str().is_ok_and(prefers_html)) && !declares_xml(headers)
}

/// HTML must be named, and rank above XML. Between equals, a name beats a wildcard and XML beats HTML.
fn prefers_html(accept: &str) -> bool {
    if !accept.contains("html") || accept == JAVA_DEFAULT {
        return false;
    }
    let quality = |names: &[&str]| {
        let ranges = accept.split(',').filter_map(|range| range.trim().parse::<Mime>().ok());
        let named = ranges.filter(|range| names.contains(&range.essence_str()));
        named.map(|range| range.get_param("q").and_then(|q| q.as_str().parse().ok()).unwrap_or(1.0)).reduce(f32::max)
    };
    let html = quality(&["text/html"]).unwrap_or(0.0);
    match quality(&["application/xml", "text/xml"]) {
        Some(xml) => html > xml,
        None => html > 0.0 && html >= quality(&["*/*", "application/*"]).unwrap_or(0.0),
    }
}

#[cfg(test)]
mod tests {
    use super::{JAVA_DEFAULT, prefers_html};

    #[test]
    fn html_must_be_named_and_rank_above_xml() {
        let chromium =
            "text/html,application/xhtml+xml,application/xml;q=0.9,image/avif,*/*;q=0.8,application/x;v=b3;q=0.7";
        for accept in [chromium, "text/html", "text/html, */*", "application/xml; q=0.5, text/html;q=0.6"] {
            assert!(prefers_html(accept), "{accept}");
        }
        let others =
            ["", "*/*", "text/*", "text/html;q=0", "text/html,application/xml", "text/html;q=0.5, */*", "html"];
        for accept in others.into_iter().chain([JAVA_DEFAULT]) {
            assert!(!prefers_html(accept), "{accept}");
        }
    }
}
