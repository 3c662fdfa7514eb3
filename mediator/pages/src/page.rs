//! A compiled page, and the two ways to run it.

use std::collections::BTreeSet;

use mediator_diagnostic::{Diagnostic, Place};
use mediator_sources::{Source, Transaction};

use crate::action::Action;
use crate::action::write::Write;
use crate::audience::Audience;
use crate::compile::Compiler;
use crate::content::Content;
use crate::needs::Needs;
use crate::output::{Chunks, Output};
use crate::parameter::Parameters;
use crate::parameter::listed::Listed;
use crate::posted;
use crate::run::{Connection, PageError, Posted, Request, Run, is_activity};
use mediator_xml::Element;

#[derive(Debug)]
pub struct Page {
    place: Place,
    audience: Audience,
    connection: Option<String>,
    listed: Vec<Listed>,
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
            listed: Listed::compile_all(&mut compiler, root),
            content: Content::compile(&mut compiler, document.root()),
        };
        compiler.finish().map(|_| page)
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

    fn needs(&self) -> Needs {
        self.content.actions().map(Action::needs).fold(Needs::default(), Needs::and)
    }

    /// Whether the page can write to its source.
    pub fn writes(&self) -> bool {
        self.needs().writes
    }

    /// Whether the page needs [`Request::flow`].
    pub fn reads_flow(&self) -> bool {
        self.needs().reads_flow
    }

    /// Whether the page asks for the posted flow-control data to go to the engine, which is the caller's to do.
    pub fn puts_flow(&self) -> bool {
        self.needs().puts_flow
    }

    fn writers(&self) -> impl Iterator<Item = &Write> {
        self.content
            .actions()
            .filter_map(|action| if let Action::Write(write) = action { Some(&**write) } else { None })
    }

    /// Runs the page read-only, as if nothing was posted, and returns the output that `out` has not been sent.
    pub async fn read(
        &self,
        request: &Request<'_>,
        source: Option<&Source>,
        out: &mut dyn Output,
    ) -> Result<String, PageError> {
        let request = Request { posted: Posted::Nothing, ..*request };
        let mut tx = source.filter(|_| self.needs().statements > 1).map(Source::begin_read_only);
        let connection = match &mut tx {
            Some(tx) => Connection::Transaction(tx),
            None => source.map_or(Connection::None, Connection::Direct),
        };
        // Nothing was written, so the transaction ends by being dropped.
        self.run(request, connection, Some(out)).await
    }

    /// Runs the page in the caller's transaction, which it never ends. After an error, that must be rolled back.
    ///
    /// Of a posted `<activity>`, the caller must refuse what nothing takes; see [`consumes`].
    pub async fn write(&self, request: &Request<'_>, tx: Option<&mut Transaction>) -> Result<String, PageError> {
        if let Some(plain) = request.posted.root().filter(|posted| !is_activity(posted))
            && !consumes(&[self], plain)?
        {
            return Err(PageError::Invalid(format!(
                "this page does not take the posted <{}>: it must hold nothing but rows that the page inserts",
                plain.name.local
            )));
        }
        self.run(*request, tx.map_or(Connection::None, Connection::Transaction), None).await
    }

    async fn run<'a>(
        &'a self,
        request: Request<'a>,
        connection: Connection<'a>,
        out: Option<&'a mut dyn Output>,
    ) -> Result<String, PageError> {
        let may_write = out.is_none();
        let mut run =
            Run { request, parameters: Parameters::new(&request), connection, out: Chunks::new(out), may_write };
        run.parameters.scope.listed = &self.listed;
        run.parameters.check_listed()?;
        run.out.text.push_str("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n");
        self.content.run(&mut run).await?;
        run.out.text.push('\n');
        Ok(run.out.text)
    }
}

/// Whether these pages, between them, take all that is in a plain document or a child of `business-data`.
pub fn consumes(pages: &[&Page], element: &Element) -> Result<bool, PageError> {
    let writes: Vec<_> = pages.iter().flat_map(|page| page.writers()).collect();
    Ok(pages.iter().any(|page| page.needs().reads_posted) || posted::consumes(&writes, element)?)
}
