//! `xsql:include-xsql`: another page's output, after its own stylesheet.

use std::mem;
use std::pin::Pin;
use std::sync::Arc;

use mediator_diagnostic::Place;
use mediator_xml::roxmltree::Node;
use percent_encoding::percent_decode_str;

use crate::compile::{Compiler, is_root, plain_attribute};
use crate::embed::Embedding;
use crate::needs::Needs;
use crate::page::Page;
use crate::parameter::{Choice, Template};
use crate::run::{Connection, PageError, Run};
use crate::site::FOLDER;

#[derive(Debug)]
pub(crate) struct IncludePage {
    pub place: Place,
    pages: Choice<Arc<Page>>,
    /// The query string. It is split before parameters are put in, so a value cannot add another.
    passed: Vec<(String, Template)>,
    reparse: bool,
    embedding: Embedding,
    is_root: bool,
}

impl IncludePage {
    pub fn compile(compiler: &mut Compiler, element: Node) -> Self {
        let at = element.range().start;
        let href = plain_attribute(element, "href").map_or("", |href| href.value());
        let (path, query) = href.split_once('?').unwrap_or((href, ""));
        let pages =
            Choice::of_text(compiler, element, ("href", at), path, |compiler, path| find(compiler, element, path));
        let passed = form_urlencoded::parse(query.as_bytes()).map(|(name, value)| {
            (name.into_owned(), compiler.accept(at, Template::compile(&value, element)).unwrap_or_default())
        });
        Self {
            passed: passed.collect(),
            place: compiler.place(at),
            pages: pages.transpose(),
            reparse: compiler.flag(element, "reparse"),
            embedding: Embedding::compile(element),
            is_root: is_root(element),
        }
    }

    pub fn pages(&self) -> impl Iterator<Item = &Page> {
        self.pages.all().iter().map(Arc::as_ref)
    }

    pub fn needs(&self) -> Needs {
        self.pages().map(|page| page.needs).fold(Needs::default(), Needs::and)
    }

    /// Boxed, because it recurses.
    pub fn run<'a: 'r, 'r>(
        &'a self,
        run: &'r mut Run<'a>,
    ) -> Pin<Box<dyn Future<Output = Result<(), PageError>> + Send + 'r>> {
        Box::pin(async move {
            let page = self.pages.get(&run.parameters);
            if !run.request.is_operator && !page.audience().admits(run.request.agent.map(|_| run.request.roles)) {
                return Err(PageError::Forbidden(page.path.clone()));
            }
            let mut scope = page.scope();
            scope.passed =
                self.passed.iter().map(|(name, value)| (name.clone(), value.expand(&run.parameters))).collect();
            let mut inherited = run.parameters.scope.passed.clone();
            inherited.retain(|(name, _)| self.passed.iter().all(|(passed, _)| passed != name));
            scope.passed.extend(inherited);
            let outer = mem::replace(&mut run.parameters.scope, scope);
            let outcome = match run.parameters.refresh() {
                Ok(()) => self.on_its_source(page, run).await,
                refused => refused,
            };
            run.parameters.scope = outer;
            outcome.and(run.parameters.refresh())
        })
    }

    /// A page on the same source shares the transaction. One on another reads it by itself.
    async fn on_its_source<'a>(&self, page: &'a Page, run: &mut Run<'a>) -> Result<(), PageError> {
        let is_other = |name| !run.connection.source().is_ok_and(|current| current.name() == name);
        let Some(source) = page.chosen_source(&run.parameters, run.sources)?.filter(|own| is_other(own.name())) else {
            return self.embed(page, run).await;
        };
        if page.writes() {
            return Err(PageError::Failed(format!("the included page `{}` would write to another source", page.path)));
        }
        let outer = mem::replace(&mut run.connection, Connection::for_reading(Some(source), page.needs));
        let outcome = self.embed(page, run).await;
        run.connection = outer;
        outcome
    }

    async fn embed<'a>(&self, page: &'a Page, run: &mut Run<'a>) -> Result<(), PageError> {
        let style = page.stylesheets.choose(run.request.user_agent);
        if style.is_none() && self.embedding.is_plain() {
            return page.content.run(run, None, false).await;
        }
        let (start, was_held) = (run.out.text.len(), mem::replace(&mut run.out.is_held, true));
        let outcome = page.content.run(run, style, false).await;
        run.out.is_held = was_held;
        outcome?;
        let mut xml = run.out.text.split_off(start);
        if let Some(sheet) = style.and_then(|style| style.sheet(&run.parameters)) {
            xml = sheet.to_content(xml, &run.parameters, self.reparse).await?;
        }
        let push = if self.is_root { Embedding::push } else { Embedding::push_content };
        push(self.embedding, &mut run.out.text, &xml).map_err(|error| {
            PageError::Failed(format!("the output of the included page `{}` is not XML: {}", page.path, error.message))
        })
    }
}

fn find(compiler: &mut Compiler, element: Node, href: &str) -> Option<Arc<Page>> {
    let at = element.range().start;
    let Some(path) = resolve(compiler.path().strip_prefix(FOLDER)?, href) else {
        compiler.error(
            at,
            "xsql:include-xsql needs an `href` that leads to a page of the app",
            "write href=\"a.xsql\"",
        );
        return None;
    };
    let page = compiler.site.included(&path).map_err(|(message, hint)| compiler.error(at, message, hint)).ok()?;
    let page = compiler.depend_on(page)?;
    let own = plain_attribute(element.document().root_element(), "connection").map(|own| own.value());
    let shares = own.is_some_and(|own| own.contains("{@") || page.connections().iter().any(|name| name == own));
    if page.writes() && !shares {
        let hint = "a page is one transaction on one source; give both pages the same `connection`";
        compiler.error(at, format!("the included page `{path}` writes to another source than this page's"), hint);
    }
    Some(page)
}

/// As a browser would follow `href` from the address of the page at `base`.
fn resolve(base: &str, href: &str) -> Option<String> {
    if href.is_empty() || href.contains("://") {
        return None;
    }
    let href = percent_decode_str(href).decode_utf8().ok()?;
    let mut parts: Vec<_> = if href.starts_with('/') { Vec::new() } else { base.split('/').collect() };
    parts.pop();
    for part in href.split('/') {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()?),
            name => parts.push(name),
        }
    }
    Some(parts.join("/"))
}
