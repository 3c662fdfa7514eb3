//! Stylesheets: finding them, and the three uses that pages have for them.

mod selection;

use std::fmt;
use std::sync::Arc;

use mediator_diagnostic::Diagnostic;
use mediator_xml::Element;
use mediator_xml::output::Serialized;
use mediator_xslt::{Failure, Input, Limits, Options, Stylesheet, TransformError};

use crate::blocking::blocking;
use crate::compile::Compiler;
use crate::parameter::Parameters;
use crate::run::PageError;
use crate::site::Surroundings;

pub(crate) use selection::{Selection, Style, is_instruction};

pub(crate) struct Sheet {
    location: String,
    compiled: Stylesheet,
    limits: Limits,
    /// It looks for `<xsql-error>`, so a page with a failure need not end.
    shows_errors: bool,
}

impl Sheet {
    /// The stylesheet that the page names at `offset`. It is `None` after an error.
    pub fn find(compiler: &mut Compiler, offset: usize, href: &str) -> Option<Arc<Self>> {
        let location = compiler.file(offset, href)?;
        let sheet = compiler.site.sheet(&location);
        compiler.depend_on(sheet)
    }

    pub fn compile(location: &str, surroundings: &Surroundings, problems: &mut Vec<Diagnostic>) -> Option<Self> {
        let compiled = Stylesheet::compile(location, surroundings.files.clone());
        let compiled = compiled.map_err(|errors| problems.extend(errors)).ok()?;
        problems.extend_from_slice(compiled.warnings());
        let shows_errors = compiled.mentions("xsql-error");
        Some(Self { location: location.to_owned(), compiled, limits: surroundings.limits, shows_errors })
    }

    /// The answer to a request.
    pub async fn publish(self: &Arc<Self>, xml: String, parameters: &Parameters<'_>) -> Result<Serialized, PageError> {
        let transform = move |sheet: &Self, options: &Options| {
            sheet.compiled.transform(Input::Text(&xml), options).map(|results| results.main).map_err(failed)
        };
        self.run(parameters, transform).await
    }

    /// Content for a page that includes this stylesheet's page. With `reparse`, it may not be well-formed.
    pub async fn to_content(
        self: &Arc<Self>,
        xml: String,
        parameters: &Parameters<'_>,
        reparse: bool,
    ) -> Result<String, PageError> {
        let transform = move |sheet: &Self, options: &Options| {
            sheet.compiled.transform_to_xml(Input::Text(&xml), options, reparse).map_err(failed)
        };
        self.run(parameters, transform).await
    }

    /// A document for an action that writes. To terminate is how such a stylesheet refuses what was posted.
    pub async fn to_rows(self: &Arc<Self>, xml: String, parameters: &Parameters<'_>) -> Result<Element, PageError> {
        let transform = move |sheet: &Self, options: &Options| {
            let rows = sheet.compiled.transform_to_xml(Input::Text(&xml), options, false).map_err(|error| {
                if matches!(error.kind, Failure::Terminated) {
                    PageError::Invalid(error.message)
                } else {
                    failed(error)
                }
            })?;
            Element::parse(&rows).map_err(|error| {
                PageError::Invalid(format!("{} makes no document of rows from this: {}", sheet.location, error.message))
            })
        };
        self.run(parameters, transform).await
    }

    async fn run<T: Send + 'static>(
        self: &Arc<Self>,
        parameters: &Parameters<'_>,
        transform: impl FnOnce(&Self, &Options) -> Result<T, PageError> + Send + 'static,
    ) -> Result<T, PageError> {
        let (sheet, parameters) = (self.clone(), Vec::from_iter(parameters.scope.of_stylesheets.clone()));
        let job = move || {
            let messages =
                |message: &str| tracing::info!("{}: {:.1000}", sheet.location, message.escape_debug().to_string());
            transform(&sheet, &Options { parameters: &parameters, limits: sheet.limits, messages: &messages })
        };
        blocking(job).await?
    }
}

fn failed(error: TransformError) -> PageError {
    PageError::Failed(format!("{}: {}", error.place, error.message))
}

impl fmt::Debug for Sheet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Sheet").field(&self.location).finish()
    }
}
