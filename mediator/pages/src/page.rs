//! A compiled page, and the two ways to run it.

use std::collections::BTreeSet;

use mediator_diagnostic::{Diagnostic, Place};
use mediator_sources::{Source, Transaction};

use crate::action::{Action, InsertRequest};
use crate::audience::Audience;
use crate::compile::Compiler;
use crate::content::Content;
use crate::output::{Buffer, Chunks, MAX_BUFFERED_BYTES, Output};
use crate::parameter::Parameters;
use crate::posted::consumes;
use crate::run::{Connection, PageError, Request, Run, is_activity};

#[derive(Debug)]
pub struct Page {
    place: Place,
    audience: Audience,
    connection: Option<String>,
    content: Content,
}

impl Page {
    /// Compiles the page at `path` in an app whose sources have these names.
    pub fn compile(path: &str, text: &str, sources: &BTreeSet<String>) -> Result<Page, Vec<Diagnostic>> {
        let document = mediator_xml::parse(text).map_err(|error| {
            let hint = "a page is well-formed XML; write `<` as `&lt;` and `&` as `&amp;`, or put the SQL in CDATA";
            vec![Diagnostic::error(error.place(path), error.message, hint)]
        })?;
        let root = document.root_element();
        let mut compiler = Compiler::new(path, text);
        let page = Page {
            place: Place::at(path, text, root.range().start),
            audience: Audience::compile(&mut compiler, root),
            connection: compiler.connection(root, sources),
            content: Content::compile(&mut compiler, document.root()),
        };
        compiler.finish().map(|()| page)
    }

    /// The place of the root element.
    pub fn place(&self) -> Place {
        self.place.clone()
    }

    pub fn audience(&self) -> &Audience {
        &self.audience
    }

    /// The name of the page's source.
    pub fn connection(&self) -> Option<&str> {
        self.connection.as_deref()
    }

    /// Whether the page can write to its source.
    pub fn writes(&self) -> bool {
        self.inserts().next().is_some()
    }

    /// Whether the page needs [`Request::flow`].
    pub fn reads_flow(&self) -> bool {
        self.content.actions().any(|action| matches!(action, Action::CtrlGet(_) | Action::SetPageParam(_)))
    }

    /// Whether the page asks for the posted flow-control data to go to the engine, which is the caller's to do.
    pub fn puts_flow(&self) -> bool {
        self.content.actions().any(|action| matches!(action, Action::CtrlPut))
    }

    pub(crate) fn inserts(&self) -> impl Iterator<Item = &InsertRequest> {
        self.content.actions().filter_map(|action| match action {
            Action::InsertRequest(insert) => Some(insert),
            _ => None,
        })
    }

    /// Runs the page read-only, as if nothing was posted. Several queries share one transaction.
    pub async fn read(
        &self,
        request: &Request<'_>,
        source: Option<&Source>,
        out: &mut impl Output,
    ) -> Result<(), PageError> {
        let request = Request { posted: None, ..*request };
        let queries = self.content.actions().filter(|action| matches!(action, Action::Query(_))).count();
        let mut tx = source.filter(|_| queries > 1).map(Source::begin_read_only);
        let connection = match &mut tx {
            Some(tx) => Connection::Transaction(tx),
            None => source.map_or(Connection::None, Connection::Direct),
        };
        // Nothing was written, so the transaction ends by being dropped.
        self.run(request, connection, out).await
    }

    /// Runs the page in the caller's transaction, which it never ends. After an error, that must be rolled back.
    ///
    /// Of a posted `<activity>`, the caller must refuse what nothing takes; see [`consumes`].
    pub async fn write(&self, request: &Request<'_>, tx: Option<&mut Transaction>) -> Result<String, PageError> {
        if let Some(plain) = request.posted.filter(|posted| !is_activity(posted))
            && !consumes(&[self], plain)?
        {
            return Err(PageError::Invalid(format!(
                "this page does not take the posted <{}>: it must hold nothing but rows that the page inserts",
                plain.name.local
            )));
        }
        let mut buffer = Buffer::default();
        match self.run(*request, tx.map_or(Connection::None, Connection::Transaction), &mut buffer).await {
            Ok(()) => Ok(buffer.0),
            Err(PageError::Closed) => Err(PageError::Invalid(format!(
                "the output of a page that writes is limited to {} MiB",
                MAX_BUFFERED_BYTES >> 20
            ))),
            Err(error) => Err(error),
        }
    }

    async fn run<'a>(
        &'a self,
        request: Request<'a>,
        connection: Connection<'a>,
        out: &'a mut impl Output,
    ) -> Result<(), PageError> {
        let mut run = Run { request, parameters: Parameters::new(&request), connection, out: Chunks::new(out) };
        run.out.text.push_str("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n");
        self.content.run(&mut run).await?;
        run.out.text.push('\n');
        Ok(run.out.finish().await?)
    }
}
