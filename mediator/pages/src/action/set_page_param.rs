//! `xsql:mlite-set-page-param`: a page-private parameter from a variable of the caller's activity.

use mediator_xml::roxmltree::Node;

use super::refuse_as_root;
use crate::compile::{Compiler, Unsupported};
use crate::parameter::{Parameters, check_name, value_of};
use crate::run::Request;

const UNSUPPORTED: &[Unsupported] = &[
    Unsupported { name: "value", except: None, hint: "the value is that of the variable named by `variable`" },
    Unsupported { name: "names", except: None, hint: "write one action for each parameter" },
];

#[derive(Debug)]
pub(crate) struct SetPageParam {
    name: String,
    variable: String,
}

impl SetPageParam {
    pub fn compile(compiler: &mut Compiler, element: Node) -> Self {
        refuse_as_root(compiler, element, "it gives no element");
        compiler.refuse_unsupported(element, UNSUPPORTED);
        let name = compiler.required(element, "name");
        if !name.is_empty()
            && let Err(mistake) = check_name(&name)
        {
            compiler.error(element.range().start, mistake.message, mistake.hint);
        }
        Self { variable: compiler.optional(element, "variable").unwrap_or_else(|| name.clone()), name }
    }

    pub fn run<'a>(&'a self, request: &Request<'a>, parameters: &mut Parameters<'a>) {
        parameters.set(&self.name, value_of(request.flow, &self.variable));
    }
}
