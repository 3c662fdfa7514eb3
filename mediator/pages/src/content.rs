//! A page's content: actions, and between them literal XML that is serialised once.

use mediator_xml::roxmltree::{Namespace, Node, NodeType};
use mediator_xml::{escape_attribute, escape_text};

use crate::action::Action;
use crate::compile::{Compiler, Unsupported, is_root};
use crate::parameter::listed;
use crate::run::{PageError, Run};
use crate::{MEDIATOR, XSQL, near_miss};

const UNSUPPORTED_ON_ROOT: &[Unsupported] = &[
    Unsupported { name: "errorHandler", except: None, hint: "remove it: a failing action sets the HTTP status" },
    Unsupported { name: "allow-client-style", except: Some("no"), hint: "remove it: no request chooses a stylesheet" },
];

#[derive(Debug, Default)]
pub(crate) struct Content {
    /// Each action with the literal XML that precedes it.
    steps: Vec<(String, Action)>,
    tail: String,
}

impl Content {
    /// Compiles the children of `parent`.
    pub fn compile(compiler: &mut Compiler, parent: Node) -> Self {
        let mut content = Self::default();
        content.add_children(compiler, parent);
        content
    }

    pub fn actions(&self) -> impl Iterator<Item = &Action> {
        self.steps.iter().map(|(_, action)| action)
    }

    pub async fn run<'a>(&'a self, run: &mut Run<'a>) -> Result<(), PageError> {
        for (literal, action) in &self.steps {
            run.out.text.push_str(literal);
            action.run(run).await?;
        }
        run.out.text.push_str(&self.tail);
        Ok(())
    }

    fn add_children(&mut self, compiler: &mut Compiler, parent: Node) {
        for child in parent.children() {
            match child.node_type() {
                NodeType::Element => self.add_element(compiler, child),
                NodeType::Text => escape_text(&mut self.tail, child.text().unwrap_or_default()),
                NodeType::PI => self.add_instruction(compiler, child),
                // Comments are for the page's authors, and often hold SQL.
                NodeType::Comment | NodeType::Root => {}
            }
        }
    }

    fn add_element(&mut self, compiler: &mut Compiler, element: Node) {
        near_miss::refuse_namespaces(compiler, element);
        if is_root(element) {
            near_miss::refuse_audience(compiler, element);
            compiler.refuse_unsupported(element, UNSUPPORTED_ON_ROOT);
        }
        match element.tag_name().namespace() {
            Some(XSQL) => {
                if let Some(action) = Action::compile(compiler, element) {
                    self.steps.push((std::mem::take(&mut self.tail), action));
                }
            }
            Some(MEDIATOR) if listed::is_declaration(element) => {}
            Some(MEDIATOR) => {
                let message = format!("there is no element `{}`", written_name(element));
                compiler.error(element.range().start, message, "the only one is m:parameter, as a child of the root");
            }
            _ => self.add_literal(compiler, element),
        }
    }

    fn add_literal(&mut self, compiler: &mut Compiler, element: Node) {
        compiler.refuse_reserved(element, &[]);
        let name = written_name(element);
        self.tail.extend(["<", name]);
        for namespace in element.namespaces().filter(|namespace| must_declare(element, namespace)) {
            let declaration = namespace.name().map_or("xmlns".to_owned(), |prefix| format!("xmlns:{prefix}"));
            push_attribute(&mut self.tail, &declaration, namespace.uri());
        }
        for attribute in element.attributes().filter(|attribute| attribute.namespace() != Some(MEDIATOR)) {
            let name = &element.document().input_text()[attribute.range_qname()];
            if !(is_root(element) && ["connection", "allow-client-style"].contains(&name)) {
                push_attribute(&mut self.tail, name, attribute.value());
            }
        }
        if element.has_children() {
            self.tail.push('>');
            self.add_children(compiler, element);
            self.tail.extend(["</", name, ">"]);
        } else {
            self.tail.push_str("/>");
        }
    }

    fn add_instruction(&mut self, compiler: &mut Compiler, node: Node) {
        let Some(instruction) = node.pi() else { return };
        if instruction.target == "xml-stylesheet" {
            compiler.error(node.range().start, "stylesheets are not supported", "remove <?xml-stylesheet?>");
        }
        self.tail.extend(["<?", instruction.target, " ", instruction.value.unwrap_or_default(), "?>"]);
    }
}

pub(crate) fn push_attribute(out: &mut String, name: &str, value: &str) {
    out.extend([" ", name, "=\""]);
    escape_attribute(out, value);
    out.push('"');
}

/// The element's name with the prefix that the author chose, which the parser does not keep.
pub(crate) fn written_name<'input>(element: Node<'_, 'input>) -> &'input str {
    let tag = &element.document().input_text()[element.range().start + 1..];
    tag.split([' ', '\t', '\r', '\n', '/', '>']).next().unwrap_or(tag)
}

fn must_declare(element: Node, namespace: &Namespace) -> bool {
    let inherited = element.parent_element().and_then(|parent| parent.lookup_namespace_uri(namespace.name()));
    ![XSQL, MEDIATOR].contains(&namespace.uri()) && inherited != Some(namespace.uri())
}
