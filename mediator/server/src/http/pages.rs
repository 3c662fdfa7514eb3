//! `/{path}.xsql`: a page, streamed when it only reads.

use std::io;
use std::pin::Pin;
use std::sync::Arc;
use std::time::Duration;

use axum::body::Body;
use axum::extract::{FromRequest, Request, State};
use axum::http::Method;
use axum::http::header::ALLOW;
use axum::response::IntoResponse;
use futures_util::stream;
use mediator_app::Agent;
use mediator_pages::{Audience, Closed, Output, Page, consumes};
use mediator_runtime::{Error, PageCall, Runtime};
use mediator_xml::Element;
use percent_encoding::percent_decode_str;
use tokio::sync::mpsc;

use super::activities::{activity_key, take_result};
use super::request::{Caller, Posted, nothing_here, parameters};
use super::{Outcome, Problem, Shared, detached, render};

/// A request for a page that is not a result.
struct Visit {
    runtime: Arc<Runtime>,
    page: Arc<Page>,
    agent: Option<Arc<Agent>>,
    parameters: Vec<(String, String)>,
    posted: Option<Element>,
    flow: Vec<(String, String)>,
}

pub async fn serve(State(runtime): Shared, request: Request) -> Outcome {
    let agent = Caller::identify(&runtime, request.headers())?;
    let path = percent_decode_str(request.uri().path().trim_start_matches('/')).decode_utf8_lossy().into_owned();
    let app = runtime.app();
    let page = app.pages.get(&path).cloned();
    if agent.is_none() && !page.as_ref().is_some_and(|page| matches!(page.audience(), Audience::Public)) {
        return Err(Caller::missing());
    }
    let page = page.ok_or_else(nothing_here)?;
    let mut parameters = parameters(request.uri().query().unwrap_or_default().as_bytes());
    let mut posted = None;
    match *request.method() {
        Method::GET | Method::HEAD => {}
        Method::POST => {
            let body = Posted::from_request(request, &runtime).await?;
            let is_result = page.puts_flow() || app.activity_pages.contains(&path);
            match body.form() {
                Some(_) if is_result || page.writes() => return Err(Problem::unsupported_media_type("a form")),
                Some(fields) => parameters.extend(fields),
                None => posted = body.xml()?,
            }
            if is_result {
                let (agent, call) =
                    (agent.ok_or_else(Caller::missing)?, PageCall { path, parameters: parameters.clone() });
                return take_result(runtime, agent, posted, &parameters, Some(call)).await;
            }
        }
        _ => return Ok(([(ALLOW, "GET,HEAD,POST")], Problem::method_not_allowed()).into_response()),
    }
    Runtime::page_for(&app, agent.as_deref(), &path)?;
    let mut visit = Visit { runtime, page, agent, parameters, posted, flow: Vec::new() };
    if visit.page.reads_flow() {
        let (agent, key) = (
            visit.agent.as_ref().ok_or_else(Caller::missing)?,
            activity_key(visit.posted.as_ref(), &visit.parameters)?,
        );
        visit.flow = visit.runtime.flow_data(agent, &key).await?;
    }
    if visit.posted.is_some() { visit.write().await } else { visit.stream(path).await }
}

impl Visit {
    fn request(&self) -> mediator_pages::Request<'_> {
        let agent = self.agent.as_ref().map(|agent| agent.name.as_str());
        mediator_pages::Request {
            parameters: &self.parameters,
            agent,
            posted: self
                .posted
                .as_ref()
                .map_or(mediator_pages::Posted::Nothing, |root| mediator_pages::Posted::Xml { root, text: None }),
            flow: &self.flow,
        }
    }

    async fn write(self) -> Outcome {
        self.refuse_unused_data()?;
        Ok(render::response(detached(async move { self.runtime.write_page(&self.page, &self.request()).await }).await?))
    }

    /// An `<activity>` may be posted just to name one. What it holds must not vanish with a 200.
    fn refuse_unused_data(&self) -> Result<(), Problem> {
        let sections = self.posted.iter().filter(|root| root.name.local == "activity").flat_map(Element::elements);
        for (section, element) in sections.flat_map(|section| section.elements().map(move |child| (section, child))) {
            if section.name.local != "business-data" || !consumes(&[&self.page], element).map_err(Error::from)? {
                return Err(Problem::invalid(format!(
                    "this page does not take <{}>; post a result to its activity, or to a page with mlite-ctrl-put",
                    element.name.local
                )));
            }
        }
        Ok(())
    }

    /// A failure before the first chunk gets its status. A later one breaks the connection, so that what has been
    /// sent cannot pass for complete.
    async fn stream(self, path: String) -> Outcome {
        let (sender, mut receiver) = mpsc::channel(2);
        let mut pipe = Pipe { sender, patience: self.runtime.config().limits.slow_client };
        let mut running = Box::pin(async move {
            let last = self.runtime.read_page(&self.page, &self.request(), &mut pipe).await?;
            pipe.sender.send_timeout((last.into_bytes(), true), pipe.patience).await.ok();
            Ok::<_, Error>(())
        });
        // Most pages are one chunk, and need no task of their own.
        let first = tokio::select! {
            biased;
            outcome = &mut running => {
                outcome?;
                receiver.recv().await
            }
            first = receiver.recv() => {
                tokio::spawn(async move {
                    running.await.inspect_err(|error| tracing::warn!("the page `{path}` broke off: {error}"))
                });
                first
            }
        };
        Ok(match first.ok_or_else(|| Error::internal("a page gave no output"))? {
            (text, true) => render::response(text),
            first => render::response(chunked(first, receiver)),
        })
    }
}

/// Text, and whether it is the last.
type Chunk = (Vec<u8>, bool);

fn chunked(first: Chunk, mut receiver: mpsc::Receiver<Chunk>) -> Body {
    let (mut pending, mut complete) = (Some(first), false);
    Body::from_stream(stream::poll_fn(move |context| {
        let next = pending.take().map_or_else(|| receiver.poll_recv(context), |first| Some(first).into());
        next.map(|chunk| match chunk {
            Some((text, last)) => {
                complete = last;
                Some(Ok(text))
            }
            None if complete => None,
            None => Some(Err(io::Error::other("the page failed"))),
        })
    }))
}

struct Pipe {
    sender: mpsc::Sender<Chunk>,
    /// A reader that stalls for longer loses the page, so that it cannot hold on to a connection of the source.
    patience: Duration,
}

impl Output for Pipe {
    fn send(&mut self, chunk: Vec<u8>) -> Pin<Box<dyn Future<Output = Result<(), Closed>> + Send + '_>> {
        Box::pin(async { self.sender.send_timeout((chunk, false), self.patience).await.map_err(|_| Closed) })
    }
}
