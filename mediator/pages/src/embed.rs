//! Copies another document into a page's output.

use mediator_xml::roxmltree::Node;
use mediator_xml::{XmlError, escape_text};

use crate::XSQL;
use crate::content::written_name;

/// A place in a page where a document goes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Embedding {
    has_default_namespace: bool,
}

impl Embedding {
    pub fn compile(action: Node) -> Self {
        let mut around = action.ancestors().skip(1).filter_map(|element| element.default_namespace());
        Self { has_default_namespace: around.any(|namespace| !namespace.is_empty() && namespace != XSQL) }
    }

    /// Copies the root element of `xml`, if that is a well-formed document.
    pub fn push(self, out: &mut String, xml: &str) -> Result<(), XmlError> {
        mediator_xml::parse(xml).map(|document| self.push_element(out, document.root_element()))
    }

    /// Copies any number of elements with text between them, if that is well-formed.
    pub fn push_content(self, out: &mut String, xml: &str) -> Result<(), XmlError> {
        for node in mediator_xml::parse(&format!("<content>{xml}</content>"))?.root_element().children() {
            if node.is_element() {
                self.push_element(out, node);
            } else if node.is_text() {
                escape_text(out, node.text().unwrap_or_default());
            }
        }
        Ok(())
    }

    /// Whether an element in no namespace can be written here as it is.
    pub fn is_plain(self) -> bool {
        !self.has_default_namespace
    }

    /// Copies an element that uses no entity and no namespace declared outside it. It stays in its namespace.
    pub fn push_element(self, out: &mut String, element: Node) {
        let (name, rest) = element.document().input_text()[element.range()].split_at(1 + written_name(element).len());
        let undeclare = self.has_default_namespace && element.default_namespace().is_none();
        out.extend([name, if undeclare { " xmlns=\"\"" } else { "" }, rest]);
    }
}
