//! The shape that a start and a result share: business data and flow-control data.

use std::collections::BTreeSet;

use mediator_document::Version;
use mediator_engine::Input;
use mediator_xml::{Element, Node, Writer};

use crate::error::{Code, Error};

const BUSINESS_DATA: &str = "business-data";
const WORKFLOW_CTRL: &str = "workflow-ctrl";

pub struct Message {
    root: Element,
    variables: Vec<(String, String)>,
    /// Stands in for the digest of the data.
    identity: Option<Version>,
    literal: Vec<(String, BTreeSet<String>)>,
}

fn invalid(message: String) -> Error {
    Error::new(Code::Invalid, message)
}

/// Refuses text, and attributes other than `known`. Those in a namespace belong to somebody else, and pass.
fn check_container(element: &Element, known: &[&str]) -> Result<(), Error> {
    let name = &element.name.local;
    let mut attributes = element.attributes.iter().map(|attribute| &attribute.name);
    if let Some(unknown) = attributes.find(|a| a.namespace.is_none() && !known.contains(&a.local.as_str())) {
        return Err(invalid(format!("<{name}> has no attribute `{}`", unknown.local)));
    }
    if element.children.iter().any(|node| matches!(node, Node::Text(text) if !text.trim_ascii().is_empty())) {
        return Err(invalid(format!("<{name}> cannot hold text")));
    }
    Ok(())
}

fn variable(element: &Element) -> Result<(String, String), Error> {
    match (element.name.local.as_str(), element.attribute("name"), element.attribute("value")) {
        ("variable", Some(name), Some(value)) if element.elements().next().is_none() => {
            check_container(element, &["name", "value"])?;
            Ok((name.to_owned(), value.to_owned()))
        }
        (found, ..) => Err(invalid(format!(
            "<{WORKFLOW_CTRL}> holds only <variable name=\"…\" value=\"…\"/>, and this <{found}> is not one"
        ))),
    }
}

impl Message {
    pub fn start(root: Element) -> Result<Self, Error> {
        if root.attribute("callback").is_some() {
            return Err(invalid("this version does not support `callback`; ask for the instance instead".to_owned()));
        }
        Self::new(root, "start", &["wfid"])
    }

    pub fn result(root: Element) -> Result<Self, Error> {
        Self::new(root, "activity", &["name", "wftype", "wfid", "pid", "version"])
    }

    fn new(root: Element, name: &str, attributes: &[&str]) -> Result<Self, Error> {
        if root.name.local != name {
            return Err(invalid(format!("expected <{name}>, and got <{}>", root.name.local)));
        }
        check_container(&root, attributes)?;
        for (index, section) in root.elements().enumerate() {
            let found = section.name.local.as_str();
            if found != BUSINESS_DATA && found != WORKFLOW_CTRL {
                return Err(invalid(format!(
                    "<{name}> holds <{BUSINESS_DATA}> and <{WORKFLOW_CTRL}>, and not <{found}>"
                )));
            }
            if root.elements().take(index).any(|earlier| earlier.name.local == found) {
                return Err(invalid(format!("<{found}> is sent twice")));
            }
            check_container(section, &[])?;
        }
        let variables = root.child(WORKFLOW_CTRL).into_iter().flat_map(Element::elements).map(variable);
        Ok(Self { variables: variables.collect::<Result<_, _>>()?, root, identity: None, literal: Vec::new() })
    }

    /// Makes this the same message as any other with this identity, whatever data they hold. A form's fields can be
    /// read only while its activity is open, and one that is sent again must be recognised after that.
    pub fn with_identity(self, identity: Version) -> Self {
        Self { identity: Some(identity), ..self }
    }

    /// Exempts these fields of these documents from the rules for XML clients, which cannot say all that a form can.
    pub fn with_literal_fields(self, literal: Vec<(String, BTreeSet<String>)>) -> Self {
        Self { literal, ..self }
    }

    /// `documents` are those of its own that are for the instance.
    pub(crate) fn input<'a>(&'a self, documents: Vec<&'a Element>) -> Input<'a> {
        Input { documents, variables: &self.variables, literal: &self.literal }
    }

    pub fn attribute(&self, name: &str) -> Option<&str> {
        self.root.attribute(name)
    }

    pub(crate) fn root(&self) -> &Element {
        &self.root
    }

    pub(crate) fn documents(&self) -> impl Iterator<Item = &Element> {
        self.root.child(BUSINESS_DATA).into_iter().flat_map(Element::elements)
    }

    /// Equal for two messages with the same data, however they are laid out or addressed.
    pub(crate) fn digest(&self) -> String {
        if let Some(identity) = &self.identity {
            return identity.to_string();
        }
        let mut documents: Vec<_> = self.documents().collect();
        documents.sort_by_key(|document| &document.name.local);
        let mut variables: Vec<_> = self.variables.iter().collect();
        variables.sort();
        let mut writer = Writer::new();
        for (name, value) in variables {
            writer.start("variable").attribute("name", name).attribute("value", value).end();
        }
        writer.start(BUSINESS_DATA);
        for document in documents {
            writer.element(document);
        }
        Version::of(writer.finish().as_bytes()).to_string()
    }
}
