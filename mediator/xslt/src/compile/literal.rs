//! Literal result elements.

use std::rc::Rc;

use mediator_diagnostic::suggest;
use mediator_xml::output::QName;

use super::Compiler;
use super::element::Element;
use crate::names::{Name, XSLT};
use crate::program::{Avt, LiteralElement, Operation};

const DIRECTIVES: &[&str] = &["version", "use-attribute-sets", "exclude-result-prefixes", "extension-element-prefixes"];

impl<'d> Compiler<'d> {
    pub(super) fn literal_element(&mut self, element: Element<'d>) -> Operation {
        let name = self.aliased(element.name());
        let all = self.result_namespaces(element, name);
        let new = all.iter().filter(|binding| !self.lexical.declared.contains(binding));
        let namespaces = new.map(|&(prefix, namespace)| (prefix.into(), namespace.into())).collect();
        self.lexical.declared = Rc::new(all);
        Operation::LiteralElement(Box::new(LiteralElement {
            name: name.into(),
            namespaces,
            attribute_sets: self.attribute_sets(element.attribute_in(XSLT, "use-attribute-sets")),
            attributes: self.literal_attributes(element),
            body: self.body(element),
        }))
    }

    fn literal_attributes(&mut self, element: Element<'d>) -> Box<[(Name, Avt)]> {
        let mut attributes = Vec::new();
        for attribute in element.attributes() {
            let name = match attribute.expanded() {
                (XSLT, local) if DIRECTIVES.contains(&local) => continue,
                // XSLT has every attribute in its namespace left out of the result, known or not.
                (XSLT, local) => {
                    let message = format!("`{}` has no meaning here, and is left out", attribute.written());
                    self.warning(attribute.site(), message, suggest(local, DIRECTIVES.iter().copied(), "remove it"));
                    continue;
                }
                // An alias for the default namespace has no bearing on attributes.
                ("", _) => attribute.name(),
                _ => self.aliased(attribute.name()),
            };
            attributes.extend(self.avt(attribute).map(|value| (name.into(), value)));
        }
        attributes.into()
    }

    fn aliased(&self, name: QName<'d>) -> QName<'d> {
        self.names.aliases.get(name.namespace).map_or(name, |&(prefix, namespace)| QName { prefix, namespace, ..name })
    }

    /// The namespaces that the element has in the result. Aliases can make two claim one prefix: the name's goes first.
    fn result_namespaces(&self, element: Element<'d>, name: QName<'d>) -> Vec<(&'d str, &'d str)> {
        let mut bindings: Vec<(&str, &str)> = Vec::new();
        for binding in element.namespaces() {
            if binding.1 == XSLT || self.lexical.excluded.contains(&binding.1) {
                continue;
            }
            let (prefix, namespace) = self.names.aliases.get(binding.1).copied().unwrap_or(binding);
            let is_taken = prefix == name.prefix && namespace != name.namespace
                || bindings.iter().any(|(earlier, _)| *earlier == prefix);
            if !is_taken && !namespace.is_empty() {
                bindings.push((prefix, namespace));
            }
        }
        bindings
    }
}
