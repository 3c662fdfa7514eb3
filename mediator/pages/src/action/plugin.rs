//! `xsql:action`: a handler that the plugin of the page's source serves.

use mediator_sources::Action;
use mediator_xml::roxmltree::{Attribute, Node};
use mediator_xml::{escape_attribute, escape_text};

use super::refuse_as_root;
use crate::MEDIATOR;
use crate::compile::Compiler;
use crate::content::{push_attribute, written_name};
use crate::embed::Embedding;
use crate::needs::Needs;
use crate::parameter::{Parameters, Template};
use crate::run::{Connection, PageError, Run};

#[derive(Debug)]
pub(crate) struct Plugin {
    handler: String,
    writes: bool,
    element: Vec<Piece>,
    embedding: Embedding,
}

/// The element is kept in pieces, so that a parameter's value can only ever be text in it.
#[derive(Debug)]
enum Piece {
    Markup(String),
    /// `listed_as` is the name of an attribute that the handler also gets on its own.
    Value {
        value: Template,
        listed_as: Option<String>,
    },
    Text(Template),
}

impl Plugin {
    pub fn compile(compiler: &mut Compiler, action: Node) -> Self {
        compiler.require_connection(action);
        compiler.refuse_reserved(action, &["writes"]);
        refuse_as_root(compiler, action, "a handler may give any number of elements");
        let writes = action.attribute_node((MEDIATOR, "writes")).is_some_and(|writes| compiler.yes_or_no(writes));
        let mut pieces = Pieces { compiler, action, pieces: Vec::new() };
        pieces.add_element(action);
        let element = pieces.pieces;
        Self { handler: compiler.required(action, "handler"), writes, element, embedding: Embedding::compile(action) }
    }

    pub fn needs(&self) -> Needs {
        // A handler that only reads stores nothing, so what it is shown of a result is not thereby taken.
        Needs { statements: 1, writes: self.writes, reads_posted: self.writes, ..Needs::default() }
    }

    pub async fn run(&self, run: &mut Run<'_>) -> Result<(), PageError> {
        let visible = run.parameters.visible().into_iter();
        let action = Action {
            parameters: visible.map(|(name, value)| (name.to_owned(), value.to_owned())).collect(),
            agent: run.request.agent.map(str::to_owned),
            posted: run.posted_xml().map(|xml| root_of(&xml)).transpose()?,
            ..self.expand(&run.parameters)
        };
        let xml = match &mut run.connection {
            _ if self.writes => run.writing()?.act(action).await?,
            Connection::Direct(source) => source.act(action).await?,
            connection => connection.transaction()?.act(action).await?,
        };
        self.push_answer(&mut run.out.text, &xml)?;
        run.out.send_if_full().await
    }

    fn expand(&self, parameters: &Parameters) -> Action {
        let mut action = Action { handler: self.handler.clone(), may_write: self.writes, ..Action::default() };
        for piece in &self.element {
            match piece {
                Piece::Markup(markup) => action.element.push_str(markup),
                Piece::Value { value, listed_as } => {
                    let value = value.expand(parameters);
                    escape_attribute(&mut action.element, &value);
                    action.attributes.extend(listed_as.clone().map(|name| (name, value)));
                }
                Piece::Text(text) => {
                    let text = text.expand(parameters);
                    escape_text(&mut action.element, &text);
                    action.text.push_str(&text);
                }
            }
        }
        action
    }

    fn push_answer(&self, out: &mut String, xml: &str) -> Result<(), PageError> {
        self.embedding.push_content(out, xml).map_err(|error| {
            let handler = &self.handler;
            PageError::Failed(format!("the handler `{handler}` gave XML that is not well-formed: {}", error.message))
        })
    }
}

/// Without the declaration, whose encoding is no longer that of the text.
fn root_of(xml: &str) -> Result<String, PageError> {
    let document = mediator_xml::parse(xml).map_err(|error| PageError::Invalid(error.to_string()))?;
    Ok(xml[document.root_element().range()].to_owned())
}

struct Pieces<'c, 'a, 'input> {
    compiler: &'c mut Compiler<'input>,
    action: Node<'a, 'a>,
    pieces: Vec<Piece>,
}

impl Pieces<'_, '_, '_> {
    fn add_element(&mut self, element: Node) {
        let name = written_name(element);
        let mut tag = format!("<{name}");
        let parent = element.parent_element().filter(|_| element != self.action);
        for namespace in element.namespaces() {
            if parent.and_then(|parent| parent.lookup_namespace_uri(namespace.name())) != Some(namespace.uri()) {
                let declaration = namespace.name().map_or("xmlns".to_owned(), |prefix| format!("xmlns:{prefix}"));
                push_attribute(&mut tag, &declaration, namespace.uri());
            }
        }
        self.markup(tag);
        for attribute in element.attributes() {
            self.add_attribute(element, attribute);
        }
        self.markup(">");
        for child in element.children() {
            if child.is_element() {
                self.add_element(child);
            } else if child.is_text() {
                let text = Template::compile(child.text().unwrap_or_default(), self.action);
                self.pieces.extend(self.compiler.accept(child.range().start, text).map(Piece::Text));
            }
        }
        self.markup(format!("</{name}>"));
    }

    fn add_attribute(&mut self, element: Node, attribute: Attribute) {
        let name = &element.document().input_text()[attribute.range_qname()];
        let listed_as = (element == self.action && attribute.namespace().is_none()).then(|| name.to_owned());
        let value = self.compiler.template(self.action, attribute);
        self.markup(format!(" {name}=\""));
        self.pieces.push(Piece::Value { value, listed_as });
        self.markup("\"");
    }

    fn markup(&mut self, markup: impl Into<String>) {
        self.pieces.push(Piece::Markup(markup.into()));
    }
}
