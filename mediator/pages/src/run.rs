//! One run of a page: what it is given, what its actions share, and how it fails.

use std::borrow::Cow;

use mediator_sources::{ErrorKind, Rows, Source, SourceError, Statement, Transaction};
use mediator_xml::Element;

use crate::output::{Chunks, Closed};
use crate::parameter::Parameters;
use crate::request_document;

#[derive(Clone, Copy, Debug, Default)]
pub struct Request<'a> {
    pub parameters: &'a [(String, String)],
    pub agent: Option<&'a str>,
    pub posted: Posted<'a>,
    /// The variables of the caller's activity, for a page that [reads them](crate::Page::reads_flow).
    pub flow: &'a [(String, String)],
}

#[derive(Clone, Copy, Debug, Default)]
pub enum Posted<'a> {
    #[default]
    Nothing,
    /// Its fields are among the request's parameters.
    Form,
    /// `text` is the document as it was sent, with its prefixes and comments.
    Xml { root: &'a Element, text: Option<&'a str> },
}

impl<'a> Posted<'a> {
    pub fn root(self) -> Option<&'a Element> {
        if let Self::Xml { root, .. } = self { Some(root) } else { None }
    }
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
    /// The fault of the page or its stylesheet.
    #[error("{0}")]
    Failed(String),
    #[error("this page writes, which takes a POST")]
    NeedsPost,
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

pub(crate) struct Run<'a> {
    pub request: Request<'a>,
    pub parameters: Parameters<'a>,
    pub connection: Connection<'a>,
    pub out: Chunks<'a>,
    pub may_write: bool,
}

impl<'a> Run<'a> {
    /// The transaction, for an action that is about to write.
    pub fn writing(&mut self) -> Result<&mut Transaction, PageError> {
        if self.may_write { Ok(self.connection.transaction()?) } else { Err(PageError::NeedsPost) }
    }

    /// The posted document, which for a form is the request document.
    pub fn posted(&self) -> Option<Cow<'a, Element>> {
        match self.request.posted {
            Posted::Nothing => None,
            Posted::Form => Some(Cow::Owned(request_document::build(&self.parameters, true))),
            Posted::Xml { root, .. } => Some(Cow::Borrowed(root)),
        }
    }

    pub fn posted_xml(&self) -> Option<Cow<'a, str>> {
        match self.request.posted {
            Posted::Xml { text: Some(text), .. } => Some(Cow::Borrowed(text)),
            _ => self.posted().map(|root| Cow::Owned(root.to_xml())),
        }
    }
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
