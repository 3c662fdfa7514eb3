//! One run of a page: what it is given, what its actions share, and how it fails.

use mediator_sources::{ErrorKind, Rows, Source, SourceError, Statement, Transaction};
use mediator_xml::Element;

use crate::output::{Chunks, Closed};
use crate::parameter::Parameters;

#[derive(Clone, Copy, Debug, Default)]
pub struct Request<'a> {
    pub parameters: &'a [(String, String)],
    pub agent: Option<&'a str>,
    /// An `<activity>` with `business-data` and `workflow-ctrl`, or a plain document of rows.
    pub posted: Option<&'a Element>,
    /// The variables of the caller's activity, for a page that [reads them](crate::Page::reads_flow).
    pub flow: &'a [(String, String)],
}

/// Whether a posted document is an activity's result rather than plain rows.
pub(crate) fn is_activity(posted: &Element) -> bool {
    posted.name.local == "activity"
}

#[derive(Debug, thiserror::Error)]
pub enum PageError {
    /// The request's fault.
    #[error("{0}")]
    Invalid(String),
    #[error(transparent)]
    Source(#[from] SourceError),
    #[error("the reader of the page has gone")]
    Closed,
}

impl From<Closed> for PageError {
    fn from(_: Closed) -> Self {
        Self::Closed
    }
}

pub(crate) struct Run<'a, O> {
    pub request: Request<'a>,
    pub parameters: Parameters<'a>,
    pub connection: Connection<'a>,
    pub out: Chunks<'a, O>,
}

/// How a run reaches its source.
pub(crate) enum Connection<'a> {
    None,
    /// Read-only, without a transaction.
    Direct(&'a Source),
    Transaction(&'a mut Transaction),
}

impl Connection<'_> {
    pub fn source(&self) -> Result<&Source, SourceError> {
        match self {
            Self::None => Err(not_connected()),
            Self::Direct(source) => Ok(source),
            Self::Transaction(tx) => Ok(tx.source()),
        }
    }

    pub fn transaction(&mut self) -> Result<&mut Transaction, SourceError> {
        match self {
            Self::Transaction(tx) => Ok(tx),
            Self::None | Self::Direct(_) => Err(not_connected()),
        }
    }

    pub async fn stream(&mut self, statement: Statement) -> Result<Rows<'_>, SourceError> {
        match self {
            Self::Direct(source) => source.stream(statement).await,
            _ => self.transaction()?.stream(statement).await,
        }
    }
}

fn not_connected() -> SourceError {
    SourceError::new(ErrorKind::Other, "", "the page was run without its source")
}
