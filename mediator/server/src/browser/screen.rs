//! A screen: a handler's XML inside `<screen>`, rendered by a view.

use std::ops::Deref;
use std::sync::Arc;

use axum::extract::FromRequestParts;
use axum::http::header::{CONTENT_SECURITY_POLICY, CONTENT_TYPE, REFERRER_POLICY};
use axum::http::request::Parts;
use axum::http::{HeaderValue, StatusCode, Uri};
use futures_util::future::BoxFuture;
use mediator_app::{Agent, App};
use mediator_runtime::{Error, Runtime};
use mediator_views::{Views, assets_version};
use mediator_xml::Writer;

use super::Notice;
use crate::http::request::Caller;
use crate::http::{Outcome, Problem, render};

const POLICY: &str = "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; font-src 'self'; \
    connect-src 'self'; form-action 'self'; frame-ancestors 'none'; base-uri 'none'";

/// Up to this much XML, a built-in view takes so little time that it runs on the request's own thread.
const SMALL_BYTES: usize = 64 << 10;

/// A request for a screen that anybody may see.
pub struct OpenScreen {
    pub viewer: Option<Arc<Agent>>,
    app: Arc<App>,
    uri: Uri,
    notice: Option<Notice>,
}

/// A request for a screen by a signed-in agent.
pub struct Screen {
    pub agent: Arc<Agent>,
    open: OpenScreen,
}

/// A screen's XML. Awaiting it renders it.
#[must_use]
pub struct Shown {
    app: Arc<App>,
    xml: String,
    /// The stylesheet's path in the app.
    path: String,
    is_built_in: bool,
    status: StatusCode,
    has_notice: bool,
}

impl OpenScreen {
    pub(super) fn new(request: &Parts, runtime: &Runtime, viewer: Option<Arc<Agent>>) -> Self {
        Self { viewer, app: runtime.app(), uri: request.uri.clone(), notice: Notice::waiting(&request.headers) }
    }

    /// `content` writes the children of `<screen>`, for `xsl/{view}.xsl`.
    pub fn show(&self, view: &str, title: &str, content: impl FnOnce(&mut Writer)) -> Shown {
        let mut xml = Writer::new();
        xml.start("screen").attribute("view", view).attribute("title", title);
        self.describe(&mut xml);
        content(&mut xml);
        Shown {
            app: self.app.clone(),
            xml: xml.finish(),
            path: Views::path_of(view),
            is_built_in: !self.app.files.has_overrides(),
            status: StatusCode::OK,
            has_notice: self.notice.is_some(),
        }
    }

    fn describe(&self, xml: &mut Writer) {
        xml.attribute("path", self.uri.path());
        render::optional(xml, "address", self.uri.path_and_query().map(|address| address.as_str()));
        if let Some(agent) = &self.viewer {
            xml.attribute("agent", &agent.name);
            render::flag(xml, "admin", agent.is_admin());
        }
        xml.attribute("now", render::time(mediator_runtime::now())).attribute("assets", assets_version());
        if let Some(notice) = &self.notice {
            notice.write(xml);
        }
    }
}

impl FromRequestParts<Arc<Runtime>> for OpenScreen {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, runtime: &Arc<Runtime>) -> Result<Self, Problem> {
        let viewer = Caller::identify(runtime, &parts.headers).await?;
        Ok(Self::new(parts, runtime, viewer))
    }
}

impl FromRequestParts<Arc<Runtime>> for Screen {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, runtime: &Arc<Runtime>) -> Result<Self, Problem> {
        let open = OpenScreen::from_request_parts(parts, runtime).await?;
        Ok(Self { agent: open.viewer.clone().ok_or_else(Caller::missing)?, open })
    }
}

impl Deref for Screen {
    type Target = OpenScreen;

    fn deref(&self) -> &OpenScreen {
        &self.open
    }
}

impl Shown {
    pub fn status(self, status: StatusCode) -> Self {
        Self { status, ..self }
    }

    /// Renders by the app's `xsl/{file}` instead of the view.
    pub fn styled_by(self, file: &str) -> Self {
        Self { path: format!("xsl/{file}"), is_built_in: false, ..self }
    }

    fn render(self) -> Outcome {
        let messages = |message: &str| tracing::info!("{}: {:.1000}", self.path, message.escape_debug().to_string());
        let page = self.app.views.render(&self.path, &self.xml, &messages).map_err(Error::internal)?;
        let content_type = HeaderValue::try_from(page.content_type).map_err(Error::internal)?;
        let mut response = render::response(page.bytes);
        *response.status_mut() = self.status;
        let headers = response.headers_mut();
        headers.insert(CONTENT_TYPE, content_type);
        headers.insert(CONTENT_SECURITY_POLICY, HeaderValue::from_static(POLICY));
        // Under `no-referrer`, a form would be posted with `Origin: null`.
        headers.insert(REFERRER_POLICY, HeaderValue::from_static("same-origin"));
        if self.has_notice {
            Notice::mark_as_shown(&mut response);
        }
        Ok(response)
    }
}

impl IntoFuture for Shown {
    type Output = Outcome;
    type IntoFuture = BoxFuture<'static, Outcome>;

    fn into_future(self) -> Self::IntoFuture {
        Box::pin(async move {
            if self.is_built_in && self.xml.len() <= SMALL_BYTES {
                return self.render();
            }
            mediator_pages::blocking(move || self.render()).await.map_err(Error::from)?
        })
    }
}
