//! `<request>`: a request's parameters, session and cookies as XML. It is what a form posts.

use std::collections::HashMap;

use mediator_xml::{Element, Node, escape_name, legal_text};

use crate::parameter::Parameters;

pub(crate) fn build(parameters: &Parameters) -> Element {
    let mut sections = vec![section("parameters", parameters.requested().map(|(name, value)| (name, value)))];
    if parameters.has_browser() {
        let session = parameters.session().iter();
        let session = session.flat_map(|(name, setting)| setting.values().iter().map(move |value| (name, value)));
        sections.push(section("session", session));
        sections.push(section("cookies", parameters.scope.cookies.iter().map(|(name, value)| (name, value))));
    }
    Element { children: sections, ..Element::new("request") }
}

/// The nth value of each repeated name goes in the nth `row`. The other names follow the rows.
fn section<'a>(name: &str, pairs: impl Iterator<Item = (&'a String, &'a String)>) -> Node {
    let pairs: Vec<_> = pairs.collect();
    let mut counts: HashMap<&str, (usize, usize)> = HashMap::new();
    pairs.iter().for_each(|(name, _)| counts.entry(name).or_default().0 += 1);
    let (mut rows, mut singles) = (Vec::new(), Vec::new());
    for (name, value) in pairs {
        let field = Node::Element(Element::with_text(&*escape_name(name), legal_text(value)));
        let (total, placed) = counts.entry(name).or_default();
        if *total == 1 {
            singles.push(field);
            continue;
        }
        if *placed == rows.len() {
            rows.push(Element::new("row"));
        }
        rows[*placed].children.push(field);
        *placed += 1;
    }
    let children = rows.into_iter().map(Node::Element).chain(singles).collect();
    Node::Element(Element { children, ..Element::new(name) })
}
