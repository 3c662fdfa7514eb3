//! What a run of a page is given, and what it answers.

use mediator_sources::{Source, SourceError};
use mediator_xml::Element;

use crate::browser::{Browser, Cookie, Session};
use crate::run::PageError;
use crate::uptake::Uptake;

#[derive(Clone, Copy, Debug, Default)]
pub struct Request<'a> {
    pub parameters: &'a [(String, String)],
    pub agent: Option<&'a str>,
    /// The agent's. The pages that a page includes are kept to their roles too.
    pub roles: &'a [String],
    /// The caller has the app's files and secrets anyway, and may run any page.
    pub is_operator: bool,
    pub posted: Posted<'a>,
    /// The variables of the caller's activity, for a page that [reads them](crate::Page::reads_flow).
    pub flow: &'a [(String, String)],
    pub user_agent: &'a str,
    /// `None` outside HTTP.
    pub browser: Option<&'a Browser>,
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

/// The app's sources by name.
pub trait Sources: Sync {
    fn source(&self, name: &str) -> Result<&Source, SourceError>;
}

#[derive(Debug, Default)]
pub struct Answer {
    pub head: Head,
    /// All of the output that has not gone to an [`Output`](crate::Output).
    pub body: Vec<u8>,
    /// What the actions that ran took of the posted document.
    pub uptake: Uptake,
}

/// What must be known before the first byte of output is sent.
#[derive(Clone, Debug, Default)]
pub struct Head {
    /// That of a stylesheet's result. Without one, the output is XML in UTF-8.
    pub content_type: Option<String>,
    pub cookies: Vec<Cookie>,
    /// If it has changed.
    pub session: Option<Session>,
    /// The first failure that the output shows as `<xsql-error>`. With one, nothing is written or set.
    pub failure: Option<PageError>,
}
