//! The test of `xsql:if-param`.

use std::collections::HashSet;

use mediator_xml::roxmltree::Node;

use crate::action::{check_shared, named_parameter, refuse_as_root};
use crate::compile::{Compiler, plain_attribute};
use crate::parameter::{Parameter, Parameters, Template, split_list};

const ATTRIBUTES: [&str; 7] = ["exists", "equals", "not-equals", "in-list", "not-in-list", "name", "ignore-case"];
const TESTS: &[&str] = ATTRIBUTES.split_at(5).0;

#[derive(Debug)]
pub(super) struct Condition {
    parameter: Parameter,
    test: Test,
    is_negated: bool,
    ignores_case: bool,
}

#[derive(Debug)]
enum Test {
    Exists,
    Equals(Template),
    InList(Template),
}

impl Condition {
    pub fn compile(compiler: &mut Compiler, element: Node) -> Self {
        refuse_as_root(compiler, element, "it may give no element");
        compiler.refuse_reserved(element, &[]);
        check_shared(compiler, element, &ATTRIBUTES);
        let tests: Vec<_> = TESTS.iter().filter_map(|name| plain_attribute(element, name)).collect();
        let (test, is_negated) = match tests[..] {
            [test] if test.name() == "exists" => (Test::Exists, !compiler.yes_or_no(test)),
            [test] => {
                let kind = if test.name().ends_with("equals") { Test::Equals } else { Test::InList };
                (kind(compiler.template(element, test)), test.name().starts_with("not-"))
            }
            _ => {
                let hint = format!("write one of {}; nest the action for a second test", TESTS.join(", "));
                compiler.error(element.range().start, "xsql:if-param takes exactly one test", hint);
                (Test::Exists, false)
            }
        };
        let ignores_case = compiler.flag(element, "ignore-case");
        Self { parameter: named_parameter(compiler, element), test, is_negated, ignores_case }
    }

    pub fn holds(&self, parameters: &Parameters) -> bool {
        let values = parameters.tested(&self.parameter);
        let fold = |text: &str| if self.ignores_case { text.to_lowercase() } else { text.to_owned() };
        let wanted: HashSet<_> = match &self.test {
            Test::Exists => return values.iter().any(|value| !value.is_empty()) != self.is_negated,
            Test::Equals(text) => [fold(&text.expand(parameters))].into(),
            Test::InList(list) => match list.items(parameters) {
                Some(items) => items.into_iter().map(fold).collect(),
                None => split_list(&list.expand(parameters)).map(fold).collect(),
            },
        };
        // A missing parameter fails the negated tests too.
        !values.is_empty() && values.iter().any(|value| wanted.contains(&fold(value))) != self.is_negated
    }
}
