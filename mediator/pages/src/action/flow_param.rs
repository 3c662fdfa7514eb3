//! `xsql:mlite-set-page-param`: a page-private parameter from a variable of the caller's activity.

use mediator_xml::roxmltree::Node;

use super::refuse_as_root;
use crate::compile::{Compiler, Unsupported};
use crate::parameter::{Parameters, Setting, check_name, value_of};
use crate::run::{PageError, Request};

const UNSUPPORTED: &[Unsupported] = &[
    Unsupported { name: "value", except: None, hint: "the value is that of the variable named by `variable`" },
    Unsupported { name: "names", except: None, hint: "write one action for each parameter" },
];

#[derive(Debug)]
pub(crate) struct FlowParam {
    name: String,
    variable: String,
}

impl FlowParam {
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

    pub fn run(&self, request: &Request, parameters: &mut Parameters) -> Result<(), PageError> {
        let values = value_of(request.flow, &self.variable).map(str::to_owned).into_iter().collect();
        parameters.set(&self.name, Setting::Values(values))
    }
}
