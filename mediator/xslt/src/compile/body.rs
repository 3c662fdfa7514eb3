//! The content of templates: sequences of instructions, and the variables that they bind.

use super::Compiler;
use super::element::{Child, Element};
use crate::names::{FUNCTIONS, Named, XSLT, makes_secondary_result};
use crate::program::{Binding, Body, Instruction, Operation, Site};
use crate::with_stack;

impl<'d> Compiler<'d> {
    pub(super) fn body(&mut self, parent: Element<'d>) -> Body {
        self.sequence(parent.children())
    }

    /// The content of an element that starts with children named `leading`, which `compile` takes.
    pub(super) fn leading_and_body<T>(
        &mut self,
        parent: Element<'d>,
        leading: &str,
        mut compile: impl FnMut(&mut Self, Element<'d>) -> Option<T>,
    ) -> (Box<[T]>, Body) {
        let (mut compiled, mut taken) = (Vec::new(), 0);
        for (index, child) in parent.children().enumerate().filter(|(_, child)| !child.is_blank()) {
            let Child::Element(element) = child else { break };
            if !element.is(leading) {
                break;
            }
            compiled.extend(self.inside(element, |compiler| compile(compiler, element)));
            taken = index + 1;
        }
        (compiled.into(), self.sequence(parent.children().skip(taken)))
    }

    fn sequence(&mut self, children: impl Iterator<Item = Child<'d>>) -> Body {
        let outer_variables = self.locals.len();
        let mut instructions = Vec::new();
        for child in children {
            match child {
                Child::Element(element) => instructions.extend(with_stack(|| self.instruction(element))),
                _ if child.is_blank() && !self.lexical.preserves_space => {}
                Child::Text(text, site) => {
                    let operation = Operation::Text { text: text.into(), is_raw: false };
                    instructions.push(Instruction { site, operation });
                }
            }
        }
        self.locals.truncate(outer_variables);
        instructions.into()
    }

    /// Also `None` for what does nothing.
    pub(super) fn instruction(&mut self, element: Element<'d>) -> Option<Instruction> {
        let operation = self.inside(element, |compiler| match element.expanded() {
            (XSLT, name) => compiler.xslt_instruction(element, name),
            _ if compiler.is_literal(element) => Some(compiler.literal_element(element)),
            (FUNCTIONS, "result") => compiler.function_result(element),
            name if makes_secondary_result(name) => compiler.secondary_result(element),
            _ => {
                let message = format!("the extension element `{}` is not supported", element.written());
                Some(compiler.unavailable(element, message, "test with element-available(), or add an xsl:fallback"))
            }
        })?;
        Some(Instruction { site: element.site(), operation })
    }

    fn xslt_instruction(&mut self, element: Element<'d>, name: &str) -> Option<Operation> {
        match name {
            "apply-imports" => {
                self.check_empty(element);
                Some(Operation::ApplyImports)
            }
            "apply-templates" => self.apply_templates(element),
            "attribute" => self.constructor(element, Named::Attribute).map(Operation::Attribute),
            "call-template" => self.call_template(element),
            "choose" => Some(self.choose(element)),
            "comment" => Some(Operation::Comment(self.body(element))),
            "copy" => Some(self.copy(element)),
            "copy-of" => self.selection(element).map(Operation::CopyOf),
            "element" => self.constructor(element, Named::Element).map(Operation::Element),
            "fallback" => None,
            "for-each" => self.for_each(element),
            "if" => Some(Operation::Choose(Box::new([self.branch(element)?]))),
            "message" => {
                let terminates = self.flag(element, "terminate") == Some(true);
                Some(Operation::Message { body: self.body(element), terminates })
            }
            "number" => self.number(element),
            "processing-instruction" => self.processing_instruction(element),
            "text" => self.text(element),
            "value-of" => self.value_of(element),
            "variable" => self.variable(element),
            _ if self.lexical.is_later_version => {
                let (message, hint) = Self::explain_misplaced(element);
                Some(self.unavailable(element, message, &hint))
            }
            _ => {
                self.misplaced(element);
                None
            }
        }
    }

    /// An instruction that XSLT forbids us to refuse before it is reached.
    pub(super) fn unavailable(&mut self, element: Element<'d>, message: String, hint: &str) -> Operation {
        let fallbacks: Box<[Body]> = (element.children())
            .filter_map(|child| if let Child::Element(child) = child { Some(child) } else { None })
            .filter(|child| child.is("fallback"))
            .map(|fallback| self.inside(fallback, |compiler| compiler.body(fallback)))
            .collect();
        if !fallbacks.is_empty() {
            return Operation::Fallback(fallbacks);
        }
        self.failing_when_reached(element, message, hint)
    }

    pub(super) fn failing_when_reached(&mut self, element: Element<'d>, message: String, hint: &str) -> Operation {
        self.warn_unless_guarded(element, element.site(), &message, hint);
        Operation::Unavailable(format!("{message}; {hint}").into())
    }

    /// Warns of what will fail when it is reached, unless a condition may well be there to keep us away from it.
    pub(super) fn warn_unless_guarded(&mut self, element: Element<'d>, site: Site, message: &str, hint: &str) {
        let is_condition = |element: Element| matches!(element.xslt_name(), Some("if" | "choose"));
        if !is_condition(element) && !element.ancestors().any(is_condition) {
            self.warning(site, message, hint);
        }
    }

    fn variable(&mut self, element: Element<'d>) -> Option<Operation> {
        let (name, value) = (self.name_of(element), self.binding(element));
        if self.locals.contains(&name?) {
            let message = format!("`${}` hides a variable of the same template, which XSLT 1.0 forbids", name?.1);
            self.warning(element.site(), message, "rename it: the other keeps its value, since variables never change");
        }
        self.locals.push(name?);
        value.map(Operation::Variable)
    }

    fn function_result(&mut self, element: Element<'d>) -> Option<Operation> {
        if !element.ancestors().any(|ancestor| ancestor.expanded() == (FUNCTIONS, "function")) {
            self.error(
                element.site(),
                format!("`{}` cannot stand here", element.written()),
                "it belongs in a function",
            );
        }
        self.binding(element).map(Operation::Result)
    }

    pub(super) fn binding(&mut self, element: Element<'d>) -> Option<Binding> {
        let has_content = element.children().any(|child| !child.is_blank());
        match element.attribute("select") {
            Some(_) if has_content => {
                let message = format!("`{}` has both `select` and content", element.written());
                self.error(element.site(), message, "remove one of them");
                None
            }
            Some(select) => Some(Binding::Select(Box::new(self.expression(select)?))),
            None => {
                let body = self.body(element);
                Some(if has_content || !body.is_empty() { Binding::Content(body) } else { Binding::Empty })
            }
        }
    }
}
