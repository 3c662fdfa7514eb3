//! The instructions that make nodes.

use mediator_diagnostic::suggest;

use super::Compiler;
use super::element::{Attribute, Child, Element};
use crate::names::{Named, Prefixes};
use crate::program::{
    Avt, Body, Constructor, Counting, Expr, Instruction, Level, NodeName, Number, NumberSource, Operation,
};

impl<'d> Compiler<'d> {
    pub(super) fn text(&mut self, element: Element<'d>) -> Option<Operation> {
        let is_raw = self.is_raw(element);
        let mut operation = None;
        for child in element.children() {
            match child {
                Child::Text(text, _) => operation = Some(Operation::Text { text: text.into(), is_raw }),
                Child::Element(child) => {
                    let message = format!("`{}` can hold only text", element.written());
                    self.error(child.site(), message, "move this element out of it");
                }
            }
        }
        operation
    }

    pub(super) fn value_of(&mut self, element: Element<'d>) -> Option<Operation> {
        let is_raw = self.is_raw(element);
        Some(Operation::ValueOf { select: self.selection(element)?, is_raw })
    }

    fn is_raw(&mut self, element: Element<'d>) -> bool {
        self.flag(element, "disable-output-escaping") == Some(true)
    }

    /// The `select` of an empty element.
    pub(super) fn selection(&mut self, element: Element<'d>) -> Option<Box<Expr>> {
        self.check_empty(element);
        self.required_expression(element, "select").map(Box::new)
    }

    pub(super) fn constructor(&mut self, element: Element<'d>, named: Named) -> Option<Box<Constructor>> {
        let attribute_sets = self.attribute_sets(element.attribute("use-attribute-sets"));
        let body = self.body(element);
        let namespace = element.attribute("namespace").and_then(|namespace| self.avt(namespace));
        let name = self.required(element, "name").and_then(|name| self.avt(name))?;
        Some(Box::new(Constructor { name: self.node_name(element, named, name, namespace), attribute_sets, body }))
    }

    fn node_name(&mut self, element: Element<'d>, named: Named, name: Avt, namespace: Option<Avt>) -> NodeName {
        let constant_namespace = namespace.as_ref().map_or(Some(None), |namespace| namespace.constant().map(Some));
        if let Some((name, namespace)) = name.constant().zip(constant_namespace) {
            match element.result_name(named, name, namespace) {
                Ok(name) => return NodeName::Fixed(name.into()),
                Err(message) => self.warning(element.site(), message, "correct the name, or the node will be left out"),
            }
        }
        NodeName::Computed { name, namespace, prefixes: element.bindings() }
    }

    pub(super) fn attribute_sets(&mut self, list: Option<Attribute<'d>>) -> Body {
        let Some(list) = list else { return Body::default() };
        let uses = list.value().split_ascii_whitespace().filter_map(|written| {
            let name = self.expand(list, written)?;
            let Some(&set) = self.names.attribute_sets.0.get(&name) else {
                // XSLT 1.0 does not make this an error, and stylesheets in use rely on that.
                let hint = suggest(name.1, self.names.attribute_sets.0.keys().map(|name| name.1), "declare it");
                self.warning(list.site(), format!("there is no attribute set named `{written}`"), hint);
                return None;
            };
            Some(Instruction { site: list.site(), operation: Operation::UseAttributeSet(set) })
        });
        uses.collect()
    }

    pub(super) fn copy(&mut self, element: Element<'d>) -> Operation {
        let attribute_sets = self.attribute_sets(element.attribute("use-attribute-sets"));
        Operation::Copy { attribute_sets, body: self.body(element) }
    }

    pub(super) fn processing_instruction(&mut self, element: Element<'d>) -> Option<Operation> {
        let body = self.body(element);
        let name = self.required(element, "name")?;
        Some(Operation::ProcessingInstruction { name: self.avt(name)?, body })
    }

    pub(super) fn number(&mut self, element: Element<'d>) -> Option<Operation> {
        self.check_empty(element);
        let (numbering, counting) = (self.configured(element), self.counting(element));
        let source = match element.attribute("value") {
            Some(value) => NumberSource::Value(self.expression(value)?),
            None => NumberSource::Position(counting),
        };
        Some(Operation::Number(Box::new(Number { source, numbering: numbering? })))
    }

    fn counting(&mut self, element: Element<'d>) -> Counting {
        let levels = [("single", Level::Single), ("multiple", Level::Multiple), ("any", Level::Any)];
        let level = self.choice(element, "level", &levels).unwrap_or(Level::Single);
        let earlier_uses = self.local_uses;
        let [count, from] = ["count", "from"].map(|name| self.pattern(element.attribute(name)?));
        Counting { level, count, from, is_repeatable: self.local_uses == earlier_uses }
    }
}
