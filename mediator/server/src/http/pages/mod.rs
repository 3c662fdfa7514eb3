//! `/{path}.xsql`: a page, streamed when it only reads.

pub mod form;
mod head;
mod stream;

use std::borrow::Cow;
use std::collections::HashSet;
use std::sync::Arc;

use axum::extract::{FromRequest, Request, State};
use axum::http::header::{ALLOW, USER_AGENT};
use axum::http::{Method, StatusCode, Uri};
use axum::response::IntoResponse;
use mediator_app::{Agent, App};
use mediator_pages::{Answer, Audience, ONCE, Page};
use mediator_runtime::{Error, PageCall, Runtime};
use mediator_xml::Element;
use percent_encoding::percent_decode_str;
use tracing::Instrument;

use super::activities::{activity_key, take_result};
use super::request::{Caller, Posted, nothing_here};
use super::{Outcome, Problem, Shared, detached};

pub use self::head::Responder;

/// A request for a page that is not a result.
struct Visit {
    runtime: Arc<Runtime>,
    page: Arc<Page>,
    agent: Option<Arc<Agent>>,
    call: PageCall,
    posted: Body,
    flow: Vec<(String, String)>,
}

enum Body {
    Empty,
    /// Its fields have joined the parameters.
    Form,
    Xml(Element),
}

impl Body {
    /// Adds to `call` what a page needs of the request's body.
    async fn read(posted: &Posted, call: &mut PageCall) -> Result<Self, Problem> {
        if let Some(fields) = posted.fields().await? {
            // A browser posts a form to the address that showed it, and a name that came twice would make two rows.
            let names: HashSet<_> = fields.iter().map(|(name, _)| name).collect();
            call.parameters.retain(|(name, _)| !names.contains(name));
            call.parameters.extend(fields);
            return Ok(Self::Form);
        }
        let Some(text) = posted.text()? else { return Ok(Self::Empty) };
        let root = Element::parse(&text)?;
        call.posted_text = Some(text.into_owned());
        Ok(Self::Xml(root))
    }

    fn root(&self) -> Option<&Element> {
        if let Self::Xml(root) = self { Some(root) } else { None }
    }
}

pub async fn serve(State(runtime): Shared, request: Request) -> Outcome {
    let agent = Caller::identify(&runtime, request.headers()).await?;
    let path = path_of(request.uri()).into_owned();
    let app = runtime.app();
    let page = app.pages.get(&path).cloned();
    if agent.is_none() && !page.as_ref().is_some_and(|page| matches!(page.audience(), Audience::Public)) {
        return Err(Caller::missing());
    }
    let page = page.ok_or_else(nothing_here)?;
    // What fails in a source or a stylesheet does not know which page it works for.
    let span = tracing::error_span!("page", path);
    run(runtime, &app, page, path, agent, request).instrument(span).await
}

pub fn exists(runtime: &Runtime, address: &Uri) -> bool {
    runtime.app().pages.contains_key(&*path_of(address))
}

pub fn is_public(runtime: &Runtime, address: &Uri) -> bool {
    runtime.app().pages.get(&*path_of(address)).is_some_and(|page| matches!(page.audience(), Audience::Public))
}

fn path_of(address: &Uri) -> Cow<'_, str> {
    percent_decode_str(address.path().trim_start_matches('/')).decode_utf8_lossy()
}

async fn run(
    runtime: Arc<Runtime>,
    app: &App,
    page: Arc<Page>,
    path: String,
    agent: Option<Arc<Agent>>,
    request: Request,
) -> Outcome {
    let is_post = match *request.method() {
        Method::GET | Method::HEAD => false,
        Method::POST => true,
        _ => return Ok(([(ALLOW, "GET,HEAD,POST")], Problem::method_not_allowed()).into_response()),
    };
    let responder = Responder::new(&runtime, agent.as_ref(), request.headers());
    let mut call = call(path, &request, &responder)?;
    let posted = if is_post {
        Body::read(&Posted::from_request(request, &runtime).await?, &mut call).await?
    } else {
        Body::Empty
    };
    if is_post && (page.puts_flow() || app.activity_pages.contains(&call.path)) {
        let root = match posted {
            Body::Form => return Err(Problem::unsupported_media_type("a form")),
            Body::Empty => None,
            Body::Xml(root) => Some(root),
        };
        let (agent, address) = (agent.ok_or_else(Caller::missing)?, call.parameters.clone());
        return Box::pin(take_result(runtime, agent, root, &address, Some((call, responder)))).await;
    }
    Runtime::page_for(app, agent.as_deref(), &call.path)?;
    let visit = Visit { runtime, page, agent, call, posted, flow: Vec::new() };
    match visit.answer(is_post, responder).await {
        Err(problem) if problem.status() == StatusCode::METHOD_NOT_ALLOWED => {
            Ok(([(ALLOW, "POST")], problem).into_response())
        }
        outcome => outcome,
    }
}

fn call(path: String, request: &Request, responder: &Responder) -> Result<PageCall, Problem> {
    let user_agent = request.headers().get(USER_AGENT).map(|value| String::from_utf8_lossy(value.as_bytes()));
    Ok(PageCall {
        path,
        parameters: form::fields(request.uri().query().unwrap_or_default().as_bytes(), None)?,
        posted_text: None,
        user_agent: user_agent.unwrap_or_default().into_owned(),
        browser: responder.browser(request.headers()),
    })
}

impl Visit {
    async fn answer(mut self, is_post: bool, responder: Responder) -> Outcome {
        if self.page.reads_flow() {
            let agent = self.agent.as_ref().ok_or_else(Caller::missing)?;
            let key = activity_key(self.posted.root(), &self.call.parameters)?;
            self.flow = Box::pin(self.runtime.flow_data(agent, &key)).await?;
        }
        let key = self.call.parameters.extract_if(.., |(name, _)| name == ONCE).last().map(|(_, key)| key);
        if !(is_post && self.page.writes()) {
            return stream::respond(self, responder).await;
        }
        let answer = detached(self.write(key)).await?;
        responder.respond(answer.head, answer.body)
    }

    async fn write(self, key: Option<String>) -> Result<Answer, Error> {
        match key {
            Some(key) => {
                Box::pin(self.runtime.write_page_once(&self.page, &self.call.path, &key, &self.request())).await
            }
            None => self.runtime.write_page(&self.page, &self.request()).await,
        }
    }

    fn request(&self) -> mediator_pages::Request<'_> {
        let request = self.call.request(self.agent.as_deref(), self.posted.root());
        let posted = if matches!(self.posted, Body::Form) { mediator_pages::Posted::Form } else { request.posted };
        mediator_pages::Request { posted, flow: &self.flow, ..request }
    }
}
