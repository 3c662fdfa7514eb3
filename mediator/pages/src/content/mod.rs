//! A page's content: actions, and between them literal XML that is serialised once.

mod condition;
mod steps;

use mediator_xml::roxmltree::{Namespace, Node, NodeType};
use mediator_xml::{escape_attribute, escape_text};

use self::condition::Condition;
use crate::action::Action;
use crate::compile::{Compiler, Unsupported, is_root};
use crate::needs::Needs;
use crate::parameter::{check_name, listed};
use crate::{MEDIATOR, XSQL, near_miss, stylesheet};

const UNSUPPORTED_ON_ROOT: &[Unsupported] = &[
    Unsupported { name: "errorHandler", except: None, hint: "remove it: a failing action sets the HTTP status" },
    Unsupported { name: "allow-client-style", except: Some("no"), hint: "remove it: no request chooses a stylesheet" },
];

/// The steps are in document order, and `xsql:if-param` jumps over its content.
#[derive(Debug, Default)]
pub(crate) struct Content {
    steps: Vec<Step>,
    /// From this step on, none can change the head of the answer.
    settled: usize,
    /// While compiling, the literal XML since the last step.
    tail: String,
}

#[derive(Debug)]
enum Step {
    Text(String),
    Act(Box<Act>),
    If { condition: Box<Condition>, end: usize },
}

#[derive(Debug)]
struct Act {
    action: Action,
    /// As in `xsql:query`.
    name: String,
    needs: Needs,
    error_param: Option<String>,
}

impl Content {
    /// Compiles the children of `parent`.
    pub fn compile(compiler: &mut Compiler, parent: Node) -> Self {
        let mut content = Self::default();
        content.add_children(compiler, parent);
        content.end_text();
        content
    }

    fn acts(&self) -> impl Iterator<Item = &Act> {
        self.steps.iter().filter_map(|step| if let Step::Act(act) = step { Some(&**act) } else { None })
    }

    pub fn actions(&self) -> impl Iterator<Item = &Action> {
        self.acts().map(|act| &act.action)
    }

    pub fn needs(&self) -> Needs {
        self.acts().map(|act| act.needs).fold(Needs::default(), Needs::and)
    }

    fn end_text(&mut self) {
        if !self.tail.is_empty() {
            self.steps.push(Step::Text(std::mem::take(&mut self.tail)));
        }
    }

    fn add_action(&mut self, compiler: &mut Compiler, element: Node) {
        let Some(action) = Action::compile(compiler, element) else { return };
        let error_param = compiler.optional(element, "error-param").filter(|name| !name.is_empty());
        if let Some(name) = &error_param {
            compiler.accept(element.range().start, check_name(name));
        }
        let needs = action.needs().and(Needs { changes_head: error_param.is_some(), ..Needs::default() });
        self.end_text();
        let name = format!("xsql:{}", element.tag_name().name());
        self.steps.push(Step::Act(Box::new(Act { action, name, needs, error_param })));
        if needs.changes_head {
            self.settled = self.steps.len();
        }
    }

    fn add_conditional(&mut self, compiler: &mut Compiler, element: Node) {
        self.end_text();
        let start = self.steps.len();
        self.steps.push(Step::Text(String::new()));
        self.add_children(compiler, element);
        self.end_text();
        if self.steps[start..].iter().any(|step| matches!(step, Step::Act(act) if act.needs.puts_flow)) {
            let hint = "move it out: a result's variables always go to the engine";
            compiler.error(element.range().start, "xsql:mlite-ctrl-put cannot depend on a condition", hint);
        }
        self.steps[start] =
            Step::If { condition: Box::new(Condition::compile(compiler, element)), end: self.steps.len() };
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
            Some(XSQL) if element.tag_name().name() == "if-param" => self.add_conditional(compiler, element),
            Some(XSQL) => {
                let [before, after] = crate::action::query::strays(element);
                before.into_iter().for_each(|stray| self.add_element(compiler, stray));
                self.add_action(compiler, element);
                after.into_iter().for_each(|stray| self.add_element(compiler, stray));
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
        if !stylesheet::is_instruction(node) {
            self.tail.extend(["<?", instruction.target, " ", instruction.value.unwrap_or_default(), "?>"]);
        } else if node.parent_element().is_some() || node.prev_sibling_element().is_some() {
            compiler.error(node.range().start, "a stylesheet cannot be named here", "move it before the root element");
        }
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
    // An action is not in the output, and neither is what it declares.
    let parent = element.ancestors().skip(1).find(|parent| parent.tag_name().namespace() != Some(XSQL));
    let inherited = parent.and_then(|parent| parent.lookup_namespace_uri(namespace.name()));
    ![XSQL, MEDIATOR].contains(&namespace.uri()) && inherited != Some(namespace.uri())
}
