//! The actions that write.

mod attributes;
mod dml;
mod form;
mod layout;
mod rows;
mod wrappers;

use mediator_diagnostic::Diagnostic;
use mediator_xml::roxmltree::Node;

use self::dml::Dml;
use crate::compile::{Compiler, plain_attribute};
use crate::needs::Needs;
use crate::run::{PageError, Run};

pub(crate) use self::layout::stray;
pub(crate) use self::rows::Rows;
pub(crate) use self::wrappers::{PrintedAttributes, holder_of_rows};

#[derive(Debug)]
pub(crate) enum Write {
    Dml(Dml),
    Rows(Box<Rows>),
}

impl Write {
    pub fn compile(compiler: &mut Compiler, element: Node) -> Self {
        compiler.require_connection(element);
        check_commit_attributes(compiler, element);
        match element.tag_name().name() {
            "dml" => Self::Dml(Dml::compile(compiler, element)),
            _ => Self::Rows(Box::new(Rows::compile(compiler, element))),
        }
    }

    pub fn attributes(&self) -> &'static [&'static str] {
        match self {
            Self::Dml(_) => &["bind-params", "commit"],
            Self::Rows(_) => rows::ATTRIBUTES,
        }
    }

    pub fn needs(&self) -> Needs {
        Needs { writes: true, ..Needs::default() }
    }

    /// The error to report if the page can run for an activity's result, whose step has to decide what commits.
    pub fn unfit_for_results(&self) -> Option<&Diagnostic> {
        match self {
            Self::Dml(dml) => dml.unfit_for_results.as_ref(),
            Self::Rows(_) => None,
        }
    }

    pub async fn run(&self, run: &mut Run<'_>) -> Result<(), PageError> {
        match self {
            Self::Dml(dml) => dml.run(run).await,
            Self::Rows(rows) => rows.run(run).await,
        }
    }
}

/// They change nothing, since a page commits once, at its end.
fn check_commit_attributes(compiler: &mut Compiler, action: Node) {
    compiler.flag(action, "commit");
    if let Some(size) = plain_attribute(action, "commit-batch-size").filter(|size| size.value().parse::<u64>().is_err())
    {
        let message = format!("`commit-batch-size` cannot be `{}`", size.value());
        compiler.error(size.range().start, message, "remove it: a page is one transaction, committed at its end");
    }
}
