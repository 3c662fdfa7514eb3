//! Pages that are not part of a result.

use mediator_app::{Agent, App};
use mediator_pages::{Answer, Browser, Output, Page, Posted, Request, Session};
use mediator_sources::{CommitError, Source, SourceError, Transaction};
use mediator_xml::Element;

use crate::Runtime;
use crate::error::{Code, Error};
use crate::sources::Sources;

/// How long a session lasts after its last change. The seal alone would keep a stolen one good for ever.
const SESSION_MILLISECONDS: i64 = 24 * 60 * 60 * 1000;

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
        if page.audience().admits(agent.map(|agent| agent.roles.as_slice())) {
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

    /// Text for a browser to keep, which only this agent can use.
    pub fn seal_session(&self, agent: Option<&str>, session: &Session) -> String {
        let expiry = crate::now() + SESSION_MILLISECONDS;
        self.seal(&session_purpose(agent), &[&expiry.to_be_bytes(), &*session.encode()].concat())
    }

    /// `None` if the session is forged, too old, or somebody else's.
    pub fn open_session(&self, agent: Option<&str>, sealed: &str) -> Option<Session> {
        let bytes = self.unseal(&session_purpose(agent), sealed)?;
        let (expiry, session) = bytes.split_first_chunk()?;
        Session::decode(session).filter(|_| crate::now() < i64::from_be_bytes(*expiry))
    }
}

fn session_purpose(agent: Option<&str>) -> String {
    agent.map_or_else(|| "session".to_owned(), |name| format!("session of {name}"))
}

fn find<'a>(app: &'a App, path: &str) -> Result<&'a Page, Error> {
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

async fn write(sources: &Sources, page: &Page, request: &Request<'_>) -> Result<Answer, Error> {
    let mut transaction = page.source(request, sources)?.map(Source::begin);
    let answer = page.write(request, sources, transaction.as_mut()).await?;
    if let Some(transaction) = transaction.filter(|_| answer.head.failure.is_none()) {
        commit(transaction).await?;
    }
    Ok(answer)
}

async fn commit(transaction: Transaction) -> Result<(), Error> {
    transaction.commit().await.map_err(|error| match error {
        CommitError::Refused(error) => error.into(),
        // With no instance there is no receipt, so unlike a result this is not safe to send again.
        CommitError::InDoubt(error) => {
            Error::new(Code::CommitInDoubt, format!("{}; the rows may or may not have been stored", Error::from(error)))
        }
    })
}

/// A run of a page by somebody who has the app's folder.
pub struct LocalVisit<'a> {
    /// Under `pages/`.
    pub path: &'a str,
    pub parameters: &'a [(String, String)],
    /// Without one, roles are not checked.
    pub agent: Option<&'a Agent>,
    pub posted: Option<&'a str>,
    /// As in a POST. Posting a document implies it.
    pub may_write: bool,
    pub user_agent: &'a str,
}

/// Runs a page without the repository, and so beside a server. A failure that the page shows comes after its output.
pub async fn run_page(app: &App, visit: &LocalVisit<'_>, out: &mut dyn Output) -> Result<(), Error> {
    let page =
        visit.agent.map_or_else(|| find(app, visit.path), |agent| Runtime::page_for(app, Some(agent), visit.path))?;
    if page.reads_flow() || page.puts_flow() {
        return Err(Error::new(Code::Invalid, "this page works on an activity, which only a server can do"));
    }
    let root = visit.posted.map(Element::parse).transpose();
    let root = root.map_err(|error| Error::new(Code::Invalid, format!("the posted document: {error}")))?;
    let request = Request {
        parameters: visit.parameters,
        is_operator: visit.agent.is_none(),
        posted: root.as_ref().map_or(Posted::Nothing, |root| Posted::Xml { root, text: visit.posted }),
        user_agent: visit.user_agent,
        ..request_of(visit.agent)
    };
    let sources = Sources::open(&app.config)?;
    let answer = if page.writes() && (visit.may_write || root.is_some()) {
        write(&sources, page, &request).await?
    } else {
        page.read(&request, &sources, out).await?
    };
    out.send(answer.body).await.map_err(mediator_pages::PageError::from)?;
    answer.head.failure.map_or(Ok(()), |failure| Err(failure.into()))
}

/// A request that says nothing but who makes it.
pub(super) fn request_of(agent: Option<&Agent>) -> Request<'_> {
    let roles = agent.map_or(&[][..], |agent| &agent.roles);
    Request { agent: agent.map(|agent| agent.name.as_str()), roles, ..Request::default() }
}
