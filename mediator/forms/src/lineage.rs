//! What a declaration's type is made from, read from the schemas' text so that a mistake keeps its place.

use std::iter::successors;

use mediator_xml::roxmltree::{Document, Node};
use mediator_xml::{MEDIATOR, XS};

/// Names that are alike in several namespaces could lead in a circle.
const MAX_DERIVATIONS: usize = 200;

pub(crate) struct Lineages<'a> {
    /// The `xs:schema` elements.
    roots: Vec<Node<'a, 'a>>,
}

impl<'a> Lineages<'a> {
    pub fn new(documents: impl Iterator<Item = &'a Document<'a>>) -> Self {
        Self { roots: documents.map(Document::root_element).collect() }
    }

    /// Whether it holds other fields in place of a value.
    pub fn is_group(&self, node: Node<'a, 'a>) -> bool {
        let first_type = self.of(node).find(|part| is(part, &["complexType", "simpleType"]));
        first_type.is_some_and(|found| is(&found, &["complexType"]) && child(found, &["simpleContent"]).is_none())
    }

    /// Whether neither it nor any declaration that uses it has values to choose from.
    pub fn lacks_options(&self, node: Node<'a, 'a>) -> bool {
        let declarations = self.roots.iter().flat_map(Node::descendants);
        let mut users = declarations.filter(|user| is(user, &["element", "attribute", "simpleType", "complexType"]));
        !self.may_offer(node) && !users.any(|user| self.of(user).any(|part| part == node) && self.may_offer(user))
    }

    fn may_offer(&self, node: Node<'a, 'a>) -> bool {
        // An element without a type may annotate a variable, which may be a boolean.
        let is_untyped = is(&node, &["element"]) && named(node).is_none() && self.next(node).is_none();
        is_untyped
            || self.of(node).any(|part| {
                part.has_attribute((MEDIATOR, "options"))
                    || child(part, &["enumeration"]).is_some()
                    || named(part) == Some((Some(XS), "boolean"))
            })
    }

    /// The node, then its type, and so on down to a built-in type.
    fn of(&self, node: Node<'a, 'a>) -> impl Iterator<Item = Node<'a, 'a>> {
        successors(Some(node), |node| self.next(*node)).take(MAX_DERIVATIONS)
    }

    fn next(&self, node: Node<'a, 'a>) -> Option<Node<'a, 'a>> {
        let Some((namespace, name)) = named(node) else {
            return child(node, &["simpleType", "complexType", "simpleContent", "restriction", "extension"]);
        };
        let kinds: &[&str] =
            if node.has_attribute("ref") { &[node.tag_name().name()] } else { &["simpleType", "complexType"] };
        // An included file without a namespace takes that of the one which includes it.
        let fits = |root: &&Node| {
            root.attribute("targetNamespace").map_or(namespace != Some(XS), |own| Some(own) == namespace)
        };
        let mut globals = self.roots.iter().filter(fits).flat_map(Node::children);
        globals.find(|global| is(global, kinds) && global.attribute("name") == Some(name))
    }
}

/// The namespace and the local name of what it refers to.
fn named<'a>(node: Node<'a, 'a>) -> Option<(Option<&'a str>, &'a str)> {
    let name = ["type", "base", "ref"].into_iter().find_map(|attribute| node.attribute(attribute))?.trim();
    let (prefix, local) = name.split_once(':').map_or((None, name), |(prefix, local)| (Some(prefix), local));
    Some((node.lookup_namespace_uri(prefix), local))
}

fn is(node: &Node, names: &[&str]) -> bool {
    names.iter().any(|name| node.has_tag_name((XS, *name)))
}

fn child<'a>(node: Node<'a, 'a>, names: &[&str]) -> Option<Node<'a, 'a>> {
    node.children().find(|child| is(child, names))
}
