//! One run of a page: what its actions share, and how it fails.

use std::borrow::Cow;

use mediator_sources::{ErrorKind, Rows, Source, SourceError, Statement, Transaction};
use mediator_xml::Element;
use mediator_xpath::Tree;

use crate::needs::Needs;
use crate::output::{Chunks, Closed};
use crate::page::Page;
use crate::parameter::Parameters;
use crate::request::{Head, Sources};
use crate::request_document;
use crate::uptake::Uptake;

pub(crate) use crate::request::{Posted, Request};

/// Whether a posted document is an activity's result rather than plain rows.
pub(crate) fn is_activity(posted: &Element) -> bool {
    posted.name.local == "activity"
}

#[derive(Clone, Debug, thiserror::Error)]
pub enum PageError {
    /// The request's fault.
    #[error("{0}")]
    Invalid(String),
    /// The fault of the page or its stylesheet.
    #[error("{0}")]
    Failed(String),
    #[error("this page writes, which takes a POST")]
    NeedsPost,
    #[error("the page includes `{0}`, which is for other roles")]
    Forbidden(String),
    #[error(transparent)]
    Source(#[from] SourceError),
    #[error("the reader of the page has gone")]
    Closed,
}

impl PageError {
    /// Whether `<xsql-error>` can stand for it. The others are about the request as a whole.
    pub(crate) fn can_be_shown(&self) -> bool {
        matches!(self, Self::Invalid(_) | Self::Failed(_) | Self::Source(_))
    }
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
    pub sources: &'a dyn Sources,
    pub may_write: bool,
    pub may_show_errors: bool,
    /// How often an action has asked to write.
    pub writes: usize,
    /// Those that the output shows.
    pub failures: Vec<PageError>,
    /// After a failure or a ROLLBACK.
    pub is_rolled_back: bool,
    pub uptake: Uptake,
    /// The posted document, once an `xpath` has needed it.
    pub posted_tree: Option<Tree>,
}

impl<'a> Run<'a> {
    /// A run that is not connected yet, and only reads.
    pub fn new(
        page: &'a Page,
        request: Request<'a>,
        sources: &'a dyn Sources,
        out: Chunks<'a>,
    ) -> Result<Self, PageError> {
        Ok(Self {
            request,
            parameters: Parameters::new(&request, page.scope())?,
            connection: Connection::None,
            out,
            sources,
            may_write: false,
            may_show_errors: true,
            writes: 0,
            failures: Vec::new(),
            is_rolled_back: false,
            uptake: Uptake::default(),
            posted_tree: None,
        })
    }

    /// The transaction, for an action that is about to write.
    pub fn writing(&mut self) -> Result<&mut Transaction, PageError> {
        self.writes += 1;
        if self.may_write { Ok(self.connection.transaction()?) } else { Err(PageError::NeedsPost) }
    }

    /// Undoes what the page has written, and lets it write no more.
    pub fn roll_back(&mut self) {
        self.is_rolled_back = true;
        self.connection.roll_back();
    }

    pub fn has_failed(&self) -> bool {
        !self.failures.is_empty()
    }

    pub fn fail(&mut self, error: PageError) {
        // The first is the caller's to log.
        if let (true, PageError::Source(error)) = (self.has_failed(), &error) {
            tracing::warn!("{}", error.for_log());
        }
        self.failures.push(error);
    }

    pub fn head(&self) -> Head {
        match self.failures.first() {
            Some(failure) => Head { failure: Some(failure.clone()), ..Head::default() },
            None => self.parameters.for_browser(),
        }
    }

    /// The posted document, which for a form is the request document.
    pub fn posted(&self) -> Option<Cow<'a, Element>> {
        match self.request.posted {
            Posted::Nothing => None,
            Posted::Form => Some(Cow::Owned(request_document::build(&self.parameters))),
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
    /// A read-only transaction, which ends by being dropped.
    Snapshot(Box<Transaction>),
    /// The caller's.
    Transaction(&'a mut Transaction),
}

impl<'a> Connection<'a> {
    pub fn for_reading(source: Option<&'a Source>, needs: Needs) -> Self {
        match source {
            None => Self::None,
            Some(source) if needs.statements > 1 => Self::Snapshot(Box::new(source.begin_read_only())),
            Some(source) => Self::Direct(source),
        }
    }

    /// Undoes the transaction, and goes on with one that only reads.
    fn roll_back(&mut self) {
        if let Ok(tx) = self.transaction() {
            *tx = tx.source().begin_read_only();
        }
    }

    pub fn source(&self) -> Result<&Source, SourceError> {
        match self {
            Self::None => Err(not_connected()),
            Self::Direct(source) => Ok(source),
            Self::Snapshot(tx) => Ok(tx.source()),
            Self::Transaction(tx) => Ok(tx.source()),
        }
    }

    pub fn transaction(&mut self) -> Result<&mut Transaction, SourceError> {
        match self {
            Self::Snapshot(tx) => Ok(tx),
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
