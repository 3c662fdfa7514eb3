//! Annotations. They are read from the schemas' text, as the library keeps neither those of facets nor their order.

use std::collections::{BTreeMap, HashMap};

use roxmltree::{Document, Node};
use xsd_schema::parser::SourceRef;
use xsd_schema::{SchemaSet, TypeKey};

use super::SchemaFile;
use super::files::{self, XS};
use crate::MEDIATOR;

/// What a schema says to people about one of its parts.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Notes {
    /// The first `xs:documentation`, on one line.
    pub documentation: Option<String>,
    attributes: BTreeMap<String, String>,
}

impl Notes {
    /// The attribute of this name in Mediator's namespace.
    pub fn get(&self, name: &str) -> Option<&str> {
        self.attributes.get(name).map(String::as_str)
    }

    /// Fills the gaps from `general`.
    pub(super) fn or(self, mut general: Self) -> Self {
        // Help of either kind hides the general help of both kinds.
        if self.documentation.is_some() {
            general.attributes.remove("help");
        }
        general.attributes.extend(self.attributes);
        Self { documentation: self.documentation.or(general.documentation), attributes: general.attributes }
    }

    fn of(node: Node) -> Self {
        let documentation = children(node, "annotation").flat_map(|found| children(found, "documentation")).next();
        let documentation = documentation.map(|found| {
            let text: String = found.descendants().filter(Node::is_text).filter_map(|text| text.text()).collect();
            text.split_whitespace().collect::<Vec<_>>().join(" ")
        });
        let ours = node.attributes().filter(|attribute| attribute.namespace() == Some(MEDIATOR));
        let attributes = ours.map(|attribute| (attribute.name().to_owned(), attribute.value().to_owned())).collect();
        Self { documentation: documentation.filter(|text| !text.is_empty()), attributes }
    }
}

fn children<'a, 'i>(node: Node<'a, 'i>, local: &'static str) -> impl Iterator<Item = Node<'a, 'i>> {
    node.children().filter(move |child| child.has_tag_name((XS, local)))
}

/// Finds the element of a schema file that a component was made from.
pub(super) struct Texts<'a> {
    set: &'a SchemaSet,
    /// By the library's number of the file, and the offset of the start tag.
    nodes: HashMap<(u32, usize), Node<'a, 'a>>,
}

impl<'a> Texts<'a> {
    /// `documents` has one for each of `files`.
    pub fn new(set: &'a SchemaSet, files: &[SchemaFile], documents: &'a [Document<'a>]) -> Self {
        let ours =
            set.documents.iter().filter_map(|loaded| Some((loaded.id, files::index_of(files, &loaded.base_uri)?)));
        let nodes = ours.flat_map(|(id, index)| {
            documents[index].descendants().filter(Node::is_element).map(move |node| ((id, node.range().start), node))
        });
        Self { set, nodes: nodes.collect() }
    }

    fn node(&self, source: &Option<SourceRef>) -> Option<Node<'a, 'a>> {
        source.as_ref().and_then(|source| self.nodes.get(&(source.doc_id, source.span.start))).copied()
    }

    pub fn notes(&self, source: &Option<SourceRef>) -> Notes {
        self.node(source).map(Notes::of).unwrap_or_default()
    }

    /// The notes of the sequence or choice inside a named group.
    pub fn of_group(&self, source: &Option<SourceRef>) -> Notes {
        self.node(source).and_then(|group| group.last_element_child()).map(Notes::of).unwrap_or_default()
    }

    /// A type's own notes, and those of the simple types that it derives from.
    pub fn of_type(&self, key: TypeKey) -> Notes {
        let arenas = &self.set.arenas;
        let (source, base) = match key {
            TypeKey::Simple(key) => (&arenas.simple_types[key].source, arenas.simple_types[key].resolved_base_type),
            TypeKey::Complex(key) => (&arenas.complex_types[key].source, arenas.complex_types[key].resolved_base_type),
        };
        let base = base.filter(|base| source.is_some() && base.as_complex().is_none());
        self.notes(source).or(base.map(|base| self.of_type(base)).unwrap_or_default())
    }

    /// The values of the `xs:enumeration` at `source` and of its siblings, as they are written.
    pub fn enumeration(&self, source: &Option<SourceRef>) -> Vec<(String, Notes)> {
        let restriction = self.node(source).and_then(|facet| facet.parent());
        let facets = restriction.into_iter().flat_map(|restriction| children(restriction, "enumeration"));
        facets.filter_map(|facet| Some((facet.attribute("value")?.to_owned(), Notes::of(facet)))).collect()
    }
}
