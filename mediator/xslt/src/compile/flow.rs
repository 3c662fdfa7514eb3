//! The instructions that choose, repeat and call.

use mediator_diagnostic::suggest;

use super::Compiler;
use super::element::Element;
use crate::program::{ApplyTemplates, Branch, ForEach, Operation, Parameter, Sort};

impl<'d> Compiler<'d> {
    pub(super) fn choose(&mut self, element: Element<'d>) -> Operation {
        let children = self.child_elements(element);
        if !children.iter().any(|child| child.is("when")) {
            self.error(element.site(), format!("`{}` has no xsl:when", element.written()), "add at least one");
        }
        let mut branches = Vec::with_capacity(children.len());
        for (index, &child) in children.iter().enumerate() {
            if child.is("when") || child.is("otherwise") && index + 1 == children.len() {
                branches.extend(self.inside(child, |compiler| compiler.branch(child)));
            } else {
                self.misplaced(child);
            }
        }
        Operation::Choose(branches.into())
    }

    pub(super) fn branch(&mut self, element: Element<'d>) -> Option<Branch> {
        let body = self.body(element);
        let test = if element.is("otherwise") { None } else { Some(self.required_expression(element, "test")?) };
        Some(Branch { test, body })
    }

    pub(super) fn for_each(&mut self, element: Element<'d>) -> Option<Operation> {
        let (sorts, body) = self.leading_and_body(element, "sort", Self::sort);
        let select = self.required(element, "select")?;
        Some(Operation::ForEach(Box::new(ForEach { select: self.node_expression(select)?, sorts, body })))
    }

    pub(super) fn apply_templates(&mut self, element: Element<'d>) -> Option<Operation> {
        let (sorts, others): (Vec<_>, _) = self.child_elements(element).into_iter().partition(|child| child.is("sort"));
        let sorts = sorts.into_iter().filter_map(|sort| self.inside(sort, |compiler| compiler.sort(sort))).collect();
        let (arguments, mode) = (self.arguments(others), self.mode_of(element));
        let select = element.attribute("select").and_then(|select| self.node_expression(select));
        Some(Operation::ApplyTemplates(Box::new(ApplyTemplates { select, mode, sorts, arguments, is_last: false })))
    }

    pub(super) fn call_template(&mut self, element: Element<'d>) -> Option<Operation> {
        let children = self.child_elements(element);
        let arguments = self.arguments(children);
        let name = self.name_of(element)?;
        let Some(template) = self.names.templates.get(&name) else {
            let known = self.names.templates.keys().map(|name| name.1);
            let hint = suggest(name.1, known, "declare it, or import the file that does");
            self.error(element.attribute("name")?.site(), format!("there is no template named `{}`", name.1), hint);
            return None;
        };
        Some(Operation::CallTemplate { template: template.index, arguments, is_last: false })
    }

    fn arguments(&mut self, elements: Vec<Element<'d>>) -> Box<[Parameter]> {
        let mut arguments: Vec<Parameter> = Vec::with_capacity(elements.len());
        for element in elements {
            if !element.is("with-param") {
                self.misplaced(element);
                continue;
            }
            let (name, value) = self.inside(element, |compiler| (compiler.name_of(element), compiler.binding(element)));
            if let Some((name, value)) = name.zip(value) {
                arguments.push(Parameter { name: self.names.parameters.number(name), value });
            }
        }
        arguments.into()
    }

    fn sort(&mut self, element: Element<'d>) -> Option<Sort> {
        self.check_empty(element);
        let select = element.attribute("select").and_then(|select| self.expression(select));
        Some(Sort { site: element.site(), select, order: self.configured(element)? })
    }
}
