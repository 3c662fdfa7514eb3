//! The actions, one to a file.

mod ctrl_get;
mod ctrl_put;
mod flow_param;
mod include;
mod plugin;
pub(crate) mod query;
pub(crate) mod setter;
pub(crate) mod write;

use std::sync::Arc;

use mediator_diagnostic::suggest;
use mediator_xml::roxmltree::Node;

use crate::compile::{Compiler, Unsupported, is_root, plain_attribute};
use crate::content::push_attribute;
use crate::needs::Needs;
use crate::parameter::Parameter;
use crate::run::{PageError, Run};
use crate::{XSQL, near_miss, request_document};

const ACTIONS: &str = "query ref-cursor-function dml insert-request update-request delete-request insert-param action \
    set-page-param set-session-param set-cookie set-stylesheet-param if-param include-param include-request-params \
    include-posted-xml include-xml include-xsql mlite-ctrl-get mlite-ctrl-put mlite-set-page-param";

const UNSUPPORTED_ANYWHERE: &[Unsupported] =
    &[Unsupported { name: "error-statement", except: Some("no"), hint: "remove it: errors never show SQL" }];

#[derive(Debug)]
pub(crate) enum Action {
    Query(Box<query::Query>),
    Write(Arc<write::Write>),
    Plugin(Box<plugin::Plugin>),
    Set(Box<setter::Setter>),
    IncludeParam(include::IncludeParam),
    IncludeRequest,
    IncludePosted(include::IncludePosted),
    IncludeXml(include::IncludeXml),
    IncludePage(include::IncludePage),
    CtrlGet(ctrl_get::CtrlGet),
    CtrlPut,
    FlowParam(flow_param::FlowParam),
}

impl Action {
    pub fn compile(compiler: &mut Compiler, element: Node) -> Option<Self> {
        let action = match element.tag_name().name() {
            "query" | "ref-cursor-function" => Self::Query(Box::new(query::Query::compile(compiler, element))),
            "dml" | "insert-request" | "update-request" | "delete-request" | "insert-param" => {
                Self::Write(Arc::new(write::Write::compile(compiler, element)))
            }
            "action" => Self::Plugin(Box::new(plugin::Plugin::compile(compiler, element))),
            "mlite-ctrl-get" => Self::CtrlGet(ctrl_get::CtrlGet::compile(compiler, element)),
            "mlite-ctrl-put" => Self::CtrlPut,
            "mlite-set-page-param" => Self::FlowParam(flow_param::FlowParam::compile(compiler, element)),
            "set-page-param" | "set-session-param" | "set-cookie" | "set-stylesheet-param" => {
                Self::Set(Box::new(setter::Setter::compile(compiler, element)))
            }
            "include-param" => Self::IncludeParam(include::IncludeParam::compile(compiler, element)),
            "include-request-params" => Self::IncludeRequest,
            "include-posted-xml" => Self::IncludePosted(include::IncludePosted::compile(element)),
            "include-xml" => Self::IncludeXml(include::IncludeXml::compile(compiler, element)),
            "include-xsql" => Self::IncludePage(include::IncludePage::compile(compiler, element)),
            other => {
                compiler.error(element.range().start, format!("xsql:{other} is not supported"), instead_of(other));
                return None;
            }
        };
        match action {
            Self::Query(_) | Self::Write(_) | Self::Plugin(_) | Self::Set(_) => {}
            Self::IncludeXml(_) => compiler.refuse_reserved(element, &[]),
            _ => {
                compiler.refuse_reserved(element, &[]);
                compiler.refuse_content(element);
            }
        }
        if let Self::Plugin(_) = action {
            // Any attribute may be meant for the handler.
            check_shared(compiler, element, &element.attributes().map(|own| own.name()).collect::<Vec<_>>());
        } else {
            check_shared(compiler, element, action.attributes());
        }
        Some(action)
    }

    /// Those of its own that it reads, or refuses as not supported.
    fn attributes(&self) -> &'static [&'static str] {
        match self {
            Self::Query(query) => query.attributes(),
            Self::Write(write) => write.attributes(),
            Self::Plugin(_) => &["handler"],
            Self::Set(setter) => setter.attributes(),
            Self::IncludeXml(_) => &["href", "bind-params"],
            Self::IncludePage(_) => &["href", "reparse"],
            Self::IncludeParam(_) | Self::CtrlGet(_) => &["name"],
            Self::IncludeRequest | Self::IncludePosted(_) | Self::CtrlPut => &[],
            Self::FlowParam(_) => &["name", "variable", "value", "names"],
        }
    }

    pub fn needs(&self) -> Needs {
        match self {
            Self::Query(query) => query.needs(),
            Self::Write(write) => write.needs(),
            Self::Plugin(plugin) => plugin.needs(),
            Self::Set(setter) => setter.needs(),
            Self::IncludeXml(include) => include.needs(),
            Self::IncludePage(include) => include.needs(),
            Self::IncludeParam(_) | Self::IncludeRequest | Self::IncludePosted(_) => Needs::default(),
            Self::CtrlGet(_) | Self::FlowParam(_) => Needs { reads_flow: true, ..Needs::default() },
            Self::CtrlPut => Needs { puts_flow: true, ..Needs::default() },
        }
    }

    pub async fn run<'a>(&'a self, run: &mut Run<'a>) -> Result<(), PageError> {
        match self {
            Self::Query(query) => query.run(run).await?,
            Self::Write(write) => Box::pin(write.run(run)).await?,
            Self::Plugin(plugin) => Box::pin(plugin.run(run)).await?,
            Self::Set(setter) => Box::pin(setter.run(run)).await?,
            Self::IncludeParam(include) => include.run(run),
            Self::IncludeRequest => run.out.text += &request_document::build(&run.parameters).to_xml(),
            Self::IncludePosted(include) => include.run(run)?,
            Self::IncludeXml(include) => Box::pin(include.run(run)).await?,
            Self::IncludePage(include) => include.run(run).await?,
            Self::CtrlGet(get) => get.run(&run.request, &mut run.out.text),
            Self::CtrlPut => ctrl_put::run(&run.request, &mut run.out.text),
            Self::FlowParam(set) => set.run(&run.request, &mut run.parameters)?,
        }
        Ok(())
    }
}

fn instead_of(unknown: &str) -> String {
    match unknown {
        "include-owa" => "it needs Oracle's PL/SQL; select a function that returns the XML in xsql:include-xml, \
            or use xsql:ref-cursor-function or xsql:action"
            .to_owned(),
        "no-rows-query" => "put it inside an xsql:query".to_owned(),
        _ => suggest(unknown, ACTIONS.split(' '), &format!("the actions are {}", ACTIONS.replace(' ', ", "))),
    }
}

/// The parameter that the action's `name` refers to.
pub(crate) fn named_parameter(compiler: &mut Compiler, action: Node) -> Parameter {
    let name = compiler.required(action, "name");
    if name.is_empty() {
        return Parameter::default();
    }
    compiler.accept(action.range().start, Parameter::compile(&name, action)).unwrap_or_default()
}

/// Checks the attributes that any action may have, and those that are nearly its `own`.
pub(crate) fn check_shared(compiler: &mut Compiler, action: Node, own: &[&str]) {
    compiler.refuse_unsupported(action, UNSUPPORTED_ANYWHERE);
    near_miss::refuse_attributes(compiler, action, own);
    refuse_other_connection(compiler, action);
}

/// Whether the attribute says which parameter the action is about, or what to set it to. It is then no default.
pub(crate) fn owns_attribute(element: Node, attribute: &str) -> bool {
    let name = element.tag_name();
    name.namespace() == Some(XSQL)
        && (name.name().ends_with("-param") || name.name() == "set-cookie")
        && ["name", "names", "value"].contains(&attribute)
}

/// An action may repeat the root's `connection`, as existing pages do.
fn refuse_other_connection(compiler: &mut Compiler, action: Node) {
    let of_page = plain_attribute(action.document().root_element(), "connection").map(|root| root.value());
    if let Some(own) = plain_attribute(action, "connection").filter(|own| Some(own.value()) != of_page) {
        compiler.error(own.range().start, "a page has one connection", "name it on the root element only");
    }
}

pub(crate) fn refuse_as_root(compiler: &mut Compiler, action: Node, because: &str) {
    if is_root(action) {
        let message = format!("xsql:{} cannot be the root: {because}", action.tag_name().name());
        compiler.error(action.range().start, message, "put it inside an element of your own");
    }
}

pub(crate) fn push_status(out: &mut String, action: &str, attribute: &str, value: &str) {
    out.push_str("<xsql-status");
    push_attribute(out, "action", action);
    push_attribute(out, attribute, value);
    out.push_str("/>");
}
