//! An element that fields cannot express is edited as XML text.

use mediator_xml::{Element, MAX_DEPTH, Name, XML, XmlError};

use super::element::{Draft, Target};
use super::{Effort, Filler};
use crate::node::{Input, Kind, Node};
use crate::value::{Control, line_feeds};

/// A result wraps its documents in this many elements.
const ENVELOPE_DEPTH: usize = 2;

impl Filler<'_> {
    pub(super) fn xml_text(&mut self, mut node: Node, target: Target) -> Draft {
        let shown = target.current.map(|current| indented(current, 0).to_xml()).unwrap_or_default();
        let value = self.posted.take(&node.name).map_or_else(|| shown.clone(), line_feeds);
        let effort = Effort { touched: value.trim() != shown, filled: !value.trim().is_empty() };
        let mut element = target.current.filter(|_| !effort.touched).cloned();
        if effort.touched && effort.filled {
            match parse(value.trim(), target.name) {
                Ok(typed) if typed.depth() + self.ancestors.len() + ENVELOPE_DEPTH > MAX_DEPTH => {
                    node.fault = Some("This is nested too deeply".into());
                }
                Ok(typed) => element = Some(typed),
                Err(error) => node.fault = Some(format!("Correct the XML in line {}: {}", error.line, error.message)),
            }
        } else if node.required && !effort.filled && target.current.is_none() {
            node.fault = Some("Fill this in".into());
        }
        let default = Some(format!("<{0}>…</{0}>", target.name.local));
        node.kind = Kind::Field(Box::new(Input { control: Control::Xml, value, default, ..Input::default() }));
        Draft { node, element: element.unwrap_or_else(|| Element::new(target.name.clone())), effort }
    }
}

/// The text is the element, or else its content.
fn parse(text: &str, name: &Name) -> Result<Element, XmlError> {
    let element = match Element::parse(text) {
        Ok(element) if element.name.local == name.local => element,
        Ok(element) => Element { children: vec![mediator_xml::Node::Element(element)], ..Element::new(name.clone()) },
        Err(_) => Element::parse(&format!("<{0}>{text}</{0}>", name.local))?,
    };
    Ok(Element { name: name.clone(), ..element })
}

/// With white space only where parsing drops it again.
fn indented(element: &Element, level: usize) -> Element {
    let keeps_space = element.attributes.iter().any(|attribute| attribute.name.is("space", Some(XML)));
    if keeps_space || element.children.is_empty() || element.elements().count() < element.children.len() {
        return element.clone();
    }
    let line = |level: usize| mediator_xml::Node::Text(format!("\n{}", "  ".repeat(level)));
    let lines =
        element.elements().flat_map(|child| [line(level + 1), mediator_xml::Node::Element(indented(child, level + 1))]);
    Element {
        name: element.name.clone(),
        attributes: element.attributes.clone(),
        children: lines.chain([line(level)]).collect(),
    }
}
