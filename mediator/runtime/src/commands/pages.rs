//! Pages that are not part of a result.

use mediator_app::{Agent, App};
use mediator_pages::{Answer, Browser, Output, Page, Posted, Request};
use mediator_sources::{CommitError, Source, SourceError, Transaction};
use mediator_xml::Element;

use crate::Runtime;
use crate::error::{Code, Error};
use crate::sources::Sources;

/// What a request to a page's address says.
pub struct PageCall {
    /// Under `pages/`.
    pub path: String,
    pub parameters: Vec<(String, String)>,
    /// The posted XML as it was written.
    pub posted_text: Option<String>,
    pub user_agent: String,
    pub browser: Browser,
}

impl PageCall {
    pub fn request<'a>(&'a self, agent: Option<&'a Agent>, posted: Option<&'a Element>) -> Request<'a> {
        Request {
            parameters: &self.parameters,
            posted: posted.map_or(Posted::Nothing, |root| Posted::Xml { root, text: self.posted_text.as_deref() }),
            user_agent: &self.user_agent,
            browser: Some(&self.browser),
            ..request_of(agent)
        }
    }
}

impl Runtime {
    /// A page that the caller may run by its address.
    pub fn page_for<'a>(app: &'a App, agent: Option<&Agent>, path: &str) -> Result<&'a Page, Error> {
        let page = find(app, path)?;
        if page.audience().admits(signed_in(agent).map(|agent| agent.roles.as_slice())) {
            return Ok(page);
        }
        Err(Error::new(Code::Forbidden, format!("the page `{path}` is for other roles")))
    }

    pub async fn read_page(&self, page: &Page, request: &Request<'_>, out: &mut dyn Output) -> Result<Answer, Error> {
        Ok(page.read(request, &self.sources, out).await?)
    }

    /// Runs the page as one transaction.
    pub async fn write_page(&self, page: &Page, request: &Request<'_>) -> Result<Answer, Error> {
        write(&self.sources, page, request).await
    }
}

pub(super) fn find<'a>(app: &'a App, path: &str) -> Result<&'a Page, Error> {
    if app.activity_pages.contains(path) {
        let message = format!("the page `{path}` runs only for the results of the activities that name it");
        return Err(Error::new(Code::Forbidden, message));
    }
    let page = app.pages.get(path).map(|page| &**page);
    page.ok_or_else(|| Error::new(Code::NotFound, format!("there is no page `{path}`")))
}

impl mediator_pages::Sources for Sources {
    fn source(&self, name: &str) -> Result<&Source, SourceError> {
        self.get(name)
    }
}

pub(super) async fn write(sources: &Sources, page: &Page, request: &Request<'_>) -> Result<Answer, Error> {
    let mut transaction = page.source(request, sources)?.map(Source::begin);
    let answer = page.write(request, sources, transaction.as_mut()).await?;
    if let Some(transaction) = transaction.filter(|_| answer.head.failure.is_none()) {
        commit(transaction).await?;
    }
    Ok(answer)
}

pub(super) async fn commit(transaction: Transaction) -> Result<(), Error> {
    transaction.commit().await.map_err(|error| match error {
        CommitError::Refused(error) => error.into(),
        // With no instance there is no receipt, so unlike a result this is not safe to send again.
        CommitError::InDoubt(error) => {
            Error::new(Code::CommitInDoubt, format!("{}; the rows may or may not have been stored", Error::from(error)))
        }
    })
}

/// To a page, a guest is as anonymous as any visitor.
fn signed_in(agent: Option<&Agent>) -> Option<&Agent> {
    agent.filter(|agent| !agent.is_guest())
}

/// A request that says nothing but who makes it.
pub(super) fn request_of(agent: Option<&Agent>) -> Request<'_> {
    let agent = signed_in(agent);
    let roles = agent.map_or(&[][..], |agent| &agent.roles);
    Request { agent: agent.map(|agent| agent.name.as_str()), roles, ..Request::default() }
}
