//! The actions, one to a file.

mod ctrl_get;
mod ctrl_put;
mod insert_request;
mod query;
mod set_page_param;

use mediator_diagnostic::suggest;
use mediator_xml::roxmltree::Node;

use crate::compile::{Compiler, Unsupported, is_root, plain_attribute};
use crate::content::push_attribute;
use crate::near_miss;
use crate::output::Output;
use crate::run::{PageError, Run};

pub(crate) use insert_request::{InsertRequest, is_row};

const SUPPORTED: [&str; 5] = ["query", "insert-request", "mlite-ctrl-get", "mlite-ctrl-put", "mlite-set-page-param"];

const UNSUPPORTED_ANYWHERE: &[Unsupported] = &[
    Unsupported { name: "error-param", except: None, hint: "remove it: a failing action ends the page" },
    Unsupported { name: "error-statement", except: Some("no"), hint: "remove it: errors never show SQL" },
    Unsupported { name: "date-format", except: None, hint: "remove it: dates are written as in 2025-04-07T09:30:00" },
];

#[derive(Debug)]
pub(crate) enum Action {
    Query(Box<query::Query>),
    InsertRequest(insert_request::InsertRequest),
    CtrlGet(ctrl_get::CtrlGet),
    CtrlPut,
    SetPageParam(set_page_param::SetPageParam),
}

impl Action {
    pub fn compile(compiler: &mut Compiler, element: Node) -> Option<Self> {
        let action = match element.tag_name().name() {
            "query" => Self::Query(Box::new(query::Query::compile(compiler, element))),
            "insert-request" => Self::InsertRequest(insert_request::InsertRequest::compile(compiler, element)),
            "mlite-ctrl-get" => Self::CtrlGet(ctrl_get::CtrlGet::compile(compiler, element)),
            "mlite-ctrl-put" => Self::CtrlPut,
            "mlite-set-page-param" => Self::SetPageParam(set_page_param::SetPageParam::compile(compiler, element)),
            other => {
                let hint = suggest(other, SUPPORTED, &format!("the actions are {}", SUPPORTED.join(", ")));
                compiler.error(element.range().start, format!("xsql:{other} is not supported"), hint);
                return None;
            }
        };
        compiler.refuse_unsupported(element, UNSUPPORTED_ANYWHERE);
        compiler.refuse_reserved(element, if matches!(action, Self::InsertRequest(_)) { &["from"] } else { &[] });
        if !matches!(action, Self::Query(_)) {
            compiler.refuse_content(element);
        }
        near_miss::refuse_attributes(compiler, element, action.attributes());
        refuse_other_connection(compiler, element);
        Some(action)
    }

    /// Those of its own that it reads, or refuses as not supported.
    fn attributes(&self) -> &'static [&'static str] {
        match self {
            Self::Query(_) => &[
                "rowset-element",
                "row-element",
                "id-attribute",
                "id-attribute-column",
                "skip-rows",
                "max-rows",
                "null-indicator",
                "tag-case",
                "bind-params",
                "include-schema",
            ],
            Self::InsertRequest(_) => &["table", "columns", "tag-case", "transform", "commit", "commit-batch-size"],
            Self::CtrlGet(_) => &["name"],
            Self::CtrlPut => &[],
            Self::SetPageParam(_) => &["name", "variable", "value", "names"],
        }
    }

    pub async fn run<'a>(&'a self, run: &mut Run<'a, impl Output>) -> Result<(), PageError> {
        match self {
            Self::Query(query) => query.run(run).await?,
            Self::InsertRequest(insert) => insert.run(run).await?,
            Self::CtrlGet(get) => get.run(&run.request, &mut run.out.text),
            Self::CtrlPut => ctrl_put::run(&run.request, &mut run.out.text),
            Self::SetPageParam(set) => set.run(&run.request, &mut run.parameters),
        }
        Ok(())
    }
}

/// An action may repeat the root's `connection`, as existing pages do.
fn refuse_other_connection(compiler: &mut Compiler, action: Node) {
    let of_page = plain_attribute(action.document().root_element(), "connection").map(|root| root.value());
    if let Some(own) = plain_attribute(action, "connection").filter(|own| Some(own.value()) != of_page) {
        compiler.error(own.range().start, "a page has one connection", "name it on the root element only");
    }
}

fn refuse_as_root(compiler: &mut Compiler, action: Node, because: &str) {
    if is_root(action) {
        let message = format!("xsql:{} cannot be the root: {because}", action.tag_name().name());
        compiler.error(action.range().start, message, "put it inside an element of your own");
    }
}

fn push_status(out: &mut String, action: &str, attribute: &str, value: &str) {
    out.push_str("<xsql-status");
    push_attribute(out, "action", action);
    push_attribute(out, attribute, value);
    out.push_str("/>");
}
