//! Pages that are not part of a result.

use mediator_app::{Agent, App};
use mediator_pages::{Audience, Output, Page, Request};
use mediator_sources::{CommitError, Source, SourceError};

use crate::Runtime;
use crate::error::{Code, Error};

impl Runtime {
    /// A page that the caller may run by its address.
    pub fn page_for<'a>(app: &'a App, agent: Option<&Agent>, path: &str) -> Result<&'a Page, Error> {
        let page =
            app.pages.get(path).ok_or_else(|| Error::new(Code::NotFound, format!("there is no page `{path}`")))?;
        let refusal = match (page.audience(), agent) {
            _ if app.activity_pages.contains(path) => "runs only for the results of the activities that name it",
            (Audience::Public, _) | (Audience::Unstated, Some(_)) => return Ok(page),
            (Audience::Roles(roles), Some(agent)) if roles.iter().any(|role| agent.has_role(role)) => return Ok(page),
            _ => "is for other roles",
        };
        Err(Error::new(Code::Forbidden, format!("the page `{path}` {refusal}")))
    }

    pub(super) fn source_for(&self, page: &Page) -> Result<Option<&Source>, SourceError> {
        page.connection().map(|name| self.sources.get(name)).transpose()
    }

    pub async fn read_page(&self, page: &Page, request: &Request<'_>, out: &mut dyn Output) -> Result<String, Error> {
        Ok(page.read(request, self.source_for(page)?, out).await?)
    }

    /// Runs the page as one transaction, and returns its output.
    pub async fn write_page(&self, page: &Page, request: &Request<'_>) -> Result<String, Error> {
        let mut transaction =
            self.source_for(page)?.map(|source| if page.writes() { source.begin() } else { source.begin_read_only() });
        let output = page.write(request, transaction.as_mut()).await?;
        let Some(transaction) = transaction else { return Ok(output) };
        match transaction.commit().await {
            Ok(()) => Ok(output),
            Err(CommitError::Refused(error)) => Err(error.into()),
            // With no instance there is no receipt, so unlike a result this is not safe to send again.
            Err(CommitError::InDoubt(error)) => Err(Error::new(
                Code::CommitInDoubt,
                format!("{}; the rows may or may not have been stored", Error::from(error)),
            )),
        }
    }
}
