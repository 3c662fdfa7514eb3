//! `xsql:mlite-ctrl-get`: the flow-control data of the caller's activity.

use mediator_xml::roxmltree::Node;

use crate::compile::Compiler;
use crate::content::push_attribute;
use crate::run::Request;

#[derive(Debug)]
pub(crate) struct CtrlGet {
    only: Option<String>,
}

impl CtrlGet {
    pub fn compile(compiler: &mut Compiler, element: Node) -> Self {
        Self { only: compiler.optional(element, "name") }
    }

    pub fn run(&self, request: &Request, out: &mut String) {
        out.push_str("<workflow-ctrl>");
        for (name, value) in request.flow.iter().filter(|(name, _)| self.only.as_ref().is_none_or(|only| only == name))
        {
            out.push_str("<variable");
            push_attribute(out, "name", name);
            push_attribute(out, "value", value);
            out.push_str("/>");
        }
        out.push_str("</workflow-ctrl>");
    }
}
