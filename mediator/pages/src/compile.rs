//! Collects a page's errors, and reads the kinds of attribute that actions share.

use mediator_diagnostic::{Diagnostic, Place};
use mediator_xml::roxmltree::{Attribute, Node};

use crate::parameter::{Mistake, Template, listed};
use crate::site::Site;
use crate::{MEDIATOR, XSQL};

/// After an error, compiling goes on with a stand-in value so that later errors are found too.
pub(crate) struct Compiler<'a> {
    pub site: &'a Site<'a>,
    path: &'a str,
    text: &'a str,
    problems: Vec<Diagnostic>,
    lacks_a_part: bool,
}

/// An attribute of XSQL that is not supported, except with the value that asks for what happens anyway.
pub(crate) struct Unsupported {
    pub name: &'static str,
    pub except: Option<&'static str>,
    pub hint: &'static str,
}

impl<'a> Compiler<'a> {
    pub fn new(site: &'a Site<'a>, path: &'a str, text: &'a str) -> Self {
        Self { site, path, text, problems: Vec::new(), lacks_a_part: false }
    }

    /// Tells the site the page's problems, and returns whether the page can run.
    pub fn finish(mut self) -> bool {
        let can_run = !self.lacks_a_part && !self.problems.iter().any(Diagnostic::is_error);
        self.problems.sort();
        self.problems.dedup();
        self.site.report(self.problems);
        can_run
    }

    /// From the app's folder.
    pub fn path(&self) -> &'a str {
        self.path
    }

    pub fn place(&self, offset: usize) -> Place {
        Place::at(self.path, self.text, offset)
    }

    pub fn error(&mut self, offset: usize, message: impl Into<String>, hint: impl Into<String>) {
        self.problems.push(Diagnostic::error(self.place(offset), message, hint));
    }

    pub fn warning(&mut self, offset: usize, message: impl Into<String>, hint: impl Into<String>) {
        self.problems.push(Diagnostic::warning(self.place(offset), message, hint));
    }

    /// Reports the mistake, if there is one.
    pub fn accept<T>(&mut self, offset: usize, outcome: Result<T, Mistake>) -> Option<T> {
        outcome.map_err(|mistake| self.error(offset, mistake.message, mistake.hint)).ok()
    }

    pub fn template(&mut self, action: Node, attribute: Attribute) -> Template {
        self.accept(attribute.range().start, Template::compile(attribute.value(), action)).unwrap_or_default()
    }

    /// A `yes` or `no` that is `no` when absent.
    pub fn flag(&mut self, action: Node, name: &str) -> bool {
        plain_attribute(action, name).is_some_and(|attribute| self.yes_or_no(attribute))
    }

    /// The location of the app's file that `href` names.
    pub fn file(&mut self, offset: usize, href: &str) -> Option<String> {
        let files = &self.site.surroundings.files;
        let found = files.locate(href, self.path).and_then(|location| files.read(&location).map(|_| location));
        let hint = "name a file of the app, from the page's folder or with a leading `/` from the app's";
        found.map_err(|message| self.error(offset, message, hint)).ok()
    }

    /// Another file that the page needs. It is `None` if it has errors, which are reported where they are.
    pub fn depend_on<T>(&mut self, compiled: Option<T>) -> Option<T> {
        self.lacks_a_part |= compiled.is_none();
        compiled
    }

    pub fn require_connection(&mut self, action: Node) {
        if plain_attribute(action.document().root_element(), "connection").is_none() {
            let message = format!("xsql:{} needs a source", action.tag_name().name());
            self.error(action.range().start, message, "add connection=\"NAME\" to the root element");
        }
    }

    /// The value of an attribute that no parameter may change.
    pub fn fixed(&mut self, attribute: Attribute) -> String {
        if attribute.value().contains("{@") {
            let message = format!("a parameter in `{}` is not supported", attribute.name());
            self.error(attribute.range().start, message, "write the value out");
        }
        attribute.value().to_owned()
    }

    pub fn optional(&mut self, action: Node, name: &str) -> Option<String> {
        plain_attribute(action, name).map(|attribute| self.fixed(attribute))
    }

    pub fn required(&mut self, action: Node, name: &str) -> String {
        self.optional(action, name).filter(|value| !value.is_empty()).unwrap_or_else(|| {
            let message = format!("xsql:{} needs the attribute `{name}`", action.tag_name().name());
            self.error(action.range().start, message, format!("add {name}=\"…\""));
            String::new()
        })
    }

    /// Whether the attribute has the `first` of the two values that it may have.
    pub fn either(&mut self, attribute: Attribute, first: &str, second: &str) -> bool {
        let value = attribute.value();
        if value != first && value != second {
            let message = format!("`{}` cannot be `{value}`", attribute.name());
            self.error(attribute.range().start, message, format!("write `{first}` or `{second}`"));
        }
        value == first
    }

    pub fn yes_or_no(&mut self, attribute: Attribute) -> bool {
        self.either(attribute, "yes", "no")
    }

    pub fn refuse_unsupported(&mut self, element: Node, attributes: &[Unsupported]) {
        for Unsupported { name, except, hint } in attributes {
            if let Some(attribute) = plain_attribute(element, name).filter(|found| Some(found.value()) != *except) {
                let message = format!("{name}=\"{}\" is not supported", attribute.value());
                self.error(attribute.range().start, message, *hint);
            }
        }
    }

    /// Refuses attributes in our two namespaces, but for the `m:` ones that are `allowed` or belong on a root.
    pub fn refuse_reserved(&mut self, element: Node, allowed: &[&str]) {
        for attribute in element.attributes() {
            let name = attribute.name();
            let (known, hint) = match attribute.namespace() {
                Some(XSQL) => (false, "the attributes of an action take no prefix"),
                Some(MEDIATOR) => (
                    allowed.contains(&name)
                        || is_root(element) && ["roles", "public", "cookies", "media"].contains(&name),
                    "the root takes m:roles, m:public, m:cookies and m:media, \
                     and actions that write rows m:from, m:nest and m:loose",
                ),
                _ => continue,
            };
            if !known {
                let message = format!("`{}` means nothing here", &self.text[attribute.range_qname()]);
                self.error(attribute.range().start, message, hint);
            }
        }
    }

    /// Refuses elements and text in an action that takes none.
    pub fn refuse_content(&mut self, action: Node) {
        if let Some(child) = first_content(action) {
            let message = format!("xsql:{} takes no content", action.tag_name().name());
            self.error(child.range().start, message, "remove it, or move it out of the action");
        }
    }
}

/// Whether the node is an element, other than the `m:parameter` that an action at the root may hold.
pub(crate) fn is_content(node: Node) -> bool {
    node.is_element() && !listed::is_declaration(node)
}

fn first_content<'a, 'input>(action: Node<'a, 'input>) -> Option<Node<'a, 'input>> {
    let has_text = |node: &Node| node.is_text() && node.text().is_some_and(|text| !text.trim().is_empty());
    action.children().find(|child| is_content(*child) || has_text(child))
}

pub(crate) fn has_content(action: Node) -> bool {
    first_content(action).is_some()
}

pub(crate) fn is_root(element: Node) -> bool {
    element.parent_element().is_none()
}

/// The attribute of that name in no namespace.
pub(crate) fn plain_attribute<'a, 'input>(element: Node<'a, 'input>, name: &str) -> Option<Attribute<'a, 'input>> {
    element.attributes().find(|attribute| attribute.namespace().is_none() && attribute.name() == name)
}

/// Where in the page the character at `offset` of the element's `text` was written.
pub(crate) fn source_offset(element: Node, text: &str, offset: usize) -> usize {
    let page = element.document().input_text();
    let mut rest = &page[element.first_child().map_or(element.range().start, |child| child.range().start)..];
    let mut characters = text[..offset].chars().count();
    let mut in_cdata = false;
    loop {
        let through = |end: &str| rest.find(end).map_or(rest.len(), |at| at + end.len());
        let (length, is_character) = match rest.chars().next() {
            None => return element.range().start,
            Some('\r') if rest.starts_with("\r\n") => (1, false),
            Some(']') if in_cdata && rest.starts_with("]]>") => {
                in_cdata = false;
                (3, false)
            }
            Some('<') if !in_cdata && rest.starts_with("<![CDATA[") => {
                in_cdata = true;
                (9, false)
            }
            Some('<') if !in_cdata => (through(if rest.starts_with("<!--") { "-->" } else { ">" }), false),
            Some('&') if !in_cdata => (through(";"), true),
            Some(other) => (other.len_utf8(), true),
        };
        if is_character && characters == 0 {
            return page.len() - rest.len();
        }
        characters -= usize::from(is_character);
        rest = &rest[length..];
    }
}
