//! What an element of a stylesheet inherits from those around it.

use std::rc::Rc;

use mediator_xml::XML;
use mediator_xpath::parse_double;

use super::Compiler;
use super::element::{Attribute, Element};
use crate::names::{FUNCTIONS, Prefixes, XSLT};

#[derive(Clone, Default)]
pub struct Lexical<'d> {
    /// XSLT's forwards-compatible mode.
    pub is_later_version: bool,
    pub preserves_space: bool,
    /// Namespaces that literal elements do not copy to the result.
    pub excluded: Rc<Vec<&'d str>>,
    /// Namespaces whose elements are instructions.
    pub extensions: Rc<Vec<&'d str>>,
    /// The namespaces that the parent in the result is sure to have.
    pub declared: Rc<Vec<(&'d str, &'d str)>>,
}

impl<'d> Compiler<'d> {
    /// Compiles an element under its own `xml:space`, version and lists of prefixes.
    pub(super) fn inside<T>(&mut self, element: Element<'d>, compile: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.lexical.clone();
        self.enter(element);
        let compiled = compile(self);
        self.lexical = outer;
        compiled
    }

    pub(super) fn enter(&mut self, element: Element<'d>) {
        if let Some(space) = element.attribute_in(XML, "space") {
            self.lexical.preserves_space = space.value() == "preserve";
        }
        match element.xslt_name() {
            None => self.read_directives(element, XSLT),
            Some("stylesheet" | "transform") => self.read_directives(element, ""),
            Some(_) => {}
        }
        // What the others hold may end up under another parent.
        let is_flow = || matches!(element.xslt_name(), Some("if" | "choose" | "when" | "otherwise" | "for-each"));
        if !self.lexical.declared.is_empty() && !is_flow() && !self.is_literal(element) {
            self.lexical.declared = Rc::default();
        }
        self.check_attributes(element);
    }

    /// Whether an element that has been entered stands for itself, and is no instruction.
    pub(super) fn is_literal(&self, element: Element<'d>) -> bool {
        match element.expanded() {
            (XSLT, _) | (FUNCTIONS, "result") => false,
            (namespace, _) => !self.lexical.extensions.contains(&namespace),
        }
    }

    fn read_directives(&mut self, element: Element<'d>, namespace: &str) {
        if let Some(version) = element.attribute_in(namespace, "version") {
            self.lexical.is_later_version = parse_double(version.value()) != 1.0;
        }
        if let Some(list) = element.attribute_in(namespace, "exclude-result-prefixes") {
            let namespaces = self.listed_namespaces(list);
            Rc::make_mut(&mut self.lexical.excluded).extend(namespaces);
        }
        if let Some(list) = element.attribute_in(namespace, "extension-element-prefixes") {
            let namespaces = self.listed_namespaces(list);
            Rc::make_mut(&mut self.lexical.excluded).extend(&namespaces);
            Rc::make_mut(&mut self.lexical.extensions).extend(namespaces);
        }
    }

    fn listed_namespaces(&mut self, list: Attribute<'d>) -> Vec<&'d str> {
        let bindings = list.value().split_ascii_whitespace().filter_map(|prefix| self.binding_of(list, prefix));
        bindings.map(|(_, namespace)| namespace).filter(|namespace| !namespace.is_empty()).collect()
    }

    /// A prefix or `#default` in `attribute`, as prefix and namespace.
    pub(super) fn binding_of(&mut self, attribute: Attribute<'d>, prefix: &'d str) -> Option<(&'d str, &'d str)> {
        let prefix = if prefix == "#default" { "" } else { prefix };
        let hint = || format!("declare it with xmlns:{prefix}, or remove it");
        let namespace = attribute.element.namespace(prefix);
        Some((prefix, namespace.map_err(|message| self.unless_later_version(attribute.site(), message, hint())).ok()?))
    }
}
