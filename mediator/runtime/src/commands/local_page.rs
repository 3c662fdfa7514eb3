//! A page that is run from the command line.

use mediator_app::{Agent, App};
use mediator_pages::{Output, Posted, Request};
use mediator_xml::Element;

use super::pages::{find, request_of, write};
use crate::Runtime;
use crate::error::{Code, Error};
use crate::sources::Sources;

/// A run of a page by somebody who has the app's folder.
pub struct LocalVisit<'a> {
    /// Under `pages/`.
    pub path: &'a str,
    pub parameters: &'a [(String, String)],
    /// Without one, roles are not checked.
    pub agent: Option<&'a Agent>,
    pub posted: Option<&'a str>,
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
    let answer =
        if page.writes() { write(&sources, page, &request).await? } else { page.read(&request, &sources, out).await? };
    out.send(answer.body).await.map_err(mediator_pages::PageError::from)?;
    answer.head.failure.map_or(Ok(()), |failure| Err(failure.into()))
}
